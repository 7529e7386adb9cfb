// The Tracker's part for hazards: it gives each usage scope a level.
//
// Two scopes have a *hazard* if they access the same bytes of a buffer, the same texels of a
// texture or the same query set, and one of the two writes. A scope's *level* is the lowest that is
// above those of the earlier scopes with which it has a hazard. Scopes run level by level
// (schedule.h), with one global barrier between two levels. A *fence* keeps the scopes after it
// from running before those before it: their levels are at least the highest so far.
//
// A pass's uses of read-only buffers (Buffer::isReadOnlyInPasses()) are mostly not reported here.
// Such a pass counts as reading every read-only buffer, so a copy to one of them is in hazard with
// it. Once the recording has such a copy, dispatches do report those uses.

#pragma once

#include <optional>
#include <utility>

#include "commands/range_history.h"

namespace skua {

// All that a recording with few accesses reads and writes.
struct Footprint {
  std::span<const Access> accesses;
  bool readsAllReadOnlyBuffers;
  bool writesReadOnlyBuffer;
};

class Hazards {
 public:
  static constexpr uint32_t kMostInFootprint = 32;

  // The accesses of a scope go into the histories only when the next scope begins. So they are not
  // in hazard with each other, and a scope that repeats or is the last costs little.
  void beginScope() {
    for (const Access& access : std::span(accesses_).subspan(firstOfScope_)) {
      histories_.note(access, level_);
    }
    if (accesses_.size() > kMostInFootprint) {
      accesses_.clear();
      hasAllAccesses_ = false;
    }
    firstOfScope_ = static_cast<uint32_t>(accesses_.size());
    level_ = attachmentLevel_ = 0;
    writes_ = readsAllReadOnly_ = writesReadOnly_ = false;
  }

  // The open scope is a pass that does not report its uses of read-only buffers.
  void readAllReadOnlyBuffers() {
    keepFrom(nextReadOnlyRead_);
    readsAllReadOnly_ = true;
  }

  // The open scope copies to a read-only buffer. The caller reports that access with add() too.
  void writeReadOnlyBuffer() {
    keepFrom(nextReadOnlyWrite_);
    writesReadOnly_ = true;
  }

  bool hasReadAllReadOnlyBuffers() const { return nextReadOnlyWrite_ != 0; }
  bool hasWrittenReadOnlyBuffer() const { return nextReadOnlyRead_ != 0; }

  // The open scope accesses a range of the resource that has this record.
  void add(const Resource& resource, HazardRecord& record, uint64_t begin, uint64_t end,
           bool writes) {
    if (record.history == HistoryNumber::None) {
      record.history = histories_.add();
    } else if (record.lastAccess >= firstOfScope_ && record.lastAccess < accesses_.size()) {
      // A render pass may use one resource for each of its draws.
      const Access& last = accesses_[record.lastAccess];
      if (last.resource == &resource && last.begin == begin && last.end == end &&
          last.writes == writes) {
        return;
      }
    }
    record.lastAccess = static_cast<uint32_t>(accesses_.size());
    accesses_.push_back({&resource, begin, end, record.history, writes});
    keepFrom(histories_.lowestLevel(accesses_.back()));
    writes_ |= writes;
  }

  // The same for writing an attachment of a render pass, which its shaders need not wait for.
  void addAttachment(const Resource& resource, HazardRecord& record, uint64_t begin, uint64_t end) {
    const Level ofShaders = level_;
    add(resource, record, begin, end, true);
    attachmentLevel_ = std::max(attachmentLevel_, std::exchange(level_, ofShaders));
  }
  // The lowest level for the open scope, leaving aside its attachments and the fences.
  Level shaderLevel() const { return level_; }

  // A read that runs just before a level, with barriers of its own, and that the open scope must
  // follow. Returns that level, which is at least `lowest`.
  Level readFirst(const Resource& resource, HazardRecord& record, uint64_t begin, uint64_t end,
                  Level lowest) {
    if (record.history == HistoryNumber::None) {
      record.history = histories_.add();
    }
    const Access access{&resource, begin, end, record.history, false};
    const Level level = std::max({lowest, lowest_, histories_.lowestLevel(access)});
    histories_.note(access, level);
    hasAllAccesses_ = false;
    keepFrom(level);
    return level;
  }

  std::span<const Access> openAccesses() const {
    return std::span(accesses_).subspan(firstOfScope_);
  }
  // The open scope also has accesses that add() is not told of: those of binding arrays.
  void addUnreported(bool writes) {
    hasAllAccesses_ = false;
    writes_ |= writes;
  }

  // Opens the scope that has just ended again, for a dispatch with the very same accesses. The two
  // are in hazard exactly if they write anything.
  void repeatScope() { level_ += writes_; }

  // The open scope's level is to be `level` or higher.
  void keepFrom(Level level) { level_ = std::max(level_, level); }
  Level highestLevel() const { return highest_; }
  // Returns the lowest level that a scope can get from here on.
  Level fence() { return lowest_ = highest_; }

  Level endScope() {
    keepFrom(std::max(lowest_, attachmentLevel_));
    highest_ = std::max(highest_, level_);
    if (readsAllReadOnly_) {
      nextReadOnlyWrite_ = std::max(nextReadOnlyWrite_, level_ + 1);
    }
    if (writesReadOnly_) {
      nextReadOnlyRead_ = std::max(nextReadOnlyRead_, level_ + 1);
    }
    return level_;
  }

  // There is none if the recording has more than kMostInFootprint accesses, a readFirst() or an
  // addUnreported().
  std::optional<Footprint> footprint() const {
    if (!hasAllAccesses_ || accesses_.size() > kMostInFootprint) {
      return std::nullopt;
    }
    return Footprint{accesses_, hasReadAllReadOnlyBuffers(), hasWrittenReadOnlyBuffer()};
  }

  void reset() noexcept {
    histories_.reset();
    accesses_.clear();
    hasAllAccesses_ = true;
    firstOfScope_ = lowest_ = highest_ = nextReadOnlyRead_ = nextReadOnlyWrite_ = 0;
  }
  size_t bytes() const { return histories_.bytes() + std::span(accesses_).size_bytes(); }
  void shrink_to_fit() {
    histories_.shrink_to_fit();
    accesses_.shrink_to_fit();
  }

 private:
  RangeHistories histories_;
  // Those of the open scope, from `firstOfScope_` on. Earlier ones stay while they are few.
  std::vector<Access> accesses_;
  uint32_t firstOfScope_ = 0;
  bool hasAllAccesses_ = true;

  Level lowest_ = 0;  // What the latest fence allows.
  Level highest_ = 0;
  // The lowest levels for a pass that reads all read-only buffers, and for a copy to one.
  Level nextReadOnlyRead_ = 0;
  Level nextReadOnlyWrite_ = 0;

  // These describe the open scope.
  Level level_ = 0;
  Level attachmentLevel_ = 0;
  bool writes_ = false;
  bool readsAllReadOnly_ = false;
  bool writesReadOnly_ = false;
};

}  // namespace skua
