#include "wgsl/spirv/ranges.h"

#include <algorithm>
#include <optional>

#include "base/math.h"

namespace skua::wgsl::spirv {

namespace {

// How far into an expression one question looks. The limit keeps the total work linear.
constexpr int kMaxDepth = 12;

constexpr Range kShiftCounts = {0, 31};

constexpr int kBits = 32;

Range join(Range a, Range b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max), std::min(a.zeros, b.zeros)};
}

// Saturates beyond Range::kFar, where the exact value no longer matters.
int64_t product(int64_t a, int64_t b) {
  int64_t result = 0;
  if (!multiplyOverflows(a, b, result)) return result;
  return (a < 0) == (b < 0) ? INT64_MAX : INT64_MIN;
}

Range product(Range a, Range b) {
  const auto [min, max] = std::minmax(
      {product(a.min, b.min), product(a.min, b.max), product(a.max, b.min), product(a.max, b.max)});
  return {min, max};
}

// The result of `a op b` if integers had no limits, where that is easy to tell.
std::optional<Range> exactResult(Operator op, Range a, Range b) {
  // A mask or a modulus limits the result whatever the other operand is.
  if (op != Operator::And && (b.isOpen() || (a.isOpen() && op != Operator::Remainder))) {
    return std::nullopt;
  }
  switch (op) {
    case Operator::Add: return Range{a.min + b.min, a.max + b.max};
    case Operator::Subtract: return Range{a.min - b.max, a.max - b.min};
    case Operator::Multiply: return product(a, b);
    case Operator::Divide:
      if (a.min < 0 || b.min < 1) break;
      return Range{a.min / b.max, a.max / b.min};
    case Operator::Remainder:
      if (a.min < 0 || b.min < 1) break;
      return Range{0, std::min(a.max, b.max - 1)};
    case Operator::And:
      if (a.min >= 0 && b.min >= 0) return Range{0, std::min(a.max, b.max)};
      if (a.min < 0 && b.min < 0) break;
      return Range{0, a.min >= 0 ? a.max : b.max};
    case Operator::ShiftLeft:
      if (!b.isWithin(kShiftCounts)) break;
      return product(a, {int64_t{1} << b.min, int64_t{1} << b.max});
    case Operator::ShiftRight:
      if (a.min < 0 || !b.isWithin(kShiftCounts)) break;
      return Range{a.min >> b.max, a.max >> b.min};
    case Operator::None:
    case Operator::Negate:
    case Operator::Not:
    case Operator::Complement:
    case Operator::Or:
    case Operator::Xor:
    case Operator::Equal:
    case Operator::NotEqual:
    case Operator::Less:
    case Operator::LessEqual:
    case Operator::Greater:
    case Operator::GreaterEqual:
    case Operator::LogicalAnd:
    case Operator::LogicalOr: break;
  }
  return std::nullopt;
}

// What is left of an exact result once it is wrapped to the kind's bits.
Range wrapped(std::optional<Range> exact, ScalarKind kind) {
  const Range all = Range::of(kind);
  return exact && !exact->isOpen() && exact->isWithin(all) ? *exact : all;
}

// How many of the lowest bits of `a op b` are 0. Wrapping around does not change those.
int zerosOfResult(Operator op, Range a, Range b) {
  if (op == Operator::Add || op == Operator::Subtract) return std::min(a.zeros, b.zeros);
  if (op == Operator::Multiply) return std::min(a.zeros + b.zeros, kBits);
  if (op == Operator::And) return std::max(a.zeros, b.zeros);
  if (op != Operator::ShiftLeft) return 0;
  return std::min(a.zeros + (b.isWithin(kShiftCounts) ? static_cast<int>(b.min) : 0), kBits);
}

Range resultOf(Operator op, Range a, Range b, ScalarKind kind) {
  Range range = wrapped(exactResult(op, a, b), kind);
  range.zeros = zerosOfResult(op, a, b);
  return range;
}

bool isIntegral(const Type* type) { return type->isScalarOrVector() && isInteger(type->scalar); }

// The variable that `expr` names or loads, if it is a local integer that only assignments change.
const Variable* counterNamedBy(const Expr& expr) {
  const Expr& reference = expr.kind == ExprKind::Load ? expr.operand(0) : expr;
  if (reference.kind != ExprKind::Identifier) return nullptr;
  const Variable* variable = reference.variable();
  const bool qualifies = variable->kind == VariableKind::Var && !variable->atModuleScope &&
                         !variable->hasHiddenWrites && variable->type->isIntegerScalar();
  return qualifies ? variable : nullptr;
}

// An assignment to `counter` that no iteration of `loop` can skip on its way to the next.
const AssignStmt* stepOf(const LoopStmt& loop, const Variable* counter, Budget& budget) {
  for (const BlockStmt* block : {loop.continuing, loop.body}) {
    for (const Stmt* stmt = block ? block->first : nullptr; stmt; stmt = stmt->next) {
      budget.spend(1);
      if (stmt->behaviors.has(Behavior::Continue)) break;
      if (stmt->kind != StmtKind::Assign) continue;
      const AssignStmt& assignment = stmt->as<AssignStmt>();
      if (counterNamedBy(*assignment.target) == counter) return &assignment;
    }
  }
  return nullptr;
}

bool startsWithBreak(const BlockStmt* block) {
  return block && block->first && block->first->kind == StmtKind::Break;
}

struct Ordering {
  Operator key;
  Operator mirrored;  // Holds with the operands swapped.
  Operator negated;   // Holds when this one does not.
};

constexpr Ordering kOrderings[] = {
    {Operator::Less, Operator::Greater, Operator::GreaterEqual},
    {Operator::LessEqual, Operator::GreaterEqual, Operator::Greater},
    {Operator::Greater, Operator::Less, Operator::LessEqual},
    {Operator::GreaterEqual, Operator::LessEqual, Operator::Less},
};

using Orderings = PartialTable<kOrderings, isOrdering>;

// The smallest right operand with which `counter op= operand` always changes the counter.
int64_t smallestStep(Operator op) {
  return op == Operator::Multiply || op == Operator::Divide ? 2 : 1;
}

}  // namespace

// The arithmetic in this file is exact only because 64 bits hold any sum of two such values.
Range Range::of(ScalarKind kind) {
  switch (kind) {
    case ScalarKind::I32:
    case ScalarKind::U32: return {rowOf(kind).lowest, static_cast<int64_t>(rowOf(kind).highest)};
    case ScalarKind::I64: return {-kFar, kFar};
    case ScalarKind::U64: return {0, kFar};
    case ScalarKind::Bool:
    case ScalarKind::AbstractInt:
    case ScalarKind::AbstractFloat:
    case ScalarKind::F32:
    case ScalarKind::F16:
    case ScalarKind::F64: break;
  }
  failUnreachable();
}

Range Range::exactly(int64_t value) {
  return {value, value, std::countr_zero(static_cast<uint32_t>(value))};
}

Range Range::around(Scalar value, ScalarKind kind) {
  Range range = exactly(value.i);
  range.min = range.max = isUnsigned(kind) && value.i < 0 ? kFar : std::clamp(value.i, -kFar, kFar);
  return range;
}

Range Range::dividedBy(uint32_t number) const {
  return {min / number, max / number, std::max(zeros - std::countr_zero(number), 0)};
}

Range Range::asUnsigned() const { return min >= 0 ? *this : Range{0, UINT32_MAX, zeros}; }

// The loop goes on only while `counter op bound`.
struct Ranges::LoopTest {
  const Variable* counter;
  Operator op;
  const Expr* bound;
  const Stmt* statement = nullptr;  // As Induction::test.
  bool followsStep = false;         // The first iteration runs untested.
  bool isOnlyCondition = false;

  // Adds the tests that hold whenever `condition` has the value `outcome`.
  static void collect(const Expr& condition, bool outcome, std::vector<LoopTest>& tests,
                      int depth = 0) {
    if (condition.phase != Phase::Runtime || depth > kMaxDepth) return;
    if (condition.kind == ExprKind::Unary) {
      collect(condition.operand(0), !outcome, tests, depth + 1);
    }
    if (condition.kind != ExprKind::Binary) return;

    const Expr& left = condition.operand(0);
    const Expr& right = condition.operand(1);
    if (condition.op == (outcome ? Operator::LogicalAnd : Operator::LogicalOr)) {
      collect(left, outcome, tests, depth + 1);
      // After a constant, the right side may never be evaluated, and so be left incomplete.
      if (left.phase == Phase::Runtime) collect(right, outcome, tests, depth + 1);
    } else if (isOrdering(condition.op)) {
      const Operator op = outcome ? condition.op : Orderings::find(condition.op).negated;
      if (const Variable* counter = counterNamedBy(left)) tests.push_back({counter, op, &right});
      if (const Variable* counter = counterNamedBy(right)) {
        tests.push_back({counter, Orderings::find(op).mirrored, &left});
      }
    }
  }

  static std::vector<LoopTest> of(const LoopStmt& loop) {
    std::vector<LoopTest> tests;
    if (loop.condition) collect(*loop.condition, true, tests);
    for (LoopTest& test : tests) test.isOnlyCondition = isOrdering(loop.condition->op);

    size_t added = tests.size();
    if (const Stmt* first = loop.body->first; first && first->kind == StmtKind::If) {
      const IfStmt& branch = first->as<IfStmt>();
      if (startsWithBreak(branch.clauses[0].body)) {
        collect(*branch.clauses[0].condition, false, tests);
      } else if (branch.clauses.size() == 1 && startsWithBreak(branch.otherwise)) {
        collect(*branch.clauses[0].condition, true, tests);
      }
      for (; added < tests.size(); ++added) tests[added].statement = first;
    }

    if (loop.breakIf) collect(*loop.breakIf, false, tests);
    for (; added < tests.size(); ++added) tests[added].followsStep = true;
    return tests;
  }
};

Ranges::Ranges(const Shader& shader, const Function& function, uint32_t mostSubgroups,
               Budget& budget)
    : shader_(shader),
      function_(function),
      mostSubgroups_(mostSubgroups),
      budget_(budget),
      facts_(function.localCount) {}

Range Ranges::of(const Expr& expr) const {
  Range range = of(expr, 0, 0);
  for (uint32_t i = 1; i < expr.type->rows; ++i) range = join(range, of(expr, i, 0));
  return range;
}

Range Ranges::of(const Expr& expr, uint32_t component, int depth) const {
  budget_.spend(1);
  const ScalarKind kind = expr.type->scalar;
  if (expr.type->is(TypeKind::Scalar)) component = 0;
  if (const Constant* constant = shader_.overrideValues->find(expr)) {
    return Range::around(constant->components[component], kind);
  }
  if (expr.phase != Phase::Runtime || ++depth > kMaxDepth) return Range::of(kind);

  switch (expr.kind) {
    case ExprKind::Identifier: return ofVariable(*expr.variable(), component);
    case ExprKind::Load: return of(expr.operand(0), component, depth);
    case ExprKind::Swizzle: return of(expr.operand(0), expr.swizzle()[component], depth);
    case ExprKind::Construct: return ofConstruct(expr, component, depth);
    case ExprKind::BuiltinCall: return ofBuiltinCall(expr, component, depth);
    case ExprKind::Binary: {
      const Range left = of(expr.operand(0), component, depth);
      const Range right = of(expr.operand(1), component, depth);
      return resultOf(expr.op, left, right, kind);
    }
    case ExprKind::Member: {
      const Expr& composite = expr.operand(0);
      if (composite.type->is(TypeKind::Vector)) return of(composite, expr.member(), depth);
      // A structure of inputs can be built by hand too, so only the entry point's own counts.
      if (function_.stage && composite.kind == ExprKind::Identifier &&
          composite.variable()->kind == VariableKind::Parameter) {
        return ofInput(composite.type->members[expr.member()].io, kind, component);
      }
      break;
    }
    case ExprKind::Literal:
    case ExprKind::AddressOf:
    case ExprKind::Dereference:
    case ExprKind::Index:
    case ExprKind::Unary:
    case ExprKind::Call:
    case ExprKind::Unresolved: break;
  }
  return Range::of(kind);
}

Range Ranges::ofVariable(const Variable& variable, uint32_t component) const {
  if (variable.io) return ofInput(*variable.io, variable.type->scalar, component);
  if (variable.atModuleScope || !facts_[variable.index].isKnown) {
    return Range::of(variable.type->scalar);
  }
  return facts_[variable.index].components[component];
}

Range Ranges::ofInput(const IoAttributes& io, ScalarKind kind, uint32_t component) const {
  const std::array<uint32_t, 3>& size = shader_.workgroupSize;
  if (io.builtin == BuiltinValue::LocalInvocationId) return {0, int64_t{size[component]} - 1};
  if (io.builtin == BuiltinValue::LocalInvocationIndex) {
    return wrapped(Range{0, product(product(size[0], size[1]), size[2]) - 1}, kind);
  }
  if (io.builtin == BuiltinValue::SubgroupInvocationId) return {0, kMaxSubgroupSize - 1};
  if (io.builtin == BuiltinValue::SubgroupSize) return {1, kMaxSubgroupSize};
  if (io.builtin == BuiltinValue::SubgroupId) return {0, mostSubgroups_ - 1};
  if (io.builtin == BuiltinValue::NumSubgroups) return {1, mostSubgroups_};
  return Range::of(kind);
}

Range Ranges::ofConstruct(const Expr& expr, uint32_t component, int depth) const {
  for (const Expr* part : expr.operands()) {
    if (expr.operandCount > 1 && component >= part->type->rows) {
      component -= part->type->rows;
    } else if (isInteger(part->type->scalar)) {
      return wrapped(of(*part, component, depth), expr.type->scalar);
    } else {
      break;
    }
  }
  return Range::of(expr.type->scalar);
}

Range Ranges::ofBuiltinCall(const Expr& call, uint32_t component, int depth) const {
  const auto argument = [&](uint32_t i) { return of(call.operand(i), component, depth); };
  const auto lesser = [](Range a, Range b) {
    return Range{std::min(a.min, b.min), std::min(a.max, b.max), join(a, b).zeros};
  };
  const auto greater = [](Range a, Range b) {
    return Range{std::max(a.min, b.min), std::max(a.max, b.max), join(a, b).zeros};
  };
  if (call.builtin == Builtin::Min) return lesser(argument(0), argument(1));
  if (call.builtin == Builtin::Max) return greater(argument(0), argument(1));
  if (call.builtin == Builtin::Clamp) return lesser(greater(argument(0), argument(1)), argument(2));
  if (call.builtin == Builtin::Select) return join(argument(0), argument(1));
  return Range::of(call.type->scalar);
}

// A new kind of statement needs a case here. If it holds other statements, its emitter must also
// put any that may not run between beginBranch and endBranch, and call beginLoop before any that
// repeat.
void Ranges::endStatement(const Stmt& stmt, size_t begin) {
  switch (stmt.kind) {
    case StmtKind::Declare: return declare(*stmt.as<DeclareStmt>().variable);
    case StmtKind::Assign: return assign(stmt.as<AssignStmt>());
    case StmtKind::Block: return;  // All of it runs once, so what it assigned is still known.
    case StmtKind::Loop:
      // endBranch must have forgotten all that the loop assigned, other than in its initializer.
      SKUA_CHECK(assigned_.size() <= begin + (stmt.as<LoopStmt>().initializer ? 1 : 0));
      return;
    case StmtKind::If:
    case StmtKind::Switch:
    case StmtKind::Evaluate:
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Return:
    case StmtKind::Discard:
    case StmtKind::Assert:
    case StmtKind::Nothing:
      // These assign to nothing, or only in branches whose assignments endBranch has forgotten.
      SKUA_CHECK(assigned_.size() == begin);
      return;
  }
}

void Ranges::declare(const Variable& variable) {
  Fact& fact = facts_[variable.index];
  fact.isDeclared = true;
  if (!isIntegral(variable.type)) return;
  const bool changesUnseen =
      variable.hasHiddenWrites || (variable.isAssigned && variable.type->is(TypeKind::Vector));
  if (changesUnseen) return;
  for (uint32_t i = 0; i < variable.type->rows; ++i) {
    fact.components[i] = variable.initializer ? of(*variable.initializer, i, 0) : Range::exactly(0);
  }
  fact.isKnown = true;
}

void Ranges::assign(const AssignStmt& assignment) {
  const Variable* counter = counterNamedBy(*assignment.target);
  if (!counter) return;
  Range range = of(*assignment.value);
  if (assignment.op != Operator::None) {
    range = resultOf(assignment.op, of(*assignment.target), range, counter->type->scalar);
  }
  set(*counter, range);
}

void Ranges::set(const Variable& variable, Range range) {
  SKUA_CHECK(!variable.hasHiddenWrites && range.min <= range.max);
  facts_[variable.index].isKnown = true;
  facts_[variable.index].components[0] = range;
  assigned_.push_back(variable.index);
}

void Ranges::endBranch(size_t begin) {
  for (size_t i = begin; i < assigned_.size(); ++i) facts_[assigned_[i]].isKnown = false;
  assigned_.resize(begin);
}

Induction Ranges::beginLoop(const LoopStmt& loop) {
  const auto written = function_.writes.subspan(loop.firstWrite, loop.endWrite - loop.firstWrite);
  const std::vector<LoopTest> tests = LoopTest::of(loop);
  budget_.spend((1 + tests.size()) * (1 + written.size()));
  std::vector<Range> starts(tests.size());
  for (size_t i = 0; i < tests.size(); ++i) starts[i] = ofVariable(*tests[i].counter, 0);
  for (const Variable* variable : written) facts_[variable->index].isKnown = false;

  for (size_t i = 0; i < tests.size(); ++i) {
    const Variable* counter = tests[i].counter;
    // One that is not declared yet belongs to the body, and starts afresh in each iteration.
    if (!facts_[counter->index].isDeclared) continue;
    const AssignStmt* step = stepOf(loop, counter, budget_);
    if (!step || std::count(written.begin(), written.end(), counter) != 1) continue;
    const Induction induction = prove(tests[i], *step, starts[i]);
    if (induction.variable) return induction;
  }
  return {};
}

// The counter moves strictly towards the bound, and cannot wrap around on its way.
Induction Ranges::prove(const LoopTest& test, const AssignStmt& step, Range start) const {
  Operator op = step.op;
  const Expr* amount = step.value;
  if (op == Operator::None && amount->kind == ExprKind::Binary &&
      counterNamedBy(amount->operand(0)) == test.counter) {
    op = amount->op;
    amount = &amount->operand(1);
  }

  const Range bound = of(*test.bound);
  const int64_t gap = test.op == Operator::Less || test.op == Operator::Greater ? 1 : 0;
  const bool rises = test.op == Operator::Less || test.op == Operator::LessEqual;
  Range range = rises ? Range{start.min, std::max(start.min, bound.max - gap)}
                      : Range{std::min(start.max, bound.min + gap), start.max};
  if (test.followsStep) range = join(range, start);

  const bool adds = op == (rises ? Operator::Add : Operator::Subtract);
  const bool scales = rises ? op == Operator::Multiply || op == Operator::ShiftLeft
                            : op == Operator::Divide || op == Operator::ShiftRight;
  const Range amounts = of(*amount);
  if (start.isOpen() || bound.isOpen()) {
    // Wherever the bound is, a step of 1 cannot pass it.
    if (!adds || gap == 0 || test.followsStep || !amounts.isWithin({1, 1})) return {};
    const Range all = Range::of(test.counter->type->scalar);
    return {test.counter, rises ? Range{start.min, all.max} : Range{all.min, start.max},
            test.statement};
  }
  if (!(adds || (scales && range.min > 0)) || amounts.min < smallestStep(op)) return {};
  range.zeros = adds ? std::min(start.zeros, amounts.zeros) : 0;
  if (rises) range.max = std::max(range.min, range.max >> range.zeros << range.zeros);

  const std::optional<Range> next = exactResult(op, range, amounts);
  if (!next || !next->isWithin(Range::of(test.counter->type->scalar))) return {};
  const bool isConstant =
      start.min == start.max && bound.min == bound.max && amounts.min == amounts.max;
  const int64_t count =
      adds ? (range.max - range.min) / amounts.min + 1
           : static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(range.max / range.min)));
  const bool isFixed = test.isOnlyCondition && isConstant && count <= int64_t{1} << kBits;
  return {test.counter, range, test.statement, isFixed ? count : 0};
}

void Ranges::assume(const Induction& induction) {
  if (induction.variable) set(*induction.variable, induction.range);
}

}  // namespace skua::wgsl::spirv
