// The data that workloads fill their resources with.

#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "common/harness.h"

namespace bench {

// A large transfer is 64 MiB, as a buffer or as a square of 4-byte texels. A quick run moves 4 MiB.
inline uint32_t largeSide() { return options().quick ? 1024 : 4096; }
inline size_t largeBytes() { return size_t{largeSide()} * largeSide() * 4; }

// No word is zero, as new memory is.
inline std::vector<uint32_t> countingWords(size_t count) {
  std::vector<uint32_t> words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

constexpr uint32_t kSpacing = 256;  // What every adapter accepts between two dynamic offsets.

// Word i + 1 at byte i × kSpacing, for each i below `count`.
inline std::vector<uint32_t> spacedWords(size_t count) {
  std::vector<uint32_t> words(count * kSpacing / 4);
  for (size_t i = 0; i < count; ++i) words[i * kSpacing / 4] = i + 1;
  return words;
}

// Whether a mapping is reached through getMappedRange, or readMappedRange and writeMappedRange.
enum class MappedAccess { Pointer, Copy };

}  // namespace bench
