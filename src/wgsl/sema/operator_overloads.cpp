// The types that each operator takes and gives (WGSL, "Logical Expressions", "Arithmetic
// Expressions", "Comparison Expressions" and "Bit Expressions").

#include "wgsl/diagnostics.h"
#include "wgsl/sema/overloads.h"

namespace skua::wgsl {
namespace {

constexpr size_t kLongestHintedOperand = 40;

bool sameShape(const Type& a, const Type& b) { return a.rows == b.rows && a.columns == b.columns; }

const Type* linearProduct(const Type& left, const Type& right) {
  if (left.is(TypeKind::Vector)) {
    return left.rows == right.rows ? vectorType(left.scalar, right.columns) : nullptr;
  }
  return left.columns == right.rows ? matrixType(left.scalar, right.columns, left.rows) : nullptr;
}

const Type* arithmeticResult(Operator op, const Type& left, const Type& right) {
  if (left.hasBool) return nullptr;
  const bool hasMatrix = left.is(TypeKind::Matrix) || right.is(TypeKind::Matrix);
  if (hasMatrix && op != Operator::Multiply) {
    return (op == Operator::Add || op == Operator::Subtract) && &left == &right ? &left : nullptr;
  }
  if (left.is(TypeKind::Scalar)) return &right;
  if (right.is(TypeKind::Scalar)) return &left;
  if (hasMatrix) return linearProduct(left, right);
  return &left == &right ? &left : nullptr;
}

// Both types have the same scalar kind.
const Type* binaryResult(Operator op, const Type& left, const Type& right) {
  const bool match = &left == &right && left.isScalarOrVector();
  const Type* bools = vectorType(ScalarKind::Bool, left.rows);
  switch (rowOf(op).group) {
    case OperatorGroup::Arithmetic: return arithmeticResult(op, left, right);
    case OperatorGroup::Bitwise: {
      const bool fits = isInteger(left.scalar) || (left.hasBool && op != Operator::Xor);
      return match && fits ? &left : nullptr;
    }
    case OperatorGroup::Equality: return match ? bools : nullptr;
    case OperatorGroup::Ordering: return match && !left.hasBool ? bools : nullptr;
    case OperatorGroup::ShortCircuit:
      return match && &left == scalarType(ScalarKind::Bool) ? &left : nullptr;
    case OperatorGroup::Shift:  // Its operands differ in kind: see resolveShift.
    case OperatorGroup::None:
    case OperatorGroup::Unary: break;
  }
  failUnreachable();
}

Signature resolveShift(const Expr& left, const Expr& right) {
  const Type& type = *left.type;
  if (!isInteger(type.scalar) || !sameShape(type, *right.type) ||
      !converts(right.type->scalar, ScalarKind::U32)) {
    return {};
  }
  const ScalarKind kind = right.phase == Phase::Const ? type.scalar : concrete(type.scalar);
  const Type* result = vectorType(kind, type.rows);
  return {{result, vectorType(ScalarKind::U32, type.rows)}, result};
}

// What the operator does take, where converting an operand would not help.
std::string operandRule(Operator op, const Type& a, const Type& b) {
  if (isShortCircuit(op)) return "\nboth must be 'bool'; '&' and '|' take vectors of 'bool' too";
  if (op == Operator::Xor) return "\nboth must have one integer type; for 'bool', use '!='";
  if (op == Operator::And || op == Operator::Or) {
    return "\nboth must have one integer or 'bool' type";
  }
  const bool hasMatrix = a.is(TypeKind::Matrix) || b.is(TypeKind::Matrix);
  if (hasMatrix && op != Operator::Multiply) {
    return "\nmatrices can only be multiplied, or added to or subtracted from their like";
  }
  if (a.hasBool || b.hasBool) return "\n'bool' is not a number; convert it, as with u32(...)";
  if (hasMatrix) {
    return format("\nthe left has {} columns, so the right needs as many rows, not {}",
                  a.is(TypeKind::Matrix) ? +a.columns : +a.rows, +b.rows);
  }
  return isComparison(op) ? "\nboth must be scalars, or vectors of one width"
                          : "\ntwo vectors must have one width";
}

std::string conversionHint(Operator op, const Expr& left, const Expr& right,
                           std::string_view source) {
  const Type& a = *left.type;
  const Type& b = *right.type;
  if (a.is(TypeKind::Pointer) || b.is(TypeKind::Pointer))
    return "\nread through a pointer with '*'";
  if (!a.isBasic() || !b.isBasic()) return "\noperators take only scalars, vectors and matrices";
  if (isShift(op))
    return format("\nthe left must be an integer, and the right '{}'",
                  *vectorType(ScalarKind::U32, a.rows));
  const bool haveOneKind = converts(a.scalar, b.scalar) || converts(b.scalar, a.scalar);
  if (haveOneKind || a.hasBool || b.hasBool || isShortCircuit(op)) return operandRule(op, a, b);
  const bool convertLeft = isFloat(b.scalar) && !isFloat(a.scalar);
  const Expr& from = convertLeft ? left : right;
  const Type* to = withScalar(from.type, concrete(convertLeft ? b.scalar : a.scalar));
  return format("\nconvert one side: {}({})", *to,
                from.span.length <= kLongestHintedOperand ? quote(source, from.span) : "...");
}

}  // namespace

const Type* resolveUnary(Operator op, const Expr& operand, Span span) {
  const Type& type = *operand.type;
  bool fits = type.hasBool;
  const char* kinds = "'bool'";
  if (op == Operator::Negate) {
    fits = isSigned(type.scalar) || isFloat(type.scalar);
    kinds = "signed integers or floats";
  } else if (op == Operator::Complement) {
    fits = isInteger(type.scalar);
    kinds = "integers";
  } else {
    SKUA_CHECK(op == Operator::Not);
  }
  if (!fits || !type.isScalarOrVector()) {
    fail(span, "cannot apply '{}' to '{}'\nit takes a scalar or vector of {}", op, type, kinds);
  }
  return &type;
}

Signature resolveBinary(Operator op, const Expr& left, const Expr& right) {
  if (!left.type->isBasic() || !right.type->isBasic()) return {};
  if (isShift(op)) return resolveShift(left, right);
  const ScalarKind kind = common(left.type->scalar, right.type->scalar);
  if (!converts(right.type->scalar, kind)) return {};
  const Type* a = withScalar(left.type, kind);
  const Type* b = withScalar(right.type, kind);
  const bool hasMatrix = a->is(TypeKind::Matrix) || b->is(TypeKind::Matrix);
  if (hasMatrix && !isFloat(kind)) return {};
  return {{a, b}, binaryResult(op, *a, *b)};
}

void failBinary(Operator op, const Expr& left, const Expr& right, Span span,
                std::string_view source) {
  std::string verb = format("apply '{}' to", op);
  if (op == Operator::Add) verb = "add";
  if (op == Operator::Multiply) verb = "multiply";
  if (isComparison(op)) verb = "compare";
  fail(span, "cannot {} '{}' and '{}'{}", verb, *left.type, *right.type,
       conversionHint(op, left, right, source));
}

}  // namespace skua::wgsl
