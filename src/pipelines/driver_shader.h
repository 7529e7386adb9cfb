// One stage of a pipeline as the driver takes it: SPIR-V in a VkShaderModule. Safe from any thread.
//
// Render pipelines that have a stage in common share its driver shader, so a pipeline for another
// vertex layout or format emits nothing.

#pragma once

#include "pipelines/probed_shader.h"
#include "pipelines/recipe.h"
#include "wgsl/spirv/spirv.h"

namespace skua {

class DriverShader final : public Cached {
 public:
  // For a stage of a render pipeline that has `state`.
  static Result<Ref<DriverShader>> findOrCreate(Device& device, const ShaderStage& stage,
                                                const PipelineLayout& layout,
                                                const RenderState& state);
  // These are for a compute stage, which is not shared. In the second, the @binding
  // numbers are Vulkan's.
  static Result<Ref<DriverShader>> create(const Device& device, const ShaderStage& stage,
                                          const PipelineLayout& layout);
  static Result<Ref<DriverShader>> create(const vk::Device& device, const wgsl::Shader& kernel);

  DriverShader(const vk::Device& device, WGPUShaderStage stage) : device_(device), stage_(stage) {}

  VkPipelineShaderStageCreateInfo info() const;
  // The same for the same code, in any process.
  const std::string& codeKey() const { return codeKey_; }
  // Null if it has no probes.
  const Ref<const ProbedShader>& probed() const { return probed_; }

 private:
  ~DriverShader() override;

  // `options` has what depends on the pipeline. These add what depends on the stage and the device.
  Result<> translate(const Device& device, const ShaderStage& stage, wgsl::spirv::Options options);
  Result<wgsl::ProbeList> emit(const wgsl::Shader& shader, wgsl::spirv::Options options);
  Result<> createModule(std::span<const uint32_t> words, std::string_view entryPoint);

  const vk::Device& device_;
  const WGPUShaderStage stage_;
  VkShaderModule handle_ = VK_NULL_HANDLE;
  std::string entryPoint_;
  std::string codeKey_;
  Ref<const ProbedShader> probed_;
};

}  // namespace skua
