// Checking calls: what each names, and those to the program's functions and to built-in ones.

#include <algorithm>

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

using Kind = Predeclared::Kind;

// What passing a texture and sampler pair up to a caller costs: it is kept, and sorted.
constexpr uint64_t kStepsPerPair = 32;

bool isConstFunction(Builtin builtin) {
  return builtin < Builtin::Dpdx && builtin != Builtin::ArrayLength;
}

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
  Expr& callee = *call.callee;
  if (callee.kind != ExprKind::Unresolved) failNotA(callee, "a function");
  const Declaration* global = callee.name->global;
  const Predeclared predeclared = global ? Predeclared{} : callee.name->predeclared;
  if (global && callee.operandCount != 0) failTemplateArguments(callee.span, callee.name->text);
  if (global && global->variable) failNotA(callee, "a function");
  if (global && global->function) return checkFunctionCall(call, *global->function);

  const bool isBuiltin = predeclared.kind == Kind::Function;
  if (isBuiltin) call.builtin = static_cast<Builtin>(predeclared.index);
  if (isBuiltin && call.builtin == Builtin::Bitcast) {
    if (callee.operandCount != 1)
      fail(callee.span, "'bitcast' needs a type, as in bitcast<u32>(x)");
    return checkBuiltinCall(call, resolveType(*callee.operands()[0]));
  }
  if (isBuiltin) {
    if (callee.operandCount != 0) failTemplateArguments(callee.span, callee.name->text);
    return checkBuiltinCall(call, nullptr);
  }
  const bool isInferred = callee.operandCount == 0 && (predeclared.kind == Kind::FlatGenerator ||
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
  call.function = &callee;
  call.type = callee.returnType;
  checkPointerArguments(call, callee);

  const FunctionFacts& facts = analysis_.facts[callee.index];
  stableLoads_.apply(facts.effects);
  for (size_t scope = 0; scope < facts.needsUniformity.size(); ++scope) {
    facts_.needsUniformity[scope] |= facts.needsUniformity[scope];
  }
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

// The part of alias analysis that one call settles. checkGlobalAliasing does the rest.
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

// Records a read or a write through a reference or pointer.
void Checker::noteAccess(Expr& view, bool isWrite) {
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

void Checker::restrictTo(EnumSet<Stage> stages, Span span) {
  for (const Stage stage : {Stage::Vertex, Stage::Fragment, Stage::Compute}) {
    Span& first = facts_.notAllowedIn[static_cast<size_t>(stage)];
    if (!stages.has(stage) && first.length == 0) first = span;
  }
}

void Checker::checkBuiltinCall(Expr& call, const Type* templateType) {
  const Span nameSpan = call.callee->span;
  if (isSubgroupBuiltin(call.builtin)) requireExtension(program_, Extension::Subgroups, nameSpan);
  const Signature signature = resolveBuiltin(call, templateType, types_);
  for (uint32_t i = 0; i < call.operandCount; ++i)
    convert(*call.operands()[i], signature.parameters[i]);
  // Only here can an abstract argument become f16 without the program naming that type.
  if (call.builtin == Builtin::Bitcast && call.operand(0).type->scalar == ScalarKind::F16) {
    requireExtension(program_, Extension::F16, call.span);
  }
  call.kind = ExprKind::BuiltinCall;
  call.type = signature.result;
  call.textureArguments = signature.textureArguments;
  if (isConstFunction(call.builtin)) return fold(call);
  if (isTextureBuiltin(call.builtin)) checkTextureCall(call);
  checkBuiltinUse(call, nameSpan);
  if (isEvaluated_) evaluator_.checkKnownOperands(call);
}

// What a call that is made at run time asks of its stage, its control flow and its arguments.
void Checker::checkBuiltinUse(Expr& call, Span nameSpan) {
  const Builtin builtin = call.builtin;
  if (needsDerivatives(builtin)) {
    restrictTo({Stage::Fragment}, nameSpan);
    call.severity = severities_[static_cast<size_t>(Rule::DerivativeUniformity)];
  } else if (isSynchronizationBuiltin(builtin)) {
    restrictTo({Stage::Compute}, nameSpan);
    call.severity = Severity::Error;
    stableLoads_.apply(StableLoads::kBarrier);
  } else if (isSubgroupBuiltin(builtin)) {
    restrictTo({Stage::Fragment, Stage::Compute}, nameSpan);
    call.severity = severities_[static_cast<size_t>(Rule::SubgroupUniformity)];
  } else if (isAtomicBuiltin(builtin)) {
    restrictTo({Stage::Fragment, Stage::Compute}, nameSpan);
    if (builtin != Builtin::AtomicStore) noteAccess(*call.operands()[0], false);
    if (builtin != Builtin::AtomicLoad) noteAccess(*call.operands()[0], true);
  }
  if (call.severity != Severity::Off)
    facts_.needsUniformity[isSubgroupBuiltin(builtin) ? 1 : 0] = true;
  if (builtin == Builtin::WorkgroupUniformLoad) {
    checkValueSize(*call.type, call.span);
    noteAccess(*call.operands()[0], false);
  }
  if (builtin == Builtin::SubgroupBroadcast || builtin == Builtin::QuadBroadcast) {
    requireConstant(&call.operand(1), "invocation");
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
