// A function's body, as SPIR-V's structured control flow.
// Code that control cannot reach is left out: no block is open there.
// The nesting that is reported is an upper bound. A driver may replace a jump with a branch around
// all that the jump skips, so each jump counts as a level until its target.

#include <utility>

#include "wgsl/spirv/statements.h"

namespace skua::wgsl::spirv {

namespace {

// A loop with a fixed count is marked for unrolling if it then has at most this many words. Arrays
// that its counter indexes can then stay in registers, and its loads can be issued together.
constexpr uint64_t kMostUnrolledWords = 16384;

// A block that branches lead to before it is written.
struct Target {
  Id label = 0;
  bool isReached = false;
  uint32_t jumps = 0;  // The `break` or `continue` statements that lead to it.
};

// How far the function has been emitted.
struct Progress {
  size_t words;
  uint64_t wordsOfUnrolling;
  size_t calls;
};

class StructuredFlow : Statements {
 public:
  StructuredFlow(Context& context, Variant& variant)
      : Statements(context, variant), variant_(variant) {}

  void body();

 private:
  void sequence(const Stmt* first, const Stmt* end = nullptr);
  void statement(const Stmt& stmt);
  // Out of line, so that a level of nesting costs the stack only what its own statement needs.
  SKUA_NOINLINE void returnStatement(const ValueStmt& stmt);
  SKUA_NOINLINE void ifStatement(const IfStmt& stmt);
  SKUA_NOINLINE void switchStatement(const SwitchStmt& stmt);
  SKUA_NOINLINE void loop(const LoopStmt& stmt);
  SKUA_NOINLINE void continuing(const LoopStmt& stmt, const OpenLoop& open, Id header,
                                Target& merge);
  void loopBody(const BlockStmt& body, const Induction& induction);
  void branchBody(const BlockStmt* body);
  Progress progress() const { return {code_.bodySize(), wordsOfUnrolling_, variant_.calls.size()}; }
  void considerUnrolling(const OpenLoop& open, const Progress& atHeader);

  Target newTarget() { return {code_.newId()}; }
  Id reach(Target& target) {
    target.isReached = true;
    return target.label;
  }
  void jump(Target& target) {
    if (code_.block()) code_.endBlock(spv::OpBranch, {reach(target)});
  }
  void jumpStatement(Target& target) {
    ++target.jumps;
    nesting_.enter({.branches = 1});
    jump(target);
  }
  void land(const Target& target) {
    code_.beginBlock(target.label);
    if (target.isReached) return;
    // Inside a continuing block even dead code must lead on to the back edge. Whatever made it dead
    // jumped within a loop or `switch` that is inside that block too.
    if (inContinuing_) return code_.endBlock(spv::OpBranch, {break_->label});
    code_.endBlock(spv::OpUnreachable);
  }

  const Variant& variant_;
  uint64_t wordsOfUnrolling_ = 0;  // What the loops that are marked will add to the function.
  Target* break_ = nullptr;
  Target* continue_ = nullptr;
  bool inContinuing_ = false;
};

void StructuredFlow::body() {
  sequence(function_.body->first);
  if (code_.block() && function_.returnType) {
    // WGSL rules this out, but the bound on an endless loop can lead here.
    code_.endBlock(spv::OpReturnValue, {code_.zero(function_.returnType)});
  } else if (code_.block()) {
    code_.endBlock(spv::OpReturn);
  }
}

void StructuredFlow::sequence(const Stmt* first, const Stmt* end) {
  for (const Stmt* stmt = first; stmt != end && code_.block(); stmt = stmt->next) statement(*stmt);
}

void StructuredFlow::statement(const Stmt& stmt) {
  context_.budget.spend(1);
  const size_t begin = ranges_.beginStatement();
  switch (stmt.kind) {
    case StmtKind::Block: sequence(stmt.as<BlockStmt>().first); break;
    case StmtKind::If: ifStatement(stmt.as<IfStmt>()); break;
    case StmtKind::Switch: switchStatement(stmt.as<SwitchStmt>()); break;
    case StmtKind::Loop: loop(stmt.as<LoopStmt>()); break;
    case StmtKind::Break: jumpStatement(*break_); break;
    case StmtKind::Continue: jumpStatement(*continue_); break;
    case StmtKind::Return: returnStatement(stmt.as<ValueStmt>()); break;
    case StmtKind::Assert:
    case StmtKind::Nothing: break;
    case StmtKind::Declare:
    case StmtKind::Assign:
    case StmtKind::Evaluate:
    case StmtKind::Discard: simpleStatement(stmt); break;
  }
  ranges_.endStatement(stmt, begin);
}

void StructuredFlow::returnStatement(const ValueStmt& stmt) {
  if (stmt.value) {
    code_.endBlock(spv::OpReturnValue, {expressions_.value(*stmt.value)});
  } else {
    code_.endBlock(spv::OpReturn);
  }
  nesting_.enter({.branches = 1});
}

void StructuredFlow::branchBody(const BlockStmt* body) {
  if (!body) return;
  const size_t branch = ranges_.beginBranch();
  sequence(body->first);
  ranges_.endBranch(branch);
}

// Each `else if` is a selection inside the previous one. Constant conditions are decided here.
void StructuredFlow::ifStatement(const IfStmt& stmt) {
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
    nesting_.enter({.branches = 1});
    branchBody(clause.body);
    jump(merge);
    if (!isLast) code_.beginBlock(ifFalse);
  }
  branchBody(otherwise);
  for (; !merges.empty(); merges.pop_back()) {
    jump(merges.back());
    land(merges.back());
    nesting_.leave({.branches = 1});
  }
}

void StructuredFlow::switchStatement(const SwitchStmt& stmt) {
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
  nesting_.enter({1, 1});  // A driver may make a loop of it, to have something to break out of.
  for (size_t i = 0; i < labels.size(); ++i) {
    code_.beginBlock(labels[i]);
    branchBody(stmt.clauses[i].body);
    jump(merge);
  }
  nesting_.leave({1 + merge.jumps, 1});
  break_ = outerBreak;
  land(merge);
}

void StructuredFlow::loop(const LoopStmt& stmt) {
  if (stmt.initializer) statement(*stmt.initializer);
  const OpenLoop open = beginLoop(stmt);
  nesting_.enter({1, 1, open.unrolled});

  Target header = newTarget();
  Target start = newTarget();
  Target next = newTarget();
  Target merge = newTarget();
  jump(header);
  land(header);
  code_.add(spv::OpLoopMerge, {merge.label, next.label, open.control});
  const Progress atHeader = progress();
  jump(start);
  land(start);
  if (open.hasEnded) {
    const Id rest = code_.newId();
    code_.endBlock(spv::OpBranchConditional, {memory_.load(open.hasEnded), reach(merge), rest});
    code_.beginBlock(rest);
  }
  if (stmt.condition) {
    const Value condition = expressions_.value(*stmt.condition);
    const Id body = code_.newId();
    code_.endBlock(spv::OpBranchConditional, {condition, body, reach(merge)});
    code_.beginBlock(body);
  }

  Target* const outerBreak = std::exchange(break_, &merge);
  Target* const outerContinue = std::exchange(continue_, &next);
  loopBody(*stmt.body, open.induction);
  break_ = outerBreak;
  continue_ = outerContinue;
  jump(next);

  code_.beginBlock(next.label);
  if (next.isReached) {
    continuing(stmt, open, header.label, merge);
  } else {
    code_.endBlock(spv::OpBranch, {header.label});
  }
  nesting_.leave({1 + merge.jumps + next.jumps, 1, open.unrolled});
  considerUnrolling(open, atHeader);
  land(merge);
}

// `atHeader` is just after the loop's control word. A loop with a call has an unknown size.
void StructuredFlow::considerUnrolling(const OpenLoop& open, const Progress& atHeader) {
  const Progress now = progress();
  if (context_.options.leaveLoopsUnmarked || open.fixedCount == 0 || now.calls != atHeader.calls)
    return;
  const uint64_t words =
      now.words + now.wordsOfUnrolling - atHeader.words - atHeader.wordsOfUnrolling;
  const auto count = static_cast<uint64_t>(open.fixedCount);
  if (words * count > kMostUnrolledWords) return;
  code_.replaceInBody(atHeader.words - 1, spv::LoopControlUnrollMask);
  wordsOfUnrolling_ += words * (count - 1);
}

void StructuredFlow::loopBody(const BlockStmt& body, const Induction& induction) {
  const size_t branch = ranges_.beginBranch();
  const Stmt* afterTest = induction.test ? induction.test->next : body.first;
  sequence(body.first, afterTest);
  ranges_.assume(induction);
  sequence(afterTest);
  ranges_.endBranch(branch);
}

void StructuredFlow::continuing(const LoopStmt& stmt, const OpenLoop& open, Id header,
                                Target& merge) {
  const bool wasInContinuing = std::exchange(inContinuing_, true);
  branchBody(stmt.continuing);
  inContinuing_ = wasInContinuing;
  Value isDone = isLastIteration(stmt, open);
  // Every loop has a way out, so that one inside a continuing block cannot hide the back edge.
  if (!isDone.id && !merge.isReached) isDone = code_.zero(scalarType(ScalarKind::Bool));
  if (isDone.id) {
    code_.endBlock(spv::OpBranchConditional, {isDone, reach(merge), header});
  } else {
    code_.endBlock(spv::OpBranch, {header});
  }
}

}  // namespace

void emitStructuredFunction(Context& context, Variant& variant) {
  StructuredFlow(context, variant).body();
}

}  // namespace skua::wgsl::spirv
