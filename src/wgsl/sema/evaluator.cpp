#include "wgsl/sema/evaluator.h"

#include <algorithm>
#include <bit>

#include "wgsl/diagnostics.h"

namespace skua::wgsl {
namespace {

// All bits clear is zero for every kind, and no basic type has more components than this.
constexpr std::array<Scalar, 16> kZeros = {};

}  // namespace

Evaluator::BasicConstant Evaluator::makeBasic(const Type& type) {
  const BasicConstant made = {arena_.make<Constant>(&type),
                              arena_.allocate<Scalar>(type.components())};
  made.constant->components = made.components;
  return made;
}

Constant* Evaluator::makeComposite(const Type& type, const Constant* const* elements) {
  Constant* constant = arena_.make<Constant>(&type);
  constant->elements = elements;
  return constant;
}

const Constant* Evaluator::scalar(const Type& type, Scalar value) {
  const BasicConstant result = makeBasic(type);
  result.components[0] = value;
  return result.constant;
}

const Constant* Evaluator::indicesOf(const Expr& swizzle) {
  const BasicConstant result = makeBasic(*withScalar(swizzle.type, ScalarKind::U32));
  for (uint32_t i = 0; i < swizzle.type->rows; ++i) result.components[i].i = swizzle.swizzle()[i];
  return result.constant;
}

const Constant* Evaluator::zero(const Type& type) {
  if (!type.isBasic()) return makeComposite(type, nullptr);
  Constant* constant = arena_.make<Constant>(&type);
  constant->components = kZeros.data();
  return constant;
}

const Constant* Evaluator::element(const Constant& composite, uint32_t index, const Type& type) {
  if (!composite.type->isBasic())
    return composite.elements ? composite.elements[index] : zero(type);
  Constant* part = arena_.make<Constant>(&type);
  part->components = composite.components + size_t{index} * type.components();
  return part;
}

const Constant* Evaluator::convert(const Constant& value, const Type& type, Span span) {
  if (value.type == &type) return &value;
  if (!value.type->isAbstract) return convertComponents(value, type, span);
  // Remembering the result keeps the cost linear when arrays share elements or are used often.
  for (const Constant* made = value.converted; made; made = made->converted) {
    if (made->type == &type) return made;
  }
  Constant* result =
      type.isBasic() ? convertComponents(value, type, span) : convertParts(value, type, span);
  // While a shader is specialised, other threads may be reading the module's constants. An abstract
  // number that joined the list would take the others for its own conversions, which may differ.
  const bool isRemembered = !overrides_ && !(type.isBasic() && type.isAbstract);
  if (isRemembered) result->converted = std::exchange(value.converted, result);
  return result;
}

Constant* Evaluator::convertComponents(const Constant& value, const Type& type, Span span) {
  const Arithmetic math = arithmetic(type, span);
  const BasicConstant result = makeBasic(type);
  for (uint32_t i = 0; i < type.components(); ++i) {
    result.components[i] = math.convert(value.components[i], value.type->scalar);
  }
  return result.constant;
}

Constant* Evaluator::convertParts(const Constant& value, const Type& type, Span span) {
  const std::span<const Constant*> elements = arena_.array<const Constant*>(type.partCount());
  for (uint32_t i = 0; i < elements.size(); ++i) {
    elements[i] = convert(*value.elements[i], *type.part(i), span);
  }
  return makeComposite(type, elements.data());
}

void Evaluator::checkKnownOperands(const Expr& expr) const {
  if (expr.kind == ExprKind::Binary) {
    checkRightOperand(expr.op, *expr.operand(0).type, expr.operand(1));
  } else if (expr.kind == ExprKind::Index) {
    checkIndex(expr);
  } else if (expr.kind == ExprKind::BuiltinCall) {
    checkBuiltinArguments(expr);
  }
}

void Evaluator::checkRightOperand(Operator op, const Type& left, const Expr& right) const {
  const bool divides = isDivision(op);
  const bool shifts = isShift(op);
  const Constant* value = (divides || shifts) && isInteger(left.scalar) ? known(right) : nullptr;
  if (!value) return;
  for (const Scalar amount : std::span(value->components, right.type->components())) {
    if (divides && amount.i == 0) fail(right.span, "division by zero");
    if (shifts && !left.isAbstract && amount.i >= bitWidth(left.scalar)) {
      fail(right.span, "cannot shift by {}: '{}' has {} bits", amount.i, left.scalar,
           bitWidth(left.scalar));
    }
  }
}

void Evaluator::checkIndex(const Expr& expr) const {
  const Constant* value = known(expr.operand(1));
  if (!value) return;
  const Type& type = *expr.operand(0).type;
  const Scalar index = value->components[0];
  const uint32_t count = overrides_ ? overrides_->count(type) : type.count;
  if (isSigned(value->type->scalar) && index.i < 0) {
    fail(expr.operand(1).span, "the index {} is negative", index.i);
  }
  if (count != 0 && bitsOf(index) >= count) {
    fail(expr.operand(1).span, "the index {} is out of bounds: the last of '{}' is {}",
         bitsOf(index), type, count - 1);
  }
}

void Evaluator::checkSizes(const Function& function) const {
  const auto valueOf = [&](const Expr* size) {
    return size && known(*size) ? known(*size)->components[0].i : 1;
  };
  for (const Expr* size : function.workgroupSize) {
    if (valueOf(size) < 1)
      fail(size->span, "a workgroup size must be positive, not {}", valueOf(size));
  }
  const int64_t subgroupSize = valueOf(function.subgroupSize);
  if (subgroupSize < 1 || !std::has_single_bit(static_cast<uint64_t>(subgroupSize))) {
    fail(function.subgroupSize->span, "a subgroup size must be a power of two, not {}",
         subgroupSize);
  }
}

uint32_t Evaluator::arrayLength(const Expr& count) const {
  const int64_t length = known(count)->components[0].i;
  if (length < 1) fail(count.span, "an array's length must be positive, not {}", length);
  return static_cast<uint32_t>(length);
}

const Constant* Evaluator::shortCircuit(const Expr& expr) const {
  const Constant* left = known(expr.operand(0));
  return left && (left->components[0].i != 0) == (expr.op == Operator::LogicalOr) ? left : nullptr;
}

const Constant* Evaluator::evaluate(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::Construct: return construct(expr);
    case ExprKind::BuiltinCall: return builtin(expr);
    case ExprKind::Unary: return unary(expr);
    case ExprKind::Binary: return binary(expr);
    case ExprKind::Swizzle: return swizzle(expr);
    case ExprKind::Member: return element(*known(expr.operand(0)), expr.member(), *expr.type);
    case ExprKind::Index: {
      const auto index = static_cast<uint32_t>(known(expr.operand(1))->components[0].i);
      return element(*known(expr.operand(0)), index, *expr.type);
    }
    // A literal or a name has its value without evaluation, and the others are never constant.
    case ExprKind::Literal:
    case ExprKind::Identifier:
    case ExprKind::Load:
    case ExprKind::AddressOf:
    case ExprKind::Dereference:
    case ExprKind::Call:
    case ExprKind::Unresolved: break;
  }
  failUnreachable();
}

const Constant* Evaluator::swizzle(const Expr& expr) {
  const Scalar* vector = known(expr.operand(0))->components;
  const BasicConstant result = makeBasic(*expr.type);
  for (uint32_t i = 0; i < expr.type->rows; ++i) result.components[i] = vector[expr.swizzle()[i]];
  return result.constant;
}

const Constant* Evaluator::unary(const Expr& expr) {
  const Scalar* operand = known(expr.operand(0))->components;
  const Arithmetic math = arithmetic(*expr.type, expr.span);
  const BasicConstant result = makeBasic(*expr.type);
  for (uint32_t i = 0; i < expr.type->rows; ++i)
    result.components[i] = math.unary(expr.op, operand[i]);
  return result.constant;
}

const Constant* Evaluator::construct(const Expr& expr) {
  const Type& type = *expr.type;
  if (expr.operandCount == 0) return zero(type);
  if (!type.isBasic()) {
    const std::span<const Constant*> elements = arena_.array<const Constant*>(expr.operandCount);
    for (uint32_t i = 0; i < expr.operandCount; ++i) elements[i] = known(expr.operand(i));
    return makeComposite(type, elements.data());
  }
  if (expr.operand(0).type->components() == type.components()) {
    return convert(*known(expr.operand(0)), type, expr.span);
  }
  const BasicConstant result = makeBasic(type);
  Scalar* next = result.components;
  for (const Expr* operand : expr.operands()) {
    next = std::copy_n(known(*operand)->components, operand->type->components(), next);
  }
  std::fill(next, result.components + type.components(), result.components[0]);
  return result.constant;
}

const Constant* Evaluator::binary(const Expr& expr) {
  const Type& leftType = *expr.operand(0).type;
  const Type& rightType = *expr.operand(1).type;
  const Scalar* left = known(expr.operand(0))->components;
  const Scalar* right = known(expr.operand(1))->components;
  const bool leftIsScalar = leftType.is(TypeKind::Scalar);
  const bool rightIsScalar = rightType.is(TypeKind::Scalar);
  const bool isMatrixProduct = expr.op == Operator::Multiply && !leftIsScalar && !rightIsScalar &&
                               (leftType.is(TypeKind::Matrix) || rightType.is(TypeKind::Matrix));
  // On the left of a matrix, a vector is one row.
  const uint32_t rows = leftType.is(TypeKind::Matrix) ? leftType.rows : 1;
  const Arithmetic math = arithmetic(leftType, expr.span);
  const BasicConstant result = makeBasic(*expr.type);
  for (size_t i = 0; i < expr.type->components(); ++i) {
    result.components[i] =
        isMatrixProduct
            ? math.dot(left + i % rows, right + i / rows * rightType.rows, rightType.rows, rows)
            : math.binary(expr.op, left[leftIsScalar ? 0 : i], right[rightIsScalar ? 0 : i]);
  }
  return result.constant;
}

}  // namespace skua::wgsl
