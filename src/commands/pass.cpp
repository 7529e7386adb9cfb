#include "commands/pass.h"

#include "resources/query_set.h"

namespace skua {
namespace {

constexpr uint32_t kNoQuery = WGPU_QUERY_SET_INDEX_UNDEFINED;

// WebGPU, "Timestamp Query", "Validate timestampWrites".
Result<> validate(const Device& device, const WGPUPassTimestampWrites& writes) {
  TRY(validateChain(writes));
  REQUIRE(writes.beginningOfPassWriteIndex != writes.endOfPassWriteIndex,
          "beginningOfPassWriteIndex and endOfPassWriteIndex must differ, and one must be set");
  for (const uint32_t index : {writes.beginningOfPassWriteIndex, writes.endOfPassWriteIndex}) {
    if (index != kNoQuery) {
      TRY(validateQuery(device, fromApi(writes.querySet), "querySet", WGPUQueryType_Timestamp,
                        index));
    }
  }
  return {};
}

}  // namespace

Result<> PassFrame::begin(const Device& device, Recording& recording, std::string_view label,
                          const WGPUPassTimestampWrites* writes) {
  hasLabel_ = !label.empty();
  if (hasLabel_) {
    recording.addLabel(command::DebugLabel::Push, label);
  }
  if (writes) {
    TRY_WITHIN(validate(device, *writes), "timestampWrites");
    querySet_ = fromApi(writes->querySet);
    endIndex_ = writes->endOfPassWriteIndex;
    recording.tracker.list(*querySet_);
    if (writes->beginningOfPassWriteIndex != kNoQuery) {
      recordQuery(recording, QueryStep::FirstTimestamp, *querySet_,
                  writes->beginningOfPassWriteIndex);
    }
  }
  return {};
}

void PassFrame::end(Recording& recording) const {
  if (endIndex_ != kNoQuery) {
    recordQuery(recording, QueryStep::Timestamp, *querySet_, endIndex_);
  }
  if (hasLabel_) {
    recording.addLabel(command::DebugLabel::Pop, {});
  }
}

}  // namespace skua
