// The values of calls to the constant built-in functions, and the rules for known arguments.
// Each such function has a row in kEvaluations, which computes one component of the result.
// A function that the specification defines by a formula fails wherever a step of that overflows.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "wgsl/diagnostics.h"
#include "wgsl/sema/evaluator.h"

namespace skua::wgsl {
namespace {

// A call whose arguments are all known, and the component of its result that is wanted.
struct ConstCall {
  Arithmetic math;  // In the scalar kind of the result.
  std::array<const Constant*, kMostOverloadParameters> arguments = {};
  uint32_t member = 0;  // If the result is a structure, the member that has the component.
  uint32_t width = 1;   // The rows of the result.
  uint32_t component = 0;

  // The matching component of an argument. A scalar stands for every component.
  Scalar operator[](size_t argument) const {
    return all(argument)[type(argument).is(TypeKind::Scalar) ? 0 : component];
  }
  const Scalar* all(size_t argument) const { return arguments[argument]->components; }
  const Type& type(size_t argument) const { return *arguments[argument]->type; }

  // These three work on the first argument of a function that takes one.
  double x() const { return (*this)[0].f; }
  uint64_t bits() const { return encode(type(0).scalar, (*this)[0]); }
  int bitCount() const { return static_cast<int>(bitWidth(type(0).scalar)); }

  Scalar real(double value) const { return math.real(value); }
  Scalar integer(int64_t value) const { return math.wrap(static_cast<uint64_t>(value)); }
  Scalar min(Scalar a, Scalar b) const { return math.less(b, a) ? b : a; }
  Scalar max(Scalar a, Scalar b) const { return math.less(a, b) ? b : a; }
  Scalar dot(size_t left, size_t right) const {
    return math.dot(all(left), all(right), type(left).rows);
  }
};

// A namespace keeps the names of the functions apart from those of the other files in this folder.
namespace constant {

using Call = const ConstCall&;

// WGSL, "Logical Built-in Functions".

bool isTrue(Scalar value) { return value.i != 0; }

Scalar all(Call c) { return {.i = std::all_of(c.all(0), c.all(0) + c.type(0).rows, isTrue)}; }
Scalar any(Call c) { return {.i = std::any_of(c.all(0), c.all(0) + c.type(0).rows, isTrue)}; }

// WGSL, "Numeric Built-in Functions".

Scalar abs(Call c) {
  if (isFloat(c.math.kind())) return {.f = std::abs(c.x())};
  return c.math.less(c[0], {}) ? c.math.unary(Operator::Negate, c[0]) : c[0];
}

Scalar sign(Call c) {
  const int sign = (c.math.less({}, c[0]) ? 1 : 0) - (c.math.less(c[0], {}) ? 1 : 0);
  return c.math.convert({.i = sign}, ScalarKind::AbstractInt);
}

Scalar pow(Call c) {
  const double x = c[0].f;
  const double y = c[1].f;
  return c.real(x < 0 || (x == 0 && y <= 0) ? NAN : std::pow(x, y));
}

Scalar mix(Call c) {
  const Arithmetic& math = c.math;
  return math.add(math.multiply(c[0], math.subtract({.f = 1}, c[2])), math.multiply(c[1], c[2]));
}

Scalar smoothstep(Call c) {
  const double t = std::clamp((c[2].f - c[0].f) / (c[1].f - c[0].f), 0.0, 1.0);
  return c.real(t * t * (3 - 2 * t));
}

Scalar ldexp(Call c) {
  return c.real(std::ldexp(c[0].f, static_cast<int>(std::max<int64_t>(c[1].i, -4096))));
}

Scalar frexp(Call c) {
  int exponent = 0;
  const double fraction = std::frexp(c.x(), &exponent);
  return c.member == 0 ? Scalar{.f = fraction} : Scalar{.i = exponent};
}

Scalar modf(Call c) { return {.f = c.member == 0 ? c.x() - std::trunc(c.x()) : std::trunc(c.x())}; }

Scalar toF16(Call c, Scalar value) {
  return c.math.as(ScalarKind::F16).convert(value, ScalarKind::F32);
}

Scalar lengthOf(const Arithmetic& math, const Scalar* vector, uint32_t width) {
  if (width == 1) return {.f = std::abs(vector->f)};
  return math.real(std::sqrt(math.dot(vector, vector, width).f));
}

Scalar length(Call c) { return lengthOf(c.math, c.all(0), c.type(0).rows); }

Scalar distance(Call c) {
  const uint32_t width = c.type(0).rows;
  std::array<Scalar, 4> difference = {};
  for (uint32_t i = 0; i < width; ++i) difference[i] = c.math.subtract(c.all(0)[i], c.all(1)[i]);
  return lengthOf(c.math, difference.data(), width);
}

Scalar cross(Call c) {
  const uint32_t next = (c.component + 1) % 3;
  const uint32_t last = (c.component + 2) % 3;
  return c.math.subtract(c.math.multiply(c.all(0)[next], c.all(1)[last]),
                         c.math.multiply(c.all(0)[last], c.all(1)[next]));
}

Scalar reflect(Call c) {
  const Scalar twice = c.math.multiply({.f = 2}, c.dot(1, 0));
  return c.math.subtract(c[0], c.math.multiply(twice, c[1]));
}

Scalar refract(Call c) {
  const Arithmetic& math = c.math;
  const Scalar one = {.f = 1};
  const Scalar ratio = c[2];
  const Scalar cosine = c.dot(1, 0);
  const Scalar k =
      math.subtract(one, math.multiply(math.multiply(ratio, ratio),
                                       math.subtract(one, math.multiply(cosine, cosine))));
  if (k.f < 0) return {.f = 0};
  const Scalar scale = math.add(math.multiply(ratio, cosine), math.real(std::sqrt(k.f)));
  return math.subtract(math.multiply(ratio, c[0]), math.multiply(scale, c[1]));
}

Scalar transpose(Call c) {
  const Type& matrix = c.type(0);
  return c.all(0)[c.component % matrix.columns * matrix.rows + c.component / matrix.columns];
}

uint32_t lowBits(int64_t count) { return static_cast<uint32_t>((uint64_t{1} << count) - 1); }

// The determinant of the square part of the matrix that has the columns from `column` on, and the
// rows whose bits are in `rows`.
Scalar minorOf(Call c, uint32_t column, uint32_t rows) {
  const uint32_t size = c.type(0).rows;
  if (column == size) return {.f = 1};
  Scalar sum = {.f = 0};
  bool isAdded = true;
  for (uint32_t row = 0; row < size; ++row) {
    if ((rows >> row & 1) == 0) continue;
    const Scalar term =
        c.math.multiply(c.all(0)[column * size + row], minorOf(c, column + 1, rows & ~(1U << row)));
    sum = c.math.binary(isAdded ? Operator::Add : Operator::Subtract, sum, term);
    isAdded = !isAdded;
  }
  return sum;
}

int usedBits(uint64_t bits) { return 64 - std::countl_zero(bits); }

Scalar countLeadingZeros(Call c) { return c.integer(c.bitCount() - usedBits(c.bits())); }

Scalar countTrailingZeros(Call c) {
  return c.integer(std::min(std::countr_zero(c.bits()), c.bitCount()));
}

Scalar firstLeadingBit(Call c) {
  return c.integer(usedBits(c.math.less(c[0], {}) ? ~bitsOf(c[0]) : bitsOf(c[0])) - 1);
}

Scalar firstTrailingBit(Call c) {
  return c.integer(c.bits() == 0 ? -1 : std::countr_zero(c.bits()));
}

Scalar reverseBits(Call c) {
  const uint64_t bits = c.bits();
  uint64_t reversed = 0;
  for (int i = 0; i < c.bitCount(); ++i) reversed = reversed << 1 | (bits >> i & 1);
  return c.math.wrap(reversed);
}

// The field lies within 64 bits.
int64_t bitField(int64_t value, int64_t offset, int64_t count, bool isSigned) {
  if (count == 0) return 0;
  const uint64_t atTop = static_cast<uint64_t>(value) << (64 - offset - count);
  return isSigned ? static_cast<int64_t>(atTop) >> (64 - count)
                  : static_cast<int64_t>(atTop >> (64 - count));
}

Scalar extractBits(Call c) {
  return {.i = bitField(c[0].i, c[1].i, c[2].i, isSigned(c.math.kind()))};
}

Scalar insertBits(Call c) {
  if (c[3].i == 0) return c[0];
  const uint64_t mask = UINT64_MAX >> (64 - c[3].i) << c[2].i;
  return c.math.wrap((bitsOf(c[0]) & ~mask) | (bitsOf(c[1]) << c[2].i & mask));
}

Scalar dot4Packed(Call c) {
  const bool hasSign = isSigned(c.math.kind());
  int64_t sum = 0;
  for (int64_t at = 0; at < 32; at += 8) {
    sum += bitField(c[0].i, at, 8, hasSign) * bitField(c[1].i, at, 8, hasSign);
  }
  return {.i = sum};
}

// WGSL, "Data Packing Built-in Functions". Each component of the argument becomes one field.

uint32_t fieldBits(Call c) { return 32U / c.type(0).rows; }

template <typename Field>
Scalar pack(Call c, Field field) {
  const uint32_t bits = fieldBits(c);
  int64_t packed = 0;
  for (uint32_t i = 0; i < c.type(0).rows; ++i) {
    packed |= (int64_t{field(c.all(0)[i])} & lowBits(bits)) << (i * bits);
  }
  return {.i = packed};
}

Scalar packNormalized(Call c, double low, uint32_t scale) {
  return pack(c, [&](Scalar value) {
    return static_cast<int64_t>(std::floor(0.5 + scale * std::fmin(std::fmax(value.f, low), 1.0)));
  });
}

Scalar packClamped(Call c, int64_t low, int64_t high) {
  return pack(c, [&](Scalar value) { return std::clamp(value.i, low, high); });
}

Scalar packSnorm(Call c) { return packNormalized(c, -1, lowBits(fieldBits(c) - 1)); }
Scalar packUnorm(Call c) { return packNormalized(c, 0, lowBits(fieldBits(c))); }
Scalar packBytes(Call c) { return packClamped(c, INT64_MIN, INT64_MAX); }
Scalar packHalves(Call c) {
  return pack(c, [&](Scalar value) { return f16Bits(toF16(c, value).f); });
}

// WGSL, "Data Unpacking Built-in Functions". Each field becomes one component of the result.

int64_t unpackField(Call c, bool isSigned) {
  const uint32_t bits = 32 / c.width;
  return bitField(c[0].i, int64_t{c.component} * bits, bits, isSigned);
}

Scalar unpackNormalized(Call c, bool isSigned) {
  const uint32_t scale = lowBits(32 / c.width - (isSigned ? 1 : 0));
  return c.real(std::max(static_cast<double>(unpackField(c, isSigned)) / scale, -1.0));
}

Scalar unpackSnorm(Call c) { return unpackNormalized(c, true); }
Scalar unpackUnorm(Call c) { return unpackNormalized(c, false); }
Scalar unpackBytes(Call c) { return {.i = unpackField(c, isSigned(c.math.kind()))}; }
Scalar unpackHalves(Call c) {
  return c.real(f16Value(static_cast<uint16_t>(unpackField(c, false))));
}

// WGSL, "Bit Reinterpretation Built-in Functions".

// The 16 bits at `index` in the memory of the argument.
uint64_t halfWord(Call c, uint32_t index) {
  const ScalarKind kind = c.type(0).scalar;
  const uint32_t halves = bitWidth(kind) / 16;
  return encode(kind, c.all(0)[index / halves]) >> (index % halves * 16) & 0xFFFF;
}

Scalar bitcast(Call c) {
  const uint32_t halves = bitWidth(c.math.kind()) / 16;
  uint64_t bits = 0;
  for (uint32_t i = 0; i < halves; ++i) bits |= halfWord(c, c.component * halves + i) << 16 * i;
  switch (c.math.kind()) {
    case ScalarKind::F16: return c.real(f16Value(static_cast<uint16_t>(bits)));
    case ScalarKind::F32: return c.real(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case ScalarKind::F64: return c.real(std::bit_cast<double>(bits));
    case ScalarKind::I32:
    case ScalarKind::U32:
    case ScalarKind::I64:
    case ScalarKind::U64: return c.math.wrap(bits);
    case ScalarKind::Bool:
    case ScalarKind::AbstractInt:
    case ScalarKind::AbstractFloat: break;
  }
  failUnreachable();
}

// The rules for arguments that are known, which hold even if the call is made at run time.

void checkRange(const Evaluator& evaluator, const Expr* argument, const char* what, int64_t low,
                int64_t high) {
  const Constant* value = argument ? evaluator.known(*argument) : nullptr;
  if (!value) return;
  const Span span = argument->span;
  for (const Scalar part : std::span(value->components, value->type->components())) {
    if (part.i > high) fail(span, "the {} is {}, but can be at most {}", what, part.i, high);
    if (part.i < low) fail(span, "the {} is {}, but must be at least {}", what, part.i, low);
  }
}

// If the argument `first` and the next one are both known, checks each pair of their components.
template <typename Check>
void checkPairs(const Evaluator& evaluator, const Expr& call, uint32_t first, Check check) {
  const Constant* a = evaluator.known(call.operand(first));
  const Constant* b = evaluator.known(call.operand(first + 1));
  if (!a || !b) return;
  const Arithmetic math(a->type->scalar, call.span, false);
  for (uint32_t i = 0; i < a->type->components(); ++i)
    check(math, a->components[i], b->components[i]);
}

void checkClampBounds(const Evaluator& evaluator, const Expr& call) {
  checkPairs(evaluator, call, 1, [&](const Arithmetic& math, Scalar low, Scalar high) {
    if (!math.less(high, low)) return;
    fail(call.span, "the low bound {} is above the high bound {}", math.text(low), math.text(high));
  });
}

void checkEdges(const Evaluator& evaluator, const Expr& call) {
  checkPairs(evaluator, call, 0, [&](const Arithmetic& math, Scalar a, Scalar b) {
    if (a.f != b.f) return;
    fail(call.span, "both edges are {}\nsmoothstep divides by their difference", math.text(a));
  });
}

// The offset and the count are the last two arguments.
void checkBitField(const Evaluator& evaluator, const Expr& call) {
  const uint32_t width = bitWidth(call.type->scalar);
  checkPairs(evaluator, call, call.operandCount - 2,
             [&](const Arithmetic&, Scalar offset, Scalar count) {
               if (offset.i + count.i <= width) return;
               fail(call.span, "{} bits at offset {} do not fit in {}", count.i, offset.i, width);
             });
}

void checkExponent(const Evaluator& evaluator, const Expr& call) {
  checkRange(evaluator, &call.operand(1), "exponent", INT64_MIN,
             std::ilogb(largestFloat(call.type->scalar)) + 1);
}

struct Evaluation {
  Builtin key;
  Scalar (*component)(Call);
  void (*checkKnownArguments)(const Evaluator&, const Expr& call) = nullptr;
};

constexpr Evaluation kEvaluations[] = {
    {Builtin::All, all},
    {Builtin::Any, any},
    {Builtin::Select, [](Call c) { return c[isTrue(c[2]) ? 1 : 0]; }},
    {Builtin::Bitcast, bitcast},

    {Builtin::Acos, [](Call c) { return c.real(std::acos(c.x())); }},
    {Builtin::Acosh, [](Call c) { return c.real(std::acosh(c.x())); }},
    {Builtin::Asin, [](Call c) { return c.real(std::asin(c.x())); }},
    {Builtin::Asinh, [](Call c) { return c.real(std::asinh(c.x())); }},
    {Builtin::Atan, [](Call c) { return c.real(std::atan(c.x())); }},
    {Builtin::Atanh, [](Call c) { return c.real(std::atanh(c.x())); }},
    {Builtin::Ceil, [](Call c) { return c.real(std::ceil(c.x())); }},
    {Builtin::Cos, [](Call c) { return c.real(std::cos(c.x())); }},
    {Builtin::Cosh, [](Call c) { return c.real(std::cosh(c.x())); }},
    {Builtin::Degrees, [](Call c) { return c.real(c.x() * (180 / std::numbers::pi)); }},
    {Builtin::Exp, [](Call c) { return c.real(std::exp(c.x())); }},
    {Builtin::Exp2, [](Call c) { return c.real(std::exp2(c.x())); }},
    {Builtin::Floor, [](Call c) { return c.real(std::floor(c.x())); }},
    {Builtin::Fract, [](Call c) { return c.real(c.x() - std::floor(c.x())); }},
    {Builtin::InverseSqrt, [](Call c) { return c.real(1 / std::sqrt(c.x())); }},
    {Builtin::Log, [](Call c) { return c.real(std::log(c.x())); }},
    {Builtin::Log2, [](Call c) { return c.real(std::log2(c.x())); }},
    {Builtin::Radians, [](Call c) { return c.real(c.x() * (std::numbers::pi / 180)); }},
    {Builtin::Round, [](Call c) { return c.real(std::nearbyint(c.x())); }},
    {Builtin::Saturate, [](Call c) { return c.real(std::clamp(c.x(), 0.0, 1.0)); }},
    {Builtin::Sin, [](Call c) { return c.real(std::sin(c.x())); }},
    {Builtin::Sinh, [](Call c) { return c.real(std::sinh(c.x())); }},
    {Builtin::Sqrt, [](Call c) { return c.real(std::sqrt(c.x())); }},
    {Builtin::Tan, [](Call c) { return c.real(std::tan(c.x())); }},
    {Builtin::Tanh, [](Call c) { return c.real(std::tanh(c.x())); }},
    {Builtin::Trunc, [](Call c) { return c.real(std::trunc(c.x())); }},
    {Builtin::Atan2, [](Call c) { return c.real(std::atan2(c[0].f, c[1].f)); }},
    {Builtin::Step, [](Call c) { return c.real(c[0].f <= c[1].f ? 1 : 0); }},
    {Builtin::Fma, [](Call c) { return c.math.add(c.math.multiply(c[0], c[1]), c[2]); }},
    {Builtin::QuantizeToF16, [](Call c) { return toF16(c, c[0]); }},
    {Builtin::Pow, pow},
    {Builtin::Mix, mix},
    {Builtin::Smoothstep, smoothstep, checkEdges},
    {Builtin::Ldexp, ldexp, checkExponent},
    {Builtin::Frexp, frexp},
    {Builtin::Modf, modf},
    {Builtin::Abs, abs},
    {Builtin::Sign, sign},
    {Builtin::Min, [](Call c) { return c.min(c[0], c[1]); }},
    {Builtin::Max, [](Call c) { return c.max(c[0], c[1]); }},
    {Builtin::Clamp, [](Call c) { return c.min(c.max(c[0], c[1]), c[2]); }, checkClampBounds},

    {Builtin::Dot, [](Call c) { return c.dot(0, 1); }},
    {Builtin::Length, length},
    {Builtin::Distance, distance},
    {Builtin::Normalize, [](Call c) { return c.math.divide(c[0], length(c)); }},
    {Builtin::Cross, cross},
    {Builtin::FaceForward,
     [](Call c) { return Scalar{.f = c.dot(1, 2).f < 0 ? c[0].f : -c[0].f}; }},
    {Builtin::Reflect, reflect},
    {Builtin::Refract, refract},
    {Builtin::Transpose, transpose},
    {Builtin::Determinant, [](Call c) { return minorOf(c, 0, lowBits(c.type(0).rows)); }},

    {Builtin::CountLeadingZeros, countLeadingZeros},
    {Builtin::CountOneBits, [](Call c) { return c.integer(std::popcount(c.bits())); }},
    {Builtin::CountTrailingZeros, countTrailingZeros},
    {Builtin::FirstLeadingBit, firstLeadingBit},
    {Builtin::FirstTrailingBit, firstTrailingBit},
    {Builtin::ReverseBits, reverseBits},
    {Builtin::ExtractBits, extractBits, checkBitField},
    {Builtin::InsertBits, insertBits, checkBitField},
    {Builtin::Dot4I8Packed, dot4Packed},
    {Builtin::Dot4U8Packed, dot4Packed},

    {Builtin::Pack4x8snorm, packSnorm},
    {Builtin::Pack4x8unorm, packUnorm},
    {Builtin::Pack2x16snorm, packSnorm},
    {Builtin::Pack2x16unorm, packUnorm},
    {Builtin::Pack2x16float, packHalves},
    {Builtin::Pack4xI8, packBytes},
    {Builtin::Pack4xU8, packBytes},
    {Builtin::Pack4xI8Clamp, [](Call c) { return packClamped(c, INT8_MIN, INT8_MAX); }},
    {Builtin::Pack4xU8Clamp, [](Call c) { return packClamped(c, 0, UINT8_MAX); }},
    {Builtin::Unpack4x8snorm, unpackSnorm},
    {Builtin::Unpack4x8unorm, unpackUnorm},
    {Builtin::Unpack2x16snorm, unpackSnorm},
    {Builtin::Unpack2x16unorm, unpackUnorm},
    {Builtin::Unpack2x16float, unpackHalves},
    {Builtin::Unpack4xI8, unpackBytes},
    {Builtin::Unpack4xU8, unpackBytes},
};

constexpr bool isConstFunction(Builtin builtin) { return traitsOf(builtin).isConst; }

using Evaluations = PartialTable<kEvaluations, isConstFunction>;

}  // namespace constant
}  // namespace

void Evaluator::checkBuiltinArguments(const Expr& call) const {
  using constant::checkRange;
  const BuiltinRow& row = rowOf(call.builtin);
  if (const std::optional<ArgumentRule>& rule = row.argumentRule; rule && rule->highest) {
    checkRange(*this, &call.operand(rule->index), rule->name, 0, *rule->highest);
  }
  if (row.traits.family == BuiltinFamily::Texture) {
    checkRange(*this, textureArgument(call, TextureArgument::Component), "component", 0, 3);
    checkRange(*this, textureArgument(call, TextureArgument::Offset), "offset", -8, 7);
  }
  if (row.traits.family == BuiltinFamily::View) checkViewArguments(call);
  if (accessesMatrixMemory(call.builtin)) checkMatrixArguments(call);
  if (!row.traits.isConst) return;
  const auto check = constant::Evaluations::find(call.builtin).checkKnownArguments;
  if (check) check(*this, call);
}

const Constant* Evaluator::builtin(const Expr& call) {
  const Type& type = *call.type;
  if (!type.is(TypeKind::Struct)) return builtinResult(call, type, 0);
  const std::span<const Constant*> members = arena_.array<const Constant*>(type.partCount());
  for (uint32_t i = 0; i < members.size(); ++i) members[i] = builtinResult(call, *type.part(i), i);
  return makeComposite(type, members.data());
}

const Constant* Evaluator::builtinResult(const Expr& call, const Type& type, uint32_t member) {
  ConstCall wanted = {.math = arithmetic(type, call.span), .member = member, .width = type.rows};
  SKUA_CHECK(call.operandCount <= wanted.arguments.size());
  for (uint32_t i = 0; i < call.operandCount; ++i) wanted.arguments[i] = known(call.operand(i));
  const auto component = constant::Evaluations::find(call.builtin).component;
  const BasicConstant result = makeBasic(type);
  for (; wanted.component < type.components(); ++wanted.component) {
    result.components[wanted.component] = component(wanted);
  }
  return result.constant;
}

}  // namespace skua::wgsl
