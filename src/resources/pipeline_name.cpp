#include "resources/pipeline_name.h"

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

}  // namespace skua
