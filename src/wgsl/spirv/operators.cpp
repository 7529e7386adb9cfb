#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

struct Instructions {
  Operator op;
  spv::Op forFloat, forI32, forU32, forBool;
};

constexpr spv::Op kNone = spv::OpNop;

constexpr Instructions kInstructions[] = {
    {Operator::Negate, spv::OpFNegate, spv::OpSNegate, kNone, kNone},
    {Operator::Not, kNone, kNone, kNone, spv::OpLogicalNot},
    {Operator::Complement, kNone, spv::OpNot, spv::OpNot, kNone},
    {Operator::Add, spv::OpFAdd, spv::OpIAdd, spv::OpIAdd, kNone},
    {Operator::Subtract, spv::OpFSub, spv::OpISub, spv::OpISub, kNone},
    {Operator::Multiply, spv::OpFMul, spv::OpIMul, spv::OpIMul, kNone},
    {Operator::Divide, spv::OpFDiv, spv::OpSDiv, spv::OpUDiv, kNone},
    {Operator::Remainder, spv::OpFRem, spv::OpSRem, spv::OpUMod, kNone},
    {Operator::And, kNone, spv::OpBitwiseAnd, spv::OpBitwiseAnd, spv::OpLogicalAnd},
    {Operator::Or, kNone, spv::OpBitwiseOr, spv::OpBitwiseOr, spv::OpLogicalOr},
    {Operator::Xor, kNone, spv::OpBitwiseXor, spv::OpBitwiseXor, kNone},
    {Operator::ShiftLeft, kNone, spv::OpShiftLeftLogical, spv::OpShiftLeftLogical, kNone},
    {Operator::ShiftRight, kNone, spv::OpShiftRightArithmetic, spv::OpShiftRightLogical, kNone},
    {Operator::Equal, spv::OpFOrdEqual, spv::OpIEqual, spv::OpIEqual, spv::OpLogicalEqual},
    {Operator::NotEqual, spv::OpFUnordNotEqual, spv::OpINotEqual, spv::OpINotEqual,
     spv::OpLogicalNotEqual},
    {Operator::Less, spv::OpFOrdLessThan, spv::OpSLessThan, spv::OpULessThan, kNone},
    {Operator::LessEqual, spv::OpFOrdLessThanEqual, spv::OpSLessThanEqual, spv::OpULessThanEqual,
     kNone},
    {Operator::Greater, spv::OpFOrdGreaterThan, spv::OpSGreaterThan, spv::OpUGreaterThan, kNone},
    {Operator::GreaterEqual, spv::OpFOrdGreaterThanEqual, spv::OpSGreaterThanEqual,
     spv::OpUGreaterThanEqual, kNone},
};

spv::Op instructionFor(Operator op, ScalarKind kind) {
  for (const Instructions& row : kInstructions) {
    if (row.op != op) continue;
    if (kind == ScalarKind::Bool) return row.forBool;
    return byKind(kind, row.forFloat, row.forI32, row.forU32);
  }
  return kNone;
}

// Dividing by zero, or the most negative i32 by -1, gives the same as dividing by 1.
Value safeDivisor(Code& code, Value left, Value right, const OperandRanges& ranges) {
  const auto equals = [&](Value value, double number) {
    return code.compare(spv::OpIEqual, value, code.number(value.type, number));
  };
  Value undefined;
  if (ranges.right.contains(0)) undefined = equals(right, 0);
  if (ranges.right.contains(-1) && ranges.left.contains(INT32_MIN)) {
    const Value isMinimum = equals(left, INT32_MIN);
    const Value overflows = code.compare(spv::OpLogicalAnd, isMinimum, equals(right, -1));
    undefined = undefined.id ? code.compare(spv::OpLogicalOr, undefined, overflows) : overflows;
  }
  return undefined.id ? code.select(undefined, code.number(right.type, 1), right) : right;
}

Value integerDivision(Code& code, Operator op, Value left, Value right,
                      const OperandRanges& ranges) {
  const Type* type = left.type;
  const Value divisor = safeDivisor(code, left, right, ranges);
  if (op == Operator::Remainder && (ranges.left.min < 0 || ranges.right.min < 0)) {
    // Vulkan leaves OpSRem undefined for negative operands.
    const Value quotient = code.op(spv::OpSDiv, type, {left, divisor});
    return code.op(spv::OpISub, type, {left, code.op(spv::OpIMul, type, {quotient, divisor})});
  }
  return code.op(instructionFor(op, type->scalar), type, {left, divisor});
}

Value matrixArithmetic(Code& code, Operator op, const Type* type, Value left, Value right) {
  if (op != Operator::Multiply) {
    return code.generate(type, [&](uint32_t column) {
      return code.op(instructionFor(op, type->scalar), type->element,
                     {code.extract(left, column), code.extract(right, column)});
    });
  }
  if (left.type->is(TypeKind::Scalar)) std::swap(left, right);
  spv::Op product = spv::OpMatrixTimesMatrix;
  if (left.type->is(TypeKind::Vector)) product = spv::OpVectorTimesMatrix;
  if (right.type->is(TypeKind::Vector)) product = spv::OpMatrixTimesVector;
  if (right.type->is(TypeKind::Scalar)) product = spv::OpMatrixTimesScalar;
  return code.op(product, type, {left, right});
}

// Saturates at the integers nearest the limits that the float type also holds.
Value floatToInteger(Code& code, Value value, const Type* type) {
  const bool isSigned = type->scalar == ScalarKind::I32;
  double low = isSigned ? -0x1p31 : 0;
  double high = isSigned ? 0x1p31 - 0x1p7 : 0x1p32 - 0x1p8;
  if (value.type->scalar == ScalarKind::F16) {
    high = 65504;
    low = isSigned ? -high : 0;
  }
  const Value clamped =
      code.glsl(GLSLstd450NClamp, value.type,
                {value, code.number(value.type, low), code.number(value.type, high)});
  return code.op(isSigned ? spv::OpConvertFToS : spv::OpConvertFToU, type, {clamped});
}

}  // namespace

bool isGuarded(Operator op, const Type& type) {
  return isInteger(type.scalar) && (isDivision(op) || isShift(op));
}

Value unary(Code& code, Operator op, Value operand) {
  return code.op(instructionFor(op, operand.type->scalar), operand.type, {operand});
}

Value binary(Code& code, Operator op, const Type* type, Value left, Value right,
             const OperandRanges& ranges) {
  if (left.type->is(TypeKind::Matrix) || right.type->is(TypeKind::Matrix)) {
    return matrixArithmetic(code, op, type, left, right);
  }
  left = code.splat(left, type);
  right = code.splat(right, type);
  if (isInteger(type->scalar) && isDivision(op)) {
    return integerDivision(code, op, left, right, ranges);
  }
  if (isShift(op) && ranges.right.max > 31) {
    right = code.op(spv::OpBitwiseAnd, right.type, {right, code.number(right.type, 31)});
  }
  return code.op(instructionFor(op, left.type->scalar), type, {left, right});
}

Value convert(Code& code, Value value, const Type* type) {
  if (value.type == type) return value;
  if (type->is(TypeKind::Matrix)) {
    return code.generate(type, [&](uint32_t column) {
      return convert(code, code.extract(value, column), type->element);
    });
  }
  const ScalarKind from = value.type->scalar;
  if (from == ScalarKind::Bool) return code.select(value, code.number(type, 1), code.zero(type));
  if (type->scalar == ScalarKind::Bool) {
    return code.compare(instructionFor(Operator::NotEqual, from), value, code.zero(value.type));
  }
  if (isFloat(type->scalar)) {
    const spv::Op op = byKind(from, spv::OpFConvert, spv::OpConvertSToF, spv::OpConvertUToF);
    return code.op(op, type, {value});
  }
  return isFloat(from) ? floatToInteger(code, value, type) : code.bitcast(value, type);
}

Value construct(Code& code, const Type* type, std::span<const Value> operands) {
  if (operands.empty()) return code.zero(type);
  if (type->isFlat() && operands.size() == 1) {
    const Value only = operands[0];
    return only.type->rows == type->rows ? convert(code, only, type) : code.splat(only, type);
  }
  if (type->is(TypeKind::Matrix) && operands[0].type->is(TypeKind::Scalar)) {
    return code.generate(type, [&](uint32_t column) {
      return construct(code, type->element,
                       operands.subspan(size_t{column} * type->rows, type->rows));
    });
  }
  return code.construct(type, Words(operands.begin(), operands.end()));
}

}  // namespace skua::wgsl::spirv
