// Which faults the shaders of a device look for, and where their reports go.

#pragma once

#include <skua/skua.h>

#include "base/result.h"

namespace skua {

// What the descriptor asks for, with the faults that SKUA_SHADER_FAULTS adds.
Result<WGPUSkuaShaderReportOptions> resolveReports(const WGPUDeviceDescriptor& desc);

}  // namespace skua
