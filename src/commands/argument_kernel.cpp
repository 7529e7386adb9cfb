#include "commands/argument_kernel.h"

#include <cmath>

#include "commands/barriers.h"
#include "commands/indirect_draw_rules.h"

namespace skua {
namespace {

// A chunk holds a rule for each of its records, and then the records. A rule is the kind, the limit
// and the operand of an ArgumentCheck.
constexpr uint64_t kRuleSize = 12;
constexpr uint64_t kRecordSize = 32;
constexpr uint64_t kRecordsOffset = ArgumentKernel::kRecordsPerChunk * kRuleSize;
constexpr uint64_t kChunkSize = kRecordsOffset + ArgumentKernel::kRecordsPerChunk * kRecordSize;
constexpr uint32_t kWorkgroupSize = 64;

// How many bytes a check reads.
uint64_t valueSize(ArgumentCheck::Kind kind) {
  switch (kind) {
    case ArgumentCheck::Dispatch: return sizeof(VkDispatchIndirectCommand);
    case ArgumentCheck::Draw: return sizeof(VkDrawIndirectCommand);
    case ArgumentCheck::DrawIndexed:
    case ArgumentCheck::DrawIndexedAnyInstance: return sizeof(VkDrawIndexedIndirectCommand);
    case ArgumentCheck::Timestamp: return QuerySet::kValueSize;
  }
  __builtin_unreachable();
}

// The rule for a dispatch is that of WebGPU, "Dispatch".
constexpr std::string_view kSource = R"(
struct Rule { kind: u32, limit: u32, operand: u32 }
struct Chunk { rules: array<Rule, 1024>, records: array<array<u32, 8>, 1024> }
struct Span { first: u32, count: u32 }

@group(0) @binding(0) var<storage, read_write> chunk: Chunk;
var<immediate> span: Span;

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

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= span.count { return; }
  let rule = chunk.rules[span.first + id.x];
  let v = &chunk.records[span.first + id.x];
  var allowed = true;
  switch rule.kind {
    case kDispatch {
      allowed = max(v[0], max(v[1], v[2])) <= rule.limit &&
                (rule.operand == 0 || v[0] <= rule.operand / v[1] / v[2]);
    }
    case kDraw { allowed = isDrawAllowed(v[3], false); }
    case kDrawIndexed, kDrawIndexedAnyInstance {
      allowed = isIndexedDrawAllowed(v[0], v[2], v[4], rule.limit,
                                     rule.kind == kDrawIndexedAnyInstance);
      v[2] += rule.operand;
    }
    case kTimestamp, default {
      let nanoseconds = scaled(v[0], v[1], rule.limit);
      v[0] = nanoseconds.x;
      v[1] = nanoseconds.y;
    }
  }
  if !allowed { *v = array<u32, 8>(); }
}
)";

// The kernel, after the constants and the functions that it uses.
std::string argumentKernelSource() {
  const auto constant = [](std::string_view name, ArgumentCheck::Kind kind) {
    return format("const {} = {}u;\n", name, uint32_t{kind});
  };
  return constant("kDispatch", ArgumentCheck::Dispatch) + constant("kDraw", ArgumentCheck::Draw) +
         constant("kDrawIndexed", ArgumentCheck::DrawIndexed) +
         constant("kDrawIndexedAnyInstance", ArgumentCheck::DrawIndexedAnyInstance) +
         constant("kTimestamp", ArgumentCheck::Timestamp) +
         format("{}{}", kIndirectDrawRules, kSource);
}

}  // namespace

uint32_t ArgumentKernel::timestampScale(const Device& device) {
  const double period = device.vulkan().physical.properties.limits.timestampPeriod;
  return period == 1 ? 0 : static_cast<uint32_t>(std::lround(period * 65536));
}

BufferPlace ArgumentKernel::placeOf(const Chunks& chunks, uint32_t index) {
  const vk::BufferRange& memory = chunks[index / kRecordsPerChunk]->memory;
  return {memory.buffer, memory.offset + kRecordsOffset + index % kRecordsPerChunk * kRecordSize};
}

ArgumentKernel::ArgumentKernel(Device& device)
    : device_(device),
      kernel_(device, argumentKernelSource(), 1),
      spareChunks_(device.spares(), SpareKind::Staging) {}

ArgumentKernel::Chunk::~Chunk() {
  if (set.handle) {
    owner.kernel_.freeSet(set);
  }
  owner.device_.free(memory);
}

Result<std::unique_ptr<ArgumentKernel::Chunk>> ArgumentKernel::takeChunk() {
  if (std::unique_ptr<Chunk> spare = spareChunks_.take<Chunk>()) {
    return spare;
  }
  auto chunk = std::make_unique<Chunk>(*this);
  TRY_ASSIGN(chunk->memory, device_.allocator().createBuffer(kChunkSize, vk::MemoryUse::Device,
                                                             vk::Sharing::Shared));
  const Descriptor descriptor{.buffer = {chunk->memory.buffer, chunk->memory.offset, kChunkSize}};
  TRY_ASSIGN(chunk->set, kernel_.createSet(&descriptor));
  return chunk;
}

void ArgumentKernel::recycle(std::unique_ptr<Chunk> chunk) noexcept {
  spareChunks_.give(std::move(chunk), kChunkSize);
}

void ArgumentKernel::record(VkCommandBuffer commandBuffer, Barriers& barriers, const Chunks& chunks,
                            uint32_t first, std::span<const ArgumentCheck> checks,
                            std::span<const BufferPlace> sources) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  while (!checks.empty()) {
    const Chunk& chunk = *chunks[first / kRecordsPerChunk];
    const uint32_t start = first % kRecordsPerChunk;
    const auto count =
        static_cast<uint32_t>(std::min<size_t>(checks.size(), kRecordsPerChunk - start));

    SmallVector<uint32_t, 32> rules;
    SmallVector<VkBufferCopy, 16> regions;
    for (uint32_t i = 0; i < count; ++i) {
      rules.push_back(checks[i].kind);
      rules.push_back(checks[i].limit);
      rules.push_back(checks[i].operand);
      regions.push_back({sources[i].offset + checks[i].offset, placeOf(chunks, first + i).offset,
                         valueSize(checks[i].kind)});
      if (i + 1 == count || sources[i + 1].buffer != sources[i].buffer) {
        fn.CmdCopyBuffer(commandBuffer, sources[i].buffer, chunk.memory.buffer, regions.size(),
                         regions.data());
        regions.clear();
      }
    }
    fn.CmdUpdateBuffer(commandBuffer, chunk.memory.buffer, chunk.memory.offset + start * kRuleSize,
                       count * kRuleSize, rules.data());
    barriers.wait();

    const uint32_t span[] = {start, count};
    kernel_.dispatch(commandBuffer, chunk.set, divideRoundingUp(count, kWorkgroupSize), span);

    first += count;
    checks = checks.subspan(count);
    sources = sources.subspan(count);
  }
  barriers.wait();
}

}  // namespace skua
