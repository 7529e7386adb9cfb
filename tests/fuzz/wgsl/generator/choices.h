// The generator's decisions, read from the fuzzer's bytes.

#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <span>
#include <string>

namespace skua::fuzz {

// The first four bytes seed an endless stream of decisions, and each further byte alters one of
// them. So the shortest input is already a whole program.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {
    uint32_t seed = 0;
    for (int i = 0; i < 4; ++i) seed = seed << 8 | nextByte();
    random_.seed(seed);
  }

  uint32_t below(size_t count) { return static_cast<uint32_t>((random_() ^ nextByte()) % count); }
  uint32_t between(uint32_t low, uint32_t high) { return low + below(high - low + 1); }
  bool oneIn(size_t count) { return below(count) == 0; }

  template <typename List>
  auto pick(const List& list) {
    return list[below(std::size(list))];
  }
  template <typename T>
  T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

  // One of the words, which single spaces separate. A word may be empty.
  std::string word(std::string_view words) {
    for (uint32_t skip = below(std::count(words.begin(), words.end(), ' ') + 1); skip > 0; --skip) {
      words.remove_prefix(words.find(' ') + 1);
    }
    return std::string(words.substr(0, words.find(' ')));
  }

 private:
  uint8_t nextByte() { return next_ < bytes_.size() ? bytes_[next_++] : 0; }

  std::span<const uint8_t> bytes_;
  size_t next_ = 0;
  std::mt19937 random_;
};

}  // namespace skua::fuzz
