#include "commands/argument_kernel.h"

#include <bit>
#include <cmath>

namespace skua {
namespace {

constexpr uint32_t kKernelWorkgroupSize = 64;
constexpr uint32_t kLanesPerRow = 8;  // So many invocations share the values of a row.

constexpr std::string_view kArgumentKernelSource = R"(
struct Row { start: u32, to: u32, limit: u32, operand: u32, shape: u32 }
struct Job { firstRow: Row, rowCount: u32 }
alias Value = array<u32, 5>;

@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@group(0) @binding(1) var<storage> rows: array<Row>;
@group(0) @binding(2) var<storage> source0: array<u32>;
@group(0) @binding(3) var<storage> source1: array<u32>;
@group(0) @binding(4) var<storage> source2: array<u32>;
@group(0) @binding(5) var<storage> source3: array<u32>;
@group(0) @binding(6) var<storage> source4: array<u32>;
@group(0) @binding(7) var<storage> source5: array<u32>;
var<immediate> job: Job;

// A value of fewer than five words is padded with its last word.
fn readFrom(words: ptr<storage, array<u32>>, first: u32, last: u32) -> Value {
  return Value(words[first], words[min(first + 1, last)], words[min(first + 2, last)],
               words[min(first + 3, last)], words[last]);
}

fn readValue(source: u32, first: u32, last: u32) -> Value {
  switch source {
    case 0 { return readFrom(&source0, first, last); }
    case 1 { return readFrom(&source1, first, last); }
    case 2 { return readFrom(&source2, first, last); }
    case 3 { return readFrom(&source3, first, last); }
    case 4 { return readFrom(&source4, first, last); }
    default { return readFrom(&source5, first, last); }
  }
}

// A 64-bit number times a 16.16 fixed-point one, by long multiplication in 16-bit digits.
fn scaled(low: u32, high: u32, scale: u32) -> vec2u {
  let ticks = array(low & 0xffff, low >> 16, high & 0xffff, high >> 16);
  var product: array<u32, 6>;
  for (var j = 0u; j < 2; j++) {
    let digit = (scale >> (16 * j)) & 0xffff;
    var carry = 0u;
    for (var i = 0u; i < 4; i++) {
      let sum = product[i + j] + ticks[i] * digit + carry;
      product[i + j] = sum & 0xffff;
      carry = sum >> 16;
    }
    product[4 + j] = carry;
  }
  return vec2(product[1] | (product[2] << 16), product[3] | (product[4] << 16));
}

// The rule for a dispatch is that of WebGPU, "Dispatch". firstInstance must be 0 unless the device
// has the feature indirect-first-instance (WebGPU, "Drawing"), and an indexed draw must stay within
// the indices that are bound (WebGPU, "Index Resolution").
fn checked(v: Value, kind: u32, limit: u32, operand: u32) -> Value {
  switch kind {
    case kDispatch {
      let isNotTooMany = operand == 0 || v[0] <= operand / v[1] / v[2];
      if max(v[0], max(v[1], v[2])) <= limit && isNotTooMany { return v; }
    }
    case kDraw {
      if kAllowsFirstInstance || v[3] == 0 { return v; }
    }
    case kDrawIndexed {
      if v[2] <= limit && v[0] <= limit - v[2] && (kAllowsFirstInstance || v[4] == 0) {
        return Value(v[0], v[1], v[2] + operand, v[3], v[4]);
      }
    }
    case kDrawCount { return Value(clamp(v[0], operand, limit), 0, 0, 0, 0); }
    case kTimestamp, default {
      let nanoseconds = scaled(v[0], v[1], limit);
      return Value(nanoseconds.x, nanoseconds.y, 0, 0, 0);
    }
  }
  return Value();
}

)";

constexpr std::string_view kAnyRowsSource = R"(
@compute @workgroup_size(kWorkgroupSize)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = id.x / kLanesPerRow;
  if index >= job.rowCount { return; }
  var row = job.firstRow;
  if index != 0 { row = rows[index]; }

  let kind = extractBits(row.shape, 0, 4);
  let source = extractBits(row.shape, 4, 4);
  let words = extractBits(row.shape, 8, 8);
  let stride = words + extractBits(row.shape, 16, 8);
  for (var i = id.x % kLanesPerRow; i < extractBits(row.shape, 24, 8); i += kLanesPerRow) {
    let start = row.start + i * stride;
    let v = checked(readValue(source, start, start + words - 1), kind, row.limit, row.operand);
    let to = row.to + i * words;
    output[to] = v[0];
    if words > 1 { output[to + 1] = v[1]; }
    if words > 2 { output[to + 2] = v[2]; }
    if words > 3 { output[to + 3] = v[3]; }
    if words > 4 { output[to + 4] = v[4]; }
  }
}
)";

// A chain of indirect dispatches waits for one such check at each link, so it has a kernel with no
// loop and no choice of source or rule.
constexpr std::string_view kOneDispatchSource = R"(
@compute @workgroup_size(1) fn main() {
  let row = job.firstRow;
  let v = checked(readFrom(&source0, row.start, row.start + 2), kDispatch, row.limit, row.operand);
  output[row.to] = v[0];
  output[row.to + 1] = v[1];
  output[row.to + 2] = v[2];
}
)";

// An entry point, after the constants and the functions that it uses.
std::string argumentKernelSource(const Device& device, std::string_view entryPoint) {
  const auto constant = [](std::string_view name, uint32_t value) {
    return format("const {} = {}u;\n", name, value);
  };
  const bool allowsFirstInstance = device.has(WGPUFeatureName_IndirectFirstInstance);
  return constant("kDispatch", ArgumentCheck::Dispatch) + constant("kDraw", ArgumentCheck::Draw) +
         constant("kDrawIndexed", ArgumentCheck::DrawIndexed) +
         constant("kDrawCount", ArgumentCheck::DrawCount) +
         constant("kTimestamp", ArgumentCheck::Timestamp) +
         constant("kWorkgroupSize", kKernelWorkgroupSize) + constant("kLanesPerRow", kLanesPerRow) +
         format("const kAllowsFirstInstance = {};\n{}{}", allowsFirstInstance ? "true" : "false",
                kArgumentKernelSource, entryPoint);
}

}  // namespace

uint32_t ArgumentKernel::timestampScale(const Device& device) {
  const double period = device.vulkan().physical.properties.limits.timestampPeriod;
  return period == 1 ? 0 : static_cast<uint32_t>(std::lround(period * 65536));
}

ArgumentKernel::ArgumentKernel(Device& device)
    : kernel_(device, argumentKernelSource(device, kAnyRowsSource), 2 + kSourceCount),
      oneDispatch_(device, argumentKernelSource(device, kOneDispatchSource), 2 + kSourceCount) {}

bool ArgumentKernel::Job::isOneDispatch() const {
  return rowCount == 1 && firstRow.valueCount == 1 && firstRow.kind == ArgumentCheck::Dispatch;
}

Result<> ArgumentKernel::prepare(const Job& job) {
  return job.isOneDispatch() ? oneDispatch_.prepare() : Result<>();
}

Result<vk::DescriptorSet> ArgumentKernel::createSet(const Bindings& bindings) {
  std::array<Descriptor, 2 + kSourceCount> descriptors{
      {{.buffer = bindings.output}, {.buffer = bindings.rows}}};
  for (uint32_t i = 0; i < kSourceCount; ++i) {
    descriptors[2 + i].buffer = bindings.sources[i];
  }
  return kernel_.createSet(descriptors.data());
}

void ArgumentKernel::dispatch(VkCommandBuffer commands, const Job& job) const {
  struct Immediates {
    Row firstRow;
    uint32_t rowCount;
  };
  const auto words = std::bit_cast<std::array<uint32_t, 6>>(Immediates{job.firstRow, job.rowCount});
  SKUA_CHECK(!job.isOneDispatch() || job.firstRow.source == 0);
  const OwnKernel& kernel = job.isOneDispatch() ? oneDispatch_ : kernel_;
  kernel.dispatch(commands, job.set,
                  {divideRoundingUp(job.rowCount * kLanesPerRow, kKernelWorkgroupSize), 1}, words);
}

}  // namespace skua
