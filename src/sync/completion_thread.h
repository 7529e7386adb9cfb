// A device's completion thread, which does what must happen with no call from the program. It
// follows the GPU on the timeline, runs spontaneous and wake callbacks, gives empty memory blocks
// back to the driver and sweeps spare memory.
//
// It has three speeds:
//  - While somebody would notice a delay, it waits on the timeline's semaphore.
//  - While anything else is outstanding, and briefly after, it looks every few milliseconds. So
//    destroy() and submit need no system call to wake it.
//  - Otherwise it sleeps, but for the sweeps, which go on until there is no spare memory.
//
// Nothing can wake a thread inside vkWaitSemaphores, and a driver may spin at the start of each
// call, so short timeouts are costly. A wait that goes on is therefore left to a second thread, the
// *watcher*, which has no other job and so can stay in one call. The completion thread may sleep
// meanwhile.

#pragma once

#include "sync/future_table.h"
#include "vulkan/memory.h"

namespace skua {

class Timeline;

class CompletionThread final : private DriverWork {
 public:
  // Submits that are at most this far apart are a burst (queue/sender.h).
  static constexpr Nanoseconds kBurstGap = kMillisecond / 8;

  // `owner` owns all of these. The threads keep it alive until shutDown().
  CompletionThread(const RefCounted& owner, Timeline& timeline, FutureTable& futures,
                   vk::MemoryAllocator& allocator, Spares& spares)
      : owner_(owner),
        timeline_(timeline),
        futures_(futures),
        allocator_(allocator),
        spares_(spares) {}

  Result<> start();
  // Abandons the timeline, waits until it has freed everything, and ends the threads.
  void shutDown() noexcept;

  // ---- Requests. The caller may hold the timeline's lock. ----

  // There is something new to look after within a few milliseconds.
  void noteWork() noexcept {
    if (alertness_ != Alertness::HasNewWork &&
        alertness_.exchange(Alertness::HasNewWork) == Alertness::Asleep) {
      wake();
    }
  }
  // There is something to flush, as soon as these calls have stopped for kBurstGap.
  void noteBurst() noexcept {
    if (burst_ != Burst::GoesOn && burst_.exchange(Burst::GoesOn) == Burst::None) {
      wake();
    }
  }
  // There is something to do at once.
  void wake() noexcept;
  // Somebody would notice any delay after `serial` is reached.
  void hurry(Serial serial) noexcept;
  // The same, for a thread that is about to sleep, so the wait is likely to be long.
  void hurryForSleeper(Serial serial) noexcept;
  // There are empty memory blocks to give back.
  void requestTrim() noexcept;
  // As in Spares::Sweeper.
  void scheduleSweep() noexcept;

  // ---- Callbacks ----

  // Completes a future whose serial is reached, after those that were given before it. This takes
  // over a reference. Only the timeline calls it, under its lock.
  void completeInTurn(Future& future) noexcept;
  // Whether one of those futures is waiting for its turn, or is in its callback.
  bool hasCallbacks() const { return unfinishedCallbacks_ != 0; }
  // Moves the futures that wait for their turn to the end of `list`.
  void takeCallbacks(TimelineFutures& list) noexcept;
  // A wait inside a spontaneous callback must not wait for that callback's own thread. So on the
  // completion thread, this completes the futures that are next in turn.
  void runCallbacksIfCurrent() noexcept;
  // If the running callback has outlasted patience::kEarlierCallback, the futures behind it that
  // are not spontaneous become ready, out of order.
  void overtakeStalledCallback() noexcept;

 private:
  enum class Alertness : uint8_t { Asleep, Awake, HasNewWork };
  enum class Burst : uint8_t { None, MayBeOver, GoesOn };

  void run() noexcept;
  void rest(Nanoseconds& lastBusy);
  void outlastBurst(Lock& lock);
  void runCallbacks() noexcept;
  void sweepIfDue() noexcept;
  bool isUrgent() const;
  void engageWatcher() noexcept;
  void watch() noexcept;

  Kind kind() const noexcept override { return Kind::Gpu; }
  bool isUnfinished() const noexcept override;
  void advance() noexcept override;
  bool isAwaited() noexcept override;

  const RefCounted& owner_;
  Timeline& timeline_;
  FutureTable& futures_;
  vk::MemoryAllocator& allocator_;
  Spares& spares_;
  Thread thread_;
  Thread watcher_;  // Started when it is first needed.

  std::atomic<Alertness> alertness_{Alertness::Awake};
  std::atomic<Burst> burst_{Burst::None};
  std::atomic<bool> wantsTrim_{false};
  std::atomic<Nanoseconds> nextSweep_{kForever};

  // Changed under the lock, and read without it.
  std::atomic<bool> isStopping_{false};
  std::atomic<uint32_t> unfinishedCallbacks_{0};

  Mutex mutex_{LockRank::Completion};
  Condition wake_;
  Serial urgentSerial_ = 0;  // The latest that hurry() was given.

  TimelineFutures awaitingTurn_;
  uint32_t runningCallbacks_ = 0;  // More than one if a callback waits.
  Nanoseconds callbackStart_ = 0;

  enum class WatcherState : uint8_t { NotStarted, Idle, Watching };
  WatcherState watcherState_ = WatcherState::NotStarted;
  Condition wakeWatcher_;
};

}  // namespace skua
