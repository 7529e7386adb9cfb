// The model of model.h on bare Vulkan. The host writes each input straight into the device's
// memory.

#include <cstring>
#include <vector>

#include "common/model.h"
#include "context.h"

namespace bench {
namespace {

const uint32_t kNormalizeShader[] = {
#include "normalize.comp.inc"
};
const uint32_t kProjectShader[] = {
#include "project.comp.inc"
};
const uint32_t kActivateShader[] = {
#include "activate.comp.inc"
};
const uint32_t kAddShader[] = {
#include "add.comp.inc"
};

class Network {
 public:
  Network(Context& context, const Model& model)
      : context_(context),
        model_(model),
        layout_(context.layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SHADER_STAGE_COMPUTE_BIT, 3)),
        pipelines_{context.computePipeline(layout_, kNormalizeShader),
                   context.computePipeline(layout_, kProjectShader),
                   context.computePipeline(layout_, kActivateShader),
                   context.computePipeline(layout_, kAddShader)},
        state_(context.writable(sizeof(Model::Vector))),
        output_(context.readback(sizeof(Model::Vector))) {
    const std::vector<VkBuffer> tensors = upload();
    for (const auto& [kernel, input, operand, output] : model.operations) {
      sets_.push_back(
          context.descriptorSet(layout_, {tensors[input], tensors[operand], tensors[output]}));
    }
  }

  VkCommandBuffer record(VkCommandBuffer commands) const {
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (i > 0) barrier(commands, kCompute, VK_ACCESS_SHADER_WRITE_BIT, kCompute, kShaderAccess);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        pipelines_[model_.operations[i].kernel]);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.pipeline, 0, 1,
                              &sets_[i], 0, nullptr);
      vkCmdDispatch(commands, Model::kWorkgroups, 1, 1);
    }
    barrier(commands, kCompute, VK_ACCESS_SHADER_WRITE_BIT, kTransfer, VK_ACCESS_TRANSFER_READ_BIT);
    const VkBufferCopy region{0, 0, sizeof(Model::Vector)};
    vkCmdCopyBuffer(commands, state_.buffer, output_.buffer, 1, &region);
    barrier(commands, kCompute | kTransfer,
            VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    return commands;
  }

  void measure(const std::function<void()>& submit) const {
    const auto write = [&](const Model::Vector& vector) {
      std::memcpy(state_.words, vector.data(), sizeof vector);
    };
    const auto read = [&](Model::Vector& vector) {
      context_.waitIdle();
      std::memcpy(vector.data(), output_.words, sizeof vector);
    };
    measureInference(model_, {write, submit, read});
  }

 private:
  std::vector<VkBuffer> upload() const {
    static_assert(Model::kWidth * sizeof(Model::Vector) <= 65'536, "vkCmdUpdateBuffer's limit");
    std::vector<VkBuffer> buffers;
    VkCommandBuffer commands = context_.begin();
    for (const auto& tensor : model_.tensors) {
      const VkDeviceSize size = std::span(tensor).size_bytes();
      buffers.push_back(buffers.size() == Model::kState ? state_.buffer
                                                        : context_.buffer(size, kStorage));
      vkCmdUpdateBuffer(commands, buffers.back(), 0, size, tensor.data());
    }
    fullBarrier(commands);
    context_.submit(commands);
    context_.waitIdle();
    return buffers;
  }

  Context& context_;
  const Model& model_;
  Layout layout_;
  std::array<VkPipeline, 4> pipelines_;  // In the order of Model::Kernel.
  Mapped state_;
  Mapped output_;
  std::vector<VkDescriptorSet> sets_;
};

const Case inference("inference", [] {
  Context& context = Context::shared();
  const Model model;
  const Network network(context, model);
  network.measure([&] { context.submit(network.record(context.begin())); });
});

const Case reusedInference("inference-reused", [] {
  Context& context = Context::shared();
  const Model model;
  const Network network(context, model);
  VkCommandBuffer commands = network.record(context.beginReusable());
  checkVk(vkEndCommandBuffer(commands));
  network.measure([&] { context.submitEnded(commands); });
});

}  // namespace
}  // namespace bench
