// The table of attributes (WGSL, "Attributes"): how each is written, and where it may stand.
// What an attribute means is checked in sema/check_attributes.cpp and sema/check_declarations.cpp.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgsl/extensions.h"

namespace skua::wgsl {

enum class AttributeKind : uint8_t {
  // clang-format off
  Align, Binding, BlendSrc, Group, Id, Location, Size, SubgroupSize, WorkgroupSize,
  Builtin, Diagnostic, Interpolate, Invariant, MustUse, Vertex, Fragment, Compute,
  EarlyDepthTest, Coherent, Volatile,
  // clang-format on
};

// What follows an attribute's name.
enum class AttributeArguments : uint8_t {
  None,
  OneExpression,
  UpToThreeExpressions,
  BuiltinValueName,
  InterpolationNames,
  DiagnosticControl,
  EarlyDepthTestName,
};

// What an attribute can be applied to. Other is all that takes no attribute.
enum class AttributePlace : uint8_t {
  Function,
  Parameter,
  ReturnType,
  Member,
  Var,
  Override,
  CompoundStatement,
  Other,
};

struct AttributeRow {
  std::string_view spelling;
  AttributeArguments arguments;
  EnumSet<AttributePlace> places;
  std::optional<Extension> extension;  // What a program must enable in order to write it.
};

constexpr AttributeRow declareRow(AttributeKind value) {
  using enum AttributeKind;
  using enum AttributeArguments;
  using enum AttributePlace;
  constexpr EnumSet<AttributePlace> kInterface = {Parameter, ReturnType, Member};
  switch (value) {
    case Align: return {"align", OneExpression, {Member}};
    case Binding: return {"binding", OneExpression, {Var}};
    case BlendSrc: return {"blend_src", OneExpression, {Member}, Extension::DualSourceBlending};
    case Group: return {"group", OneExpression, {Var}};
    case Id: return {"id", OneExpression, {Override}};
    case Location: return {"location", OneExpression, kInterface};
    case Size: return {"size", OneExpression, {Member}};
    case SubgroupSize:
      return {"subgroup_size", OneExpression, {Function}, Extension::SubgroupSizeControl};
    case WorkgroupSize: return {"workgroup_size", UpToThreeExpressions, {Function}};
    case Builtin: return {"builtin", BuiltinValueName, kInterface};
    case Diagnostic: return {"diagnostic", DiagnosticControl, {Function, CompoundStatement}};
    case Interpolate: return {"interpolate", InterpolationNames, kInterface};
    case Invariant: return {"invariant", None, kInterface};
    case MustUse: return {"must_use", None, {Function}};
    case Vertex: return {"vertex", None, {Function}};
    case Fragment: return {"fragment", None, {Function}};
    case Compute: return {"compute", None, {Function}};
    case AttributeKind::EarlyDepthTest:
      return {"early_depth_test", EarlyDepthTestName, {Function}, Extension::EarlyDepthTest};
    case Coherent: return {"coherent", None, {Var}, Extension::CoherentStorage};
    case Volatile: return {"volatile", None, {Var}, Extension::VolatileStorage};
  }
  return {};
}

}  // namespace skua::wgsl
