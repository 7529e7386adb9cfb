// The rules and the geometry of texel copies, which encoders and writeTexture share (WebGPU, "Texel
// Copies", whose algorithms are named below).

#pragma once

#include "resources/texture.h"

namespace skua {

// The part of a texture that a copy reads or writes.
struct TextureRegion {
  Texture* texture = nullptr;
  // Only the members that describe the image are filled in. The extent is cut to the mip level's
  // size in texels, as Vulkan wants.
  VkBufferImageCopy copy{};
  bool coversSubresources = false;  // It has every texel of the subresources that it touches.
};

// How the texels of a copy lie in linear memory, in bytes and in rows of blocks.
struct LinearLayout {
  uint64_t offset;
  uint32_t bytesPerRow;
  uint32_t rowsPerImage;
  uint32_t rowBytes;  // What a row of the copy takes of `bytesPerRow`.
  uint32_t rowCount;  // What an image of it takes of `rowsPerImage`.
  uint64_t size = 0;  // From `offset` to the end of the last row.
};

inline bool isEmpty(const WGPUExtent3D& size) {
  return size.width == 0 || size.height == 0 || size.depthOrArrayLayers == 0;
}

inline Subresources subresourcesOf(const VkBufferImageCopy& copy) {
  const auto& [aspects, level, baseLayer, layerCount] = copy.imageSubresource;
  return {aspects, level, 1, baseLayer, layerCount};
}

inline VkRect2D areaOf(const VkBufferImageCopy& copy) {
  return {{copy.imageOffset.x, copy.imageOffset.y},
          {copy.imageExtent.width, copy.imageExtent.height}};
}

// The bytes of texel data that a copy moves.
uint64_t bytesOfCopy(const Texture& texture, const VkBufferImageCopy& copy);

// The specification's "validating GPUTexelCopyTextureInfo", and that the texture has `usage`.
Result<TextureRegion> validateRegion(const Device& device, const WGPUTexelCopyTextureInfo& info,
                                     const WGPUExtent3D& size, WGPUTextureUsage usage);

// The rest of "validating texture buffer copy". With `inBuffer` it applies the alignment rules, and
// fills in the members of the region's copy that describe the buffer.
Result<LinearLayout> validateLinearCopy(TextureRegion& region, WGPUTextureUsage usage,
                                        const WGPUTexelCopyBufferLayout& layout, uint64_t dataSize,
                                        const WGPUExtent3D& size, bool inBuffer);

// The rules that copyTextureToTexture has beyond those of each side.
Result<> validateTextureCopy(const TextureRegion& source, const TextureRegion& destination);

}  // namespace skua
