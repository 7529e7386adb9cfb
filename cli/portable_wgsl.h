// Rewrites WGSL that needs Skua's leniences, so that a strict library takes it.

#pragma once

#include <string>
#include <string_view>

namespace skua::cli {

// A shader that is valid as it is, or that no lenience helps, comes back unchanged. Lines keep
// their numbers.
std::string makePortable(std::string_view source);

}  // namespace skua::cli
