#include "resources/subresource_set.h"

#include <algorithm>

namespace skua {
namespace {

constexpr uint32_t kLayersPerWord = 64;

}  // namespace

SubresourceSet::SubresourceSet(const Subresources& whole) : whole_(whole) {
  const uint32_t count = std::popcount(whole.aspectMask) * whole.levelCount * whole.layerCount;
  words_.resize(divideRoundingUp(count, kLayersPerWord));
}

template <typename Function>
void SubresourceSet::forEachPiece(const Subresources& range, Function function) const {
  const uint32_t endLevel = range.baseMipLevel + range.levelCount;
  const uint32_t endLayer = range.baseArrayLayer + range.layerCount;
  for (const uint32_t aspectBit : SetBits(range.aspectMask)) {
    const VkImageAspectFlags aspect = 1U << aspectBit;
    const uint32_t plane = std::popcount(whole_.aspectMask & (aspect - 1));
    for (uint32_t level = range.baseMipLevel; level < endLevel; ++level) {
      const uint32_t bitOfLayerZero = (plane * whole_.levelCount + level) * whole_.layerCount;
      for (uint32_t layer = range.baseArrayLayer; layer < endLayer;) {
        const uint32_t bit = bitOfLayerZero + layer;
        const uint32_t shift = bit % kLayersPerWord;
        const uint32_t count = std::min(endLayer - layer, kLayersPerWord - shift);
        function(Piece{aspect, level, layer, bit / kLayersPerWord, shift,
                       UINT64_MAX >> (kLayersPerWord - count) << shift});
        layer += count;
      }
    }
  }
}

void SubresourceSet::insert(const Subresources& range) {
  forEachPiece(range, [&](const Piece& piece) {
    size_ += std::popcount(~words_[piece.word] & piece.mask);
    words_[piece.word] |= piece.mask;
  });
}

void SubresourceSet::erase(const Subresources& range) {
  if (empty()) {
    return;
  }
  forEachPiece(range, [&](const Piece& piece) {
    size_ -= std::popcount(words_[piece.word] & piece.mask);
    words_[piece.word] &= ~piece.mask;
  });
}

void SubresourceSet::list(const Subresources& range, std::vector<Subresources>& runs) const {
  if (empty()) {
    return;
  }
  const size_t earlierRuns = runs.size();
  forEachPiece(range, [&](const Piece& piece) {
    for (const uint32_t offset : SetBits((words_[piece.word] & piece.mask) >> piece.shift)) {
      const uint32_t layer = piece.firstLayer + offset;
      Subresources* last = runs.size() > earlierRuns ? &runs.back() : nullptr;
      if (last && last->aspectMask == piece.aspect && last->baseMipLevel == piece.level &&
          last->baseArrayLayer + last->layerCount == layer) {
        ++last->layerCount;
      } else {
        runs.push_back({piece.aspect, piece.level, 1, layer, 1});
      }
    }
  });
}

}  // namespace skua
