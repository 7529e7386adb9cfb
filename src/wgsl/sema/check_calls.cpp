// Checks calls (WGSL, "Function Calls"): finds what each one names, and checks those to the
// program's own functions and to built-in ones. check_constructors.cpp has the rest.

#include <algorithm>

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

using Kind = Predeclared::Kind;

// What passing a texture and sampler pair up to a caller costs: it is kept, and sorted.
constexpr uint64_t kStepsPerPair = 32;

void requireConstant(const Expr* argument, const char* what) {
  if (argument && argument->phase != Phase::Const) {
    fail(argument->span, "the {} must be a const-expression{}", what, whyNotKnown(*argument));
  }
}

// Whether a pointer to a buffer can be passed for `parameter`, which has another type.
bool convertsAsBuffer(const Type& argument, const Type& parameter) {
  const auto pointsToBuffer = [](const Type& type) {
    return type.is(TypeKind::Pointer) && type.element->is(TypeKind::Buffer);
  };
  if (!pointsToBuffer(argument) || !pointsToBuffer(parameter)) return false;
  const Type& to = *parameter.element;
  return argument.space == parameter.space && argument.access == parameter.access &&
         (to.isRuntimeBuffer() || (to.count != 0 && to.count < argument.element->count));
}

bool isNegativeAbstract(const Expr& expr) {
  if (expr.type->scalar != ScalarKind::AbstractInt || !expr.type->isBasic() || !expr.value) {
    return false;
  }
  const std::span<const Scalar> parts(expr.value->components, expr.type->components());
  return std::any_of(parts.begin(), parts.end(), [](Scalar part) { return part.i < 0; });
}

// Gives a load or store of a subgroup matrix its layout. The older spelling has the order as its
// last argument but one, which this takes out.
void takeMatrixLayout(Expr& call, std::optional<Majorness> order) {
  if (order) return call.setMatrixLayout({*order, false});
  Expr*& flag = call.operands()[call.operandCount - 2];
  requireConstant(flag, "order");
  // It has no value only in code that is never run.
  const bool isColumnMajor = flag->value && flag->value->components[0].i != 0;
  call.setMatrixLayout({isColumnMajor ? Majorness::Column : Majorness::Row, true});
  flag = call.operands().back();
  --call.operandCount;
}

// For a call whose first argument is a pointer. Atomics of 64 bits have two levels of support.
void checkAtomicFeature(const Program& program, const Expr& call) {
  const Type& pointer = *call.operand(0).type;
  if (!pointer.element->is(TypeKind::Atomic) || !is64Bit(pointer.element->scalar)) return;
  const bool isMinOrMax = call.builtin == Builtin::AtomicMin || call.builtin == Builtin::AtomicMax;
  if (isMinOrMax && pointer.space == AddressSpace::Storage) return;
  requireExtension(program, Extension::Int64AtomicAllOps, call.span);
}

// For a call that has been folded.
void checkDoubleInstruction(const Expr& call) {
  if (!traitsOf(call.builtin).isTranscendental || call.type->scalar != ScalarKind::F64 ||
      call.phase != Phase::Runtime) {
    return;
  }
  fail(call.span,
       "'{}' takes 'f64' only in a const- or override-expression\n"
       "GPUs have no such function for 64 bits; convert to 'f32' if that is precise enough, or sum "
       "a series",
       call.builtin);
}

std::string describeParameters(const Function& function) {
  std::string list;
  for (const Variable* parameter : function.parameters) {
    if (list.size() > kLongestList) return format("\nit takes ({}, ...)", list);
    list += format("{}{}: {}", list.empty() ? "" : ", ", parameter->name, *parameter->type);
  }
  return format("\nit takes ({})", list);
}

}  // namespace

void failArgumentCount(const Expr& call, std::string_view name, size_t count,
                       std::string_view hint) {
  fail(call.span, "'{}' takes {} argument{}, not {}{}", name, count, count == 1 ? "" : "s",
       call.operandCount, hint);
}

void Checker::checkCall(Expr& call) {
  for (Expr*& operand : call.operands()) load(operand);
  Expr& callee = *call.callee();
  if (callee.kind != ExprKind::Unresolved) failNotA(callee, "a function");
  const Declaration* global = callee.name()->global;
  const Predeclared predeclared = global ? Predeclared{} : callee.name()->predeclared;
  if (global && callee.operandCount != 0) failTemplateArguments(callee.span, callee.name()->text);
  if (global && global->variable) failNotA(callee, "a function");
  if (global && global->function) return checkFunctionCall(call, *global->function);

  if (predeclared.kind == Kind::Function) {
    call.builtin = kAll<Builtin>[predeclared.index];
    return checkBuiltinCall(call);
  }
  const bool isInferred = callee.operandCount == 0 && (predeclared.kind == Kind::BasicGenerator ||
                                                       predeclared.kind == Kind::Array);
  checkConstructor(call,
                   isInferred ? *inferConstructedType(call, predeclared) : *resolveType(callee));
}

void Checker::checkFunctionCall(Expr& call, const Function& callee) {
  if (!function_) {
    fail(call.span,
         "'{}' can be called only inside a function\n"
         "only built-in functions are evaluated before the shader runs",
         callee.name);
  }
  if (callee.stage) {
    fail(call.span,
         "'{}' is an entry point, and cannot be called\nmove its body to a function of its own",
         callee.name);
  }
  if (call.operandCount != callee.parameters.size())
    failArgumentCount(call, callee.name, callee.parameters.size(), describeParameters(callee));
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    const Variable& parameter = *callee.parameters[i];
    if (tryConvert(*call.operands()[i], parameter.type)) continue;
    if (convertsAsBuffer(*call.operand(i).type, *parameter.type)) continue;
    failWrongType(
        call.operand(i), *parameter.type,
        format("for the parameter '{}' of '{}', this argument", parameter.name, callee.name));
  }
  call.setFunction(&callee);
  call.type = callee.returnType;
  checkPointerArguments(call, callee);
  requireBytesForCall(call);

  // The caller takes on what the callee does: its writes to memory, its need for uniform control
  // flow, and the textures that it samples, with arguments in place of the callee's parameters.
  const FunctionFacts& facts = analysis_.facts[callee.index];
  stableLoads_.apply(facts.effects);
  facts_.needsUniformity = facts_.needsUniformity | facts.needsUniformity;
  const auto actual = [&](const Variable* handle) {
    return handle->atModuleScope ? handle : rootOf(call.operand(handle->index));
  };
  analysis_.budget.spend(facts.pairs.size(), call.span);
  for (const SampledPair& pair : facts.pairs) {
    if (pair.texture->atModuleScope && pair.sampler->atModuleScope) continue;
    analysis_.budget.spend(kStepsPerPair, call.span);
    pairs_.push_back({actual(pair.texture), actual(pair.sampler)});
  }
}

// Rejects two pointer arguments into one variable, if the callee writes through either (WGSL,
// "Alias Analysis"). checkGlobalAliasing compares them with the variables that the callee names.
void Checker::checkPointerArguments(Expr& call, const Function& callee) {
  const FunctionFacts& facts = analysis_.facts[callee.index];
  if (facts.writesThrough.none() && facts.readsThrough.none()) return;
  std::array<const Variable*, kMaxParameters> roots = {};
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    Expr& argument = *call.operands()[i];
    const bool isWritten = facts.writesThrough[i];
    roots[i] = isWritten || facts.readsThrough[i] ? rootOf(argument) : nullptr;
    if (!roots[i]) continue;
    for (uint32_t j = 0; j < i; ++j) {
      if (roots[j] == roots[i] && (isWritten || facts.writesThrough[j])) {
        failWithNote(
            argument.span, call.operand(j).span, "the other is here",
            "two arguments point into '{}', and '{}' writes through one of them\n"
            "WGSL forbids such aliasing, even of different parts; pass one pointer or a copy",
            roots[i]->name, callee.name);
      }
    }
    if (facts.readsThrough[i]) noteAccess(argument, false);
    if (isWritten) noteAccess(argument, true);
    if (roots[i]->atModuleScope)
      analysis_.globalArguments.push_back({roots[i], &callee, isWritten, argument.span});
  }
}

// Records a read or a write through `view`, which is a reference or a pointer. Range analysis
// (spirv/ranges.h) follows only the writes of assignments, so any other write hides the variable's
// value from it.
void Checker::noteAccess(Expr& view, bool isWrite) {
  if (isWrite) rootOf(view)->hasHiddenWrites = true;
  noteVisibleAccess(view, isWrite);
}

// The same for an access that hides nothing from range analysis: a read, or an assignment.
void Checker::noteVisibleAccess(Expr& view, bool isWrite) {
  const AddressSpace space = view.isReference ? view.space : view.type->space;
  Variable* root = rootOf(view);
  if (root->kind == VariableKind::Parameter) {
    (isWrite ? facts_.writesThrough : facts_.readsThrough).set(root->index);
  } else if (root->atModuleScope && root->access == Access::ReadWrite) {
    accesses_.push_back({root, isWrite});
  }
  if (!isWrite) return;
  root->isAssigned = true;
  stableLoads_.write(*root);
  if (space == AddressSpace::Function) writes_.push_back(root);
}

// Records that the function has something at `span` which only some stages can run. That is an
// error only if an entry point of another stage uses the function.
void Checker::restrictTo(const StageRule& stages, Span span) {
  for (const Stage stage : kAll<Stage>) {
    StageViolation& first = facts_.notAllowedIn[stage];
    if (!stages.allowed.has(stage) && !first.reason) first = {span, stages.reason};
  }
}

TemplateList Checker::checkTemplateList(Expr& callee, Builtin builtin) {
  const BuiltinRow& row = rowOf(builtin);
  if (row.traits.family == BuiltinFamily::SubgroupMatrix) {
    // A type comes first, unless it is a store's, and then an order. Overloads say which are
    // needed.
    TemplateList list;
    for (Expr* argument : callee.operands()) {
      if (list.order) fail(argument->span, "nothing follows the order in a template list");
      if (list.type || row.traits.writesPointer) {
        list.order = resolveMajorness(*argument);
      } else {
        list.type = resolveType(*argument);
      }
    }
    return list;
  }
  if (!row.templateExample) {
    if (callee.operandCount != 0) failTemplateArguments(callee.span, row.spelling);
    return {};
  }
  if (callee.operandCount != 1) {
    fail(callee.span, "'{0}' needs a type, as in {0}<{1}>(x)", row.spelling, row.templateExample);
  }
  return {resolveType(*callee.operands()[0])};
}

void Checker::checkBuiltinCall(Expr& call) {
  const BuiltinTraits& traits = traitsOf(call.builtin);
  const Span nameSpan = call.callee()->span;
  // The extension gives a shader probes, so only a module that does print gets it unasked.
  if (call.builtin == Builtin::Print && program_.printsLikeDawn) {
    program_.extensions.add(Extension::Print);
  }
  requireExtension(program_, traits.extension, nameSpan);
  const TemplateList list = checkTemplateList(*call.callee(), call.builtin);
  if (program_.lenientBitcasts && call.builtin == Builtin::Bitcast && call.operandCount == 1 &&
      list.type->scalar == ScalarKind::U32 && isNegativeAbstract(call.operand(0))) {
    convert(*call.operands()[0], types_.concretize(call.operand(0).type));
  }
  const bool isBareBallot =
      program_.lenient && call.builtin == Builtin::SubgroupBallot && call.operandCount == 0;
  const Signature signature = isBareBallot ? Signature{.result = vectorType(ScalarKind::U32, 4)}
                                           : resolveBuiltin(call, list, types_);
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    convert(*call.operands()[i], signature.parameters[i]);
    // A template list can make an abstract argument f16, although the program never names f16.
    if (list.type) {
      requireExtension(program_, rowOf(call.operand(i).type->scalar).extension, call.span);
    }
  }
  call.kind = ExprKind::BuiltinCall;
  call.type = signature.result;
  call.setTextureArguments(signature.textureArguments);
  if (traits.family == BuiltinFamily::Texture) checkTextureCall(call);
  if (accessesMatrixMemory(call.builtin)) takeMatrixLayout(call, list.order);
  checkBuiltinUse(call, nameSpan);
  if (traits.isConst) {
    fold(call);
    return checkDoubleInstruction(call);
  }
  if (isEvaluated_) evaluator_.checkKnownOperands(call);
  requireBytesForCall(call);
}

// Applies what the function's row asks of the call's stage, its control flow and its arguments, and
// records what the call does to memory.
void Checker::checkBuiltinUse(Expr& call, Span nameSpan) {
  const BuiltinRow& row = rowOf(call.builtin);
  const BuiltinTraits& traits = row.traits;
  StageRule stages = traits.stages;
  // A function that is not for vertex shaders either works on a subgroup or uses writable memory.
  const bool isOfSubgroup = traits.family == BuiltinFamily::Subgroup;
  if (stages.allowed == kNotVertex.allowed &&
      program_.extensions.has(isOfSubgroup ? Extension::VertexSubgroups
                                           : Extension::VertexWritableStorage)) {
    stages.allowed.add(Stage::Vertex);
  }
  restrictTo(stages, nameSpan);
  if (call.builtin == Builtin::SubgroupBarrier && function_) function_->callsSubgroupBarrier = true;
  if (traits.uniformIn) {
    call.severity = traits.rule ? severities_[*traits.rule] : Severity::Error;
    if (call.severity != Severity::Off) facts_.needsUniformity.add(*traits.uniformIn);
  }
  if (traits.family == BuiltinFamily::SubgroupMatrix) matrixCalls_.push_back(&call);
  if (traits.isBarrier) stableLoads_.apply(StableLoads::kBarrier);
  if (traits.readsPointer || traits.writesPointer) checkAtomicFeature(program_, call);
  if (traits.readsPointer) {
    if (call.type) checkValueSize(*call.type, call.span);
    noteAccess(*call.operands()[0], false);
  }
  if (traits.writesPointer) noteAccess(*call.operands()[0], true);
  if (row.argumentRule && row.argumentRule->mustBeConst) {
    requireConstant(&call.operand(row.argumentRule->index), row.argumentRule->name);
  }
}

void Checker::checkTextureCall(const Expr& call) {
  requireConstant(textureArgument(call, TextureArgument::Component), "component");
  requireConstant(textureArgument(call, TextureArgument::Offset), "offset");
  if (const Expr* sampler = textureArgument(call, TextureArgument::Sampler)) {
    pairs_.push_back({rootOf(*textureArgument(call, TextureArgument::Texture)), rootOf(*sampler)});
  }
}

}  // namespace skua::wgsl
