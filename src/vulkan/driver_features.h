// Asks a driver for the extensions, feature bits and properties that the API table names, and makes
// the chain that enables the bits. driver_table.h has the lists.

#pragma once

#include <span>
#include <vector>

#include "base/result.h"
#include "vulkan/driver_table.h"

namespace skua::vk {

struct PhysicalDevice;

using ExtensionNames = std::span<const char* const>;

// Fills in the `extensions`, `capabilities` and `driverProperties` of `device`. Fails if the driver
// lacks something that every adapter needs. `ofInstance` has the instance's enabled extensions.
Result<> queryDriver(const InstanceFunctions& fn, ExtensionNames ofInstance,
                     PhysicalDevice& device);

// Sets the bits of `features` that `device` has, and chains its structs for vkCreateDevice. The
// chain is good until `features` moves.
const VkPhysicalDeviceFeatures2* enableFeatures(const PhysicalDevice& device,
                                                DriverFeatures& features);

}  // namespace skua::vk
