// What compute and render passes share: the lock on their command encoder, a debug group with their
// label, timestamps and statistics. They record straight into the command encoder's recording.

#pragma once

#include "commands/command_encoder.h"
#include "resources/query_set.h"

namespace skua {

// The label and the timestamps around a pass.
class PassFrame {
 public:
  Result<> begin(const Device& device, Recording& recording, std::string_view label,
                 const WGPUPassTimestampWrites* writes);
  void end(Recording& recording) const;

 private:
  bool hasLabel_ = false;
  QuerySet* querySet_ = nullptr;  // The recording keeps it alive.
  uint32_t endIndex_ = WGPU_QUERY_SET_INDEX_UNDEFINED;
};

// A pass encoder. `Base` is Encoder for a compute pass, and DrawEncoder for a render pass.
template <typename Base>
class Pass : public Base {
 public:
  // The error that this returns goes to the device at once. If a command of the pass has failed,
  // that error goes to the command encoder instead (WebGPU, "Finalization" of either kind of pass).
  Result<> end(const char* call) {
    REQUIRE(this->state() == Encoder::State::Open, "{} has ended already", *this);
    REQUIRE(!nested_ && parent_->isLocked(), "{} is not the open pass of {}", *this, *parent_);
    this->encode(call, [&] { return recordEnd(); });
    parent_->unlock(catchingOutOfMemory([&] { return this->close(); }));
    return {};
  }

  std::string name() const override {
    const bool needsOrigin = !this->isLabelled() && parent_->isLabelled();
    return needsOrigin ? format("{} of {}", Object::name(), *parent_) : Object::name();
  }

  std::string whereabouts() const override {
    return format("{}\n{}", Base::whereabouts(), parent_->whereabouts());
  }

  std::vector<std::string> debugGroupNames() const override {
    std::vector<std::string> names = parent_->debugGroupNames();
    const std::vector<std::string> own = Base::debugGroupNames();
    names.insert(names.end(), own.begin(), own.end());
    return names;
  }

  Result<> writeTimestamp(QuerySet* set, uint32_t index) {
    TRY(validateQuery(this->device(), set, "querySet", WGPUQueryType_Timestamp, index));
    return recordQueryStep(QueryStep::Timestamp, *set, index);
  }

  Result<> beginStatisticsQuery(QuerySet* set, uint32_t index) {
    TRY(validateQuery(this->device(), set, "querySet", WGPUQueryType_SkuaPipelineStatistics,
                      index));
    TRY(validateNoStatistics());
    statisticsSet_ = set;
    statisticsIndex_ = index;
    return recordQueryStep(QueryStep::Begin, *set, index);
  }

  Result<> endStatisticsQuery() {
    REQUIRE(statisticsSet_, "no statistics query has begun");
    return recordQueryStep(QueryStep::End, *std::exchange(statisticsSet_, nullptr),
                           statisticsIndex_);
  }

 protected:
  Pass(CommandEncoder& parent, ObjectType type, WGPUStringView label)
      : Base(parent.device(), type, label), parent_(&parent), nested_(parent.isLocked()) {}

  // Locks the command encoder and, unless that is invalid, records the beginning of the pass.
  template <typename Descriptor, typename Begin>
  void start(const char* call, const Descriptor& desc, Begin begin) noexcept {
    Recording* recording = parent_->lock(call, this->type());
    if (!recording) {
      return;
    }
    this->open(*recording);
    Result<> begun = catchingOutOfMemory([&]() -> Result<> {
      const std::string_view label = fromApi(desc.label);
      const bool isRender = std::is_same_v<Descriptor, WGPURenderPassDescriptor>;
      this->markForTrace(isRender ? Mark::RenderPass : Mark::ComputePass, label);
      parent_->notePassLabel(label);
      TRY(frame_.begin(this->device(), *recording, label, desc.timestampWrites));
      return begin();
    });
    if (!begun) [[unlikely]] {
      this->reject(begun.takeError(), call, "descriptor", &desc);
    }
  }

  // What the kind of pass has to validate and record at its end.
  virtual Result<> endContents() { return {}; }

 private:
  using Mark = command::TraceMark::Kind;

  virtual Result<> recordQueryStep(QueryStep::Kind kind, QuerySet& set, uint32_t index) = 0;

  Result<> validateNoStatistics() const {
    REQUIRE(!statisticsSet_, "the statistics query {} has not ended", statisticsIndex_);
    return {};
  }

  Result<> recordEnd() {
    TRY(validateNoStatistics());
    TRY(endContents());
    TRY(this->validateNoDebugGroups());
    frame_.end(this->recording());
    this->markForTrace(Mark::End);
    return {};
  }

  const Ref<CommandEncoder> parent_;
  const bool nested_;  // The pass began inside another, which has the command encoder's lock.
  PassFrame frame_;
  QuerySet* statisticsSet_ = nullptr;  // Of the open query. The recording keeps it alive.
  uint32_t statisticsIndex_ = 0;
};

}  // namespace skua
