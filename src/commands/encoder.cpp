#include "commands/encoder.h"

namespace skua {

void Encoder::fail(Error error) noexcept {
  if (!error_) {
    error_ = std::move(error);
  }
  accepting_ = false;
}

void Encoder::refuse(const char* call) noexcept {
  Result<> usable = catchingOutOfMemory([&]() -> Result<> {
    REQUIRE(state_ != State::Ended, "{} has ended", *this);
    REQUIRE(state_ != State::Locked, "{} is locked until its open pass ends", *this);
    return {};
  });
  if (state_ == State::Ended) {
    device().report(usable.takeError(), call);
  } else if (!usable) {
    fail(usable.takeError().within(call));
  }
}

Result<> Encoder::close() {
  const State state = state_;
  setState(State::Ended);
  REQUIRE(state != State::Ended, "{} has ended already", *this);
  TRY(validateUse(device(), this, "the encoder"));
  if (error_) {
    return std::move(error_).within(toText(*this));
  }
  REQUIRE(state == State::Open, "{} has a pass that has not ended", *this);
  REQUIRE(debugDepth_ == 0, "{} has {} debug groups that were not popped", *this, debugDepth_);
  return {};
}

Result<> Encoder::pushDebugGroup(std::string_view label) {
  ++debugDepth_;
  recording_->addLabel(command::DebugLabel::Push, label);
  return {};
}

Result<> Encoder::popDebugGroup() {
  REQUIRE(debugDepth_ > 0, "there is no debug group to pop");
  --debugDepth_;
  recording_->addLabel(command::DebugLabel::Pop, {});
  return {};
}

Result<> Encoder::insertDebugMarker(std::string_view label) {
  recording_->addLabel(command::DebugLabel::Insert, label);
  return {};
}

}  // namespace skua
