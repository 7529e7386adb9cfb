// A function's body with as little nesting as it can have, for drivers that limit nesting.
//
// A predicate is a bool that says whether an invocation is at some point of the source. `if`,
// `switch`, `break`, `continue` and `return` only compute predicates. A run of other statements is
// emitted inside a guard, which is one selection on its predicate, and guards follow one another.
// Only a loop stays a loop, inside its guard and with guards of its own inside it.
// Predicates are computed outside guards, so that each is defined wherever it is used.

#include <utility>

#include "wgsl/spirv/statements.h"

namespace skua::wgsl::spirv {

namespace {

class FlatFlow : Statements {
 public:
  FlatFlow(Context& context, Variant& variant) : Statements(context, variant) {}

  void body();

 private:
  using Predicate = Id;

  struct Guard {
    Id header = 0;
    Id merge = 0;  // 0 if no guard is open.
    std::vector<const Variable*> declared;
  };

  void sequence(const Stmt* first, const Stmt* end = nullptr);
  void statement(const Stmt& stmt);
  // Out of line, so that a level of nesting costs the stack only what its own statement needs.
  SKUA_NOINLINE void guarded(const Stmt& stmt);
  SKUA_NOINLINE void returnStatement(const ValueStmt& stmt);
  SKUA_NOINLINE void ifStatement(const IfStmt& stmt);
  SKUA_NOINLINE void switchStatement(const SwitchStmt& stmt);
  SKUA_NOINLINE void loop(const LoopStmt& stmt);
  SKUA_NOINLINE std::vector<Predicate> selectClauses(const SwitchStmt& stmt);
  void iterations(const LoopStmt& stmt, const OpenLoop& open);
  Predicate loopBody(const BlockStmt& body, const Induction& induction);
  Predicate branch(const BlockStmt* body, Predicate entered);
  Predicate test(const Expr& condition);

  void openGuard();
  SKUA_NOINLINE Value closeGuard(Value result = {});
  void moveTo(Predicate predicate) {
    if (predicate != active_) closeGuard();
    active_ = predicate;
  }
  Predicate either(Predicate a, Predicate b);
  Predicate without(Predicate all, Predicate some);

  const Type* const bool_ = scalarType(ScalarKind::Bool);
  const Value always_ = code_.number(bool_, 1);
  const Value never_ = code_.number(bool_, 0);

  Predicate active_ = always_;  // Of the next statement, within the innermost loop or the function.
  Guard guard_;
  Predicate broken_ = never_;     // Has left the innermost `switch` or loop by `break`.
  Predicate continued_ = never_;  // Has left the innermost loop's body by `continue`.
  const Place* result_ = nullptr;
  const Place* hasReturned_ = nullptr;  // Null outside the loops that hold a `return`.
};

void FlatFlow::body() {
  if (const Type* type = function_.returnType) {
    result_ = memory_.local(type, code_.zero(type));
  }
  sequence(function_.body->first);
  closeGuard();
  if (result_) {
    code_.endBlock(spv::OpReturnValue, {memory_.load(result_)});
  } else {
    code_.endBlock(spv::OpReturn);
  }
}

void FlatFlow::openGuard() {
  if (guard_.merge || active_ == always_) return;
  guard_.header = code_.block();
  guard_.merge = code_.newId();
  const Id inside = code_.newId();
  code_.add(spv::OpSelectionMerge, {guard_.merge, spv::SelectionControlMaskNone});
  code_.endBlock(spv::OpBranchConditional, {active_, inside, guard_.merge});
  code_.beginBlock(inside);
  nesting_.enter({.branches = 1});
}

// What was declared inside the guard stays usable after it, and so does `result`. For an invocation
// that skipped the guard, those values are zero.
Value FlatFlow::closeGuard(Value result) {
  if (!guard_.merge) return result;
  const Guard guard = std::exchange(guard_, {});
  const Id last = code_.block();
  code_.endBlock(spv::OpBranch, {guard.merge});
  code_.beginBlock(guard.merge);
  nesting_.leave({.branches = 1});
  const auto carry = [&](Value value) {
    return code_.op(spv::OpPhi, value.type, {value, last, code_.zero(value.type), guard.header});
  };
  for (const Variable* variable : guard.declared) expressions_.rebind(*variable, carry);
  return result.id ? carry(result) : result;
}

FlatFlow::Predicate FlatFlow::either(Predicate a, Predicate b) {
  if (a == never_ || b == always_) return b;
  if (b == never_ || a == always_) return a;
  closeGuard();
  return code_.op(spv::OpLogicalOr, bool_, {a, b});
}

FlatFlow::Predicate FlatFlow::without(Predicate all, Predicate some) {
  if (some == never_) return all;
  if (some == all) return never_;
  closeGuard();
  const Predicate others = code_.op(spv::OpLogicalNot, bool_, {some});
  return all == always_ ? others : code_.op(spv::OpLogicalAnd, bool_, {all, others}).id;
}

// The active invocations for which `condition` is true.
FlatFlow::Predicate FlatFlow::test(const Expr& condition) {
  if (!code_.overrides().find(condition)) openGuard();
  const Value value = expressions_.value(condition);
  if (value.constant) return value.constant->components[0].i ? active_ : never_.id;
  return closeGuard(value);
}

void FlatFlow::sequence(const Stmt* first, const Stmt* end) {
  for (const Stmt* stmt = first; stmt != end && active_ != never_; stmt = stmt->next) {
    statement(*stmt);
    if (!stmt->behaviors.has(Behavior::Next)) moveTo(never_);
  }
}

void FlatFlow::statement(const Stmt& stmt) {
  context_.budget.spend(1);
  const size_t begin = ranges_.beginStatement();
  switch (stmt.kind) {
    case StmtKind::Block: sequence(stmt.as<BlockStmt>().first); break;
    case StmtKind::If: ifStatement(stmt.as<IfStmt>()); break;
    case StmtKind::Switch: switchStatement(stmt.as<SwitchStmt>()); break;
    case StmtKind::Loop: loop(stmt.as<LoopStmt>()); break;
    case StmtKind::Break: broken_ = either(broken_, active_); break;
    case StmtKind::Continue: continued_ = either(continued_, active_); break;
    case StmtKind::Return: returnStatement(stmt.as<ValueStmt>()); break;
    case StmtKind::Assert:
    case StmtKind::Nothing: break;
    case StmtKind::Declare:
    case StmtKind::Assign:
    case StmtKind::Evaluate:
    case StmtKind::Discard: guarded(stmt); break;
  }
  ranges_.endStatement(stmt, begin);
}

void FlatFlow::guarded(const Stmt& stmt) {
  openGuard();
  simpleStatement(stmt);
  if (guard_.merge && stmt.kind == StmtKind::Declare) {
    guard_.declared.push_back(stmt.as<DeclareStmt>().variable);
  }
}

void FlatFlow::returnStatement(const ValueStmt& stmt) {
  if (stmt.value || hasReturned_) openGuard();
  if (stmt.value) memory_.store(result_, expressions_.value(*stmt.value));
  if (hasReturned_) memory_.store(hasReturned_, always_);
}

// Returns the invocations that reach the end of `body`.
FlatFlow::Predicate FlatFlow::branch(const BlockStmt* body, Predicate entered) {
  if (!body || entered == never_) return entered;
  moveTo(entered);
  const size_t facts = ranges_.beginBranch();
  sequence(body->first);
  ranges_.endBranch(facts);
  return active_;
}

void FlatFlow::ifStatement(const IfStmt& stmt) {
  // Unless the statement holds a jump, those that enter it are those that come out.
  const bool hasJump = stmt.behaviors != EnumSet<Behavior>{Behavior::Next};
  Predicate after = hasJump ? never_.id : active_;
  const auto run = [&](const BlockStmt* body, Predicate entered) {
    const Predicate finished = branch(body, entered);
    if (hasJump) after = either(after, finished);
  };
  for (const IfClause& clause : stmt.clauses) {
    if (active_ == never_) break;
    const Predicate taken = test(*clause.condition);
    const Predicate rest = without(active_, taken);
    run(clause.body, taken);
    moveTo(rest);
  }
  run(stmt.otherwise, active_);
  moveTo(after);
}

// The predicate of each clause.
std::vector<FlatFlow::Predicate> FlatFlow::selectClauses(const SwitchStmt& stmt) {
  openGuard();
  const Value selector = closeGuard(expressions_.value(*stmt.selector));
  std::vector<Predicate> entered(stmt.clauses.size(), never_);
  Predicate matched = never_;
  size_t defaultClause = 0;
  for (size_t i = 0; i < entered.size(); ++i) {
    if (stmt.clauses[i].isDefault) {
      defaultClause = i;  // Which covers the clause's other selectors too.
      continue;
    }
    for (const Expr* value : stmt.clauses[i].selectors) {
      entered[i] =
          either(entered[i], code_.compare(spv::OpIEqual, selector, code_.constant(*value->value)));
    }
    if (active_ != always_) entered[i] = code_.op(spv::OpLogicalAnd, bool_, {active_, entered[i]});
    matched = either(matched, entered[i]);
  }
  entered[defaultClause] = without(active_, matched);
  return entered;
}

void FlatFlow::switchStatement(const SwitchStmt& stmt) {
  const Predicate before = active_;
  const std::vector<Predicate> entered = selectClauses(stmt);
  const Predicate outerBroken = std::exchange(broken_, never_);
  for (size_t i = 0; i < entered.size(); ++i) {
    const Predicate finished = branch(stmt.clauses[i].body, entered[i]);
    broken_ = either(broken_, finished);
  }
  moveTo(stmt.behaviors == EnumSet<Behavior>{Behavior::Next} ? before : broken_);
  broken_ = outerBroken;
}

void FlatFlow::loop(const LoopStmt& stmt) {
  if (stmt.initializer) statement(*stmt.initializer);
  openGuard();
  const bool mayReturn = stmt.behaviors.has(Behavior::Return);
  const Place* const outerHasReturned = hasReturned_;
  if (mayReturn && !hasReturned_) hasReturned_ = memory_.spill(never_);

  Guard outerGuard = std::exchange(guard_, {});
  const Predicate before = std::exchange(active_, always_);
  const Predicate outerBroken = std::exchange(broken_, never_);
  const Predicate outerContinued = std::exchange(continued_, never_);
  const OpenLoop open = beginLoop(stmt);
  nesting_.enter({.loops = 1, .unrolled = open.unrolled});
  iterations(stmt, open);
  nesting_.leave({.loops = 1, .unrolled = open.unrolled});
  guard_ = std::move(outerGuard);
  active_ = before;
  broken_ = outerBroken;
  continued_ = outerContinued;

  if (mayReturn) moveTo(without(before, closeGuard(memory_.load(hasReturned_))));
  hasReturned_ = outerHasReturned;
}

void FlatFlow::iterations(const LoopStmt& stmt, const OpenLoop& open) {
  const Id header = code_.newId();
  const Id merge = code_.newId();
  const Id next = code_.newId();
  const auto goOnIf = [&](Predicate predicate, Id label) {
    if (predicate == always_) {
      code_.endBlock(spv::OpBranch, {label});
    } else {
      code_.endBlock(spv::OpBranchConditional, {predicate, label, merge});
    }
    code_.beginBlock(label);
  };

  goOnIf(always_, header);
  code_.add(spv::OpLoopMerge, {merge, next, open.control});
  goOnIf(always_, code_.newId());
  if (open.hasEnded) goOnIf(without(always_, memory_.load(open.hasEnded)), code_.newId());
  if (stmt.condition) goOnIf(expressions_.value(*stmt.condition), code_.newId());
  const Predicate stays = loopBody(*stmt.body, open.induction);
  goOnIf(stays, next);

  Value isDone;
  if (stays != never_) {
    active_ = always_;
    branch(stmt.continuing, always_);
    closeGuard();
    isDone = isLastIteration(stmt, open);
  }
  code_.endBlock(spv::OpBranchConditional, {isDone.id ? isDone : never_, merge, header});
  code_.beginBlock(merge);
}

// Returns the invocations that go on to the loop's `continuing` block. No guard is open afterwards.
FlatFlow::Predicate FlatFlow::loopBody(const BlockStmt& body, const Induction& induction) {
  const size_t facts = ranges_.beginBranch();
  const Stmt* afterTest = induction.test ? induction.test->next : body.first;
  sequence(body.first, afterTest);
  ranges_.assume(induction);
  sequence(afterTest);
  ranges_.endBranch(facts);
  closeGuard();
  return either(active_, continued_);
}

}  // namespace

void emitFlatFunction(Context& context, Variant& variant) { FlatFlow(context, variant).body(); }

}  // namespace skua::wgsl::spirv
