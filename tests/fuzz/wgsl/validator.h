// Validates SPIR-V for Vulkan 1.3, with SPIRV-Tools.

#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace skua::fuzz {

// Returns what is wrong with the module, or nothing.
std::string findInvalidity(std::span<const uint32_t> words, bool hasStandardLayout);

}  // namespace skua::fuzz
