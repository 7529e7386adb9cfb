// Where each system has its Vulkan, and what to tell a user who has none.

#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

#include "base/result.h"

namespace skua::vk {

// Loads the Vulkan loader for good, and gives the function that leads to all others.
Result<PFN_vkGetInstanceProcAddr> findLoader();

// What to install, for the end of a message that says that no driver will do.
std::string_view driverAdvice();

}  // namespace skua::vk
