#include "commands/schedule.h"

#include <numeric>

#include "base/lists.h"
#include "commands/audit.h"
#include "commands/recording.h"

namespace skua {
namespace {

constexpr uint32_t kKindsOfWork = 4;

// Larger work than this is not moved before earlier work. It fills a GPU by itself, and in the
// program's order it is likelier to find its input in the cache.
constexpr uint64_t kMostMovedInvocations = 1 << 20;
constexpr uint64_t kMostMovedBytes = 4 << 20;

template <typename Command, typename... Others>
constexpr bool kIsOneOf = (std::is_same_v<Command, Others> || ...);

// Of two commands that have an array(), the first of which may be null.
template <typename Command>
bool haveSameArray(const Command* bound, const Command& wanted) {
  const auto words = wanted.array();
  return bound &&
         std::equal(words.begin(), words.end(), bound->array().begin(), bound->array().end());
}

}  // namespace

// Appends the binds that a dispatch needs, less those that are in force.
class Schedule::Binder {
 public:
  explicit Binder(CommandList& commands) : commands_(commands) {}

  void bind(const Item& dispatch, const command::BindSet* const* sets) {
    const PipelineLayout& layout = dispatch.pipeline->layout();
    if (dispatch.pipeline != pipeline_ || dispatch.probeContext != probeContext_) {
      const uint32_t kept = pipeline_ ? layout.compatibleGroupCount(pipeline_->layout()) : 0;
      std::fill(sets_.begin() + kept, sets_.end(), nullptr);
      pipeline_ = dispatch.pipeline;
      probeContext_ = dispatch.probeContext;
      commands_.append(
          command::BindComputePipeline{.probeContext = probeContext_, .pipeline = pipeline_});
    }
    for (const uint32_t index : SetBits(layout.groupMask())) {
      const command::BindSet& wanted = **sets++;
      if (!haveSameArray(sets_[index], wanted) || sets_[index]->set != wanted.set) {
        sets_[index] = append(wanted, layout);
      }
    }
    if (pipeline_->immediateSlots() != 0 && !haveSameArray(immediates_, *dispatch.immediates)) {
      immediates_ = append(*dispatch.immediates, layout);
    }
  }

  // A kernel of the library's takes the place of all that was bound.
  void forget() {
    pipeline_ = nullptr;
    immediates_ = nullptr;
  }

 private:
  template <typename Command>
  const Command* append(const Command& recorded, const PipelineLayout& layout) {
    commands_.at(commands_.append(recorded)).layout = layout.handle();
    commands_.appendArray(recorded.array());
    return &recorded;
  }

  CommandList& commands_;
  const ComputePipeline* pipeline_ = nullptr;
  uint32_t probeContext_ = kNoIndex;
  std::array<const command::BindSet*, kMaxBindGroups> sets_{};
  const command::PushImmediates* immediates_ = nullptr;
};

Schedule::Work Schedule::workOfBufferCopy(uint64_t size) const {
  return scattersCopies_ && size <= Scatter::kLargestRegion ? Work::SmallCopy : Work::Copy;
}

ScopeEntry Schedule::addBufferCopy(Recording& recording, uint64_t size) {
  makeRoom(recording);
  if (size > kMostMovedBytes) {
    recording.tracker.keepInOrder();
  }
  const Work work = workOfBufferCopy(size);
  smallCopyCount_ += work == Work::SmallCopy;
  needsSorting_ |= smallCopyCount_ >= command::SmallCopies::kFewest;
  return endScope(recording.tracker, work);
}

ScopeEntry Schedule::addOtherCopy(Recording& recording) {
  makeRoom(recording);
  return endScope(recording.tracker, Work::Copy);
}

ScopeEntry Schedule::addDispatch(Recording& recording, uint64_t invocations) {
  makeRoom(recording);
  if (invocations > kMostMovedInvocations) {
    recording.tracker.keepInOrder();
  }
  return endScope(recording.tracker, Work::Dispatch);
}

command::DispatchIndirect Schedule::addIndirectDispatch(Recording& recording, Buffer& arguments,
                                                        uint64_t offset) {
  Tracker& tracker = recording.tracker;
  makeRoom(recording);
  needsSorting_ = true;
  const Level checkLevel = tracker.checkFirst(arguments, offset, sizeof(VkDispatchIndirectCommand));
  return {.entry = endScope(tracker, Work::Dispatch),
          .checkLevel = checkLevel,
          .buffer = tracker.list(arguments),
          .offset = offset};
}

// Sees to it that a window is open, and that it can take the open scope.
SKUA_INLINE void Schedule::makeRoom(Recording& recording) {
  // Nothing may pass a late clear either way, so a scope that has one is alone in its window.
  const bool hasLateClears = recording.tracker.contents().hasNewLateClears();
  if (isFull_ || hasLateClears) [[unlikely]] {
    fence(recording);
  }
  if (scopeCount_++ == 0) {
    ++windowNumber_;
    start_ = recording.commands.size();
    lowestLevel_ = recording.tracker.fence();
    highestRank_ = smallCopyCount_ = 0;
  }
  isFull_ = hasLateClears || scopeCount_ == kMostScopes;
}

SKUA_INLINE ScopeEntry Schedule::endScope(Tracker& tracker, Work work) {
  const ScopeEntry entry = tracker.endScope();
  const uint32_t rank = rankOf(entry.level, work);
  needsSorting_ |= rank < highestRank_;
  highestRank_ = std::max(highestRank_, rank);
  return entry;
}

void Schedule::fence(Recording& recording) {
  if (needsSorting_) {
    sort(recording);
  }
  scopeCount_ = 0;
  needsSorting_ = isFull_ = false;
  recording.tracker.fence();
}

void Schedule::reset() noexcept {
  scopeCount_ = 0;
  needsSorting_ = isFull_ = false;
  peakBytes_ = 0;
}

uint32_t Schedule::rankOf(Level level, Work work) const {
  SKUA_CHECK(level >= lowestLevel_);
  return (level - lowestLevel_) * kKindsOfWork + static_cast<uint32_t>(work);
}

void Schedule::sort(Recording& recording) {
  const CommandList::Reader recorded(recording.commands, start_);
  listItems(recorded);
  orderItems();

  sorted_.clear();
  Binder binder(sorted_);
  for (std::span<const uint32_t> rest = order_; !rest.empty();) {
    const uint32_t rank = items_[rest[0]].rank;
    const std::span<const uint32_t> ofRank =
        rest.first(order_.data() + rankEnds_[rank] - rest.data());
    rest = rest.subspan(ofRank.size());
    const Level level = lowestLevel_ + rank / kKindsOfWork;
    const auto work = static_cast<Work>(rank % kKindsOfWork);
    if (work == Work::Check) {
      appendChecks(recording, level, ofRank);
      binder.forget();
      continue;
    }
    if (work == Work::SmallCopy && ofRank.size() >= command::SmallCopies::kFewest) {
      static_assert(kMostScopes <= Scatter::kMostRegions);
      recording.activities |= kDispatches;
      sorted_.append(
          command::SmallCopies{.entry = {level}, .count = static_cast<uint32_t>(ofRank.size())});
      binder.forget();
    }
    for (const uint32_t position : ofRank) {
      const Item& item = items_[position];
      if (item.pipeline) {
        binder.bind(item, sets_.data() + item.firstSet);
      }
      append(item);
    }
  }

  auditSorting(recorded, CommandList::Reader(sorted_));
  recording.commands.replaceEnd(start_, sorted_);
  peakBytes_ =
      std::max(peakBytes_, sorted_.size() + bytesOfLists(items_, sets_, rankEnds_, order_));
}

// Lists the window's scopes in the recorded order, each dispatch with what is bound for it.
void Schedule::listItems(CommandList::Reader reader) {
  using namespace command;
  items_.clear();
  sets_.clear();
  const ComputePipeline* pipeline = nullptr;
  uint32_t probeContext = kNoIndex;
  std::array<const BindSet*, kMaxBindGroups> sets{};
  const PushImmediates* immediates = nullptr;
  while (!reader.atEnd()) {
    const CommandList::Reader start = reader;
    visitNext(reader, [&]<typename Command>(const Command& next) {
      if constexpr (std::is_same_v<Command, BindComputePipeline>) {
        pipeline = next.pipeline;
        probeContext = next.probeContext;
      } else if constexpr (std::is_same_v<Command, BindSet>) {
        sets[next.index] = &next;
      } else if constexpr (std::is_same_v<Command, PushImmediates>) {
        immediates = &next;
      } else if constexpr (kIsOneOf<Command, Dispatch, DispatchIndirect>) {
        if constexpr (std::is_same_v<Command, DispatchIndirect>) {
          items_.push_back({rankOf(next.checkLevel, Work::Check), 0, start});
        }
        SKUA_CHECK(pipeline && (immediates || pipeline->immediateSlots() == 0));
        items_.push_back({rankOf(next.entry.level, Work::Dispatch),
                          static_cast<uint32_t>(sets_.size()), start, pipeline, immediates,
                          probeContext});
        for (const uint32_t index : SetBits(pipeline->layout().groupMask())) {
          SKUA_CHECK(sets[index]);
          sets_.push_back(sets[index]);
        }
      } else if constexpr (std::is_same_v<Command, CopyBuffer>) {
        items_.push_back({rankOf(next.entry.level, workOfBufferCopy(next.region.size)), 0, start});
      } else if constexpr (kIsOneOf<Command, FillBuffer, CopyBufferTexture, CopyTexture>) {
        items_.push_back({rankOf(next.entry.level, Work::Copy), 0, start});
      } else {
        SKUA_CHECK(!"a command that needs a fence is in a window");
      }
    });
  }
}

// A counting sort, which keeps the recorded order within a rank. A scope adds at most one level,
// so the ranks are few. Each rank's entry is its start until its items have been placed.
void Schedule::orderItems() {
  rankEnds_.assign(highestRank_ + 2, 0);
  for (const Item& item : items_) {
    ++rankEnds_[item.rank + 1];
  }
  std::partial_sum(rankEnds_.begin(), rankEnds_.end(), rankEnds_.begin());
  order_.resize(items_.size());
  for (uint32_t i = 0; i < items_.size(); ++i) {
    order_[rankEnds_[items_[i].rank]++] = i;
  }
}

void Schedule::append(const Item& item) {
  CommandList::Reader reader = item.command;
  command::visitNext(reader, [&]<typename Command>(const Command& recorded) {
    [[maybe_unused]] const auto position = sorted_.append(recorded);
    if constexpr (std::is_same_v<Command, command::DispatchIndirect>) {
      sorted_.at(position).check = item.check;
    }
  });
}

// Appends one command for the checks of a level, which are at these positions in `items_`.
void Schedule::appendChecks(Recording& recording, Level level, std::span<const uint32_t> checks) {
  sorted_.append(
      command::CheckDispatches{.entry = {level},
                               .firstCheck = static_cast<uint32_t>(recording.checks.size()),
                               .checkCount = static_cast<uint32_t>(checks.size())});
  for (const uint32_t position : checks) {
    Item& item = items_[position + 1];
    const auto& dispatch = CommandList::Reader(item.command).read<command::DispatchIndirect>();
    const uint32_t limit = item.pipeline->device().limits().maxComputeWorkgroupsPerDimension;
    item.check = recording.addCheck({ArgumentCheck::Dispatch, limit, dispatch.buffer,
                                     dispatch.offset, item.pipeline->mostWorkgroups()});
  }
}

}  // namespace skua
