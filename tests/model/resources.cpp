#include "model/resources.h"

#include <algorithm>
#include <cstring>

#include "base/enums.h"

namespace skua::test::model {
namespace {

constexpr WGPUTextureUsage kAnyFormat =
    WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding;
constexpr WGPUTextureUsage kRenderable = kAnyFormat | WGPUTextureUsage_RenderAttachment;
constexpr WGPUTextureUsage kStorable = kRenderable | WGPUTextureUsage_StorageBinding;

constexpr auto kColor = WGPUTextureAspect_All;
constexpr auto kDepth = WGPUTextureAspect_DepthOnly;
constexpr auto kUint = WGPUTextureSampleType_Uint;

// What the programs do with these formats has one right result on every GPU.
const Format kFormats[] = {
    {WGPUTextureFormat_R32Uint, kStorable, {{kColor, 4, kUint}}},
    {WGPUTextureFormat_RGBA8Unorm, kStorable, {{kColor, 4, WGPUTextureSampleType_Float}}},
    {WGPUTextureFormat_R8Uint, kAnyFormat, {{kColor, 1, kUint}}},
    {WGPUTextureFormat_RG32Uint, kAnyFormat, {{kColor, 8, kUint}}},
    {WGPUTextureFormat_Depth32Float,
     kRenderable,
     {{kDepth, 4, WGPUTextureSampleType_Depth, WGPUTextureUsage_CopySrc}}},
    {WGPUTextureFormat_Depth24PlusStencil8,
     kRenderable,
     {{kDepth, 4, WGPUTextureSampleType_Depth, WGPUTextureUsage_None},
      {WGPUTextureAspect_StencilOnly, 1, kUint}}},
};

// Their mip levels often have the same size, as attachments must. No side is 32, which would put
// the points of the grid on the edges of pixels.
constexpr WGPUExtent3D kTextureSizes[] = {{16, 16}, {16, 16}, {33, 33}, {8, 8}, {17, 9}, {5, 3}};

// Each flag of `choices`, but for one in `count`.
WGPUFlags allButOneIn(Random& random, uint32_t count, WGPUFlags choices) {
  WGPUFlags chosen = 0;
  for (WGPUFlags flag = 1; flag <= choices; flag <<= 1) {
    if ((choices & flag) && !random.oneIn(count)) chosen |= flag;
  }
  return chosen;
}

WGPUBufferUsage randomBufferUsage(Random& random) {
  if (random.oneIn(10)) return WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
  if (random.oneIn(10)) return WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc;
  WGPUBufferUsage usage =
      allButOneIn(random, 10, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
  usage |= allButOneIn(random, 2, WGPUBufferUsage_Vertex | WGPUBufferUsage_Uniform);
  if (random.oneIn(3)) {
    usage |= allButOneIn(random, 3, WGPUBufferUsage_Index | WGPUBufferUsage_Indirect);
  }
  if (random.oneIn(2)) {
    usage |= WGPUBufferUsage_Storage | allButOneIn(random, 2, WGPUBufferUsage_QueryResolve);
  }
  return usage ? usage : WGPUBufferUsage_CopySrc;
}

}  // namespace

uint32_t loadNumber(const uint8_t* place, uint32_t size) {
  uint32_t value = 0;
  std::memcpy(&value, place, size);
  return value;
}

void storeNumber(uint8_t* place, uint32_t value, uint32_t size) {
  std::memcpy(place, &value, size);
}

Bytes randomBytes(Random& random, size_t size) {
  Bytes bytes(size + 3);
  for (size_t i = 0; i < size; i += 4) storeNumber(&bytes[i], random.bits());
  bytes.resize(size);
  return bytes;
}

// ---- Buffers ----

uint32_t toCount(uint32_t index, uint32_t bits) {
  const bool endsRecord = index % 8 == 7;
  const bool isOdd = (bits >> 8) % 12 == 0;
  return endsRecord != isOdd ? 0 : 1 + bits % kLargestCount;
}

BufferShape randomBufferShape(Random& random) {
  // The two large sizes take more than one chunk of staging memory, and more than one piece.
  uint32_t size = random.among({4, 16, 64, 256, 260, 512, 1024, 1024, 2048, 4100, 12288, 40000});
  if (random.oneIn(30)) size = random.oneIn(8) ? 5 << 20 : 300 << 10;
  const WGPUBufferUsage usage = randomBufferUsage(random);
  const bool needsCounts = usage & (WGPUBufferUsage_Index | WGPUBufferUsage_Indirect);
  return {size, usage, needsCounts || random.oneIn(8)};
}

std::span<const uint8_t> scramble(Random& random, const Slice& slice) {
  for (uint32_t offset = 0; offset < slice.range.count; offset += 4) {
    const uint32_t bits = random.bits();
    const uint32_t index = (slice.range.first + offset) / 4;
    storeNumber(slice.data() + offset, slice.buffer->holdsCounts ? toCount(index, bits) : bits);
  }
  return {slice.data(), slice.range.count};
}

// ---- Textures ----

WGPUExtent3D TextureShape::sizeAt(uint32_t mip) const {
  const auto shrunk = [&](uint32_t side) { return std::max(side >> mip, 1U); };
  return {shrunk(size.width), shrunk(size.height),
          is3D ? shrunk(size.depthOrArrayLayers) : size.depthOrArrayLayers};
}

TextureShape randomTextureShape(Random& random) {
  const Format& format = random.among(kFormats);
  const bool isMultisampled = format.name == WGPUTextureFormat_RGBA8Unorm && random.oneIn(6);
  if (isMultisampled) {
    return {&format, WGPUTextureUsage_RenderAttachment, false, {kGridSize, kGridSize, 1}, 1, 4};
  }
  // The usage decides the layouts of the image, so it varies widely.
  TextureShape shape{.format = &format,
                     .usage = allButOneIn(random, 3, format.usages),
                     .is3D = format.isColor() && random.oneIn(4),
                     .size = random.among(kTextureSizes),
                     .mipCount = random.between(1, 3),
                     .sampleCount = 1};
  shape.size.depthOrArrayLayers = random.among({1, 1, 2, 3, 5});
  if (shape.size.width <= 8 && random.oneIn(4)) shape.size.depthOrArrayLayers = 12;
  if (!shape.usage || !random.oneIn(4)) shape.usage |= WGPUTextureUsage_CopySrc;
  return shape;
}

WGPUExtent3D Part::size() const {
  const WGPUExtent3D whole = texture->sizeAt(mips.first);
  return {whole.width, whole.height, layers.count};
}

std::span<uint8_t> Part::bytes() const { return {texel(0, 0), texel(0, 0, layers.count)}; }

uint8_t* Part::texel(uint32_t x, uint32_t y, uint32_t layer) const {
  const WGPUExtent3D extent = size();
  const size_t index = (size_t{layers.first + layer} * extent.height + y) * extent.width + x;
  return texture->levels[planeIndex][mips.first].data() + index * plane().texelBytes;
}

// ---- For the listing ----

std::string toText(const BufferShape& shape) {
  return format("{} bytes{}, {}", shape.size, shape.holdsCounts ? " of counts" : "",
                bufferUsageText(shape.usage));
}

std::string toText(const Slice& slice) { return format("{}[{}]", slice.buffer->name, slice.range); }

std::string toText(const TextureShape& shape) {
  return format("{} {} {}x{}x{}, {} mips, {} samples, {}", shape.is3D ? "3D" : "2D",
                shape.format->name, shape.size.width, shape.size.height,
                shape.size.depthOrArrayLayers, shape.mipCount, shape.sampleCount,
                textureUsageText(shape.usage));
}

std::string toText(const Part& part) {
  const bool hasTwoPlanes = part.texture->format->planes.size() == 2;
  const char* aspect = part.planeIndex == 0 ? "depth, " : "stencil, ";
  return format("{}[{}mips {}, layers {}]", part.texture->name, hasTwoPlanes ? aspect : "",
                part.mips, part.layers);
}

}  // namespace skua::test::model
