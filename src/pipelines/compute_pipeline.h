// Compute pipelines.

#pragma once

#include <array>

#include "pipelines/pipeline.h"
#include "resources/usage.h"

namespace skua {

// Which bindings of one group a shader reads or writes. Binding numbers that are equal modulo 64
// share a bit, so it may say that the shader does more than it does, but never less.
class AccessedBindings {
 public:
  void add(uint32_t binding, bool isWritten) {
    accessed_ |= bitOf(binding);
    written_ |= isWritten ? bitOf(binding) : 0;
  }

  bool has(uint32_t binding) const { return accessed_ & bitOf(binding); }
  // `usage` is what the layout allows for the binding.
  bool writes(uint32_t binding, Usage usage) const {
    return (usage & kWritingUsages) && (written_ & bitOf(binding));
  }

 private:
  static uint64_t bitOf(uint32_t binding) { return uint64_t{1} << binding % 64; }

  uint64_t accessed_ = 0;
  uint64_t written_ = 0;
};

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
  uint32_t workgroupSize() const { return workgroupSize_; }  // In invocations.
  AccessedBindings accessedBindings(uint32_t group) const { return accessedBindings_[group]; }

 private:
  uint32_t mostWorkgroups_ = 0;
  uint32_t workgroupSize_ = 0;
  std::array<AccessedBindings, kMaxBindGroups> accessedBindings_;
};

}  // namespace skua
