// One asynchronous operation, from its start to the return of its callback.
//
// A future is *completed* when its result is known, and *delivered* when its callback is called. A
// spontaneous one is delivered by the thread that completes it. Any other is *ready* in between,
// until WaitAny or ProcessEvents delivers it. The manual, like the specification, says that a
// future has *settled* once it is delivered.

#pragma once

#include <webgpu/webgpu.h>

#include <exception>

#include "base/clock.h"
#include "base/intrusive_list.h"
#include "base/log.h"
#include "base/ref.h"
#include "base/small_vector.h"
#include "base/thread.h"
#include "trace/trace.h"

namespace skua {

// The number of a submission to a queue. The first is 1.
using Serial = uint64_t;

// A queue's timeline or a device's fence watcher, as the future table sees it. It lives as long as
// its owner.
class FutureSource : public ListNode<FutureSource> {
 public:
  void addRef() const { owner_.addRef(); }
  void release() const { owner_.release(); }
  bool tryAddRef() const { return owner_.tryAddRef(); }

  trace::DeviceId traceId() const { return traceId_; }

  // Finds out how far the GPU has come, and makes the futures up to there ready. Inside a callback
  // on the completion thread, it also runs the spontaneous callbacks that are due.
  virtual void update() noexcept = 0;
  // The same, for a waiter that has slept long: it also does what a completion thread that is held
  // up in a callback has left undone.
  virtual void unblock() noexcept = 0;
  // Sleeps until `serial` is reached or the timeout ends, and looks how far the GPU is.
  virtual void waitFor(Serial serial, Nanoseconds timeout) noexcept = 0;
  // Asks another thread to make the futures up to `serial` ready as soon as the GPU reaches them.
  virtual void hurry(Serial serial) noexcept = 0;

 protected:
  FutureSource(const RefCounted& owner, trace::DeviceId traceId)
      : owner_(owner), traceId_(traceId) {}
  ~FutureSource() = default;

  const RefCounted& owner_;
  const trace::DeviceId traceId_;
};

// What a future waits for, which decides what a timed wait may list beside it.
enum class FutureKind : uint8_t {
  Cpu,       // Work on the CPU, such as a compile, or nothing at all.
  Map,       // A serial of a queue.
  WorkDone,  // The same, and it is delivered after every earlier future of that queue.
  Lost,      // The loss of a device. A timed wait may list it beside any other kind.
  Fence,     // A value of a shared fence. The same holds for it.
  User,      // A call from the program. The same holds for it.
};

// Tags for the three lists that a future can be in at once.
class FutureIndex;
struct ReadyList;
struct TimelineList;

struct Waiter;

class Future : public RefCounted,
               public ListNode<FutureIndex>,
               public ListNode<ReadyList>,
               public ListNode<TimelineList> {
 public:
  WGPUFuture handle() const { return {id_}; }
  // Every list that a future can be found in has a reference, so nothing races with the last.
  void release() const { hasOneReference() ? delete this : RefCounted::release(); }
  bool isSpontaneous() const { return mode_ == WGPUCallbackMode_AllowSpontaneous; }
  // Says that the result of a spontaneous future is known, but that completing it is left to its
  // source's thread. A wait for this very future then completes it, in case that thread is held up.
  void markDue() { isDue_ = true; }
  bool isDue() const { return isDue_; }

 protected:
  Future(FutureKind kind, WGPUCallbackMode mode, bool hasCallback, FutureSource* source);

  // Calls the callback. This happens once, with no lock held.
  virtual void deliver(bool cancelled) noexcept = 0;

 private:
  friend class FutureIndex;
  friend class FutureTable;
  friend class Timeline;
  enum class State : uint8_t { Pending, Ready, Delivering, Done };

  trace::SubmitId awaited() const { return {traceId_, serial_}; }

  // Fixed once the future is in the table.
  const FutureKind kind_;
  WGPUCallbackMode mode_;
  const trace::DeviceId traceId_;
  // A future that is ready from the start does not keep its source, which may then be gone.
  FutureSource* const source_;
  Ref<FutureSource> keptSource_;
  uint64_t id_ = 0;

  std::atomic<Serial> serial_{0};
  std::atomic<bool> isDue_{false};

  // Under the table's lock.
  Future* nextInBucket_ = nullptr;
  State state_ = State::Pending;
  bool cancelled_ = false;
  uint64_t readyOrder_ = 0;
  uint64_t deliveringThread_ = 0;
  SmallVector<Waiter*, 1> waiters_;
};

// Futures that wait for a serial, or for their turn after it. The list has a reference to each.
using TimelineFutures = IntrusiveList<Future, TimelineList>;

// The application's callback in a WGPU...CallbackInfo, called without the userdata arguments.
template <typename Info>
class Callback {
 public:
  explicit Callback(const Info& info) : info_(info) {}

  explicit operator bool() const { return info_.callback != nullptr; }

  // With no callback, or one that throws, the result is zero.
  template <typename... Args>
  auto operator()(Args... args) const noexcept {
    if (!info_.callback) {
      return decltype(info_.callback(args..., nullptr, nullptr))();
    }
    const CallbackScope scope;
    return call(args...);
  }

  // For a callback that must not call WebGPU, and so may run under a lock or inside any call.
  template <typename... Args>
  void callInPlace(Args... args) const noexcept {
    const HostFloatScope floats;
    call(args...);
  }

 private:
  template <typename... Args>
  auto call(Args... args) const noexcept {
    using Value = decltype(info_.callback(args..., nullptr, nullptr));
    if (info_.callback) {
      try {
        return info_.callback(args..., info_.userdata1, info_.userdata2);
      } catch (const std::exception& exception) {
        log(LogLevel::Error, "a callback threw an exception: {}", exception.what());
      } catch (...) {
        log(LogLevel::Error, "a callback threw an exception");
      }
    }
    return Value();
  }

  Info info_;
};

template <typename Info>
class CallbackFuture : public Future {
 protected:
  CallbackFuture(FutureKind kind, const Info& info, FutureSource* source = nullptr)
      : Future(kind, info.mode, info.callback != nullptr, source), callback_(info) {}

  const Callback<Info> callback_;
};

// The message that goes with CallbackCancelled.
inline constexpr WGPUStringView kCancelledMessage = {"the instance was released", 25};

// A future that is delivered by calling deliver(callback, cancelled).
template <typename Info, typename Deliver>
Ref<Future> makeFuture(FutureKind kind, const Info& info, Deliver deliver) {
  struct Closure final : CallbackFuture<Info> {
    Closure(FutureKind kind, const Info& info, Deliver&& deliver)
        : CallbackFuture<Info>(kind, info), function(std::move(deliver)) {}
    void deliver(bool cancelled) noexcept override { function(this->callback_, cancelled); }
    Deliver function;
  };
  return makeRef<Closure>(kind, info, std::move(deliver));
}

}  // namespace skua
