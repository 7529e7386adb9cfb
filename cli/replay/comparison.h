// Compares what a replay reads back with what its program did.

#pragma once

#include <map>
#include <string>

#include "replay/texels.h"

namespace skua::replay {

// What the replayer knows of some bytes of a buffer, from the command that put them there.
struct Origin {
  enum class Kind : uint8_t { Unknown, Texels, Timestamps };

  Kind kind = Kind::Unknown;
  const NumberType* type = nullptr;  // That of texels, unless they are packed or compressed.

  bool operator==(const Origin&) const = default;
};

// The origins of all bytes of a buffer. Ranges must not overflow.
class Origins {
 public:
  struct Span {
    uint64_t start, end;
    Origin origin;
  };

  void set(uint64_t offset, uint64_t size, Origin origin);
  void copy(const Origins& from, uint64_t fromOffset, uint64_t offset, uint64_t size);
  // They cover the range, in order.
  std::vector<Span> within(uint64_t offset, uint64_t size) const;

 private:
  Origin at(uint64_t offset) const;

  std::map<uint64_t, Origin> changes_;  // Each holds from its offset to that of the next.
};

struct Tolerance {
  double amount = 0;
  // That of the bytes that came from no texture, if the user has named one.
  const NumberType* type = nullptr;
};

struct Comparison {
  uint64_t timestampBytes = 0;  // They are not compared.
  uint64_t tolerated = 0;       // The numbers that differ within the tolerance.
  uint64_t different = 0;       // The others that differ.
  uint64_t firstOffset = 0;     // In the buffer, of the first of those.
  std::string firstText;        // What it is in each.
  double neededTolerance = 0;   // Infinite if none would do.
};

// The two have the same size, and start at `offset` in the buffer.
Comparison compare(std::string_view captured, const char* replayed, uint64_t offset,
                   const Origins& origins, const Tolerance& tolerance);

}  // namespace skua::replay
