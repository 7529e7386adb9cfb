// The queries that a recording writes, and how far its translation has come with each.
//
// Vulkan wants a query reset before each write, and its result is *saved*, which is to say copied
// to the set's shadow buffer (resources/query_set.h). Either command costs about as much for a run
// of queries as for one. So all are reset together at the start of the command buffer, and a set's
// are saved together when the command buffer ends, or earlier if a resolve needs that.

#pragma once

#include <array>
#include <utility>
#include <vector>

#include "base/math.h"
#include "commands/tracked.h"

namespace skua {

class WrittenQueries {
 public:
  // A query may be in several of these states at once.
  enum State : uint8_t {
    Written,  // Some command of the recording writes it.
    Stale,    // It must be reset now.
    Fresh,    // Nothing has written it since the reset at the start.
    Unsaved,  // Its latest result is only in the pool.
    LeftOut,  // Vulkan never saw its latest write, whose result is 0 and has not been saved.
    kStateCount
  };

  // ---- For the encoders ----

  // `count` is how many queries the set has.
  void add(QuerySetNumber set, uint32_t count, uint32_t index);

  // ---- For the translator. These allocate nothing ----

  // Sets are numbered below this.
  uint32_t setCount() const { return static_cast<uint32_t>(sets_.size()); }

  // Makes every written query Stale and Fresh.
  void start();
  // Notes that a query is about to be written. Returns whether that has made it Stale.
  bool claim(QuerySetNumber set, uint32_t index);
  // For a query that has been claimed.
  void leaveOut(QuerySetNumber set, uint32_t index);

  // Takes a set's queries out of a state, and calls function(first, count) for each run of them.
  template <typename Function>
  void takeRuns(QuerySetNumber set, State state, Function function) {
    uint32_t first = 0;
    uint32_t end = 0;
    uint32_t firstOfBlock = 0;
    for (Block& block : blocksOf(set)) {
      for (const uint32_t bit : SetBits(std::exchange(block[state], 0))) {
        if (firstOfBlock + bit != end) {
          if (first != end) function(first, end - first);
          first = firstOfBlock + bit;
        }
        end = firstOfBlock + bit + 1;
      }
      firstOfBlock += kBlockSize;
    }
    if (first != end) function(first, end - first);
  }
  // How many of `count` queries from `first` on are in a state.
  uint32_t countIn(QuerySetNumber set, State state, uint32_t first, uint32_t count);

  void reset() noexcept;
  size_t bytes() const { return std::span(sets_).size_bytes() + std::span(blocks_).size_bytes(); }
  void shrink_to_fit();

 private:
  static constexpr uint32_t kBlockSize = 64;
  using Block = std::array<uint64_t, kStateCount>;  // For each state, a bit for each query.

  struct Set {
    uint32_t firstBlock = 0;
    uint32_t blockCount = 0;
  };

  std::span<Block> blocksOf(QuerySetNumber set);
  static uint64_t bitOf(uint32_t index) { return uint64_t{1} << index % kBlockSize; }

  std::vector<Set> sets_;
  std::vector<Block> blocks_;
};

}  // namespace skua
