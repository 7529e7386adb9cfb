#include "vulkan/shader_workarounds.h"

namespace skua::vk {

namespace {

// Its stacks have 80 entries, but an `else` at the last of them already goes wrong.
constexpr uint32_t kLavapipeNesting = 79;

}  // namespace

bool isOldLavapipe(const PhysicalDevice& device) {
  return device.driver == VK_DRIVER_ID_MESA_LLVMPIPE &&
         VK_API_VERSION_MAJOR(device.properties.driverVersion) == 0;
}

ShaderWorkarounds::ShaderWorkarounds(const PhysicalDevice& device) {
  if (device.driver != VK_DRIVER_ID_MESA_LLVMPIPE) return;
  fragCoordZIsPerSample = true;
  maxNesting = kLavapipeNesting;
  subgroupIdsAreWrong = isOldLavapipe(device);
}

}  // namespace skua::vk
