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

}  // namespace
}  // namespace skua::test
