#include "objects.h"

namespace skua::test {

Texture ObjectTest::newTexture(const TextureOptions& options) const {
  const WGPUTextureDescriptor desc{.label = view(options.label),
                                   .usage = options.usage,
                                   .dimension = options.dimension,
                                   .size = options.size,
                                   .format = options.format,
                                   .mipLevelCount = options.mipLevelCount,
                                   .sampleCount = options.sampleCount,
                                   .viewFormatCount = options.viewFormats.size(),
                                   .viewFormats = options.viewFormats.data()};
  return wgpuDeviceCreateTexture(device, &desc);
}

TextureView ObjectTest::newView(WGPUTexture texture, const ViewOptions& options) {
  WGPUTextureComponentSwizzleDescriptor swizzle = WGPU_TEXTURE_COMPONENT_SWIZZLE_DESCRIPTOR_INIT;
  swizzle.swizzle = options.swizzle.value_or(swizzle.swizzle);
  const WGPUTextureViewDescriptor desc{.nextInChain = options.swizzle ? &swizzle.chain : nullptr,
                                       .format = options.format,
                                       .dimension = options.dimension,
                                       .baseMipLevel = options.baseMipLevel,
                                       .mipLevelCount = options.mipLevelCount,
                                       .baseArrayLayer = options.baseArrayLayer,
                                       .arrayLayerCount = options.arrayLayerCount,
                                       .aspect = options.aspect,
                                       .usage = options.usage};
  return wgpuTextureCreateView(texture, &desc);
}

TextureView ObjectTest::newView(const TextureOptions& options) const {
  return viewOf(newTexture(options));
}

Sampler ObjectTest::newSampler(const WGPUSamplerDescriptor& desc) const {
  return wgpuDeviceCreateSampler(device, &desc);
}

QuerySet ObjectTest::newQuerySet(WGPUQueryType type, uint32_t count, std::string_view label) const {
  const WGPUQuerySetDescriptor desc{.label = view(label), .type = type, .count = count};
  return wgpuDeviceCreateQuerySet(device, &desc);
}

BindGroupLayout ObjectTest::newGroupLayout(
    const std::vector<WGPUBindGroupLayoutEntry>& entries) const {
  const WGPUBindGroupLayoutDescriptor desc{.entryCount = entries.size(), .entries = entries.data()};
  return wgpuDeviceCreateBindGroupLayout(device, &desc);
}

PipelineLayout ObjectTest::newLayout(const std::vector<WGPUBindGroupLayout>& groups,
                                     uint32_t immediateSize) const {
  const WGPUPipelineLayoutDescriptor desc{.bindGroupLayoutCount = groups.size(),
                                          .bindGroupLayouts = groups.data(),
                                          .immediateSize = immediateSize};
  return wgpuDeviceCreatePipelineLayout(device, &desc);
}

RenderBundleEncoder ObjectTest::newBundleEncoder(const BundleOptions& options) const {
  const WGPURenderBundleEncoderDescriptor desc{.colorFormatCount = options.colorFormats.size(),
                                               .colorFormats = options.colorFormats.data(),
                                               .depthStencilFormat = options.depthStencilFormat,
                                               .sampleCount = options.sampleCount,
                                               .depthReadOnly = options.depthReadOnly,
                                               .stencilReadOnly = options.stencilReadOnly};
  return wgpuDeviceCreateRenderBundleEncoder(device, &desc);
}

RenderBundle ObjectTest::finishBundle(WGPURenderBundleEncoder bundleEncoder) {
  return wgpuRenderBundleEncoderFinish(bundleEncoder, nullptr);
}

std::vector<float> ObjectTest::evaluate(const std::string& declarations,
                                        const std::string& expression,
                                        std::vector<Binding> bindings) const {
  const Buffer result = createBuffer(16);
  bindings.insert(bindings.begin(), result);
  runCompute(declarations + R"(
               @group(0) @binding(0) var<storage, read_write> result: vec4f;
               @compute @workgroup_size(1) fn main() { result = vec4f()" +
                 expression + "); }",
             bindings);
  return read<float>(result);
}

void ObjectTest::begin() { begin({cleared(targetView)}); }

void ObjectTest::begin(const std::vector<WGPURenderPassColorAttachment>& colors,
                       const WGPURenderPassDepthStencilAttachment* depthStencil,
                       WGPUQuerySet occlusionQueries) {
  encoder = createEncoder();
  pass = beginRenderPass(encoder, colors, depthStencil, occlusionQueries);
}

void ObjectTest::begin(const WGPURenderPassDescriptor& desc) {
  encoder = createEncoder();
  pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
}

void ObjectTest::end() {
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
}

}  // namespace skua::test
