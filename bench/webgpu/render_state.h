// The descriptors of a render pipeline and of attachments, with the usual values filled in.

#pragma once

#include <array>

#include "gpu.h"

namespace bench {

// A vertex stage that covers the target with the triangle of vertices 0, 1 and 2.
constexpr const char* kCoverShader = R"(
struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) instance: u32 }

@vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Corner {
  return Corner(vec4f(f32(i & 1u) * 4 - 1, f32(i & 2u) * 2 - 1, 0.5, 1), instance);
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

// Depth is written where it is less than before, and the stencil is left alone.
inline WGPUDepthStencilState depthState(WGPUTextureFormat format) {
  constexpr WGPUStencilOperation kKeep = WGPUStencilOperation_Keep;
  const WGPUStencilFaceState face{WGPUCompareFunction_Always, kKeep, kKeep, kKeep};
  return {.format = format,
          .depthWriteEnabled = WGPUOptionalBool_True,
          .depthCompare = WGPUCompareFunction_Less,
          .stencilFront = face,
          .stencilBack = face};
}

// Attachments that a pass clears and stores.
inline WGPURenderPassColorAttachment cleared(WGPUTextureView view) {
  return {.view = view,
          .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
          .loadOp = WGPULoadOp_Clear,
          .storeOp = WGPUStoreOp_Store};
}
inline WGPURenderPassDepthStencilAttachment clearedDepth(WGPUTextureView view) {
  return {.view = view,
          .depthLoadOp = WGPULoadOp_Clear,
          .depthStoreOp = WGPUStoreOp_Store,
          .depthClearValue = 1};
}

}  // namespace bench
