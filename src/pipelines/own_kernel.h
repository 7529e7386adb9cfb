// A compute shader of the library's own. It has one group, of storage buffers or of storage
// textures, may take immediate data, and is compiled when it is first needed. Safe from any thread.

#pragma once

#include "base/mutex.h"
#include "pipelines/pipeline_shape.h"

namespace skua {

class OwnKernel {
 public:
  // What every Vulkan device allows of a storage buffer's binding.
  static constexpr uint64_t kBindingAlignment = 256;
  static constexpr uint64_t kLargestBinding = uint64_t{1} << 27;

  OwnKernel(Device& device, std::string_view source, uint32_t bindingCount,
            BindingKind kind = BindingKind::Buffer)
      : device_(device), source_(source), bindingCount_(bindingCount), kind_(kind) {}
  OwnKernel(const OwnKernel&) = delete;
  OwnKernel& operator=(const OwnKernel&) = delete;
  ~OwnKernel();

  // Compiles the kernel, the first time.
  Result<> prepare();

  // Takes a descriptor for each binding. It prepares the kernel.
  Result<vk::DescriptorSet> createSet(const Descriptor* descriptors);
  void freeSet(vk::DescriptorSet set) const { setShape_->freeSet(set); }

  // This disturbs the bound compute state.
  void dispatch(VkCommandBuffer commands, vk::DescriptorSet set, VkExtent2D workgroups,
                std::span<const uint32_t> immediates = {}) const;

 private:
  Result<> compile();

  Device& device_;
  const std::string source_;
  const uint32_t bindingCount_;
  const BindingKind kind_;
  Mutex mutex_{LockRank::DeviceParts};
  Ref<SetShape> setShape_;
  Ref<PipelineShape> layout_;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace skua
