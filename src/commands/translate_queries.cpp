// The translator's part for queries: their resets, their writes and their results
// (written_queries.h). Vulkan runs the commands on one query in the order of submission, so only
// the uses of a set's shadow buffer need barriers.

#include "commands/translator.h"
#include "resources/query_set.h"

namespace skua {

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
      recording_.queries.leaveOut(pass_->occlusionSet, query.index);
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

bool Translator::hasUnsavedQueries(QuerySetNumber set) const {
  return recording_.queries.hasAny(set, WrittenQueries::Unsaved) ||
         recording_.queries.hasAny(set, WrittenQueries::LeftOut);
}

void Translator::saveQueries(QuerySetNumber number) {
  const RawQuerySet& set = querySet(number);
  const auto placeOf = [&](uint32_t index) { return set.shadow.offset + index * set.resultSize; };
  recording_.queries.takeRuns(number, WrittenQueries::Unsaved, [&](uint32_t first, uint32_t count) {
    fn_.CmdCopyQueryPoolResults(commands_, set.pool, first, count, set.shadow.buffer,
                                placeOf(first), set.resultSize,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  });
  recording_.queries.takeRuns(number, WrittenQueries::LeftOut, [&](uint32_t first, uint32_t count) {
    fn_.CmdFillBuffer(commands_, set.shadow.buffer, placeOf(first), count * set.resultSize, 0);
  });
}

// A resolve counts as writing its set, so a barrier lies between it and the one before. Returns
// whether this has recorded another.
bool Translator::saveQueriesForResolve(QuerySetNumber set) {
  hasResolvedQueries_ = true;
  if (!hasUnsavedQueries(set)) {
    return false;
  }
  saveQueries(set);
  barriers_.wait();
  return true;
}

void Translator::saveRemainingQueries() {
  for (uint32_t i = 0; i < recording_.queries.setCount(); ++i) {
    if (hasUnsavedQueries(QuerySetNumber{i})) {
      barriers_.enterScope(std::exchange(hasResolvedQueries_, false));
      saveQueries(QuerySetNumber{i});
    }
  }
}

void Translator::translate(const command::ResolveQueries& resolve) {
  const auto& [number, first, count, destination, offset] = resolve.results;
  saveQueriesForResolve(number);
  const RawQuerySet& set = querySet(number);
  const BufferPlace& to = buffer(destination);
  const VkBufferCopy region{set.shadow.offset + first * set.resultSize, to.offset + offset,
                            count * set.resultSize};
  fn_.CmdCopyBuffer(commands_, set.shadow.buffer, to.buffer, 1, &region);
}

Result<> Translator::translate(const command::ResolveTimestamps& resolve) {
  const bool followsBarrier = saveQueriesForResolve(resolve.results.querySet);
  addCheck(resolve.check);
  TRY(runChecks(followsBarrier));
  const BufferPlace from = recording_.checked.placeOf(resolve.check);
  const BufferPlace& to = buffer(resolve.results.destination);
  const VkBufferCopy region{from.offset, to.offset + resolve.results.offset,
                            resolve.results.count * QuerySet::kValueSize};
  fn_.CmdCopyBuffer(commands_, from.buffer, to.buffer, 1, &region);
  return {};
}

}  // namespace skua
