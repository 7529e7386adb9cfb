#include "wgsl/sema/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "wgsl/diagnostics.h"

namespace skua::wgsl {
namespace {

Scalar boolean(bool value) { return {.i = value ? 1 : 0}; }

int64_t lowest(ScalarKind kind) {
  if (kind == ScalarKind::AbstractInt) return INT64_MIN;
  return kind == ScalarKind::I32 ? INT32_MIN : 0;
}

int64_t highest(ScalarKind kind) {
  if (kind == ScalarKind::AbstractInt) return INT64_MAX;
  return kind == ScalarKind::I32 ? INT32_MAX : int64_t{UINT32_MAX};
}

// Saturates at the last integer that the float's own kind can also hold.
int64_t floatToInteger(double value, ScalarKind from, ScalarKind to) {
  auto limit = static_cast<double>(highest(to));
  if (from == ScalarKind::F32) limit = std::nextafter(static_cast<float>(limit), 0.0F);
  if (std::isnan(value)) return 0;
  return static_cast<int64_t>(std::clamp(value, static_cast<double>(lowest(to)), limit));
}

template <typename T>
bool compare(Operator op, T a, T b) {
  switch (op) {
    case Operator::Equal: return a == b;
    case Operator::NotEqual: return a != b;
    case Operator::Less: return a < b;
    case Operator::LessEqual: return a <= b;
    case Operator::Greater: return a > b;
    default: return a >= b;
  }
}

}  // namespace

std::string Arithmetic::text(Scalar value) const {
  if (kind_ == ScalarKind::AbstractFloat) return format("{}", value.f);
  return isFloat(kind_) ? format("{}", static_cast<float>(value.f)) : format("{}", value.i);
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
  if (kind_ == ScalarKind::I32) return {.i = static_cast<int32_t>(bits)};
  return {.i = static_cast<uint32_t>(bits)};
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
  if (isFloat(kind_)) return {.f = -a.f};
  // The most negative integer is its own negation.
  const uint64_t bits = ~static_cast<uint64_t>(a.i) + (op == Operator::Negate ? 1 : 0);
  return isAbstract(kind_) ? Scalar{.i = static_cast<int64_t>(bits)} : wrap(bits);
}

Scalar Arithmetic::binary(Operator op, Scalar a, Scalar b) const {
  if (isComparison(op)) {
    return boolean(isFloat(kind_) ? compare(op, a.f, b.f) : compare(op, a.i, b.i));
  }
  return isFloat(kind_) ? floatBinary(op, a.f, b.f) : integerBinary(op, a.i, b.i);
}

// A double has over twice the digits of an f32, so rounding twice gives what rounding once would.
Scalar Arithmetic::floatBinary(Operator op, double a, double b) const {
  double result = 0;
  switch (op) {
    case Operator::Add: result = a + b; break;
    case Operator::Subtract: result = a - b; break;
    case Operator::Multiply: result = a * b; break;
    case Operator::Divide: result = a / b; break;
    default: result = a - roundTo(kind_, b * std::trunc(roundTo(kind_, a / b)));
  }
  result = roundTo(kind_, result);
  if (std::isfinite(result) || lenient_) return {.f = result};
  if (b == 0) fail(span_, "division by zero");
  failOverflow(op, {.f = a}, {.f = b});
}

Scalar Arithmetic::integerBinary(Operator op, int64_t a, int64_t b) const {
  int64_t result = 0;
  bool overflows = false;
  switch (op) {
    case Operator::Add: overflows = __builtin_add_overflow(a, b, &result); break;
    case Operator::Subtract: overflows = __builtin_sub_overflow(a, b, &result); break;
    case Operator::Multiply: overflows = __builtin_mul_overflow(a, b, &result); break;
    case Operator::Divide:
    case Operator::Remainder:
      if (a == lowest(kind_) && b == -1) failOverflow(op, {.i = a}, {.i = b});
      return {.i = op == Operator::Divide ? a / b : a % b};
    case Operator::And:
    case Operator::LogicalAnd: return {.i = a & b};
    case Operator::Or:
    case Operator::LogicalOr: return {.i = a | b};
    case Operator::Xor: return {.i = a ^ b};
    case Operator::ShiftLeft: return shiftLeft(a, b);
    default: return {.i = a >> std::min<int64_t>(b, 63)};
  }
  if (!isAbstract(kind_)) return wrap(static_cast<uint64_t>(result));
  if (overflows) failOverflow(op, {.i = a}, {.i = b});
  return {.i = result};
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
