#include "resources/texture_contents.h"

namespace skua {

void TextureContents::reset(const Subresources& whole) {
  whole_ = whole;
  undefinedCount_ = size_t{whole.levelCount} * whole.layerCount * std::popcount(whole.aspectMask);
  defined_.assign(undefinedCount_, false);
}

size_t TextureContents::indexOf(VkImageAspectFlags aspect, uint32_t level, uint32_t layer) const {
  const size_t plane = std::popcount(whole_.aspectMask & (aspect - 1));
  return (plane * whole_.levelCount + level) * whole_.layerCount + layer;
}

void TextureContents::set(const Subresources& range, bool defined) {
  if (defined && isAllDefined()) {
    return;
  }
  for (const uint32_t bit : SetBits(range.aspectMask)) {
    for (uint32_t level = 0; level < range.levelCount; ++level) {
      const size_t first = indexOf(1U << bit, range.baseMipLevel + level, range.baseArrayLayer);
      for (size_t index = first; index < first + range.layerCount; ++index) {
        undefinedCount_ = undefinedCount_ + defined_[index] - defined;
        defined_[index] = defined;
      }
    }
  }
}

void TextureContents::findUndefined(const Subresources& range,
                                    std::vector<Subresources>& parts) const {
  const uint32_t endLevel = range.baseMipLevel + range.levelCount;
  const uint32_t endLayer = range.baseArrayLayer + range.layerCount;
  for (const uint32_t bit : SetBits(range.aspectMask)) {
    for (uint32_t level = range.baseMipLevel; level < endLevel; ++level) {
      bool inRun = false;
      for (uint32_t layer = range.baseArrayLayer; layer < endLayer; ++layer) {
        const bool undefined = !defined_[indexOf(1U << bit, level, layer)];
        if (undefined && inRun) {
          ++parts.back().layerCount;
        } else if (undefined) {
          parts.push_back({1U << bit, level, 1, layer, 1});
        }
        inRun = undefined;
      }
    }
  }
}

}  // namespace skua
