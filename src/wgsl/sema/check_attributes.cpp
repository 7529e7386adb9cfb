// Checking what attributes say, as far as that does not depend on an entry point.

#include <algorithm>

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

constexpr uint32_t kMaxClipDistances = 8;

void checkBuiltinType(const Attribute& attribute, const Type& type) {
  const BuiltinValue builtin = attribute.builtin;
  const BuiltinValueRow& row = rowOf(builtin);
  if (row.width != 0) {
    const Type* needed = vectorType(row.scalar, row.width);
    if (&type == needed) return;
    fail(attribute.span, "'{}' must be '{}', not '{}'", builtin, *needed, type);
  }
  SKUA_CHECK(builtin == BuiltinValue::ClipDistances);
  if (!type.is(TypeKind::Array) || type.element != scalarType(row.scalar) || type.count == 0 ||
      type.count > kMaxClipDistances) {
    fail(attribute.span, "'{}' must be an array of 1 to {} {}, not '{}'", builtin,
         kMaxClipDistances, row.scalar, type);
  }
}

void checkLocationType(const Attribute& location, const Type& type,
                       std::span<const Attribute> all) {
  const bool isPerVertex = std::any_of(all.begin(), all.end(), [](const Attribute& each) {
    return each.interpolation == Interpolation::PerVertex;
  });
  if (isPerVertex && !(type.is(TypeKind::Array) && type.count == 3)) {
    fail(location.span, "@interpolate(per_vertex) is for an array of 3 values, not '{}'", type);
  }
  const Type& value = isPerVertex ? *type.element : type;
  if (!value.isScalarOrVector() || value.hasBool) {
    fail(location.span, "@location is for numeric scalars and vectors, not '{}'", value);
  }
  if (is64Bit(value.scalar)) {
    fail(location.span,
         "a stage's input or output cannot be '{}'\npass each 64-bit number as a 'vec2<u32>', with "
         "bitcast",
         value);
  }
}

// The rules for which attributes of an input or output go together.
void checkCombination(const Attribute& attribute, const IoAttributes& io) {
  const AttributeKind kind = attribute.kind;
  if (kind == AttributeKind::Builtin && io.location) {
    fail(attribute.span, "@builtin and @location cannot go together");
  }
  if ((kind == AttributeKind::Interpolate || kind == AttributeKind::BlendSrc) && !io.location) {
    fail(attribute.span, "@{} needs @location", kind);
  }
  if (kind == AttributeKind::Invariant && io.builtin != BuiltinValue::Position) {
    fail(attribute.span, "@invariant needs @builtin(position)");
  }
}

void setStage(Function& function, Stage stage, Span span) {
  if (function.stage) fail(span, "'{}' is already a {} shader", function.name, *function.stage);
  function.stage = stage;
}

void checkDualSource(std::span<const Member* const> located, Span span) {
  const auto isSource = [&](size_t i) {
    return located[i]->io.location == 0U && located[i]->io.blendSource;
  };
  if (located.size() != 2 || !isSource(0) || !isSource(1) ||
      located[0]->io.blendSource == located[1]->io.blendSource) {
    fail(span,
         "a structure with @blend_src must have just two members with @location\n"
         "they are @location(0) @blend_src(0) and @location(0) @blend_src(1)");
  }
  if (located[0]->type != located[1]->type) {
    fail(located[1]->span, "both blend sources must have one type, but are '{}' and '{}'",
         *located[0]->type, *located[1]->type);
  }
}

}  // namespace

uint32_t Checker::attributeValue(const Attribute& attribute, int64_t lowest, int64_t highest) {
  Expr& argument = checkValue(attribute.arguments[0]);
  if (argument.phase != Phase::Const || !argument.type->is32BitIntegerScalar()) {
    fail(argument.span, "@{} takes a const-expression of type 'i32' or 'u32'{}", attribute.kind,
         whyNotKnownInteger(argument, Phase::Const));
  }
  convert(argument, types_.concretize(argument.type));
  const int64_t number = argument.value->components[0].i;
  if (number < lowest)
    fail(argument.span, "@{} is {}, but must be at least {}", attribute.kind, number, lowest);
  if (number > highest)
    fail(argument.span, "@{} is {}, but can be at most {}", attribute.kind, number, highest);
  return static_cast<uint32_t>(number);
}

IoAttributes Checker::checkIoAttributes(Attributes attributes, const Type& type) {
  IoAttributes io;
  if (program_.lenient && isInteger(type.scalar)) {
    io.interpolation = Interpolation::Flat;
    io.sampling = Sampling::First;
  }
  for (const Attribute& attribute : attributes) {
    switch (attribute.kind) {
      case AttributeKind::Location:
        io.location = attributeValue(attribute);
        checkLocationType(attribute, type, attributes);
        break;
      case AttributeKind::Builtin:
        io.builtin = attribute.builtin;
        io.depthMode = attribute.depthMode;
        checkBuiltinType(attribute, type);
        break;
      case AttributeKind::Interpolate:
        io.interpolation = attribute.interpolation;
        io.sampling = attribute.sampling;
        break;
      case AttributeKind::BlendSrc:
        io.blendSource = static_cast<uint8_t>(attributeValue(attribute, 0, 1));
        break;
      case AttributeKind::Invariant: io.invariant = true; break;
      case AttributeKind::Align:
      case AttributeKind::Size: break;  // These are for the layout: see checkMember.
      case AttributeKind::Binding:
      case AttributeKind::Group:
      case AttributeKind::Id:
      case AttributeKind::SubgroupSize:
      case AttributeKind::WorkgroupSize:
      case AttributeKind::Diagnostic:
      case AttributeKind::MustUse:
      case AttributeKind::EarlyDepthTest:
      case AttributeKind::Coherent:
      case AttributeKind::Volatile:
      case AttributeKind::Vertex:
      case AttributeKind::Fragment:
      case AttributeKind::Compute: failUnreachable();
    }
  }
  for (const Attribute& attribute : attributes) checkCombination(attribute, io);
  return io;
}

// These rules hold even for a structure that no entry point uses.
void Checker::checkLocations(std::span<const Member> members) {
  std::vector<const Member*> located;
  const Member* blended = nullptr;
  for (const Member& member : members) {
    if (member.io.location) located.push_back(&member);
    if (member.io.blendSource) blended = &member;
  }
  if (blended) return checkDualSource(located, blended->span);
  std::stable_sort(located.begin(), located.end(), [](const Member* a, const Member* b) {
    return a->io.location < b->io.location;
  });
  for (size_t i = 1; i < located.size(); ++i) {
    if (located[i]->io.location == located[i - 1]->io.location) {
      fail(located[i]->span, "'{}' and '{}' both have @location({})", located[i - 1]->name,
           located[i]->name, *located[i]->io.location);
    }
  }
}

void Checker::checkFunctionAttributes(Function& function) {
  const Attribute* computeOnly = nullptr;
  for (const Attribute& attribute : function.attributes) {
    switch (attribute.kind) {
      case AttributeKind::Vertex: setStage(function, Stage::Vertex, attribute.span); break;
      case AttributeKind::Fragment: setStage(function, Stage::Fragment, attribute.span); break;
      case AttributeKind::Compute: setStage(function, Stage::Compute, attribute.span); break;
      case AttributeKind::MustUse:
        if (!function.returnTypeSyntax)
          fail(attribute.span, "@must_use needs a function that returns a value");
        function.mustUse = true;
        break;
      case AttributeKind::WorkgroupSize:
        checkSizeAttribute(attribute, function.workgroupSize.data());
        computeOnly = &attribute;
        break;
      case AttributeKind::SubgroupSize:
        checkSizeAttribute(attribute, &function.subgroupSize);
        computeOnly = &attribute;
        break;
      case AttributeKind::EarlyDepthTest: function.earlyDepthTest = attribute.earlyDepthTest; break;
      case AttributeKind::Diagnostic: break;  // See applyFilters.
      case AttributeKind::Align:
      case AttributeKind::Binding:
      case AttributeKind::BlendSrc:
      case AttributeKind::Group:
      case AttributeKind::Id:
      case AttributeKind::Location:
      case AttributeKind::Size:
      case AttributeKind::Builtin:
      case AttributeKind::Interpolate:
      case AttributeKind::Coherent:
      case AttributeKind::Volatile:
      case AttributeKind::Invariant: failUnreachable();
    }
  }
  if (computeOnly && function.stage != Stage::Compute) {
    fail(computeOnly->span, "@{} is only for compute shaders", computeOnly->kind);
  }
  if (function.earlyDepthTest && function.stage != Stage::Fragment) {
    fail(function.span, "@early_depth_test is only for fragment shaders");
  }
  if (function.stage == Stage::Compute && !function.workgroupSize[0]) {
    fail(function.span,
         "the compute shader '{}' needs @workgroup_size\nfor example: @compute @workgroup_size(64)",
         function.name);
  }
  evaluator_.checkSizes(function);
}

// @workgroup_size or @subgroup_size, whose arguments go in `sizes`.
void Checker::checkSizeAttribute(const Attribute& attribute, const Expr** sizes) {
  ScalarKind kind = ScalarKind::AbstractInt;
  for (Expr*& argument : attribute.arguments) {
    if (checkValue(argument).phase == Phase::Runtime || !argument->type->is32BitIntegerScalar()) {
      fail(argument->span, "@{} takes const- or override-expressions of type 'i32' or 'u32'{}",
           attribute.kind, whyNotKnownInteger(*argument, Phase::Override));
    }
    kind = common(kind, argument->type->scalar);
  }
  for (Expr* argument : attribute.arguments) {
    require(*argument, scalarType(concrete(kind)), "like the others, this size");
    *sizes++ = argument;
  }
}

Checker::Severities Checker::applyFilters(Attributes attributes) {
  const Severities outer = severities_;
  for (const Attribute& attribute : attributes) {
    if (attribute.rule) severities_[*attribute.rule] = attribute.severity;
  }
  return outer;
}

}  // namespace skua::wgsl
