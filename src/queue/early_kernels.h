// Compiles the library's own kernels on a worker while the program sets itself up. On a driver
// whose compiler is slow to start, that spares the program's first pipeline the start, and its
// first submits the compiles.
//
// The kernels are the same in every run. So a driver that finds them in its own cache, and is
// likely to find the program's shaders there too, does not start its compiler for their sake.

#pragma once

#include "device/handles.h"

namespace skua {

// It does nothing if no worker can be started. A kernel that is left out or fails here is compiled
// when it is first needed.
void compileKernelsEarly(Device& device) noexcept;

}  // namespace skua
