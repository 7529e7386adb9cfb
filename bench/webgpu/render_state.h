// The descriptor of a render pipeline, with the usual values filled in.

#pragma once

#include <array>

#include "gpu.h"

namespace bench {

// A vertex stage that covers the target with the triangle of vertices 0, 1 and 2.
constexpr const char* kCoverShader = R"(
@vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1u) * 4 - 1, f32(i & 2u) * 2 - 1, 0.5, 1);
}
)";

// It draws triangles into one target, with the entry points `place` and `paint` of `module`. A case
// changes the members that it needs to. All the `targets` are filled in, whatever their count.
struct RenderState {
  RenderState(WGPUShaderModule module, WGPUTextureFormat format)
      : fragment{.module = module,
                 .entryPoint = {"paint", WGPU_STRLEN},
                 .targetCount = 1,
                 .targets = targets.data()},
        descriptor{.vertex = {.module = module, .entryPoint = {"place", WGPU_STRLEN}},
                   .primitive = {.topology = WGPUPrimitiveTopology_TriangleList},
                   .multisample = {.count = 1, .mask = ~0u},
                   .fragment = &fragment} {
    targets.fill({.format = format, .writeMask = WGPUColorWriteMask_All});
  }
  RenderState(const RenderState&) = delete;
  RenderState& operator=(const RenderState&) = delete;

  RenderPipeline create(const Gpu& gpu) const {
    return wgpuDeviceCreateRenderPipeline(gpu.device(), &descriptor);
  }

  std::array<WGPUColorTargetState, 4> targets{};
  WGPUFragmentState fragment;
  WGPURenderPipelineDescriptor descriptor;
};

}  // namespace bench
