#include "pipelines/own_kernel.h"

#include "device/device.h"
#include "pipelines/driver_pipeline.h"
#include "pipelines/pipeline_layout.h"

namespace skua {

OwnKernel::~OwnKernel() {
  const vk::Device& vulkan = device_.vulkan();
  vulkan.fn.DestroyPipeline(vulkan.handle, pipeline_, nullptr);
  vulkan.fn.DestroyPipelineLayout(vulkan.handle, layout_, nullptr);
}

Result<> OwnKernel::compile() {
  const vk::Device& vulkan = device_.vulkan();
  if (!layout_) {
    std::vector<Binding> bindings;
    for (uint32_t i = 0; i < bufferCount_; ++i) {
      bindings.push_back({.binding = i,
                          .visibility = WGPUShaderStage_Compute,
                          .bufferType = WGPUBufferBindingType_Storage});
    }
    TRY_ASSIGN(setLayout_, SetLayout::intern(device_, std::move(bindings)));
    VkDescriptorSetLayout setLayout = setLayout_->handle();
    TRY_ASSIGN(layout_, createLayout(vulkan, {&setLayout, 1}));
  }
  TRY_ASSIGN(pipeline_, compileKernel(vulkan, source_, layout_));
  return {};
}

Result<vk::DescriptorSet> OwnKernel::createSet(const Descriptor* buffers) {
  Lock lock(mutex_);
  if (!pipeline_) {
    TRY(compile());
  }
  lock.unlock();
  return setLayout_->createSet(buffers);
}

void OwnKernel::dispatch(VkCommandBuffer commands, vk::DescriptorSet set, uint32_t workgroups,
                         std::span<const uint32_t> immediates) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  fn.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  fn.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set.handle, 0,
                           nullptr);
  if (!immediates.empty()) {
    fn.CmdPushConstants(commands, layout_, kPushConstantStages, 0,
                        static_cast<uint32_t>(immediates.size_bytes()), immediates.data());
  }
  fn.CmdDispatch(commands, workgroups, 1, 1);
}

}  // namespace skua
