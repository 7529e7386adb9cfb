// Sees GPU memory come and go without asking the WebGPU implementation: through the driver's own
// count for the process (VK_EXT_memory_budget), or the resident set when the GPU is software.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <vector>

namespace bench {

class MemoryProbe {
 public:
  explicit MemoryProbe(bool isSoftware);
  MemoryProbe(const MemoryProbe&) = delete;
  MemoryProbe& operator=(const MemoryProbe&) = delete;
  ~MemoryProbe();

  int64_t bytesInUse() const;

 private:
  VkInstance instance_ = VK_NULL_HANDLE;  // Null for a software GPU.
  std::vector<VkPhysicalDevice> devices_;
};

}  // namespace bench
