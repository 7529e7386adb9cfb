#include "pipelines/stage_interface.h"

#include "base/math.h"
#include "device/device.h"
#include "device/requirements.h"

namespace skua {

namespace {

using wgsl::BuiltinValue;
using wgsl::EntryPoint;
using wgsl::StageVariable;

Result<> validateVertexOutputs(const Device& device, const EntryPoint& vertex, bool drawsPoints) {
  const WGPULimits& limits = device.limits();
  const uint32_t locations =
      limits.maxInterStageShaderVariables - divideRoundingUp(vertex.clipDistances, 4);
  const uint32_t variables = locations - (drawsPoints ? 1 : 0);
  REQUIRE(vertex.outputs.size() <= variables,
          "the vertex shader has {} outputs, and {} leaves room for {}", vertex.outputs.size(),
          NamedLimit(device, &WGPULimits::maxInterStageShaderVariables), variables);
  for (const StageVariable& output : vertex.outputs) {
    REQUIRE(output.location < locations,
            "the vertex shader's output '{}' is at @location({}), and {} allows up to {}",
            output.name, output.location,
            NamedLimit(device, &WGPULimits::maxInterStageShaderVariables), locations - 1);
  }
  return {};
}

Result<> validateFragmentInputs(const Device& device, const EntryPoint& vertex,
                                const EntryPoint& fragment) {
  const WGPULimits& limits = device.limits();
  size_t variables = fragment.inputs.size();
  for (BuiltinValue builtin :
       {BuiltinValue::FrontFacing, BuiltinValue::SampleIndex, BuiltinValue::SampleMask,
        BuiltinValue::PrimitiveIndex, BuiltinValue::SubgroupInvocationId,
        BuiltinValue::SubgroupSize, BuiltinValue::ViewIndex, BuiltinValue::Barycentric,
        BuiltinValue::BarycentricNoPerspective}) {
    if (fragment.builtinInputs.has(builtin)) ++variables;
  }
  REQUIRE(variables <= limits.maxInterStageShaderVariables,
          "the fragment shader has {} inputs, built-in ones included, which exceeds {}", variables,
          NamedLimit(device, &WGPULimits::maxInterStageShaderVariables));

  for (const StageVariable& input : fragment.inputs) {
    const StageVariable* output = findLocation(vertex.outputs, input.location);
    REQUIRE(
        output,
        "the fragment shader reads '{}' at @location({}), which the vertex shader does not write",
        input.name, input.location);
    REQUIRE(output->scalar == input.scalar && output->components == input.components,
            "@location({}) is a {} in the vertex shader and a {} in the fragment shader",
            input.location, typeText(*output), typeText(input));
    if (input.interpolation == wgsl::Interpolation::PerVertex) continue;
    REQUIRE(output->interpolation == input.interpolation && output->sampling == input.sampling,
            "@location({}) has @interpolate({}, {}) in the vertex shader and @interpolate({}, {}) "
            "in the fragment shader",
            input.location, output->interpolation, output->sampling, input.interpolation,
            input.sampling);
  }
  return {};
}

}  // namespace

const StageVariable* findLocation(std::span<const StageVariable> variables, uint32_t location) {
  for (const StageVariable& variable : variables) {
    if (variable.location == location && variable.blendSource.value_or(0) == 0) return &variable;
  }
  return nullptr;
}

std::string typeText(const StageVariable& variable) {
  return variable.components == 1 ? format("{}", variable.scalar)
                                  : format("vec{}<{}>", variable.components, variable.scalar);
}

Result<> validateInterStage(const Device& device, const EntryPoint& vertex,
                            const EntryPoint* fragment, bool drawsPoints) {
  TRY(validateVertexOutputs(device, vertex, drawsPoints));
  return fragment ? validateFragmentInputs(device, vertex, *fragment) : Result<>();
}

}  // namespace skua
