// What must hold for every source text. A breach is printed with the source, and aborts.

#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "wgsl/wgsl.h"

namespace skua::fuzz {

// What a shader's subgroup matrices are checked against.
struct Adapter {
  std::vector<wgsl::MatrixConfig> configs;
  uint32_t subgroupMaxSize;
};

[[noreturn]] void breach(std::string_view source, std::string_view what);

// Compiles `source`, whose diagnostics must be well formed. Each entry point is then specialised
// and emitted, with override values and options that follow from the text, and must pass SPIR-V
// validation. `onError` gets the message of each error on the way.
// Returns the number of entry points that were validated.
size_t checkCompiler(std::string_view source, const wgsl::Options& options, const Adapter& adapter,
                     const std::function<void(std::string_view)>& onError);

}  // namespace skua::fuzz
