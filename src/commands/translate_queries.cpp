// The translator's part for queries: their resets, their writes and their results
// (written_queries.h). Vulkan runs the commands on one query in the order of submission, so only
// the uses of a set's shadow buffer need barriers. The tracker does not see those uses, and the
// barriers are recorded here.

#include "commands/translator.h"
#include "resources/query_set.h"
#include "vulkan/fill.h"

namespace skua {
namespace {

// A resolve of up to so many queries that have just been written takes them from the pool. They are
// then copied twice, which costs less than the barriers around saving them first.
constexpr uint32_t kMostResolvedFromPool = 256;

constexpr VkQueryResultFlags kResultFlags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;

}  // namespace

// ---- Resets ----

void Translator::resetAllQueries() {
  recording_.queries.start();
  for (uint32_t i = 0; i < recording_.queries.setCount(); ++i) {
    resetStaleQueries(QuerySetNumber{i});
  }
}

void Translator::resetStaleQueries(QuerySetNumber set) {
  recording_.queries.takeRuns(set, WrittenQueries::Stale, [&](uint32_t first, uint32_t count) {
    fn_.CmdResetQueryPool(commands_, querySet(set).pool, first, count);
  });
}

void Translator::claimQuery(const QueryStep& step) {
  if (recording_.queries.claim(step.querySet, step.index)) {
    resetStaleQueries(step.querySet);
  }
}

// Vulkan allows no reset inside a render pass.
void Translator::claimQueriesOfPass() {
  for (uint32_t i = 0; i < pass_->renderQueryCount; ++i) {
    claimQuery(recording_.renderQueries[pass_->firstRenderQuery + i]);
  }
  bool isAnyStale = false;
  for (uint32_t i = 0; i < pass_->occlusionQueryCount; ++i) {
    const uint32_t index = recording_.occlusionQueries[pass_->firstOcclusionQuery + i];
    isAnyStale |= recording_.queries.claim(pass_->occlusionSet, index);
  }
  if (isAnyStale) {
    resetStaleQueries(pass_->occlusionSet);
  }
}

// ---- Writes ----

void Translator::translate(const command::ScopedQuery& query) {
  if (query.step.kind != QueryStep::End) {
    claimQuery(query.step);
  }
  recordStep(query.step);
}

void Translator::recordStep(const QueryStep& step) {
  VkQueryPool pool = querySet(step.querySet).pool;
  switch (step.kind) {
    case QueryStep::Timestamp:
    case QueryStep::FirstTimestamp:
      fn_.CmdWriteTimestamp2(commands_, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, step.index);
      // Drivers and tools disagree on what the other views' queries get, so they are left out.
      for (int view = 1; pass_ && view < std::popcount(pass_->viewMask); ++view) {
        recording_.queries.leaveOut(step.querySet, step.index + view);
      }
      break;
    case QueryStep::Begin: fn_.CmdBeginQuery(commands_, pool, step.index, 0); break;
    case QueryStep::End: fn_.CmdEndQuery(commands_, pool, step.index); break;
  }
}

// Nothing can be drawn until a render pipeline is bound. So a query that a workaround defers until
// then loses nothing, and one that ends before then is zero.
void Translator::translate(const command::OcclusionQuery& query) {
  VkQueryPool pool = querySet(pass_->occlusionSet).pool;
  if (!hasRenderPipeline_ && device_.vulkan().workarounds.deferOcclusionQueries) {
    deferredQuery_ = query.begins ? query.index : kNoIndex;
    if (!query.begins) {
      for (int view = 0; view < std::max(std::popcount(pass_->viewMask), 1); ++view) {
        recording_.queries.leaveOut(pass_->occlusionSet, query.index + view);
      }
    }
  } else if (query.begins) {
    fn_.CmdBeginQuery(commands_, pool, query.index, 0);
  } else {
    fn_.CmdEndQuery(commands_, pool, query.index);
  }
}

void Translator::beginDeferredQuery() {
  if (deferredQuery_ != kNoIndex) {
    fn_.CmdBeginQuery(commands_, querySet(pass_->occlusionSet).pool, deferredQuery_, 0);
  }
}

// ---- Results ----

// Saves all of a set's results, if any of `count` from `first` on needs it. Returns whether it did.
bool Translator::saveQueries(QuerySetNumber number, uint32_t first, uint32_t count) {
  WrittenQueries& queries = recording_.queries;
  if (queries.countIn(number, WrittenQueries::Unsaved, first, count) == 0 &&
      queries.countIn(number, WrittenQueries::LeftOut, first, count) == 0) {
    return false;
  }
  barriers_.enterScope(std::exchange(mayBeReadingShadow_, false));
  const RawQuerySet& set = querySet(number);
  const auto placeOf = [&](uint32_t index) { return set.shadow.offset + index * set.resultSize; };
  queries.takeRuns(number, WrittenQueries::Unsaved, [&](uint32_t first, uint32_t count) {
    fn_.CmdCopyQueryPoolResults(commands_, set.pool, first, count, set.shadow.buffer,
                                placeOf(first), set.resultSize, kResultFlags);
  });
  queries.takeRuns(number, WrittenQueries::LeftOut, [&](uint32_t first, uint32_t count) {
    vk::recordZeros(device_.vulkan(), commands_, {set.shadow.buffer, placeOf(first)},
                    count * set.resultSize);
  });
  return true;
}

void Translator::saveRemainingQueries() {
  for (uint32_t i = 0; i < recording_.queries.setCount(); ++i) {
    saveQueries(QuerySetNumber{i}, 0, QuerySet::kMaxCount);
  }
}

void Translator::translate(const command::ResolveQueries& resolve) {
  const auto& [number, first, count, destination, offset] = resolve.results;
  const RawQuerySet& set = querySet(number);
  const BufferPlace& to = buffer(destination);
  if (count <= kMostResolvedFromPool &&
      recording_.queries.countIn(number, WrittenQueries::Unsaved, first, count) == count) {
    fn_.CmdCopyQueryPoolResults(commands_, set.pool, first, count, to.buffer, to.offset + offset,
                                set.resultSize, kResultFlags);
    return;
  }
  if (saveQueries(number, first, count)) {
    barriers_.wait();
  }
  const VkBufferCopy region{set.shadow.offset + first * set.resultSize, to.offset + offset,
                            count * set.resultSize};
  fn_.CmdCopyBuffer(commands_, set.shadow.buffer, to.buffer, 1, &region);
  mayBeReadingShadow_ = true;
}

// The argument check has a barrier on either side.
Result<> Translator::translate(const command::ResolveTimestamps& resolve) {
  saveQueries(resolve.results.querySet, resolve.results.first, resolve.results.count);
  addCheck(resolve.check);
  TRY(runChecks(false));
  const BufferPlace from = recording_.checked.placeOf(resolve.check);
  const BufferPlace& to = buffer(resolve.results.destination);
  const VkBufferCopy region{from.offset, to.offset + resolve.results.offset,
                            resolve.results.count * QuerySet::kValueSize};
  fn_.CmdCopyBuffer(commands_, from.buffer, to.buffer, 1, &region);
  return {};
}

}  // namespace skua
