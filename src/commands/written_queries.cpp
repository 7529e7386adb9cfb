#include "commands/written_queries.h"

#include <algorithm>

namespace skua {

void WrittenQueries::add(QuerySetNumber set, uint32_t count, uint32_t index) {
  SKUA_CHECK(index < count);
  const auto number = static_cast<size_t>(set);
  if (number >= sets_.size()) {
    sets_.resize(number + 1);
  }
  if (sets_[number].blockCount == 0) {
    const Set fresh{static_cast<uint32_t>(blocks_.size()), divideRoundingUp(count, kBlockSize)};
    blocks_.resize(blocks_.size() + fresh.blockCount);
    sets_[number] = fresh;
  }
  blocksOf(set)[index / kBlockSize][Written] |= bitOf(index);
}

void WrittenQueries::start() {
  for (Block& block : blocks_) {
    block[Stale] = block[Fresh] = block[Written];
    block[Unsaved] = block[LeftOut] = 0;
  }
}

bool WrittenQueries::claim(QuerySetNumber set, uint32_t index) {
  Block& block = blocksOf(set)[index / kBlockSize];
  const uint64_t bit = bitOf(index);
  SKUA_CHECK(block[Written] & bit);
  const uint64_t stale = bit & ~block[Fresh];
  block[Stale] |= stale;
  block[Fresh] &= ~bit;
  block[Unsaved] |= bit;
  block[LeftOut] &= ~bit;
  return stale != 0;
}

void WrittenQueries::leaveOut(QuerySetNumber set, uint32_t index) {
  Block& block = blocksOf(set)[index / kBlockSize];
  SKUA_CHECK(block[Unsaved] & bitOf(index));
  block[Unsaved] &= ~bitOf(index);
  block[LeftOut] |= bitOf(index);
}

uint32_t WrittenQueries::countIn(QuerySetNumber set, State state, uint32_t first, uint32_t count) {
  const std::span<Block> blocks = blocksOf(set);
  const auto end = std::min(first + count, static_cast<uint32_t>(blocks.size()) * kBlockSize);
  uint32_t found = 0;
  for (uint32_t index = first; index < end; index += kBlockSize - index % kBlockSize) {
    const uint64_t fromIndex = blocks[index / kBlockSize][state] >> index % kBlockSize;
    found +=
        std::popcount(end - index < kBlockSize ? fromIndex & (bitOf(end - index) - 1) : fromIndex);
  }
  return found;
}

// There are none for a set that is only resolved.
std::span<WrittenQueries::Block> WrittenQueries::blocksOf(QuerySetNumber set) {
  const auto number = static_cast<size_t>(set);
  const Set place = number < sets_.size() ? sets_[number] : Set{};
  return std::span(blocks_).subspan(place.firstBlock, place.blockCount);
}

void WrittenQueries::reset() noexcept {
  sets_.clear();
  blocks_.clear();
}

void WrittenQueries::shrink_to_fit() {
  sets_.shrink_to_fit();
  blocks_.shrink_to_fit();
}

}  // namespace skua
