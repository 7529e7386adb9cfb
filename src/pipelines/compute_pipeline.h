// Compute pipelines.

#pragma once

#include "pipelines/pipeline.h"

namespace skua {

class ComputePipeline final : public Pipeline {
 public:
  static Result<Ref<ComputePipeline>> prepare(Device& device,
                                              const WGPUComputePipelineDescriptor& desc);
  static Result<Ref<ComputePipeline>> create(Device& device,
                                             const WGPUComputePipelineDescriptor& desc);
  static WGPUFuture createAsync(Device& device, const WGPUComputePipelineDescriptor& desc,
                                const WGPUCreateComputePipelineAsyncCallbackInfo& info);
  ComputePipeline(Device& device, const WGPUComputePipelineDescriptor& desc);
};

}  // namespace skua
