#include "wgsl/spirv/expressions.h"

#include "wgsl/spirv/bounds_probes.h"
#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

// The constant that a call gives, if the function has no parameters and does nothing else.
const Constant* constantResult(const Expr& call, const OverrideValues& overrides, Budget& budget) {
  if (call.kind != ExprKind::Call || call.operandCount != 0) return nullptr;
  const Stmt* stmt = call.function()->body->first;
  for (; stmt->kind == StmtKind::Nothing; stmt = stmt->next) budget.spend(1);
  return stmt->kind == StmtKind::Return ? overrides.find(*stmt->as<ValueStmt>().value) : nullptr;
}

// Whether converting a finite number can give an infinity.
bool mayOverflow(ScalarKind from, ScalarKind to) {
  return to == ScalarKind::F16 ? from != to : to == ScalarKind::F32 && from == ScalarKind::F64;
}

struct LengthFunction {
  Builtin key;
  Value (Memory::*emit)(const Place* place);
};

constexpr LengthFunction kLengthFunctions[] = {
    {Builtin::ArrayLength, &Memory::arrayLength},
    {Builtin::BufferLength, &Memory::bufferLength},
};

using LengthFunctions = PartialTable<kLengthFunctions, isInFamily<BuiltinFamily::Length>>;

}  // namespace

Expressions::Expressions(Context& context, const Function& function, const Ranges& ranges)
    : context_(context),
      code_(context.code),
      memory_(context.memory),
      ranges_(ranges),
      locals_(function.localCount) {}

void Expressions::bind(const Variable& variable, Argument argument) {
  // SPIR-V indexes arrays at run time only in memory. One copy made here spares one at each use,
  // and drivers drop it if there is none.
  if (!argument.place && variable.type->hasArray && !argument.value.constant) {
    argument.place = memory_.spill(argument.value);
  }
  locals_[variable.index] = argument;
}

void Expressions::bindLet(const Variable& let) {
  pointerLet_ = let.type->is(TypeKind::Pointer) ? &let : nullptr;
  const Argument argument = evaluate(*let.initializer);
  pointerLet_ = nullptr;
  bind(let, argument);
}

void Expressions::rebind(const Variable& variable, const Replacement& replace) {
  Argument& local = locals_[variable.index];
  if (local.value.id && !local.value.constant) local.value = replace(local.value);
  if (local.place) local.place = withIndices(local.place, replace);
}

const Place* Expressions::withIndices(const Place* place, const Replacement& replace) {
  if (!place->parent) return place;
  const Place* parent = withIndices(place->parent, replace);
  return memory_.moved(*place, parent, [&](Id index) {
    return replace({index, scalarType(ScalarKind::U32)});
  });
}

Argument Expressions::evaluate(const Expr& expr) {
  const Type* type = expr.type;
  if (expr.isReference || (type && (type->is(TypeKind::Pointer) || type->isHandle()))) {
    return {{}, place(expr)};
  }
  if (type && isLarge(*type)) return {{}, inMemory(expr)};
  return {value(expr)};
}

Value Expressions::value(const Expr& expr) {
  context_.budget.spend(1);
  if (const Constant* constant = code_.overrides().find(expr)) return code_.constant(*constant);
  switch (expr.kind) {
    case ExprKind::Identifier: {
      const Argument& local = locals_[expr.variable()->index];
      return local.value.id ? local.value : memory_.load(local.place);
    }
    case ExprKind::Load: return memory_.load(loadedPlace(expr));
    case ExprKind::Index: return index(expr);
    case ExprKind::Member: return member(expr);
    case ExprKind::Swizzle: return swizzle(expr);
    case ExprKind::Unary:
      if (context_.options.changeSignsByBits && isFloat(expr.type->scalar)) {
        return flipSign(code_, value(expr.operand(0)));
      }
      return unary(code_, expr.op, value(expr.operand(0)));
    case ExprKind::Binary:
      if (isShortCircuit(expr.op)) {
        return shortCircuit(expr);
      }
      return binary(expr);
    case ExprKind::Construct: return construct(expr);
    case ExprKind::Call:
    case ExprKind::BuiltinCall: return call(expr);
    // A literal is a constant, and a pointer or a reference is a place.
    case ExprKind::Literal:
    case ExprKind::AddressOf:
    case ExprKind::Dereference:
    case ExprKind::Unresolved: break;
  }
  failUnreachable();
}

const Place* Expressions::place(const Expr& expr) {
  context_.budget.spend(1);
  switch (expr.kind) {
    case ExprKind::Identifier:
      if (expr.variable()->atModuleScope) return memory_.global(*expr.variable());
      if (!deferred_.empty()) probeDeferred(*expr.variable());
      return locals_[expr.variable()->index].place;
    case ExprKind::Index:
    case ExprKind::Member: return partOf(place(expr.operand(0)), expr);
    case ExprKind::AddressOf:
    case ExprKind::Dereference: return place(expr.operand(0));  // These change only the type.
    case ExprKind::BuiltinCall: return view(expr);
    case ExprKind::Literal:
    case ExprKind::Load:
    case ExprKind::Swizzle:
    case ExprKind::Unary:
    case ExprKind::Binary:
    case ExprKind::Construct:
    case ExprKind::Call:
    case ExprKind::Unresolved: break;
  }
  failUnreachable();
}

Value Expressions::valueInPointer(const Expr& expr) {
  const Variable* outer = std::exchange(pointerLet_, nullptr);
  const Value result = value(expr);
  pointerLet_ = outer;
  return result;
}

// Memory keeps the values of a deferred suspicion, since that reaches across any control flow.
void Expressions::probe(const std::optional<Suspicion>& suspicion) {
  if (!suspicion) return;
  if (!pointerLet_) return context_.probes.report(*suspicion);
  Deferred& kept = deferred_[pointerLet_].emplace_back(
      Deferred{memory_.spill(suspicion->condition), suspicion->probe, {}});
  for (const Value each : suspicion->values) kept.values.push_back(memory_.spill(each));
}

void Expressions::probeDeferred(const Variable& pointer) {
  const auto found = deferred_.find(&pointer);
  if (found == deferred_.end()) return;
  for (const Deferred& kept : found->second) {
    Suspicion suspicion = {memory_.load(kept.condition), kept.probe, {}};
    for (const Place* each : kept.values) suspicion.values.push_back(memory_.load(each));
    probe(suspicion);
  }
}

const Place* Expressions::loadedPlace(const Expr& load) {
  const Place* source = place(load.operand(0));
  context_.races.probe(Probe::Read, load, source);
  return source;
}

const Place* Expressions::view(const Expr& call) {
  SKUA_CHECK(isInFamily<BuiltinFamily::View>(call.builtin));
  const Place* buffer = place(call.operand(0));
  const Value offset = valueInPointer(call.operand(1));
  const Value size = call.operandCount == 3 ? valueInPointer(call.operand(2)) : Value{};
  probe(suspectView(context_, call, buffer, offset, size));
  return memory_.view(buffer, call.type->element, offset, size);
}

const Place* Expressions::partOf(const Place* parent, const Expr& access) {
  if (access.kind == ExprKind::Member) return memory_.part(parent, access.member());
  const Range range = ranges_.of(access.operand(1));
  const Value index = valueInPointer(access.operand(1));
  probe(suspectIndex(context_, access, parent, index, range));
  return memory_.element(parent, index, range);
}

const Place* Expressions::inMemory(const Expr& expr) {
  context_.budget.spend(1);
  const Constant* constant = code_.overrides().find(expr);
  if (!constant) constant = constantResult(expr, code_.overrides(), context_.budget);
  if (constant) return memory_.table(code_.constant(*constant));

  if (expr.kind == ExprKind::Index || expr.kind == ExprKind::Member) {
    return partOf(inMemory(expr.operand(0)), expr);
  }
  if (expr.kind == ExprKind::Identifier && locals_[expr.variable()->index].place) {
    return locals_[expr.variable()->index].place;
  }
  // Immediate data is copied whenever one of its arrays is indexed, so one copy here is better.
  if (expr.kind == ExprKind::Load && isLarge(*expr.type) && expr.isStable() &&
      expr.operand(0).space != AddressSpace::Immediate) {
    const Place* source = loadedPlace(expr);
    // Other workgroups may change coherent memory at any time.
    return source->root.isCoherent ? memory_.spill(memory_.load(source)) : source;
  }
  const Value computed = value(expr);
  return computed.constant ? memory_.table(computed) : memory_.spill(computed);
}

Value Expressions::member(const Expr& expr) {
  if (isLarge(*expr.operand(0).type)) return memory_.load(inMemory(expr));
  return code_.extract(value(expr.operand(0)), expr.member());
}

Value Expressions::index(const Expr& expr) {
  const Expr& parent = expr.operand(0);
  const Expr& position = expr.operand(1);
  if (isLarge(*parent.type)) return memory_.load(inMemory(expr));
  if (const Constant* known = code_.overrides().find(position)) {
    return code_.extract(value(parent), static_cast<uint32_t>(known->components[0].i));
  }
  if (!parent.type->is(TypeKind::Vector)) return memory_.load(inMemory(expr));
  const Value vector = value(parent);
  const Range range = ranges_.of(position);
  const Value wanted = value(position);
  probe(suspectIndex(context_, expr, nullptr, wanted, range));
  const Value component = memory_.clampIndex(wanted, range, parent.type->rows);
  return code_.op(spv::OpVectorExtractDynamic, expr.type, {vector, component});
}

Value Expressions::swizzle(const Expr& expr) { return shuffle(value(expr.operand(0)), expr); }

Value Expressions::shuffle(Value vector, const Expr& swizzle) {
  Words operands = {vector, vector};
  for (uint32_t i = 0; i < swizzle.type->rows; ++i) operands.push_back(swizzle.swizzle()[i]);
  return code_.op(spv::OpVectorShuffle, swizzle.type, operands);
}

Value Expressions::binary(const Expr& expr) {
  const Value left = value(expr.operand(0));
  const Value right = value(expr.operand(1));
  return combine(expr.op, expr, expr.span, expr.operand(0), left, expr.operand(1), right);
}

SKUA_NOINLINE Value Expressions::combine(Operator op, const Expr& whole, Span span,
                                         const Expr& leftExpr, Value left, const Expr& rightExpr,
                                         Value right) {
  const Type* type = whole.type;
  OperandRanges ranges;
  if (needsRanges(op, *type)) ranges = {ranges_.of(leftExpr), ranges_.of(rightExpr)};
  if (isDivision(op) && isInteger(type->scalar) &&
      context_.probes.looksFor(Fault::Division, whole)) {
    probe(suspectDivisor(context_, span, left, right, ranges.right));
  }
  const Value operands[] = {left, right};
  const Value result = spirv::binary(code_, op, type, left, right, ranges);
  context_.nans.probe(whole, span, result, operands);
  return result;
}

Value Expressions::shortCircuit(const Expr& expr) {
  const bool isAnd = expr.op == Operator::LogicalAnd;
  const Value left = value(expr.operand(0));
  if (left.constant) {
    return (left.constant->components[0].i != 0) == isAnd ? value(expr.operand(1)) : left;
  }
  const Id leftBlock = code_.block();
  const Id next = code_.newId();
  const Id merge = code_.newId();
  code_.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  code_.endBlock(spv::OpBranchConditional, {left, isAnd ? next : merge, isAnd ? merge : next});
  code_.beginBlock(next);
  code_.nesting().enter({.branches = 1});
  const Value right = value(expr.operand(1));
  code_.nesting().leave({.branches = 1});
  const Id rightBlock = code_.block();
  code_.endBlock(spv::OpBranch, {merge});
  code_.beginBlock(merge);
  return code_.op(spv::OpPhi, expr.type, {left, leftBlock, right, rightBlock});
}

Value Expressions::construct(const Expr& expr) {
  std::vector<Value> operands;
  operands.reserve(expr.operandCount);
  for (const Expr* operand : expr.operands()) operands.push_back(value(*operand));
  const Value result = spirv::construct(code_, expr.type, operands);
  if (operands.size() == 1 && mayOverflow(operands[0].type->scalar, expr.type->scalar)) {
    context_.nans.probe(expr, expr.span, result, operands);
  }
  return result;
}

Value Expressions::call(const Expr& expr) {
  std::vector<Argument> arguments;
  arguments.reserve(expr.operandCount);
  for (const Expr* operand : expr.operands()) arguments.push_back(evaluate(*operand));
  if (expr.kind == ExprKind::BuiltinCall) return builtinCall(expr, arguments);
  for (const Variable* parameter : expr.function()->parameters) {
    const Place*& place = arguments[parameter->index].place;
    if (place && place->type->is(TypeKind::Buffer)) {
      place = memory_.asBuffer(place, parameter->type->element);
    }
  }
  return context_.calls.call(*expr.function(), arguments);
}

Value Expressions::builtinCall(const Expr& call, std::span<const Argument> arguments) {
  switch (traitsOf(call.builtin).family) {
    case BuiltinFamily::Numeric: return callNumericBuiltin(context_, call, arguments);
    case BuiltinFamily::Length:
      return (memory_.*LengthFunctions::find(call.builtin).emit)(arguments[0].place);
    case BuiltinFamily::Texture: return callTextureBuiltin(context_, call, arguments);
    case BuiltinFamily::Atomic: return callAtomicBuiltin(context_, call, arguments);
    case BuiltinFamily::Synchronization:
      return callSynchronizationBuiltin(context_, call, arguments);
    case BuiltinFamily::Subgroup: return callSubgroupBuiltin(code_, call, arguments);
    case BuiltinFamily::SubgroupMatrix:
      return callMatrixBuiltin(context_, call, arguments, ranges_);
    case BuiltinFamily::Print: context_.probes.print(call, arguments); return {};
    case BuiltinFamily::View: break;  // A pointer is a place.
  }
  failUnreachable();
}

}  // namespace skua::wgsl::spirv
