// The exported functions of encoders, command buffers and bundles.

#include "base/undo.h"
#include "capi/entry.h"
#include "commands/compute_pass.h"
#include "commands/draw_commands.h"
#include "commands/render_bundle.h"
#include "commands/render_pass.h"
#include "pipelines/compute_pipeline.h"
#include "resources/texture_view.h"

using namespace skua;
using namespace skua::capi;

// What all four encoders have.
#define SKUA_ENCODER_FUNCTIONS(Name)                                                            \
  SKUA_OBJECT_FUNCTIONS(Name)                                                                   \
  void wgpu##Name##PushDebugGroup(WGPU##Name encoder, WGPUStringView label) {                   \
    SKUA_ENCODE(encoder, pushDebugGroup(fromApi(label)), label);                                \
  }                                                                                             \
  void wgpu##Name##PopDebugGroup(WGPU##Name encoder) { SKUA_ENCODE(encoder, popDebugGroup()); } \
  void wgpu##Name##InsertDebugMarker(WGPU##Name encoder, WGPUStringView label) {                \
    SKUA_ENCODE(encoder, insertDebugMarker(fromApi(label)), label);                             \
  }

// What passes and bundle encoders have.
#define SKUA_BINDING_FUNCTIONS(Name, Pipeline)                                                \
  SKUA_ENCODER_FUNCTIONS(Name)                                                                \
  void wgpu##Name##SetPipeline(WGPU##Name encoder, WGPU##Pipeline pipeline) {                 \
    SKUA_ENCODE(encoder, setPipeline(fromApi(pipeline)), pipeline);                           \
  }                                                                                           \
  void wgpu##Name##SetBindGroup(WGPU##Name encoder, uint32_t groupIndex, WGPUBindGroup group, \
                                size_t offsetCount, const uint32_t* offsets) {                \
    const DynamicOffsets dynamicOffsets{group, offsetCount, offsets};                         \
    SKUA_ENCODE(encoder, setBindGroup(groupIndex, fromApi(group), offsetCount, offsets),      \
                groupIndex, group, dynamicOffsets);                                           \
  }                                                                                           \
  void wgpu##Name##SetImmediates(WGPU##Name encoder, uint32_t offset, const void* data,       \
                                 size_t size) {                                               \
    SKUA_ENCODE(encoder, setImmediates(offset, data, size), offset, size);                    \
  }

// What render passes and bundle encoders have.
#define SKUA_DRAW_FUNCTIONS(Name)                                                                 \
  SKUA_BINDING_FUNCTIONS(Name, RenderPipeline)                                                    \
  void wgpu##Name##SetVertexBuffer(WGPU##Name encoder, uint32_t slot, WGPUBuffer buffer,          \
                                   uint64_t offset, uint64_t size) {                              \
    SKUA_ENCODE(encoder, setVertexBuffer(slot, fromApi(buffer), offset, size), slot, buffer,      \
                offset, size);                                                                    \
  }                                                                                               \
  void wgpu##Name##SetIndexBuffer(WGPU##Name encoder, WGPUBuffer buffer, WGPUIndexFormat format,  \
                                  uint64_t offset, uint64_t size) {                               \
    SKUA_ENCODE(encoder, setIndexBuffer(fromApi(buffer), format, offset, size), buffer, format,   \
                offset, size);                                                                    \
  }                                                                                               \
  void wgpu##Name##Draw(WGPU##Name encoder, uint32_t vertexCount, uint32_t instanceCount,         \
                        uint32_t firstVertex, uint32_t firstInstance) {                           \
    SKUA_ENCODE(encoder, draw(vertexCount, instanceCount, firstVertex, firstInstance),            \
                vertexCount, instanceCount, firstVertex, firstInstance);                          \
  }                                                                                               \
  void wgpu##Name##DrawIndexed(WGPU##Name encoder, uint32_t indexCount, uint32_t instanceCount,   \
                               uint32_t firstIndex, int32_t baseVertex, uint32_t firstInstance) { \
    SKUA_ENCODE(encoder,                                                                          \
                drawIndexed(indexCount, instanceCount, firstIndex, baseVertex, firstInstance),    \
                indexCount, instanceCount, firstIndex, baseVertex, firstInstance);                \
  }                                                                                               \
  void wgpu##Name##DrawIndirect(WGPU##Name encoder, WGPUBuffer indirectBuffer,                    \
                                uint64_t indirectOffset) {                                        \
    SKUA_ENCODE(encoder, drawIndirect(fromApi(indirectBuffer), indirectOffset, false),            \
                indirectBuffer, indirectOffset);                                                  \
  }                                                                                               \
  void wgpu##Name##DrawIndexedIndirect(WGPU##Name encoder, WGPUBuffer indirectBuffer,             \
                                       uint64_t indirectOffset) {                                 \
    SKUA_ENCODE(encoder, drawIndirect(fromApi(indirectBuffer), indirectOffset, true),             \
                indirectBuffer, indirectOffset);                                                  \
  }

namespace {

template <typename Pass, typename Descriptor>
auto beginPass(WGPUCommandEncoder encoder, const char* call, const Descriptor* desc) {
  Ref<Pass> pass;
  run(encoder, call, [&](CommandEncoder& self) -> Result<> {
    // With no memory for the pass, the commands after it must not run as if it had.
    Undo invalidate([&] { self.encode(call, [] { return Result<>(Error::outOfHostMemory()); }); });
    pass = makeRef<Pass>(self, orDefaults(desc, {}), call);
    invalidate.dismiss();
    return {};
  });
  return giveToProgram(std::move(pass));
}

template <typename Finished, typename Handle, typename Descriptor>
auto finish(Handle encoder, const char* call, const Descriptor* descriptor) {
  const Descriptor desc = orDefaults(descriptor, {});
  return produce(
      encoder, call, [&](auto& self) { return self.finish(desc); },
      [&](std::string_view reason, Encoder& self) {
        return makeInvalid<Finished>(reason, self, desc);
      });
}

}  // namespace

// ---- Command encoder ----

SKUA_ENCODER_FUNCTIONS(CommandEncoder)
SKUA_OBJECT_FUNCTIONS(CommandBuffer)

WGPUCommandEncoder wgpuDeviceCreateCommandEncoder(WGPUDevice device,
                                                  const WGPUCommandEncoderDescriptor* descriptor) {
  const WGPUCommandEncoderDescriptor defaults{};
  return create<CommandEncoder>(device, __func__, descriptor, &defaults);
}

void wgpuCommandEncoderClearBuffer(WGPUCommandEncoder encoder, WGPUBuffer buffer, uint64_t offset,
                                   uint64_t size) {
  SKUA_ENCODE(encoder, clearBuffer(fromApi(buffer), offset, size), buffer, offset, size);
}

void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder encoder, WGPUBuffer source,
                                          uint64_t sourceOffset, WGPUBuffer destination,
                                          uint64_t destinationOffset, uint64_t size) {
  SKUA_ENCODE(encoder,
              copyBufferToBuffer(fromApi(source), sourceOffset, fromApi(destination),
                                 destinationOffset, size),
              source, sourceOffset, destination, destinationOffset, size);
}

void wgpuCommandEncoderCopyBufferToTexture(WGPUCommandEncoder encoder,
                                           const WGPUTexelCopyBufferInfo* source,
                                           const WGPUTexelCopyTextureInfo* destination,
                                           const WGPUExtent3D* copySize) {
  SKUA_ENCODE(encoder, copyBufferTexture(source, destination, copySize, kCopyDestination), source,
              destination, copySize);
}

void wgpuCommandEncoderCopyTextureToBuffer(WGPUCommandEncoder encoder,
                                           const WGPUTexelCopyTextureInfo* source,
                                           const WGPUTexelCopyBufferInfo* destination,
                                           const WGPUExtent3D* copySize) {
  SKUA_ENCODE(encoder, copyBufferTexture(destination, source, copySize, kCopySource), source,
              destination, copySize);
}

void wgpuCommandEncoderCopyTextureToTexture(WGPUCommandEncoder encoder,
                                            const WGPUTexelCopyTextureInfo* source,
                                            const WGPUTexelCopyTextureInfo* destination,
                                            const WGPUExtent3D* copySize) {
  SKUA_ENCODE(encoder, copyTextureToTexture(source, destination, copySize), source, destination,
              copySize);
}

void wgpuCommandEncoderResolveQuerySet(WGPUCommandEncoder encoder, WGPUQuerySet querySet,
                                       uint32_t firstQuery, uint32_t queryCount,
                                       WGPUBuffer destination, uint64_t destinationOffset) {
  SKUA_ENCODE(encoder,
              resolveQuerySet(fromApi(querySet), firstQuery, queryCount, fromApi(destination),
                              destinationOffset),
              querySet, firstQuery, queryCount, destination, destinationOffset);
}

void wgpuCommandEncoderWriteTimestamp(WGPUCommandEncoder encoder, WGPUQuerySet querySet,
                                      uint32_t queryIndex) {
  SKUA_ENCODE(encoder, writeTimestamp(fromApi(querySet), queryIndex), querySet, queryIndex);
}

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder encoder,
                                           const WGPUCommandBufferDescriptor* descriptor) {
  return finish<CommandBuffer>(encoder, __func__, descriptor);
}

// ---- Compute pass ----

SKUA_BINDING_FUNCTIONS(ComputePassEncoder, ComputePipeline)

WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(
    WGPUCommandEncoder encoder, const WGPUComputePassDescriptor* descriptor) {
  return beginPass<ComputePassEncoder>(encoder, __func__, descriptor);
}

void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder pass, uint32_t x, uint32_t y,
                                              uint32_t z) {
  SKUA_ENCODE(pass, dispatch(x, y, z), x, y, z);
}

void wgpuComputePassEncoderDispatchWorkgroupsIndirect(WGPUComputePassEncoder pass,
                                                      WGPUBuffer indirectBuffer,
                                                      uint64_t indirectOffset) {
  SKUA_ENCODE(pass, dispatchIndirect(fromApi(indirectBuffer), indirectOffset), indirectBuffer,
              indirectOffset);
}

void wgpuComputePassEncoderEnd(WGPUComputePassEncoder pass) {
  run(pass, __func__, [call = __func__](auto& self) { return self.end(call); });
}

// ---- Render pass ----

SKUA_DRAW_FUNCTIONS(RenderPassEncoder)

WGPURenderPassEncoder wgpuCommandEncoderBeginRenderPass(
    WGPUCommandEncoder encoder, const WGPURenderPassDescriptor* descriptor) {
  return beginPass<RenderPassEncoder>(encoder, __func__, descriptor);
}

void wgpuRenderPassEncoderSetViewport(WGPURenderPassEncoder pass, float x, float y, float width,
                                      float height, float minDepth, float maxDepth) {
  const DefaultFloatScope floats;
  SKUA_ENCODE(pass, setViewport({x, y, width, height, minDepth, maxDepth}), x, y, width, height,
              minDepth, maxDepth);
}

void wgpuRenderPassEncoderSetScissorRect(WGPURenderPassEncoder pass, uint32_t x, uint32_t y,
                                         uint32_t width, uint32_t height) {
  SKUA_ENCODE(pass, setScissorRect(x, y, width, height), x, y, width, height);
}

void wgpuRenderPassEncoderSetBlendConstant(WGPURenderPassEncoder pass, const WGPUColor* color) {
  const DefaultFloatScope floats;
  SKUA_ENCODE(pass, setBlendConstant(color), color);
}

void wgpuRenderPassEncoderSetStencilReference(WGPURenderPassEncoder pass, uint32_t reference) {
  SKUA_ENCODE(pass, setStencilReference(reference), reference);
}

void wgpuRenderPassEncoderBeginOcclusionQuery(WGPURenderPassEncoder pass, uint32_t queryIndex) {
  SKUA_ENCODE(pass, beginOcclusionQuery(queryIndex), queryIndex);
}

void wgpuRenderPassEncoderEndOcclusionQuery(WGPURenderPassEncoder pass) {
  SKUA_ENCODE(pass, endOcclusionQuery());
}

void wgpuRenderPassEncoderExecuteBundles(WGPURenderPassEncoder pass, size_t bundleCount,
                                         const WGPURenderBundle* bundles) {
  // Unlike the other commands, it can take long enough to be worth timing.
  query(pass, __func__, [&, call = __func__](RenderPassEncoder& self) {
    self.encode(
        call, [&] { return self.executeBundles(bundleCount, bundles); }, "bundleCount",
        bundleCount);
  });
}

void wgpuRenderPassEncoderEnd(WGPURenderPassEncoder pass) {
  run(pass, __func__, [call = __func__](auto& self) { return self.end(call); });
}

// ---- Render bundle ----

SKUA_DRAW_FUNCTIONS(RenderBundleEncoder)
SKUA_OBJECT_FUNCTIONS(RenderBundle)

WGPURenderBundleEncoder wgpuDeviceCreateRenderBundleEncoder(
    WGPUDevice device, const WGPURenderBundleEncoderDescriptor* descriptor) {
  return create<RenderBundleEncoder>(device, __func__, descriptor);
}

WGPURenderBundle wgpuRenderBundleEncoderFinish(WGPURenderBundleEncoder encoder,
                                               const WGPURenderBundleDescriptor* descriptor) {
  return finish<RenderBundle>(encoder, __func__, descriptor);
}
