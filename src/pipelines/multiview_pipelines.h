// The VkPipelines of a render pipeline that names no view mask, for the passes that have one.
// Vulkan needs the mask in order to compile, and neither wgpu.h nor WebGPU's draft has a way to
// give it then. So on a device with SkuaMultiview such a pipeline keeps its recipe. Safe from any
// thread.

#pragma once

#include <map>

#include "pipelines/driver_pipeline.h"
#include "pipelines/recipe.h"

namespace skua {

class MultiviewPipelines {
 public:
  explicit MultiviewPipelines(Recipe recipe) : recipe_(std::move(recipe)) {}

  // Compiles the VkPipeline at the first call for a mask. It lives as long as this object does.
  Result<VkPipeline> handleFor(uint32_t viewMask, Device& device, PipelineLayout& layout);

 private:
  const Recipe recipe_;
  Mutex mutex_{LockRank::Leaf};
  std::map<uint32_t, Ref<DriverPipeline>> compiled_;  // By the mask.
};

}  // namespace skua
