// Sees GPU memory come and go without asking the WebGPU implementation: through the driver's own
// count for the process (VK_EXT_memory_budget), or the resident set when the GPU is software.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

int64_t residentBytes();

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

// The most that the process held, as its resident set and by the probe, while it was watched.
class PeakMemory {
 public:
  explicit PeakMemory(bool isSoftware) : probe_(isSoftware) {}

  // Samples from another thread, which disturbs `work`: do not time it.
  void watch(const std::function<void()>& work);
  int64_t hostBytes() const { return host_; }
  int64_t deviceBytes() const { return device_; }

 private:
  void sample();

  MemoryProbe probe_;
  int64_t host_ = 0;
  int64_t device_ = 0;
};

}  // namespace bench
