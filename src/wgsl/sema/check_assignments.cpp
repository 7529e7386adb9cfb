// Checks assignments (WGSL, "Assignment Statement"), with those to a swizzle.

#include <algorithm>

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

// What the expression selects a member, an element or components of, through any number of steps.
const Expr& baseOf(const Expr& expr) {
  const Expr* base = &expr;
  while (base->kind == ExprKind::Member || base->kind == ExprKind::Index ||
         base->kind == ExprKind::Swizzle) {
    base = &base->operand(0);
  }
  return *base;
}

// Whether the expression is a swizzle of a vector in memory, or is a part of such a swizzle.
bool isInSwizzledMemory(const Expr& expr) { return baseOf(expr).kind == ExprKind::Load; }

void checkNoRepeats(const Expr& target) {
  const std::span<const uint8_t> components(target.swizzle().data(), target.type->rows);
  for (const uint8_t component : components) {
    if (std::count(components.begin(), components.end(), component) == 1) continue;
    fail(target.span, "cannot assign to a swizzle that names a component twice");
  }
}

[[noreturn]] void failNotAssignable(const Expr& target) {
  const Expr& base = baseOf(target);
  if (base.kind != ExprKind::Identifier)
    fail(target.span, "cannot assign to this, as it is not in memory");
  const Variable& variable = *base.variable();
  if (variable.type->isHandle()) fail(target.span, "cannot assign to a texture or sampler");
  if (variable.type->is(TypeKind::Pointer)) {
    fail(target.span, "cannot assign to the pointer '{}'\nassign through it with *{}",
         variable.name, variable.name);
  }
  failWithNote(target.span, variable.span, "it is declared here, and only a 'var' can change",
               "cannot assign to '{}', which is {}{}", variable.name, describe(variable),
               variable.kind == VariableKind::Parameter
                   ? "\ncopy it to a 'var', or take a pointer to change the caller's variable"
                   : "");
}

[[noreturn]] void failReadOnly(const Expr& target) {
  const Variable& root = *rootOf(target);
  failWithNote(
      target.span, root.span, "it is declared here",
      "cannot assign to '{}', which is read-only\n{}", root.name,
      target.space == AddressSpace::Storage
          ? "storage is 'read' by default; give it the access mode 'read_write'"
          : format("a shader never writes the {} address space; use var<storage, read_write>",
                   target.space));
}

void checkTarget(const Expr& target) {
  if (!target.isReference) failNotAssignable(target);
  if (target.access != Access::ReadWrite) failReadOnly(target);
  if (target.kind == ExprKind::Swizzle) checkNoRepeats(target);
  const Type& type = *target.type;
  if (type.is(TypeKind::Atomic)) {
    fail(target.span, "cannot assign to '{}'\nuse atomicStore(&..., value), atomicAdd or the like",
         type);
  }
  if (!type.isConstructible) {
    fail(target.span, "cannot assign to '{}' as a whole{}", type, whyNotConstructible(type));
  }
}

}  // namespace

// Checking has made `target` a value, by a Load under its first swizzle. This makes it a reference
// with the vector itself as its operand: `v.zyx.xy` becomes `v.zy`, and `v.zy.x` becomes `v.z`.
void Checker::referThroughSwizzles(Expr& target) {
  Expr& inner = *target.operands()[0];
  if (inner.kind != ExprKind::Load) {
    referThroughSwizzles(inner);
    if (target.kind == ExprKind::Index) {
      target.operands()[1] = componentAt(inner, target.operands()[1]);
    } else if (target.kind == ExprKind::Member) {
      target.setMember(inner.swizzle()[target.member()]);
    } else {
      Expr::Swizzle components = target.swizzle();
      for (uint8_t& component : components) component = inner.swizzle()[component];
      target.setSwizzle(components);
    }
  }
  const Expr& vector = *(target.operands()[0] = inner.operands()[0]);
  target.isReference = true;
  target.space = vector.space;
  target.access = vector.access;
}

// An expression for the number of the vector's component that `swizzle[index]` is.
Expr* Checker::componentAt(const Expr& swizzle, Expr* index) {
  Expr* indices = program_.arena.make<Expr>();
  indices->span = swizzle.span;
  indices->phase = Phase::Const;
  indices->value = evaluator_.indicesOf(swizzle);
  indices->type = indices->value->type;

  Expr* component = wrap(ExprKind::Index, index);
  const std::array<Expr*, 2> operands = {indices, index};
  component->operandList = program_.arena.copy(operands.data(), operands.size()).data();
  component->operandCount = operands.size();
  component->type = indices->type->element;
  fold(*component);
  return component;
}

void Checker::checkAssignment(AssignStmt& stmt) {
  Expr& target = *stmt.target;
  check(target);
  if (isInSwizzledMemory(target)) {
    if (stmt.isIncrement) {
      fail(stmt.span, "'{0}{0}' cannot be applied through a swizzle\nwrite '{0}= 1'", stmt.op);
    }
    referThroughSwizzles(target);
  }
  checkTarget(target);
  Expr& source = checkValue(stmt.value);
  if (stmt.op == Operator::None) {
    require(source, target.type, "the assigned value");
  } else {
    if (stmt.isIncrement && !target.type->isIntegerScalar()) {
      fail(stmt.span, "'{0}{0}' needs an integer scalar, not '{1}'", stmt.op, *target.type);
    }
    const Signature signature = resolveBinary(stmt.op, target, source);
    if (!signature.result) failBinary(stmt.op, target, source, stmt.span, program_.source);
    if (signature.result != target.type) {
      fail(stmt.span, "the result is '{}', which cannot be assigned to '{}'", *signature.result,
           *target.type);
    }
    convert(source, signature.parameters[1]);
    evaluator_.checkRightOperand(stmt.op, *target.type, source);
    noteAccess(target, false);
  }
  stableLoads_.endExpressions();
  noteVisibleAccess(target, true);
}

void Checker::checkPhonyAssignment(Expr*& source) {
  check(*source);
  if (!source->type) failVoid(*source);
  if (!source->isReference || source->type->isBasic() || !source->type->isConstructible)
    return load(source);
  // Nothing needs the value, which may be too large to load. Its address has the same effects.
  noteAccess(*source, false);
  source = wrap(ExprKind::AddressOf, source);
  checkAddressOf(*source);
}

}  // namespace skua::wgsl
