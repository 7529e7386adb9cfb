// The ranges of a mapped buffer that getMappedRange has handed out. Two may overlap only if both
// are const (the manual of webgpu-headers, "Mapped Range Behavior"). An empty range overlaps a
// range that it lies strictly inside.
//
// Ranges start at multiples of 8. They are kept in a sorted set, until a program has asked for so
// many that a bitmap of the whole buffer is about as large. From then on the writable ones are
// bits.

#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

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

  static constexpr uint64_t kNoConflict = UINT64_MAX;

  // The first offset at which `range` overlaps a range that it may not, or kNoConflict.
  uint64_t findConflict(const Range& range) const;

  // Counts a range that has no conflict as handed out.
  void add(const Range& range, uint64_t bufferSize);

 private:
  using Set = std::set<Range>;

  Set::const_iterator firstToEndAfter(uint64_t offset) const {
    return ranges_.lower_bound({.size = offset + 1});
  }
  void addToSet(Range range);
  void addToBitmap(const Range& range) noexcept;
  void startBitmap(uint64_t bufferSize);

  Set ranges_;  // They are disjoint, because const ranges that overlap become one.
  // Bit 2n is set if a range has bytes on both sides of the offset 8n, and bit 2n + 1 if a range
  // has the byte at 8n.
  std::vector<uint64_t> bitmap_;
};

}  // namespace skua
