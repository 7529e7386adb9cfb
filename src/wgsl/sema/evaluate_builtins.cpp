// The values of calls to built-in functions, and the rules for their known arguments.
// A function that the specification defines by a formula fails wherever a step of that overflows.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "wgsl/diagnostics.h"
#include "wgsl/sema/evaluator.h"

namespace skua::wgsl {
namespace {

using enum Builtin;

constexpr size_t kMaxArguments = 4;

// Null for an argument that is absent or not known.
struct Arguments {
  std::array<const Constant*, kMaxArguments> values = {};

  Arguments(const Evaluator& evaluator, const Expr& call) {
    for (uint32_t i = 0; i < std::min<size_t>(call.operandCount, kMaxArguments); ++i) {
      values[i] = evaluator.known(call.operand(i));
    }
  }

  const Scalar* operator[](size_t argument) const { return values[argument]->components; }
  const Type& type(size_t argument) const { return *values[argument]->type; }
  // A scalar stands for every component.
  Scalar at(size_t argument, uint32_t component) const {
    if (!values[argument]) return {};
    return (*this)[argument][type(argument).is(TypeKind::Scalar) ? 0 : component];
  }
};

double realFunction(Builtin builtin, double x, double y) {
  switch (builtin) {
    case Acos: return std::acos(x);
    case Acosh: return std::acosh(x);
    case Asin: return std::asin(x);
    case Asinh: return std::asinh(x);
    case Atan: return std::atan(x);
    case Atanh: return std::atanh(x);
    case Atan2: return std::atan2(x, y);
    case Ceil: return std::ceil(x);
    case Cos: return std::cos(x);
    case Cosh: return std::cosh(x);
    case Degrees: return x * (180 / std::numbers::pi);
    case Exp: return std::exp(x);
    case Exp2: return std::exp2(x);
    case Floor: return std::floor(x);
    case Fract: return x - std::floor(x);
    case InverseSqrt: return 1 / std::sqrt(x);
    case Log: return std::log(x);
    case Log2: return std::log2(x);
    case Pow: return x < 0 || (x == 0 && y <= 0) ? NAN : std::pow(x, y);
    case Radians: return x * (std::numbers::pi / 180);
    case Round: return std::nearbyint(x);
    case Saturate: return std::clamp(x, 0.0, 1.0);
    case Sin: return std::sin(x);
    case Sinh: return std::sinh(x);
    case Sqrt: return std::sqrt(x);
    case Step: return x <= y ? 1 : 0;
    case Tan: return std::tan(x);
    case Tanh: return std::tanh(x);
    default: return std::trunc(x);
  }
}

uint32_t lowBits(int64_t count) { return static_cast<uint32_t>((uint64_t{1} << count) - 1); }

// `value` is an i32 or u32.
int64_t bitFunction(Builtin builtin, int64_t value) {
  const auto bits = static_cast<uint32_t>(value);
  uint32_t reversed = 0;
  switch (builtin) {
    case CountLeadingZeros: return std::countl_zero(bits);
    case CountOneBits: return std::popcount(bits);
    case CountTrailingZeros: return std::countr_zero(bits);
    case FirstLeadingBit: return 31 - std::countl_zero(value < 0 ? ~bits : bits);
    case FirstTrailingBit: return bits == 0 ? -1 : std::countr_zero(bits);
    default:
      for (uint32_t i = 0; i < 32; ++i) reversed |= (bits >> i & 1) << (31 - i);
      return reversed;
  }
}

int64_t bitField(int64_t value, int64_t offset, int64_t count, bool isSigned) {
  const int64_t field = value >> offset & lowBits(count);
  const bool isNegative = isSigned && count > 0 && field >> (count - 1) != 0;
  return isNegative ? field - (int64_t{1} << count) : field;
}

Scalar toF16(Scalar value, const Arithmetic& math) {
  return math.as(ScalarKind::F16).convert(value, ScalarKind::F32);
}

// Component `i` of a function that treats every component alike.
Scalar componentwise(Builtin builtin, const Arithmetic& math, const Arguments& args, uint32_t i) {
  const Scalar a = args.at(0, i);
  const Scalar b = args.at(1, i);
  const Scalar c = args.at(2, i);
  const auto min = [&](Scalar x, Scalar y) { return math.less(y, x) ? y : x; };
  const auto max = [&](Scalar x, Scalar y) { return math.less(x, y) ? y : x; };
  switch (builtin) {
    case Select: return c.i != 0 ? b : a;
    case Abs:
      if (isFloat(math.kind())) return {.f = std::abs(a.f)};
      return a.i < 0 ? math.unary(Operator::Negate, a) : a;
    case Sign: {
      const int sign = (math.less({}, a) ? 1 : 0) - (math.less(a, {}) ? 1 : 0);
      return math.convert({.i = sign}, ScalarKind::AbstractInt);
    }
    case Min: return min(a, b);
    case Max: return max(a, b);
    case Clamp: return min(max(a, b), c);
    case Fma: return math.add(math.multiply(a, b), c);
    case Mix: return math.add(math.multiply(a, math.subtract({.f = 1}, c)), math.multiply(b, c));
    case Smoothstep: {
      const double t = std::clamp((c.f - a.f) / (b.f - a.f), 0.0, 1.0);
      return math.real(t * t * (3 - 2 * t));
    }
    case Ldexp: return math.real(std::ldexp(a.f, static_cast<int>(std::max<int64_t>(b.i, -4096))));
    case QuantizeToF16: return toF16(a, math);
    case ExtractBits: return {.i = bitField(a.i, b.i, c.i, math.kind() == ScalarKind::I32)};
    case InsertBits: {
      const uint64_t mask = uint64_t{lowBits(args[3]->i)} << c.i;
      return math.wrap((static_cast<uint64_t>(a.i) & ~mask) |
                       (static_cast<uint64_t>(b.i) << c.i & mask));
    }
    default: break;
  }
  if (!isFloat(math.kind())) return math.wrap(static_cast<uint64_t>(bitFunction(builtin, a.i)));
  return math.real(realFunction(builtin, a.f, b.f));
}

Scalar length(const Arithmetic& math, const Scalar* vector, uint32_t width) {
  if (width == 1) return {.f = std::abs(vector->f)};
  return math.real(std::sqrt(math.dot(vector, vector, width).f));
}

// Of the square part of a matrix that has the columns from `column` on, and the rows in `rows`.
Scalar determinant(const Arithmetic& math, const Constant& matrix, uint32_t column, uint32_t rows) {
  const uint32_t size = matrix.type->rows;
  if (column == size) return {.f = 1};
  Scalar sum = {.f = 0};
  bool isAdded = true;
  for (uint32_t row = 0; row < size; ++row) {
    if ((rows >> row & 1) == 0) continue;
    const Scalar term = math.multiply(matrix.components[column * size + row],
                                      determinant(math, matrix, column + 1, rows & ~(1U << row)));
    sum = math.binary(isAdded ? Operator::Add : Operator::Subtract, sum, term);
    isAdded = !isAdded;
  }
  return sum;
}

Scalar refract(const Arithmetic& math, const Arguments& args, uint32_t i) {
  const Scalar one = {.f = 1};
  const Scalar ratio = *args[2];
  const Scalar cosine = math.dot(args[1], args[0], args.type(0).rows);
  const Scalar k =
      math.subtract(one, math.multiply(math.multiply(ratio, ratio),
                                       math.subtract(one, math.multiply(cosine, cosine))));
  if (k.f < 0) return {.f = 0};
  const Scalar scale = math.add(math.multiply(ratio, cosine), math.real(std::sqrt(k.f)));
  return math.subtract(math.multiply(ratio, args[0][i]), math.multiply(scale, args[1][i]));
}

// Component `i` of the result of any function but those that pack, unpack or split.
Scalar component(Builtin builtin, const Arithmetic& math, const Arguments& args, uint32_t i) {
  const Type& type = args.type(0);
  const uint32_t width = type.rows;
  const Scalar* a = args[0];
  const auto isTrue = [](Scalar value) { return value.i != 0; };
  switch (builtin) {
    case All: return {.i = std::all_of(a, a + width, isTrue) ? 1 : 0};
    case Any: return {.i = std::any_of(a, a + width, isTrue) ? 1 : 0};
    case Dot: return math.dot(a, args[1], width);
    case Length: return length(math, a, width);
    case Normalize: return math.divide(a[i], length(math, a, width));
    case Determinant: return determinant(math, *args.values[0], 0, lowBits(width));
    case Transpose: return a[i % type.columns * width + i / type.columns];
    case Refract: return refract(math, args, i);
    case Distance: {
      std::array<Scalar, 4> difference = {};
      for (uint32_t j = 0; j < width; ++j) difference[j] = math.subtract(a[j], args[1][j]);
      return length(math, difference.data(), width);
    }
    case Cross:
      return math.subtract(math.multiply(a[(i + 1) % 3], args[1][(i + 2) % 3]),
                           math.multiply(a[(i + 2) % 3], args[1][(i + 1) % 3]));
    case FaceForward: return {.f = math.dot(args[1], args[2], width).f < 0 ? a[i].f : -a[i].f};
    case Reflect: {
      const Scalar twice = math.multiply({.f = 2}, math.dot(args[1], a, width));
      return math.subtract(a[i], math.multiply(twice, args[1][i]));
    }
    case Dot4I8Packed:
    case Dot4U8Packed: {
      const bool isSigned = builtin == Dot4I8Packed;
      int64_t sum = 0;
      for (int64_t at = 0; at < 32; at += 8) {
        sum += bitField(a->i, at, 8, isSigned) * bitField(args[1]->i, at, 8, isSigned);
      }
      return {.i = sum};
    }
    default: return componentwise(builtin, math, args, i);
  }
}

// One field, before it is cut to `bits` bits.
int64_t packField(Builtin builtin, const Arithmetic& math, Scalar value, uint32_t bits) {
  const auto quantize = [&](double low, uint32_t scale) {
    return static_cast<int64_t>(std::floor(0.5 + scale * std::fmin(std::fmax(value.f, low), 1.0)));
  };
  switch (builtin) {
    case Pack4x8snorm:
    case Pack2x16snorm: return quantize(-1, lowBits(bits - 1));
    case Pack4x8unorm:
    case Pack2x16unorm: return quantize(0, lowBits(bits));
    case Pack4xI8Clamp: return std::clamp<int64_t>(value.i, INT8_MIN, INT8_MAX);
    case Pack4xU8Clamp: return std::min<int64_t>(value.i, UINT8_MAX);
    case Pack2x16float: return f16Bits(toF16(value, math).f);
    default: return value.i;
  }
}

Scalar pack(Builtin builtin, const Arithmetic& math, const Constant& vector) {
  const uint32_t bits = 32U / vector.type->rows;
  int64_t packed = 0;
  for (uint32_t i = 0; i < vector.type->rows; ++i) {
    packed |= (packField(builtin, math, vector.components[i], bits) & lowBits(bits)) << (i * bits);
  }
  return {.i = packed};
}

Scalar unpack(Builtin builtin, const Arithmetic& math, int64_t packed, uint32_t bits, uint32_t i) {
  const bool isSnorm = builtin == Unpack4x8snorm || builtin == Unpack2x16snorm;
  const int64_t field = bitField(packed, int64_t{i} * bits, bits, isSnorm || builtin == Unpack4xI8);
  if (!isFloat(math.kind())) return {.i = field};
  if (builtin == Unpack2x16float) return math.real(f16Value(static_cast<uint16_t>(field)));
  return math.real(std::max(static_cast<double>(field) / lowBits(isSnorm ? bits - 1 : bits), -1.0));
}

// Half-word `index` of a numeric scalar or vector in memory.
uint32_t halfWord(const Constant& value, uint32_t index) {
  const ScalarKind kind = value.type->scalar;
  if (kind == ScalarKind::F16) return f16Bits(value.components[index].f);
  const Scalar word = value.components[index / 2];
  const uint32_t bits = kind == ScalarKind::F32
                            ? std::bit_cast<uint32_t>(static_cast<float>(word.f))
                            : static_cast<uint32_t>(word.i);
  return bits >> (index % 2 * 16) & 0xFFFF;
}

Scalar bitcast(const Arithmetic& math, const Constant& value, uint32_t i) {
  if (math.kind() == ScalarKind::F16)
    return math.real(f16Value(static_cast<uint16_t>(halfWord(value, i))));
  const uint32_t bits = halfWord(value, 2 * i) | halfWord(value, 2 * i + 1) << 16;
  return math.kind() == ScalarKind::F32 ? math.real(std::bit_cast<float>(bits)) : math.wrap(bits);
}

void checkRange(const Constant* value, Span span, const char* what, int64_t low, int64_t high) {
  if (!value) return;
  for (const Scalar part : std::span(value->components, value->type->components())) {
    if (part.i > high) fail(span, "the {} is {}, but can be at most {}", what, part.i, high);
    if (part.i < low) fail(span, "the {} is {}, but must be at least {}", what, part.i, low);
  }
}

// For clamp, whose bounds must not cross, and smoothstep, whose bounds must differ.
void checkBounds(const Expr& call, const Constant* low, const Constant* high) {
  if (!low || !high) return;
  const Arithmetic math(low->type->scalar, call.span, false);
  for (uint32_t i = 0; i < low->type->components(); ++i) {
    const Scalar a = low->components[i];
    const Scalar b = high->components[i];
    if (call.builtin == Clamp && math.less(b, a)) {
      fail(call.span, "the low bound {} is above the high bound {}", math.text(a), math.text(b));
    }
    if (call.builtin == Smoothstep && a.f == b.f)
      fail(call.span, "both edges are {}\nsmoothstep divides by their difference", math.text(a));
  }
}

void checkBitField(const Expr& call, const Constant* offset, const Constant* count) {
  if (offset && count && offset->components->i + count->components->i > 32) {
    fail(call.span, "{} bits at offset {} do not fit in 32", count->components->i,
         offset->components->i);
  }
}

}  // namespace

void Evaluator::checkBuiltinArguments(const Expr& call) const {
  const auto value = [&](uint32_t index) { return known(call.operand(index)); };
  const auto check = [&](const Expr* argument, const char* what, int64_t low, int64_t high) {
    if (argument) checkRange(known(*argument), argument->span, what, low, high);
  };
  if (isTextureBuiltin(call.builtin)) {
    check(textureArgument(call, TextureArgument::Component), "component", 0, 3);
    check(textureArgument(call, TextureArgument::Offset), "offset", -8, 7);
  }
  switch (call.builtin) {
    case Clamp: return checkBounds(call, value(1), value(2));
    case Smoothstep: return checkBounds(call, value(0), value(1));
    case ExtractBits: return checkBitField(call, value(1), value(2));
    case InsertBits: return checkBitField(call, value(2), value(3));
    case Ldexp:
      return check(&call.operand(1), "exponent", INT64_MIN,
                   std::ilogb(largestFloat(call.type->scalar)) + 1);
    case QuadBroadcast: return check(&call.operand(1), "invocation", 0, 3);
    case SubgroupBroadcast:
    case SubgroupShuffle: return check(&call.operand(1), "invocation", 0, kMaxSubgroupSize - 1);
    case SubgroupShuffleDown:
    case SubgroupShuffleUp: return check(&call.operand(1), "delta", 0, kMaxSubgroupSize - 1);
    case SubgroupShuffleXor: return check(&call.operand(1), "mask", 0, kMaxSubgroupSize - 1);
    default: return;
  }
}

const Constant* Evaluator::builtin(const Expr& call) {
  const Builtin builtin = call.builtin;
  if (builtin == Frexp || builtin == Modf) return split(call);
  const Arguments args(*this, call);
  const Arithmetic math = arithmetic(*call.type, call.span);
  const Flat result = makeFlat(*call.type);
  for (uint32_t i = 0; i < call.type->components(); ++i) {
    if (builtin == Bitcast) {
      result.components[i] = bitcast(math, *args.values[0], i);
    } else if (builtin >= Unpack4x8snorm) {
      result.components[i] = unpack(builtin, math, args[0]->i, 32U / call.type->rows, i);
    } else if (builtin >= Pack4x8snorm) {
      result.components[i] = pack(builtin, math, *args.values[0]);
    } else {
      result.components[i] = component(builtin, math, args, i);
    }
  }
  return result.constant;
}

// frexp and modf, which return a structure of two parts.
const Constant* Evaluator::split(const Expr& call) {
  const Constant& value = *known(call.operand(0));
  const Flat fraction = makeFlat(*value.type);
  const Flat rest = makeFlat(*call.type->members[1].type);
  for (uint32_t i = 0; i < value.type->components(); ++i) {
    const double x = value.components[i].f;
    int exponent = 0;
    fraction.components[i] = {.f = call.builtin == Frexp ? std::frexp(x, &exponent)
                                                         : x - std::trunc(x)};
    rest.components[i] = call.builtin == Frexp ? Scalar{.i = exponent} : Scalar{.f = std::trunc(x)};
  }
  const std::array<const Constant*, 2> members = {fraction.constant, rest.constant};
  return makeComposite(*call.type, arena_.copy(members.data(), members.size()).data());
}

}  // namespace skua::wgsl
