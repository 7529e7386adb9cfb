// Work that leaves spare memory behind: bursts, mixed sizes, and descriptors that never come again.
// Each method waits for the GPU, and lets go of all that it has made.

#pragma once

#include <skua/skua.h>

#include <random>

#include "support/gpu.h"

namespace skua::test {

WGPUSkuaSpareMemory spareMemoryOf(WGPUDevice device);
// Whether a device that is left alone comes to keep no spare memory.
[[nodiscard]] bool comesToRest(WGPUDevice device);

class Churn {
 public:
  // The bindings of a group from bindGroups().
  static constexpr uint32_t kBindingsPerGroup = 12;

  explicit Churn(const Gpu& gpu);

  // A pass that first executes a bundle of 100 draws, `bundleCount` times.
  CommandBuffer draws(uint32_t count, uint32_t bundleCount = 0) const;
  // One submit of this many command buffers. One of them, in a random place, has `drawCount` draws.
  void commandBuffers(uint32_t count, uint32_t drawCount);
  // Bind groups of one lasting layout, which all exist at once. Returns one in a hundred of them.
  std::vector<BindGroup> bindGroups(uint32_t count);
  // Views of one lasting texture, each of which is bound once.
  void imageViews(uint32_t count);
  // Shader modules, pipelines, layouts and samplers.
  void descriptors(uint32_t count);
  // Runs one lasting bundle under a scissor rectangle, often enough to get a secondary.
  void bundle();
  // Buffers and textures of up to `maxBytes` that all exist at once, and are written and released.
  void resources(uint32_t count, uint32_t maxBytes);
  // A small write that no submit follows. This alone does not wait.
  void write();
  void indirectDispatches(uint32_t count);

 private:
  uint32_t below(size_t count) { return random_() % count; }
  BindGroupLayout createLayout(uint32_t firstBinding) const;

  const Gpu& gpu_;
  std::mt19937 random_;
  uint32_t serial_ = 0;  // It makes each descriptor differ from the earlier ones.

  const Buffer words_;
  const BindGroupLayout layout_;
  const ComputePipeline counter_;
  const ComputePipeline reader_;
  const RenderPipeline painter_;
  const Texture layers_;
  const Texture target_;
  RenderBundle bundle_;
};

}  // namespace skua::test
