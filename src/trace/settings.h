// The environment variables that say what a trace has, and how large it may grow. A value that
// cannot be understood is a warning in the log, and the default holds.

#pragma once

#include <cstdint>
#include <string_view>

#include "base/compiler.h"

namespace skua::trace {

// SKUA_TRACE_DETAIL, as a set of Detail bits.
SKUA_COLD uint8_t parseDetails(std::string_view list) noexcept;

// SKUA_TRACE_MAX_SIZE, in bytes.
inline constexpr uint64_t kDefaultMaxSize = uint64_t{256} << 20;
inline constexpr uint64_t kLeastMaxSize = uint64_t{4} << 10;
SKUA_COLD uint64_t parseMaxSize(std::string_view text) noexcept;

}  // namespace skua::trace
