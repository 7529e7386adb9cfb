#include "resources/mapped_ranges.h"

#include <algorithm>
#include <bit>

#include "base/compiler.h"

namespace skua {
namespace {

constexpr uint64_t kBytesPerBit = 4;
constexpr uint64_t kBitsPerWord = 64;

// The bitmap starts when the set has this many ranges, and one for so many bytes of the buffer.
constexpr size_t kFewestRangesForBitmap = 8;
constexpr uint64_t kMostBytesPerRange = 4096;

// Calls visit(index, mask) for each word that has bits of the range, until that returns true.
template <typename Visit>
SKUA_INLINE void forEachWord(const MappedRanges::Range& range, Visit visit) {
  const uint64_t first = range.offset / kBytesPerBit + (range.size != 0);
  const uint64_t last = range.size == 0 ? first : (range.end() - 1) / kBytesPerBit | 1;
  uint64_t mask = ~uint64_t{0} << first % kBitsPerWord;
  uint64_t index = first / kBitsPerWord;
  for (; index != last / kBitsPerWord; ++index, mask = ~uint64_t{0}) {
    if (visit(index, mask)) {
      return;
    }
  }
  visit(index, mask & ~uint64_t{0} >> (kBitsPerWord - 1 - last % kBitsPerWord));
}

bool suitsBitmap(const MappedRanges::Range& range) { return !range.isConst && range.size != 0; }

}  // namespace

uint64_t MappedRanges::findConflict(const Range& range) const {
  for (auto other = firstToEndAfter(range.offset);
       other != ranges_.end() && other->offset < range.end(); ++other) {
    if (!range.isConst || !other->isConst) {
      return std::max(range.offset, other->offset);
    }
  }
  uint64_t conflict = kNoConflict;
  if (!bitmap_.empty()) {
    forEachWord(range, [&](uint64_t index, uint64_t mask) {
      const uint64_t taken = bitmap_[index] & mask;
      if (taken != 0) {
        conflict = (index * kBitsPerWord + std::countr_zero(taken)) / 2 * 2 * kBytesPerBit;
      }
      return taken != 0;
    });
  }
  return conflict;
}

void MappedRanges::add(const Range& range, uint64_t bufferSize) {
  if (bitmap_.empty() && ranges_.size() >= kFewestRangesForBitmap &&
      ranges_.size() >= bufferSize / kMostBytesPerRange) {
    startBitmap(bufferSize);
  }
  if (!bitmap_.empty() && suitsBitmap(range)) {
    addToBitmap(range);
  } else {
    addToSet(range);
  }
}

void MappedRanges::addToSet(Range range) {
  const auto first = firstToEndAfter(range.offset);
  auto last = first;
  while (last != ranges_.end() && last->offset < range.end()) {
    ++last;
  }
  if (first == last) {
    ranges_.insert(first, range);
    return;
  }
  const uint64_t end = std::max(range.end(), std::prev(last)->end());
  range.offset = std::min(range.offset, first->offset);
  range.size = end - range.offset;
  // The node of the last overlapped range is used again, so that no lack of memory can lose one.
  auto node = ranges_.extract(ranges_.erase(first, std::prev(last)));
  node.value() = range;
  ranges_.insert(std::move(node));
}

void MappedRanges::addToBitmap(const Range& range) noexcept {
  forEachWord(range, [&](uint64_t index, uint64_t mask) {
    bitmap_[index] |= mask;
    return false;
  });
}

// An empty range at the buffer's end has a bit too.
void MappedRanges::startBitmap(uint64_t bufferSize) {
  bitmap_.resize(bufferSize / kBytesPerBit / kBitsPerWord + 1);
  std::erase_if(ranges_, [&](const Range& range) {
    if (suitsBitmap(range)) {
      addToBitmap(range);
    }
    return suitsBitmap(range);
  });
}

}  // namespace skua
