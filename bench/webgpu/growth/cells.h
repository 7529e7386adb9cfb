// Numbered subresources, here called cells, each of which holds a number in its first texel. They
// are either separate textures or the layers and mip levels of one, so that a case can try both.

#pragma once

#include <vector>

#include "webgpu/gpu.h"

namespace bench {

enum class Spread { OneTexture, ManyTextures };

class Cells {
 public:
  // In one texture, cell i is mip level i % kLevels of layer i / kLevels.
  static constexpr uint32_t kLevels = 4;

  // The textures can be copied and sampled, and also have `usage`. Nothing has used them yet.
  Cells(const Gpu& gpu, uint32_t count, Spread spread, WGPUTextureUsage usage = 0);

  TextureView view(uint32_t cell) const;
  // An array view that starts at the cell.
  TextureView arrayView(uint32_t cell, uint32_t layers, uint32_t levels) const;
  uint32_t layers() const { return layers_; }

  // These three touch only the first texel, so the rest of a new cell must be cleared.
  void write(uint32_t cell, uint32_t value) const;
  void copy(WGPUCommandEncoder encoder, uint32_t cell, const Cells& destination) const;
  // Copies to the word of the buffer that has the cell's number.
  void copy(WGPUCommandEncoder encoder, uint32_t cell, WGPUBuffer destination) const;

  // Gives each cell its valueOf(), with as few calls as possible.
  void fill() const;
  // The first texel of each cell, or with an `x` of 1 the second.
  std::vector<uint32_t> read(uint32_t x = 0) const;

 private:
  WGPUTexelCopyTextureInfo place(uint32_t cell) const;
  TextureView createView(uint32_t cell, WGPUTextureViewDimension dimension, uint32_t layers,
                         uint32_t levels) const;
  // Calls visit(first) for each mip level of each texture. The level's layers are the cell `first`
  // and every `levels_`th after it.
  template <typename Visit>
  void forEachLevel(const Visit& visit) const;

  const Gpu& gpu_;
  uint32_t count_;
  uint32_t levels_;
  uint32_t layers_;
  std::vector<Texture> textures_;
};

}  // namespace bench
