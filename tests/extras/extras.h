// What the tests of the smaller features share.

#pragma once

#include "support/gpu.h"

#define SKIP_WITHOUT(Feature)                                   \
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_##Feature)) \
  GTEST_SKIP() << "the adapter lacks " #Feature

namespace skua::test {

inline constexpr WGPUTextureFormat kUint = WGPUTextureFormat_R32Uint;

// `cover(i)` gives the corners of a triangle that covers the target.
inline const std::string kCover = R"(
  fn cover(i: u32) -> vec4f { return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1); })";
inline const std::string kCovering = kCover + R"(
  @vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return cover(i); })";
inline const std::string kSeven = "@fragment fn seven() -> @location(0) u32 { return 7; }";

inline RenderState onto(WGPUTextureFormat format = kUint) {
  return {.targets = {{.format = format, .writeMask = WGPUColorWriteMask_All}}};
}

inline RenderState pointsOnto(WGPUTextureFormat format = kUint) {
  RenderState state = onto(format);
  state.primitive.topology = WGPUPrimitiveTopology_PointList;
  return state;
}

template <bool HasFeatures>
class ExtrasTest : public GpuTest {
 protected:
  ExtrasTest() : GpuTest(shared(HasFeatures)) {}

  // Calls draw(pass) with the pipeline set, on a target of zeros, and returns its words.
  template <typename Draw>
  Words paint(const RenderPipeline& pipeline, Draw draw, WGPUExtent3D size = {4, 1, 1},
              const WGPURenderPassDepthStencilAttachment* depth = nullptr) const {
    const Texture target = createTexture(size, kUint);
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))}, depth);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    draw(pass.get());
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    return as<uint32_t>(readTexture(target));
  }

  static auto vertices(uint32_t count, WGPUBindGroup group = nullptr) {
    return [=](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
      wgpuRenderPassEncoderDraw(pass, count, 1, 0, 0);
    };
  }
};

using Extras = ExtrasTest<true>;
using WithoutExtras = ExtrasTest<false>;

}  // namespace skua::test
