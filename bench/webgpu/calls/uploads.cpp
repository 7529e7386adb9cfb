// Getting data to the GPU: through the queue and through mappings.

#include <numeric>

#include "webgpu/gpu.h"

namespace bench {
namespace {

constexpr WGPUTextureUsage kUploadUsage =
    WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;

std::vector<uint32_t> countingWords(size_t count) {
  std::vector<uint32_t> words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

// The median time of writes to the queue, until the GPU has the data.
double medianUntilWritten(const Gpu& gpu, const std::function<void()>& write) {
  return medianUntilDone(gpu, [&] {
    write();
    wgpuQueueSubmit(gpu.queue(), 0, nullptr);
  });
}

void writeLargeBuffer() {
  constexpr size_t kBytes = size_t{64} << 20;
  const Gpu& gpu = Gpu::open();
  const Buffer target = gpu.storage(kBytes);
  std::vector<uint32_t> data = countingWords(kBytes / 4);
  const double seconds = medianUntilWritten(gpu, [&] {
    ++data.back();
    wgpuQueueWriteBuffer(gpu.queue(), target, 0, data.data(), kBytes);
  });
  check(gpu.read(target, data.size()) == data, "the large write is wrong");
  report(seconds * kMilli);
}

// Covers the first `tiles` tiles of a square texture with one writeTexture each.
double writeTiles(uint32_t side, uint32_t tileSide, uint32_t tiles) {
  const Gpu& gpu = Gpu::open();
  const WGPUExtent3D extent{side, side, 1};
  const Texture texture = gpu.texture(extent, WGPUTextureFormat_RGBA8Unorm, kUploadUsage);
  const WGPUExtent3D tile{tileSide, tileSide, 1};
  const size_t texels = size_t{tileSide} * tileSide;
  const auto originOf = [&](uint32_t i) {
    return WGPUOrigin3D{i * tileSide % side, i * tileSide / side * tileSide, 0};
  };
  std::vector<uint32_t> data = countingWords(texels * tiles);
  const double seconds = medianUntilWritten(gpu, [&] {
    const WGPUTexelCopyBufferLayout layout{0, tileSide * 4, tileSide};
    for (uint32_t i = 0; i < tiles; ++i) {
      const WGPUTexelCopyTextureInfo to = texelsOf(texture, originOf(i));
      ++data[i * texels];
      wgpuQueueWriteTexture(gpu.queue(), &to, &data[i * texels], texels * 4, &layout, &tile);
    }
  });
  std::vector<uint32_t> expected(size_t{side} * side);
  for (uint32_t row = 0; row < tiles * tileSide; ++row) {
    const WGPUOrigin3D origin = originOf(row / tileSide);
    std::copy_n(&data[size_t{row} * tileSide], tileSide,
                &expected[size_t{origin.y + row % tileSide} * side + origin.x]);
  }
  check(gpu.read(texture, extent) == expected, "the written texture is wrong");
  return seconds / tiles;
}

// Nothing is submitted between the write and the wait.
void waitAfterWrite() {
  constexpr uint32_t kWrites = 100;
  const Gpu& gpu = Gpu::open();
  const Buffer target = gpu.storage(sizeof(uint32_t));
  uint32_t value = 0;
  const double seconds = medianOf([&] {
    gpu.flush();
    return timed([&] {
      for (uint32_t i = 0; i < kWrites; ++i) {
        wgpuQueueWriteBuffer(gpu.queue(), target, 0, &++value, sizeof value);
        gpu.waitIdle();
      }
    });
  });
  check(gpu.read(target, 1)[0] == value, "the last write was lost");
  report(seconds * kMicro / kWrites);
}

const Case uploadCases[] = {
    {"large-write", writeLargeBuffer},
    {"large-texture-write", [] { report(writeTiles(4096, 4096, 1) * kMilli); }},
    {"atlas-writes", [] { report(writeTiles(2048, 32, 2'000) * kMicro); }},
    {"work-done-after-write", waitAfterWrite},
};

}  // namespace
}  // namespace bench
