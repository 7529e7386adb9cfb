#include "vulkan/workarounds.h"

namespace skua::vk {

Workarounds Workarounds::of(const PhysicalDevice& physical) {
  // Each of these faults is known in 22.3, which gives its version as 0.0.1, and is gone in 26.2.
  // The versions between are taken to have them, since a workaround is right on any driver.
  const bool isOlderLavapipe = physical.driver == VK_DRIVER_ID_MESA_LLVMPIPE &&
                               physical.properties.driverVersion < VK_MAKE_API_VERSION(0, 26, 2, 0);
  return {.resolveLayersByCopy = isOlderLavapipe};
}

}  // namespace skua::vk
