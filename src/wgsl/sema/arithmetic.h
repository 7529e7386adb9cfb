// Arithmetic on the components of constants, by WGSL's rules: a concrete integer wraps, while an
// abstract one that overflows and a float that is not finite are errors.

#pragma once

#include <compare>

#include "wgsl/tree.h"

namespace skua::wgsl {

class Arithmetic {
 public:
  // Errors are reported at `span`. If `lenient`, floats may be infinite or NaN.
  Arithmetic(ScalarKind kind, Span span, bool lenient)
      : kind_(kind), span_(span), lenient_(lenient) {}

  ScalarKind kind() const { return kind_; }
  Arithmetic as(ScalarKind kind) const { return {kind, span_, lenient_}; }

  // The result of a floating-point operation, rounded to the kind.
  Scalar real(double value) const;
  // As many of the low bits of `bits` as this integer kind has.
  Scalar wrap(uint64_t bits) const;
  // `value`, which is of the kind `from`, as this kind.
  Scalar convert(Scalar value, ScalarKind from) const;

  Scalar unary(Operator op, Scalar a) const;
  // A comparison gives a bool. An integer divisor is not zero, and a concrete shift is below the
  // kind's width.
  Scalar binary(Operator op, Scalar a, Scalar b) const;

  Scalar add(Scalar a, Scalar b) const { return binary(Operator::Add, a, b); }
  Scalar subtract(Scalar a, Scalar b) const { return binary(Operator::Subtract, a, b); }
  Scalar multiply(Scalar a, Scalar b) const { return binary(Operator::Multiply, a, b); }
  Scalar divide(Scalar a, Scalar b) const { return binary(Operator::Divide, a, b); }
  bool less(Scalar a, Scalar b) const { return order(a, b) < 0; }
  // The components of `a` are `stride` apart.
  Scalar dot(const Scalar* a, const Scalar* b, uint32_t count, uint32_t stride = 1) const;

  std::string text(Scalar value) const;

 private:
  std::partial_ordering order(Scalar a, Scalar b) const;
  Scalar toFloat(Scalar value, ScalarKind from) const;
  [[noreturn]] void failConversion(Scalar value, ScalarKind from) const;
  // These take the result of `a op b` before it is fitted to the kind.
  Scalar fitFloat(Operator op, Scalar a, Scalar b, double result) const;
  Scalar fitInteger(Operator op, Scalar a, Scalar b, int64_t result, bool overflows) const;
  Scalar quotientOrRemainder(Operator op, Scalar a, Scalar b) const;
  Scalar shiftLeft(Scalar a, int64_t count) const;
  Scalar shiftRight(Scalar a, int64_t count) const;
  [[noreturn]] void failOverflow(Operator op, Scalar a, Scalar b) const;

  ScalarKind kind_;
  Span span_;
  bool lenient_;
};

}  // namespace skua::wgsl
