// A function's body, as SPIR-V's structured control flow.
// Code that control cannot reach is left out: no block is open there.

#include <utility>

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/expressions.h"

namespace skua::wgsl::spirv {

namespace {

// A block that branches lead to before it is written.
struct Target {
  Id label = 0;
  bool isReached = false;
};

class Statements {
 public:
  Statements(Context& context, const Function& function)
      : context_(context),
        code_(context.code),
        memory_(context.memory),
        ranges_(context.shader, function, context.budget),
        expressions_(context, function, ranges_) {}

  void function(Variant& variant);

 private:
  void sequence(const Stmt* first, const Stmt* end = nullptr);
  void statement(const Stmt& stmt);
  // Out of line, so that a level of nesting costs the stack only what its own statement needs.
  [[gnu::noinline]] void declare(const Variable& variable);
  [[gnu::noinline]] void assign(const AssignStmt& stmt);
  [[gnu::noinline]] void ifStatement(const IfStmt& stmt);
  [[gnu::noinline]] void switchStatement(const SwitchStmt& stmt);
  [[gnu::noinline]] void loop(const LoopStmt& stmt);
  [[gnu::noinline]] void continuing(const LoopStmt& stmt, const Place* counter, Id header,
                                    Target& merge);
  void loopBody(const BlockStmt& body, const Induction& induction);
  void branchBody(const BlockStmt* body);
  Value countIteration(const Place* counter);

  Target newTarget() { return {code_.newId()}; }
  Id reach(Target& target) {
    target.isReached = true;
    return target.label;
  }
  void jump(Target& target) {
    if (code_.block()) code_.endBlock(spv::OpBranch, {reach(target)});
  }
  void land(const Target& target) {
    code_.beginBlock(target.label);
    if (target.isReached) return;
    // Inside a continuing block even dead code must lead on to the back edge. Whatever made it dead
    // jumped within a loop or `switch` that is inside that block too.
    if (inContinuing_) return code_.endBlock(spv::OpBranch, {break_->label});
    code_.endBlock(spv::OpUnreachable);
  }

  Context& context_;
  Code& code_;
  Memory& memory_;
  Ranges ranges_;
  Expressions expressions_;
  Target* break_ = nullptr;
  Target* continue_ = nullptr;
  bool inContinuing_ = false;
};

void Statements::function(Variant& variant) {
  const Function& function = *variant.function;
  const std::vector<Argument> parameters = context_.calls.begin(variant);
  for (size_t i = 0; i < parameters.size(); ++i) {
    expressions_.bind(*function.parameters[i], parameters[i]);
  }
  sequence(function.body->first);
  if (code_.block() && function.returnType) {
    // WGSL rules this out, but the bound on an endless loop can lead here.
    code_.endBlock(spv::OpReturnValue, {code_.zero(function.returnType)});
  } else if (code_.block()) {
    code_.endBlock(spv::OpReturn);
  }
  context_.calls.end();
}

void Statements::sequence(const Stmt* first, const Stmt* end) {
  for (const Stmt* stmt = first; stmt != end && code_.block(); stmt = stmt->next) statement(*stmt);
}

void Statements::statement(const Stmt& stmt) {
  context_.budget.spend(1);
  switch (stmt.kind) {
    case StmtKind::Block: sequence(stmt.as<BlockStmt>().first); break;
    case StmtKind::Declare: declare(*stmt.as<DeclareStmt>().variable); break;
    case StmtKind::Assign: assign(stmt.as<AssignStmt>()); break;
    case StmtKind::If: ifStatement(stmt.as<IfStmt>()); break;
    case StmtKind::Switch: switchStatement(stmt.as<SwitchStmt>()); break;
    case StmtKind::Loop: loop(stmt.as<LoopStmt>()); break;
    case StmtKind::Break: jump(*break_); break;
    case StmtKind::Continue: jump(*continue_); break;
    case StmtKind::Evaluate:
      if (const Expr& value = *stmt.as<ValueStmt>().value; !code_.overrides().find(value)) {
        expressions_.evaluate(value);
      }
      break;
    case StmtKind::Return:
      if (const Expr* value = stmt.as<ValueStmt>().value) {
        code_.endBlock(spv::OpReturnValue, {expressions_.value(*value)});
      } else {
        code_.endBlock(spv::OpReturn);
      }
      break;
    case StmtKind::Discard:
      code_.require(spv::CapabilityDemoteToHelperInvocation);
      code_.add(spv::OpDemoteToHelperInvocation);
      break;
    case StmtKind::Assert:
    case StmtKind::Nothing: break;
  }
}

void Statements::declare(const Variable& variable) {
  if (variable.kind == VariableKind::Let) {
    expressions_.bind(variable, expressions_.evaluate(*variable.initializer));
  } else {
    // A store, not an initializer: in a loop, the variable starts afresh each time.
    const Value initial = variable.initializer ? expressions_.value(*variable.initializer)
                                               : code_.zero(variable.type);
    expressions_.bind(variable, {{}, memory_.spill(initial)});
  }
  ranges_.declare(variable);
}

void Statements::assign(const AssignStmt& stmt) {
  const Place* target = expressions_.place(*stmt.target);
  if (stmt.op == Operator::None) {
    memory_.store(target, expressions_.value(*stmt.value));
  } else {
    const Value left = memory_.load(target);
    const Value right = expressions_.value(*stmt.value);
    memory_.store(target, expressions_.combine(stmt.op, target->type, *stmt.target, left,
                                               *stmt.value, right));
  }
  ranges_.assign(stmt);
}

void Statements::branchBody(const BlockStmt* body) {
  if (!body) return;
  const size_t branch = ranges_.beginBranch();
  sequence(body->first);
  ranges_.endBranch(branch);
}

// Each `else if` is a selection inside the previous one. Constant conditions are decided here.
void Statements::ifStatement(const IfStmt& stmt) {
  std::vector<Target> merges;
  const BlockStmt* otherwise = stmt.otherwise;
  for (const IfClause& clause : stmt.clauses) {
    const Value condition = expressions_.value(*clause.condition);
    if (condition.constant && !condition.constant->components[0].i) continue;
    if (condition.constant) {
      otherwise = clause.body;
      break;
    }
    Target& merge = merges.emplace_back(newTarget());
    const bool isLast = &clause == &stmt.clauses.back() && !otherwise;
    const Id ifTrue = code_.newId();
    const Id ifFalse = isLast ? reach(merge) : code_.newId();
    code_.add(spv::OpSelectionMerge, {merge.label, spv::SelectionControlMaskNone});
    code_.endBlock(spv::OpBranchConditional, {condition, ifTrue, ifFalse});
    code_.beginBlock(ifTrue);
    branchBody(clause.body);
    jump(merge);
    if (!isLast) code_.beginBlock(ifFalse);
  }
  branchBody(otherwise);
  for (; !merges.empty(); merges.pop_back()) {
    jump(merges.back());
    land(merges.back());
  }
}

void Statements::switchStatement(const SwitchStmt& stmt) {
  Words operands = {expressions_.value(*stmt.selector), 0};
  Words labels;
  for (const SwitchClause& clause : stmt.clauses) {
    labels.push_back(code_.newId());
    if (clause.isDefault) {
      operands[1] = labels.back();  // Which covers the clause's other selectors too.
      continue;
    }
    for (const Expr* selector : clause.selectors) {
      operands.push_back(static_cast<uint32_t>(selector->value->components[0].i));
      operands.push_back(labels.back());
    }
  }
  Target merge = newTarget();
  code_.add(spv::OpSelectionMerge, {merge.label, spv::SelectionControlMaskNone});
  code_.endBlock(spv::OpSwitch, operands);

  Target* const outerBreak = std::exchange(break_, &merge);
  for (size_t i = 0; i < labels.size(); ++i) {
    code_.beginBlock(labels[i]);
    branchBody(stmt.clauses[i].body);
    jump(merge);
  }
  break_ = outerBreak;
  land(merge);
}

// Drivers assume that loops end, and may delete checks on the path to one that does not. So a loop
// without a proof counts its iterations in 64 bits, which no real run can exhaust.
void Statements::loop(const LoopStmt& stmt) {
  if (stmt.initializer) statement(*stmt.initializer);
  const Induction induction = ranges_.beginLoop(stmt);
  const Place* counter = nullptr;
  if (!induction.variable && context_.options.robustness) {
    counter = memory_.spill(code_.zero(vectorType(ScalarKind::U32, 2)));
  }

  Target header = newTarget();
  Target start = newTarget();
  Target next = newTarget();
  Target merge = newTarget();
  jump(header);
  land(header);
  code_.add(spv::OpLoopMerge, {merge.label, next.label, spv::LoopControlMaskNone});
  jump(start);
  land(start);
  if (stmt.condition) {
    const Value condition = expressions_.value(*stmt.condition);
    const Id body = code_.newId();
    code_.endBlock(spv::OpBranchConditional, {condition, body, reach(merge)});
    code_.beginBlock(body);
  }

  Target* const outerBreak = std::exchange(break_, &merge);
  Target* const outerContinue = std::exchange(continue_, &next);
  loopBody(*stmt.body, induction);
  break_ = outerBreak;
  continue_ = outerContinue;
  jump(next);

  code_.beginBlock(next.label);
  if (next.isReached) {
    continuing(stmt, counter, header.label, merge);
  } else {
    code_.endBlock(spv::OpBranch, {header.label});
  }
  land(merge);
}

void Statements::loopBody(const BlockStmt& body, const Induction& induction) {
  const size_t branch = ranges_.beginBranch();
  const Stmt* afterTest = induction.test ? induction.test->next : body.first;
  sequence(body.first, afterTest);
  ranges_.assume(induction);
  sequence(afterTest);
  ranges_.endBranch(branch);
}

void Statements::continuing(const LoopStmt& stmt, const Place* counter, Id header, Target& merge) {
  const bool wasInContinuing = std::exchange(inContinuing_, true);
  branchBody(stmt.continuing);
  inContinuing_ = wasInContinuing;
  Value isDone = stmt.breakIf ? expressions_.value(*stmt.breakIf) : Value{};
  if (counter) {
    const Value isExhausted = countIteration(counter);
    isDone = isDone.id ? code_.compare(spv::OpLogicalOr, isDone, isExhausted) : isExhausted;
  }
  // Every loop has a way out, so that one inside a continuing block cannot hide the back edge.
  if (!isDone.id && !merge.isReached) isDone = code_.zero(scalarType(ScalarKind::Bool));
  if (isDone.id) {
    code_.endBlock(spv::OpBranchConditional, {isDone, reach(merge), header});
  } else {
    code_.endBlock(spv::OpBranch, {header});
  }
}

// Adds one to a counter of two words, and tells whether it has run out.
Value Statements::countIteration(const Place* counter) {
  const Value count = memory_.load(counter);
  const Type* u32 = count.type->element;
  const Value low = code_.op(spv::OpIAdd, u32, {code_.extract(count, 0), code_.u32(1)});
  const Value carry =
      code_.select(code_.compare(spv::OpIEqual, low, code_.u32(0)), code_.u32(1), code_.u32(0));
  const Value high = code_.op(spv::OpIAdd, u32, {code_.extract(count, 1), carry});
  memory_.store(counter, code_.construct(count.type, {low, high}));
  return code_.compare(spv::OpIEqual, high, code_.u32(UINT32_MAX));
}

}  // namespace

void emitFunction(Context& context, Variant& variant) {
  context.budget.spend(variant.function->localCount);  // For the tables of its locals.
  Statements(context, *variant.function).function(variant);
}

}  // namespace skua::wgsl::spirv
