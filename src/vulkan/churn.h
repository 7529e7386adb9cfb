// Tells whether a program *churns*: it gives up a block of memory, and soon needs one like it. That
// is so in each step of a program that makes and destroys its large buffers or render targets anew.
// The driver takes about a millisecond to make and free a block, so the allocator keeps the blocks
// of such a program. Any other program gets its memory back at once.
//
// The allocator has a detector for each pool, under its lock.

#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/clock.h"
#include "base/math.h"

namespace skua::vk {

class ChurnDetector {
 public:
  // A program that takes longer than this over a step would gain little from kept blocks.
  static constexpr Nanoseconds kLately = 500 * kMillisecond;

  // Whether a dedicated block may be used again for `size` bytes, without wasting much.
  static bool suits(uint64_t blockSize, uint64_t size) {
    return size <= blockSize && blockSize - size <= size / 4;
  }

  // All shared blocks are alike.
  void noteGivenUpShared() { sharedForgottenAt_ = deadlineAfter(kLately); }
  bool hasGivenUpShared() const { return now() < sharedForgottenAt_; }

  // Dedicated blocks are alike if their sizes have the same nearest power of two, or almost.
  void noteGivenUp(uint64_t size) { dedicated_[classOf(size)] = {size, deadlineAfter(kLately)}; }
  bool hasGivenUpLike(uint64_t size) const {
    return now() < std::max(dedicated_[classOf(size - size / 8)].forgottenAt,
                            dedicated_[classOf(size + size / 8)].forgottenAt);
  }

  // The size for a new dedicated block that is to be kept. Unless the program repeats the size
  // exactly, the block has room for a slightly larger successor.
  uint64_t sizeToKeep(uint64_t size) const {
    const bool isRepeat = dedicated_[classOf(size)].size == size;
    return isRepeat ? size : roundUp(size, std::bit_ceil(size) / 16);
  }

 private:
  struct GivenUp {
    uint64_t size = 0;
    Nanoseconds forgottenAt = 0;
  };

  static size_t classOf(uint64_t size) { return std::bit_width(size + size / 2); }

  Nanoseconds sharedForgottenAt_ = 0;
  std::array<GivenUp, 65> dedicated_;  // The latest of each class.
};

}  // namespace skua::vk
