#include "wgsl/spirv/operators.h"

#include <algorithm>

namespace skua::wgsl::spirv {

namespace {

ByClass<spv::Op> instructionsFor(Operator op) {
  constexpr spv::Op kNone = spv::OpNop;
  switch (op) {
    case Operator::Negate: return {spv::OpFNegate, spv::OpSNegate, kNone, kNone};
    case Operator::Not: return {kNone, kNone, kNone, spv::OpLogicalNot};
    case Operator::Complement: return {kNone, spv::OpNot, spv::OpNot, kNone};
    case Operator::Add: return {spv::OpFAdd, spv::OpIAdd, spv::OpIAdd, kNone};
    case Operator::Subtract: return {spv::OpFSub, spv::OpISub, spv::OpISub, kNone};
    case Operator::Multiply: return {spv::OpFMul, spv::OpIMul, spv::OpIMul, kNone};
    case Operator::Divide: return {spv::OpFDiv, spv::OpSDiv, spv::OpUDiv, kNone};
    case Operator::Remainder: return {spv::OpFRem, spv::OpSRem, spv::OpUMod, kNone};
    case Operator::And: return {kNone, spv::OpBitwiseAnd, spv::OpBitwiseAnd, spv::OpLogicalAnd};
    case Operator::Or: return {kNone, spv::OpBitwiseOr, spv::OpBitwiseOr, spv::OpLogicalOr};
    case Operator::Xor: return {kNone, spv::OpBitwiseXor, spv::OpBitwiseXor, kNone};
    case Operator::ShiftLeft:
      return {kNone, spv::OpShiftLeftLogical, spv::OpShiftLeftLogical, kNone};
    case Operator::ShiftRight:
      return {kNone, spv::OpShiftRightArithmetic, spv::OpShiftRightLogical, kNone};
    case Operator::Equal:
      return {spv::OpFOrdEqual, spv::OpIEqual, spv::OpIEqual, spv::OpLogicalEqual};
    case Operator::NotEqual:
      return {spv::OpFUnordNotEqual, spv::OpINotEqual, spv::OpINotEqual, spv::OpLogicalNotEqual};
    case Operator::Less: return {spv::OpFOrdLessThan, spv::OpSLessThan, spv::OpULessThan, kNone};
    case Operator::LessEqual:
      return {spv::OpFOrdLessThanEqual, spv::OpSLessThanEqual, spv::OpULessThanEqual, kNone};
    case Operator::Greater:
      return {spv::OpFOrdGreaterThan, spv::OpSGreaterThan, spv::OpUGreaterThan, kNone};
    case Operator::GreaterEqual:
      return {spv::OpFOrdGreaterThanEqual, spv::OpSGreaterThanEqual, spv::OpUGreaterThanEqual,
              kNone};
    case Operator::LogicalAnd:  // These two are branches: see Expressions::shortCircuit.
    case Operator::LogicalOr:
    case Operator::None: break;
  }
  failUnreachable();
}

spv::Op instructionFor(Operator op, ScalarKind kind) {
  const spv::Op instruction = instructionsFor(op)[kind];
  SKUA_CHECK(instruction != spv::OpNop);
  return instruction;
}

// Dividing by zero, or the most negative integer by -1, gives the same as dividing by 1
// (WGSL, "Arithmetic Expressions").
Value safeDivisor(Code& code, Value left, Value right, const OperandRanges& ranges) {
  const auto equals = [&](Value value, double number) {
    return code.compare(spv::OpIEqual, value, code.number(value.type, number));
  };
  Value undefined;
  if (ranges.right.contains(0)) undefined = equals(right, 0);
  const int64_t lowest = rowOf(left.type->scalar).lowest;
  if (ranges.right.contains(-1) && ranges.left.contains(Range::of(left.type->scalar).min)) {
    const Value isMinimum = equals(left, static_cast<double>(lowest));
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

// NVIDIA's driver gives a wrong low word when it converts an f32 of 2^32 or more to a u64. So this
// converts to the i64 that has the same bits. The subtraction is exact.
Value toU64(Code& code, Value inRange, const Type* type) {
  const Type* floats = inRange.type;
  const Value hasTopBit = code.op(spv::OpFOrdGreaterThanEqual, withScalar(floats, ScalarKind::Bool),
                                  {inRange, code.number(floats, 0x1p63)});
  const Value wrapped = code.op(spv::OpFSub, floats, {inRange, code.number(floats, 0x1p64)});
  const Value asSigned = code.op(spv::OpConvertFToS, withScalar(type, ScalarKind::I64),
                                 {code.select(hasTopBit, wrapped, inRange)});
  return code.bitcast(asSigned, type);
}

// Saturates at the integers nearest the limits that the float type also holds (WGSL, "Floating
// Point Conversion").
Value floatToInteger(Code& code, Value value, const Type* type) {
  const ScalarKind from = value.type->scalar;
  const double low = std::max(-largestFloat(from), static_cast<double>(rowOf(type->scalar).lowest));
  const double high = std::min(largestFloat(from), greatestConverted(from, type->scalar));
  const Value clamped =
      code.glsl(GLSLstd450NClamp, value.type,
                {value, code.number(value.type, low), code.number(value.type, high)});
  if (from == ScalarKind::F32 && type->scalar == ScalarKind::U64) return toU64(code, clamped, type);
  return code.op(isSigned(type->scalar) ? spv::OpConvertFToS : spv::OpConvertFToU, type, {clamped});
}

constexpr uint32_t kSignBit = 1U << 31;

// An f16 goes by way of f32, which holds it exactly, since a device may have no 16-bit integers.
Value withBitsChanged(Code& code, Value value, spv::Op op, uint32_t mask) {
  const Type* wide = withScalar(value.type, ScalarKind::F32);
  const Type* words = withScalar(value.type, ScalarKind::U32);
  const Value bits = code.bitcast(convert(code, value, wide), words);
  const Value changed = code.op(op, words, {bits, code.number(words, mask)});
  return convert(code, code.bitcast(changed, wide), value.type);
}

}  // namespace

bool needsRanges(Operator op, const Type& type) {
  return isInteger(type.scalar) && (isDivision(op) || isShift(op));
}

Value unary(Code& code, Operator op, Value operand) {
  return code.op(instructionFor(op, operand.type->scalar), operand.type, {operand});
}

Value flipSign(Code& code, Value value) {
  if (is64Bit(value.type->scalar)) return unary(code, Operator::Negate, value);
  return withBitsChanged(code, value, spv::OpBitwiseXor, kSignBit);
}

Value clearSign(Code& code, Value value) {
  if (is64Bit(value.type->scalar)) return code.glsl(GLSLstd450FAbs, value.type, {value});
  return withBitsChanged(code, value, spv::OpBitwiseAnd, ~kSignBit);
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
  const uint32_t longestShift = bitWidth(type->scalar) - 1;
  if (isShift(op) && ranges.right.max > longestShift) {
    right = code.op(spv::OpBitwiseAnd, right.type, {right, code.number(right.type, longestShift)});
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
    constexpr ByClass<spv::Op> kToFloat = {spv::OpFConvert, spv::OpConvertSToF, spv::OpConvertUToF};
    return code.op(kToFloat[from], type, {value});
  }
  if (isFloat(from)) return floatToInteger(code, value, type);
  if (bitWidth(from) == bitWidth(type->scalar)) return code.bitcast(value, type);
  if (isSigned(from)) return code.op(spv::OpSConvert, type, {value});
  const Type* resized = withScalar(type, is64Bit(type->scalar) ? ScalarKind::U64 : ScalarKind::U32);
  return code.bitcast(code.op(spv::OpUConvert, resized, {value}), type);
}

Value construct(Code& code, const Type* type, std::span<const Value> operands) {
  if (operands.empty()) return code.zero(type);
  if (type->isBasic() && operands.size() == 1) {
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
