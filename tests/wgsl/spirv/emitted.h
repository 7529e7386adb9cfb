// Compiles WGSL to SPIR-V for tests, and validates every module for Vulkan 1.3.

#pragma once

#include <string>
#include <string_view>

#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"

namespace skua::test {

// The disassembly of all entry points. A diagnostic or an invalid module fails the current test.
// Unless HAS_SPIRV_TOOLS, the module is not validated and the result is empty.
std::string emitValid(std::string_view source, const wgsl::spirv::Options& options = {},
                      std::span<const wgsl::OverrideValue> overrides = {});

size_t occurrences(const std::string& text, std::string_view word);

}  // namespace skua::test
