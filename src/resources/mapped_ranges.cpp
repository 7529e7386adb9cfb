#include "resources/mapped_ranges.h"

#include <algorithm>

namespace skua {

MappedRanges::Overlap MappedRanges::findOverlap(const Range& range) const {
  const auto first = ranges_.lower_bound({.size = range.offset + 1});  // The first to end later.
  auto last = first;
  for (; last != ranges_.end() && last->offset < range.end(); ++last) {
    if (!range.isConst || !last->isConst) {
      return {first, last, &*last};
    }
  }
  return {first, last};
}

const MappedRanges::Range* MappedRanges::addUnlessConflict(Range range) {
  const auto [first, last, conflict] = findOverlap(range);
  if (conflict) {
    return conflict;
  }
  if (first == last) {
    ranges_.insert(first, range);
    return nullptr;
  }
  const uint64_t end = std::max(range.end(), std::prev(last)->end());
  range.offset = std::min(range.offset, first->offset);
  range.size = end - range.offset;
  // The node of the last overlapped range is used again, so that no lack of memory can lose one.
  auto node = ranges_.extract(ranges_.erase(first, std::prev(last)));
  node.value() = range;
  ranges_.insert(std::move(node));
  return nullptr;
}

}  // namespace skua
