// Generating operators, and the built-in functions that take only values.

#include <cctype>

#include "generator.h"

namespace skua::fuzz {
namespace {

// Sets of kinds.
constexpr uint32_t kBool = 1U << Bool;
constexpr uint32_t kI32 = 1U << I32;
constexpr uint32_t kU32 = 1U << U32;
constexpr uint32_t kF32 = 1U << F32;
constexpr uint32_t kF16 = 1U << F16;
constexpr uint32_t kAbstractInt = 1U << AbstractInt;
constexpr uint32_t kF64 = 1U << F64;
constexpr uint32_t kLongs = 1U << I64 | 1U << U64;
constexpr uint32_t kUnsigned = kU32 | 1U << U64;
constexpr uint32_t kFloats = kF32 | kF16 | kF64 | 1U << AbstractFloat;
constexpr uint32_t kIntegers = kI32 | kU32 | kLongs;
constexpr uint32_t kConcrete = kIntegers | kF32 | kF16 | kF64;
constexpr uint32_t kNumbers = kFloats | kIntegers | kAbstractInt;

// Sets of shapes: bit n is a width of n.
constexpr uint32_t kMatrix = 1;
constexpr uint32_t kScalar = 1U << 1;
constexpr uint32_t kVec2 = 1U << 2;
constexpr uint32_t kVec3 = 1U << 3;
constexpr uint32_t kVec4 = 1U << 4;
constexpr uint32_t kVector = kVec2 | kVec3 | kVec4;
constexpr uint32_t kAny = kScalar | kVector;

enum Needs : uint8_t { Nothing, Derivatives, Subgroups, WideNumbers };

// In a pattern, a letter in braces is an operand, whose type `operandType` gives. If the letter is
// in lower case it may be abstract. `{T=1}` is 1 unless it is a run-time value, and `{#}` is the
// result's type. Of the words between backquotes, one is chosen.
struct Operation {
  uint32_t kinds;  // Of the result.
  uint32_t shapes;
  const char* pattern;
  Needs needs = Nothing;
};

// clang-format off
constexpr Operation kOperations[] = {
    {kNumbers, kAny, "({T} `+ - *` {t})"},
    {kNumbers, kAny, "({t} `+ - *` {T})"},
    {kNumbers, kAny, "({t} `/ %` {T=3})"},
    {kNumbers, kVector, "({T} `+ - * / %` {S=2})"},
    {kNumbers, kVector, "({s} `+ - * / %` {T=2})"},
    {kNumbers & ~kUnsigned, kAny, "(- {T})"},
    {kIntegers | kAbstractInt, kAny, "({T} `& | ^` {t})"},
    {kIntegers | kAbstractInt, kAny, "(~{T})"},
    {kIntegers | kAbstractInt, kAny, "({T=1} `<< >>` {U=4})"},
    {kBool, kAny, "({A} `== != < <= > >=` {a})"},
    {kBool, kAny, "({a} `== != < <= > >=` {A})"},
    {kBool, kAny, "({T} `== != & |` {T})"},
    {kBool, kAny, "(!{T})"},
    {kBool, kScalar, "({T} `&& ||` {T})"},
    {kBool, kScalar, "`all any`({V})"},
    {kBool, kScalar, "`all any`({T})"},
    {kBool | kConcrete, kAny, "{#}({X})"},
    {kBool | kConcrete, kAny, "{#}({X})"},
    {kBool | kNumbers, kScalar, "{V}.`x y r`"},
    {kBool | kNumbers, kVec2, "{V}.`xy yx gg`"},
    {kBool | kNumbers, kVec4, "{V}.`xyyx rrgr`"},
    {kBool | kNumbers, kAny, "select({T}, {t}, {B})"},
    {kBool | kNumbers, kVector, "select({t}, {T}, {Q})"},

    {kFloats, kMatrix, "({T} `+ -` {t})"},
    {kFloats, kMatrix, "({T} * {s})"},
    {kFloats, kMatrix, "({s} * {T})"},
    {kFloats, kMatrix, "({L} * {r})"},
    {kFloats, kMatrix, "transpose({P})"},
    {kF32 | kF16 | kF64, kMatrix, "{#}({X})"},
    {kFloats, kVector, "({L} * {v})"},
    {kFloats, kVector, "({v} * {R})"},
    {kFloats, kScalar, "determinant({D})"},

    {kNumbers, kAny, "abs({T})"},
    {kNumbers & ~kUnsigned, kAny, "sign({T})"},
    {kNumbers, kAny, "`min max`({t}, {T})"},
    {kNumbers, kAny, "clamp({t}, {T=1}, {T=9})"},
    {kNumbers, kScalar, "dot({V}, {v})"},
    {kFloats, kAny, "`ceil floor fract radians round saturate trunc`({T})"},
    {kFloats, kAny, "`degrees inverseSqrt sqrt`({T=2.0})"},
    {kFloats, kAny, "step({T}, {t})"},
    {kFloats & ~kF64, kAny, "`asinh atan cos sin tanh`({T})"},
    {kFloats & ~kF64, kAny, "`acos asin atanh cosh exp exp2 sinh tan`({T=0.5})"},
    {kFloats & ~kF64, kAny, "`acosh log log2`({T=2.0})"},
    {kFloats & ~kF64, kAny, "atan2({T}, {t})"},
    {kFloats & ~kF64, kAny, "pow({T=2.0}, {T=3.0})"},
    {kFloats, kAny, "`fma mix`({T}, {t}, {t})"},
    {kFloats, kVector, "mix({t}, {T}, {s})"},
    {kFloats, kAny, "smoothstep({T=4.0}, {T=0.5}, {t})"},
    {kFloats, kAny, "`frexp modf`({T}).fract"},
    {kFloats, kAny, "modf({T}).whole"},
    {kI32, kAny, "frexp({F}).exp"},
    {kF32 | kF16 | kF64, kAny, "ldexp({T}, {I=2})"},
    {kF32, kAny, "quantizeToF16({T})"},
    {kFloats, kScalar, "length({V})"},
    {kFloats, kScalar, "distance({V}, {v})"},
    {kFloats, kScalar, "distance(length({T}), {t})"},
    {kFloats, kVec3, "cross({T}, {t})"},
    {kFloats, kVector, "normalize({T=2.0})"},
    {kFloats, kVector, "reflect({t}, {T})"},
    {kFloats, kVector, "refract({T}, {t}, {s})"},
    {kFloats, kVector, "faceForward({t}, {T}, {t})"},

    {kIntegers, kAny, "`countLeadingZeros countOneBits countTrailingZeros`({T})"},
    {kIntegers, kAny, "`firstLeadingBit firstTrailingBit reverseBits`({T})"},
    {kIntegers, kAny, "extractBits({T}, {W=3}, {W=29})"},
    {kIntegers, kAny, "insertBits({T}, {t}, {W=0}, {W=8})"},
    {kIntegers, kAny, "bitcast<{#}>({G})"},
    {kF32, kAny, "bitcast<{#}>({U=7})"},
    {kI32 | kU32 | kF32, kScalar | kVec2, "bitcast<{#}>({H})"},
    {kF64, kAny, "bitcast<{#}>({G=7})"},
    {kLongs | kF64, kScalar | kVec2, "bitcast<{#}>({H=7})"},
    {kI32 | kU32, kVec2 | kVec4, "bitcast<{#}>({J})", WideNumbers},
    {kF16, kVec2 | kVec4, "bitcast<{#}>({H=7})"},
    {kI32, kScalar, "dot4I8Packed({W}, {w})"},
    {kU32, kScalar, "dot4U8Packed({w}, {W})"},
    {kU32, kScalar, "`pack4x8snorm pack4x8unorm`(vec4f(f32({F})))"},
    {kU32, kScalar, "`pack2x16snorm pack2x16unorm pack2x16float`(vec2f(f32({F})))"},
    {kU32, kScalar, "`pack4xI8 pack4xI8Clamp`(vec4({I}))"},
    {kU32, kScalar, "`pack4xU8 pack4xU8Clamp`(vec4({T}))"},
    {kF32, kVec4, "`unpack4x8snorm unpack4x8unorm`({w})"},
    {kF32, kVec2, "`unpack2x16snorm unpack2x16unorm unpack2x16float`({W=9})"},
    {kI32, kVec4, "unpack4xI8({w})"},
    {kU32, kVec4, "unpack4xU8({w})"},

    {kF32, kAny, "`dpdx dpdy fwidth``Coarse Fine `({T})", Derivatives},
    {kConcrete, kAny, "subgroup` Exclusive Inclusive``Add Mul`({T})", Subgroups},
    {kConcrete, kAny, "`subgroupMin subgroupMax subgroupBroadcastFirst`({T})", Subgroups},
    {kConcrete, kAny, "quadSwap`X Y Diagonal`({T})", Subgroups},
    {kConcrete, kAny, "`subgroup quad`Broadcast({T}, `0 1i 3u`)", Subgroups},
    {kConcrete, kAny, "subgroupShuffle` Up Down Xor`({T}, {W=1})", Subgroups},
    {kIntegers, kAny, "subgroup`And Or Xor`({T})", Subgroups},
    {kI32, kScalar, "subgroupShuffle({t}, {T=5})", Subgroups},
    {kBool, kScalar, "subgroup`All Any`({T})", Subgroups},
    {kBool, kScalar, "subgroupElect()", Subgroups},
    {kU32, kVec4, "subgroupBallot({Q})", Subgroups},
};
// clang-format on

}  // namespace

// `type` is a scalar, vector or matrix.
std::string Generator::operation(const Type* type) {
  const uint32_t shape = type->shape == Shape::Matrix ? kMatrix : 1U << type->count;
  std::vector<const Operation*> fitting;
  for (const Operation& row : kOperations) {
    const bool isAllowed =
        row.needs == WideNumbers
            ? has64BitNumbers_
            : row.needs == Nothing || (phase_ == Phase::Runtime &&
                                       (stage_ != Stage::Vertex || target_.hasVertexSubgroups) &&
                                       (row.needs == Subgroups || stage_ == Stage::Fragment));
    if (isAllowed && (row.kinds >> type->kind & 1) && (row.shapes & shape)) fitting.push_back(&row);
  }
  const Operation* row = choose_.pick(fitting);
  if (row->needs == Derivatives || row->needs == Subgroups) ++runtimeUses_;
  return expand(row->pattern, type);
}

std::string Generator::expand(std::string_view pattern, const Type* type) {
  const uint32_t width = choose_.between(2, 4);
  const Type* compared = types_.vector(choose_.oneIn(2) ? integerKind() : floatKind(), type->count);
  std::string text;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char opener = pattern[at];
    if (opener != '{' && opener != '`') {
      text += opener;
      continue;
    }
    const size_t start = at + 1;
    at = pattern.find(opener == '{' ? '}' : '`', start);
    const std::string field(pattern.substr(start, at - start));
    if (opener == '`') {
      text += choose_.word(field);
    } else if (field == "#") {
      text += type->name;
    } else {
      const auto code = static_cast<char>(std::toupper(field[0]));
      const Type* operand = code == 'A' ? compared : operandType(code, type, width);
      text += field.size() > 1   ? runtimeOr(operand, field.substr(2))
              : code == field[0] ? exact(operand)
                                 : loose(operand);
    }
  }
  return text;
}

// `type` is that of the result, and `width` is free, but the same for all operands. The code A,
// any numeric type of the result's shape, is the same for all too.
const Type* Generator::operandType(char code, const Type* type, uint32_t width) {
  const Kind kind = type->kind;
  const bool isMatrix = type->shape == Shape::Matrix;
  const uint32_t rows = isMatrix ? type->parts[0]->count : type->count;
  switch (code) {
    // Of the result's kind.
    case 'S': return types_.vector(kind);
    case 'V': return types_.vector(kind, width);
    case 'D': return types_.matrix(kind, width, width);
    case 'L': return types_.matrix(kind, width, rows);         // The left of a product.
    case 'R': return types_.matrix(kind, type->count, width);  // The right of a product.
    case 'M': return types_.matrix(kind, rows, rows);
    case 'P': return types_.matrix(kind, rows, type->count);
    // Of the result's shape.
    case 'B': return types_.withKind(type, Bool);
    case 'I': return types_.withKind(type, I32);
    case 'U': return types_.withKind(type, U32);
    case 'F': return types_.withKind(type, floatKind());
    case 'G':
      return types_.withKind(
          type, is64Bit(kind) ? choose_.pick({I64, U64, F64}) : choose_.pick({I32, U32, F32}));
    case 'X': return types_.withKind(type, isMatrix ? floatKind() : anyKind());
    // Of the result's size, with components of another size.
    case 'H':
      return kind == F16 ? types_.vector(U32, rows / 2)
                         : types_.vector(is64Bit(kind) ? U32 : F16, rows * 2);
    case 'J': return types_.vector(choose_.pick({I64, U64, F64}), rows / 2);
    case 'Q': return types_.vector(Bool);
    case 'W': return types_.vector(U32);
    default: return type;
  }
}

}  // namespace skua::fuzz
