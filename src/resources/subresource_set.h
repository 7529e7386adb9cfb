// A set of one texture's subresources, as one bit for each. An operation on a range costs a step
// for each aspect and mip level and for every 64 layers in it, whatever the set holds.

#pragma once

#include <cstdint>
#include <vector>

#include "base/small_vector.h"
#include "resources/usage.h"

namespace skua {

class SubresourceSet {
 public:
  SubresourceSet() = default;
  // An empty set, for a texture that has the subresources `whole`.
  explicit SubresourceSet(const Subresources& whole);

  bool empty() const { return size_ == 0; }
  void insert(const Subresources& range);
  void erase(const Subresources& range);

  // Appends the members that lie in `range`, as runs of layers of one aspect and one mip level.
  void list(const Subresources& range, std::vector<Subresources>& runs) const;

 private:
  // The layers of a range that share one word of `words_`.
  struct Piece {
    VkImageAspectFlags aspect;
    uint32_t level;
    uint32_t firstLayer;
    uint32_t word;
    uint32_t shift;  // The position of the first layer's bit.
    uint64_t mask;
  };

  template <typename Function>
  void forEachPiece(const Subresources& range, Function function) const;

  Subresources whole_{};
  uint32_t size_ = 0;
  SmallVector<uint64_t, 1> words_;  // By aspect, then by mip level, then by layer.
};

}  // namespace skua
