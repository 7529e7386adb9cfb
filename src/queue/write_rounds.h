// Puts the writes to one mip level of a texture into *rounds*. The writes of a round do not
// overlap, so the GPU may do them in any order, and a write is in a later round than each earlier
// write that it overlaps. The cost for each write does not depend on how many there are.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace skua {

// The texels from `start` up to `end`. The third axis is depth, or else array layers.
struct TexelBox {
  uint32_t length(size_t axis) const { return end[axis] - start[axis]; }

  std::array<uint32_t, 3> start;
  std::array<uint32_t, 3> end;
};

// In place of the round of a write that can be left out, because a later one covers it.
inline constexpr uint32_t kCoveredWrite = UINT32_MAX;

// Returns the round of each write. Some rounds may stay empty.
std::vector<uint32_t> assignRounds(std::span<const TexelBox> writes);

}  // namespace skua
