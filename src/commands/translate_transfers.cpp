// The translator's part for copies and clears.

#include "commands/copy_rules.h"
#include "commands/translator.h"
#include "vulkan/fill.h"

namespace skua {

namespace {

// Vulkan's rows are less than 2 GiB apart. A copy with wider ones has few, and goes row by row.
SmallVector<VkBufferImageCopy, 1> splitIfWide(const VkBufferImageCopy& copy,
                                              const vk::Format& format) {
  const uint64_t bytesPerRow = uint64_t{copy.bufferRowLength} / format.blockWidth *
                               format.aspect(copy.imageSubresource.aspectMask).copyBytes;
  if (bytesPerRow <= INT32_MAX) {
    return {copy};
  }
  const bool is3D = copy.imageExtent.depth > 1;
  SmallVector<VkBufferImageCopy, 1> rows;
  for (uint32_t z = 0; z < copy.imageExtent.depth * copy.imageSubresource.layerCount; ++z) {
    for (uint32_t y = 0; y < copy.imageExtent.height; y += format.blockHeight) {
      VkBufferImageCopy& row = rows.push_back(copy);
      row.bufferOffset += (z * copy.bufferImageHeight + y) / format.blockHeight * bytesPerRow;
      row.bufferRowLength = row.bufferImageHeight = 0;
      row.imageSubresource.baseArrayLayer += is3D ? 0 : z;
      row.imageSubresource.layerCount = row.imageExtent.depth = 1;
      row.imageOffset.y += static_cast<int32_t>(y);
      row.imageOffset.z += static_cast<int32_t>(is3D ? z : 0);
      row.imageExtent.height = std::min<uint32_t>(format.blockHeight, copy.imageExtent.height - y);
    }
  }
  return rows;
}

SmallVector<VkImageCopy, 1> splitLayersIfNeeded(VkImageCopy copy,
                                                const vk::PhysicalDevice& physical) {
  const uint32_t layers = std::min(copy.srcSubresource.layerCount, copy.dstSubresource.layerCount);
  if (!physical.workarounds.copyLayersSingly || layers == 1) {
    return {copy};
  }
  SmallVector<VkImageCopy, 1> regions;
  copy.srcSubresource.layerCount = copy.dstSubresource.layerCount = 1;
  for (uint32_t i = 0; i < layers; ++i) {
    regions.push_back(copy);
    ++copy.srcSubresource.baseArrayLayer;
    ++copy.dstSubresource.baseArrayLayer;
  }
  return regions;
}

}  // namespace

VkBufferCopy Translator::regionOf(const command::CopyBuffer& copy) const {
  return {buffer(copy.source).offset + copy.region.srcOffset,
          buffer(copy.destination).offset + copy.region.dstOffset, copy.region.size};
}

void Translator::translate(const command::CopyBuffer& copy) {
  const VkBufferCopy region = regionOf(copy);
  fn_.CmdCopyBuffer(commands_, buffer(copy.source).buffer, buffer(copy.destination).buffer, 1,
                    &region);
}

// The copies of a level are independent, so they can be gathered by their two VkBuffers.
Result<> Translator::translate(const command::SmallCopies& copies) {
  struct Copy {
    std::pair<VkBuffer, VkBuffer> buffers;
    VkBufferCopy region;
  };
  std::vector<Copy> all(copies.count);
  for (Copy& each : all) {
    SKUA_CHECK(reader_.peek() == Op::CopyBuffer);
    const auto& copy = reader_.read<command::CopyBuffer>();
    SKUA_CHECK(copy.entry.level == copies.entry.level && copy.entry.clearCount == 0);
    each = {{buffer(copy.source).buffer, buffer(copy.destination).buffer}, regionOf(copy)};
  }
  const auto byBuffers = [](const Copy& a, const Copy& b) { return a.buffers < b.buffers; };
  if (!std::is_sorted(all.begin(), all.end(), byBuffers)) {
    std::sort(all.begin(), all.end(), byBuffers);
  }

  std::vector<VkBufferCopy> regions;
  for (size_t i = 0; i < all.size(); ++i) {
    regions.push_back(all[i].region);
    if (i + 1 == all.size() || all[i + 1].buffers != all[i].buffers) {
      copyRegions(all[i].buffers.first, all[i].buffers.second, regions);
      regions.clear();
    }
  }
  return {};
}

// Tools take a scatter to access all that lies between its regions, so barriers surround it.
void Translator::copyRegions(VkBuffer source, VkBuffer destination,
                             std::span<const VkBufferCopy> regions) {
  std::unique_ptr<Scatter> scatter;
  if (regions.size() >= command::SmallCopies::kFewest) {
    scatter = Scatter::create(device_, source, destination, regions);
  }
  const bool followsBarrier = std::exchange(followsBarrier_, false);
  barriers_.enterScope(scatter && !followsBarrier);
  if (scatter) {
    recording_.scatters.emplace_back(std::move(scatter))->record(commands_);
    barriers_.waitBeforeNextScope();
  } else {
    fn_.CmdCopyBuffer(commands_, source, destination, static_cast<uint32_t>(regions.size()),
                      regions.data());
  }
}

void Translator::translate(const command::FillBuffer& fill) {
  const BufferPlace& place = buffer(fill.buffer);
  vk::recordZeros(device_.vulkan(), commands_, {place.buffer, place.offset + fill.offset},
                  fill.size);
}

Result<> Translator::translate(const command::CopyBufferTexture& copy) {
  const BufferPlace& place = buffer(copy.buffer);
  VkBufferImageCopy region = copy.region;
  region.bufferOffset += place.offset;
  const auto regions = splitIfWide(region, texture(copy.texture).format());
  const VkImageLayout layout = texture(copy.texture).layoutFor(copy.textureUsage);
  if (copy.textureUsage == kCopyDestination) {
    fn_.CmdCopyBufferToImage(commands_, place.buffer, image(copy.texture), layout, regions.size(),
                             regions.data());
  } else {
    fn_.CmdCopyImageToBuffer(commands_, image(copy.texture), layout, place.buffer, regions.size(),
                             regions.data());
  }
  return {};
}

Result<> Translator::translate(const command::CopyTexture& copy) {
  // vkCmdCopyImage takes one extent for both sides, and a 1D image only with another.
  const Texture& from = texture(copy.source);
  const Texture& to = texture(copy.destination);
  const VkExtent3D& a = copy.from.imageExtent;
  const VkExtent3D& b = copy.to.imageExtent;
  if (a.width != b.width || a.height != b.height ||
      (from.dimension() == WGPUTextureDimension_1D) !=
          (to.dimension() == WGPUTextureDimension_1D)) {
    return copyThroughBuffer(copy);
  }
  const VkImageCopy region{copy.from.imageSubresource,
                           copy.from.imageOffset,
                           copy.to.imageSubresource,
                           copy.to.imageOffset,
                           {a.width, a.height, std::max(a.depth, b.depth)}};
  const auto regions = splitLayersIfNeeded(region, device_.vulkan().physical);
  fn_.CmdCopyImage(commands_, image(copy.source), from.layoutFor(kCopySource),
                   image(copy.destination), to.layoutFor(kCopyDestination), regions.size(),
                   regions.data());
  return {};
}

Result<> Translator::copyThroughBuffer(const command::CopyTexture& copy) {
  const uint64_t size = bytesOfCopy(texture(copy.source), copy.from);
  TRY_ASSIGN(const vk::BufferRange temporary, recording_.temporaryBuffer(size));

  VkBufferImageCopy from = copy.from;
  VkBufferImageCopy to = copy.to;
  from.bufferOffset = to.bufferOffset = temporary.offset;
  fn_.CmdCopyImageToBuffer(commands_, image(copy.source),
                           texture(copy.source).layoutFor(kCopySource), temporary.buffer, 1, &from);
  barriers_.wait();
  fn_.CmdCopyBufferToImage(commands_, temporary.buffer, image(copy.destination),
                           texture(copy.destination).layoutFor(kCopyDestination), 1, &to);
  return {};
}

}  // namespace skua
