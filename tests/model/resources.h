// The model's buffers, textures and query sets. Each has the handle of the real object, and the
// contents which that must have once everything submitted so far has run.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/random.h"
#include "support/handles.h"

namespace skua::test::model {

using Bytes = std::vector<uint8_t>;

// A little-endian number of one, two or four bytes.
uint32_t loadNumber(const uint8_t* place, uint32_t size = 4);
void storeNumber(uint8_t* place, uint32_t value, uint32_t size = 4);
Bytes randomBytes(Random& random, size_t size);

// Commands, bind groups and bundles may go on using a resource that the program has released.
struct Resource {
  std::string name;
  bool isDestroyed = false;
  bool isReleased = false;
};
using ResourcePtr = std::shared_ptr<Resource>;

// ---- Buffers ----

// Nobody knows what a buffer will hold when a command is recorded, since the order of submission is
// chosen later. So indices and indirect arguments come only from buffers of counts, whose every
// word is at most kLargestCount at all times. Each step that writes to a buffer keeps to that.
constexpr uint32_t kLargestCount = 5;
// Counts come in records, whose last word is mostly 0, so that it can be a draw's firstInstance.
constexpr uint32_t kRecordBytes = 32;

// Makes a count for the word at `index` from random bits.
uint32_t toCount(uint32_t index, uint32_t bits);

struct BufferShape {
  uint32_t size;
  WGPUBufferUsage usage;
  bool holdsCounts;

  bool has(WGPUBufferUsage wanted) const { return (usage & wanted) == wanted; }
};

BufferShape randomBufferShape(Random& random);

struct Mapping {
  Range range;
  std::optional<WGPUFuture> future;  // A mapping at creation has none.
};

struct BufferModel : Resource, BufferShape {
  Buffer handle;
  Bytes bytes;
  std::optional<Mapping> mapping;
  Range latestRange;  // The one that a step chose last.
};
using BufferPtr = std::shared_ptr<BufferModel>;

struct Slice {
  BufferPtr buffer;
  Range range;

  uint8_t* data() const { return buffer->bytes.data() + range.first; }
  uint32_t word(uint32_t index) const { return loadNumber(data() + size_t{4} * index); }
};

// Puts random words or counts in the model of a slice, and returns them.
std::span<const uint8_t> scramble(Random& random, const Slice& slice);

// ---- Textures ----

// One aspect of a format. The model holds any depth as a float, and always a multiple of 1/256.
struct Plane {
  WGPUTextureAspect aspect;
  uint32_t texelBytes;
  WGPUTextureSampleType sampleType;
  WGPUTextureUsage linearCopies = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
};

struct Format {
  WGPUTextureFormat name;
  WGPUTextureUsage usages;
  std::vector<Plane> planes;

  bool isColor() const { return planes[0].aspect == WGPUTextureAspect_All; }
};

// A draw's points lie on a grid of this many lines each way. A multisampled texture has just that
// size, so that each point covers all the samples of one pixel, and one value can stand for them.
constexpr uint32_t kGridSize = 16;

struct TextureShape {
  const Format* format;
  WGPUTextureUsage usage;
  bool is3D;
  WGPUExtent3D size;
  uint32_t mipCount;
  uint32_t sampleCount;

  bool has(WGPUTextureUsage wanted) const { return (usage & wanted) == wanted; }
  WGPUExtent3D sizeAt(uint32_t mip) const;
};

TextureShape randomTextureShape(Random& random);

struct TextureModel : Resource, TextureShape {
  Texture handle;
  std::vector<std::vector<Bytes>> levels;  // By plane and mip level, with no padding.
  uint32_t latestMip = 0;                  // These two are what a step chose last.
  uint32_t latestLayer = 0;
};
using TexturePtr = std::shared_ptr<TextureModel>;

// Whole layers of one plane of a texture. The slices of a 3D texture count as layers.
struct Part {
  TexturePtr texture;
  uint32_t planeIndex = 0;
  Range mips;
  Range layers;

  const Plane& plane() const { return texture->format->planes[planeIndex]; }
  // These two are of the first mip level, and count only the part's layers.
  WGPUExtent3D size() const;
  std::span<uint8_t> bytes() const;
  uint8_t* texel(uint32_t x, uint32_t y, uint32_t layer = 0) const;
};

// ---- Query sets ----

struct QuerySetModel : Resource {
  QuerySet handle;
  std::vector<bool> sawSamples;
};
using QuerySetPtr = std::shared_ptr<QuerySetModel>;

// ---- For the listing ----

std::string toText(const BufferShape& shape);
std::string toText(const Slice& slice);
std::string toText(const TextureShape& shape);
std::string toText(const Part& part);

}  // namespace skua::test::model
