// The WebGPU functions that the benchmarks call, loaded from the library under test.
//
// Each is a pointer in namespace bench that hides the header's function of the same name, so that
// every implementation is called in the same way and one program serves all with the stable ABI.
// wgpu-native 27 has an older ABI: BENCH_WGPU_NATIVE builds the same source against its header.

#pragma once

#ifdef BENCH_WGPU_NATIVE
#include <wgpu.h>
#else
#include <skua/skua.h>
#endif

#include <cstring>
#include <string>
#include <utility>

// clang-format off
#define BENCH_OBJECTS(X) \
  X(Adapter) X(BindGroup) X(BindGroupLayout) X(Buffer) X(CommandBuffer) X(CommandEncoder) \
  X(ComputePassEncoder) X(ComputePipeline) X(Device) X(Instance) X(PipelineLayout) \
  X(QuerySet) X(Queue) X(RenderBundle) X(RenderBundleEncoder) X(RenderPassEncoder) \
  X(RenderPipeline) X(Sampler) X(ShaderModule) X(Texture) X(TextureView)

#define BENCH_FUNCTIONS(X) \
  X(AdapterGetInfo) X(AdapterGetLimits) X(AdapterHasFeature) X(AdapterInfoFreeMembers) \
  X(AdapterRequestDevice) X(BufferDestroy) X(BufferGetConstMappedRange) X(BufferGetMappedRange) \
  X(BufferMapAsync) X(BufferUnmap) X(CommandEncoderBeginComputePass) \
  X(CommandEncoderBeginRenderPass) X(CommandEncoderClearBuffer) \
  X(CommandEncoderCopyBufferToBuffer) X(CommandEncoderCopyBufferToTexture) \
  X(CommandEncoderCopyTextureToBuffer) X(CommandEncoderCopyTextureToTexture) \
  X(CommandEncoderFinish) X(CommandEncoderInsertDebugMarker) X(CommandEncoderPopDebugGroup) \
  X(CommandEncoderPushDebugGroup) X(CommandEncoderResolveQuerySet) X(CommandEncoderWriteTimestamp) \
  X(ComputePassEncoderDispatchWorkgroups) X(ComputePassEncoderDispatchWorkgroupsIndirect) \
  X(ComputePassEncoderEnd) X(ComputePassEncoderInsertDebugMarker) \
  X(ComputePassEncoderPopDebugGroup) X(ComputePassEncoderPushDebugGroup) \
  X(ComputePassEncoderSetBindGroup) X(ComputePassEncoderSetPipeline) \
  X(ComputePipelineGetBindGroupLayout) X(CreateInstance) X(DeviceCreateBindGroup) \
  X(DeviceCreateBindGroupLayout) X(DeviceCreateBuffer) X(DeviceCreateCommandEncoder) \
  X(DeviceCreateComputePipeline) X(DeviceCreateComputePipelineAsync) X(DeviceCreatePipelineLayout) \
  X(DeviceCreateQuerySet) X(DeviceCreateRenderBundleEncoder) X(DeviceCreateRenderPipeline) \
  X(DeviceCreateRenderPipelineAsync) X(DeviceCreateSampler) X(DeviceCreateShaderModule) \
  X(DeviceCreateTexture) X(DeviceDestroy) X(DeviceGetQueue) X(DevicePopErrorScope) \
  X(DevicePushErrorScope) X(InstanceProcessEvents) X(InstanceRequestAdapter) X(InstanceWaitAny) \
  X(QuerySetDestroy) X(QueueOnSubmittedWorkDone) X(QueueSubmit) X(QueueWriteBuffer) \
  X(QueueWriteTexture) X(RenderBundleEncoderDraw) X(RenderBundleEncoderDrawIndexed) \
  X(RenderBundleEncoderDrawIndexedIndirect) X(RenderBundleEncoderDrawIndirect) \
  X(RenderBundleEncoderFinish) X(RenderBundleEncoderInsertDebugMarker) \
  X(RenderBundleEncoderPopDebugGroup) X(RenderBundleEncoderPushDebugGroup) \
  X(RenderBundleEncoderSetBindGroup) X(RenderBundleEncoderSetIndexBuffer) \
  X(RenderBundleEncoderSetPipeline) X(RenderBundleEncoderSetVertexBuffer) \
  X(RenderPassEncoderBeginOcclusionQuery) X(RenderPassEncoderDraw) X(RenderPassEncoderDrawIndexed) \
  X(RenderPassEncoderDrawIndexedIndirect) X(RenderPassEncoderDrawIndirect) X(RenderPassEncoderEnd) \
  X(RenderPassEncoderEndOcclusionQuery) X(RenderPassEncoderExecuteBundles) \
  X(RenderPassEncoderInsertDebugMarker) X(RenderPassEncoderPopDebugGroup) \
  X(RenderPassEncoderPushDebugGroup) X(RenderPassEncoderSetBindGroup) \
  X(RenderPassEncoderSetBlendConstant) X(RenderPassEncoderSetIndexBuffer) \
  X(RenderPassEncoderSetPipeline) X(RenderPassEncoderSetScissorRect) \
  X(RenderPassEncoderSetStencilReference) X(RenderPassEncoderSetVertexBuffer) \
  X(RenderPassEncoderSetViewport) X(RenderPipelineGetBindGroupLayout) \
  X(ShaderModuleGetCompilationInfo) X(TextureCreateView) X(TextureDestroy) \
  BENCH_ABI_FUNCTIONS(X)

#ifdef BENCH_WGPU_NATIVE
#define BENCH_ABI_FUNCTIONS(X) \
  X(ComputePassEncoderSetPushConstants) X(DevicePoll) X(RenderBundleEncoderSetPushConstants) \
  X(RenderPassEncoderSetPushConstants)
#else
#define BENCH_ABI_FUNCTIONS(X) \
  X(BufferReadMappedRange) X(BufferWriteMappedRange) X(ComputePassEncoderSetImmediates) \
  X(DeviceGetLostFuture) X(RenderBundleEncoderSetImmediates) X(RenderPassEncoderSetImmediates)
#endif
// clang-format on

namespace bench {

// Loads a shared library that exports the C API, or Dawn's Node addon. Later calls do nothing.
// In a quick run, the first call of each function is reported.
void loadApi(const std::string& path);
// Whether that was the addon.
bool isDawnAddon();

#define BENCH_DECLARE_FUNCTION(name) inline decltype(&::wgpu##name) wgpu##name = nullptr;
BENCH_FUNCTIONS(BENCH_DECLARE_FUNCTION)

#ifdef BENCH_WGPU_NATIVE

constexpr bool kIsWgpuNative = true;

// What the stable ABI has gained, in wgpu-native's terms. Immediates are its push constants.
constexpr const char* kImmediateVariable = "var<push_constant>";

inline void wgpuComputePassEncoderSetImmediates(WGPUComputePassEncoder pass, uint32_t offset,
                                                const void* data, size_t size) {
  wgpuComputePassEncoderSetPushConstants(pass, offset, size, data);
}
inline void wgpuRenderPassEncoderSetImmediates(WGPURenderPassEncoder pass, uint32_t offset,
                                               const void* data, size_t size) {
  wgpuRenderPassEncoderSetPushConstants(pass, WGPUShaderStage_Fragment, offset, size, data);
}
inline void wgpuRenderBundleEncoderSetImmediates(WGPURenderBundleEncoder bundle, uint32_t offset,
                                                 const void* data, size_t size) {
  wgpuRenderBundleEncoderSetPushConstants(bundle, WGPUShaderStage_Fragment, offset, size, data);
}
inline void wgpuBufferReadMappedRange(WGPUBuffer buffer, size_t offset, void* data, size_t size) {
  std::memcpy(data, wgpuBufferGetConstMappedRange(buffer, offset, size), size);
}
inline void wgpuBufferWriteMappedRange(WGPUBuffer buffer, size_t offset, const void* data,
                                       size_t size) {
  std::memcpy(wgpuBufferGetMappedRange(buffer, offset, size), data, size);
}

#else

constexpr bool kIsWgpuNative = false;
constexpr const char* kImmediateVariable = "var<immediate>";

#endif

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
