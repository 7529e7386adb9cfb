// The core's own versions of the functions that a layer defines again, as skua::core::<name>. Each
// layer lists those functions in its functions.inc. A function that is not listed is the core's.

#pragma once

#include <skua/skua.h>

namespace skua::core {

#define SKUA_REPLACES(function) decltype(::function) function;
#define SKUA_ADDS(function)
#include "functions.inc"
#undef SKUA_REPLACES
#undef SKUA_ADDS

}  // namespace skua::core
