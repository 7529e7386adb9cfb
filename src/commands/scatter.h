// Many small copies between two VkBuffers, done by one dispatch. As regions of a vkCmdCopyBuffer
// they run one after another: on an H200 each takes over a microsecond, however short it is.

#pragma once

#include <memory>
#include <span>

#include "pipelines/own_kernel.h"
#include "resources/staging.h"

namespace skua {

// It must last until the GPU has run it.
class Scatter {
 public:
  static constexpr size_t kFewestRegions = 32;
  static constexpr size_t kMostRegions = 65'535;
  static constexpr uint64_t kLargestRegion = 4096;

  // The regions are whole words, and do not overlap in the destination. Null if they lie too far
  // apart or there is no memory, in which case plain copies will do.
  static std::unique_ptr<Scatter> create(Device& device, VkBuffer source, VkBuffer destination,
                                         std::span<const VkBufferCopy> regions) noexcept;

  static OwnKernel& kernelOf(Device& device);

  Scatter(const Scatter&) = delete;
  Scatter& operator=(const Scatter&) = delete;
  ~Scatter();

  // To the validation layer it writes everything between its regions too.
  void record(VkCommandBuffer commands) const {
    kernel_.dispatch(commands, set_, {regionCount_, 1});
  }

 private:
  explicit Scatter(OwnKernel& kernel) : kernel_(kernel) {}
  Result<> prepare(Device& device, VkBuffer source, VkBuffer destination,
                   std::span<const VkBufferCopy> regions);

  OwnKernel& kernel_;
  Ref<Staging> table_;
  vk::DescriptorSet set_;
  uint32_t regionCount_ = 0;
};

}  // namespace skua
