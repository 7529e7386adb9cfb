// Checks calls to value constructors (WGSL, "Constructor Built-in Functions").

#include <algorithm>

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

// Whether the operands are parts that fill a vector or matrix, whatever their scalar kinds.
bool partsFill(const Expr& call, const Type& type) {
  uint32_t components = 0;
  for (const Expr* operand : call.operands()) {
    const Type& part = *operand->type;
    if (!part.isScalarOrVector()) return false;
    const bool isLikeFirst = part.rows == call.operand(0).type->rows;
    if (type.is(TypeKind::Matrix) && !(isLikeFirst && (part.rows == 1 || part.rows == type.rows)))
      return false;
    components += part.rows;
  }
  return components == type.components() || (components == 1 && type.is(TypeKind::Vector));
}

}  // namespace

// The type that `vec3(...)`, `mat2x2(...)` or `array(...)` makes.
const Type* Checker::inferConstructedType(const Expr& call, Predeclared generator) {
  const Type* shape =
      generator.kind == Predeclared::Kind::Array ? nullptr : kBasicTypes + generator.index;
  if (call.operandCount == 0 && !(shape && shape->is(TypeKind::Vector))) {
    fail(call.span, "'{}' needs arguments or a template list", call.callee()->name()->text);
  }
  if (shape) {
    ScalarKind kind =
        shape->is(TypeKind::Matrix) ? ScalarKind::AbstractFloat : ScalarKind::AbstractInt;
    if (shape->is(TypeKind::Vector) && call.operandCount > 0) kind = call.operand(0).type->scalar;
    for (const Expr* operand : call.operands()) kind = common(kind, operand->type->scalar);
    return types_.withScalar(shape, kind);
  }
  const Type* element = call.operand(0).type;
  for (const Expr* operand : call.operands()) {
    if (types_.canConvert(element, operand->type)) element = operand->type;
  }
  if (!element->isConstructible)
    fail(call.span, "'{}' cannot be an element of an array{}", *element,
         whyNotConstructible(*element));
  return types_.array(element, call.operandCount, call.span);
}

void Checker::checkConstructor(Expr& call, const Type& type) {
  if (!type.isConstructible)
    fail(call.span, "a value of type '{}' cannot be constructed{}", type,
         whyNotConstructible(type));
  if (type.size > kMaxValueBytes) checkLargeConstructor(call, type);
  if (type.is(TypeKind::SubgroupMatrix) || (type.hasSubgroupMatrix && call.operandCount == 0)) {
    return checkMatrixConstructor(call, type);
  }
  if (call.operandCount > 0 && type.isBasic()) {
    checkBasicConstructor(call, type);
  } else if (call.operandCount > 0) {
    checkAggregateConstructor(call, type);
  }
  call.kind = ExprKind::Construct;
  call.type = &type;
  fold(call);
}

void Checker::checkAggregateConstructor(Expr& call, const Type& type) {
  const bool isStruct = type.is(TypeKind::Struct);
  if (call.operandCount != type.partCount()) {
    std::string hint =
        format("\ngive one for each {}, or none for zeros", isStruct ? "member" : "element");
    if (call.operandCount < type.members.size()) {
      hint +=
          format("\nthe first member without one is '{}'", type.members[call.operandCount].name);
    }
    failArgumentCount(call, toText(type), type.partCount(), hint);
  }
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    if (tryConvert(*call.operands()[i], type.part(i))) continue;
    failWrongType(call.operand(i), *type.part(i),
                  isStruct ? format("as '{}.{}', this member", type, type.members[i].name)
                           : format("in '{}', this element", type));
  }
}

void Checker::checkLargeConstructor(const Expr& call, const Type& type) {
  const auto parts = call.operands();
  const auto isConstant = [](const Expr* part) { return part->phase == Phase::Const; };
  if (parts.empty() || !std::all_of(parts.begin(), parts.end(), isConstant)) {
    checkValueSize(type, call.span);
  } else if (type.size > kMaxConstantBytes) {
    fail(call.span, "this constant takes {} bytes; the limit is {}", type.size, kMaxConstantBytes);
  }
}

void Checker::checkBasicConstructor(Expr& call, const Type& type) {
  const Type& first = *call.operand(0).type;
  const bool isSameShape =
      first.kind == type.kind && first.rows == type.rows && first.columns == type.columns;
  if (call.operandCount == 1 && isSameShape) return;
  if (!partsFill(call, type)) {
    const char* rule = type.is(TypeKind::Vector)
                           ? "one scalar, or scalars and vectors that add up to its width"
                           : "all of its columns or all of its components";
    failArguments(call, toText(type),
                  format("\nit takes {}", type.is(TypeKind::Scalar) ? "one scalar" : rule));
  }
  for (Expr* operand : call.operands()) {
    require(*operand, vectorType(type.scalar, operand->type->rows), "this part");
  }
}

void Checker::checkMatrixConstructor(Expr& call, const Type& type) {
  if (call.operandCount > 1) {
    failArgumentCount(call, toText(type), 1, "\ngive the value of every component, or none for 0");
  }
  if (call.operandCount == 1) require(*call.operands()[0], scalarType(type.scalar), "this value");
  call.kind = ExprKind::BuiltinCall;
  call.builtin = Builtin::SubgroupMatrixFill;
  call.type = &type;
  checkBuiltinUse(call, call.span);
}

}  // namespace skua::wgsl
