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

  // The most workgroups in a dispatch for which the shader's linear indices fit in 32 bits, or 0 if
  // it takes none.
  uint32_t mostWorkgroups() const { return mostWorkgroups_; }

 private:
  uint32_t mostWorkgroups_ = 0;
};

}  // namespace skua
