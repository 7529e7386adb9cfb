// Faults that a test can plant in the search for hazards, to show that the model and the audit
// notice each kind of dependency being dropped. Only builds with SKUA_CHECKS have them, and only a
// program that is linked with the library's own objects can reach them.

#pragma once

#include <cstdint>

namespace skua {

enum class PlantedFault : uint8_t {
  None,
  // These three drop every dependency of their kind.
  ReadAfterWrite,
  WriteAfterRead,
  WriteAfterWrite,
  // These two leave out the first or the last four bytes of an access.
  RangeStartsLate,
  RangeEndsEarly,
};

#if SKUA_CHECKS
// A test sets these while no thread is encoding.
inline PlantedFault plantedFault = PlantedFault::None;
inline bool auditOverlooksHazards = false;  // So that a fault can go on to give wrong results.

inline bool isPlanted(PlantedFault fault) { return plantedFault == fault; }
#else
constexpr bool isPlanted(PlantedFault) { return false; }
#endif

}  // namespace skua
