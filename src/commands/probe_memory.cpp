#include "commands/probe_memory.h"

#include <set>
#include <unordered_map>

#include "commands/barriers.h"
#include "pipelines/pipeline_shape.h"

namespace skua {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint32_t);
constexpr uint32_t kContextWords = sizeof(wgsl::ProbeContext) / kWordBytes;
// Shaders index the memory by signed words.
constexpr uint64_t kMostWords = INT32_MAX;
constexpr size_t kMostUpdatedContexts = 65536 / sizeof(wgsl::ProbeContext);

}  // namespace

uint32_t ProbeMemory::contextOf(const ProbedPipeline& pipeline,
                                const Ref<const EncoderPlace>& place) {
  const auto next = static_cast<uint32_t>(contexts_.size());
  const auto known = indices_.find({&pipeline, place.get()});
  if (known != indices_.end()) {
    return known->second;
  }
  contexts_.push_back({&pipeline, place});
  return indices_[{&pipeline, place.get()}] = next;
}

uint32_t ProbeMemory::addContextsOf(const ProbeMemory& bundle,
                                    const Ref<const EncoderPlace>& place) {
  const auto next = static_cast<uint32_t>(contexts_.size());
  const auto known = indices_.find({&bundle, place.get()});
  if (known != indices_.end()) {
    return known->second;
  }
  for (const Context& context : bundle.contexts_) {
    contexts_.push_back({context.pipeline, place, context.place});
  }
  return indices_[{&bundle, place.get()}] = next;
}

// Gives each shader its slots, and returns the contexts as the shaders are to read them.
Result<std::vector<wgsl::ProbeContext>> ProbeMemory::layOut() {
  std::unordered_map<const ProbedShader*, uint32_t> offsets = {{nullptr, 0}};
  uint64_t slotWords = 0;
  for (const Context& context : contexts_) {
    for (const Ref<const ProbedShader>& shader : context.pipeline->stages) {
      if (offsets.try_emplace(shader.get(), static_cast<uint32_t>(slotWords)).second) {
        slots_.push_back({shader.get(), static_cast<uint32_t>(slotWords)});
        slotWords += shader->list.slotWords;
        recordWords_ = std::max(recordWords_, shader->list.recordWords);
      }
    }
  }
  logOffset_ = static_cast<uint32_t>(slotWords);
  logCapacity_ = recordWords_ == 0 ? 0 : device_.settings().reports.maxPrintCount;
  if (contexts_.size() * kContextWords + slotWords + uint64_t{logCapacity_} * recordWords_ >=
      kMostWords) {
    return Error(ErrorKind::OutOfMemory, "the shaders' reports would take over 8 GiB");
  }

  std::vector<wgsl::ProbeContext> table;
  for (const Context& context : contexts_) {
    const ProbedPipeline& pipeline = *context.pipeline;
    const auto toReports = static_cast<uint32_t>(contexts_.size() - table.size()) * kContextWords;
    const uint64_t shadows = pipeline.shadows ? pipeline.shadows->memory().address : 0;
    table.push_back(
        {.firstSlots = toReports + offsets[pipeline.stages[0].get()],
         .fragmentSlots = toReports + offsets[pipeline.stages[1].get()],
         .number = static_cast<uint32_t>(table.size() + 1),
         .log = toReports + logOffset_,
         .logCapacity = logCapacity_,
         .recordWords = recordWords_,
         .shadowAddress = {static_cast<uint32_t>(shadows), static_cast<uint32_t>(shadows >> 32)}});
  }
  return table;
}

// It also clears the locks of each ShadowMemory (pipelines/probed_shader.h). The first barrier
// waits for every earlier shader, so no workgroup has one of them then.
Result<> ProbeMemory::prepare(VkCommandBuffer commandBuffer) {
  TRY_ASSIGN(const std::vector<wgsl::ProbeContext> table, layOut());
  TRY_ASSIGN(memory_, device_.allocator().createAddressedBuffer(
                          (table.size() * kContextWords + reportWords()) * kWordBytes));
  std::set<const ShadowMemory*> shadows;
  for (const Context& context : contexts_) {
    if (context.pipeline->shadows) {
      shadows.insert(context.pipeline->shadows.get());
    }
  }

  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  const Barriers opening(fn, commandBuffer, kTransfers);
  const vk::BufferRange& range = memory_.range;
  for (size_t first = 0; first < table.size(); first += kMostUpdatedContexts) {
    const size_t count = std::min(table.size() - first, kMostUpdatedContexts);
    fn.CmdUpdateBuffer(commandBuffer, range.buffer, range.offset + first * sizeof table[0],
                       count * sizeof table[0], &table[first]);
  }
  fn.CmdFillBuffer(commandBuffer, range.buffer, reports().offset, (logOffset_ + 1) * kWordBytes, 0);
  for (const ShadowMemory* each : shadows) {
    const vk::BufferRange& locks = each->memory().range;
    fn.CmdFillBuffer(commandBuffer, locks.buffer, locks.offset, each->lockCount() * kWordBytes, 0);
  }
  return {};
}

void ProbeMemory::bind(VkCommandBuffer commandBuffer, uint32_t context) const {
  const uint64_t address = memory_.address + context * sizeof(wgsl::ProbeContext);
  device_.vulkan().fn.CmdPushConstants(commandBuffer, contexts_[context].pipeline->layout,
                                       kPushConstantStages, probeAddressOffset(device_.vulkan()),
                                       sizeof address, &address);
}

BufferPlace ProbeMemory::reports() const {
  return {memory_.range.buffer,
          memory_.range.offset + contexts_.size() * sizeof(wgsl::ProbeContext)};
}

}  // namespace skua
