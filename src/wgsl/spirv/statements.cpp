#include "wgsl/spirv/statements.h"

namespace skua::wgsl::spirv {

namespace {

bool mayEndEarly(const LoopStmt& loop) {
  const EnumSet<Behavior> exits = loop.body->behaviors;
  return loop.breakIf || exits.has(Behavior::Break) || exits.has(Behavior::Return);
}

uint32_t levelsOnceUnrolled(const Induction& induction) {
  if (!induction.variable) return kMaxUnrolledIterations;
  const int64_t iterations = induction.range.max - induction.range.min + 1;
  return static_cast<uint32_t>(std::min<int64_t>(iterations, kMaxUnrolledIterations));
}

}  // namespace

Statements::Statements(Context& context, Variant& variant)
    : context_(context),
      code_(context.code),
      memory_(context.memory),
      nesting_(context.code.nesting()),
      function_(*variant.function),
      ranges_(context.shader, function_, context.mostSubgroups, context.budget),
      expressions_(context, function_, ranges_) {
  const std::vector<Argument> parameters = context.calls.begin(variant);
  for (size_t i = 0; i < parameters.size(); ++i) {
    expressions_.bind(*function_.parameters[i], parameters[i]);
  }
}

void Statements::discard() {
  context_.nans.report();
  code_.require(spv::CapabilityDemoteToHelperInvocation);
  code_.add(spv::OpDemoteToHelperInvocation);
}

void Statements::simpleStatement(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::Declare: return declare(*stmt.as<DeclareStmt>().variable);
    case StmtKind::Assign: return assign(stmt.as<AssignStmt>());
    case StmtKind::Evaluate: return evaluate(*stmt.as<ValueStmt>().value);
    case StmtKind::Discard: return discard();
    case StmtKind::Block:
    case StmtKind::If:
    case StmtKind::Switch:
    case StmtKind::Loop:
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Return:
    case StmtKind::Assert:
    case StmtKind::Nothing: failUnreachable();
  }
}

void Statements::declare(const Variable& variable) {
  const Expr* initializer = variable.initializer;
  if (variable.kind == VariableKind::Let) {
    expressions_.bindLet(variable);
  } else if (initializer && isLarge(*variable.type) && !variable.isAssigned) {
    expressions_.bind(variable, {{}, expressions_.inMemory(*initializer)});
  } else {
    // A store, not an initializer: in a loop, the variable starts afresh each time.
    const Value initial =
        initializer ? expressions_.value(*initializer) : code_.zero(variable.type);
    expressions_.bind(variable, {{}, memory_.spill(initial)});
  }
}

void Statements::assign(const AssignStmt& stmt) {
  const Expr& target = *stmt.target;
  const bool isSwizzle = target.kind == ExprKind::Swizzle;
  const Place* place = expressions_.place(isSwizzle ? target.operand(0) : target);
  Value value;
  if (stmt.op == Operator::None) {
    value = expressions_.value(*stmt.value);
  } else {
    Value left = memory_.load(place);
    if (isSwizzle) left = expressions_.shuffle(left, target);
    const Value right = expressions_.value(*stmt.value);
    const Span span = {target.span.offset,
                       std::max(stmt.value->span.end(), target.span.end()) - target.span.offset};
    value = expressions_.combine(stmt.op, target, span, target, left, *stmt.value, right);
  }
  // Whatever races with the read of a compound assignment also races with its write.
  context_.races.probe(Probe::Write, target, isSwizzle ? memory_.part(place, 0) : place);
  if (!isSwizzle) return memory_.store(place, value);
  for (uint32_t i = 0; i < target.type->rows; ++i) {
    memory_.store(memory_.part(place, target.swizzle()[i]), code_.extract(value, i));
  }
}

void Statements::evaluate(const Expr& expr) {
  if (expr.kind == ExprKind::Call) {
    expressions_.value(expr);  // A large result need not be kept in memory.
  } else if (!code_.overrides().find(expr)) {
    expressions_.evaluate(expr);
  }
}

Statements::OpenLoop Statements::beginLoop(const LoopStmt& stmt) {
  OpenLoop loop = {ranges_.beginLoop(stmt)};
  // Drivers assume that loops end, and may delete checks on the path to one that does not. So a
  // loop without a proof counts its iterations in 64 bits, which no real run can exhaust.
  if (!loop.induction.variable && context_.options.robustness) {
    loop.counter = memory_.spill(code_.zero(vectorType(ScalarKind::U32, 2)));
  }
  if (context_.options.leaveLoopsAtTheirStart && (stmt.breakIf || loop.counter)) {
    loop.hasEnded = memory_.spill(code_.zero(scalarType(ScalarKind::Bool)));
  }
  if (!mayEndEarly(stmt)) loop.fixedCount = loop.induction.fixedCount;
  const uint32_t unrolled = loop.fixedCount != 0 ? 0 : levelsOnceUnrolled(loop.induction);
  if (context_.unrollingMayNest) {
    loop.unrolled = unrolled;
  } else if (unrolled != 0) {
    loop.control = spv::LoopControlDontUnrollMask;
  }
  return loop;
}

Value Statements::isLastIteration(const LoopStmt& stmt, const OpenLoop& loop) {
  Value isLast = stmt.breakIf ? expressions_.value(*stmt.breakIf) : Value{};
  if (loop.counter) {
    const Value isExhausted = countIteration(loop.counter);
    isLast = isLast.id ? code_.compare(spv::OpLogicalOr, isLast, isExhausted) : isExhausted;
  }
  if (!loop.hasEnded) return isLast;
  memory_.store(loop.hasEnded, isLast);
  return {};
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

}  // namespace skua::wgsl::spirv
