// Valid input at the very edge of what Vulkan allows.

#include "api/objects.h"

namespace skua::test {
namespace {

class Extremes : public AllFeaturesObjectTest {
 protected:
  Extremes() { wgpuDeviceGetLimits(device, &limits); }

  WGPULimits limits = WGPU_LIMITS_INIT;
};

TEST_F(Extremes, ABindingOfThreeGiBOrAsMuchAsTheDriverAllowsIsWhole) {
  const uint64_t size = std::min(3072 * kMiB, limits.maxStorageBufferBindingSize);
  std::printf("binding %llu MiB\n", static_cast<unsigned long long>(size / kMiB));
  const Buffer large = createBuffer(size);
  write(large, size - 4, {7});
  const Buffer seen = createBuffer(8);
  runCompute(R"(
    @group(0) @binding(0) var<storage> large: array<u32>;
    @group(0) @binding(1) var<storage, read_write> seen: vec2u;
    @compute @workgroup_size(1) fn main() {
      seen = vec2(arrayLength(&large), large[arrayLength(&large) - 1]);
    })",
             {large, seen});
  EXPECT_EQ(read(seen), (Words{static_cast<uint32_t>(size / 4), 7}));
}

// Vulkan's rows are less than 2 GiB apart.
TEST_F(Extremes, RowsOfACopyMayBeTwoGiBApartOrAsFarAsTheDriverAllows) {
  const auto stride =
      static_cast<uint32_t>(limits.maxBufferSize > 2049 * kMiB ? 2048 * kMiB : 16 * kMiB);
  std::printf("rows %llu MiB apart\n", static_cast<unsigned long long>(stride / kMiB));
  const Buffer buffer = createBuffer(uint64_t{stride} + 4);
  write(buffer, 0, {1});
  write(buffer, stride, {2});
  for (const WGPUExtent3D size : {WGPUExtent3D{1, 2, 1}, WGPUExtent3D{1, 1, 2}}) {
    const Texture texture = createTexture(size);
    const WGPUTexelCopyBufferInfo source{{0, stride, size.height}, buffer};
    const WGPUTexelCopyTextureInfo destination{texture};
    encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToTexture(encoder, &source, &destination, &size);
    submit(encoder);
    EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{1, 2}));
  }
}

// The shape in which the conformance suite finds NVIDIA's driver copying the middle layers wrongly.
TEST_F(Extremes, ACopyOfManyLayersOfWideTexelsIsExact) {
  constexpr ptrdiff_t kLayerWords = ptrdiff_t{31} * 32 * 2;
  const Texture from = createTexture({31, 32, 33}, WGPUTextureFormat_RG32Uint, kCopyable);
  const Texture to = createTexture({31, 32, 33}, WGPUTextureFormat_RG32Uint, kCopyable);
  Words words = sequence(33 * kLayerWords, 1);
  writeTexture(from, words.data(), {.blockBytes = 8});
  const WGPUTexelCopyTextureInfo source{from, 0, {0, 0, 1}};
  const WGPUTexelCopyTextureInfo destination{to, 0, {0, 0, 1}};
  const WGPUExtent3D size{31, 32, 29};
  encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToTexture(encoder, &source, &destination, &size);
  submit(encoder);
  std::fill_n(words.begin(), kLayerWords, 0);
  std::fill(words.begin() + 30 * kLayerWords, words.end(), 0);
  EXPECT_EQ(as<uint32_t>(readTexture(to, {.blockBytes = 8})), words);
}

TEST_F(Extremes, AnEmptyViewportAtTheLastPositionDrawsNothing) {
  const float last = 2 * static_cast<float>(limits.maxTextureDimension2D) - 1;
  begin();
  wgpuRenderPassEncoderSetViewport(pass, last, last, 0, 0, 0, 1);
  wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(kPaintWhite));
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  end();
  EXPECT_EQ(pixels(), Words(4, 0));
}

}  // namespace
}  // namespace skua::test
