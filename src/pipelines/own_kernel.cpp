#include "pipelines/own_kernel.h"

#include "device/device.h"
#include "pipelines/driver_pipeline.h"

namespace skua {

OwnKernel::~OwnKernel() {
  const vk::Device& vulkan = device_.vulkan();
  vulkan.fn.DestroyPipeline(vulkan.handle, pipeline_, nullptr);
}

Result<> OwnKernel::compile() {
  const std::vector<Binding> bindings(bindingCount_, {.kind = kind_,
                                                      .visibility = WGPUShaderStage_Compute,
                                                      .bufferType = WGPUBufferBindingType_Storage});
  TRY_ASSIGN(setShape_, SetShape::findOrCreate(device_, bindings));
  TRY_ASSIGN(layout_, PipelineShape::findOrCreate(device_, {setShape_.get()}));
  TRY_ASSIGN(pipeline_, compileKernel(device_.vulkan(), source_, layout_->handle()));
  return {};
}

Result<> OwnKernel::prepare() {
  const Lock lock(mutex_);
  return pipeline_ ? Result<>() : compile();
}

Result<vk::DescriptorSet> OwnKernel::createSet(const Descriptor* descriptors) {
  TRY(prepare());
  return setShape_->createSet(descriptors);
}

void OwnKernel::dispatch(VkCommandBuffer commands, vk::DescriptorSet set, VkExtent2D workgroups,
                         std::span<const uint32_t> immediates) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  fn.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  fn.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_->handle(), 0, 1,
                           &set.handle, 0, nullptr);
  if (!immediates.empty()) {
    fn.CmdPushConstants(commands, layout_->handle(), kPushConstantStages, 0,
                        static_cast<uint32_t>(immediates.size_bytes()), immediates.data());
  }
  fn.CmdDispatch(commands, workgroups.width, workgroups.height, 1);
}

}  // namespace skua
