// The built-in functions that count, find and move bits, for i64 and u64. Vulkan has their
// instructions only for 32 bits, so these work on halves, or with shifts and masks.

#pragma once

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

// Whether a call of a numeric built-in function is one of them.
bool needsLongBits(const Expr& call);
Value callLongBits(Code& code, Builtin builtin, std::span<const Argument> arguments);

}  // namespace skua::wgsl::spirv
