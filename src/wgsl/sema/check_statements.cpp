// Checks statements (WGSL, "Statements"), and works out the ways in which control can leave each
// (WGSL, "Statements Behavior Analysis").

#include <algorithm>

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

// What leaves a `switch` or a loop by `break` goes on to the next statement.
EnumSet<Behavior> absorbBreak(EnumSet<Behavior> behaviors) {
  if (behaviors.has(Behavior::Break)) behaviors.add(Behavior::Next);
  behaviors.remove(Behavior::Break);
  return behaviors;
}

}  // namespace

Checker::Behaviors Checker::checkBlock(BlockStmt& block) {
  const Severities outer = applyFilters(block.attributes);
  checkStatements(block);
  severities_ = outer;
  return block.behaviors;
}

Checker::Behaviors Checker::checkStatements(BlockStmt& block) {
  block.behaviors = {Behavior::Next};
  for (Stmt* stmt = block.first; stmt; stmt = stmt->next) {
    stmt->behaviors = checkStatement(*stmt);
    if (!block.behaviors.has(Behavior::Next)) continue;
    block.behaviors.remove(Behavior::Next);
    block.behaviors = block.behaviors | stmt->behaviors;
  }
  return block.behaviors;
}

template <typename T>
Checker::Behaviors Checker::checkControlFlow(Stmt& stmt, Behaviors (Checker::*checkParts)(T&)) {
  T& compound = stmt.as<T>();
  const Severities outer = applyFilters(compound.attributes);
  compound.firstWrite = static_cast<uint32_t>(writes_.size());
  const Behaviors behaviors = (this->*checkParts)(compound);
  compound.endWrite = static_cast<uint32_t>(writes_.size());
  severities_ = outer;
  return behaviors;
}

Checker::Behaviors Checker::checkStatement(Stmt& stmt) {
  stableLoads_.endExpressions();
  switch (stmt.kind) {
    case StmtKind::Block: return checkBlock(stmt.as<BlockStmt>());
    case StmtKind::If: return checkControlFlow(stmt, &Checker::checkIf);
    case StmtKind::Switch: return checkControlFlow(stmt, &Checker::checkSwitch);
    case StmtKind::Loop: return checkControlFlow(stmt, &Checker::checkLoop);
    case StmtKind::Return: checkReturn(stmt.as<ValueStmt>()); return {Behavior::Return};
    case StmtKind::Break: return {Behavior::Break};
    case StmtKind::Continue: return {Behavior::Continue};
    case StmtKind::Declare: checkLocalDeclaration(stmt.as<DeclareStmt>()); break;
    case StmtKind::Assign: checkAssignment(stmt.as<AssignStmt>()); break;
    case StmtKind::Evaluate: checkEvaluation(stmt.as<ValueStmt>()); break;
    case StmtKind::Assert: checkAssertion(stmt.as<ValueStmt>().value); break;
    case StmtKind::Discard: restrictTo(kOnlyFragment, stmt.span); break;
    case StmtKind::Nothing: failUnreachable();
  }
  return {Behavior::Next};
}

void Checker::checkLocalDeclaration(DeclareStmt& stmt) {
  Variable& variable = *stmt.variable;
  checkVariable(variable);
  if (isLarge(*variable.type)) stableLoads_.declare(variable);
  if (variable.kind == VariableKind::Const || isOtherName(variable)) {
    stmt.kind = StmtKind::Nothing;
  }
}

void Checker::checkEvaluation(ValueStmt& stmt) {
  if (stmt.isPhony) return checkPhonyAssignment(stmt.value);
  Expr& call = *stmt.value;
  const Span callee = call.callee()->span;
  check(call);
  const bool mustUse = call.kind == ExprKind::Call
                           ? call.function()->mustUse
                           : call.kind == ExprKind::Construct || traitsOf(call.builtin).mustUse;
  if (mustUse)
    fail(call.span, "the result of '{}' must be used\nto ignore it, write '_ = ' before the call",
         quote(program_.source, callee));
}

void Checker::checkReturn(ValueStmt& stmt) {
  const Type* type = function_->returnType;
  if (!stmt.value && type) fail(stmt.span, "'{}' must return '{}'", function_->name, *type);
  if (stmt.value && !type) {
    const Expr& value = checkValue(stmt.value);
    fail(value.span, "'{}' has no return type\nwrite '-> {}' after its parameters", function_->name,
         *types_.concretize(value.type));
  }
  if (stmt.value) require(checkValue(stmt.value), type, "the returned value");
}

void Checker::checkCondition(Expr*& condition) {
  require(checkValue(condition), scalarType(ScalarKind::Bool), "a condition");
}

Checker::Behaviors Checker::checkIf(IfStmt& stmt) {
  Behaviors behaviors;
  for (IfClause& clause : stmt.clauses) {
    checkCondition(clause.condition);
    behaviors = behaviors | checkBlock(*clause.body);
  }
  return behaviors | (stmt.otherwise ? checkBlock(*stmt.otherwise) : Behaviors{Behavior::Next});
}

Checker::Behaviors Checker::checkSwitch(SwitchStmt& stmt) {
  checkValue(stmt.selector);
  applyFilters(stmt.bodyAttributes);
  checkSelectors(stmt);
  Behaviors behaviors;
  for (const SwitchClause& clause : stmt.clauses) behaviors = behaviors | checkBlock(*clause.body);
  return absorbBreak(behaviors);
}

void Checker::checkSelectors(SwitchStmt& stmt) {
  const Type& type = *stmt.selector->type;
  if (!type.is32BitIntegerScalar()) {
    fail(stmt.selector->span, "a selector must be 'i32' or 'u32', not '{}'{}", type,
         howToNarrow(type));
  }
  ScalarKind kind = type.scalar;
  std::vector<Expr*> cases;
  for (const SwitchClause& clause : stmt.clauses) {
    for (Expr*& selector : clause.selectors) {
      if (checkValue(selector).phase != Phase::Const)
        fail(selector->span, "a case must be a const-expression{}", whyNotKnown(*selector));
      if (isInteger(selector->type->scalar) && !is64Bit(selector->type->scalar))
        kind = common(kind, selector->type->scalar);
      cases.push_back(selector);
    }
  }
  convert(*stmt.selector, scalarType(concrete(kind)));
  for (Expr* selector : cases) require(*selector, stmt.selector->type, "this case");
  const auto number = [](const Expr* selector) { return selector->value->components[0].i; };
  std::stable_sort(cases.begin(), cases.end(),
                   [&](Expr* a, Expr* b) { return number(a) < number(b); });
  for (size_t i = 1; i < cases.size(); ++i) {
    if (number(cases[i]) != number(cases[i - 1])) continue;
    failWithNote(cases[i]->span, cases[i - 1]->span, "the other is here",
                 "there are two cases for {}", number(cases[i]));
  }
}

Checker::Behaviors Checker::checkLoop(LoopStmt& loop) {
  if (loop.initializer) loop.initializer->behaviors = checkStatement(*loop.initializer);
  loop.firstWrite = static_cast<uint32_t>(writes_.size());
  stableLoads_.beginLoop();
  if (loop.condition) checkCondition(loop.condition);
  const Severities outer = applyFilters(loop.body->attributes);
  Behaviors behaviors = checkStatements(*loop.body);
  if (loop.condition) behaviors.add(Behavior::Break);
  if (loop.continuing) {
    if (!loop.continuingIsInBody) severities_ = outer;
    applyFilters(loop.continuing->attributes);
    checkStatements(*loop.continuing);
    if (loop.breakIf) checkCondition(loop.breakIf);
    if (loop.breakIf && behaviors != Behaviors{Behavior::Return}) behaviors.add(Behavior::Break);
  }
  stableLoads_.endLoop();
  behaviors.remove(Behavior::Continue);
  behaviors.remove(Behavior::Next);
  if (behaviors.empty()) fail(loop.span, "this loop never ends\nit needs a 'break' or a 'return'");
  return absorbBreak(behaviors);
}

}  // namespace skua::wgsl
