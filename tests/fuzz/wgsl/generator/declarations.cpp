// Generating types, and the declarations at module scope.

#include <utility>

#include "generator.h"

namespace skua::fuzz {
namespace {

constexpr uint32_t kMostScalars = 300;

}  // namespace

std::string Generator::module() {
  stage_ = choose_.pick({Stage::Vertex, Stage::Fragment, Stage::Compute, Stage::Compute});
  if (stage_ == Stage::Compute && choose_.oneIn(2)) chooseProducts();
  hasWideAtomics_ = target_.hasWideAtomics && choose_.oneIn(2);
  has64BitNumbers_ = target_.has64BitNumbers && choose_.oneIn(3);
  leastBufferSize_ = mostMatrixBytes_ + choose_.pick({16U, 72U, 256U, 1024U});
  text_ = directives();
  isMostlyControlFlow_ = choose_.oneIn(3);
  for (uint32_t i = choose_.between(2, 10); i > 0; --i) {
    fuel_ = 8;
    switch (choose_.below(8)) {
      case 0: declareConstant(text_); break;
      case 1: declareOverride(); break;
      case 2: structs_.push_back(declareStruct({valueType(), valueType(), flatType()})); break;
      default: declareAnyVariable();
    }
  }
  for (uint32_t i = products_.empty() ? 0 : choose_.below(4); i > 0; --i) {
    const Symbol memory = declareMatrixMemory(anyMatrixType(), !choose_.oneIn(4));
    addToScope(memory, choose_.oneIn(2));
  }
  for (uint32_t i = choose_.below(4); i > 0; --i) declareFunction();
  scope_.insert(scope_.end(), forPointers_.begin(), forPointers_.end());
  for (uint32_t i = choose_.oneIn(8) ? 2 : 1; i > 0; --i) declareEntryPoint();
  return text_;
}

std::string Generator::directives() {
  std::string text =
      "enable f16, clip_distances, dual_source_blending, primitive_index, subgroups, "
      "subgroup_size_control, skua_print;\n";
  text +=
      "enable skua_vertex_writable_storage, skua_subgroup_barrier, skua_early_depth_test, "
      "draw_index, skua_coherent_storage, skua_volatile_storage;\n";
  if (target_.hasVertexSubgroups) text += "enable skua_vertex_subgroups;\n";
  if (target_.hasBarycentrics) text += "enable skua_barycentrics, wgpu_per_vertex;\n";
  text += "enable skua_texture_atomic;\n";
  if (target_.has64BitNumbers) {
    text += "enable skua_f64, skua_int64, skua_int64_atomic_min_max, skua_int64_atomic_all_ops;\n";
  }
  if (target_.hasFloatAtomics) text += "enable skua_float32_atomic;\n";
  if (target_.hasBindingArrays) text += "enable wgpu_binding_array;\n";
  if (target_.hasMultiview) text += "enable view_instancing;\n";
  std::vector<std::string> rules = {"derivative", "subgroup"};
  if (hasWideAtomics_) text += "enable atomic_vec2u_min_max;\n";
  if (!products_.empty()) {
    text += format("enable {}subgroup_matrix;\n", choose_.word(" chromium_experimental_"));
    rules.push_back(choose_.word("subgroup_matrix chromium.subgroup_matrix"));
  }
  for (const std::string& rule : rules) {
    text += format("diagnostic({}, {}_uniformity);\n", choose_.pick({"off", "warning"}), rule);
  }
  return text;
}

Kind Generator::anyKind() {
  if (has64BitNumbers_ && choose_.oneIn(2)) return choose_.pick({I64, U64, F64});
  return choose_.pick({Bool, I32, I32, U32, U32, F32, F32, F16});
}

Kind Generator::integerKind() {
  return has64BitNumbers_ && choose_.oneIn(2) ? choose_.pick({I64, U64}) : choose_.pick({I32, U32});
}

Kind Generator::floatKind() {
  return has64BitNumbers_ && choose_.oneIn(2) ? F64 : choose_.pick({F32, F16});
}

const Type* Generator::flatType() {
  if (choose_.oneIn(6)) {
    return types_.matrix(floatKind(), choose_.between(2, 4), choose_.between(2, 4));
  }
  return types_.vector(anyKind(), choose_.oneIn(2) ? 1 : choose_.between(2, 4));
}

// Any constructible type that has no subgroup matrix.
const Type* Generator::valueType() {
  if (!choose_.oneIn(3)) return flatType();
  if (!structs_.empty() && choose_.oneIn(2)) return choose_.pick(structs_);
  const Type* element = valueType();
  const uint32_t count = choose_.pick({1U, 2U, 3U, 4U, 17U});
  return element->scalars * count > kMostScalars ? element : types_.array(element, count);
}

// Any type that a value in a function can have.
const Type* Generator::localType() {
  return !products_.empty() && choose_.oneIn(2) ? matrixHolderType() : valueType();
}

const Type* Generator::storeType(const std::string& space, bool isWritable) {
  if (space != "private" && space != "immediate" && choose_.oneIn(3)) return bufferType(space);
  const bool isHostShared = space != "private" && space != "workgroup";
  const auto part = [&] {
    const Type* type = valueType();
    while ((isHostShared && type->hasBool) || (space == "immediate" && type->hasArray)) {
      type = valueType();
    }
    if (!isWritable || space == "private" || !choose_.oneIn(3)) return type;
    const bool isWide = hasWideAtomics_ && space == "storage" && !choose_.oneIn(3);
    const Kind kind = target_.hasFloatAtomics && choose_.oneIn(4) ? F32 : integerKind();
    type = isWide ? types_.atomic(U32, 2) : types_.atomic(kind);
    return choose_.oneIn(2) ? type : types_.array(type, 3);
  };
  std::vector<const Type*> parts(choose_.between(1, 4));
  for (const Type*& type : parts) type = part();
  if (space == "storage" && choose_.oneIn(2)) parts.back() = types_.unsizedArray(parts.back(), "");
  const Type* type = parts.size() == 1 ? parts[0] : declareStruct(parts);
  if (space != "workgroup" || !choose_.oneIn(4)) return type;
  return types_.unsizedArray(type, declareCount(choose_.pick({1U, 4U, 7U})));
}

const Type* Generator::declareStruct(const std::vector<const Type*>& types) {
  const std::string name = newName("S");
  std::vector<Member> members;
  text_ += format("struct {} {{", name);
  for (const Type* type : types) {
    Member member = {type};
    // No type here needs a larger alignment than 32, or has more than 16 bytes for each scalar.
    if (choose_.oneIn(8)) {
      member.align = 32;
      text_ += format(" @align({})", member.align);
    }
    if (type->shape <= Shape::Matrix && choose_.oneIn(8)) {
      member.size = 16 * type->scalars + choose_.below(6);
      text_ += format(" @size({})", member.size);
    }
    text_ += format(" m{}: {},", members.size(), type->name);
    members.push_back(member);
  }
  text_ += " }\n";
  return types_.structure(name, members);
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

// An override for the size of an array or a buffer. Returns its name.
std::string Generator::declareCount(uint32_t value) {
  const std::string name = newName("n");
  text_ += format("override {} = {}{};\n", name, value, choose_.word(" u i"));
  return name;
}

void Generator::declareAnyVariable() {
  std::string space = choose_.pick({"private", "workgroup", "uniform", "storage", "storage"});
  if (space == "workgroup" && stage_ != Stage::Compute) space = "private";
  if (choose_.oneIn(8) && !std::exchange(hasImmediate_, true)) space = "immediate";
  const bool isWritable =
      space == "private" || space == "workgroup" || (space == "storage" && !choose_.oneIn(3));
  const Type* type = storeType(space, isWritable);
  const Symbol variable = declareVariable(space, isWritable, type);
  addToScope(variable, choose_.oneIn(type->shape == Shape::Buffer ? 2 : 3));
}

Generator::Symbol Generator::declareVariable(const std::string& space, bool isWritable,
                                             const Type* type) {
  Symbol variable;
  if (space == "uniform" || space == "storage") {
    if (space == "storage" && choose_.oneIn(4)) text_ += choose_.word("@coherent @volatile");
    variable = declareResource(format("<{}{}>", space, isWritable ? ", read_write" : ""), type);
  } else {
    variable = {newName("g"), type};
    const bool isInitialized = space == "private" && choose_.oneIn(2);
    const std::string value = isInitialized ? " = " + atPhase(Phase::Override, type) : "";
    text_ += format("var<{}> {}: {}{};\n", space, variable.text, type->name, value);
  }
  variable.space = space;
  variable.isWritable = isWritable;
  return variable;
}

void Generator::addToScope(Symbol variable, bool isForPointers) {
  if (isForPointers || !variable.isWritable) variable.root = variable.text;
  (isForPointers ? forPointers_ : scope_).push_back(variable);
}

// `space` is the template list of the `var`.
Generator::Symbol Generator::declareResource(const std::string& space, const Type* type) {
  text_ += format("@group({}) @binding({}) ", choose_.below(4), names_);
  const std::string name = newName("r");
  // No subgroup matrix can be loaded from a binding array.
  const bool canBeElement = type->shape == Shape::Handle
                                ? type->name != "texture_external"
                                : type->shape != Shape::Buffer && products_.empty();
  if (!target_.hasBindingArrays || !canBeElement || !choose_.oneIn(3)) {
    text_ += format("var{} {}: {};\n", space, name, type->name);
    return {name, type};
  }
  // The symbol is one element, whose index must be in scope everywhere.
  const char* length = choose_.pick({"", ", 2", ", 100"});
  text_ += format("var{} {}: binding_array<{}{}>;\n", space, name, type->name, length);
  if (choose_.oneIn(4)) return {name + "[1]", type};
  const std::string index = newName("i");
  text_ += format("var<private> {}: {};\n", index, choose_.pick({"u32", "i32"}));
  return {format("{}[{}]", name, index), type};
}

Generator::Symbol Generator::parameter() {
  const std::string name = newName("p");
  switch (choose_.below(8)) {
    case 0: return {name, anyTextureType()};
    case 1: return {name, types_.handle(choose_.pick({"sampler", "sampler_comparison"}))};
    case 2: return {name, localType(), Phase::Runtime, "function", true, name};
    case 3:
    case 4:
    case 5:
      if (forPointers_.empty()) break;
      Symbol target = anyPart(choose_.pick(forPointers_), false);
      if (target.type->shape == Shape::Buffer) target.type = bufferParameterType(target.type);
      target.text = target.root = name;
      target.isInView = false;  // That is up to each caller.
      return target;
  }
  return {name, localType()};
}

void Generator::declareFunction() {
  Function function = {newName("f")};
  function.result = choose_.oneIn(3) ? nullptr : localType();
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
