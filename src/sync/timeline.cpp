#include "sync/timeline.h"

#include <algorithm>

namespace skua {
namespace {

// The longest that the completion thread goes without looking while it is awake.
constexpr Nanoseconds kNap = 4 * kMillisecond;

// How long a waiter sleeps when the GPU has finished, but its submit has yet to return.
constexpr Nanoseconds kSubmitNap = kMillisecond / 20;

// How long the completion thread stays awake with nothing to do: over a frame, so that a render
// loop never wakes it.
constexpr Nanoseconds kLinger = 20 * kMillisecond;

// How long a spontaneous callback may hold up a thread that waits for a later future.
constexpr Nanoseconds kCallbackStall = 500 * kMillisecond;

// The watcher's timeout, which matters only when a failed submit leaves its serial unreachable.
constexpr Nanoseconds kWatch = 250 * kMillisecond;

constexpr Serial kEverything = UINT64_MAX;

}  // namespace

Timeline::Timeline(const RefCounted& owner, Host& host, const vk::Device& device,
                   vk::MemoryAllocator& allocator, Spares& spares, SnatchLock& snatchLock,
                   FutureTable& futures)
    : FutureSource(owner, device.traceId),
      host_(host),
      device_(device),
      allocator_(allocator),
      spares_(spares),
      snatchLock_(snatchLock),
      futures_(futures) {}

Timeline::~Timeline() {
  futures_.removeSource(*this);
  device_.fn.DestroySemaphore(device_.handle, semaphore_, nullptr);
}

Result<> Timeline::start() {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                   .pNext = &type};
  VkSemaphore semaphore = VK_NULL_HANDLE;
  TRY(vk::check(device_.fn.CreateSemaphore(device_.handle, &info, nullptr, &semaphore),
                "vkCreateSemaphore"));
  semaphore_ = semaphore;
  TRY(thread_.start(
      "skua-complete", owner_, *this, [](void* self) { static_cast<Timeline*>(self)->run(); },
      this));
  futures_.addSource(*this);
  return {};
}

void Timeline::shutDown() noexcept {
  const trace::Span span(trace::Category::Wait, "wait for device release");
  {
    const Lock lock(mutex_);
    stopping_ = true;
    wakeWatcher_.notifyOne();
  }
  abandon();
  thread_.join();
  watcher_.join();
}

// ---- Things that wait for a serial ----

// The serial must not have been reached.
Submission& Timeline::waitersOf(Serial serial) {
  if (serial <= submitted_) {
    return *inFlight_[serial - completed_ - 1];
  }
  wanted_ = std::max(wanted_.load(), serial);
  return unsubmitted_;
}

void Timeline::add(Submission* submission) {
  const Lock lock(mutex_);
  inFlight_.emplace_back(submission);
  ++submitted_;

  Submission early;
  early.retired_.splice(unsubmitted_.retired_);
  early.futures_.splice(unsubmitted_.futures_);
  while (Retirable* object = early.retired_.popFront()) {
    waitersOf(object->lastUse()).retired_.pushBack(*object);
  }
  while (Future* future = early.futures_.popFront()) {
    waitersOf(future->serial_).futures_.pushBack(*future);
  }
  noteWork();
}

void Timeline::completeAt(Serial serial, Future& future) noexcept {
  future.serial_ = serial;
  if (serial > submitted_) {
    host_.tryFlush(serial);
  } else if (future.isSpontaneous() && serial > completed()) {
    poll();  // A result that is ready is delivered inside this call.
  }

  Lock lock(mutex_);
  const bool hasEarlierCallbacks = !due_.empty() || callingBack_ > 0;
  if (settled_ ||
      (serial <= completed_ && !(future.kind_ == FutureKind::WorkDone && hasEarlierCallbacks))) {
    lock.unlock();
    futures_.complete(future);
    return;
  }

  future.addRef();
  if (serial <= completed_) {
    due_.pushBack(future);
    return;
  }
  waitersOf(serial).futures_.pushBack(future);
  noteWork();
  if (futures_.isWatched(future)) {
    urgent_ = std::max(urgent_, serial);
    wake_.notifyOne();
  }
}

void Timeline::retire(Retirable& object) noexcept {
  object.ticket_ = snatchLock_.issueTicket();
  if (object.ticket_ < snatchLock_.firstBlockedTicket() && object.lastUse() <= completed()) {
    object.reclaim();
    return;
  }

  Lock lock(mutex_);
  awaitingGuards_.pushBack(object);
  noteWork();
  // This raced with the end of the device, and nobody else is left to finish the job.
  while (stopped_ && !awaitingGuards_.empty()) {
    lock.unlock();
    advanceTo(kEverything);
    lock.lock();
  }
}

void Timeline::requestFlush(Serial serial) noexcept {
  if (serial > submitted_ && serial > wanted_) {
    const Lock lock(mutex_);
    wanted_ = std::max(wanted_.load(), serial);
    noteWork();
  }
}

void Timeline::requestTrim() noexcept {
  if (trimWanted_.load(std::memory_order_relaxed) || trimWanted_.exchange(true)) {
    return;
  }
  const Lock lock(mutex_);
  noteWork();
}

void Timeline::scheduleSweep() noexcept {
  const Lock lock(mutex_);
  if (nextSweep_ == kForever) {
    nextSweep_ = deadlineAfter(Spares::kSweepInterval);
    if (asleep_) {
      wake_.notifyOne();
    }
  }
}

void Timeline::settleFutures() noexcept {
  IntrusiveList<Future, TimelineList> all;
  {
    const Lock lock(mutex_);
    settled_ = true;
    all.splice(due_);
    for (const auto& submission : inFlight_) {
      all.splice(submission->futures_);
    }
    all.splice(unsubmitted_.futures_);
  }
  while (Future* future = all.popFront()) {
    futures_.complete(*Ref<Future>::adopt(future));
  }
}

void Timeline::abandon() noexcept {
  const Lock lock(mutex_);
  abandoned_ = true;
  hasNewWork_ = true;
  wake_.notifyOne();
}

// ---- Following the GPU ----

void Timeline::poll() noexcept {
  if (completed() < submitted_) {
    advanceTo(readSemaphore());
  }
}

void Timeline::update() noexcept {
  poll();
  // A wait inside a spontaneous callback must not wait for that callback's own thread.
  if (thread_.isCurrent()) {
    callBack();
  }
}

void Timeline::unblock() noexcept {
  flushIfWanted();
  update();

  // Work-done futures follow earlier callbacks, but the one that is running may need a lock that
  // the waiter holds. Out of order is better than never.
  IntrusiveList<Future, TimelineList> overtaking;
  {
    const Lock lock(mutex_);
    const bool stalled = callingBack_ > 0 && now() - callbackStart_ > kCallbackStall;
    for (Future* future = stalled ? due_.front() : nullptr; future;) {
      Future* next = due_.after(*future);
      if (!future->isSpontaneous()) {
        futures_.makeReady(*future);
        future->ListNode<TimelineList>::unlink();
        overtaking.pushBack(*future);
      }
      future = next;
    }
  }
  while (Future* future = overtaking.popFront()) {
    future->release();
  }
}

void Timeline::waitFor(Serial serial, Nanoseconds timeout) noexcept {
  if (serial > completed() && !abandoned_) {
    checkNoLockHeld();
    const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                   .semaphoreCount = 1,
                                   .pSemaphores = &semaphore_,
                                   .pValues = &serial};
    const VkResult result = device_.fn.WaitSemaphores(device_.handle, &info, timeout);
    if (result < VK_SUCCESS) {
      fail(result, "vkWaitSemaphores");
    } else if (result == VK_SUCCESS && returned_ < serial) {
      sleepFor(std::min(timeout, kSubmitNap));
    }
  }
  poll();
}

void Timeline::hurry(Serial serial) noexcept {
  const Lock lock(mutex_);
  urgent_ = std::max(urgent_, serial);
  wake_.notifyOne();
}

void Timeline::makeProgress() noexcept {
  advanceTo(0);
  flushIfWanted();
  if (const Serial reached = completed(); reached < submitted_ && !abandoned_) {
    waitFor(reached + 1, kMillisecond);
  } else {
    sleepFor(kMillisecond / 10);
  }
}

Serial Timeline::readSemaphore() noexcept {
  if (abandoned_) {
    return 0;
  }
  Serial value = 0;
  const VkResult result = device_.fn.GetSemaphoreCounterValue(device_.handle, semaphore_, &value);
  // Some drivers show a lost device by setting the semaphore to its largest value.
  if (result < VK_SUCCESS || value > submitted_) {
    fail(result < VK_SUCCESS ? result : VK_ERROR_DEVICE_LOST, "vkGetSemaphoreCounterValue");
    return 0;
  }
  return std::min(value, returned_.load(std::memory_order_acquire));
}

void Timeline::fail(VkResult result, const char* call) noexcept {
  host_.fail(catchingOutOfMemory([&] { return vk::check(result, call); }).error());
}

// Moves on whatever waits for guards that have ended, or for a serial up to `reached`.
void Timeline::advanceTo(Serial reached) noexcept {
  IntrusiveList<Submission> finished;
  IntrusiveList<Retirable> reclaimable;
  if (reached > completed()) {
    noteGpuFinishedWork();
  }
  {
    const Lock lock(mutex_);
    while (!inFlight_.empty() && completed_ < reached) {
      Submission& submission = *inFlight_.front().release();
      inFlight_.pop_front();
      finished.pushBack(submission);
      if (traceId_ != 0) {
        submission.traceResults();
      }
      ++completed_;
      reclaimable.splice(submission.retired_);
      for (Future* future = submission.futures_.front(); future;) {
        Future* next = submission.futures_.after(*future);
        passOn(*future);
        future = next;
      }
    }
    if (reached == kEverything) {
      completed_ = kEverything;
      reclaimable.splice(unsubmitted_.retired_);
    }

    const auto blocked = awaitingGuards_.empty() ? 0 : snatchLock_.firstBlockedTicket();
    while (!awaitingGuards_.empty() && awaitingGuards_.front()->ticket_ < blocked) {
      Retirable& object = *awaitingGuards_.popFront();
      const Serial lastUse = object.lastUse();
      (lastUse <= completed_ ? reclaimable : waitersOf(lastUse).retired_).pushBack(object);
    }
  }

  while (Retirable* object = reclaimable.popFront()) {
    object->reclaim();
  }
  while (Submission* submission = finished.popFront()) {
    while (Future* future = submission->futures_.popFront()) {
      future->release();
    }
    delete submission;
    ++deleted_;
  }
}

// Makes a reached future ready, or moves it to the completion thread's list.
void Timeline::passOn(Future& future) {
  const bool mustFollow =
      future.kind_ == FutureKind::WorkDone && (!due_.empty() || callingBack_ > 0);
  if (future.isSpontaneous() || mustFollow) {
    future.ListNode<TimelineList>::unlink();
    due_.pushBack(future);
    wake_.notifyOne();
  } else {
    futures_.makeReady(future);
  }
}

void Timeline::flushIfWanted() noexcept {
  if (const Serial wanted = wanted_; wanted > submitted_) {
    host_.tryFlush(wanted);
  }
}

// ---- The completion thread ----

void Timeline::noteWork() {
  hasNewWork_ = true;
  if (std::exchange(asleep_, false)) {
    wake_.notifyOne();
  }
}

void Timeline::callBack() noexcept {
  Lock lock(mutex_);
  while (Future* future = due_.popFront()) {
    ++callingBack_;
    callbackStart_ = now();
    lock.unlock();
    futures_.complete(*Ref<Future>::adopt(future));
    lock.lock();
    --callingBack_;
  }
}

// Follows the GPU, and leaves the spontaneous callbacks for callBack().
void Timeline::advance() noexcept {
  if (abandoned_ && completed() != kEverything) {
    host_.drainQueue();
    advanceTo(kEverything);
  }
  advanceTo(completed() < submitted_ ? readSemaphore() : 0);
  flushIfWanted();
}

bool Timeline::isAwaited() noexcept {
  const Lock lock(mutex_);
  return stopping_ || !due_.empty() || isUrgent();
}

void Timeline::run() noexcept {
  Nanoseconds lastBusy = 0;
  while (rest(lastBusy)) {
    const WorkStep step;
    advance();
    callBack();
    flushIfWanted();
    if (trimWanted_.exchange(false)) {
      allocator_.trim();
    }
    sweepIfDue();
  }
  const WorkStep step;
  spares_.sweepAll();
}

void Timeline::sweepIfDue() noexcept {
  if (now() >= nextSweep_) {
    nextSweep_ = kForever;
    spares_.sweep();
  }
}

// Waits until there may be something to do. Returns false when the thread should end.
bool Timeline::rest(Nanoseconds& lastBusy) {
  Lock lock(mutex_);
  const Serial reached = completed_;
  if (stopping_ && reached == kEverything && awaitingGuards_.empty()) {
    stopped_ = true;
    return false;
  }
  if (!due_.empty() || (abandoned_ && reached != kEverything)) {
    return true;
  }
  if (isUrgent() && !watching_) {
    lock.unlock();
    const WorkStep step;
    waitFor(reached + 1, kNap);
    if (completed() == reached) {
      engageWatcher();
    }
    return true;
  }

  const Nanoseconds time = now();
  if (std::exchange(hasNewWork_, false) || !inFlight_.empty() || !awaitingGuards_.empty() ||
      wanted_ > reached) {
    lastBusy = time;
  }
  asleep_ = time - lastBusy > kLinger;
  wake_.wait(lock, asleep_ ? nextSweep_.load() : time + kNap);
  asleep_ = false;
  return true;
}

bool Timeline::isUrgent() const {
  return urgent_ > completed_ && !inFlight_.empty() && !abandoned_;
}

// ---- The watcher ----

// Without a watcher the completion thread goes on waiting by itself, which only costs more.
void Timeline::engageWatcher() noexcept {
  const Lock lock(mutex_);
  if (!hasWatcher_ && !stopping_) {
    hasWatcher_ = static_cast<bool>(catchingOutOfMemory([&] {
      return watcher_.start(
          "skua-watch", owner_, *this, [](void* self) { static_cast<Timeline*>(self)->watch(); },
          this);
    }));
  }
  watching_ = hasWatcher_;
  wakeWatcher_.notifyOne();
}

void Timeline::watch() noexcept {
  Lock lock(mutex_);
  while (!stopping_) {
    if (watching_ && isUrgent()) {
      const Serial next = completed_ + 1;
      lock.unlock();
      {
        const WorkStep step;
        waitFor(next, kWatch);
      }
      lock.lock();
    } else {
      watching_ = false;
      wakeWatcher_.wait(lock);
    }
  }
}

}  // namespace skua
