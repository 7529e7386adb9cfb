// The order in which a recording's copies and dispatches run: level by level (hazards.h), so that
// independent ones share their barriers, whatever passes they are in.
//
// Encoders append commands in the program's order. The *window* is the end of the list, since the
// last fence, and holds only copies, dispatches and what the dispatches bind. When it closes it is
// sorted, unless it is in order already. Sorting drops the recorded binds, and gives each dispatch
// those that it lacks in its new place. For that a window must bind all that its dispatches use.
//
// The arguments of an indirect dispatch are checked just before a level: the lowest that follows
// their last write. Sorting adds one command for all the checks of a level. With the workaround
// scatter_small_copies it adds one for the level's small copies between buffers, if they are many.

#pragma once

#include "commands/commands.h"

namespace skua {

class Recording;

class Schedule {
 public:
  explicit Schedule(bool scattersCopies) : scattersCopies_(scattersCopies) {}

  // Each of these ends the open usage scope, and puts it in the window. Its command, and before
  // that those which bind what it uses, are to be appended next.
  ScopeEntry addBufferCopy(Recording& recording, uint64_t size);
  ScopeEntry addOtherCopy(Recording& recording);
  ScopeEntry addDispatch(Recording& recording, uint64_t invocations);
  command::DispatchIndirect addIndirectDispatch(Recording& recording, Buffer& arguments,
                                                uint64_t offset);

  // Closes the window. This must come before any other command is appended, and before the scope of
  // such a command ends. If it runs out of memory, the window stays as it was.
  void fence(Recording& recording);

  // This changes whenever a window opens.
  uint32_t windowNumber() const { return windowNumber_; }

  void reset() noexcept;
  size_t bytes() const { return peakBytes_; }
  void shrink_to_fit() { *this = Schedule(scattersCopies_); }

 private:
  class Binder;

  // The work of a level runs in this order. A GPU may have to wait where the kind changes.
  enum class Work : uint8_t { Check, SmallCopy, Copy, Dispatch };

  // A bound on the memory that sorting needs.
  static constexpr uint32_t kMostScopes = 16384;

  // A copy, a dispatch or an argument check. A check's item is just before that of its dispatch.
  struct Item {
    uint32_t rank;
    uint32_t firstSet;  // Where the sets of a dispatch start in `sets_`.
    CommandList::Reader command;
    const ComputePipeline* pipeline;  // Null unless the item is a dispatch.
    const command::PushImmediates* immediates;
    uint32_t probeContext;
    uint32_t check;  // Of an indirect dispatch, once appendChecks() has passed.
  };

  Work workOfBufferCopy(uint64_t size) const;
  void makeRoom(Recording& recording);
  ScopeEntry endScope(Tracker& tracker, Work work);
  // What the window is sorted by.
  uint32_t rankOf(Level level, Work work) const;
  void sort(Recording& recording);
  void listItems(CommandList::Reader reader);
  void orderItems();
  void appendChecks(Recording& recording, Level level, std::span<const uint32_t> checks);
  void append(const Item& item);

  bool scattersCopies_;

  // The open window. There is none while `scopeCount_` is 0.
  uint32_t windowNumber_ = 0;
  uint32_t scopeCount_ = 0;
  size_t start_ = 0;  // In the recording's commands.
  Level lowestLevel_ = 0;
  uint32_t highestRank_ = 0;
  uint32_t smallCopyCount_ = 0;
  bool needsSorting_ = false;
  bool isFull_ = false;

  // What sort() works with.
  std::vector<Item> items_;
  std::vector<const command::BindSet*> sets_;
  std::vector<uint32_t> rankEnds_;
  std::vector<uint32_t> order_;  // Positions in `items_`.
  CommandList sorted_;
  size_t peakBytes_ = 0;
};

}  // namespace skua
