// Checks expressions other than calls (WGSL, "Expressions"). checker.h describes the walk.

#include <algorithm>

#include "wgsl/sema/checker.h"
#include "wgsl/suggestion.h"
#include "wgsl/syntax/lexer.h"

namespace skua::wgsl {
namespace {

// Members of a larger structure are found through a table.
constexpr size_t kLongestMemberSearch = 32;

bool isComponent(const Expr& expr) {
  return (expr.kind == ExprKind::Member || expr.kind == ExprKind::Index) &&
         expr.operand(0).type->is(TypeKind::Vector);
}

// What evaluating the node is charged to the budget. The bound is that of a product of matrices:
// two operations for each row and component.
uint64_t stepsToEvaluate(const Expr& expr) {
  const bool computes = expr.kind == ExprKind::Binary || expr.kind == ExprKind::BuiltinCall;
  if (!computes) return 1;
  const Type& first = *expr.operand(0).type;
  return uint64_t{2} * first.rows * std::max(first.components(), expr.type->components());
}

void setReference(Expr& expr, const Type* type, AddressSpace space, Access access) {
  expr.type = type;
  expr.isReference = true;
  expr.space = space;
  expr.access = access;
}

// Where the name is in `base.name`.
Span memberSpan(const Expr& access, std::string_view source) {
  return findToken(source, access.operand(0).span.end(), 1);
}

[[noreturn]] void failNoAddress(const Expr& expr) {
  const Expr& operand = expr.operand(0);
  if (operand.type->isHandle()) {
    fail(expr.span, "cannot take the address of a texture or sampler\npass it as it is");
  }
  fail(expr.span, "cannot take the address of a value\n{}only a 'var' and its parts have addresses",
       operand.kind == ExprKind::Identifier
           ? format("'{}' is {}, and ", operand.variable()->name, describe(*operand.variable()))
           : "");
}

std::string listMembers(const Type& type) {
  constexpr size_t kMostListed = 12;
  if (!type.is(TypeKind::Struct)) {
    return type.is(TypeKind::Array) || type.is(TypeKind::Matrix)
               ? "\nits parts are reached by an index, as in [0]"
               : "\nonly structures and vectors have members";
  }
  std::string list;
  for (const Member& member : type.members.first(std::min(type.members.size(), kMostListed))) {
    list += format("{}{}", list.empty() ? "\nits members are " : ", ", member.name);
  }
  return list + (type.members.size() > kMostListed ? ", ..." : "");
}

}  // namespace

void Checker::check(Expr& expr) {
  if (expr.kind == ExprKind::Literal) return;
  for (const Fault fault : kAll<Fault>) {
    expr.ignoredFaults |= (severities_[rowOf(fault).rule] == Severity::Off) << numberOf(fault);
  }
  if (expr.kind == ExprKind::Identifier || expr.kind == ExprKind::Unresolved)
    return checkIdentifier(expr);
  if (isShortCircuit(expr.op)) return checkShortCircuit(expr);
  for (Expr* operand : expr.operands()) {
    check(*operand);
    if (!operand->type) failVoid(*operand);
  }
  expr.kind == ExprKind::Call ? checkCall(expr) : checkOperation(expr);
}

Expr& Checker::checkValue(Expr*& link) {
  check(*link);
  if (!link->type) failVoid(*link);
  load(link);
  return *link;
}

void Checker::failVoid(const Expr& call) {
  fail(call.span, "'{}' does not return a value",
       call.kind == ExprKind::Call ? call.function()->name : toText(call.builtin));
}

bool Checker::tryConvert(Expr& expr, const Type* type) {
  if (!types_.canConvert(expr.type, type)) return false;
  convert(expr, type);
  return true;
}

void Checker::require(Expr& expr, const Type* type, const char* role) {
  if (!tryConvert(expr, type)) failWrongType(expr, *type, role);
}

void failWrongType(const Expr& expr, const Type& type, std::string_view role) {
  fail(expr.span, "{} must be '{}', not '{}'{}", role, type, *expr.type, howToConvert(expr, type));
}

void Checker::materialize(Expr& expr, const Type* type) {
  SKUA_CHECK(expr.type->isAbstract && expr.phase == Phase::Const);
  expr.value = isEvaluated_ ? evaluator_.convert(*expr.value, *type, expr.span) : nullptr;
  expr.type = type;
}

// Makes a node of the given kind above `operand`.
Expr* Checker::wrap(ExprKind kind, Expr* operand) {
  Expr* expr = program_.arena.make<Expr>();
  expr->kind = kind;
  expr->span = operand->span;
  expr->ignoredFaults = operand->ignoredFaults;
  expr->operandList = program_.arena.make<Expr*>(operand);
  expr->operandCount = 1;
  return expr;
}

void Checker::insertLoad(Expr*& link) {
  const Type& type = *link->type;
  if (!type.isConstructible) {
    fail(link->span, "'{}' cannot be used as a value{}\n{}", type, whyNotConstructible(type),
         type.is(TypeKind::Atomic) ? "use atomicLoad(&...)"
                                   : "use a part of it, or a pointer to it");
  }
  if (!type.isBasic()) checkValueSize(type, link->span);
  noteAccess(*link, false);
  link = wrap(ExprKind::Load, link);
  link->type = &type;
  if (isLarge(type)) stableLoads_.load(*link);
}

// Finishes a node whose value depends on its operands alone. The node gets the latest phase among
// them, and its value if that phase is Const.
void Checker::fold(Expr& expr) {
  expr.phase = Phase::Const;
  for (const Expr* operand : expr.operands()) expr.phase = later(expr.phase, operand->phase);
  if (expr.phase == Phase::Override) expr.setOverrideIndex(program_.overrideExprCount++);
  if (!isEvaluated_) return;
  if (expr.phase != Phase::Runtime) analysis_.budget.spend(stepsToEvaluate(expr), expr.span);
  evaluator_.checkKnownOperands(expr);
  if (expr.phase == Phase::Const) expr.value = evaluator_.evaluate(expr);
}

void Checker::checkIdentifier(Expr& expr) {
  if (expr.kind == ExprKind::Unresolved) {
    const Declaration* global = expr.name()->global;
    if (!global || !global->variable) failNotA(expr, "a value");
    if (expr.operandCount != 0) failTemplateArguments(expr.span, expr.name()->text);
    expr.kind = ExprKind::Identifier;
    expr.setVariable(global->variable);
  }
  const Variable& variable = *expr.variable();
  expr.type = variable.type;
  if (variable.kind == VariableKind::Const) {
    expr.phase = Phase::Const;
    expr.value = variable.initializer->value;
  } else if (variable.kind == VariableKind::Override) {
    expr.phase = Phase::Override;
    expr.setOverrideIndex(program_.overrideExprCount++);
  } else if (!function_) {
    fail(
        expr.span,
        "the variable '{}' can be used only inside a function\n"
        "what is at module scope is settled before the shader runs; use a 'const' or an 'override'",
        variable.name);
  } else if (variable.type->isHandle()) {
    if (isOtherName(variable)) expr.setVariable(variable.initializer->variable());
  } else if (variable.kind == VariableKind::Var) {
    setReference(expr, variable.type, variable.space, variable.access);
  } else if (isLarge(*variable.type)) {
    stableLoads_.use(variable);
  }
}

void Checker::checkShortCircuit(Expr& expr) {
  const Expr& left = checkValue(expr.operands()[0]);
  const bool isBool = left.type == scalarType(ScalarKind::Bool);
  const Constant* decided = isBool && isEvaluated_ ? evaluator_.shortCircuit(expr) : nullptr;
  const bool wasEvaluated = std::exchange(isEvaluated_, isEvaluated_ && !decided);
  checkValue(expr.operands()[1]);
  checkBinary(expr);
  isEvaluated_ = wasEvaluated;
  if (decided) expr.value = decided;
}

void Checker::checkOperation(Expr& expr) {
  switch (expr.kind) {
    case ExprKind::Binary: return checkBinary(expr);
    case ExprKind::Member: return checkMemberAccess(expr);
    case ExprKind::Index: return checkIndex(expr);
    case ExprKind::AddressOf: return checkAddressOf(expr);
    case ExprKind::Dereference: load(expr.operands()[0]); return checkDereference(expr);
    case ExprKind::Unary:
      load(expr.operands()[0]);
      expr.type = resolveUnary(expr.op, expr.operand(0), expr.span);
      return fold(expr);
    // `check` deals with the first four, and only the checker makes the others.
    case ExprKind::Literal:
    case ExprKind::Identifier:
    case ExprKind::Unresolved:
    case ExprKind::Call:
    case ExprKind::Load:
    case ExprKind::Swizzle:
    case ExprKind::Construct:
    case ExprKind::BuiltinCall: failUnreachable();
  }
}

void Checker::checkBinary(Expr& expr) {
  for (Expr*& operand : expr.operands()) load(operand);
  Expr& left = *expr.operands()[0];
  Expr& right = *expr.operands()[1];
  const Signature signature = resolveBinary(expr.op, left, right);
  if (!signature.result) {
    failBinary(expr.op, left, right, findToken(program_.source, left.span.end()), program_.source);
  }
  convert(left, signature.parameters[0]);
  convert(right, signature.parameters[1]);
  expr.type = signature.result;
  fold(expr);
}

// WGSL, "Address-Of Expression".
void Checker::checkAddressOf(Expr& expr) {
  const Expr& operand = expr.operand(0);
  if (!operand.isReference) failNoAddress(expr);
  if (isComponent(operand)) {
    fail(expr.span,
         "cannot take the address of a vector's component\n"
         "point to the whole vector, or copy the component to a 'var'");
  }
  expr.type = types_.pointer(operand.space, operand.type, operand.access);
  rootOf(*expr.operands()[0])->hasHiddenWrites = true;
}

void Checker::checkDereference(Expr& expr) {
  const Type& type = *expr.operand(0).type;
  if (!type.is(TypeKind::Pointer))
    fail(expr.span, "cannot dereference '{}', which is not a pointer", type);
  setReference(expr, type.element, type.space, type.access);
}

// Returns the base of `base.name` or `base[index]`, dereferenced if it is a pointer. If that base
// is a reference, this makes the access a reference too.
Expr& Checker::accessBase(Expr& expr) {
  Expr*& base = expr.operands()[0];
  if (base->type->is(TypeKind::Pointer)) {
    base = wrap(ExprKind::Dereference, base);
    checkDereference(*base);
  }
  if (base->isReference) setReference(expr, nullptr, base->space, base->access);
  return *base;
}

// WGSL, "Composite Value Decomposition Expressions".
void Checker::checkIndex(Expr& expr) {
  Expr& base = accessBase(expr);
  load(expr.operands()[1]);
  Expr& index = *expr.operands()[1];
  if (!rowOf(base.type->kind).isIndexable)
    fail(expr.span, "cannot index '{}'\nonly arrays, vectors and matrices have indices",
         *base.type);
  if (!index.type->isIntegerScalar()) {
    fail(index.span, "an index must be an integer scalar, not '{}'{}", *index.type,
         howToConvert(index, *scalarType(ScalarKind::U32)));
  }
  convert(index, types_.concretize(index.type));
  if (index.phase != Phase::Const) convert(base, types_.concretize(base.type));
  expr.type = base.type->element;
  fold(expr);
}

void Checker::checkMemberAccess(Expr& expr) {
  const Type& type = *accessBase(expr).type;
  if (type.is(TypeKind::Vector)) {
    checkSwizzle(expr);
  } else {
    expr.setMember(findMember(type, expr));
    expr.type = type.members[expr.member()].type;
  }
  fold(expr);
}

uint32_t Checker::findMember(const Type& type, const Expr& access) {
  // Names are interned, so equal ones have one address.
  const std::string_view name = access.name()->text;
  const auto count = static_cast<uint32_t>(type.members.size());
  if (count <= kLongestMemberSearch) {
    for (uint32_t i = 0; i < count; ++i) {
      if (type.members[i].name.data() == name.data()) return i;
    }
  } else {
    auto& indices = memberIndices_[&type];
    for (auto i = static_cast<uint32_t>(indices.size()); i < count; ++i)
      indices[type.members[i].name.data()] = i;
    if (const auto found = indices.find(name.data()); found != indices.end()) return found->second;
  }
  Suggestion suggestion(name);
  for (const Member& member : type.members) suggestion.consider(member.name);
  const std::string hint = suggestion.hint();
  fail(memberSpan(access, program_.source), "'{}' has no member '{}'{}", type, name,
       hint.empty() ? listMembers(type) : hint);
}

// WGSL, "Vector Access Expression". One letter leaves the node a Member, and more make it a
// Swizzle.
void Checker::checkSwizzle(Expr& expr) {
  const Type& vector = *expr.operand(0).type;
  const std::string_view name = expr.name()->text;
  const bool isPosition = name[0] >= 'w' && name[0] <= 'z';
  const std::string_view letters(isPosition ? "xyzw" : "rgba", vector.rows);
  std::array<uint8_t, 4> components = {};
  for (size_t i = 0; i < name.size(); ++i) {
    const auto component = std::find(letters.begin(), letters.end(), name[i]) - letters.begin();
    if (i == components.size() || component == vector.rows) {
      fail(memberSpan(expr, program_.source),
           "'{}' has no component '{}'\na swizzle is one to four letters, all from '{}' or all "
           "from '{}'",
           vector, name, std::string_view("xyzw", vector.rows),
           std::string_view("rgba", vector.rows));
    }
    components[i] = static_cast<uint8_t>(component);
  }
  expr.type = vectorType(vector.scalar, static_cast<uint32_t>(name.size()));
  if (name.size() == 1) {
    expr.setMember(components[0]);
    return;
  }
  load(expr.operands()[0]);
  expr.kind = ExprKind::Swizzle;
  expr.setSwizzle(components);
  expr.isReference = false;
}

}  // namespace skua::wgsl
