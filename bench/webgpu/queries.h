// What the workloads with queries share.

#pragma once

#include <type_traits>

#include "gpu.h"

namespace bench {

// wgpu-native's header has a struct for each kind of pass.
using ComputeTimestamps =
    std::remove_pointer_t<decltype(WGPUComputePassDescriptor::timestampWrites)>;
using RenderTimestamps = std::remove_pointer_t<decltype(WGPURenderPassDescriptor::timestampWrites)>;

// A query set, and the buffer that it is resolved into.
class Queries {
 public:
  Queries(const Gpu& gpu, WGPUQueryType type, uint32_t count)
      : gpu_(gpu),
        count_(count),
        results_(gpu.buffer(count * sizeof(uint64_t),
                            WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc)) {
    const WGPUQuerySetDescriptor descriptor{.type = type, .count = count};
    set_ = wgpuDeviceCreateQuerySet(gpu.device(), &descriptor);
  }

  WGPUQuerySet set() const { return set_; }
  void releaseSet() { set_ = {}; }
  void resolve(WGPUCommandEncoder encoder) const { resolve(encoder, 0, count_); }
  // `first` is a multiple of 32, for the alignment of its result.
  void resolve(WGPUCommandEncoder encoder, uint32_t first, uint32_t count) const {
    wgpuCommandEncoderResolveQuerySet(encoder, set_, first, count, results_,
                                      first * sizeof(uint64_t));
  }
  std::vector<uint64_t> read() const {
    const std::vector<uint32_t> words = gpu_.read(results_, uint64_t{count_} * 2);
    std::vector<uint64_t> values(count_);
    for (size_t i = 0; i < count_; ++i) values[i] = words[2 * i] | uint64_t{words[2 * i + 1]} << 32;
    return values;
  }

 private:
  const Gpu& gpu_;
  uint32_t count_;
  Buffer results_;
  QuerySet set_;
};

}  // namespace bench
