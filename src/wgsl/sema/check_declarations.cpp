// Checking declarations: of variables and values, structures and functions.

#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

// @size and @align can only raise what the member's type has by itself.
void checkAtLeast(const Attribute& attribute, uint32_t given, uint32_t natural, const Type& type) {
  if (given >= natural) return;
  fail(attribute.arguments[0]->span, "@{} is {}, but must be at least {}\nthat is the {} of '{}'",
       attribute.kind, given, natural, attribute.kind == AttributeKind::Size ? "size" : "alignment",
       type);
}

}  // namespace

void checkDeclarations(Analysis& analysis, std::span<Declaration* const> ordered) {
  Checker checker(analysis);
  for (Declaration* declaration : ordered) checker.checkDeclaration(*declaration);
}

Checker::Checker(Analysis& analysis)
    : analysis_(analysis),
      program_(analysis.program),
      types_(program_, analysis.syntax.names),
      evaluator_(program_.arena, program_.lenient) {
  if (program_.lenient) {
    severities_[Rule::DerivativeUniformity] = Severity::Off;
    severities_[Rule::SubgroupUniformity] = Severity::Off;
  }
  applyFilters(analysis.syntax.diagnosticDirectives);
}

void Checker::checkDeclaration(Declaration& declaration) {
  switch (declaration.kind) {
    case DeclarationKind::Variable:
      declaration.variable->index = static_cast<uint32_t>(program_.variables.size());
      program_.variables.push_back(declaration.variable);
      return checkVariable(*declaration.variable);
    case DeclarationKind::Function: return checkFunction(declaration);
    case DeclarationKind::Struct: declaration.type = checkStruct(declaration); return;
    case DeclarationKind::Alias: declaration.type = resolveType(*declaration.expression); return;
    case DeclarationKind::Assert: return checkAssertion(declaration.expression);
  }
}

void Checker::checkVariable(Variable& variable) {
  if (variable.typeSyntax) variable.type = resolveType(*variable.typeSyntax);
  if (variable.initializer) checkInitializer(variable);
  if (variable.kind == VariableKind::Var) return checkVar(variable);
  if (variable.kind == VariableKind::Override) return checkOverride(variable);
  if (variable.type->is(TypeKind::Pointer) || variable.type->isHandle()) {
    variable.root = rootOf(*variable.initializer);
  }
  if (variable.type->is(TypeKind::Pointer)) notePointerLet(variable);
}

void Checker::checkInitializer(Variable& variable) {
  Expr& initializer = checkValue(variable.initializer);
  const bool isConst = variable.kind == VariableKind::Const;
  if (isConst && initializer.phase != Phase::Const) {
    fail(initializer.span,
         "the value of the constant '{}' must be a const-expression{}\nuse '{}' for a value that "
         "is not known so early",
         variable.name, whyNotKnown(initializer), variable.atModuleScope ? "override" : "let");
  }
  if (variable.atModuleScope && initializer.phase == Phase::Runtime) {
    fail(initializer.span, "the initializer of '{}' must be a const- or override-expression{}",
         variable.name, whyNotKnown(initializer, Phase::Override));
  }
  if (!variable.type)
    variable.type = isConst ? initializer.type : types_.concretize(initializer.type);
  require(initializer, variable.type, "the initializer");
}

void Checker::checkVar(Variable& variable) {
  const Type& type = *variable.type;
  const std::span<Expr*> arguments = variable.templateArguments;
  if (arguments.size() > 2)
    fail(arguments[2]->span, "'var' takes an address space and an access mode");
  if (!arguments.empty()) {
    variable.space = resolveAddressSpace(*arguments[0]);
  } else if (variable.atModuleScope && type.isHandle()) {
    variable.space = AddressSpace::Handle;
  } else if (variable.atModuleScope) {
    fail(variable.span, "'{}' needs an address space\nfor example: var<private> {}", variable.name,
         variable.name);
  }
  variable.access = resolveAccess(variable.space, arguments.size() == 2 ? arguments[1] : nullptr);
  if (variable.atModuleScope == (variable.space == AddressSpace::Function)) {
    fail(arguments[0]->span, "a variable {} cannot be in the {} address space\n{}",
         variable.atModuleScope ? "at module scope" : "inside a function", variable.space,
         variable.atModuleScope ? "use var<private>" : "declare it at module scope");
  }
  if (variable.space != AddressSpace::Handle) {
    checkStoreType(variable.space, variable.access, type, variable.span);
  }
  if (rowOf(variable.space).isPerInvocation) {
    checkValueSize(type, variable.span);
  } else if (variable.initializer) {
    fail(variable.initializer->span,
         "a variable in the {} address space cannot have an initializer\n{}", variable.space,
         variable.space == AddressSpace::Workgroup ? "it starts at zero; assign to it in the shader"
                                                   : "its contents come from the application");
  }
  if (!variable.atModuleScope && (variableBytes_ += type.size) > kMaxValueBytes) {
    fail(variable.span, "with '{}', the variables of '{}' take {} bytes; the limit is {}",
         variable.name, function_->name, variableBytes_, kMaxValueBytes);
  }
  checkResource(variable);
  // The whole subgroup makes a matrix, even one of zeros.
  if (type.hasSubgroupMatrix && !variable.initializer) {
    variable.initializer = program_.arena.make<Expr>();
    variable.initializer->span = variable.span;
    checkMatrixConstructor(*variable.initializer, type);
  }
}

void Checker::checkResource(Variable& variable) {
  EnumSet<AttributeKind> given;
  for (const Attribute& attribute : variable.attributes) given.add(attribute.kind);
  const bool hasGroup = given.has(AttributeKind::Group);
  const bool hasBinding = given.has(AttributeKind::Binding);
  if (variable.isResource() && !(hasGroup && hasBinding)) {
    fail(variable.span, "the resource '{}' needs both @group and @binding\nit has {}",
         variable.name, hasGroup ? "only @group" : (hasBinding ? "only @binding" : "neither"));
  }
  variable.isVolatile = given.has(AttributeKind::Volatile);
  variable.isCoherent = given.has(AttributeKind::Coherent) || variable.isVolatile;
  for (const Attribute& attribute : variable.attributes) {
    const bool isForStorage =
        attribute.kind == AttributeKind::Coherent || attribute.kind == AttributeKind::Volatile;
    if (isForStorage ? variable.space != AddressSpace::Storage : !variable.isResource()) {
      fail(attribute.span, "@{} cannot be applied to a variable in the {} address space",
           attribute.kind, variable.space);
    }
    if (isForStorage) continue;
    SKUA_CHECK(attribute.kind == AttributeKind::Group || attribute.kind == AttributeKind::Binding);
    (attribute.kind == AttributeKind::Group ? variable.group : variable.binding) =
        attributeValue(attribute);
  }
}

void Checker::checkOverride(Variable& variable) {
  if (!variable.type->is(TypeKind::Scalar)) {
    fail(variable.span, "an override must be a scalar, but '{}' is '{}'", variable.name,
         *variable.type);
  }
  for (const Attribute& attribute : variable.attributes) {
    SKUA_CHECK(attribute.kind == AttributeKind::Id);
    const uint32_t id = attributeValue(attribute, 0, UINT16_MAX);
    const auto [owner, isNew] = overrideIds_.emplace(id, &variable);
    if (!isNew) fail(attribute.span, "the id {} is already that of '{}'", id, owner->second->name);
    variable.overrideId = static_cast<uint16_t>(id);
  }
}

void Checker::checkAssertion(Expr*& condition) {
  checkCondition(condition);
  if (condition->phase != Phase::Const)
    fail(condition->span, "an assertion must be a const-expression{}", whyNotKnown(*condition));
  if (condition->value->components[0].i == 0) fail(condition->span, "this assertion is false");
}

const Type* Checker::checkStruct(const Declaration& declaration) {
  const std::span<Member> members = program_.arena.array<Member>(declaration.members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    members[i] = checkMember(declaration.members[i], i + 1 == members.size());
  }
  checkLocations(members);
  return types_.structure(declaration.name->text, members, declaration.span);
}

Member Checker::checkMember(const MemberSyntax& syntax, bool isLast) {
  const Type& type = *resolveType(*syntax.type);
  if (type.isRuntimeArray() && !isLast) {
    fail(syntax.type->span,
         "only the last member can be a runtime-sized array\nmove '{}' to the end, or give it a "
         "length",
         syntax.name->text);
  }
  if (!type.isRuntimeArray() && !type.hasCreationFixedFootprint()) {
    fail(syntax.type->span, "'{}' cannot be a member of a structure{}", type,
         whyNotFixedSize(type));
  }
  Member member = {syntax.name->text, syntax.span, &type, 0, type.size, type.align};
  for (const Attribute& attribute : syntax.attributes) {
    if (attribute.kind == AttributeKind::Size) {
      if (type.isRuntimeArray()) fail(attribute.span, "a runtime-sized array cannot have @size");
      member.size = attributeValue(attribute);
      checkAtLeast(attribute, member.size, type.size, type);
    } else if (attribute.kind == AttributeKind::Align) {
      member.align = attributeValue(attribute);
      checkAtLeast(attribute, member.align, type.align, type);
      if (!std::has_single_bit(member.align)) {
        fail(attribute.span, "@align must be a power of two, not {}", member.align);
      }
    }
  }
  member.io = checkIoAttributes(syntax.attributes, type);
  return member;
}

void Checker::checkFunction(const Declaration& declaration) {
  Function& function = *declaration.function;
  function.index = static_cast<uint32_t>(program_.functions.size());
  program_.functions.push_back(&function);
  checkFunctionAttributes(function);
  checkSignature(function);
  listUses(declaration);

  function_ = &function;
  facts_ = {};
  variableBytes_ = 0;
  accesses_.clear();
  pairs_.clear();
  writes_.clear();
  sizeNeeds_.clear();
  matrixCalls_.clear();
  stableLoads_.beginFunction(function);
  const Severities outer = applyFilters(function.attributes);
  if (checkBlock(*function.body).has(Behavior::Next) && function.returnType) {
    fail(function.span,
         "'{}' can reach its end without returning a value\nevery path through it must return '{}'",
         function.name, *function.returnType);
  }
  severities_ = outer;
  function_ = nullptr;
  facts_.effects = stableLoads_.endFunction();

  std::sort(pairs_.begin(), pairs_.end(), [](const SampledPair& a, const SampledPair& b) {
    return std::pair(a.texture->span.offset, a.sampler->span.offset) <
           std::pair(b.texture->span.offset, b.sampler->span.offset);
  });
  pairs_.erase(std::unique(pairs_.begin(), pairs_.end()), pairs_.end());
  facts_.pairs = analysis_.syntax.arena.copy(pairs_.data(), pairs_.size());
  facts_.accesses = analysis_.syntax.arena.copy(accesses_.data(), accesses_.size());
  function.writes = program_.arena.copy(writes_.data(), writes_.size());
  function.sizeNeeds = takeSizeNeeds();
  function.matrixCalls = program_.arena.copy(matrixCalls_.data(), matrixCalls_.size());
  analysis_.facts.push_back(facts_);
}

void Checker::checkSignature(Function& function) {
  const auto checkIo = [&](Attributes attributes, const Type& type) {
    if (!function.stage && !attributes.empty()) {
      fail(attributes[0].span, "@{} is only for entry points, and '{}' is not one",
           attributes[0].kind, function.name);
    }
    return checkIoAttributes(attributes, type);
  };
  for (Variable* parameter : function.parameters) {
    const Type& type = *(parameter->type = resolveType(*parameter->typeSyntax));
    if (!type.isConstructible && !type.is(TypeKind::Pointer) && !type.isHandle()) {
      fail(parameter->typeSyntax->span, "a parameter cannot be '{}'{}\npass a pointer to it", type,
           whyNotConstructible(type));
    }
    checkValueSize(type, parameter->span);
    const IoAttributes io = checkIo(parameter->attributes, type);
    if (function.stage && !type.is(TypeKind::Struct))
      parameter->io = program_.arena.make<IoAttributes>(io);
  }
  if (!function.returnTypeSyntax) return;
  const Type& type = *(function.returnType = resolveType(*function.returnTypeSyntax));
  if (!type.isConstructible)
    fail(function.returnTypeSyntax->span, "a function cannot return '{}'{}", type,
         whyNotConstructible(type));
  checkValueSize(type, function.returnTypeSyntax->span);
  function.returnIo = checkIo(function.returnAttributes, type);
}

void Checker::listUses(const Declaration& declaration) {
  SmallVector<const Function*, 16> callees;
  SmallVector<const Variable*, 16> variables;
  for (const Use& use : declaration.uses) {
    const Declaration* used = use.name->global;
    if (!used) continue;
    if (used->function) callees.push_back(used->function);
    if (used->variable && used->variable->kind != VariableKind::Const)
      variables.push_back(used->variable);
  }
  declaration.function->callees = program_.arena.copy(callees.data(), callees.size());
  declaration.function->variables = program_.arena.copy(variables.data(), variables.size());
}

}  // namespace skua::wgsl
