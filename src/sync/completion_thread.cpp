#include "sync/completion_thread.h"

#include <algorithm>

#include "base/patience.h"
#include "sync/timeline.h"

namespace skua {
namespace {

// The longest that the completion thread goes without looking while it is awake.
constexpr Nanoseconds kNap = 4 * kMillisecond;

// How long it stays awake with nothing to do: over a frame, so that a render loop never wakes it.
constexpr Nanoseconds kLinger = 20 * kMillisecond;

// The watcher's timeout, which matters only when a failed submit leaves its serial unreachable.
constexpr Nanoseconds kWatch = 250 * kMillisecond;

}  // namespace

Result<> CompletionThread::start() {
  return thread_.start("skua-complete", owner_, *this, [this] { run(); });
}

void CompletionThread::shutDown() noexcept {
  const trace::Span span(trace::Category::Wait, "wait for device release");
  {
    const Lock lock(mutex_);
    isStopping_ = true;
    wake_.notifyOne();
    wakeWatcher_.notifyOne();
  }
  timeline_.abandon();
  thread_.join();
  watcher_.join();
}

// ---- Requests ----

void CompletionThread::wake() noexcept {
  const Lock lock(mutex_);
  wake_.notifyOne();
}

void CompletionThread::hurry(Serial serial) noexcept {
  const Lock lock(mutex_);
  urgentSerial_ = std::max(urgentSerial_, serial);
  wake_.notifyOne();
}

void CompletionThread::hurryForSleeper(Serial serial) noexcept {
  const Lock lock(mutex_);
  urgentSerial_ = std::max(urgentSerial_, serial);
  if (watcherState_ == WatcherState::Idle && isUrgent()) {
    watcherState_ = WatcherState::Watching;
    wakeWatcher_.notifyOne();
  } else {
    wake_.notifyOne();
  }
}

// The first test can be relaxed, as in SparePool::requestSweep(): the allocator's lock orders it.
void CompletionThread::requestTrim() noexcept {
  if (!wantsTrim_.load(std::memory_order_relaxed) && !wantsTrim_.exchange(true)) {
    noteWork();
  }
}

void CompletionThread::scheduleSweep() noexcept {
  const Lock lock(mutex_);
  if (nextSweep_ == kForever) {
    nextSweep_ = deadlineAfter(Spares::kSweepInterval);
    if (alertness_ == Alertness::Asleep) {
      wake_.notifyOne();
    }
  }
}

// ---- Callbacks ----

void CompletionThread::completeInTurn(Future& future) noexcept {
  const Lock lock(mutex_);
  awaitingTurn_.pushBack(future);
  ++unfinishedCallbacks_;
  wake_.notifyOne();
}

void CompletionThread::takeCallbacks(TimelineFutures& list) noexcept {
  const Lock lock(mutex_);
  list.splice(awaitingTurn_);
  unfinishedCallbacks_ = runningCallbacks_;
}

void CompletionThread::runCallbacksIfCurrent() noexcept {
  if (thread_.isCurrent()) {
    runCallbacks();
  }
}

void CompletionThread::runCallbacks() noexcept {
  for (futures_.wakeLoops(); hasCallbacks(); futures_.wakeLoops()) {
    timeline_.flushIfWanted();  // The next callback may keep this thread for any time.
    Lock lock(mutex_);
    Future* future = awaitingTurn_.popFront();
    if (!future) {
      return;
    }
    ++runningCallbacks_;
    callbackStart_ = now();
    lock.unlock();
    futures_.complete(*Ref<Future>::adopt(future));
    lock.lock();
    --runningCallbacks_;
    --unfinishedCallbacks_;
  }
}

void CompletionThread::overtakeStalledCallback() noexcept {
  TimelineFutures overtaking;
  {
    const Lock lock(mutex_);
    if (runningCallbacks_ == 0 || now() - callbackStart_ <= patience::kEarlierCallback) {
      return;
    }
    awaitingTurn_.moveIf(overtaking, [](const Future& future) { return !future.isSpontaneous(); });
    for (Future* future = overtaking.front(); future; future = overtaking.after(*future)) {
      futures_.makeReady(*future);
      --unfinishedCallbacks_;
    }
  }
  while (Future* future = overtaking.popFront()) {
    future->release();
  }
  futures_.wakeLoops();
}

// ---- The thread ----

void CompletionThread::run() noexcept {
  Nanoseconds lastBusy = 0;
  while (!isStopping_ || !timeline_.tryClose()) {
    rest(lastBusy);
    const WorkStep step;
    timeline_.catchUp();
    runCallbacks();
    timeline_.flushIfWanted();
    if (wantsTrim_.exchange(false)) {
      allocator_.trim();
    }
    sweepIfDue();
  }
  const WorkStep step;
  futures_.wakeLoops();
  spares_.sweepAll();
}

void CompletionThread::sweepIfDue() noexcept {
  if (now() >= nextSweep_) {
    nextSweep_ = kForever;
    spares_.sweep();
  }
}

// Waits until there may be something to do. Whoever makes one of the conditions below true takes
// the lock afterwards to wake the thread, so no request falls between the tests and the wait.
void CompletionThread::rest(Nanoseconds& lastBusy) {
  const bool hasNewWork = alertness_.exchange(Alertness::Awake) == Alertness::HasNewWork;
  const bool hasWorkOnCpu = hasNewWork || timeline_.awaitsGuardsOrFlush();

  Lock lock(mutex_);
  const bool isWatching = watcherState_ == WatcherState::Watching;
  const Serial reached = timeline_.completed();
  const bool isBusy = hasWorkOnCpu || (reached < timeline_.submitted() && !isWatching);
  if (isBusy) {
    lastBusy = now();
  }
  if (!awaitingTurn_.empty() || futures_.needsWaking() || timeline_.needsDraining()) {
    return;
  }
  if (isUrgent() && !isWatching) {
    lock.unlock();
    const WorkStep step;
    timeline_.waitFor(reached + 1, kNap);
    if (timeline_.completed() == reached) {
      engageWatcher();
    }
    return;
  }

  if (burst_ != Burst::None) {
    outlastBurst(lock);
    return;
  }

  // The thread cannot fall asleep if noteWork() was called since the start of this function.
  Alertness awake = Alertness::Awake;
  const bool sleeps = !isBusy && !isStopping_ && now() - lastBusy > kLinger &&
                      alertness_.compare_exchange_strong(awake, Alertness::Asleep);
  wake_.wait(lock, sleeps ? nextSweep_.load() : deadlineAfter(kNap));
  Alertness asleep = Alertness::Asleep;
  alertness_.compare_exchange_strong(asleep, Alertness::Awake);
}

// During a burst each submit follows the GPU, and this thread would only be in its way.
void CompletionThread::outlastBurst(Lock& lock) {
  const Nanoseconds end = deadlineAfter(kNap);
  while (burst_.exchange(Burst::MayBeOver) == Burst::GoesOn) {
    if (wake_.wait(lock, deadlineAfter(kBurstGap)) || now() > end) {
      return;
    }
  }
  Burst mayBeOver = Burst::MayBeOver;
  burst_.compare_exchange_strong(mayBeOver, Burst::None);
}

// Under the lock: whether the GPU is working towards a serial that hurry() was given.
bool CompletionThread::isUrgent() const {
  return timeline_.completed() < std::min(urgentSerial_, timeline_.submitted()) &&
         !timeline_.isAbandoned();
}

bool CompletionThread::isUnfinished() const noexcept {
  return timeline_.completed() < timeline_.latest();
}

void CompletionThread::advance() noexcept { timeline_.catchUp(); }

bool CompletionThread::isAwaited() noexcept {
  const Lock lock(mutex_);
  return isStopping_ || !awaitingTurn_.empty() || futures_.needsWaking() || isUrgent();
}

// ---- The watcher ----

// Without a watcher the completion thread goes on waiting by itself, which only costs more.
void CompletionThread::engageWatcher() noexcept {
  const auto start = [&] {
    return watcher_.start("skua-watch", owner_, *this, [this] { watch(); });
  };
  const Lock lock(mutex_);
  if (watcherState_ != WatcherState::NotStarted || (!isStopping_ && catchingOutOfMemory(start))) {
    watcherState_ = WatcherState::Watching;
    wakeWatcher_.notifyOne();
  }
}

void CompletionThread::watch() noexcept {
  Lock lock(mutex_);
  while (!isStopping_) {
    const Serial next = timeline_.completed() + 1;
    if (watcherState_ == WatcherState::Watching && isUrgent()) {
      lock.unlock();
      {
        const WorkStep step;
        timeline_.waitFor(next, kWatch);
        futures_.wakeLoops();
      }
      lock.lock();
    } else {
      watcherState_ = WatcherState::Idle;
      wake_.notifyOne();  // Work that nobody waits for may still be in flight.
      wakeWatcher_.wait(lock);
    }
  }
}

}  // namespace skua
