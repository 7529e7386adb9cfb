// Copies in every direction, clears, and reading data back.

#include <optional>

#include "data.h"
#include "webgpu/gpu.h"

namespace bench {
namespace {

enum Kind { kBuffer, kTexture };

// A square of 4-byte words, in a texture or row by row in a buffer.
struct Square {
  Square(const Gpu& gpu, Kind kind, uint32_t width) : side(width), extent{side, side, 1} {
    if (kind == kBuffer) {
      buffer = gpu.storage(uint64_t{side} * side * 4);
    } else {
      texture = gpu.texture(
          extent, WGPUTextureFormat_RGBA8Unorm,
          WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst);
    }
  }
  Square(Buffer words, uint32_t width)
      : side(width), extent{side, side, 1}, buffer(std::move(words)) {}

  WGPUTexelCopyBufferInfo wordsAt(WGPUOrigin3D origin) const {
    return {{(uint64_t{origin.y} * side + origin.x) * 4, (side * 4 + 255) / 256 * 256, side},
            buffer};
  }
  void write(const Gpu& gpu, const std::vector<uint32_t>& words) const {
    if (buffer) return wgpuQueueWriteBuffer(gpu.queue(), buffer, 0, words.data(), words.size() * 4);
    const WGPUTexelCopyTextureInfo to = texelsOf(texture);
    const WGPUTexelCopyBufferLayout layout{0, side * 4, side};
    wgpuQueueWriteTexture(gpu.queue(), &to, words.data(), words.size() * 4, &layout, &extent);
  }
  std::vector<uint32_t> read(const Gpu& gpu) const {
    return buffer ? gpu.read(buffer, uint64_t{side} * side) : gpu.read(texture, extent);
  }

  uint32_t side;
  WGPUExtent3D extent;
  Buffer buffer;
  Texture texture;
};

// Copies a tile to the same place in `to`, or with no source clears it. Between buffers a tile is
// one row, or whole rows.
void copyTile(WGPUCommandEncoder encoder, const Square* from, const Square& to, WGPUOrigin3D origin,
              const WGPUExtent3D& tile) {
  const WGPUTexelCopyBufferInfo toWords = to.wordsAt(origin);
  const uint64_t offset = toWords.layout.offset;
  const uint64_t bytes = uint64_t{tile.width} * tile.height * 4;
  if (!from) return wgpuCommandEncoderClearBuffer(encoder, to.buffer, offset, bytes);
  const WGPUTexelCopyBufferInfo fromWords = from->wordsAt(origin);
  const WGPUTexelCopyTextureInfo fromTexels = texelsOf(from->texture, origin);
  const WGPUTexelCopyTextureInfo toTexels = texelsOf(to.texture, origin);
  if (from->buffer && to.buffer) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from->buffer, offset, to.buffer, offset, bytes);
  } else if (from->buffer) {
    wgpuCommandEncoderCopyBufferToTexture(encoder, &fromWords, &toTexels, &tile);
  } else if (to.buffer) {
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &fromTexels, &toWords, &tile);
  } else {
    wgpuCommandEncoderCopyTextureToTexture(encoder, &fromTexels, &toTexels, &tile);
  }
}

// Copies `count` tiles, with a gap of one tile after each. With no `source` it clears them.
double copyTiles(std::optional<Kind> source, Kind destination, uint32_t side, WGPUExtent3D tile,
                 uint32_t count) {
  const Gpu& gpu = Gpu::open();
  const std::vector<uint32_t> data = countingWords(size_t{side} * side);
  std::vector<uint32_t> expected(data.size(), ~0u);
  std::optional<Square> from;
  if (source) from.emplace(gpu, *source, side).write(gpu, data);
  const Square to(gpu, destination, side);
  to.write(gpu, expected);
  std::vector<WGPUOrigin3D> origins;
  for (uint32_t x = 0; origins.size() < count; x += 2 * tile.width) {
    origins.push_back({x % side, x / side * tile.height, 0});
  }
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (const WGPUOrigin3D& origin : origins)
      copyTile(encoder, from ? &*from : nullptr, to, origin, tile);
  });
  for (const WGPUOrigin3D& origin : origins) {
    for (size_t y = origin.y; y < origin.y + tile.height; ++y) {
      for (size_t i = y * side + origin.x; i < y * side + origin.x + tile.width; ++i) {
        expected[i] = source ? data[i] : 0;
      }
    }
  }
  check(to.read(gpu) == expected, "the destination is wrong");
  return seconds / count;
}

// 1,000 copies of 1 KiB.
void copySmall(std::optional<Kind> source, Kind destination) {
  const bool isLinear = source != kTexture && destination == kBuffer;
  const WGPUExtent3D tile = isLinear ? WGPUExtent3D{256, 1, 1} : WGPUExtent3D{16, 16, 1};
  report(copyTiles(source, destination, 1024, tile, 1'000) * kNano);
}

void copyLarge(std::optional<Kind> source, Kind destination) {
  report(copyTiles(source, destination, largeSide(), {largeSide(), largeSide(), 1}, 1) * kMicro);
}

// Copy i goes from buffer i to buffer i + `distance`, so with a distance of 1 each needs the last.
void copyAmongBuffers(uint32_t distance) {
  constexpr uint32_t kCopies = 500;
  constexpr uint32_t kWords = 64;
  const Gpu& gpu = Gpu::open();
  const std::vector<uint32_t> data = countingWords(kWords);
  std::vector<Buffer> buffers;
  for (uint32_t i = 0; i < kCopies + distance; ++i) {
    buffers.push_back(gpu.storage(uint64_t{kWords} * 4));
    if (i < distance)
      wgpuQueueWriteBuffer(gpu.queue(), buffers[i], 0, data.data(), data.size() * 4);
  }
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 0; i < kCopies; ++i) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, buffers[i], 0, buffers[i + distance], 0,
                                           data.size() * 4);
    }
  });
  const std::vector<uint32_t> words = gpu.read(buffers, kWords);
  for (size_t i = 0; i < words.size(); ++i) check(words[i] == data[i % kWords], "a copy is wrong");
  report(seconds * kNano / kCopies);
}

// Copies a square to a MapRead buffer, maps that, and copies the words into the program's memory.
double readBack(Kind kind, uint32_t side, MappedAccess access) {
  const Gpu& gpu = Gpu::open();
  const std::vector<uint32_t> data = countingWords(size_t{side} * side);
  const size_t bytes = data.size() * 4;
  const Square from(gpu, kind, side);
  from.write(gpu, data);
  const Square staging(gpu.buffer(bytes, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst), side);
  std::vector<uint32_t> words(data.size());
  const double seconds = medianOf([&] {
    return timed([&] {
      gpu.run(
          [&](WGPUCommandEncoder encoder) { copyTile(encoder, &from, staging, {}, from.extent); });
      if (access == MappedAccess::Pointer) return gpu.readMapped(staging.buffer, words);
      gpu.map(staging.buffer, WGPUMapMode_Read, bytes);
      wgpuBufferReadMappedRange(staging.buffer, 0, words.data(), bytes);
      wgpuBufferUnmap(staging.buffer);
    });
  });
  check(words == data, "the data read back is wrong");
  return seconds;
}

const Case copyCases[] = {
    {"buffer-copies", [] { copySmall(kBuffer, kBuffer); }},
    {"buffer-copies-apart", [] { copyAmongBuffers(500); }},
    {"buffer-copies-chained", [] { copyAmongBuffers(1); }},
    {"buffer-copy-large", [] { copyLarge(kBuffer, kBuffer); }},
    {"to-texture-copies", [] { copySmall(kBuffer, kTexture); }},
    {"to-texture-copy-large", [] { copyLarge(kBuffer, kTexture); }},
    {"from-texture-copies", [] { copySmall(kTexture, kBuffer); }},
    {"from-texture-copy-large", [] { copyLarge(kTexture, kBuffer); }},
    {"texture-copies", [] { copySmall(kTexture, kTexture); }},
    {"texture-copy-large", [] { copyLarge(kTexture, kTexture); }},
    {"clears", [] { copySmall(std::nullopt, kBuffer); }},
    {"clear-large", [] { copyLarge(std::nullopt, kBuffer); }},
    {"read", [] { report(readBack(kBuffer, 8, MappedAccess::Pointer) * kMicro); }},
    {"read-medium", [] { report(readBack(kBuffer, 512, MappedAccess::Copy) * kMicro); }},
    {"read-large", [] { report(readBack(kBuffer, largeSide(), MappedAccess::Pointer) * kMilli); }},
    {"read-texel", [] { report(readBack(kTexture, 1, MappedAccess::Pointer) * kMicro); }},
    {"read-texture-large",
     [] { report(readBack(kTexture, largeSide(), MappedAccess::Pointer) * kMilli); }},
};

}  // namespace
}  // namespace bench
