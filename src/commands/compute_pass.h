// The compute pass encoder (WebGPU, "Compute Passes"). Each dispatch is a usage scope, which has
// the bind groups of its pipeline's layout.

#pragma once

#include "commands/binding_state.h"
#include "commands/pass.h"

namespace skua {

class ComputePassEncoder final : public Pass<Encoder> {
 public:
  ComputePassEncoder(CommandEncoder& parent, const WGPUComputePassDescriptor& desc,
                     const char* call);

  Result<> setPipeline(const ComputePipeline* pipeline);
  Result<> setBindGroup(uint32_t index, const BindGroup* group, size_t offsetCount,
                        const uint32_t* offsets);
  Result<> setImmediates(uint32_t offset, const void* data, size_t size) {
    return bindings_.setImmediates(device(), offset, data, size);
  }
  Result<> dispatch(uint32_t x, uint32_t y, uint32_t z);
  Result<> dispatchIndirect(Buffer* buffer, uint64_t offset);

 private:
  Result<> recordQueryStep(QueryStep::Kind kind, QuerySet& set, uint32_t index) override;
  const ComputePipeline& pipeline() const {
    return static_cast<const ComputePipeline&>(*bindings_.pipeline());
  }
  void rebindPipeline() override {
    unrecordedPipeline_ = true;
    bindings_.markDirty();
  }
  void beginScope();
  void useArrays();
  Result<> validateScope();
  void recordChanges();

  BindingState bindings_{VK_PIPELINE_BIND_POINT_COMPUTE};
  uint32_t window_ = 0;  // The Schedule's window that the latest dispatch is in.
  bool unrecordedPipeline_ = false;
  bool scopeRepeats_ = false;  // The next dispatch has the very same uses as the last scope.
};

}  // namespace skua
