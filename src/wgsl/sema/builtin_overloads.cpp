// Chooses among the overloads that a built-in function's row lists (WGSL, "Overload Resolution"),
// and resolves the few functions whose types no such list can describe.

#include <algorithm>
#include <optional>

#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"
#include "wgsl/sema/overloads.h"

namespace skua::wgsl {
namespace {

using enum Form;
using enum ScalarKind;

constexpr auto kKindsByRank = [] {
  auto kinds = kAll<ScalarKind>;
  std::sort(kinds.begin(), kinds.end(),
            [](ScalarKind a, ScalarKind b) { return rowOf(a).rank < rowOf(b).rank; });
  return kinds;
}();

// For a pointer, that of what it points to.
ScalarKind kindOf(const Expr& operand) {
  return (operand.type->is(TypeKind::Pointer) ? operand.type->element : operand.type)->scalar;
}

// The best kind for S that all the arguments convert to, if the overload allows one.
std::optional<ScalarKind> chooseKind(const Overload& overload, const Expr& call) {
  if (overload.kinds.empty()) return Bool;
  std::optional<ScalarKind> found;
  bool mustBeConcrete = false;
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    const Form form = overload.parameters[i];
    const ScalarKind kind = kindOf(call.operand(i));
    if (rowOf(form).isMadeOfS) found = common(found.value_or(kind), kind);
    mustBeConcrete |= call.operand(i).phase != Phase::Const;
  }
  for (const ScalarKind kind : kKindsByRank) {
    const bool isAllowed = overload.kinds.has(kind) && !(mustBeConcrete && isAbstract(kind));
    if (isAllowed && converts(found.value_or(kind), kind)) return kind;
  }
  return std::nullopt;
}

// The type that `form` stands for; null if `shape` or `operand` does not suit it.
const Type* typeOf(Form form, ScalarKind kind, const Type& shape, const Expr& operand) {
  const Type* same = withScalar(&shape, kind);
  switch (form) {
    case T: return shape.isScalarOrVector() ? same : nullptr;
    case V: return shape.is(TypeKind::Vector) ? same : nullptr;
    case M: return shape.is(TypeKind::Matrix) ? same : nullptr;
    case Square: return shape.is(TypeKind::Matrix) && shape.rows == shape.columns ? same : nullptr;
    case Vec3: return vectorType(kind, 3);
    case S: return scalarType(kind);
    case AtomicPointer:
    case WideAtomicPointer: {
      const Type& type = *operand.type;
      const bool suits = type.is(TypeKind::Pointer) && type.element->is(TypeKind::Atomic) &&
                         type.element->hasWideAtomic == (form == WideAtomicPointer);
      return suits ? &type : nullptr;
    }
    case Transposed: return matrixType(kind, shape.rows, shape.columns);
    case Bools: return vectorType(Bool, shape.rows);
    case Exponents:
      // An i32 exponent leaves a constant abstract, as in browsers and the conformance suite.
      return vectorType(isAbstract(kind) && operand.type->isAbstract ? AbstractInt : I32,
                        shape.rows);
    case Parts: return same;
    case Integer: return indexType(operand);
    case Flag: return scalarType(Bool);
    case Int: return scalarType(I32);
    case Uint: return scalarType(U32);
    case Vec2F: return vectorType(F32, 2);
    case Vec2U: return vectorType(U32, 2);
    case Vec4F: return vectorType(F32, 4);
    case Vec4I: return vectorType(I32, 4);
    case Vec4U: return vectorType(U32, 4);
    case Void: break;
  }
  return nullptr;
}

bool match(const Overload& overload, const Expr& call, TypeTable& types, Signature& signature) {
  if (call.operandCount != overload.parameters.size()) return false;
  const std::optional<ScalarKind> kind = chooseKind(overload, call);
  if (!kind) return false;
  const Type& shape = call.operandCount > 0 ? *call.operand(0).type : *scalarType(*kind);
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    const Type* type = typeOf(overload.parameters[i], *kind, shape, call.operand(i));
    if (!type || !types.canConvert(call.operand(i).type, type)) return false;
    signature.parameters[i] = type;
  }
  signature.result = typeOf(overload.result, *kind, shape, call);
  if (overload.result == Parts) signature.result = types.result(call.builtin, signature.result);
  return true;
}

// The kinds that WGSL itself lacks are listed only for a call that has one.
bool isListed(ScalarKind kind, const Expr& call) {
  const auto isAdded = [&](ScalarKind each) {
    return is64Bit(each) || (each == F32 && isInFamily<BuiltinFamily::Atomic>(call.builtin));
  };
  const auto hasAdded = [&](const Expr* operand) { return isAdded(kindOf(*operand)); };
  const auto operands = call.operands();
  return isAdded(kind) ? std::any_of(operands.begin(), operands.end(), hasAdded)
                       : !isAbstract(kind);
}

std::string describe(const Expr& call, const Overload& overload) {
  const Builtin builtin = call.builtin;
  std::string parameters;
  for (const Form form : overload.parameters) {
    parameters += format("{}{}", parameters.empty() ? "" : ", ", toText(form));
  }
  std::string kinds;
  for (const ScalarKind kind : kKindsByRank) {
    if (overload.kinds.has(kind) && isListed(kind, call))
      kinds += format("{}{}", kinds.empty() ? "" : "|", kind);
  }
  if (kinds.empty()) return format("\nit takes {}({})", builtin, parameters);
  return format("\nit takes {}({}), where {}S is {}", builtin, parameters,
                overload.parameters[0] == T ? "T is S or vecN<S>, and " : "", kinds);
}

Signature resolveBitcast(const Expr& call, const Type* templateType, TypeTable&) {
  const Type& to = *templateType;
  const auto isNumeric = [](const Type& type) { return type.isScalarOrVector() && !type.hasBool; };
  if (call.operandCount == 1 && isNumeric(to) && isNumeric(*call.operand(0).type)) {
    const Type& from = *call.operand(0).type;
    const bool hasNoSign = from.scalar == AbstractInt && isUnsigned(to.scalar);
    const ScalarKind usual = hasNoSign ? U32 : concrete(from.scalar);
    // An abstract argument takes 64 bits only for a result that has them.
    ScalarKind wide = hasNoSign ? U64 : I64;
    if (from.scalar == AbstractFloat) wide = F64;
    for (const ScalarKind kind : {usual, is64Bit(to.scalar) ? wide : usual, F16}) {
      const Type* type = vectorType(kind, from.rows);
      if (converts(from.scalar, kind) && type->size == to.size) return {{type}, &to};
    }
  }
  failArguments(call, format("bitcast<{}>", to),
                "\nboth types must be numeric scalars or vectors of the same size");
}

// What the call's only argument points to. Null unless the call has just one, which is a pointer.
const Type* storeTypeOfArgument(const Expr& call) {
  const bool isOnePointer = call.operandCount == 1 && call.operand(0).type->is(TypeKind::Pointer);
  return isOnePointer ? call.operand(0).type->element : nullptr;
}

Signature resolveArrayLength(const Expr& call, const Type*, TypeTable&) {
  const Type* store = storeTypeOfArgument(call);
  if (store && store->isRuntimeArray()) return {{call.operand(0).type}, scalarType(U32)};
  failArguments(call, toText(call.builtin),
                "\nit takes a pointer to a runtime-sized array, as in &a");
}

Signature resolveBufferLength(const Expr& call, const Type*, TypeTable&) {
  const Type* store = storeTypeOfArgument(call);
  if (store && store->is(TypeKind::Buffer)) return {{call.operand(0).type}, scalarType(U32)};
  failArguments(call, toText(call.builtin), "\nit takes a pointer to a buffer, as in &b");
}

// WGSL, "Buffer View Built-in Functions".
Signature resolveView(const Expr& call, const Type* templateType, TypeTable& types) {
  const bool takesSize = call.builtin == Builtin::BufferArrayView;
  const Span typeSpan = call.callee()->operand(0).span;
  if (!isViewable(*templateType)) {
    fail(typeSpan,
         "a buffer cannot be viewed as '{}'\nthe type must be host-shareable, with no atomics",
         *templateType);
  }
  if (takesSize && !templateType->hasRuntimeArray) {
    fail(typeSpan, "'{}' has no runtime-sized array\nuse bufferView for a type of a fixed size",
         *templateType);
  }
  const auto operands = call.operands();
  const auto isInteger = [](const Expr* operand) { return operand->type->is32BitIntegerScalar(); };
  if (operands.size() != (takesSize ? 3 : 2) || !operands[0]->type->is(TypeKind::Pointer) ||
      !operands[0]->type->element->is(TypeKind::Buffer) ||
      !std::all_of(operands.begin() + 1, operands.end(), isInteger)) {
    failArguments(call, toText(call.builtin),
                  format("\nit takes a pointer to a buffer, and an offset{} in bytes as i32|u32",
                         takesSize ? " and a size" : ""));
  }
  const Type* buffer = operands[0]->type;
  return {{buffer, countType(*operands[1]), countType(*operands.back())},
          types.pointer(buffer->space, templateType, buffer->access)};
}

Signature resolveUniformLoad(const Expr& call, const Type*, TypeTable&) {
  const Type* store = storeTypeOfArgument(call);
  if (store && call.operand(0).type->space == AddressSpace::Workgroup) {
    if (store->is(TypeKind::Atomic)) return {{call.operand(0).type}, store->element};
    if (store->isConstructible) return {{call.operand(0).type}, store};
  }
  failArguments(call, toText(call.builtin),
                "\nit takes ptr<workgroup, T>, where T is constructible or is an atomic");
}

Signature resolvePrint(const Expr& call, const Type*, TypeTable& types) {
  const auto operands = call.operands();
  const auto isBasic = [](const Expr* operand) { return operand->type->isBasic(); };
  if (operands.empty() || operands.size() > kMostBuiltinArguments ||
      !std::all_of(operands.begin(), operands.end(), isBasic)) {
    failArguments(call, toText(call.builtin),
                  format("\nit takes 1 to {} scalars, vectors or matrices", kMostBuiltinArguments));
  }
  Signature signature;
  uint32_t components = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    signature.parameters[i] = types.concretize(operands[i]->type);
    components += operands[i]->type->components();
  }
  if (components > kMaxPrintedComponents) {
    fail(call.span, "this prints {} components; the limit is {}\nuse several calls", components,
         kMaxPrintedComponents);
  }
  return signature;
}

struct Resolver {
  Builtin key;
  Signature (*resolve)(const Expr& call, const Type* templateType, TypeTable& types);
};

constexpr Resolver kResolvers[] = {
    {Builtin::Bitcast, resolveBitcast},
    {Builtin::ArrayLength, resolveArrayLength},
    {Builtin::BufferLength, resolveBufferLength},
    {Builtin::BufferView, resolveView},
    {Builtin::BufferArrayView, resolveView},
    {Builtin::WorkgroupUniformLoad, resolveUniformLoad},
    {Builtin::Print, resolvePrint},
};

constexpr bool needsResolver(Builtin builtin) {
  return rowOf(builtin).overloads.empty() && !isInFamily<BuiltinFamily::Texture>(builtin) &&
         !isInFamily<BuiltinFamily::SubgroupMatrix>(builtin);
}

using Resolvers = PartialTable<kResolvers, needsResolver>;

}  // namespace

Signature resolveBuiltin(const Expr& call, const TemplateList& list, TypeTable& types) {
  if (isInFamily<BuiltinFamily::Texture>(call.builtin)) return resolveTextureBuiltin(call, types);
  if (isInFamily<BuiltinFamily::SubgroupMatrix>(call.builtin)) {
    return resolveMatrixBuiltin(call, list, types);
  }
  if (needsResolver(call.builtin)) {
    return Resolvers::find(call.builtin).resolve(call, list.type, types);
  }
  const auto& overloads = rowOf(call.builtin).overloads;
  Signature signature;
  for (const Overload& overload : overloads) {
    if (match(overload, call, types, signature)) return signature;
  }
  std::string candidates;
  for (const Overload& overload : overloads) candidates += describe(call, overload);
  failArguments(call, toText(call.builtin), candidates);
}

void failArguments(const Expr& call, std::string_view name, std::string_view candidates) {
  std::string types;
  for (const Expr* operand : call.operands()) {
    if (!types.empty()) types += ", ";
    if (types.size() > kLongestList) {
      types += "...";
      break;
    }
    types += toText(*operand->type);
  }
  fail(call.span, "'{}' cannot take ({}){}", name, types, candidates);
}

}  // namespace skua::wgsl
