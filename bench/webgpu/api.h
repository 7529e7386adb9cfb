// The WebGPU functions that the benchmarks call, loaded from the library under test.
//
// Each is a pointer in namespace bench that hides the header's function of the same name, so that
// every implementation is called in the same way and one program serves all with the stable ABI.
// wgpu-native 27 has an older ABI: BENCH_WGPU_NATIVE builds the same source against its header.

#pragma once

#ifdef BENCH_WGPU_NATIVE
#include <wgpu.h>
#else
#include <webgpu/webgpu.h>
#endif

#include <string>
#include <utility>

// clang-format off
#define BENCH_OBJECTS(X) \
  X(Adapter) X(BindGroup) X(BindGroupLayout) X(Buffer) X(CommandBuffer) X(CommandEncoder) \
  X(ComputePassEncoder) X(ComputePipeline) X(Device) X(Instance) X(PipelineLayout) \
  X(QuerySet) X(Queue) X(RenderBundle) X(RenderBundleEncoder) X(RenderPassEncoder) \
  X(RenderPipeline) X(Sampler) X(ShaderModule) X(Texture) X(TextureView)

#define BENCH_FUNCTIONS(X) \
  X(AdapterGetInfo) X(AdapterHasFeature) X(AdapterInfoFreeMembers) X(AdapterRequestDevice) \
  X(BufferDestroy) X(BufferGetConstMappedRange) X(BufferMapAsync) X(BufferUnmap) \
  X(CommandEncoderBeginComputePass) X(CommandEncoderBeginRenderPass) \
  X(CommandEncoderClearBuffer) X(CommandEncoderCopyBufferToBuffer) \
  X(CommandEncoderCopyTextureToBuffer) X(CommandEncoderFinish) \
  X(ComputePassEncoderDispatchWorkgroups) X(ComputePassEncoderEnd) \
  X(ComputePassEncoderSetBindGroup) X(ComputePassEncoderSetPipeline) \
  X(ComputePipelineGetBindGroupLayout) X(CreateInstance) \
  X(DeviceCreateBindGroup) X(DeviceCreateBuffer) X(DeviceCreateCommandEncoder) \
  X(DeviceCreateComputePipeline) X(DeviceCreateRenderBundleEncoder) X(DeviceCreateRenderPipeline) \
  X(DeviceCreateBindGroupLayout) X(DeviceCreatePipelineLayout) X(DeviceCreateSampler) \
  X(DeviceCreateShaderModule) X(DeviceCreateTexture) X(DeviceDestroy) X(DeviceGetQueue) \
  X(InstanceProcessEvents) X(InstanceRequestAdapter) X(InstanceWaitAny) \
  X(QueueOnSubmittedWorkDone) X(QueueSubmit) X(QueueWriteBuffer) X(QueueWriteTexture) \
  X(RenderBundleEncoderDraw) X(RenderBundleEncoderFinish) X(RenderBundleEncoderSetBindGroup) \
  X(RenderBundleEncoderSetPipeline) X(RenderBundleEncoderSetVertexBuffer) \
  X(RenderPassEncoderDraw) X(RenderPassEncoderEnd) X(RenderPassEncoderExecuteBundles) \
  X(RenderPassEncoderDrawIndexed) X(RenderPassEncoderSetIndexBuffer) \
  X(RenderPassEncoderSetBindGroup) X(RenderPassEncoderSetPipeline) \
  X(RenderPassEncoderSetVertexBuffer) X(RenderPipelineGetBindGroupLayout) X(TextureCreateView) \
  X(AdapterGetLimits) X(BufferGetMappedRange) X(CommandEncoderCopyTextureToTexture) \
  X(CommandEncoderPopDebugGroup) X(CommandEncoderPushDebugGroup) X(CommandEncoderResolveQuerySet) \
  X(ComputePassEncoderDispatchWorkgroupsIndirect) X(DeviceCreateQuerySet) \
  X(RenderPassEncoderBeginOcclusionQuery) X(RenderPassEncoderDrawIndirect) \
  X(RenderPassEncoderEndOcclusionQuery) X(RenderPassEncoderDrawIndexedIndirect) \
  X(RenderPassEncoderSetViewport) X(TextureDestroy) \
  BENCH_WAIT_FUNCTIONS(X)
// clang-format on

#ifdef BENCH_WGPU_NATIVE
#define BENCH_WAIT_FUNCTIONS(X) X(DevicePoll)
#else
#define BENCH_WAIT_FUNCTIONS(X) X(DeviceGetLostFuture)
#endif

namespace bench {

// Loads a shared library that exports the C API, or Dawn's Node addon. Later calls do nothing.
void loadApi(const std::string& path);

#define BENCH_DECLARE_FUNCTION(name) inline decltype(&::wgpu##name) wgpu##name = nullptr;
BENCH_FUNCTIONS(BENCH_DECLARE_FUNCTION)

// Holds one reference to a WebGPU object.
template <typename Handle, auto& release>
class Owned {
 public:
  Owned(Handle handle = nullptr) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_) release(handle_);
  }
  operator Handle() const { return handle_; }

 private:
  Handle handle_;
};

#define BENCH_DECLARE_OBJECT(name)      \
  BENCH_DECLARE_FUNCTION(name##Release) \
  using name = Owned<WGPU##name, wgpu##name##Release>;
BENCH_OBJECTS(BENCH_DECLARE_OBJECT)

}  // namespace bench
