// What must hold for every generated program. A breach is printed with the source, and aborts.

#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace skua::fuzz {

struct CheckedProgram {
  std::string source;
  bool wasEmitted;  // Otherwise the value of a constant or an override was an error.
};

// The bytes choose a well-typed program, which must compile to valid SPIR-V.
CheckedProgram checkProgram(std::span<const uint8_t> bytes);

}  // namespace skua::fuzz
