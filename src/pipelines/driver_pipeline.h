// From validated stages and state to a VkPipeline. Safe from any thread, and slow.

#pragma once

#include "pipelines/driver_shader.h"
#include "pipelines/recipe.h"

namespace skua {

// Shared by the pipelines of a device that the driver could not tell apart.
class DriverPipeline final : public Cached {
 public:
  static Result<Ref<DriverPipeline>> findOrCompile(Device& device, const Recipe& recipe,
                                                   PipelineLayout& layout);

  // Equal for those that are the same.
  static std::string keyOf(const Recipe& recipe, const PipelineLayout& layout);

  explicit DriverPipeline(const vk::Device& device) : device_(device) {}

  VkPipeline handle() const { return handle_; }
  const ProbedStages& probed() const { return probed_; }

 private:
  ~DriverPipeline() override;
  Result<> compileCompute(Device& device, const Recipe& recipe, const PipelineLayout& layout);
  Result<> compileRender(Device& device, const Recipe& recipe, const PipelineLayout& layout);

  const vk::Device& device_;
  VkPipeline handle_ = VK_NULL_HANDLE;
  std::vector<Ref<DriverShader>> shaders_;  // A render pipeline keeps them for others to find.
  ProbedStages probed_;
};

// For the runtime's own kernels: compiles WGSL that has one compute entry point and no overrides.
// Its @binding numbers are Vulkan's. The caller destroys the pipeline.
Result<VkPipeline> compileKernel(const vk::Device& device, std::string_view source,
                                 VkPipelineLayout layout);

}  // namespace skua
