#include "sync/future_table.h"

#include <algorithm>
#include <optional>

#include "base/check.h"

namespace skua {
namespace {

// How long a waiter on one queue waits on the semaphore itself. That saves a hop between threads
// on short jobs, but nothing can interrupt it.
constexpr Nanoseconds kDirectWait = kMillisecond;

// How often a sleeping waiter polls its queues, in case a completion thread is held up in a
// callback that needs a lock of the waiter's.
constexpr Nanoseconds kFallbackPoll = 50 * kMillisecond;

struct TraceNames {
  std::string_view callback;
  std::string_view wait;
};

TraceNames traceNamesOf(FutureKind kind) {
  switch (kind) {
    case FutureKind::Map: return {"map callback", "wait for map"};
    case FutureKind::WorkDone: return {"work done callback", "wait for work done"};
    case FutureKind::Lost: return {"device lost callback", "wait for device loss"};
    case FutureKind::Fence: return {"fence callback", "wait for fence"};
    case FutureKind::User: return {"user callback", "wait for user future"};
    case FutureKind::Cpu: break;
  }
  return {"callback", "wait for future"};
}

}  // namespace

// A thread asleep in WaitAny.
struct Waiter {
  Condition condition;
  bool woken = false;
};

namespace {

void wakeAll(std::span<Waiter* const> waiters) {
  for (Waiter* waiter : waiters) {
    waiter->woken = true;
    waiter->condition.notifyOne();
  }
}

}  // namespace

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

// One call of WaitAny.
struct FutureTable::Wait {
  struct Source {
    FutureSource* source;  // Kept alive by `futures`.
    Serial firstSerial;
  };

  explicit Wait(std::span<WGPUFutureWaitInfo> list) : list(list) { futures.reserve(list.size()); }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() {
    for (const Future* future : futures) {
      if (future) {
        future->release();
      }
    }
  }

  const std::span<WGPUFutureWaitInfo> list;
  // References, beside `list`. One that was done before the call is null.
  SmallVector<Future*, 8> futures;
  SmallVector<Source, 4> sources;
  bool hasPending = false;  // When the call began.

  void addSource(FutureSource* source, Serial serial) {
    for (Source& known : sources) {
      if (known.source == source) {
        known.firstSerial = std::min(known.firstSerial, serial);
        return;
      }
    }
    sources.push_back({source, serial});
  }
};

Future::Future(FutureKind kind, WGPUCallbackMode mode, bool hasCallback, FutureSource* source)
    : kind_(kind), mode_(mode), traceId_(source ? source->traceId() : 0), source_(source) {
  if (mode < WGPUCallbackMode_WaitAnyOnly || mode > WGPUCallbackMode_AllowSpontaneous) {
    mode_ = WGPUCallbackMode_AllowSpontaneous;
    if (hasCallback) {
      // The line has no number in it, since a mode that was left uninitialised differs each time.
      warnOnce("a callback's mode is no WGPUCallbackMode; using AllowSpontaneous");
    }
  }
}

WGPUFuture FutureTable::add(Ref<Future> future) {
  resumeThreadsForExit();
  future->keptSource_ = future->source_;
  const Lock lock(mutex_);
  return insert(std::move(future)).handle();
}

WGPUFuture FutureTable::addComplete(Ref<Future> future) {
  resumeThreadsForExit();
  DeliveryLock lock(mutex_);
  Future& added = insert(std::move(future));
  const WGPUFuture handle = added.handle();
  if (added.isSpontaneous()) {
    added.keptSource_ = added.source_;  // The callback may release all else that keeps the table.
  }
  completePending(added, lock);
  return handle;
}

Future& FutureTable::insert(Ref<Future>&& future) {
  Future& added = futures_.add(std::move(future), lastId_ + 1);
  ++lastId_;
  if (closed_ && !added.isSpontaneous()) {
    added.mode_ = WGPUCallbackMode_AllowSpontaneous;
    added.cancelled_ = true;
  }
  return added;
}

WGPUFuture FutureTable::doneFuture() noexcept {
  const Lock lock(mutex_);
  return {++lastId_};
}

void FutureTable::complete(Future& future) noexcept {
  DeliveryLock lock(mutex_);
  if (future.state_ == Future::State::Pending) {
    completePending(future, lock);
  }
}

void FutureTable::makeReady(Future& future) noexcept {
  const Lock lock(mutex_);
  if (future.state_ == Future::State::Pending) {
    markReady(future);
  }
}

bool FutureTable::completeUserFuture(WGPUFuture handle) {
  DeliveryLock lock(mutex_);
  Future* future = futures_.find(handle.id);
  if (!future || future->kind_ != FutureKind::User || future->state_ != Future::State::Pending) {
    return false;
  }
  completePending(*future, lock);
  return true;
}

// Called with the lock held, which it may give up for good.
void FutureTable::completePending(Future& future, DeliveryLock& lock) noexcept {
  if (future.isSpontaneous()) {
    deliver(future, lock);
    return;
  }
  markReady(future);
  if (needsWaking()) {
    // Another thread may now run the callback, which may release all else that keeps the table.
    const Ref<FutureSource> kept = future.source_;
    lock.unlock();
    wakeLoops();
  }
}

void FutureTable::markReady(Future& future) noexcept {
  SKUA_CHECK(future.id_ != 0 && !future.isSpontaneous());
  future.state_ = Future::State::Ready;
  future.readyOrder_ = ++lastReadyOrder_;
  if (future.mode_ == WGPUCallbackMode_AllowProcessEvents) {
    ready_.pushBack(future);
    descriptor_.raise();
    wakeCallbacks_.trigger();
  }
  wakeAll(future.waiters_);
}

// Called with the lock held, which it gives up for the callback.
void FutureTable::deliver(Future& future, DeliveryLock& lock) noexcept {
  SKUA_CHECK(future.state_ == Future::State::Pending || future.state_ == Future::State::Ready);
  future.state_ = Future::State::Delivering;
  future.deliveringThread_ = currentThreadId();
  future.ListNode<ReadyList>::unlink();
  if (ready_.empty()) {
    descriptor_.clear();
  }
  const bool cancelled = future.cancelled_;
  lock.unlock();
  lock.delivered = nullptr;

  {
    const trace::Span span(trace::Category::Callback, traceNamesOf(future.kind_).callback,
                           future.awaited());
    future.deliver(cancelled);
  }

  lock.lock();
  future.state_ = Future::State::Done;
  lock.delivered = futures_.remove(future);
  wakeAll(future.waiters_);
}

Result<bool> FutureTable::waitAny(std::span<WGPUFutureWaitInfo> list, Nanoseconds timeout,
                                  bool allowMixed) {
  resumeThreadsForExit();
  Wait wait(list);
  {
    DeliveryLock lock(mutex_);
    // One future that is ready needs no gathering, and no reference but the table's.
    Future* only = list.size() == 1 ? futures_.find(list[0].future.id) : nullptr;
    if (only && only->state_ == Future::State::Ready) {
      deliver(*only, lock);
      list[0].completed = true;
      return true;
    }
    TRY(gather(wait, allowMixed || timeout == 0));
    // With nothing pending there is nothing to learn from the GPU.
    if (!wait.hasPending && deliverReady(wait, lock)) {
      return true;
    }
  }
  for (WGPUFutureWaitInfo& info : list) {
    info.completed = false;
  }

  const Nanoseconds deadline = timeout == 0 ? 0 : deadlineAfter(timeout);
  for (Nanoseconds left = timeout; awaitAny(wait, left);) {
    if (DeliveryLock lock(mutex_); deliverReady(wait, lock)) {
      return true;
    }
    left = deadline - std::min(deadline, now());
  }
  return false;
}

Result<> FutureTable::gather(Wait& wait, bool allowMixed) {
  std::optional<const FutureSource*> onlySource;  // Null stands for the CPU.
  bool isMixed = false;
  for (const WGPUFutureWaitInfo& info : wait.list) {
    REQUIRE(info.future.id != 0 && info.future.id <= lastId_,
            "this instance has no future with the id {}", info.future.id);
    const Future* future = wait.futures.push_back(futures_.find(info.future.id));
    if (!future) {
      continue;
    }
    future->addRef();
    if (future->keptSource_) {
      wait.addSource(future->source_, future->serial_);
    }
    wait.hasPending |= future->state_ == Future::State::Pending;
    if (future->kind_ == FutureKind::Cpu ||
        (future->source_ && future->kind_ != FutureKind::Fence)) {
      isMixed |= onlySource && *onlySource != future->source_;
      onlySource = future->source_;
    }
  }
  REQUIRE(allowMixed || !isMixed,
          "a timed wait lists futures of two queues, or of a queue and the CPU; that needs the "
          "instance feature SkuaMixedWaitAny");
  return {};
}

// Whether a future can be delivered or counts as done. One whose callback is running counts only
// for the thread inside that callback: the others must see what it does.
bool FutureTable::hasComplete(const Wait& wait) {
  return std::any_of(wait.futures.begin(), wait.futures.end(), [](const Future* future) {
    if (future && future->state_ == Future::State::Delivering) {
      return future->deliveringThread_ == currentThreadId();
    }
    return !future || future->state_ != Future::State::Pending;
  });
}

void FutureTable::completeDue(const Wait& wait) {
  for (Future* future : wait.futures) {
    if (future && future->isDue()) {
      complete(*future);
    }
  }
}

bool FutureTable::awaitAny(Wait& wait, Nanoseconds timeout) {
  const auto anyComplete = [&] {
    const Lock lock(mutex_);
    return hasComplete(wait);
  };
  for (const Wait::Source& each : wait.sources) {
    each.source->update();
  }
  completeDue(wait);
  if (const bool complete = anyComplete(); complete || timeout == 0) {
    return complete;
  }

  const Future& first = *wait.futures[0];
  const trace::Span span(trace::Category::Wait, traceNamesOf(first.kind_).wait, first.awaited());
  const Nanoseconds deadline = deadlineAfter(timeout);
  if (wait.sources.size() == 1) {
    wait.sources[0].source->waitFor(wait.sources[0].firstSerial, std::min(timeout, kDirectWait));
    if (anyComplete()) {
      return true;
    }
  }
  for (const Wait::Source& each : wait.sources) {
    each.source->hurry(each.firstSerial);
  }
  return sleep(wait, deadline);
}

bool FutureTable::sleep(Wait& wait, Nanoseconds deadline) {
  Waiter waiter;
  Lock lock(mutex_);
  if (hasComplete(wait)) {
    return true;
  }
  // Make room first, so that running out of memory leaves the waiter in no list.
  for (Future* future : wait.futures) {
    future->waiters_.reserve(future->waiters_.size() + 1);
  }
  for (Future* future : wait.futures) {
    if (future->waiters_.empty() || future->waiters_.back() != &waiter) {
      future->waiters_.push_back(&waiter);
    }
  }

  while (!waiter.woken && now() < deadline) {
    const Nanoseconds until =
        wait.sources.empty() ? deadline : std::min(deadline, deadlineAfter(kFallbackPoll));
    if (!waiter.condition.wait(lock, until)) {
      lock.unlock();
      for (const Wait::Source& each : wait.sources) {
        each.source->unblock();
      }
      completeDue(wait);
      lock.lock();
    }
  }

  for (Future* future : wait.futures) {
    auto& waiters = future->waiters_;
    if (Waiter** found = std::find(waiters.begin(), waiters.end(), &waiter);
        found != waiters.end()) {
      waiters.eraseUnordered(found - waiters.begin());
    }
  }
  return waiter.woken;
}

// Returns whether any future of the list is done. None may be, if another thread has taken the
// ready one and is still in its callback.
bool FutureTable::deliverReady(Wait& wait, DeliveryLock& lock) {
  SmallVector<Future*, 8> ready;
  for (Future* future : wait.futures) {
    if (future && future->state_ == Future::State::Ready) {
      ready.push_back(future);
    }
  }
  std::sort(ready.begin(), ready.end(),
            [](const Future* a, const Future* b) { return a->readyOrder_ < b->readyOrder_; });
  // One at a time, since a callback may itself wait for the next.
  for (Future* future : ready) {
    if (future->state_ == Future::State::Ready) {
      deliver(*future, lock);
    }
  }

  bool isAnyDone = false;
  for (size_t i = 0; i < wait.list.size(); ++i) {
    const Future* future = wait.futures[i];
    wait.list[i].completed = !future || future->state_ == Future::State::Done ||
                             future->deliveringThread_ == currentThreadId();
    isAnyDone |= wait.list[i].completed != 0;
  }
  return isAnyDone;
}

void FutureTable::processEvents() {
  resumeThreadsForExit();
  // A reference keeps a source in the list while the lock is not held.
  Ref<FutureSource> held;
  DeliveryLock lock(mutex_);
  for (FutureSource* source = sources_.front(); source; source = sources_.after(*source)) {
    if (source->tryAddRef()) {
      lock.unlock();
      held = Ref<FutureSource>::adopt(source);
      source->update();
      lock.lock();
    }
  }

  // Futures that the callbacks make ready are left for the next call, so that this one ends.
  const uint64_t last = lastReadyOrder_;
  wakeCallbacks_.arm();
  while (!ready_.empty() && ready_.front()->readyOrder_ <= last) {
    deliver(*ready_.front(), lock);
  }
  // A callback that ran the event loop itself may have used up the signals of those futures.
  if (!ready_.empty()) {
    descriptor_.raise();
  }
}

void FutureTable::close() noexcept {
  DeliveryLock lock(mutex_);
  closed_ = true;
  IntrusiveList<Future, ReadyList> cancelled;
  for (Future* future = futures_.oldest(); future; future = futures_.after(*future)) {
    if (future->state_ == Future::State::Pending || future->state_ == Future::State::Ready) {
      future->state_ = Future::State::Ready;
      future->cancelled_ = true;
      future->ListNode<ReadyList>::unlink();
      cancelled.pushBack(*future);
    }
  }
  while (!cancelled.empty()) {
    deliver(*cancelled.front(), lock);
  }
}

bool FutureTable::isDeliveringElsewhere() {
  const Lock lock(mutex_);
  for (const Future* future = futures_.oldest(); future; future = futures_.after(*future)) {
    if (future->state_ == Future::State::Delivering &&
        future->deliveringThread_ != currentThreadId()) {
      return true;
    }
  }
  return false;
}

bool FutureTable::hasPending() {
  const Lock lock(mutex_);
  for (const Future* future = futures_.oldest(); future; future = futures_.after(*future)) {
    if (future->kind_ != FutureKind::Lost && future->mode_ != WGPUCallbackMode_WaitAnyOnly) {
      return true;
    }
  }
  return false;
}

int FutureTable::eventDescriptor() {
  const Lock lock(mutex_);
  const int descriptor = descriptor_.open();
  if (!ready_.empty()) {
    descriptor_.raise();
  }
  if (descriptor >= 0) {
    hasEventLoop_ = true;
  }
  return descriptor;
}

WakeCallbacks::Id FutureTable::addWakeCallback(const WakeCallbacks::Info& info) {
  resumeThreadsForExit();
  Lock lock(mutex_);
  const WakeCallbacks::Id id = wakeCallbacks_.add(info, !ready_.empty());
  hasEventLoop_ = true;
  lock.unlock();
  wakeLoops();
  return id;
}

bool FutureTable::removeWakeCallback(WakeCallbacks::Id id) noexcept {
  Lock lock(mutex_);
  return wakeCallbacks_.remove(id, lock);
}

void FutureTable::removeWakeCallbacks() noexcept {
  Lock lock(mutex_);
  wakeCallbacks_.removeAll(lock);
}

bool FutureTable::isWatched(const Future& future) const {
  return future.isSpontaneous() ||
         (future.mode_ == WGPUCallbackMode_AllowProcessEvents && hasEventLoop_);
}

void FutureTable::addSource(FutureSource& source) {
  const Lock lock(mutex_);
  sources_.pushBack(source);
}

void FutureTable::removeSource(FutureSource& source) {
  const Lock lock(mutex_);
  source.unlink();
}

}  // namespace skua
