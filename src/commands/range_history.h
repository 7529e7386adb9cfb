// For each resource of a recording, the levels (hazards.h) at which its parts have been used.
//
// A resource's *history* is a sorted list of disjoint spans. It may give a level that is higher
// than need be, which costs at most a barrier, but never one that is too low. Two short cuts use
// that freedom to keep the cost of an access constant:
//  - an access leaves one span in place of all those that it covers, so no span is passed twice;
//  - a history that has grown to kMostSpans joins the neighbours that lose least by it.

#pragma once

#include <algorithm>
#include <span>

#include "base/small_vector.h"
#include "commands/tracked.h"

namespace skua {

class Resource;

// A read or a write of a buffer's bytes from `begin` up to `end`, or of a texture's texels
// in some numbering. It is never empty. A write may read too.
struct Access {
  const Resource* resource;
  uint64_t begin;
  uint64_t end;
  HistoryNumber history;
  bool writes;

  bool conflictsWith(const Access& other) const {
    return resource == other.resource && (writes || other.writes) && begin < other.end &&
           other.begin < end;
  }
};

class RangeHistories {
 public:
  static constexpr uint32_t kMostSpans = 512;

  // Begins the history of another resource.
  HistoryNumber add() {
    const uint32_t first = makeRoom(1);
    histories_.push_back({first, 0, 1});
    return static_cast<HistoryNumber>(histories_.size() - 1);
  }

  // The lowest level that is above those of all the noted accesses that this one conflicts with.
  Level lowestLevel(const Access& access) const {
    const History& history = histories_[access.history];
    return history.count == 0 ? 0 : lowestLevel(history, access);
  }

  // Most resources are only ever used through one range, so that case is inline.
  void note(const Access& access, Level level) {
    SKUA_CHECK(access.begin < access.end);
    History& history = histories_[access.history];
    const Span own{access.begin, access.end, access.writes ? level + 1 : 0, level + 1};
    Span& first = spans_[history.first];
    if (history.count == 0) {
      first = own;
      history.count = 1;
    } else if (first.begin == own.begin && first.end == own.end) {
      first.raiseTo(own);
    } else {
      insert(history, own);
    }
  }

  void reset() noexcept {
    histories_.clear();
    spans_.clear();
  }
  size_t bytes() const { return histories_.bytes() + spans_.size() * sizeof(Span); }
  void shrink_to_fit() {
    histories_.shrink_to_fit();
    spans_.shrink_to_fit();
  }

 private:
  struct Span {
    uint64_t begin;
    uint64_t end;
    Level nextRead;   // The lowest level at which it may be read: one above its last write.
    Level nextWrite;  // The lowest level at which it may be written: one above its last use.

    void raiseTo(const Span& other) {
      nextRead = std::max(nextRead, other.nextRead);
      nextWrite = std::max(nextWrite, other.nextWrite);
    }
  };

  // A history's room in `spans_`. When it needs more it moves to the end, with twice as much.
  struct History {
    uint32_t first;
    uint16_t count;
    uint16_t capacity;
  };

  Level lowestLevel(const History& history, const Access& access) const;
  // Adds spans to the end of `spans_`, and returns the position of the first.
  uint32_t makeRoom(size_t count) {
    const uint32_t first = spans_.size();
    spans_.resize(first + count);
    return first;
  }

  void insert(History& history, Span own);
  void replace(History& history, uint32_t from, uint32_t to, std::span<const Span> others);
  void joinNeighbours(History& history);

  Numbered<HistoryNumber, History> histories_;
  SmallVector<Span, 4> spans_;
};

}  // namespace skua
