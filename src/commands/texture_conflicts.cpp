#include "commands/texture_conflicts.h"

#include <algorithm>

#include "base/small_vector.h"

namespace skua {
namespace {

// For each usage, by the position of its bit: the layer after the last one that has that usage.
using LayerEnds = std::array<uint32_t, kUsageCount>;

Usages usagesOfLayer(const LayerEnds& ends, uint32_t layer) {
  Usages usages = 0;
  for (uint32_t bit = 0; bit < kUsageCount; ++bit) {
    usages |= (ends[bit] > layer) << bit;
  }
  return usages;
}

}  // namespace

// With the uses in the order of their first layers, a use overlaps an earlier one exactly when the
// earlier one covers that first layer.
std::optional<TextureConflict> findTextureConflict(const Texture& texture,
                                                   std::span<SubresourceUse> uses) {
  std::sort(uses.begin(), uses.end(), [](const SubresourceUse& a, const SubresourceUse& b) {
    return a.subresources.baseArrayLayer < b.subresources.baseArrayLayer;
  });
  SmallVector<LayerEnds, 16> endsByLevel;
  for (const uint32_t aspectBit : SetBits(texture.format().aspects)) {
    const VkImageAspectFlags aspect = 1U << aspectBit;
    endsByLevel.clear();
    endsByLevel.resize(texture.mipLevelCount());
    for (const auto& [range, usage] : uses) {
      const uint32_t levelCount = (range.aspectMask & aspect) ? range.levelCount : 0;
      for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + levelCount; ++level) {
        uint32_t& end = endsByLevel[level][std::countr_zero(Usages{usage})];
        end = std::max(end, range.baseArrayLayer + range.layerCount);
        const Usages usages = usagesOfLayer(endsByLevel[level], range.baseArrayLayer);
        if (!areCompatible(usages)) {
          return TextureConflict{{aspect, level, 1, range.baseArrayLayer, 1}, usages};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace skua
