// Generating types, and the declarations at module scope.

#include <utility>

#include "generator.h"

namespace skua::fuzz {
namespace {

constexpr uint32_t kMostScalars = 300;

}  // namespace

std::string Generator::module() {
  stage_ = choose_.pick({Stage::Vertex, Stage::Fragment, Stage::Compute, Stage::Compute});
  text_ =
      "enable f16, clip_distances, dual_source_blending, primitive_index, subgroups, "
      "subgroup_size_control;\n";
  for (const char* rule : {"derivative", "subgroup"}) {
    text_ += format("diagnostic({}, {}_uniformity);\n", choose_.pick({"off", "warning"}), rule);
  }
  isMostlyControlFlow_ = choose_.oneIn(3);
  for (uint32_t i = choose_.between(2, 10); i > 0; --i) {
    fuel_ = 8;
    switch (choose_.below(8)) {
      case 0: declareConstant(text_); break;
      case 1: declareOverride(); break;
      case 2: structs_.push_back(declareStruct({valueType(), valueType(), flatType()})); break;
      default: declareVariable(choose_.oneIn(3));
    }
  }
  for (uint32_t i = choose_.below(4); i > 0; --i) declareFunction();
  scope_.insert(scope_.end(), forPointers_.begin(), forPointers_.end());
  for (uint32_t i = choose_.oneIn(8) ? 2 : 1; i > 0; --i) declareEntryPoint();
  return text_;
}

Kind Generator::anyKind() { return choose_.pick({Bool, I32, I32, U32, U32, F32, F32, F16}); }

const Type* Generator::flatType() {
  if (choose_.oneIn(6)) {
    return types_.matrix(choose_.pick({F32, F16}), choose_.between(2, 4), choose_.between(2, 4));
  }
  return types_.vector(anyKind(), choose_.oneIn(2) ? 1 : choose_.between(2, 4));
}

// Any constructible type.
const Type* Generator::valueType() {
  if (!choose_.oneIn(3)) return flatType();
  if (!structs_.empty() && choose_.oneIn(2)) return choose_.pick(structs_);
  const Type* element = valueType();
  const uint32_t count = choose_.pick({1U, 2U, 3U, 4U, 17U});
  return element->scalars * count > kMostScalars ? element : types_.array(element, count);
}

const Type* Generator::storeType(const std::string& space, bool isWritable) {
  const bool isHostShared = space != "private" && space != "workgroup";
  const auto part = [&] {
    const Type* type = valueType();
    while ((isHostShared && type->hasBool) || (space == "immediate" && type->hasArray)) {
      type = valueType();
    }
    if (!isWritable || space == "private" || !choose_.oneIn(3)) return type;
    type = types_.atomic(choose_.pick({I32, U32}));
    return choose_.oneIn(2) ? type : types_.array(type, 3);
  };
  std::vector<const Type*> parts(choose_.between(1, 4));
  for (const Type*& type : parts) type = part();
  if (space == "storage" && choose_.oneIn(2)) parts.back() = types_.unsizedArray(parts.back(), "");
  const Type* type = parts.size() == 1 ? parts[0] : declareStruct(parts);
  if (space != "workgroup" || !choose_.oneIn(4)) return type;
  const std::string count = newName("n");
  text_ += format("override {} = {};\n", count, choose_.pick({"1", "4u", "7i"}));
  return types_.unsizedArray(type, count);
}

const Type* Generator::declareStruct(std::vector<const Type*> members) {
  const std::string name = newName("S");
  text_ += format("struct {} {{", name);
  for (size_t i = 0; i < members.size(); ++i) {
    // No type here needs a larger alignment than 32, or has more than 16 bytes for each scalar.
    if (choose_.oneIn(8)) text_ += " @align(32)";
    if (members[i]->shape <= Shape::Matrix && choose_.oneIn(8)) {
      text_ += format(" @size({})", 16 * members[i]->scalars + choose_.below(6));
    }
    text_ += format(" m{}: {},", i, members[i]->name);
  }
  text_ += " }\n";
  return types_.structure(name, std::move(members));
}

void Generator::declareConstant(std::string& out) {
  const Type* type = valueType();
  if (type->kind != Bool && choose_.oneIn(2)) {
    type = types_.withKind(type, type->kind >= F32 ? AbstractFloat : AbstractInt);
  }
  const std::string name = newName("c");
  const std::string value = atPhase(Phase::Const, type);
  out += format("const {} = {};\n", name, value);
  scope_.push_back({name, type, Phase::Const});
}

void Generator::declareOverride() {
  const Type* type = types_.vector(anyKind());
  const std::string id = choose_.oneIn(3) ? format("@id({}) ", names_) : "";
  const std::string name = newName("o");
  const std::string value = choose_.oneIn(3) ? "" : " = " + atPhase(Phase::Override, type);
  text_ += format("{}override {}: {}{};\n", id, name, type->name, value);
  scope_.push_back({name, type, Phase::Override});
}

void Generator::declareVariable(bool isForPointers) {
  std::string space = choose_.pick({"private", "workgroup", "uniform", "storage", "storage"});
  if (space == "workgroup" && stage_ != Stage::Compute) space = "private";
  if (choose_.oneIn(8) && !std::exchange(hasImmediate_, true)) space = "immediate";
  const bool isWritable = space == "private" || space == "workgroup" ||
                          (space == "storage" && stage_ != Stage::Vertex && !choose_.oneIn(3));
  const Type* type = storeType(space, isWritable);
  Symbol variable;
  if (space == "uniform" || space == "storage") {
    variable = declareResource(format("<{}{}>", space, isWritable ? ", read_write" : ""), type);
  } else {
    variable = {newName("g"), type};
    const bool isInitialized = space == "private" && choose_.oneIn(2);
    const std::string value = isInitialized ? " = " + atPhase(Phase::Override, type) : "";
    text_ += format("var<{}> {}: {}{};\n", space, variable.text, type->name, value);
  }
  variable.space = space;
  variable.isWritable = isWritable;
  if (isForPointers || !isWritable) variable.root = variable.text;
  (isForPointers ? forPointers_ : scope_).push_back(variable);
}

// `space` is the template list of the `var`.
Generator::Symbol Generator::declareResource(const std::string& space, const Type* type) {
  text_ += format("@group({}) @binding({}) ", choose_.below(4), names_);
  const std::string name = newName("r");
  text_ += format("var{} {}: {};\n", space, name, type->name);
  return {name, type};
}

Generator::Symbol Generator::parameter() {
  const std::string name = newName("p");
  switch (choose_.below(8)) {
    case 0: return {name, anyTextureType()};
    case 1: return {name, types_.handle(choose_.pick({"sampler", "sampler_comparison"}))};
    case 2: return {name, valueType(), Phase::Runtime, "function", true, name};
    case 3:
    case 4:
    case 5:
      if (forPointers_.empty()) break;
      Symbol target = anyPart(choose_.pick(forPointers_), false);
      target.text = target.root = name;
      return target;
  }
  return {name, valueType()};
}

void Generator::declareFunction() {
  Function function = {newName("f")};
  function.result = choose_.oneIn(3) ? nullptr : valueType();
  function.needsUniformFlow = stage_ == Stage::Compute && choose_.oneIn(4);
  std::string list;
  for (uint32_t i = choose_.below(4); i > 0; --i) {
    Symbol symbol = parameter();
    std::string type = symbol.type->name;
    if (!symbol.space.empty()) {
      const bool hasAccess = symbol.space == "storage" && symbol.isWritable;
      type = format("ptr<{}, {}{}>", symbol.space, type, hasAccess ? ", read_write" : "");
    }
    list += format("{}: {}, ", symbol.text, type);
    if (!symbol.space.empty()) symbol.text = format("(*{})", symbol.text);
    function.parameters.push_back(symbol);
  }
  fuel_ = 25;
  const std::string body = functionBody(function);
  text_ += format("fn {}({}){} {}", function.name, list,
                  function.result ? " -> " + function.result->name : "", body);
  functions_.push_back(function);
}

std::string Generator::functionBody(const Function& function) {
  const size_t outer = scope_.size();
  scope_.insert(scope_.end(), function.parameters.begin(), function.parameters.end());
  result_ = function.result;
  position_ = {.isUniform = function.needsUniformFlow};
  returns_ = 0;
  phase_ = Phase::Runtime;
  std::string body = "{\n";
  while (fuel_ > 0) body += statement();
  if (result_) body += format("return {};\n", loose(result_));
  phase_ = Phase::Const;
  scope_.resize(outer);
  return body + "}\n";
}

}  // namespace skua::fuzz
