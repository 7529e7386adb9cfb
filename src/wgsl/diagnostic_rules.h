// What a diagnostic filter can name: severities and rules, and the faults that some rules are for.
// Each enumeration is followed by its table: see wgsl/enum_table.h.

#pragma once

#include <cstdint>
#include <string_view>

#include "wgsl/enum_table.h"

namespace skua::wgsl {

enum class Severity : uint8_t { Error, Warning, Info, Off };

struct SeverityRow {
  std::string_view spelling;
  uint8_t weight;  // Greater for what is more severe.
};

constexpr SeverityRow declareRow(Severity value) {
  using enum Severity;
  switch (value) {
    case Error: return {"error", 3};
    case Warning: return {"warning", 2};
    case Info: return {"info", 1};
    case Off: return {"off", 0};
  }
  return {};
}

// A rule whose severity a program can change (WGSL, "Filterable Triggering Rules").
enum class Rule : uint8_t {
  DerivativeUniformity,
  SubgroupUniformity,
  SubgroupMatrixUniformity,
  Bounds,
  Division,
  Nan,
  Race,
};

struct RuleRow {
  std::string_view spelling;
  std::string_view dawnSpelling = {};  // Another name for it, which Dawn's users write.
};

constexpr RuleRow declareRow(Rule value) {
  using enum Rule;
  switch (value) {
    case DerivativeUniformity: return {"derivative_uniformity"};
    case SubgroupUniformity: return {"subgroup_uniformity"};
    case SubgroupMatrixUniformity:
      return {"subgroup_matrix_uniformity", "chromium.subgroup_matrix_uniformity"};
    case Bounds: return {"skua.bounds"};
    case Division: return {"skua.division"};
    case Nan: return {"skua.nan"};
    case Race: return {"skua.race"};
  }
  return {};
}

// A mistake that a shader makes as it runs, and that probes can report (wgsl/probes.h).
enum class Fault : uint8_t { Bounds, Division, Nan, Race };

struct FaultRow {
  std::string_view spelling;
  Rule rule;  // Where a filter turns this off, the fault is not looked for.
};

constexpr FaultRow declareRow(Fault value) {
  switch (value) {
    case Fault::Bounds: return {"bounds", Rule::Bounds};
    case Fault::Division: return {"division", Rule::Division};
    case Fault::Nan: return {"nan", Rule::Nan};
    case Fault::Race: return {"race", Rule::Race};
  }
  return {};
}

}  // namespace skua::wgsl
