#include "sync/future_table.h"

#include "base/check.h"

namespace skua {
namespace {

std::string_view traceNameOfCallback(FutureKind kind) {
  switch (kind) {
    case FutureKind::Map: return "map callback";
    case FutureKind::WorkDone: return "work done callback";
    case FutureKind::Lost: return "device lost callback";
    case FutureKind::Fence: return "fence callback";
    case FutureKind::User: return "user callback";
    case FutureKind::Cpu: break;
  }
  return "callback";
}

void wakeAll(std::span<Waiter* const> waiters) {
  for (Waiter* waiter : waiters) {
    waiter->woken = true;
    waiter->condition.notifyOne();
  }
}

}  // namespace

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
    const trace::Span span(trace::Category::Callback, traceNameOfCallback(future.kind_),
                           future.awaited());
    future.deliver(cancelled);
  }

  lock.lock();
  future.state_ = Future::State::Done;
  lock.delivered = futures_.remove(future);
  wakeAll(future.waiters_);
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
