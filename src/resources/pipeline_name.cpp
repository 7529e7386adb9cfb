#include "resources/pipeline_name.h"

#include "trace/gpu_events.h"

namespace skua {

std::string toText(const EntryPointName& name) {
  return format("'{}' of {}", name.function,
                nameOf(WGPUSkuaObjectType_ShaderModule, name.moduleLabel.get()));
}

std::string toText(const PipelineName& name) {
  const std::string label = name.label.get();
  if (!label.empty()) {
    return nameOf(name.type, label);
  }
  const auto& [first, second] = name.stages;
  std::string stages = toText(first);
  if (name.stageCount == 2) {
    stages = first.moduleLabel.get() == second.moduleLabel.get()
                 ? format("'{}' and {}", first.function, second)
                 : format("{} and {}", first, second);
  }
  return format("{} ({})", nameOf(name.type, {}), stages);
}

trace::PipelineId describeInTrace(const PipelineName& name, trace::PipelineId id) noexcept try {
  if (!trace::isOn()) {
    return id;
  }
  const auto& [first, second] = name.stages;
  std::string entryPoints = first.function;
  std::string module = first.moduleLabel.get();
  if (name.stageCount == 2) {
    entryPoints += ", " + second.function;
    if (const std::string other = second.moduleLabel.get(); !other.empty() && other != module) {
      module += module.empty() ? other : ", " + other;
    }
  }
  return trace::describePipeline(id, {typeName(name.type), name.label.get(), entryPoints, module});
} catch (const std::bad_alloc&) {
  return id;
}

}  // namespace skua
