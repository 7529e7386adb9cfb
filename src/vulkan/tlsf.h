// Two-level segregated fit: hands out ranges of a set of regions, in constant time.
// It touches no memory of the regions, and is not thread-safe. Sizes and offsets are in whatever
// unit the caller likes. No two free ranges are ever neighbours, and `free` never allocates.

#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/intrusive_list.h"

namespace skua::vk {

class Tlsf {
  struct Node;

 public:
  // Names a range until it is freed.
  using Id = Node*;

  struct Range {
    Id id;
    uint32_t offset;  // Within the region.
    void* region;     // As given to `addRegion`.
  };

  ~Tlsf();

  // Adds `size` free units, and allocates the first `taken` of them. 0 < taken <= size <= 2^30.
  Range addRegion(void* region, uint32_t size, uint32_t taken);

  // Removes a region that is wholly free, by the id that `free` gave for it.
  void removeRegion(Id whole);

  // Finds `size` units at a multiple of `alignment`, a power of two. 0 < size <= 2^30.
  std::optional<Range> allocate(uint32_t size, uint32_t alignment);

  // If that leaves the range's region wholly free, gives an id that is good until the region is
  // next allocated from.
  std::optional<Id> free(Id id);

 private:
  static constexpr uint32_t kMaxSpareNodes = 4096;  // They go when a region does.
  static constexpr uint32_t kSubLevelBits = 5;
  static constexpr uint32_t kSubLevels = 1U << kSubLevelBits;
  static constexpr uint32_t kLevels = 28;

  struct Node : ListNode<Node> {
    void* region = nullptr;
    uint32_t offset = 0;
    uint32_t size = 0;
    Id before = nullptr;  // Neighbours in the region.
    Id after = nullptr;
    Id previous = nullptr;  // Neighbours in the bin.
    Id next = nullptr;
    bool isFree = false;
  };

  static uint32_t binOf(uint32_t size);
  Id findFit(uint32_t size) const;
  void link(Id id);
  void unlink(Id id);
  void reserveNodes();
  Id takeNode(void* region, uint32_t offset, uint32_t size);
  void recycleNode(Id id);
  Id split(Id id, uint32_t size);
  void absorbNext(Id id);
  Range take(Id id, uint32_t size);

  IntrusiveList<Node> nodes_;  // These two lists own the nodes.
  IntrusiveList<Node> spareNodes_;
  uint32_t spareCount_ = 0;
  uint32_t levelMask_ = 0;                       // Which levels have a non-empty bin.
  std::array<uint32_t, kLevels> binMasks_ = {};  // Which bins of each level are non-empty.
  std::array<Id, size_t{kLevels}* kSubLevels> bins_ = {};
};

}  // namespace skua::vk
