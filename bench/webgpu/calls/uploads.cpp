// Getting data to the GPU: through the queue and through mappings.

#include <algorithm>
#include <bit>
#include <cstring>

#include "data.h"
#include "webgpu/gpu.h"

namespace bench {
namespace {

constexpr WGPUTextureUsage kUploadUsage =
    WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;

// The median time of writes to the queue, until the GPU has the data.
double medianUntilWritten(const Gpu& gpu, const std::function<void()>& write) {
  return medianUntilDone(gpu, [&] {
    write();
    wgpuQueueSubmit(gpu.queue(), 0, nullptr);
  });
}

// Fills a buffer with `writes` calls of writeBuffer.
double writeBuffer(size_t bytes, uint32_t writes) {
  const Gpu& gpu = Gpu::open();
  const Buffer target = gpu.storage(bytes * writes);
  std::vector<uint32_t> data = countingWords(bytes / 4 * writes);
  const double seconds = medianUntilWritten(gpu, [&] {
    for (size_t offset = 0; offset < bytes * writes; offset += bytes) {
      ++data[offset / 4];
      wgpuQueueWriteBuffer(gpu.queue(), target, offset, &data[offset / 4], bytes);
    }
  });
  check(gpu.read(target, data.size()) == data, "the written buffer is wrong");
  return seconds / writes;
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

// Makes `count` textures and writes every mip level of each, as loading an asset does.
double writeMipChains(uint32_t side, uint32_t count) {
  const Gpu& gpu = Gpu::open();
  const auto levels = static_cast<uint32_t>(std::bit_width(side));
  const std::vector<uint32_t> data = countingWords(size_t{side} * side + levels);
  std::vector<Texture> textures(count);
  const double seconds = medianUntilWritten(gpu, [&] {
    for (Texture& texture : textures) {
      texture = gpu.texture({side, side, 1}, WGPUTextureFormat_RGBA8Unorm, kUploadUsage, levels);
      for (uint32_t level = 0; level < levels; ++level) {
        const WGPUExtent3D size{side >> level, side >> level, 1};
        const WGPUTexelCopyTextureInfo to = texelsOf(texture, {}, level);
        const WGPUTexelCopyBufferLayout layout{0, size.width * 4, size.height};
        wgpuQueueWriteTexture(gpu.queue(), &to, &data[level],
                              size_t{layout.bytesPerRow} * size.height, &layout, &size);
      }
    }
  });
  for (uint32_t level = 0; level < levels; ++level) {
    const auto texels = gpu.read(textures.back(), {side >> level, side >> level, 1}, level);
    check(std::equal(texels.begin(), texels.end(), &data[level]), "a written mip level is wrong");
  }
  return seconds / count;
}

// Makes `count` buffers that are mapped at creation, in the place of as many old ones.
double createMapped(size_t bytes, uint32_t count) {
  const Gpu& gpu = Gpu::open();
  std::vector<uint32_t> data = countingWords(bytes / 4 * count);
  std::vector<Buffer> buffers(count);
  const double seconds = medianUntilWritten(gpu, [&] {
    for (size_t i = 0; i < count; ++i) {
      buffers[i] = gpu.mappedAtCreation(bytes, WGPUBufferUsage_Vertex);
      ++data[i * bytes / 4];
      std::memcpy(wgpuBufferGetMappedRange(buffers[i], 0, bytes), &data[i * bytes / 4], bytes);
      wgpuBufferUnmap(buffers[i]);
    }
  });
  check(gpu.read(buffers, bytes / 4) == data, "a buffer that was mapped at creation is wrong");
  return seconds / count;
}

// Maps a MapWrite buffer, fills it, and copies it to another buffer.
double uploadByMapping(size_t bytes, MappedAccess access) {
  const Gpu& gpu = Gpu::open();
  const Buffer staging = gpu.buffer(bytes, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
  const Buffer target = gpu.storage(bytes);
  std::vector<uint32_t> data = countingWords(bytes / 4);
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    ++data.back();
    gpu.map(staging, WGPUMapMode_Write, bytes);
    if (access == MappedAccess::Pointer) {
      std::memcpy(wgpuBufferGetMappedRange(staging, 0, bytes), data.data(), bytes);
    } else {
      wgpuBufferWriteMappedRange(staging, 0, data.data(), bytes);
    }
    wgpuBufferUnmap(staging);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, staging, 0, target, 0, bytes);
  });
  check(gpu.read(target, data.size()) == data, "the uploaded buffer is wrong");
  return seconds;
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
    {"medium-writes", [] { report(writeBuffer(64 << 10, 100) * kMicro); }},
    {"megabyte-write", [] { report(writeBuffer(1 << 20, 1) * kMicro); }},
    {"large-write", [] { report(writeBuffer(largeBytes(), 1) * kMilli); }},
    {"atlas-writes", [] { report(writeTiles(2048, 32, 2'000) * kMicro); }},
    {"medium-texture-write", [] { report(writeTiles(1000, 1000, 1) * kMicro); }},
    {"large-texture-write", [] { report(writeTiles(largeSide(), largeSide(), 1) * kMilli); }},
    {"mip-writes", [] { report(writeMipChains(64, 100) * kMicro); }},
    {"mip-writes-large", [] { report(writeMipChains(2048, 1) * kMilli); }},
    {"mapped-creations", [] { report(createMapped(1024, 500) * kNano); }},
    {"mapped-creation-large", [] { report(createMapped(largeBytes(), 1) * kMilli); }},
    {"map-write", [] { report(uploadByMapping(256, MappedAccess::Pointer) * kMicro); }},
    {"map-write-medium", [] { report(uploadByMapping(1 << 20, MappedAccess::Copy) * kMicro); }},
    {"map-write-large",
     [] { report(uploadByMapping(largeBytes(), MappedAccess::Pointer) * kMilli); }},
    {"work-done-after-write", waitAfterWrite},
};

}  // namespace
}  // namespace bench
