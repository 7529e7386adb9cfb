// The part of core.h that a layer's shared memory and fences need.

#include <algorithm>

#include "capi/entry.h"
#include "common/core.h"
#include "resources/buffer.h"
#include "resources/shared_fence.h"
#include "resources/texture.h"
#include "vulkan/enums.h"

namespace skua::core {
namespace {

// Of the formats that share a VkFormat, such as depth24plus and depth32float, the last is the one
// that says exactly what the image is.
Result<const vk::Format*> formatOf(const Device& device, VkFormat vkFormat) {
  const vk::Format* found = nullptr;
  for (const vk::Format& format : device.formats()) {
    found = format.enabled && format.vkFormat == vkFormat ? &format : found;
  }
  REQUIRE(found, "the image has the VkFormat {}, which is no texture format of this device",
          static_cast<uint32_t>(vkFormat));
  return found;
}

WGPUTextureUsage usageOf(VkImageUsageFlags imageUsage, const vk::Format& format) {
  const WGPUTextureUsage ofFormat[] = {
      WGPUTextureUsage_CopySrc, WGPUTextureUsage_CopyDst, WGPUTextureUsage_TextureBinding,
      format.storageWrite || format.storageRead ? WGPUTextureUsage_StorageBinding : 0,
      format.renderable ? WGPUTextureUsage_RenderAttachment : 0};
  WGPUTextureUsage usage = 0;
  for (const WGPUTextureUsage each : ofFormat) {
    usage |= vk::toImageUsage(each, format.isColor()) & ~imageUsage ? 0 : each;
  }
  return usage;
}

// An import must make the very same image, and Skua makes only one kind of list.
Result<bool> hasFormatList(const Device& device, const VkImageCreateInfo& info,
                           const vk::Format& format) {
  const auto* link = static_cast<const VkBaseInStructure*>(info.pNext);
  while (link && link->sType != VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO) link = link->pNext;
  const auto* list = reinterpret_cast<const VkImageFormatListCreateInfo*>(link);
  if (!list || list->viewFormatCount == 0 || !(info.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT)) {
    return false;
  }
  const vk::Format* pair = device.formats().find(format.srgbPair);
  const VkFormat both[] = {format.vkFormat, pair ? pair->vkFormat : VK_FORMAT_UNDEFINED};
  REQUIRE(list->pViewFormats && std::ranges::is_permutation(
                                    std::span(list->pViewFormats, list->viewFormatCount), both),
          "the image's list of view formats must be its format and that format's sRGB twin");
  return true;
}

}  // namespace

uint32_t hostMemoryAlignmentOf(WGPUAdapter adapter) {
  return static_cast<uint32_t>(vk::hostMemoryAlignmentOf(fromApi(adapter)->physical()));
}

bool isValid(WGPUBuffer buffer) { return fromApi(buffer)->isValid(); }
bool isValid(WGPUTexture texture) { return fromApi(texture)->isValid(); }
bool isValid(WGPUSkuaSharedFence fence) { return fromApi(fence)->isValid(); }

bool duplicate(WGPUDevice device, const char* call, int descriptor, FileDescriptor& copy) noexcept {
  capi::run(device, call, [&](Device&) -> Result<> {
    TRY_ASSIGN(copy, FileDescriptor::duplicate(descriptor));
    return {};
  });
  return static_cast<bool>(copy);
}

bool describeImage(WGPUDevice device, const char* call, const void* vkImageCreateInfo,
                   SharedImage& image) noexcept {
  capi::run(device, call, [&](Device& self) -> Result<> {
    const auto* info = static_cast<const VkImageCreateInfo*>(vkImageCreateInfo);
    REQUIRE(info && info->sType == VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            "vkImageCreateInfo is no VkImageCreateInfo");
    REQUIRE(info->imageType == VK_IMAGE_TYPE_2D && info->mipLevels == 1 &&
                info->samples == VK_SAMPLE_COUNT_1_BIT && info->tiling == VK_IMAGE_TILING_OPTIMAL,
            "the image must be 2D, with one mip level, one sample and optimal tiling");
    REQUIRE(info->usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT,
            "the image needs the usage TRANSFER_DST, in order to be cleared");
    TRY_ASSIGN(const vk::Format* format, formatOf(self, info->format));
    TRY_ASSIGN(const bool hasList, hasFormatList(self, *info, *format));
    image = {{info->extent.width, info->extent.height, info->arrayLayers},
             format->format,
             usageOf(info->usage, *format),
             info->usage,
             info->flags,
             hasList};
    return {};
  });
  return image.usage != 0;
}

void setLayerTag(WGPUTexture texture, uint64_t tag) noexcept {
  const Texture& self = *fromApi(texture);
  if (const SnatchGuard guard(self.device().snatchLock()); self.raw(guard)) {
    self.shared(guard)->embedderTag = tag;
  }
}

uint64_t layerTagOf(WGPUTexture texture) noexcept {
  const Texture& self = *fromApi(texture);
  const SnatchGuard guard(self.device().snatchLock());
  return self.raw(guard) && self.shared(guard) ? self.shared(guard)->embedderTag : 0;
}

}  // namespace skua::core
