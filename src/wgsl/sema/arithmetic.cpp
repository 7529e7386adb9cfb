#include "wgsl/sema/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <compare>

#include "base/math.h"
#include "wgsl/diagnostics.h"

namespace skua::wgsl {
namespace {

Scalar boolean(bool value) { return {.i = value ? 1 : 0}; }

int64_t lowest(ScalarKind kind) { return rowOf(kind).lowest; }
int64_t highest(ScalarKind kind) { return rowOf(kind).highest; }

// Saturates at the last integer that the float's own kind can also hold (WGSL, "Floating Point
// Conversion").
int64_t floatToInteger(double value, ScalarKind from, ScalarKind to) {
  SKUA_CHECK(!isAbstract(to) && bitWidth(to) == 32);  // So a double holds both limits exactly.
  auto limit = static_cast<double>(highest(to));
  if (from == ScalarKind::F32) limit = std::nextafter(static_cast<float>(limit), 0.0F);
  if (std::isnan(value)) return 0;
  return static_cast<int64_t>(std::clamp(value, static_cast<double>(lowest(to)), limit));
}

}  // namespace

std::string Arithmetic::text(Scalar value) const {
  switch (kind_) {
    case ScalarKind::AbstractFloat: return format("{}", value.f);
    case ScalarKind::F32:
    case ScalarKind::F16: return format("{}", static_cast<float>(value.f));
    case ScalarKind::Bool:
    case ScalarKind::AbstractInt:
    case ScalarKind::I32:
    case ScalarKind::U32: return format("{}", value.i);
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
    case ScalarKind::AbstractInt: return {.i = static_cast<int64_t>(bits)};
    case ScalarKind::Bool:
    case ScalarKind::AbstractFloat:
    case ScalarKind::F32:
    case ScalarKind::F16: break;
  }
  failUnreachable();
}

Scalar Arithmetic::convert(Scalar value, ScalarKind from) const {
  if (kind_ == from) return value;
  if (kind_ == ScalarKind::Bool) return boolean(isFloat(from) ? value.f != 0 : value.i != 0);
  if (isFloat(kind_)) {
    const double exact = isFloat(from) ? value.f : static_cast<double>(value.i);
    if (std::abs(exact) <= largestFloat(kind_) || lenient_) return {.f = roundTo(kind_, exact)};
  } else if (isFloat(from)) {
    return {.i = floatToInteger(value.f, from, kind_)};
  } else if (from != ScalarKind::AbstractInt) {
    return wrap(static_cast<uint64_t>(value.i));
  } else if (value.i >= lowest(kind_) && value.i <= highest(kind_)) {
    return value;
  }
  fail(span_, "'{}' cannot hold {}\n{}", kind_, as(from).text(value),
       isFloat(kind_) ? format("its magnitude is at most {:.9g}", largestFloat(kind_))
                      : format("its range is {} to {}", lowest(kind_), highest(kind_)));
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
  const auto order = [&]() -> std::partial_ordering { return isReal ? a.f <=> b.f : a.i <=> b.i; };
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
    case Operator::ShiftLeft: return shiftLeft(a.i, b.i);
    case Operator::ShiftRight: return {.i = a.i >> std::min<int64_t>(b.i, 63)};
    case Operator::Equal: return boolean(order() == 0);
    case Operator::NotEqual: return boolean(order() != 0);
    case Operator::Less: return boolean(order() < 0);
    case Operator::LessEqual: return boolean(order() <= 0);
    case Operator::Greater: return boolean(order() > 0);
    case Operator::GreaterEqual: return boolean(order() >= 0);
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
  if (a.i == lowest(kind_) && b.i == -1) failOverflow(op, a, b);
  return {.i = op == Operator::Divide ? a.i / b.i : a.i % b.i};
}

// No bit that matters may be shifted out, whatever the kind.
Scalar Arithmetic::shiftLeft(int64_t a, int64_t b) const {
  if (a == 0) return {.i = 0};
  if (b > 63 || a < lowest(kind_) >> b || a > highest(kind_) >> b) {
    failOverflow(Operator::ShiftLeft, {.i = a}, {.i = b});
  }
  return {.i = static_cast<int64_t>(static_cast<uint64_t>(a) << b)};
}

Scalar Arithmetic::dot(const Scalar* a, const Scalar* b, uint32_t count, uint32_t stride) const {
  Scalar sum = multiply(a[0], b[0]);
  for (size_t i = 1; i < count; ++i) sum = add(sum, multiply(a[i * stride], b[i]));
  return sum;
}

}  // namespace skua::wgsl
