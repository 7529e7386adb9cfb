// What the four kinds of encoder share: their state, their first error, and debug groups.
//
// A command's method validates and records, and returns its error. The C entry point calls it
// through encode(), which keeps the first error for finish() and ignores every command after it. An
// encoder belongs to one thread at a time, and takes no lock, but in writeBuffer() for its data.
//
// When a command fails, its arguments, its number and the open debug groups are added to the error.
// A command that succeeds pays for none of that, except to count itself.

#pragma once

#include "commands/arguments.h"
#include "commands/debug_groups.h"
#include "commands/recording.h"

namespace skua {

class Encoder : public Object {
 public:
  // `names` lists the names of `args`, as for argumentsText(). Both are only for the error.
  // `kIsWholeCall` says that the API call is this and no more, and so is traced here.
  template <bool kIsWholeCall = false, typename Command, typename... Args>
  SKUA_INLINE void encode(const char* call, Command command, const char* names = "",
                          Args... args) noexcept {
    if (!admitUntraced()) [[unlikely]] {
      if (!admitTraced(kIsWholeCall ? call : nullptr)) {
        return refuse(call, names, args...);
      }
    }
    if (Result<> result = catchingOutOfMemory(command); !result) [[unlikely]] {
      reject(result.takeError(), call, names, args...);
    }
    if (kIsWholeCall && timedCall_) [[unlikely]] {
      endTimedCall();
    }
  }

  // Lines that say where the latest command is: its number and the open debug groups, here and in
  // the encoder around this one.
  virtual std::string whereabouts() const;

  // The open debug groups, the outermost first, with those of the encoder around this one.
  virtual std::vector<std::string> debugGroupNames() const;

  Result<> pushDebugGroup(std::string_view label);
  Result<> popDebugGroup();
  Result<> insertDebugMarker(std::string_view label);

 protected:
  // WebGPU, "GPUCommandsMixin". A command encoder is locked while one of its passes is open.
  enum class State : uint8_t { Open, Locked, Ended };

  using Object::Object;

  // Starts accepting commands. An encoder that never does is invalid.
  void open(Recording& recording) {
    recording_ = &recording;
    setAccepting(true);
  }

  State state() const { return state_; }
  void setState(State state) {
    state_ = state;
    setAccepting(state == State::Open && recording_ && !error_);
  }
  // Counts a command, and returns whether the encoder accepts it.
  bool admit() { return admitUntraced() || acceptsTraced_; }

  void fail(Error error) noexcept;

  // Handles the error of a command.
  template <typename... Args>
  SKUA_COLD SKUA_NOINLINE void reject(Error error, const char* call, const char* names,
                                      Args... args) noexcept {
    deliver(std::move(error).withNotes([&] { return argumentsText(names, args...); }), call);
  }

  // Handles a command that arrives while the encoder is not accepting.
  template <typename... Args>
  SKUA_COLD SKUA_NOINLINE void refuse(const char* call, const char* names, Args... args) noexcept {
    if (Error error = whyRefused()) {
      reject(std::move(error), call, names, args...);
    }
  }

  Result<> validateNoDebugGroups() const;

  void markForTrace(command::TraceMark::Kind kind, std::string_view label = {}) noexcept {
    if (trace::isOn()) [[unlikely]] {
      GpuTimer::mark(device(), *recording_, kind, label);
    }
  }

  // Ends the encoder, and returns why it is invalid if it is.
  Result<> close();

  // For the command that binds a pipeline: the context of its probes (probe_memory.h), or kNoIndex.
  uint32_t probeContextOf(const Pipeline& pipeline) {
    return pipeline.probed() ? addProbeContext(*pipeline.probed()) : kNoIndex;
  }
  // For the command that executes a bundle, whose pipelines have probes.
  uint32_t addProbeContexts(const ProbeMemory& ofBundle);

  Recording& recording() const { return *recording_; }
  Tracker& tracker() const { return recording_->tracker; }
  CommandList& commands() const { return recording_->commands; }

 private:
  // Set in `commandCount_` while the encoder is not accepting, so that admitUntraced() is one
  // addition and a branch on its sign. It is also set while tracing, which then shares that branch.
  static constexpr uint64_t kRefusing = uint64_t{1} << 63;

  void setAccepting(bool accepting) {
    acceptsTraced_ = trace::isOn() && accepting;
    commandCount_ =
        accepting != acceptsTraced_ ? commandCount_ & ~kRefusing : commandCount_ | kRefusing;
  }

  bool admitUntraced() { return static_cast<int64_t>(++commandCount_) >= 0; }
  // For a command that admitUntraced() has turned away: returns whether that was only because
  // tracing is on. It counts `call` for the trace, unless that is null, and may set `timedCall_`.
  SKUA_COLD bool admitTraced(const char* call) noexcept;
  SKUA_COLD void endTimedCall() noexcept;

  // The error for a command that admit() has turned away. There is none if the encoder is invalid
  // already, since only its first error counts.
  Error whyRefused() const noexcept;
  // Keeps the error for finish(), or reports it at once if the encoder has ended.
  void deliver(Error error, const char* call) noexcept;
  uint32_t addProbeContext(const ProbedPipeline& pipeline);
  // These two make what they return, if there is none yet.
  ProbeMemory& probeMemory();
  const Ref<const EncoderPlace>& place();
  // The debug groups have changed, so probes need another place from here on.
  void leavePlace();
  // The pipeline that is set must be bound again before it is used, since its context has changed.
  virtual void rebindPipeline() {}
  // For an encoder that is locked.
  virtual std::string nameOfOpenPass() const { return {}; }

  uint64_t commandCount_ = kRefusing;
  State state_ = State::Open;
  bool acceptsTraced_ = false;
  Recording* recording_ = nullptr;
  trace::Span::Slice* timedCall_ = nullptr;
  Error error_;
  DebugGroups debugGroups_;
  Ref<const EncoderPlace> place_;  // Null until a probe's context needs it.
};

}  // namespace skua
