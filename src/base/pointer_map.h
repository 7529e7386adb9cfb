// A map from pointers to small numbers, for filling and clearing over and over: open addressing, no
// removal, and a clear() that takes constant time.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/compiler.h"

namespace skua {

class PointerMap {
 public:
  // The least that an entry takes, since the map is at most half full.
  static constexpr size_t kBytesPerEntry = 32;

  // Returns the key's number, and whether that is `fresh` because the key was new.
  std::pair<uint32_t, bool> insert(const void* key, uint32_t fresh) {
    if (size_ >= entries_.size() / 2) [[unlikely]] {
      grow();
    }
    Entry& entry = entries_[placeOf(key)];
    if (entry.generation == generation_) {
      return {entry.value, false};
    }
    entry = {key, fresh, generation_};
    ++size_;
    return {fresh, true};
  }

  std::optional<uint32_t> find(const void* key) const {
    if (size_ == 0) {
      return std::nullopt;
    }
    const Entry& entry = entries_[placeOf(key)];
    return entry.generation == generation_ ? std::optional(entry.value) : std::nullopt;
  }

  void clear() {
    size_ = 0;
    if (++generation_ == 0) {
      entries_.clear();
      generation_ = 1;
    }
  }

 private:
  struct Entry {
    const void* key;
    uint32_t value;
    uint32_t generation;  // An entry of another generation is vacant.
  };

  // The key's entry, or the vacant one where it belongs.
  size_t placeOf(const void* key) const {
    const size_t mask = entries_.size() - 1;
    size_t index = (reinterpret_cast<uintptr_t>(key) * 0x9E3779B97F4A7C15) >> 32;
    for (;; ++index) {
      const Entry& entry = entries_[index & mask];
      if (entry.generation != generation_ || entry.key == key) {
        return index & mask;
      }
    }
  }

  SKUA_NOINLINE void grow() {
    std::vector<Entry> old(entries_.empty() ? 32 : 2 * entries_.size());
    old.swap(entries_);
    for (const Entry& entry : old) {
      if (entry.generation == generation_) {
        entries_[placeOf(entry.key)] = entry;
      }
    }
  }

  std::vector<Entry> entries_;
  size_t size_ = 0;
  uint32_t generation_ = 1;
};

}  // namespace skua
