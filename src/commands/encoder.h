// What the four kinds of encoder share: their state, their first error, and debug groups.
//
// A command's method validates and records, and returns its error. The C entry point calls it
// through encode(), which keeps the first error for finish() and ignores every command after it. An
// encoder belongs to one thread at a time, and takes no lock.

#pragma once

#include "commands/recording.h"

namespace skua {

class Encoder : public Object {
 public:
  template <typename Command>
  void encode(const char* call, Command command) noexcept {
    if (!accepting_) [[unlikely]] {
      refuse(call);
    } else if (Result<> result = catchingOutOfMemory(command); !result) [[unlikely]] {
      fail(result.takeError().within(call));
    }
  }

  Result<> pushDebugGroup(std::string_view label);
  Result<> popDebugGroup();
  Result<> insertDebugMarker(std::string_view label);

 protected:
  enum class State : uint8_t { Open, Locked, Ended };

  using Object::Object;

  // Starts accepting commands. An encoder that never does is invalid.
  void open(Recording& recording) {
    recording_ = &recording;
    accepting_ = true;
  }

  State state() const { return state_; }
  void setState(State state) {
    state_ = state;
    accepting_ = state == State::Open && recording_ && !error_;
  }
  bool isAccepting() const { return accepting_; }

  void fail(Error error) noexcept;
  // Handles a command that arrives while the encoder is not accepting.
  void refuse(const char* call) noexcept;

  // Ends the encoder, and returns why it is invalid if it is.
  Result<> close();

  Recording& recording() const { return *recording_; }
  Tracker& tracker() const { return recording_->tracker; }
  CommandList& commands() const { return recording_->commands; }

 private:
  bool accepting_ = false;
  State state_ = State::Open;
  uint32_t debugDepth_ = 0;
  Recording* recording_ = nullptr;
  Error error_;
};

}  // namespace skua
