// A device with binding arrays, and short ways to make layouts, groups and passes that have them.

#pragma once

#include <optional>

#include "api/observe.h"

namespace skua::test {

// An entry of a bind group: one resource, or the elements of an array.
struct Entry {
  Entry(uint32_t number, const Binding& single) : entry(single.entry) { entry.binding = number; }
  Entry(uint32_t number, const std::vector<Texture>& textures) : entry{.binding = number} {
    for (const Texture& each : textures) {
      views.push_back(each ? kept.emplace_back(Gpu::viewOf(each)).get() : nullptr);
    }
  }
  Entry(uint32_t number, std::vector<WGPUSkuaBufferBinding> list)
      : entry{.binding = number}, buffers(std::move(list)) {}
  Entry(uint32_t number, std::vector<WGPUSampler> list)
      : entry{.binding = number}, samplers(std::move(list)) {}

  WGPUBindGroupEntry entry;
  std::vector<TextureView> kept;
  std::vector<WGPUTextureView> views;
  std::vector<WGPUSkuaBufferBinding> buffers;
  std::vector<WGPUSampler> samplers;
};

using Textures = std::vector<Texture>;
using Ranges = std::vector<WGPUSkuaBufferBinding>;

inline WGPUSkuaBufferBinding whole(WGPUBuffer buffer) { return {buffer, 0, WGPU_WHOLE_SIZE}; }

class Arrays : public GpuTest {
 protected:
  static constexpr WGPUShaderStage kLate = WGPUShaderStage_Compute | WGPUShaderStage_Fragment;
  static constexpr WGPUTextureFormat kUint = WGPUTextureFormat_R32Uint;

  explicit Arrays(const Gpu& gpu = shared(true)) : GpuTest(gpu) {}

  void SetUp() override {
    if (!wgpuDeviceHasFeature(device, WGPUFeatureName_SkuaBindingArrays)) {
      GTEST_SKIP() << "the adapter has no binding arrays";
    }
  }

  static WGPUBindGroupLayoutEntry sampled(uint32_t binding, uint32_t count) {
    return {nullptr, binding, kLate, count, {}, {}, {nullptr, WGPUTextureSampleType_Uint}};
  }
  static WGPUBindGroupLayoutEntry stored(uint32_t binding, uint32_t count) {
    return {nullptr, binding, kLate, count,
            {},      {},      {},    {nullptr, WGPUStorageTextureAccess_WriteOnly, kUint}};
  }
  static WGPUBindGroupLayoutEntry buffers(
      uint32_t binding, uint32_t count,
      WGPUBufferBindingType type = WGPUBufferBindingType_Storage) {
    return {nullptr, binding, kLate, count, {nullptr, type}};
  }

  BindGroupLayout layoutOf(const std::vector<WGPUBindGroupLayoutEntry>& entries) const {
    const WGPUBindGroupLayoutDescriptor desc{.entryCount = entries.size(),
                                             .entries = entries.data()};
    return wgpuDeviceCreateBindGroupLayout(device, &desc);
  }
  PipelineLayout pipelineLayout(const std::vector<WGPUBindGroupLayout>& groups) const {
    const WGPUPipelineLayoutDescriptor desc{.bindGroupLayoutCount = groups.size(),
                                            .bindGroupLayouts = groups.data()};
    return wgpuDeviceCreatePipelineLayout(device, &desc);
  }
  static BindGroupLayout layoutOf(const ComputePipeline& pipeline, uint32_t index = 0) {
    return wgpuComputePipelineGetBindGroupLayout(pipeline, index);
  }

  BindGroup groupOf(WGPUBindGroupLayout layout, const std::vector<Entry>& given) const {
    std::vector<WGPUSkuaBindingArray> arrays;
    std::vector<WGPUBindGroupEntry> entries;
    arrays.reserve(given.size());
    for (const Entry& each : given) {
      WGPUBindGroupEntry& entry = entries.emplace_back(each.entry);
      if (entry.buffer || entry.sampler || entry.textureView) continue;
      arrays.push_back({{nullptr, WGPUSType_SkuaBindingArray},
                        each.buffers.size(),
                        each.buffers.data(),
                        each.samplers.size(),
                        each.samplers.data(),
                        each.views.size(),
                        each.views.data()});
      entry.nextInChain = &arrays.back().chain;
    }
    const WGPUBindGroupDescriptor desc{
        .layout = layout, .entryCount = entries.size(), .entries = entries.data()};
    return wgpuDeviceCreateBindGroup(device, &desc);
  }

  // A texture of one texel, which can be used in every way.
  Texture texel(std::optional<uint32_t> value = {}, uint32_t size = 1,
                uint32_t mipLevels = 1) const {
    Texture texture = createTexture(
        {size, size, 1}, kUint,
        kTarget | WGPUTextureUsage_TextureBinding | WGPUTextureUsage_StorageBinding, mipLevels);
    if (value) writeTexture(texture, Words(size_t{size} * size, *value).data());
    return texture;
  }

  static void dispatchWith(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline,
                           const std::vector<WGPUBindGroup>& groups, uint32_t count = 1) {
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < groups.size(); ++i) {
      wgpuComputePassEncoderSetBindGroup(pass, i, groups[i], 0, nullptr);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass, count, 1, 1);
    wgpuComputePassEncoderEnd(pass);
  }

  // A kernel that stores f(i) for each word of a buffer, which is all of group 1.
  ComputePipeline kernel(const std::string& wgsl, WGPUBindGroupLayout first = nullptr) const {
    const PipelineLayout layout =
        first ? pipelineLayout({first, layoutOf({buffers(0, 1)})}) : PipelineLayout();
    return computePipeline(wgsl + R"(
      @group(1) @binding(0) var<storage, read_write> results: array<u32>;
      @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&results) { results[id.x] = f(id.x); }
      })",
                           layout);
  }
  // Returns the buffer that gets the results.
  Buffer encode(WGPUCommandEncoder encoder, const ComputePipeline& pipeline, WGPUBindGroup group,
                uint32_t count) const {
    Buffer results = createBuffer(uint64_t{4} * count);
    dispatchWith(encoder, pipeline, {group, bindGroup(layoutOf(pipeline, 1), {results})},
                 (count + 31) / 32);
    return results;
  }
  Words run(const ComputePipeline& pipeline, WGPUBindGroup group, uint32_t count) const {
    const CommandEncoder encoder = createEncoder();
    const Buffer results = encode(encoder, pipeline, group, count);
    submit(encoder);
    return read(results);
  }

  // Its f(i) is the first texel of element i.
  ComputePipeline textureReader(WGPUBindGroupLayout layout) const {
    return kernel(R"(@group(0) @binding(0) var textures: binding_array<texture_2d<u32>>;
                     fn f(i: u32) -> u32 { return textureLoad(textures[i], vec2(0), 0).x; })",
                  layout);
  }

  // Clears a texture in a pass that has nothing else but these groups set.
  static void clear(WGPUCommandEncoder encoder, WGPUTextureView target, double value,
                    WGPUStoreOp storeOp = WGPUStoreOp_Store,
                    const std::vector<WGPUBindGroup>& groups = {}) {
    WGPURenderPassColorAttachment attachment = cleared(target, {value});
    attachment.storeOp = storeOp;
    const RenderPassEncoder pass = beginRenderPass(encoder, {attachment});
    for (uint32_t i = 0; i < groups.size(); ++i) {
      wgpuRenderPassEncoderSetBindGroup(pass, i, groups[i], 0, nullptr);
    }
    wgpuRenderPassEncoderEnd(pass);
  }
};

}  // namespace skua::test
