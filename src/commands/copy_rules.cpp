#include "commands/copy_rules.h"

namespace skua {
namespace {

// The specification's "validating texture copy range", and the rule for textures that can only be
// copied entire, from "validating GPUTexelCopyTextureInfo".
Result<> validateExtent(const Texture& texture, const WGPUTexelCopyTextureInfo& info,
                        const WGPUExtent3D& size) {
  const vk::Format& format = texture.format();
  const WGPUExtent3D level = texture.physicalSize(info.mipLevel);
  const auto [x, y, z] = info.origin;
  REQUIRE(fitsIn(x, size.width, level.width) && fitsIn(y, size.height, level.height) &&
              fitsIn(z, size.depthOrArrayLayers, level.depthOrArrayLayers),
          "a copy of {} at ({}, {}, {}) does not fit in mip level {} of {}, which is {}", size, x,
          y, z, info.mipLevel, texture, level);
  REQUIRE(x % format.blockWidth == 0 && y % format.blockHeight == 0 &&
              size.width % format.blockWidth == 0 && size.height % format.blockHeight == 0,
          "a copy of {} at ({}, {}, {}) splits the {}x{} blocks of {}", size, x, y, z,
          format.blockWidth, format.blockHeight, texture);
  REQUIRE((format.isColor() && texture.sampleCount() == 1) ||
              (size.width == level.width && size.height == level.height),
          "the copy is {}, but must cover all {}x{} texels of {}, which has depth, stencil or "
          "several samples",
          size, level.width, level.height, texture);
  return {};
}

// The specification's "validating linear texture data".
Result<LinearLayout> validateLinearData(const WGPUTexelCopyBufferLayout& layout, uint64_t dataSize,
                                        const vk::Format& format, uint32_t blockBytes,
                                        const WGPUExtent3D& size, bool inBuffer) {
  const uint32_t rowBytes = size.width / format.blockWidth * blockBytes;
  const uint32_t rowCount = size.height / format.blockHeight;
  const uint32_t images = size.depthOrArrayLayers;
  const bool hasBytesPerRow = layout.bytesPerRow != WGPU_COPY_STRIDE_UNDEFINED;
  const bool hasRowsPerImage = layout.rowsPerImage != WGPU_COPY_STRIDE_UNDEFINED;
  REQUIRE(hasBytesPerRow || (rowCount <= 1 && images <= 1), "a copy of {} needs bytesPerRow", size);
  REQUIRE(hasRowsPerImage || images <= 1, "a copy of {} needs rowsPerImage", size);
  REQUIRE(layout.bytesPerRow >= rowBytes, "bytesPerRow is {}, but a row of the copy takes {}",
          layout.bytesPerRow, rowBytes);
  REQUIRE(layout.rowsPerImage >= rowCount, "rowsPerImage is {}, but the copy has {} rows",
          layout.rowsPerImage, rowCount);

  LinearLayout linear{layout.offset, hasBytesPerRow ? layout.bytesPerRow : rowBytes,
                      hasRowsPerImage ? layout.rowsPerImage : rowCount, rowBytes, rowCount};
  uint64_t required = 0;
  if (images > 0) {
    required = saturatingMultiply(uint64_t{linear.bytesPerRow} * linear.rowsPerImage, images - 1);
    if (rowCount > 0) {
      required = saturatingAdd(required, uint64_t{linear.bytesPerRow} * (rowCount - 1) + rowBytes);
    }
  }
  REQUIRE(required != UINT64_MAX && fitsIn(layout.offset, required, dataSize),
          "the copy takes {} bytes from offset {}, but there are only {} in all, so the {} is too "
          "small: the copy has {} rows of {} bytes, which start {} apart, in each of {} images",
          required, layout.offset, dataSize, inBuffer ? "buffer" : "data", rowCount, rowBytes,
          linear.bytesPerRow, images);
  linear.size = required;
  return linear;
}

}  // namespace

uint64_t bytesOfCopy(const Texture& texture, const VkBufferImageCopy& copy) {
  const vk::Format& format = texture.format();
  const VkImageAspectFlags aspects = copy.imageSubresource.aspectMask;
  const uint64_t ofAspect = std::has_single_bit(aspects) ? format.aspect(aspects).copyBytes : 0;
  const uint64_t blockBytes = ofAspect != 0 ? ofAspect : format.blockBytes;
  return blockBytes * divideRoundingUp(copy.imageExtent.width, format.blockWidth) *
         divideRoundingUp(copy.imageExtent.height, format.blockHeight) * copy.imageExtent.depth *
         copy.imageSubresource.layerCount;
}

Result<TextureRegion> validateRegion(const Device& device, const WGPUTexelCopyTextureInfo& info,
                                     const WGPUExtent3D& size, WGPUTextureUsage usage) {
  Texture* texture = fromApi(info.texture);
  TRY(validateUse(device, texture, "texture"));
  REQUIRE_KNOWN(info.aspect);
  TRY(validateUsage(*texture, texture->usage(), usage));
  REQUIRE(info.mipLevel < texture->mipLevelCount(), "mipLevel {} is not among the {} of {}",
          info.mipLevel, texture->mipLevelCount(), *texture);
  const VkImageAspectFlags aspects = texture->format().select(info.aspect);
  REQUIRE(aspects != 0, "aspect is {}, which the format {} of {} lacks", info.aspect,
          texture->formatName(), *texture);
  TRY(validateExtent(*texture, info, size));

  const WGPUExtent3D level = texture->logicalSize(info.mipLevel);
  const auto [x, y, z] = info.origin;
  const bool is3D = texture->is3D();
  const VkExtent3D extent{std::min(size.width, level.width - std::min(x, level.width)),
                          std::min(size.height, level.height - std::min(y, level.height)),
                          is3D ? size.depthOrArrayLayers : 1};
  const VkBufferImageCopy copy{.imageSubresource = {aspects, info.mipLevel, is3D ? 0 : z,
                                                    is3D ? 1 : size.depthOrArrayLayers},
                               .imageOffset = {static_cast<int32_t>(x), static_cast<int32_t>(y),
                                               static_cast<int32_t>(is3D ? z : 0)},
                               .imageExtent = extent};
  const bool covers = extent.width == level.width && extent.height == level.height &&
                      (!is3D || extent.depth == level.depthOrArrayLayers);
  return TextureRegion{texture, copy, covers};
}

Result<LinearLayout> validateLinearCopy(TextureRegion& region, WGPUTextureUsage usage,
                                        const WGPUTexelCopyBufferLayout& layout, uint64_t dataSize,
                                        const WGPUExtent3D& size, bool inBuffer) {
  const Texture& texture = *region.texture;
  const vk::Format& format = texture.format();
  const VkImageAspectFlags aspects = region.copy.imageSubresource.aspectMask;
  REQUIRE(texture.sampleCount() == 1,
          "{} is multisampled, with the sampleCount {}, so it cannot be copied to or from linear "
          "memory",
          texture, texture.sampleCount());
  REQUIRE(std::has_single_bit(aspects),
          "{} has depth and stencil; give the copy the aspect {} or {}", texture,
          WGPUTextureAspect_DepthOnly, WGPUTextureAspect_StencilOnly);
  const vk::Format::Aspect& aspect = format.aspect(aspects);
  const bool isSource = usage == WGPUTextureUsage_CopySrc;
  REQUIRE(isSource ? aspect.copySrc : aspect.copyDst,
          "the {} aspect of {}, whose format is {}, cannot be copied {} linear memory",
          aspects == VK_IMAGE_ASPECT_DEPTH_BIT ? "depth" : "stencil", texture, format.format,
          isSource ? "to" : "from");
  if (inBuffer) {
    const uint32_t alignment = format.isColor() ? aspect.copyBytes : 4;
    REQUIRE(layout.bytesPerRow == WGPU_COPY_STRIDE_UNDEFINED || layout.bytesPerRow % 256 == 0,
            "bytesPerRow {} is no multiple of 256; the next is {}", layout.bytesPerRow,
            roundUp(uint64_t{layout.bytesPerRow}, 256));
    REQUIRE(layout.offset % alignment == 0, "offset {} is no multiple of {}, which {} needs",
            layout.offset, alignment, format.format);
  }
  TRY_ASSIGN(const LinearLayout linear,
             validateLinearData(layout, dataSize, format, aspect.copyBytes, size, inBuffer));

  // A stride that is never stepped over may be anything, and so must not reach Vulkan.
  if (inBuffer) {
    region.copy.bufferOffset = linear.offset;
    if (linear.rowCount > 1 || size.depthOrArrayLayers > 1) {
      region.copy.bufferRowLength = linear.bytesPerRow / aspect.copyBytes * format.blockWidth;
    }
    if (size.depthOrArrayLayers > 1) {
      region.copy.bufferImageHeight = linear.rowsPerImage * format.blockHeight;
    }
  }
  return linear;
}

Result<> validateTextureCopy(const TextureRegion& source, const TextureRegion& destination) {
  const Texture& from = *source.texture;
  const Texture& to = *destination.texture;
  REQUIRE(from.sampleCount() == to.sampleCount(), "{} has the sampleCount {}, but {} has {}", from,
          from.sampleCount(), to, to.sampleCount());
  REQUIRE(from.formatName() == to.formatName() || from.format().srgbPair == to.formatName(),
          "{} has the format {}, which cannot be copied to the {} of {}", from, from.formatName(),
          to.formatName(), to);
  REQUIRE(source.copy.imageSubresource.aspectMask == from.format().aspects &&
              destination.copy.imageSubresource.aspectMask == to.format().aspects,
          "a copy between textures of the format {} must have all of its aspects",
          from.formatName());
  REQUIRE(&from != &to || !overlap(subresourcesOf(source.copy), subresourcesOf(destination.copy)),
          "the copy reads and writes the same subresource of {}", from);
  return {};
}

}  // namespace skua
