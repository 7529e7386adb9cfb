// Makes the driver at hand pass for kinds of hardware that it is not. Each holds for the instances
// that are made while it exists, and must outlive them.
//
// SKUA_TEST_DRIVER=discrete, unified or bare runs a whole test program on one of them.

#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <vector>

#include "support/driver.h"

namespace skua::test {

// Other memory types, and limits that the driver does not have. Breaking a rule that comes with
// them fails the test. The CPU sees memory that is not coherent as a copy, which only flushing and
// invalidating keep in step with the GPU's.
class OddMemory {
 public:
  struct Options {
    // With `false`, the CPU cannot see the GPU's memory. With `true` it can, but not coherently.
    // Cached memory is never coherent.
    bool isUnified = false;
    uint64_t heapSize = uint64_t{4} << 30;
    uint32_t maxAllocationCount = 4096;
  };

  static constexpr uint64_t kAtomSize = 256;
  static constexpr uint64_t kGranularity = 128 << 10;  // Between buffers and images.

  explicit OddMemory(const Options& options);
  ~OddMemory();

 private:
  std::vector<std::unique_ptr<Replacement>> replacements_;
};

// Nothing that Vulkan 1.3 and WebGPU leave optional: no extension or feature, no 24-bit depth or
// lone stencil format, and the lowest limits that are enough.
class BareDriver {
 public:
  // `worsen` may lower the limits further.
  explicit BareDriver(std::function<void(VkPhysicalDeviceLimits&)> worsen = nullptr);

 private:
  std::vector<std::unique_ptr<Replacement>> replacements_;
};

}  // namespace skua::test
