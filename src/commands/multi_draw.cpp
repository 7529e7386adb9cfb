#include "commands/multi_draw.h"

#include "commands/indirect_draw_rules.h"
#include "commands/recording.h"

namespace skua {
namespace {

constexpr uint64_t kCountSize = 4;
constexpr uint32_t kDrawsPerWorkgroup = 64;

constexpr std::string_view kMultiDrawSource = R"(
struct Draws { count: u32, words: array<u32> }
struct Rules { maxCount: u32, stride: u32, anyInstance: u32, indexCount: u32, indexBase: u32 }

@group(0) @binding(0) var<storage, read_write> draws: Draws;
var<immediate> rules: Rules;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x == 0 { draws.count = min(draws.count, rules.maxCount); }
  if id.x >= rules.maxCount { return; }
  let start = id.x * rules.stride;
  let firstInstance = draws.words[start + rules.stride - 1];
  var allowed: bool;
  if rules.stride == 5 {
    let firstIndex = draws.words[start + 2];
    allowed = isIndexedDrawAllowed(draws.words[start], firstIndex, firstInstance, rules.indexCount,
                                   rules.anyInstance != 0);
    draws.words[start + 2] = firstIndex + rules.indexBase;
  } else {
    allowed = isDrawAllowed(firstInstance, rules.anyInstance != 0);
  }
  if !allowed {
    for (var i = 0u; i < rules.stride; i++) { draws.words[start + i] = 0; }
  }
}
)";

uint64_t argumentsSize(const MultiDraw& draw) { return uint64_t{draw.maxCount} * draw.stride(); }

}  // namespace

MultiDrawKernel::MultiDrawKernel(Device& device)
    : device_(device), kernel_(device, format("{}{}", kIndirectDrawRules, kMultiDrawSource), 1) {}

Result<> MultiDrawKernel::prepare(Recording& recording, MultiDraw& draw) {
  const uint64_t size = kCountSize + argumentsSize(draw);
  TRY_ASSIGN(const vk::BufferRange memory, recording.temporaryBuffer(size));
  draw.checked = {memory.buffer, memory.offset};
  const Descriptor descriptor{.buffer = {memory.buffer, memory.offset, size}};
  TRY_ASSIGN(draw.set, kernel_.createSet(&descriptor));
  return {};
}

void MultiDrawKernel::recycle(const MultiDraw& draw) const noexcept { kernel_.freeSet(draw.set); }

void MultiDrawKernel::check(VkCommandBuffer commands, Barriers& barriers,
                            std::span<const MultiDraw> draws, const ResourceHandles& handles,
                            const SnatchGuard& guard) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  for (const MultiDraw& draw : draws) {
    const auto copy = [&](BufferNumber buffer, uint64_t from, uint64_t to, uint64_t size) {
      const BufferPlace& source = handles.at(buffer, guard);
      const VkBufferCopy region{source.offset + from, draw.checked.offset + to, size};
      fn.CmdCopyBuffer(commands, source.buffer, draw.checked.buffer, 1, &region);
    };
    copy(draw.arguments, draw.argumentsOffset, kCountSize, argumentsSize(draw));
    if (!draw.count) {
      fn.CmdFillBuffer(commands, draw.checked.buffer, draw.checked.offset, kCountSize,
                       draw.maxCount);
    } else {
      copy(*draw.count, draw.countOffset, 0, kCountSize);
    }
  }
  barriers.wait();

  for (const MultiDraw& draw : draws) {
    const uint32_t rules[] = {draw.maxCount, draw.stride() / 4,
                              device_.has(WGPUFeatureName_IndirectFirstInstance), draw.indexCount,
                              draw.indexBase};
    kernel_.dispatch(commands, draw.set, divideRoundingUp(draw.maxCount, kDrawsPerWorkgroup),
                     rules);
  }
  barriers.wait();
}

void MultiDrawKernel::draw(VkCommandBuffer commands, const MultiDraw& draw) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  const auto [buffer, offset] = draw.checked;
  (draw.indexed ? fn.CmdDrawIndexedIndirectCount : fn.CmdDrawIndirectCount)(
      commands, buffer, offset + kCountSize, buffer, offset, draw.maxCount, draw.stride());
}

}  // namespace skua
