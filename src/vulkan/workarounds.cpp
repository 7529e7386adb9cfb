#include "vulkan/workarounds.h"

namespace skua::vk {
namespace {

// Its stacks have 80 entries, but an `else` at the last of them already goes wrong.
constexpr uint32_t kLavapipeNesting = 79;

}  // namespace

bool isOldLavapipe(const PhysicalDevice& physical) {
  return physical.driver == VK_DRIVER_ID_MESA_LLVMPIPE &&
         VK_API_VERSION_MAJOR(physical.properties.driverVersion) == 0;
}

Workarounds Workarounds::of(const PhysicalDevice& physical) {
  if (physical.driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
    return {.storeDiscardedAttachments = true, .isFragileAtExit = true};
  }
  if (physical.driver != VK_DRIVER_ID_MESA_LLVMPIPE) return {};
  // Some faults are known in 22.3 and gone in 26.2. The versions between are taken to have them.
  const bool isBefore26 = physical.properties.driverVersion < VK_MAKE_API_VERSION(0, 26, 2, 0);
  return {.resolveLayersByCopy = isBefore26,
          .fragCoordZIsPerSample = true,
          .deriveSubgroupIds = isBefore26,
          .leaveLoopsAtTheirStart = isBefore26,
          .maxNesting = kLavapipeNesting};
}

}  // namespace skua::vk
