// GPU work that several workloads use, each kind with a check of its result.

#pragma once

#include <vector>

#include "common/scene.h"
#include "gpu.h"

namespace bench {

// The objects of scene.h, each with its own vertex buffer, uniform buffer and bind group.
class Scene {
 public:
  Scene(const Gpu& gpu, uint32_t objects);

  // A pass of draws that cycle through the objects.
  CommandBuffer recordDraws(WGPULoadOp loadOp = WGPULoadOp_Clear, uint32_t draws = kDraws) const;
  // A bundle that draws `count` objects, from object `first` on.
  RenderBundle recordBundle(uint32_t first = 0, uint32_t count = kDraws) const;
  CommandBuffer recordReplay(WGPURenderBundle bundle) const;
  // Checks that the target holds the result of `draws` draws since it was last cleared.
  void checkTarget(uint32_t draws = kDraws) const;

 private:
  struct Object {
    Buffer vertices;
    Buffer color;
    BindGroup group;
  };

  RenderPassEncoder beginPass(WGPUCommandEncoder encoder, WGPULoadOp loadOp) const;

  const Gpu& gpu_;
  RenderPipeline pipeline_;
  Texture target_;
  TextureView view_;
  std::vector<Object> objects_;
};

// Storage buffers, each with its own bind group, and a shader that adds one to the bound buffer.
class Counters {
 public:
  Counters(const Gpu& gpu, uint32_t count);

  // A pass of dispatches that cycle through the counters.
  void encode(WGPUCommandEncoder encoder, uint32_t dispatches,
              const WGPUComputePassDescriptor* descriptor = nullptr);
  void submit(uint32_t dispatches);
  // One submit, with a command buffer of one dispatch for each counter.
  void submitApart();
  void checkCounts() const;

  WGPUComputePipeline pipeline() const { return pipeline_; }
  WGPUBindGroupLayout layout() const { return layout_; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  const std::vector<BindGroup>& groups() const { return groups_; }

 private:
  const Gpu& gpu_;
  ComputePipeline pipeline_;
  BindGroupLayout layout_;
  std::vector<Buffer> buffers_;
  std::vector<BindGroup> groups_;
  uint32_t dispatched_ = 0;
};

// Work that keeps the GPU busy for about a given time. It is a chain of short dispatches, because
// lavapipe ends any loop after 65,535 turns.
class LongJob {
 public:
  LongJob(const Gpu& gpu, double seconds);

  // If `alsoReading` is given, the job ends by reading that buffer.
  void submit(WGPUBuffer alsoReading = nullptr);
  void checkResult() const;

 private:
  const Gpu& gpu_;
  ComputePipeline pipeline_;
  Buffer state_;
  BindGroup group_;
  uint32_t dispatches_ = 16;
  uint32_t dispatched_ = 0;
};

}  // namespace bench
