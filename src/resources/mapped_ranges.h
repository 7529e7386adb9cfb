// The ranges of a mapped buffer that getMappedRange has handed out. Two may overlap only if both
// are const (the manual of webgpu-headers, "Mapped Range Behavior").

#pragma once

#include <cstdint>
#include <set>
#include <tuple>

namespace skua {

class MappedRanges {
 public:
  struct Range {
    uint64_t offset;
    uint64_t size;
    bool isConst;

    uint64_t end() const { return offset + size; }
    bool operator<(const Range& other) const {
      return std::tuple(end(), offset, isConst) <
             std::tuple(other.end(), other.offset, other.isConst);
    }
  };

  // A range that was handed out and that `range` may not overlap, or null.
  const Range* findConflict(const Range& range) const { return findOverlap(range).conflict; }

  // The same, and if there is none, `range` counts as handed out from now on.
  const Range* addUnlessConflict(Range range);

 private:
  // The neighbours in the set that a range overlaps, as far as the first conflict.
  struct Overlap {
    std::set<Range>::const_iterator first;
    std::set<Range>::const_iterator last;
    const Range* conflict = nullptr;
  };

  Overlap findOverlap(const Range& range) const;

  std::set<Range> ranges_;  // They are disjoint, because const ranges that overlap become one.
};

}  // namespace skua
