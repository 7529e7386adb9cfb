#include "wgsl_reflection.h"

#include <algorithm>
#include <map>

#include "base/format.h"
#include "json.h"
#include "wgsl/tree.h"

namespace skua::cli {
namespace {

using namespace wgsl;

std::string number(uint64_t value) { return std::to_string(value); }

template <typename T>
std::string word(const T& value) {
  return json::string(toText(value));
}

template <typename Items, typename Describe>
std::string list(const Items& items, Describe describe) {
  std::vector<std::string> described;
  described.reserve(std::size(items));
  for (const auto& item : items) described.push_back(describe(item));
  return json::array(described);
}

std::string builtinList(EnumSet<BuiltinValue> used) {
  std::vector<std::string> names;
  for (const BuiltinValue value : kAll<BuiltinValue>) {
    if (used.has(value)) names.push_back(word(value));
  }
  return json::array(names);
}

std::string describeStageVariable(const StageVariable& variable) {
  return json::object({{"name", variable.name.empty() ? "" : json::string(variable.name)},
                       {"location", number(variable.location)},
                       {"blendSource", variable.blendSource ? number(*variable.blendSource) : ""},
                       {"type", word(*vectorType(variable.scalar, variable.components))},
                       {"interpolation", word(variable.interpolation)},
                       {"sampling", word(variable.sampling)}});
}

std::string describeEntryPoint(const Module& module, const EntryPoint& entry,
                               const Shader& shader) {
  const bool hasSizes = entry.stage == Stage::Compute && shader.error.empty();
  const auto resourceName = [](const Resource& resource) { return json::string(resource.name); };
  const auto overrideName = [&](uint32_t index) {
    return json::string(module.overrides[index].name);
  };
  return json::object(
      {{"name", json::string(entry.name)},
       {"stage", word(entry.stage)},
       {"workgroupSize", hasSizes ? list(shader.workgroupSize, number) : ""},
       {"workgroupStorageSize", hasSizes ? number(shader.workgroupStorageSize) : ""},
       {"immediateSize", entry.immediateSize != 0 ? number(entry.immediateSize) : ""},
       {"inputs", list(entry.inputs, describeStageVariable)},
       {"outputs", list(entry.outputs, describeStageVariable)},
       {"builtinInputs", builtinList(entry.builtinInputs)},
       {"builtinOutputs", builtinList(entry.builtinOutputs)},
       {"bindings", list(entry.resources, resourceName)},
       {"overrides", list(entry.overrides, overrideName)}});
}

std::string stride(const Type& type) {
  return type.is(TypeKind::Array) || type.is(TypeKind::Matrix) ? number(type.stride) : "";
}

using BindingSizes = std::map<const Variable*, uint64_t>;

// The most that any entry point needs, which a buffer view or a subgroup matrix can raise.
BindingSizes bindingSizesOf(const Module& module) {
  BindingSizes sizes;
  for (const Variable* variable : module.program->variables)
    sizes[variable] = variable->type->bound().size;
  for (const EntryPoint& entry : module.entryPoints) {
    for (const Resource& resource : entry.resources) {
      sizes[resource.variable] = std::max(sizes[resource.variable], resource.minBindingSize);
    }
  }
  return sizes;
}

std::string describeBinding(const Variable* variable, const BindingSizes& sizes) {
  const bool isBuffer = !variable->type->isHandle();
  return json::object({{"name", json::string(variable->name)},
                       {"group", number(variable->group)},
                       {"binding", number(variable->binding)},
                       {"type", word(*variable->type)},
                       {"addressSpace", word(variable->space)},
                       {"access", isBuffer ? word(variable->access) : ""},
                       {"minBindingSize", isBuffer ? number(sizes.at(variable)) : ""},
                       {"stride", stride(variable->type->bound())}});
}

std::string describeOverride(const Override& constant) {
  return json::object({{"name", json::string(constant.name)},
                       {"id", constant.id ? number(*constant.id) : ""},
                       {"type", word(constant.type)},
                       {"hasDefault", format("{}", constant.hasDefault)}});
}

std::string describeMember(const Member& member) {
  return json::object({{"name", json::string(member.name)},
                       {"type", word(*member.type)},
                       {"offset", number(member.offset)},
                       {"size", number(member.size)},
                       {"stride", stride(*member.type)}});
}

std::string describeStruct(const Type* type) {
  return json::object({{"name", json::string(type->name)},
                       {"size", number(type->size)},
                       {"align", number(type->align)},
                       {"members", list(type->members, describeMember)}});
}

std::vector<const Variable*> allResources(const Program& program) {
  std::vector<const Variable*> resources;
  for (const Variable* variable : program.variables) {
    if (variable->isResource()) resources.push_back(variable);
  }
  std::stable_sort(resources.begin(), resources.end(), [](const Variable* a, const Variable* b) {
    return std::pair(a->group, a->binding) < std::pair(b->group, b->binding);
  });
  return resources;
}

}  // namespace

std::string reflectionJson(const Module& module, std::span<const Shader> shaders) {
  const Program& program = *module.program;
  std::vector<std::string> entryPoints;
  entryPoints.reserve(shaders.size());
  for (size_t i = 0; i < shaders.size(); ++i) {
    entryPoints.push_back(describeEntryPoint(module, module.entryPoints[i], shaders[i]));
  }
  const BindingSizes sizes = bindingSizesOf(module);
  const auto binding = [&](const Variable* variable) { return describeBinding(variable, sizes); };
  return json::object({{"file", json::string(program.name)},
                       {"entryPoints", json::array(entryPoints)},
                       {"bindings", list(allResources(program), binding)},
                       {"overrides", list(module.overrides, describeOverride)},
                       {"structs", list(program.structs, describeStruct)}});
}

}  // namespace skua::cli
