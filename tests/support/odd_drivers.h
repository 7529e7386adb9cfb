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
    uint64_t heapSize = uint64_t{4} << 30;  // Of the GPU's heap, and of the host's.
    uint32_t maxAllocationCount = 4096;
    bool hasCoherentWindow = false;  // The CPU can also see all of the GPU's memory coherently.
    bool hasLazyMemory = false;      // For transient attachments.
    bool allowsImagesOnHost = false;
  };

  static constexpr uint64_t kAtomSize = 256;
  static constexpr uint64_t kGranularity = 128 << 10;  // Between buffers and images.

  explicit OddMemory(const Options& options);
  ~OddMemory();

  // How much is allocated of the types that have all of these flags, and none of `lacking`.
  static uint64_t bytesWith(VkMemoryPropertyFlags flags, VkMemoryPropertyFlags lacking = 0);

 private:
  std::vector<std::unique_ptr<Replacement>> replacements_;
};

// No 16-bit access to uniform buffers, push constants or stage variables, as on Adreno.
class WordsOnlyDriver {
 public:
  WordsOnlyDriver() : replacement_("vkGetPhysicalDeviceFeatures2", getFeatures) {}

 private:
  static void getFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
    DRIVER_ENTRY(vkGetPhysicalDeviceFeatures2)(device, features);
    for (auto* link = static_cast<VkBaseOutStructure*>(features->pNext); link; link = link->pNext) {
      if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES) {
        auto& v11 = *reinterpret_cast<VkPhysicalDeviceVulkan11Features*>(link);
        v11.uniformAndStorageBuffer16BitAccess = v11.storagePushConstant16 = false;
        v11.storageInputOutput16 = false;
      }
    }
  }

  const Replacement replacement_;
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
