#include "commands/range_history.h"

#include <array>
#include <cstring>

#include "commands/planted_fault.h"

namespace skua {
namespace {

// The position of the first of some sorted spans that ends after `offset`.
template <typename Span>
uint32_t firstEndingAfter(const Span* spans, uint32_t count, uint64_t offset) {
  const auto endsBefore = [&](const Span& span) { return span.end <= offset; };
  return static_cast<uint32_t>(std::partition_point(spans, spans + count, endsBefore) - spans);
}

}  // namespace

Level RangeHistories::lowestLevel(const History& history, const Access& access) const {
  const Span* spans = spans_.data() + history.first;
  const uint64_t begin = access.begin + (isPlanted(PlantedFault::RangeStartsLate) ? 4 : 0);
  const uint64_t end = access.end - (isPlanted(PlantedFault::RangeEndsEarly) ? 4 : 0);
  Level level = 0;
  for (uint32_t i = firstEndingAfter(spans, history.count, begin);
       i < history.count && spans[i].begin < end; ++i) {
    const bool wasWrittenLast = spans[i].nextRead == spans[i].nextWrite;
    if (!isPlanted(!access.writes   ? PlantedFault::ReadAfterWrite
                   : wasWrittenLast ? PlantedFault::WriteAfterWrite
                                    : PlantedFault::WriteAfterRead)) {
      level = std::max(level, access.writes ? spans[i].nextWrite : spans[i].nextRead);
    }
  }
  return level;
}

void RangeHistories::insert(History& history, Span own) {
  if (history.count + 2U > kMostSpans) [[unlikely]] {
    joinNeighbours(history);
  }
  Span* spans = spans_.data() + history.first;
  uint32_t from = firstEndingAfter(spans, history.count, own.begin);
  uint32_t to = from;
  for (; to < history.count && spans[to].begin < own.end; ++to) {
    own.raiseTo(spans[to]);
  }

  // It takes in the spans that it touches, if they have its levels.
  const auto isAlike = [&](const Span& span) {
    return span.nextRead == own.nextRead && span.nextWrite == own.nextWrite;
  };
  if (from != 0 && spans[from - 1].end == own.begin && isAlike(spans[from - 1])) {
    own.begin = spans[--from].begin;
  }
  if (to != history.count && spans[to].begin == own.end && isAlike(spans[to])) {
    own.end = spans[to++].end;
  }

  // What the first and the last of the covered spans have outside the access stays as it is.
  std::array<Span, 3> parts;
  uint32_t count = 0;
  if (from < to && spans[from].begin < own.begin) {
    parts[count] = spans[from];
    parts[count++].end = own.begin;
  }
  parts[count++] = own;
  if (from < to && spans[to - 1].end > own.end) {
    parts[count] = spans[to - 1];
    parts[count++].begin = own.end;
  }
  if (count == 1 && to - from == 1) {
    spans[from] = own;
  } else {
    replace(history, from, to, {parts.data(), count});
  }
}

// Puts `others` in place of the history's spans from position `from` up to `to`.
void RangeHistories::replace(History& history, uint32_t from, uint32_t to,
                             std::span<const Span> others) {
  const size_t count = history.count - (to - from) + others.size();
  SKUA_CHECK(count <= kMostSpans);
  if (count > history.capacity) {
    const size_t capacity = std::bit_ceil(count);
    const uint32_t first = makeRoom(capacity);
    std::copy_n(spans_.data() + history.first, history.count, spans_.data() + first);
    history.first = first;
    history.capacity = static_cast<uint16_t>(capacity);
  }
  Span* spans = spans_.data() + history.first;
  if (to != history.count) {
    std::memmove(spans + from + others.size(), spans + to, (history.count - to) * sizeof(Span));
  }
  for (const Span& other : others) {
    spans[from++] = other;
  }
  history.count = static_cast<uint16_t>(count);
}

// Joins pairs of neighbouring spans, which takes away a quarter of the spans or more. The loss of a
// join is the number of bytes whose levels it raises, and only the cheaper half are considered.
void RangeHistories::joinNeighbours(History& history) {
  Span* spans = spans_.data() + history.first;
  const auto lossOf = [](const Span& a, const Span& b) {
    const auto raised = [](const Span& span, const Span& by) {
      const bool isLower = span.nextRead < by.nextRead || span.nextWrite < by.nextWrite;
      return isLower ? span.end - span.begin : 0;
    };
    return b.begin - a.end + raised(a, b) + raised(b, a);
  };
  std::array<uint64_t, kMostSpans> losses{};
  const uint32_t pairCount = history.count - 1U;
  for (uint32_t i = 0; i < pairCount; ++i) {
    losses[i] = lossOf(spans[i], spans[i + 1]);
  }
  std::nth_element(losses.begin(), losses.begin() + pairCount / 2, losses.begin() + pairCount);
  const uint64_t mostLoss = losses[pairCount / 2];

  uint16_t count = 0;
  for (uint32_t i = 0; i < history.count; ++i) {
    Span span = spans[i];
    if (i < pairCount && lossOf(span, spans[i + 1]) <= mostLoss) {
      span.raiseTo(spans[++i]);
      span.end = spans[i].end;
    }
    spans[count++] = span;
  }
  history.count = count;
}

}  // namespace skua
