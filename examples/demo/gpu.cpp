#include "gpu.h"

namespace demo {

void Kernel::dispatch(WGPUCommandEncoder encoder, uint32_t x, uint32_t y) const {
  const WGPUComputePassDescriptor descriptor{.label = text(label)};
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &descriptor);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
}

void Quad::draw(WGPUCommandEncoder encoder, WGPUTextureView target, WGPULoadOp loadOp,
                uint32_t instance) const {
  const WGPURenderPassColorAttachment attachment{.view = target,
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = loadOp,
                                                 .storeOp = WGPUStoreOp_Store};
  const WGPURenderPassDescriptor descriptor{
      .label = text(label), .colorAttachmentCount = 1, .colorAttachments = &attachment};
  WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  wgpuRenderPassEncoderDraw(pass, 4, 1, 0, instance);
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);
}

Gpu::Gpu(WGPUInstance instance, WGPUDevice device)
    : instance(instance), device(device), queue(wgpuDeviceGetQueue(device)) {}

Gpu::~Gpu() {
  for (const auto& release : releases_) release();
  wgpuQueueRelease(queue);
}

WGPUBuffer Gpu::buffer(const char* label, uint64_t size, WGPUBufferUsage usage) {
  return keep(createBuffer(device, label, size, usage), wgpuBufferRelease);
}

WGPUTexture Gpu::texture(const char* label, WGPUExtent3D size, WGPUTextureFormat format,
                         WGPUTextureUsage usage) {
  const WGPUTextureDescriptor descriptor{.label = text(label),
                                         .usage = usage,
                                         .size = size,
                                         .format = format,
                                         .mipLevelCount = 1,
                                         .sampleCount = 1};
  return keep(wgpuDeviceCreateTexture(device, &descriptor), wgpuTextureRelease);
}

WGPUTextureView Gpu::view(WGPUTexture texture) {
  return keep(wgpuTextureCreateView(texture, nullptr), wgpuTextureViewRelease);
}

WGPUSampler Gpu::smoothSampler(WGPUAddressMode addressMode) {
  WGPUSamplerDescriptor descriptor = WGPU_SAMPLER_DESCRIPTOR_INIT;
  descriptor.addressModeU = descriptor.addressModeV = addressMode;
  descriptor.magFilter = descriptor.minFilter = WGPUFilterMode_Linear;
  return keep(wgpuDeviceCreateSampler(device, &descriptor), wgpuSamplerRelease);
}

WGPUShaderModule Gpu::shader(const char* wgsl) {
  return keep(createShader(device, wgsl), wgpuShaderModuleRelease);
}

Kernel Gpu::kernel(WGPUShaderModule shader, const char* entryPoint, Bindings bindings) {
  const WGPUComputePipelineDescriptor descriptor{
      .label = text(entryPoint), .compute = {.module = shader, .entryPoint = text(entryPoint)}};
  WGPUComputePipeline pipeline =
      keep(wgpuDeviceCreateComputePipeline(device, &descriptor), wgpuComputePipelineRelease);
  return {entryPoint, pipeline,
          bindGroup(wgpuComputePipelineGetBindGroupLayout(pipeline, 0), bindings)};
}

WGPURenderPipeline Gpu::quadPipeline(const char* label, WGPUShaderModule shader,
                                     WGPUTextureFormat format, const WGPUBlendState* blend) {
  const WGPUColorTargetState target{
      .format = format, .blend = blend, .writeMask = WGPUColorWriteMask_All};
  WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
  fragment.module = shader;
  fragment.targetCount = 1;
  fragment.targets = &target;
  WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  descriptor.label = text(label);
  descriptor.vertex.module = shader;
  descriptor.primitive.topology = WGPUPrimitiveTopology_TriangleStrip;
  descriptor.fragment = &fragment;
  return keep(wgpuDeviceCreateRenderPipeline(device, &descriptor), wgpuRenderPipelineRelease);
}

Quad Gpu::quad(const char* label, WGPURenderPipeline pipeline, Bindings bindings) {
  return {label, pipeline, bindGroup(wgpuRenderPipelineGetBindGroupLayout(pipeline, 0), bindings)};
}

WGPUBindGroup Gpu::bindGroup(WGPUBindGroupLayout layout, Bindings bindings) {
  const WGPUBindGroupDescriptor descriptor{.layout = keep(layout, wgpuBindGroupLayoutRelease),
                                           .entryCount = bindings.size(),
                                           .entries = bindings.begin()};
  return keep(wgpuDeviceCreateBindGroup(device, &descriptor), wgpuBindGroupRelease);
}

}  // namespace demo
