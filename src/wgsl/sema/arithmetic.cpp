#include "wgsl/sema/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "base/math.h"
#include "wgsl/diagnostics.h"

namespace skua::wgsl {
namespace {

Scalar boolean(bool value) { return {.i = value ? 1 : 0}; }

int64_t lowest(ScalarKind kind) { return rowOf(kind).lowest; }
uint64_t highest(ScalarKind kind) { return rowOf(kind).highest; }

Scalar withBits(uint64_t bits) { return {.i = static_cast<int64_t>(bits)}; }

Scalar floatToInteger(double value, ScalarKind from, ScalarKind to) {
  SKUA_CHECK(!isAbstract(to));
  if (std::isnan(value)) return {.i = 0};
  value = std::clamp(value, static_cast<double>(lowest(to)), greatestConverted(from, to));
  return isSigned(to) ? Scalar{.i = static_cast<int64_t>(value)}
                      : withBits(static_cast<uint64_t>(value));
}

template <typename Float>
double integerAs(Scalar value, ScalarKind kind) {
  return isUnsigned(kind) ? static_cast<Float>(bitsOf(value)) : static_cast<Float>(value.i);
}

}  // namespace

std::string Arithmetic::text(Scalar value) const {
  switch (kind_) {
    case ScalarKind::AbstractFloat:
    case ScalarKind::F64: return format("{}", value.f);
    case ScalarKind::U64: return format("{}", bitsOf(value));
    case ScalarKind::F32:
    case ScalarKind::F16: return format("{}", static_cast<float>(value.f));
    case ScalarKind::Bool:
    case ScalarKind::AbstractInt:
    case ScalarKind::I32:
    case ScalarKind::U32:
    case ScalarKind::I64: return format("{}", value.i);
  }
  failUnreachable();
}

void Arithmetic::failOverflow(Operator op, Scalar a, Scalar b) const {
  fail(span_, "'{}' cannot hold {} {} {}", kind_, text(a), op, text(b));
}

Scalar Arithmetic::real(double value) const {
  const double rounded = roundTo(kind_, value);
  if (std::isfinite(rounded) || lenient_) return {.f = rounded};
  if (std::isnan(value)) fail(span_, "this constant is not a number");
  fail(span_, "this constant is {}",
       std::isinf(value) ? "infinite" : format("too large for '{}'", kind_));
}

Scalar Arithmetic::wrap(uint64_t bits) const {
  switch (kind_) {
    case ScalarKind::I32: return {.i = static_cast<int32_t>(bits)};
    case ScalarKind::U32: return {.i = static_cast<uint32_t>(bits)};
    case ScalarKind::AbstractInt:
    case ScalarKind::I64:
    case ScalarKind::U64: return withBits(bits);
    case ScalarKind::Bool:
    case ScalarKind::AbstractFloat:
    case ScalarKind::F32:
    case ScalarKind::F16:
    case ScalarKind::F64: break;
  }
  failUnreachable();
}

Scalar Arithmetic::convert(Scalar value, ScalarKind from) const {
  if (kind_ == from) return value;
  if (kind_ == ScalarKind::Bool) return boolean(isFloat(from) ? value.f != 0 : value.i != 0);
  if (isFloat(kind_)) return toFloat(value, from);
  if (isFloat(from)) return floatToInteger(value.f, from, kind_);
  if (from != ScalarKind::AbstractInt) return wrap(bitsOf(value));
  const bool fits = value.i < 0 ? value.i >= lowest(kind_) : bitsOf(value) <= highest(kind_);
  if (!fits) failConversion(value, from);
  return value;
}

Scalar Arithmetic::toFloat(Scalar value, ScalarKind from) const {
  double number = isFloat(from) ? value.f : integerAs<double>(value, from);
  // A double cannot hold every integer of 64 bits, so by way of one it would be rounded twice.
  if (isInteger(from) && is64Bit(from) && kind_ == ScalarKind::F32) {
    number = integerAs<float>(value, from);
  }
  const bool fits = std::abs(number) <= largestFloat(kind_);
  if (!fits && !lenient_) failConversion(value, from);
  return {.f = roundTo(kind_, number)};
}

void Arithmetic::failConversion(Scalar value, ScalarKind from) const {
  fail(span_, "'{}' cannot hold {}\n{}", kind_, as(from).text(value),
       isFloat(kind_) ? format("its magnitude is at most {:.9g}", largestFloat(kind_))
                      : format("its range is {} to {}", lowest(kind_), highest(kind_)));
}

std::partial_ordering Arithmetic::order(Scalar a, Scalar b) const {
  if (isFloat(kind_)) return a.f <=> b.f;
  return isUnsigned(kind_) ? bitsOf(a) <=> bitsOf(b) : a.i <=> b.i;
}

Scalar Arithmetic::unary(Operator op, Scalar a) const {
  if (op == Operator::Not) return boolean(a.i == 0);
  if (op == Operator::Complement) return wrap(~static_cast<uint64_t>(a.i));
  SKUA_CHECK(op == Operator::Negate);
  // The most negative integer is its own negation.
  return isFloat(kind_) ? Scalar{.f = -a.f} : wrap(~static_cast<uint64_t>(a.i) + 1);
}

Scalar Arithmetic::binary(Operator op, Scalar a, Scalar b) const {
  const bool isReal = isFloat(kind_);
  int64_t result = 0;
  bool overflows = false;
  switch (op) {
    case Operator::Add:
      if (isReal) return fitFloat(op, a, b, a.f + b.f);
      overflows = addOverflows(a.i, b.i, result);
      return fitInteger(op, a, b, result, overflows);
    case Operator::Subtract:
      if (isReal) return fitFloat(op, a, b, a.f - b.f);
      overflows = subtractOverflows(a.i, b.i, result);
      return fitInteger(op, a, b, result, overflows);
    case Operator::Multiply:
      if (isReal) return fitFloat(op, a, b, a.f * b.f);
      overflows = multiplyOverflows(a.i, b.i, result);
      return fitInteger(op, a, b, result, overflows);
    case Operator::Divide:
    case Operator::Remainder: return quotientOrRemainder(op, a, b);
    case Operator::And:
    case Operator::LogicalAnd: return {.i = a.i & b.i};
    case Operator::Or:
    case Operator::LogicalOr: return {.i = a.i | b.i};
    case Operator::Xor: return {.i = a.i ^ b.i};
    case Operator::ShiftLeft: return shiftLeft(a, b.i);
    case Operator::ShiftRight: return shiftRight(a, b.i);
    case Operator::Equal: return boolean(order(a, b) == 0);
    case Operator::NotEqual: return boolean(order(a, b) != 0);
    case Operator::Less: return boolean(order(a, b) < 0);
    case Operator::LessEqual: return boolean(order(a, b) <= 0);
    case Operator::Greater: return boolean(order(a, b) > 0);
    case Operator::GreaterEqual: return boolean(order(a, b) >= 0);
    case Operator::None:
    case Operator::Negate:
    case Operator::Not:
    case Operator::Complement: break;
  }
  failUnreachable();
}

// A double has over twice the digits of an f32, so rounding twice gives what rounding once would.
Scalar Arithmetic::fitFloat(Operator op, Scalar a, Scalar b, double result) const {
  result = roundTo(kind_, result);
  if (std::isfinite(result) || lenient_) return {.f = result};
  if (b.f == 0) fail(span_, "division by zero");
  failOverflow(op, a, b);
}

Scalar Arithmetic::fitInteger(Operator op, Scalar a, Scalar b, int64_t result,
                              bool overflows) const {
  if (overflows && isAbstract(kind_)) failOverflow(op, a, b);
  return wrap(static_cast<uint64_t>(result));
}

Scalar Arithmetic::quotientOrRemainder(Operator op, Scalar a, Scalar b) const {
  if (isFloat(kind_)) {
    const double quotient = a.f / b.f;
    if (op == Operator::Divide) return fitFloat(op, a, b, quotient);
    return fitFloat(op, a, b, a.f - roundTo(kind_, b.f * std::trunc(roundTo(kind_, quotient))));
  }
  SKUA_CHECK(b.i != 0);
  if (isUnsigned(kind_)) {
    return withBits(op == Operator::Divide ? bitsOf(a) / bitsOf(b) : bitsOf(a) % bitsOf(b));
  }
  if (a.i == lowest(kind_) && b.i == -1) failOverflow(op, a, b);
  return {.i = op == Operator::Divide ? a.i / b.i : a.i % b.i};
}

// No bit that matters may be shifted out, whatever the kind.
Scalar Arithmetic::shiftLeft(Scalar a, int64_t count) const {
  if (a.i == 0) return a;
  const Scalar result = wrap(bitsOf(a) << std::min<int64_t>(count, 63));
  if (count > 63 || shiftRight(result, count).i != a.i) {
    failOverflow(Operator::ShiftLeft, a, {.i = count});
  }
  return result;
}

Scalar Arithmetic::shiftRight(Scalar a, int64_t count) const {
  count = std::min<int64_t>(count, 63);
  return isUnsigned(kind_) ? withBits(bitsOf(a) >> count) : Scalar{.i = a.i >> count};
}

Scalar Arithmetic::dot(const Scalar* a, const Scalar* b, uint32_t count, uint32_t stride) const {
  Scalar sum = multiply(a[0], b[0]);
  for (size_t i = 1; i < count; ++i) sum = add(sum, multiply(a[i * stride], b[i]));
  return sum;
}

}  // namespace skua::wgsl
