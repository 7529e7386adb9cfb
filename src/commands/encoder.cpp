#include "commands/encoder.h"

namespace skua {

void Encoder::fail(Error error) noexcept {
  if (!error_) {
    error_ = std::move(error);
  }
  setAccepting(false);
}

bool Encoder::admitTraced(const char* call) noexcept {
  timedCall_ = call && trace::isOn() ? trace::Span::beginCall(call, trace::Pace::Brief) : nullptr;
  // A refusal may run a callback, which may release this encoder.
  if (timedCall_ && !acceptsTraced_) {
    endTimedCall();
  }
  return acceptsTraced_;
}

void Encoder::endTimedCall() noexcept { trace::Span::end(std::exchange(timedCall_, nullptr)); }

Error Encoder::whyRefused() const noexcept {
  Result<> usable = catchingOutOfMemory([&]() -> Result<> {
    REQUIRE(state_ != State::Ended, "{} has ended", *this);
    REQUIRE(state_ != State::Locked || error_, "{} is locked until its open pass ends, which is {}",
            *this, nameOfOpenPass());
    return {};
  });
  return usable.takeError();
}

void Encoder::deliver(Error error, const char* call) noexcept {
  if (state_ == State::Ended) {
    device().report(std::move(error), call);
  } else {
    fail(std::move(error).within(spelled(call)).withNotes([&] { return whereabouts(); }));
  }
}

std::string Encoder::whereabouts() const {
  const uint64_t number = commandCount_ & ~kRefusing;
  std::string text = number == 0 ? format("at the beginning of {}", Object::name())
                                 : format("at command {} of {}", number, Object::name());
  if (!debugGroups_.empty()) {
    text += ", in the debug group " + debugGroups_.text();
  }
  return text;
}

std::vector<std::string> Encoder::debugGroupNames() const {
  constexpr size_t kMostNames = 32;  // So that a copy of them at each push takes a bounded time.
  const std::vector<std::string_view> names = debugGroups_.names(kMostNames);
  return {names.rbegin(), names.rend()};
}

const Ref<const EncoderPlace>& Encoder::place() {
  if (!place_) {
    const auto place = makeRef<EncoderPlace>();
    place->name = name();
    place->label = label();
    place->debugGroups = debugGroupNames();
    place_ = place;
  }
  return place_;
}

ProbeMemory& Encoder::probeMemory() {
  if (!recording_->probes) {
    recording_->probes = makeRef<ProbeMemory>(device());
  }
  return *recording_->probes;
}

uint32_t Encoder::addProbeContext(const ProbedPipeline& pipeline) {
  return probeMemory().contextOf(pipeline, place());
}

uint32_t Encoder::addProbeContexts(const ProbeMemory& ofBundle) {
  return probeMemory().addContextsOf(ofBundle, place());
}

void Encoder::leavePlace() {
  if (place_) [[unlikely]] {
    place_ = nullptr;
    rebindPipeline();
  }
}

Result<> Encoder::validateNoDebugGroups() const {
  REQUIRE(debugGroups_.empty(), "{} has {} debug groups that were not popped: {}", *this,
          debugGroups_.count(), debugGroups_.text());
  return {};
}

Result<> Encoder::close() {
  const State state = state_;
  setState(State::Ended);
  REQUIRE(state != State::Ended, "{} has ended already", *this);
  TRY(validateUse(device(), this, "the encoder"));
  if (error_) {
    return std::move(error_);
  }
  REQUIRE(state == State::Open, "{} has a pass that has not ended: {}", *this, nameOfOpenPass());
  return validateNoDebugGroups();
}

Result<> Encoder::pushDebugGroup(std::string_view label) {
  debugGroups_.push(label);
  leavePlace();
  recording_->addLabel(command::DebugLabel::Push, label);
  markForTrace(command::TraceMark::Kind::Group, label);
  return {};
}

Result<> Encoder::popDebugGroup() {
  REQUIRE(!debugGroups_.empty(), "there is no debug group to pop");
  debugGroups_.pop();
  leavePlace();
  markForTrace(command::TraceMark::Kind::End);
  recording_->addLabel(command::DebugLabel::Pop, {});
  return {};
}

Result<> Encoder::insertDebugMarker(std::string_view label) {
  recording_->addLabel(command::DebugLabel::Insert, label);
  return {};
}

}  // namespace skua
