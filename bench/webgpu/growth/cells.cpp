#include "cells.h"

#include "trial.h"

namespace bench {
namespace {

constexpr WGPUExtent3D kTexel{1, 1, 1};
constexpr uint32_t kRowBytes = 256;  // The least that a copy of several layers to a buffer allows.
constexpr uint32_t kRowWords = kRowBytes / 4;

}  // namespace

Cells::Cells(const Gpu& gpu, uint32_t count, Spread spread, WGPUTextureUsage usage)
    : gpu_(gpu),
      count_(count),
      levels_(spread == Spread::OneTexture ? kLevels : 1),
      layers_(spread == Spread::OneTexture ? (count + kLevels - 1) / kLevels : 1) {
  usage |= WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding;
  const uint32_t side = 1U << levels_;  // The smallest level has 2 × 2 texels.
  for (uint32_t cell = 0; cell < count; cell += levels_ * layers_) {
    textures_.push_back(
        gpu.texture({side, side, layers_}, WGPUTextureFormat_R32Uint, usage, levels_));
  }
  gpu.checkErrors();
}

WGPUTexelCopyTextureInfo Cells::place(uint32_t cell) const {
  return {.texture = textures_[cell / levels_ / layers_],
          .mipLevel = cell % levels_,
          .origin = {0, 0, cell / levels_ % layers_},
          .aspect = WGPUTextureAspect_All};
}

TextureView Cells::createView(uint32_t cell, WGPUTextureViewDimension dimension, uint32_t layers,
                              uint32_t levels) const {
  const WGPUTexelCopyTextureInfo first = place(cell);
  const WGPUTextureViewDescriptor descriptor{.dimension = dimension,
                                             .baseMipLevel = first.mipLevel,
                                             .mipLevelCount = levels,
                                             .baseArrayLayer = first.origin.z,
                                             .arrayLayerCount = layers,
                                             .aspect = WGPUTextureAspect_All};
  return wgpuTextureCreateView(first.texture, &descriptor);
}

TextureView Cells::view(uint32_t cell) const {
  return createView(cell, WGPUTextureViewDimension_2D, 1, 1);
}

TextureView Cells::arrayView(uint32_t cell, uint32_t layers, uint32_t levels) const {
  return createView(cell, WGPUTextureViewDimension_2DArray, layers, levels);
}

void Cells::write(uint32_t cell, uint32_t value) const {
  const WGPUTexelCopyTextureInfo to = place(cell);
  const WGPUTexelCopyBufferLayout layout{0, sizeof value, 1};
  wgpuQueueWriteTexture(gpu_.queue(), &to, &value, sizeof value, &layout, &kTexel);
}

void Cells::copy(WGPUCommandEncoder encoder, uint32_t cell, const Cells& destination) const {
  const WGPUTexelCopyTextureInfo from = place(cell);
  const WGPUTexelCopyTextureInfo to = destination.place(cell);
  wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &kTexel);
}

void Cells::copy(WGPUCommandEncoder encoder, uint32_t cell, WGPUBuffer destination) const {
  const WGPUTexelCopyTextureInfo from = place(cell);
  const WGPUTexelCopyBufferInfo to{{uint64_t{cell} * 4, kRowBytes, 1}, destination};
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &kTexel);
}

template <typename Visit>
void Cells::forEachLevel(const Visit& visit) const {
  for (uint32_t texture = 0; texture < textures_.size(); ++texture) {
    for (uint32_t level = 0; level < levels_; ++level) visit(texture * levels_ * layers_ + level);
  }
}

void Cells::fill() const {
  forEachLevel([&](uint32_t first) {
    const WGPUTexelCopyTextureInfo to = place(first);
    const uint32_t side = 1U << (levels_ - to.mipLevel);
    std::vector<uint32_t> texels;
    for (uint32_t layer = 0; layer < layers_; ++layer) {
      texels.insert(texels.end(), size_t{side} * side, valueOf(first + layer * levels_));
    }
    const WGPUTexelCopyBufferLayout layout{0, side * 4, side};
    const WGPUExtent3D size{side, side, layers_};
    wgpuQueueWriteTexture(gpu_.queue(), &to, texels.data(), texels.size() * 4, &layout, &size);
  });
}

std::vector<uint32_t> Cells::read(uint32_t x) const {
  // Cell i goes to the start of row i.
  const uint64_t rows = textures_.size() * levels_ * layers_;
  const Buffer copy = gpu_.storage(rows * kRowBytes);
  gpu_.submit(gpu_.record([&](WGPUCommandEncoder encoder) {
    forEachLevel([&](uint32_t first) {
      WGPUTexelCopyTextureInfo from = place(first);
      from.origin.x = x;
      const WGPUTexelCopyBufferInfo to{{uint64_t{first} * kRowBytes, kRowBytes, levels_}, copy};
      const WGPUExtent3D size{1, 1, layers_};
      wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
    });
  }));
  const std::vector<uint32_t> words = gpu_.read(copy, rows * kRowWords);
  std::vector<uint32_t> values(count_);
  for (size_t cell = 0; cell < count_; ++cell) values[cell] = words[cell * kRowWords];
  return values;
}

}  // namespace bench
