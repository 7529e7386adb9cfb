// The compute workloads on bare Vulkan.

#include <vector>

#include "common/scene.h"
#include "context.h"

namespace bench {
namespace {

const uint32_t kCounterShader[] = {
#include "counter.comp.inc"
};

// Storage buffers, each with its own descriptor set, and a shader that adds one to the bound one.
class Counters {
 public:
  Counters(Context& context, uint32_t count)
      : context_(context),
        layout_(context.layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SHADER_STAGE_COMPUTE_BIT)),
        copy_(context.readback(count * sizeof(uint32_t))),
        pipeline_(context.computePipeline(layout_, kCounterShader)) {
    VkCommandBuffer commands = context.begin();
    for (uint32_t i = 0; i < count; ++i) {
      buffers_.push_back(
          context.buffer(4, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
      sets_.push_back(context.descriptorSet(layout_, {buffers_.back()}));
      vkCmdFillBuffer(commands, buffers_.back(), 0, 4, 0);
    }
    fullBarrier(commands);
    context.submit(commands);
    context.waitIdle();
  }

  // Cycles through the counters, with a barrier only where one comes round again.
  VkCommandBuffer record(uint32_t dispatches) {
    VkCommandBuffer commands = context_.begin();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
    for (size_t done = 0; done < dispatches; done += sets_.size()) {
      barrier(commands, kCompute, kShaderAccess, kCompute, kShaderAccess);
      for (const VkDescriptorSet& set : sets_) {
        if (done == 0 || sets_.size() > 1) {
          vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.pipeline, 0, 1,
                                  &set, 0, nullptr);
        }
        vkCmdDispatch(commands, 1, 1, 1);
      }
    }
    dispatched_ += dispatches;
    return commands;
  }

  void submit(uint32_t dispatches) { context_.submit(record(dispatches)); }

  // Ends `commands` with a copy of the counters, and checks them when it has run.
  void submitAndCheck(VkCommandBuffer commands) const {
    barrier(commands, kCompute, kShaderAccess, kTransfer, VK_ACCESS_TRANSFER_READ_BIT);
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const VkBufferCopy region{0, i * 4, 4};
      vkCmdCopyBuffer(commands, buffers_[i], copy_.buffer, 1, &region);
    }
    barrier(commands, kTransfer, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT);
    context_.submit(commands);
    context_.waitIdle();
    for (const uint32_t count : std::span(copy_.words, buffers_.size())) {
      check(count == dispatched_ / buffers_.size(), "a dispatch was lost or ran twice");
    }
  }

  void checkCounts() const { submitAndCheck(context_.begin()); }

 private:
  Context& context_;
  Layout layout_;
  Readback copy_;
  VkPipeline pipeline_;
  std::vector<VkBuffer> buffers_;
  std::vector<VkDescriptorSet> sets_;
  uint32_t dispatched_ = 0;
};

const Case dispatches[] = {
    {"dispatches",
     [] { measureDispatches<Counters>(Context::shared(), kDispatches, Until::Submitted); }},
    {"dispatches-done",
     [] { measureDispatches<Counters>(Context::shared(), kDispatches, Until::Done); }},
    {"dispatches-dependent",
     [] { measureDispatches<Counters>(Context::shared(), 1, Until::Done); }},
};

const Case smallSubmit("small-submit", [] { measureSmallSubmit<Counters>(Context::shared()); });

const Case roundTrip("round-trip", [] {
  Counters counter(Context::shared(), 1);
  const double seconds =
      medianOf([&] { return timed([&] { counter.submitAndCheck(counter.record(1)); }); });
  report("round-trip", seconds * kMicro);
});

const Case startUp("start-up", [] {
  const double seconds = timed([] { Context::shared(); });
  Counters counter(Context::shared(), 1);
  counter.submitAndCheck(counter.record(1));
  report("start-up", seconds * kMilli);
});

const Case idle("idle", [] {
  Counters counter(Context::shared(), 1);
  counter.submitAndCheck(counter.record(1));
  report("idle-wake-ups", idleWakeUps());
});

}  // namespace
}  // namespace bench
