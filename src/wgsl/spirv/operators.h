// WGSL's operators and conversions, with the results that WGSL defines where SPIR-V defines none.

#pragma once

#include "wgsl/spirv/code.h"
#include "wgsl/spirv/ranges.h"

namespace skua::wgsl::spirv {

// What is known of the operands of an integer division or shift, whose checks it may make needless.
struct OperandRanges {
  Range left;
  Range right;
};

// Whether `binary` looks at the ranges of its operands.
bool needsRanges(Operator op, const Type& type);

Value unary(Code& code, Operator op, Value operand);

// These two work on the sign bit of a float scalar or vector: see Options::changeSignsByBits.
// An f64 still gets the driver's own instructions.
Value flipSign(Code& code, Value value);
Value clearSign(Code& code, Value value);

// Any operator but `&&` and `||`. `type` is that of the result.
Value binary(Code& code, Operator op, const Type* type, Value left, Value right,
             const OperandRanges& ranges);

// Converts a scalar, vector or matrix to another of the same shape.
Value convert(Code& code, Value value, const Type* type);

// What ExprKind::Construct does with its operands.
Value construct(Code& code, const Type* type, std::span<const Value> operands);

}  // namespace skua::wgsl::spirv
