#include "commands/texture_clear.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "device/device.h"

namespace skua {
namespace {

// Vulkan cannot clear a compressed image, so zeros are copied into it from here.
class ZeroBuffer final : public DevicePart, private SparePool {
 public:
  static constexpr Kind kKind = Zeros;
  static constexpr uint64_t kSize = 1 << 20;  // Several rows of the widest texture.

  explicit ZeroBuffer(Device& device)
      : SparePool(device.spares(), SpareKind::Staging), device_(device) {}

  Result<Ref<Staging>> get() {
    const Lock lock(mutex_);
    if (!zeros_) {
      TRY_ASSIGN(const Ref<Staging> zeros,
                 Staging::create(device_, kSize, vk::MemoryUse::BulkUpload));
      std::memset(zeros->data(), 0, kSize);
      TRY(device_.allocator().flush(zeros->range(), 0, kSize));
      zeros_ = zeros;
      countIn(kSize);
      requestSweep();
    }
    lastUse_ = sweepCount();
    return zeros_;
  }

 private:
  bool sweep() noexcept override {
    const Lock lock(mutex_);
    if (zeros_ && isStale(lastUse_)) {
      zeros_ = nullptr;
      countOut(kSize);
    }
    return static_cast<bool>(zeros_);
  }

  Device& device_;
  Mutex mutex_{LockRank::DeviceParts};
  Ref<Staging> zeros_;
  SweepCount lastUse_ = 0;
};

void copyZeros(VkCommandBuffer commandBuffer, const Texture& texture, VkImage image,
               VkImageLayout layout, const Subresources& subresources,
               const vk::BufferRange& zeros) {
  const vk::Format& format = texture.format();
  const uint32_t level = subresources.baseMipLevel;
  const WGPUExtent3D size = texture.logicalSize(level);
  const uint32_t rowBytes = divideRoundingUp(size.width, format.blockWidth) * format.blockBytes;
  const uint32_t bandHeight = ZeroBuffer::kSize / rowBytes * format.blockHeight;
  const uint32_t images = texture.is3D() ? size.depthOrArrayLayers : subresources.layerCount;

  SmallVector<VkBufferImageCopy, 16> regions;
  for (uint32_t i = 0; i < images; ++i) {
    const uint32_t layer = texture.is3D() ? 0 : subresources.baseArrayLayer + i;
    const auto z = static_cast<int32_t>(texture.is3D() ? i : 0);
    for (uint32_t y = 0; y < size.height; y += bandHeight) {
      regions.push_back({.bufferOffset = zeros.offset,
                         .imageSubresource = {subresources.aspectMask, level, layer, 1},
                         .imageOffset = {0, static_cast<int32_t>(y), z},
                         .imageExtent = {size.width, std::min(bandHeight, size.height - y), 1}});
    }
  }
  texture.device().vulkan().fn.CmdCopyBufferToImage(commandBuffer, zeros.buffer, image, layout,
                                                    regions.size(), regions.data());
}

// The subresources are in the layout of a copy's destination.
Result<> clearInScope(VkCommandBuffer commandBuffer, const TextureClear& clear,
                      Ref<Staging>& zeros) {
  const Texture& texture = *clear.texture;
  VkImage image = clear.image;
  const Subresources& subresources = clear.subresources;
  const VkImageLayout layout = texture.layoutFor(kCopyDestination);
  const vk::DeviceFunctions& fn = texture.device().vulkan().fn;
  if (texture.format().isCompressed()) {
    if (!zeros) {
      TRY_ASSIGN(zeros, texture.device().part<ZeroBuffer>().get());
    }
    copyZeros(commandBuffer, texture, image, layout, subresources, zeros->range());
  } else if (texture.format().isColor()) {
    const VkClearColorValue zero{};
    fn.CmdClearColorImage(commandBuffer, image, layout, &zero, 1, &subresources);
  } else {
    const VkClearDepthStencilValue zero{};
    fn.CmdClearDepthStencilImage(commandBuffer, image, layout, &zero, 1, &subresources);
  }
  return {};
}

// Returns the clears that are left, which have no subresource in common.
std::span<TextureClear> mergeLayers(std::span<TextureClear> clears) {
  const auto levelOf = [](const TextureClear& clear) {
    return std::tuple(reinterpret_cast<uintptr_t>(clear.texture), clear.subresources.aspectMask,
                      clear.subresources.baseMipLevel);
  };
  std::sort(clears.begin(), clears.end(), [&](const TextureClear& a, const TextureClear& b) {
    return std::pair(levelOf(a), a.subresources.baseArrayLayer) <
           std::pair(levelOf(b), b.subresources.baseArrayLayer);
  });
  const auto endOf = [](const Subresources& part) { return part.baseArrayLayer + part.layerCount; };
  size_t count = 0;
  for (const TextureClear& clear : clears) {
    if (count != 0 && levelOf(clears[count - 1]) == levelOf(clear)) {
      if (Subresources& last = clears[count - 1].subresources;
          clear.subresources.baseArrayLayer <= endOf(last)) {
        last.layerCount = std::max(endOf(last), endOf(clear.subresources)) - last.baseArrayLayer;
        continue;
      }
    }
    clears[count++] = clear;
  }
  return clears.first(count);
}

}  // namespace

Result<> recordClear(VkCommandBuffer commandBuffer, Barriers& barriers, const Texture& texture,
                     VkImage image, const Subresources& subresources, Ref<Staging>& zeros) {
  TextureClear clear{&texture, image, subresources};
  return recordClears(commandBuffer, barriers, {&clear, 1}, zeros);
}

Result<> recordClears(VkCommandBuffer commandBuffer, Barriers& barriers,
                      std::span<TextureClear> clears, Ref<Staging>& zeros) {
  // The two aspects of a depth-stencil texel may share their memory, so each gets its own scope.
  const auto needsOwnScope = [](const TextureClear& each) {
    return !each.texture->format().isColor();
  };
  for (std::span<TextureClear> left = mergeLayers(clears); !left.empty();) {
    const std::span<TextureClear> scope = takeScope(left, needsOwnScope);
    for (const TextureClear& clear : scope) {
      barriers.require(*clear.texture, clear.image, clear.subresources, kCopyDestination);
    }
    barriers.enterScope(needsOwnScope(scope.front()));
    for (const TextureClear& clear : scope) {
      TRY(clearInScope(commandBuffer, clear, zeros));
    }
  }
  return {};
}

}  // namespace skua
