// One programmable stage of a pipeline, and how its resources meet a layout's entries.

#pragma once

#include <string>

#include "pipelines/shader_module.h"
#include "resources/binding.h"
#include "resources/pipeline_name.h"

namespace skua {

class PipelineLayout;

WGPUShaderStage toApi(wgsl::Stage stage);

// The members that WGPUComputeState, WGPUVertexState and WGPUFragmentState have in common.
struct StageDescriptor {
  template <typename State>
  explicit StageDescriptor(const State& state)
      : nextInChain(state.nextInChain),
        extensions(kExtensionsOf<State>),
        module(state.module),
        entryPoint(state.entryPoint),
        constantCount(state.constantCount),
        constants(state.constants) {}

  const WGPUChainedStruct* nextInChain;
  std::span<const WGPUSType> extensions;  // The structs that the chain may have.
  WGPUShaderModule module;
  WGPUStringView entryPoint;
  size_t constantCount;
  const WGPUConstantEntry* constants;
};

// An entry point with values for its overrides. It refers to nothing of the descriptor.
struct ShaderStage {
  static Result<ShaderStage> resolve(const Device& device, wgsl::Stage stage,
                                     const StageDescriptor& desc);

  const wgsl::EntryPoint& entryPoint() const { return *shader.entryPoint; }
  WGPUShaderStage visibility() const { return toApi(entryPoint().stage); }
  EntryPointName name() const { return {std::string(entryPoint().name), moduleLabel}; }

  // Whether `layout` gives the stage all that it uses.
  Result<> validateAgainst(const PipelineLayout& layout) const;

  Ref<const ShaderCode> code;
  Label moduleLabel;
  WGPUSkuaShaderCheck omittedChecks = 0;
  bool hasStrictMath = false;
  size_t index = 0;  // Among the code's entry points.
  wgsl::Shader shader;
  std::string key;  // Equal for stages that are the same.
};

// Adds to the error of a pipeline which entry points it was to run.
SKUA_COLD Error namingStages(Error error, std::span<const ShaderStage> stages);

// The entry that an automatic layout has for a resource, with no visibility yet.
Binding defaultBindingFor(const wgsl::Resource& resource);

}  // namespace skua
