// What the feature SkuaAdapterFormatAbilities changes for a device, beyond its table of formats.

#pragma once

#include "device/device.h"

namespace skua {

// The rule for a count of samples, whatever the formats. `name` is its member's.
Result<> validateSampleCount(const Device& device, uint32_t count, const char* name);

// The rule for a count that passes that, and one format. It leaves WebGPU's own counts, 1 and 4, to
// WebGPU's rules.
Result<> validateSampleCount(const vk::Format& format, uint32_t count);

// For wgpuAdapterSkuaGetFormatInfo.
Result<> getFormatInfo(Adapter& adapter, WGPUTextureFormat format, WGPUSkuaFormatInfo& info);

}  // namespace skua
