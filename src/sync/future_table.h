// An instance's futures, and the two calls that deliver them: WaitAny and ProcessEvents.
//
// Ids increase and are never zero. A future leaves the table when its callback has returned, so an
// absent id means done. No operation looks at more futures than it was asked about, and the lock
// is held neither while sleeping nor in a callback.

#pragma once

#include <span>

#include "base/event_descriptor.h"
#include "base/mutex.h"
#include "base/result.h"
#include "sync/future_index.h"
#include "sync/wake_callbacks.h"

namespace skua {

// A thread that is asleep in WaitAny. It is in the list of each future that it waits for.
struct Waiter {
  Condition condition;
  bool woken = false;
};

class FutureTable {
 public:
  // Adds a pending future. Only this step can fail, by throwing std::bad_alloc; it never delivers.
  WGPUFuture add(Ref<Future> future);

  // Makes a future ready, and delivers it now if it is spontaneous. Only the first call counts.
  void complete(Future& future) noexcept;

  // complete(), for a future that is not spontaneous. The caller may hold locks. If needsWaking()
  // afterwards, it must see that wakeLoops() is called soon.
  void makeReady(Future& future) noexcept;

  // add() and complete(), for a result that is known at once.
  WGPUFuture addComplete(Ref<Future> future);

  // An id that is done already.
  WGPUFuture doneFuture() noexcept;

  // Returns false unless `handle` is a pending future of kind User.
  bool completeUserFuture(WGPUFuture handle);

  // Delivers the ready futures of the list, waiting for one. Returns whether any is delivered.
  Result<bool> waitAny(std::span<WGPUFutureWaitInfo> list, Nanoseconds timeout, bool allowMixed);

  void processEvents();

  // Cancels every future, oldest first. Later ones that would need WaitAny or ProcessEvents are
  // cancelled when they complete.
  void close() noexcept;

  // Whether another thread is in a future's callback. It looks at every future.
  bool isDeliveringElsewhere();

  // Whether a future is still to be delivered with no WaitAny, other than a device's loss.
  bool hasPending();

  // A file descriptor that is readable while ProcessEvents has a future to deliver. Each such
  // future signals it again, for the event loops that are told only of changes.
  int eventDescriptor();

  // As wgpuInstanceSkuaAddWakeCallback and wgpuInstanceSkuaRemoveWakeCallback.
  WakeCallbacks::Id addWakeCallback(const WakeCallbacks::Info& info);
  bool removeWakeCallback(WakeCallbacks::Id id) noexcept;
  void removeWakeCallbacks() noexcept;

  // Whether wake callbacks are due, and calling them. No lock may be held for that.
  bool needsWaking() const { return wakeCallbacks_.needsCaller(); }
  void wakeLoops() noexcept { wakeCallbacks_.callDue(); }

  // Whether the program learns of this future with no call of its own: through a spontaneous
  // callback, or in an event loop. It would then notice any delay in completing the future.
  bool isWatched(const Future& future) const;

  // ProcessEvents polls every source.
  void addSource(FutureSource& source);
  void removeSource(FutureSource& source);

 private:
  class Wait;  // In wait_any.cpp.
  struct DeliveryLock;

  Future& insert(Ref<Future>&& future);
  void completePending(Future& future, DeliveryLock& lock) noexcept;
  void markReady(Future& future) noexcept;
  void deliver(Future& future, DeliveryLock& lock) noexcept;

  Mutex mutex_{LockRank::Futures};
  FutureIndex futures_;
  IntrusiveList<Future, ReadyList> ready_;  // For ProcessEvents, in the order they became ready.
  IntrusiveList<FutureSource> sources_;
  EventDescriptor descriptor_;
  WakeCallbacks wakeCallbacks_{mutex_};
  // Whether an event loop has ever asked to be woken. A loop such as co::run's asks anew each time,
  // after the futures that it waits for have started.
  std::atomic<bool> hasEventLoop_{false};
  uint64_t lastId_ = 0;
  uint64_t lastReadyOrder_ = 0;
  bool closed_ = false;
};

// The table's lock, for a call that may deliver futures. A future's destructor may release a
// device, so it cannot run under the lock. It waits for the next time that the lock is given up
// anyway.
struct FutureTable::DeliveryLock : Lock {
  using Lock::Lock;
  ~DeliveryLock() {
    if (owns_lock()) {
      unlock();
    }
  }

  Ref<Future> delivered;
};

}  // namespace skua
