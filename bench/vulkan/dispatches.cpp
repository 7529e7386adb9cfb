// The compute workloads on bare Vulkan.

#include <vector>

#include "common/chains.h"
#include "common/scene.h"
#include "context.h"

namespace bench {
namespace {

const uint32_t kCounterShader[] = {
#include "counter.comp.inc"
};

// Counters, each with its own descriptor set, and a shader that adds one to the bound one.
class Counters {
 public:
  Counters(Context& context, uint32_t count, Storage storage = Storage::OwnBuffers)
      : context_(context),
        layout_(context.layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SHADER_STAGE_COMPUTE_BIT)),
        copy_(context.readback(count * sizeof(uint32_t))),
        pipeline_(context.computePipeline(layout_, kCounterShader)) {
    VkCommandBuffer commands = context.begin();
    const uint32_t perBuffer = storage == Storage::Ranges ? count : 1;
    VkBuffer buffer{};
    for (uint32_t i = 0; i < count; ++i) {
      const VkDeviceSize offset = VkDeviceSize{i % perBuffer} * kChainStride;
      if (offset == 0)
        buffer = context.buffer(VkDeviceSize{perBuffer - 1} * kChainStride + 4, kStorage);
      places_.push_back({buffer, offset});
      sets_.push_back(context.descriptorSet(layout_, {buffer}, offset, 4));
      vkCmdFillBuffer(commands, buffer, offset, 4, 0);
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
      if (done > 0 || !context_.isIdle()) {
        barrier(commands, kCompute, VK_ACCESS_SHADER_WRITE_BIT, kCompute, kShaderAccess);
      }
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
    barrier(commands, kCompute, VK_ACCESS_SHADER_WRITE_BIT, kTransfer, VK_ACCESS_TRANSFER_READ_BIT);
    for (size_t i = 0; i < sets_.size(); ++i) {
      const VkBufferCopy region{places_[i].offset, i * 4, 4};
      vkCmdCopyBuffer(commands, places_[i].buffer, copy_.buffer, 1, &region);
    }
    barrier(commands, kTransfer, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT);
    context_.submit(commands);
    context_.waitIdle();
    for (const uint32_t count : std::span(copy_.words, sets_.size())) {
      check(count == dispatched_ / sets_.size(), "a dispatch was lost or ran twice");
    }
  }

  void checkCounts() const { submitAndCheck(context_.begin()); }

 private:
  struct Place {
    VkBuffer buffer;
    VkDeviceSize offset;
  };

  Context& context_;
  Layout layout_;
  Mapped copy_;
  VkPipeline pipeline_;
  std::vector<Place> places_;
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

// The chains run side by side, with one barrier for each step that they take.
void measureChains(Storage storage) {
  Context& context = Context::shared();
  Counters counters(context, kChains, storage);
  const double seconds = medianOf([&] {
    return timed([&] {
      counters.submit(kChainDispatches);
      context.waitIdle();
    });
  });
  counters.checkCounts();
  report(seconds * kNano / kChainDispatches);
}

const Case chains[] = {
    {"chains-sequential", [] { measureChains(Storage::OwnBuffers); }},
    {"chains-interleaved", [] { measureChains(Storage::OwnBuffers); }},
    {"chains-ranges", [] { measureChains(Storage::Ranges); }},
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
