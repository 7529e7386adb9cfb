// FutureTable::waitAny(): finding the listed futures, waiting for one, and delivering the ready.

#include <algorithm>
#include <optional>

#include "sync/future_table.h"

namespace skua {
namespace {

// How long a waiter on one queue waits on the semaphore itself. That saves a hop between threads
// on short jobs, but nothing can interrupt it.
constexpr Nanoseconds kDirectWait = kMillisecond;

// How often a sleeping waiter polls its queues, in case a completion thread is held up in a
// callback that needs a lock of the waiter's.
constexpr Nanoseconds kFallbackPoll = 50 * kMillisecond;

std::string_view traceNameOfWait(FutureKind kind) {
  switch (kind) {
    case FutureKind::Map: return "wait for map";
    case FutureKind::WorkDone: return "wait for work done";
    case FutureKind::Lost: return "wait for device loss";
    case FutureKind::Fence: return "wait for fence";
    case FutureKind::User: return "wait for user future";
    case FutureKind::Cpu: break;
  }
  return "wait for future";
}

}  // namespace

// One call of WaitAny.
class FutureTable::Wait {
 public:
  Wait(FutureTable& table, std::span<WGPUFutureWaitInfo> list) : table_(table), list_(list) {
    futures_.reserve(list.size());
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() {
    for (const Future* future : futures_) {
      if (future) {
        future->release();
      }
    }
  }

  // Finds the futures of the list and their sources. It comes first, under the table's lock.
  Result<> gather(bool allowMixed);
  // Whether gather() found a future that was pending.
  bool hasPending() const { return hasPending_; }

  // Returns true once a future is complete, or false at the timeout. No lock may be held.
  bool awaitAny(Nanoseconds timeout);

  // Delivers the ready futures, sets each `completed` of the list, and returns whether any is true.
  // None may be, if another thread has taken the ready future and is still in its callback.
  bool deliverReady(DeliveryLock& lock);

 private:
  struct Source {
    FutureSource* source;  // Kept alive by `futures_`.
    Serial firstSerial;
  };

  void addSource(FutureSource* source, Serial serial) {
    for (Source& known : sources_) {
      if (known.source == source) {
        known.firstSerial = std::min(known.firstSerial, serial);
        return;
      }
    }
    sources_.push_back({source, serial});
  }

  // Under the table's lock: whether a future can be delivered or counts as done. One whose callback
  // is running counts only for the thread inside that callback: the others must see what it does.
  bool hasComplete() const;
  void completeDue() const;
  bool sleep(Nanoseconds deadline);

  FutureTable& table_;
  const std::span<WGPUFutureWaitInfo> list_;
  // A reference for each entry of `list_`, or null if its future was done before the call.
  SmallVector<Future*, 8> futures_;
  SmallVector<Source, 4> sources_;
  bool hasPending_ = false;
};

Result<bool> FutureTable::waitAny(std::span<WGPUFutureWaitInfo> list, Nanoseconds timeout,
                                  bool allowMixed) {
  resumeThreadsForExit();
  Wait wait(*this, list);
  {
    DeliveryLock lock(mutex_);
    // The commonest call lists one future that is ready. The general path would do the same, but
    // only after it had taken a reference and gathered the sources.
    Future* only = list.size() == 1 ? futures_.find(list[0].future.id) : nullptr;
    if (only && only->state_ == Future::State::Ready) {
      deliver(*only, lock);
      list[0].completed = true;
      return true;
    }
    TRY(wait.gather(allowMixed || timeout == 0));
    // With nothing pending there is nothing to learn from the GPU.
    if (!wait.hasPending() && wait.deliverReady(lock)) {
      return true;
    }
  }
  for (WGPUFutureWaitInfo& info : list) {
    info.completed = false;
  }

  const Nanoseconds deadline = timeout == 0 ? 0 : deadlineAfter(timeout);
  for (Nanoseconds left = timeout; wait.awaitAny(left);) {
    if (DeliveryLock lock(mutex_); wait.deliverReady(lock)) {
      return true;
    }
    left = deadline - std::min(deadline, now());
  }
  return false;
}

Result<> FutureTable::Wait::gather(bool allowMixed) {
  std::optional<const FutureSource*> onlySource;  // Null stands for the CPU.
  bool isMixed = false;
  for (const WGPUFutureWaitInfo& info : list_) {
    REQUIRE(info.future.id != 0 && info.future.id <= table_.lastId_,
            "this instance has no future with the id {}", info.future.id);
    const Future* future = futures_.push_back(table_.futures_.find(info.future.id));
    if (!future) {
      continue;
    }
    future->addRef();
    if (future->keptSource_) {
      addSource(future->source_, future->serial_);
    }
    hasPending_ |= future->state_ == Future::State::Pending;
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

bool FutureTable::Wait::hasComplete() const {
  return std::any_of(futures_.begin(), futures_.end(), [](const Future* future) {
    if (future && future->state_ == Future::State::Delivering) {
      return future->deliveringThread_ == currentThreadId();
    }
    return !future || future->state_ != Future::State::Pending;
  });
}

void FutureTable::Wait::completeDue() const {
  for (Future* future : futures_) {
    if (future && future->isDue()) {
      table_.complete(*future);
    }
  }
}

bool FutureTable::Wait::awaitAny(Nanoseconds timeout) {
  const auto anyComplete = [&] {
    const Lock lock(table_.mutex_);
    return hasComplete();
  };
  for (const Source& each : sources_) {
    each.source->update();
  }
  completeDue();
  if (const bool complete = anyComplete(); complete || timeout == 0) {
    return complete;
  }

  const Future& first = *futures_[0];
  const trace::Span span(trace::Category::Wait, traceNameOfWait(first.kind_), first.awaited());
  const Nanoseconds deadline = deadlineAfter(timeout);
  if (sources_.size() == 1) {
    sources_[0].source->waitFor(sources_[0].firstSerial, std::min(timeout, kDirectWait));
    if (anyComplete()) {
      return true;
    }
  }
  for (const Source& each : sources_) {
    each.source->hurry(each.firstSerial);
  }
  return sleep(deadline);
}

bool FutureTable::Wait::sleep(Nanoseconds deadline) {
  Waiter waiter;
  Lock lock(table_.mutex_);
  if (hasComplete()) {
    return true;
  }
  // Make room first, so that running out of memory leaves the waiter in no list.
  for (Future* future : futures_) {
    future->waiters_.reserve(future->waiters_.size() + 1);
  }
  for (Future* future : futures_) {
    if (future->waiters_.empty() || future->waiters_.back() != &waiter) {
      future->waiters_.push_back(&waiter);
    }
  }

  while (!waiter.woken && now() < deadline) {
    const Nanoseconds until =
        sources_.empty() ? deadline : std::min(deadline, deadlineAfter(kFallbackPoll));
    if (!waiter.condition.wait(lock, until)) {
      lock.unlock();
      for (const Source& each : sources_) {
        each.source->unblock();
      }
      completeDue();
      lock.lock();
    }
  }

  for (Future* future : futures_) {
    auto& waiters = future->waiters_;
    if (Waiter** found = std::find(waiters.begin(), waiters.end(), &waiter);
        found != waiters.end()) {
      waiters.eraseUnordered(found - waiters.begin());
    }
  }
  return waiter.woken;
}

bool FutureTable::Wait::deliverReady(DeliveryLock& lock) {
  SmallVector<Future*, 8> ready;
  for (Future* future : futures_) {
    if (future && future->state_ == Future::State::Ready) {
      ready.push_back(future);
    }
  }
  std::sort(ready.begin(), ready.end(),
            [](const Future* a, const Future* b) { return a->readyOrder_ < b->readyOrder_; });
  // One at a time, since a callback may itself wait for the next.
  for (Future* future : ready) {
    if (future->state_ == Future::State::Ready) {
      table_.deliver(*future, lock);
    }
  }

  bool isAnyDone = false;
  for (size_t i = 0; i < list_.size(); ++i) {
    const Future* future = futures_[i];
    list_[i].completed = !future || future->state_ == Future::State::Done ||
                         future->deliveringThread_ == currentThreadId();
    isAnyDone |= list_[i].completed != 0;
  }
  return isAnyDone;
}

}  // namespace skua
