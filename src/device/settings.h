// Reads a device's descriptor, with its chain and the environment variables that add to it.

#pragma once

#include "device/device.h"

namespace skua {

// Fails if the descriptor is invalid, or asks for more than the adapter has.
Result<Device::Settings> resolveSettings(const Adapter& adapter, const WGPUDeviceDescriptor& desc);

}  // namespace skua
