// The model of model.h on bare Vulkan. Each step is recorded anew, as it must be in WebGPU.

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

std::vector<VkBuffer> upload(Context& context, const Model& model) {
  static_assert(Model::kWidth * sizeof(Model::Vector) <= 65'536, "vkCmdUpdateBuffer's limit");
  std::vector<VkBuffer> buffers;
  VkCommandBuffer commands = context.begin();
  for (const auto& tensor : model.tensors) {
    const VkDeviceSize size = std::span(tensor).size_bytes();
    buffers.push_back(context.buffer(
        size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
    vkCmdUpdateBuffer(commands, buffers.back(), 0, size, tensor.data());
  }
  fullBarrier(commands);
  context.submit(commands);
  context.waitIdle();
  return buffers;
}

const Case inference("inference", [] {
  Context& context = Context::shared();
  const Model model;
  const Layout layout =
      context.layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SHADER_STAGE_COMPUTE_BIT, 3);
  // In the order of Model::Kernel.
  const std::array pipelines{context.computePipeline(layout, kNormalizeShader),
                             context.computePipeline(layout, kProjectShader),
                             context.computePipeline(layout, kActivateShader),
                             context.computePipeline(layout, kAddShader)};
  const std::vector<VkBuffer> tensors = upload(context, model);
  std::vector<VkDescriptorSet> sets;
  for (const auto& [kernel, input, operand, output] : model.operations) {
    sets.push_back(
        context.descriptorSet(layout, {tensors[input], tensors[operand], tensors[output]}));
  }
  VkBuffer state = tensors[Model::kState];
  const Readback copy = context.readback(sizeof(Model::Vector));

  measureInference(model, [&](Model::Vector& vector) {
    VkCommandBuffer commands = context.begin();
    vkCmdUpdateBuffer(commands, state, 0, sizeof vector, vector.data());
    barrier(commands, kTransfer, VK_ACCESS_TRANSFER_WRITE_BIT, kCompute, kShaderAccess);
    for (size_t i = 0; i < sets.size(); ++i) {
      if (i > 0) barrier(commands, kCompute, VK_ACCESS_SHADER_WRITE_BIT, kCompute, kShaderAccess);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        pipelines[model.operations[i].kernel]);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.pipeline, 0, 1,
                              &sets[i], 0, nullptr);
      vkCmdDispatch(commands, Model::kWorkgroups, 1, 1);
    }
    barrier(commands, kCompute, VK_ACCESS_SHADER_WRITE_BIT, kTransfer, VK_ACCESS_TRANSFER_READ_BIT);
    const VkBufferCopy region{0, 0, sizeof vector};
    vkCmdCopyBuffer(commands, state, copy.buffer, 1, &region);
    barrier(commands, kTransfer, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT);
    context.submit(commands);
    context.waitIdle();
    std::memcpy(vector.data(), copy.words, sizeof vector);
  });
});

}  // namespace
}  // namespace bench
