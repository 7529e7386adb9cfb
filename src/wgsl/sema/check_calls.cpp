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
    return checkBuiltinCall(call, checkTemplateList(callee, rowOf(call.builtin)));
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
    failWrongType(
        call.operand(i), *parameter.type,
        format("for the parameter '{}' of '{}', this argument", parameter.name, callee.name));
  }
  call.setFunction(&callee);
  call.type = callee.returnType;
  checkPointerArguments(call, callee);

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

// Returns the type in the template list of a built-in function, or null if it takes no such list.
const Type* Checker::checkTemplateList(Expr& callee, const BuiltinRow& row) {
  if (!row.templateExample) {
    if (callee.operandCount != 0) failTemplateArguments(callee.span, row.spelling);
    return nullptr;
  }
  if (callee.operandCount != 1) {
    fail(callee.span, "'{0}' needs a type, as in {0}<{1}>(x)", row.spelling, row.templateExample);
  }
  return resolveType(*callee.operands()[0]);
}

void Checker::checkBuiltinCall(Expr& call, const Type* templateType) {
  const BuiltinTraits& traits = traitsOf(call.builtin);
  const Span nameSpan = call.callee()->span;
  requireExtension(program_, traits.extension, nameSpan);
  const Signature signature = resolveBuiltin(call, templateType, types_);
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    convert(*call.operands()[i], signature.parameters[i]);
    // A template list can make an abstract argument f16, although the program never names f16.
    if (templateType) {
      requireExtension(program_, rowOf(call.operand(i).type->scalar).extension, call.span);
    }
  }
  call.kind = ExprKind::BuiltinCall;
  call.type = signature.result;
  call.setTextureArguments(signature.textureArguments);
  if (traits.family == BuiltinFamily::Texture) checkTextureCall(call);
  checkBuiltinUse(call, nameSpan);
  if (traits.isConst) return fold(call);
  if (isEvaluated_) evaluator_.checkKnownOperands(call);
}

// Applies what the function's row asks of the call's stage, its control flow and its arguments, and
// records what the call does to memory.
void Checker::checkBuiltinUse(Expr& call, Span nameSpan) {
  const BuiltinRow& row = rowOf(call.builtin);
  const BuiltinTraits& traits = row.traits;
  restrictTo(traits.stages, nameSpan);
  if (traits.uniformIn) {
    call.severity = traits.rule ? severities_[*traits.rule] : Severity::Error;
    if (call.severity != Severity::Off) facts_.needsUniformity.add(*traits.uniformIn);
  }
  if (traits.isBarrier) stableLoads_.apply(StableLoads::kBarrier);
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
