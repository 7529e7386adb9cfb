// The source of every choice in a program.
//
// A seed must give the same program everywhere. The C++ standard fixes the numbers of its engines
// but not those of its distributions, so none is used. It also leaves the order of a function's
// arguments open, so no call may have two arguments that make a choice.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string>

#include "base/format.h"

namespace skua::test::model {

// Consecutive bytes, pixels, layers, mip levels or queries.
struct Range {
  uint32_t first = 0;
  uint32_t count = 0;

  uint32_t end() const { return first + count; }
  bool contains(uint32_t item) const { return item >= first && item < end(); }
  bool overlaps(Range other) const { return first < other.end() && other.first < end(); }
};

inline std::string toText(Range range) { return format("{}..{}", range.first, range.end()); }

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  uint32_t bits() { return static_cast<uint32_t>(engine_()); }
  uint32_t below(size_t limit) { return static_cast<uint32_t>(bits() % limit); }
  uint32_t between(uint32_t least, uint32_t most) { return least + below(most - least + 1); }
  bool oneIn(uint32_t count) { return below(count) == 0; }

  template <typename List>
  auto& among(List& list) {
    return list[below(std::size(list))];
  }
  template <typename T>
  T among(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

  // Some of `total` items: never none, and often all.
  Range rangeIn(uint32_t total) {
    const uint32_t count = oneIn(3) ? total : between(1, total);
    return {between(0, total - count), count};
  }

 private:
  std::mt19937 engine_;
};

}  // namespace skua::test::model
