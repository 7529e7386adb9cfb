// Dawn's logging callbacks. Skua's log is the process's, so it goes to the latest callback that a
// device was given, or else to the latest of an instance. When an owner is released, the callback
// before its own takes over.

#pragma once

#include <dawn/webgpu.h>

#include "common/layer.h"

namespace skua::compat {

// Calls core::wgpuCreateInstance. The callback, if there is one, hears why that fails too.
WGPUInstance createLoggingInstance(const WGPUInstanceDescriptor& desc,
                                   const WGPULoggingCallbackInfo& info);

}  // namespace skua::compat
