// The overloads of the built-in functions, other than those for textures.
// An overload has one scalar kind S and one shape, both found from the arguments.

#include <initializer_list>
#include <optional>

#include "wgsl/diagnostics.h"
#include "wgsl/sema/overloads.h"
#include "wgsl/words.h"

namespace skua::wgsl {
namespace {

enum class Form : uint8_t {
  // clang-format off
  // Made of S. T is a scalar or vector, V a vector, M a matrix; all have the overload's shape.
  T, V, M, Square, Vec3, S, AtomicPointer,
  // Of the overload's shape.
  Transposed, Bools, Exponents, Parts,
  // Of their own.
  Integer, Flag, Int, Uint, Vec2F, Vec4F, Vec4I, Vec4U, Void,
  // clang-format on
};

Spellings spellings(Form) {
  static constexpr auto kWords = words<20>(
      "T vecN<S> matCxR<S> matNxN<S> vec3<S> S ptr<atomic<S>> matRxC<S> vecN<bool> i32|vecN<i32> "
      "structure i32|u32 bool i32 u32 vec2<f32> vec4<f32> vec4<i32> vec4<u32> nothing");
  return kWords;
}

using Kinds = EnumSet<ScalarKind>;

struct Overload {
  std::initializer_list<Builtin> functions;
  Kinds kinds;  // What S may be.
  Form result;
  std::initializer_list<Form> parameters;
};

using enum Builtin;
using enum Form;
using enum ScalarKind;

constexpr Kinds kFloats = {AbstractFloat, F32, F16};
constexpr Kinds kIntegers = {I32, U32};
constexpr Kinds kSigned = kFloats | Kinds{AbstractInt, I32};
constexpr Kinds kNumbers = kSigned | kIntegers;
constexpr Kinds kConcreteNumbers = {I32, U32, F32, F16};

// Overloads of one function are neighbours.
const Overload kOverloads[] = {
    // clang-format off
    {{All, Any}, {Bool}, Flag, {T}},
    {{Select}, Kinds::all(), T, {T, T, Flag}},
    {{Select}, Kinds::all(), V, {V, V, Bools}},

    {{Acos, Acosh, Asin, Asinh, Atan, Atanh, Ceil, Cos, Cosh, Degrees, Exp, Exp2, Floor, Fract,
      InverseSqrt, Log, Log2, Radians, Round, Saturate, Sin, Sinh, Sqrt, Tan, Tanh, Trunc},
     kFloats, T, {T}},
    {{Atan2, Pow, Step}, kFloats, T, {T, T}},
    {{Fma, Mix, Smoothstep}, kFloats, T, {T, T, T}},
    {{Mix}, kFloats, V, {V, V, S}},
    {{Abs}, kNumbers, T, {T}},
    {{Sign}, kSigned, T, {T}},
    {{Max, Min}, kNumbers, T, {T, T}},
    {{Clamp}, kNumbers, T, {T, T, T}},
    {{Frexp, Modf}, kFloats, Parts, {T}},
    {{Ldexp}, kFloats, T, {T, Exponents}},
    {{QuantizeToF16, Dpdx, DpdxCoarse, DpdxFine, Dpdy, DpdyCoarse, DpdyFine, Fwidth, FwidthCoarse,
      FwidthFine}, {F32}, T, {T}},

    {{Length}, kFloats, S, {T}},
    {{Distance}, kFloats, S, {T, T}},
    {{Dot}, kNumbers, S, {V, V}},
    {{Cross}, kFloats, Vec3, {Vec3, Vec3}},
    {{Normalize}, kFloats, V, {V}},
    {{Reflect}, kFloats, V, {V, V}},
    {{Refract}, kFloats, V, {V, V, S}},
    {{FaceForward}, kFloats, V, {V, V, V}},
    {{Determinant}, kFloats, S, {Square}},
    {{Transpose}, kFloats, Transposed, {M}},

    {{CountLeadingZeros, CountOneBits, CountTrailingZeros, FirstLeadingBit, FirstTrailingBit,
      ReverseBits, SubgroupAnd, SubgroupOr, SubgroupXor}, kIntegers, T, {T}},
    {{ExtractBits}, kIntegers, T, {T, Uint, Uint}},
    {{InsertBits}, kIntegers, T, {T, T, Uint, Uint}},
    {{Dot4I8Packed}, {}, Int, {Uint, Uint}},
    {{Dot4U8Packed}, {}, Uint, {Uint, Uint}},

    {{Pack4x8snorm, Pack4x8unorm}, {}, Uint, {Vec4F}},
    {{Pack4xI8, Pack4xI8Clamp}, {}, Uint, {Vec4I}},
    {{Pack4xU8, Pack4xU8Clamp}, {}, Uint, {Vec4U}},
    {{Pack2x16snorm, Pack2x16unorm, Pack2x16float}, {}, Uint, {Vec2F}},
    {{Unpack4x8snorm, Unpack4x8unorm}, {}, Vec4F, {Uint}},
    {{Unpack4xI8}, {}, Vec4I, {Uint}},
    {{Unpack4xU8}, {}, Vec4U, {Uint}},
    {{Unpack2x16snorm, Unpack2x16unorm, Unpack2x16float}, {}, Vec2F, {Uint}},

    {{AtomicLoad}, kIntegers, S, {AtomicPointer}},
    {{AtomicStore}, kIntegers, Void, {AtomicPointer, S}},
    {{AtomicAdd, AtomicSub, AtomicMax, AtomicMin, AtomicAnd, AtomicOr, AtomicXor, AtomicExchange},
     kIntegers, S, {AtomicPointer, S}},
    {{AtomicCompareExchangeWeak}, kIntegers, Parts, {AtomicPointer, S, S}},
    {{StorageBarrier, TextureBarrier, WorkgroupBarrier}, {}, Void, {}},

    {{SubgroupAdd, SubgroupExclusiveAdd, SubgroupInclusiveAdd, SubgroupMul, SubgroupExclusiveMul,
      SubgroupInclusiveMul, SubgroupMax, SubgroupMin, SubgroupBroadcastFirst, QuadSwapDiagonal,
      QuadSwapX, QuadSwapY}, kConcreteNumbers, T, {T}},
    {{SubgroupBroadcast, SubgroupShuffle, QuadBroadcast}, kConcreteNumbers, T, {T, Integer}},
    {{SubgroupShuffleDown, SubgroupShuffleUp, SubgroupShuffleXor}, kConcreteNumbers, T, {T, Uint}},
    {{SubgroupAll, SubgroupAny}, {}, Flag, {Flag}},
    {{SubgroupBallot}, {}, Vec4U, {Flag}},
    {{SubgroupElect}, {}, Flag, {}},
    // clang-format on
};

std::span<const Overload> overloadsOf(Builtin builtin) {
  static const auto kIndex = [] {
    std::array<std::span<const Overload>, kBuiltinCount> index;
    for (const Overload& overload : kOverloads) {
      for (const Builtin function : overload.functions) {
        std::span<const Overload>& list = index[static_cast<size_t>(function)];
        list = {list.empty() ? &overload : list.data(), list.size() + 1};
      }
    }
    return index;
  }();
  return kIndex[static_cast<size_t>(builtin)];
}

// Best first, as the specification ranks conversions.
constexpr ScalarKind kKindsByRank[] = {Bool, AbstractInt, I32, U32, AbstractFloat, F32, F16};

std::optional<ScalarKind> chooseKind(const Overload& overload, const Expr& call) {
  if (overload.kinds.empty()) return Bool;
  std::optional<ScalarKind> found;
  bool mustBeConcrete = false;
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    const Form form = overload.parameters.begin()[i];
    const Type& type = *call.operand(i).type;
    const ScalarKind kind = type.is(TypeKind::Pointer) ? type.element->scalar : type.scalar;
    if (form <= AtomicPointer) found = common(found.value_or(kind), kind);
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
    case AtomicPointer: {
      const Type& type = *operand.type;
      return type.is(TypeKind::Pointer) && type.element->is(TypeKind::Atomic) ? &type : nullptr;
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
    const Type* type = typeOf(overload.parameters.begin()[i], *kind, shape, call.operand(i));
    if (!type || !types.canConvert(call.operand(i).type, type)) return false;
    signature.parameters[i] = type;
  }
  signature.result = typeOf(overload.result, *kind, shape, call);
  if (overload.result == Parts) signature.result = types.result(call.builtin, signature.result);
  return true;
}

std::string describe(Builtin builtin, const Overload& overload) {
  std::string parameters;
  for (const Form form : overload.parameters) {
    parameters += format("{}{}", parameters.empty() ? "" : ", ", toText(form));
  }
  std::string kinds;
  for (const ScalarKind kind : {Bool, I32, U32, F32, F16}) {
    if (overload.kinds.has(kind)) kinds += format("{}{}", kinds.empty() ? "" : "|", kind);
  }
  if (kinds.empty()) return format("\nit takes {}({})", builtin, parameters);
  return format("\nit takes {}({}), where {}S is {}", builtin, parameters,
                *overload.parameters.begin() == T ? "T is S or vecN<S>, and " : "", kinds);
}

Signature resolveBitcast(const Expr& call, const Type& to) {
  const auto isNumeric = [](const Type& type) { return type.isScalarOrVector() && !type.hasBool; };
  if (call.operandCount == 1 && isNumeric(to) && isNumeric(*call.operand(0).type)) {
    const Type& from = *call.operand(0).type;
    const bool isUnsigned = from.scalar == AbstractInt && to.scalar == U32;
    for (const ScalarKind kind : {isUnsigned ? U32 : concrete(from.scalar), F16}) {
      const Type* type = vectorType(kind, from.rows);
      if (converts(from.scalar, kind) && type->size == to.size) return {{type}, &to};
    }
  }
  failArguments(call, format("bitcast<{}>", to),
                "\nboth types must be numeric scalars or vectors of the same size");
}

// arrayLength and workgroupUniformLoad.
Signature resolvePointerFunction(const Expr& call) {
  const Type* pointer = call.operandCount == 1 ? call.operand(0).type : nullptr;
  const Type* store = pointer && pointer->is(TypeKind::Pointer) ? pointer->element : nullptr;
  if (call.builtin == ArrayLength) {
    if (store && store->isRuntimeArray()) return {{pointer}, scalarType(U32)};
    failArguments(call, toText(call.builtin),
                  "\nit takes a pointer to a runtime-sized array, as in &a");
  }
  if (store && pointer->space == AddressSpace::Workgroup) {
    if (store->is(TypeKind::Atomic)) return {{pointer}, store->element};
    if (store->isConstructible) return {{pointer}, store};
  }
  failArguments(call, toText(call.builtin),
                "\nit takes ptr<workgroup, T>, where T is constructible or is an atomic");
}

}  // namespace

Signature resolveBuiltin(const Expr& call, const Type* templateType, TypeTable& types) {
  if (call.builtin == Bitcast) return resolveBitcast(call, *templateType);
  if (call.builtin == ArrayLength || call.builtin == WorkgroupUniformLoad) {
    return resolvePointerFunction(call);
  }
  if (isTextureBuiltin(call.builtin)) return resolveTextureBuiltin(call, types);
  Signature signature;
  for (const Overload& overload : overloadsOf(call.builtin)) {
    if (match(overload, call, types, signature)) return signature;
  }
  std::string candidates;
  for (const Overload& overload : overloadsOf(call.builtin))
    candidates += describe(call.builtin, overload);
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
