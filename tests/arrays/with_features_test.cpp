// Binding arrays together with Skua's other features.

#include "fixture.h"

namespace skua::test {
namespace {

class ArraysWith : public Arrays {
 protected:
  bool has(WGPUFeatureName feature) const { return wgpuDeviceHasFeature(device, feature); }
};

TEST_F(ArraysWith, AMapSeesWhatAShaderWroteToAnElementAndHoldsOffSubmits) {
  if (!has(WGPUFeatureName_SkuaExtendedMapUsages)) GTEST_SKIP() << "storage cannot be mapped";
  const ComputePipeline pipeline = kernel(R"(
    @group(0) @binding(0) var<storage, read_write> words: binding_array<u32, 2>;
    fn f(i: u32) -> u32 { words[i] += 10 + i; return 0; })");
  const Buffer buffer = createBuffer(4, WGPUBufferUsage_Storage | WGPUBufferUsage_MapRead);
  const BindGroup group = groupOf(layoutOf(pipeline), {{0, Ranges{{}, whole(buffer)}}});
  const CommandEncoder encoder = createEncoder();
  encode(encoder, pipeline, group, 2);
  const CommandBuffer commands = finishReusable(encoder);
  for (const uint32_t sum : {11, 22}) {
    submit(commands);
    map(buffer, WGPUMapMode_Read);
    EXPECT_EQ(*static_cast<const uint32_t*>(wgpuBufferGetConstMappedRange(buffer, 0, 4)), sum);
    EXPECT_INVALID("is mapped", submit(commands));
    wgpuBufferUnmap(buffer);
  }
}

TEST_F(ArraysWith, TextureAtomicsReachEachElement) {
  if (!has(WGPUFeatureName_SkuaTextureAtomic)) GTEST_SKIP() << "there are no texture atomics";
  const ComputePipeline pipeline = kernel(R"(
    alias Image = texture_storage_2d<r32uint, atomic>;
    @group(0) @binding(0) var images: binding_array<Image, 3>;
    fn add(image: Image, value: u32) { textureAtomicAdd(image, vec2(0), value); }
    fn f(i: u32) -> u32 { add(images[i % 3], i + 1); return 0; })");
  const Textures images = {texel(100), {}, texel()};
  run(pipeline, groupOf(layoutOf(pipeline), {{0, images}}), 6);
  EXPECT_EQ(as<uint32_t>(readTexture(images[0])), Words{105});
  EXPECT_EQ(as<uint32_t>(readTexture(images[2])), Words{9});
}

TEST_F(ArraysWith, VolatileElementsHoldWideAtomics) {
  if (!has(WGPUFeatureName_SkuaVolatileStorage) ||
      !has(WGPUFeatureName_SkuaShaderInt64AtomicAllOps)) {
    GTEST_SKIP() << "there is no volatile storage, or there are no 64-bit atomics";
  }
  const ComputePipeline pipeline = kernel(R"(
    struct Tally { sum: atomic<u64>, number: u64 }
    @group(0) @binding(0) @volatile var<storage, read_write> tallies: binding_array<Tally, 2>;
    fn f(i: u32) -> u32 {
      atomicAdd(&tallies[i % 2].sum, u64(i) << 32);
      if i < 2 { tallies[i].number = u64(i + 7); }
      return 0;
    })");
  const Buffer even = createBuffer(16);
  const Buffer odd = createBuffer(16);
  run(pipeline, groupOf(layoutOf(pipeline), {{0, Ranges{whole(even), whole(odd)}}}), 4);
  EXPECT_EQ(read(even), (Words{0, 2, 7, 0}));
  EXPECT_EQ(read(odd), (Words{0, 4, 8, 0}));
}

TEST_F(ArraysWith, EachViewOfAPassChoosesItsOwnElementsAndNoLayerMayBeAmongThem) {
  if (!has(WGPUFeatureName_SkuaMultiview)) GTEST_SKIP() << "there is no multiview";
  const RenderPipeline pipeline =
      renderPipeline(R"(
    @group(0) @binding(0) var textures: binding_array<texture_2d<u32>, 3>;
    @group(0) @binding(1) var<storage> hundreds: binding_array<u32, 3>;
    struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) base: u32 }
    @vertex fn place(@builtin(vertex_index) i: u32, @builtin(view_index) view: u32) -> Corner {
      return Corner(vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1), hundreds[2 - view]);
    }
    @fragment fn paint(corner: Corner, @builtin(view_index) view: u32) -> @location(0) u32 {
      return corner.base + textureLoad(textures[view], vec2(0), 0).x;
    })",
                     {.targets = {{.format = kUint, .writeMask = WGPUColorWriteMask_All}}});
  const Texture target = createTexture({1, 1, 4}, kUint, kTarget | WGPUTextureUsage_TextureBinding);
  writeTexture(target, Words{5, 6, 7, 8}.data());
  const auto layers = [&](uint32_t first, uint32_t count) -> TextureView {
    WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    desc.dimension = count == 1 ? WGPUTextureViewDimension_2D : WGPUTextureViewDimension_2DArray;
    desc.baseArrayLayer = first;
    desc.arrayLayerCount = count;
    return wgpuTextureCreateView(target, &desc);
  };
  const Buffer a = bufferWith({100});
  const Buffer b = bufferWith({200});
  const Buffer c = bufferWith({300});
  const BindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0);
  const auto groupWith = [&](const TextureView& last) {
    Entry textures(0, Textures{texel(1), texel(2)});
    textures.views.push_back(last);
    return groupOf(layout, {textures, {1, Ranges{whole(a), whole(b), whole(c)}}});
  };
  // It draws to the first three layers.
  const auto draw = [&](WGPUCommandEncoder encoder, const BindGroup& group, uint32_t mask,
                        WGPUStoreOp storeOp = WGPUStoreOp_Store) {
    const TextureView view = layers(0, 3);
    WGPURenderPassColorAttachment color = cleared(view);
    color.storeOp = storeOp;
    WGPUSkuaMultiviewState state{{nullptr, WGPUSType_SkuaMultiviewState}, mask};
    const WGPURenderPassDescriptor desc{&state.chain, {}, 1, &color};
    const RenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
  };
  const auto drawAlone = [&](const BindGroup& group, uint32_t mask) {
    const CommandEncoder encoder = createEncoder();
    draw(encoder, group, mask);
    submit(encoder);
  };

  const BindGroup group = groupWith(layers(3, 1));
  drawAlone(group, 0b101);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), (Words{301, 6, 108, 8}));
  drawAlone(group, 0b111);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), (Words{301, 202, 108, 8}));
  EXPECT_INVALID("mip level 0, layer 2", drawAlone(groupWith(layers(2, 1)), 0b111));

  // A later use of an array sees zero in just the layers that the views have discarded.
  const BindGroupLayout ofLayers = layoutOf({sampled(0, 3)});
  const BindGroup all =
      groupOf(ofLayers, {{0, layers(0, 1)}, {1, layers(1, 1)}, {2, layers(2, 1)}});
  const CommandEncoder encoder = createEncoder();
  draw(encoder, group, 0b101, WGPUStoreOp_Discard);
  const Buffer results = encode(encoder, textureReader(ofLayers), all, 3);
  submit(encoder);
  EXPECT_EQ(read(results), (Words{0, 202, 0}));
}

}  // namespace
}  // namespace skua::test
