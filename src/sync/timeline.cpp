#include "sync/timeline.h"

#include <algorithm>

#include "sync/completion_thread.h"

namespace skua {
namespace {

// How long a waiter sleeps when the GPU has finished, but its submit has yet to return.
constexpr Nanoseconds kSubmitNap = kMillisecond / 20;

// How long a waiter polls first, with the workaround poll_before_waiting.
constexpr Nanoseconds kPollTime = kMillisecond / 10;

// The completed serial of a timeline that is drained.
constexpr Serial kEverything = UINT64_MAX;

}  // namespace

Timeline::Timeline(const RefCounted& owner, Host& host, const vk::Device& device,
                   SnatchLock& snatchLock, FutureTable& futures, CompletionThread& completionThread)
    : FutureSource(owner, device.traceId),
      host_(host),
      device_(device),
      snatchLock_(snatchLock),
      futures_(futures),
      completionThread_(completionThread) {}

Timeline::~Timeline() {
  SKUA_CHECK(inFlight_.empty() && awaitingGuards_.empty() && unsubmitted_.retiring_.empty());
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
  TRY(completionThread_.start());
  futures_.addSource(*this);
  return {};
}

void Timeline::add(Submission* submission, Serial signalled) {
  submission->signalled_ = signalled;
  const Lock lock(mutex_);
  SKUA_CHECK(inFlight_.size() == submitted_ - completed_);
  inFlight_.emplace_back(submission);
  ++submitted_;

  // Futures and retiring resources that waited for an unsubmitted serial move to this submission,
  // unless their serial is later still.
  Submission early;
  early.retiring_.splice(unsubmitted_.retiring_);
  early.futures_.splice(unsubmitted_.futures_);
  while (Retirable* object = early.retiring_.popFront()) {
    waitersOf(object->lastUse()).retiring_.pushBack(*object);
  }
  while (Future* future = early.futures_.popFront()) {
    waitersOf(future->serial_).futures_.pushBack(*future);
  }
  completionThread_.noteWork();
}

// ---- Waiting for a serial ----

Submission& Timeline::waitersOf(Serial serial) {
  SKUA_CHECK(serial > completed_);
  if (serial <= submitted_) {
    return *inFlight_[serial - completed_ - 1];
  }
  wanted_ = std::max(wanted_.load(), serial);
  return unsubmitted_;
}

// WebGPU, "Promise Ordering": work is reported done only after the maps and the work-done futures
// that were started before it.
bool Timeline::mustFollowCallbacks(const Future& future) const {
  return future.kind_ == FutureKind::WorkDone && completionThread_.hasCallbacks();
}

void Timeline::completeAt(Serial serial, Future& future) noexcept {
  future.serial_.store(serial, std::memory_order_relaxed);
  if (serial > submitted_) {
    host_.tryFlush(serial);
  } else if (future.isSpontaneous() && serial > completed()) {
    poll();  // A result that is ready is delivered inside this call.
  }

  Lock lock(mutex_);
  if (isDeviceLost_ || (serial <= completed_ && !mustFollowCallbacks(future))) {
    lock.unlock();
    futures_.complete(future);
    return;
  }

  future.addRef();
  if (serial <= completed_) {
    completionThread_.completeInTurn(future);
    return;
  }
  waitersOf(serial).futures_.pushBack(future);
  completionThread_.noteWork();
  if (futures_.isWatched(future)) {
    completionThread_.hurry(serial);
  }
}

WGPUFuture Timeline::addFuture(Serial serial, Ref<Future> future) {
  if (serial <= announced_.load(std::memory_order_acquire) && !mustFollowCallbacks(*future)) {
    future->serial_.store(serial, std::memory_order_relaxed);
    return futures_.addComplete(std::move(future));
  }
  const WGPUFuture handle = futures_.add(future);
  completeAt(serial, *future);
  return handle;
}

void Timeline::retire(Retirable& object) noexcept {
  object.ticket_ = snatchLock_.issueTicket();
  if (object.ticket_ < snatchLock_.firstBlockedTicket() && object.lastUse() <= completed()) {
    object.reclaim();
    return;
  }

  Lock lock(mutex_);
  awaitingGuards_.pushBack(object);
  completionThread_.noteWork();
  // A destroy() that raced with the end of the device has no thread left to finish the job.
  while (phase_ == Phase::Closed && !awaitingGuards_.empty()) {
    lock.unlock();
    advanceTo(kEverything);
    lock.lock();
  }
}

void Timeline::requestFlush(Serial serial) noexcept {
  if (serial > latest()) {
    const Lock lock(mutex_);
    wanted_ = std::max(wanted_.load(), serial);
    completionThread_.noteWork();
  }
}

void Timeline::requestFlushAfterBurst(Serial serial) noexcept {
  requestFlush(serial);
  completionThread_.noteBurst();
}

bool Timeline::canFlushAfterBurst() const { return !completionThread_.hasCallbacks(); }

void Timeline::flushIfWanted() noexcept {
  if (const Serial wanted = wanted_; wanted > submitted_) {
    host_.tryFlush(wanted);
  }
}

// ---- Following the GPU ----

void Timeline::poll() noexcept {
  if (completed() < submitted_) {
    advanceTo(readSemaphore());
  }
}

void Timeline::catchUp() noexcept {
  if (needsDraining()) {
    host_.drainQueue();
    advanceTo(kEverything);
  }
  advanceTo(completed() < submitted_ ? readSemaphore() : 0);
  flushIfWanted();
}

void Timeline::makeProgress() noexcept {
  advanceTo(0);
  flushIfWanted();
  if (const Serial reached = completed(); reached < submitted_ && !isAbandoned()) {
    waitFor(reached + 1, kMillisecond);
  } else {
    sleepFor(kMillisecond / 10);
  }
}

bool Timeline::awaitsGuardsOrFlush() {
  const Lock lock(mutex_);
  return std::max(submitted(), completed()) < wanted_ || !awaitingGuards_.empty();
}

void Timeline::update() noexcept {
  poll();
  completionThread_.runCallbacksIfCurrent();
}

void Timeline::unblock() noexcept {
  flushIfWanted();
  update();
  completionThread_.overtakeStalledCallback();
}

void Timeline::waitFor(Serial serial, Nanoseconds timeout) noexcept {
  if (device_.physical.workarounds.pollBeforeWaiting) {
    const Nanoseconds end = deadlineAfter(std::min(timeout, kPollTime));
    while (serial > completed() && !isAbandoned() && readSemaphore() < serial && now() < end) {
    }
    poll();
  }
  if (serial > completed() && !isAbandoned()) {
    checkNoLockHeld();
    serial = signalledFor(serial);
    const VkResult result = device_.waitForSemaphore(semaphore_, serial, timeout);
    if (result < VK_SUCCESS) {
      fail(result, "vkWaitSemaphores");
    } else if (result == VK_SUCCESS && returned_ < serial) {
      sleepFor(std::min(timeout, kSubmitNap));
    }
  }
  poll();
}

void Timeline::hurry(Serial serial) noexcept { completionThread_.hurryForSleeper(serial); }

// The value to wait for, so that `serial` is reached or else all that is submitted. Vulkan allows a
// wait for a value that the semaphore skips, but Debian's validation layer stalls on it.
Serial Timeline::signalledFor(Serial serial) noexcept {
  const Lock lock(mutex_);
  serial = std::min(serial, submitted());
  return serial > completed_ ? waitersOf(serial).signalled_ : serial;
}

// Returns 0 if the semaphore cannot be trusted.
Serial Timeline::readSemaphore() noexcept {
  if (isAbandoned()) {
    return 0;
  }
  Serial value = 0;
  const VkResult result = device_.fn.GetSemaphoreCounterValue(device_.handle, semaphore_, &value);
  // Some drivers show a lost device by setting the semaphore to its largest value. But nothing
  // orders a load of `submitted_` after the driver's read, so it may miss the very submit that
  // signalled `value`. A read-modify-write always finds the latest count.
  if (result < VK_SUCCESS || (value > submitted_ && value > submitted_.fetch_add(0))) {
    fail(result < VK_SUCCESS ? result : VK_ERROR_DEVICE_LOST, "vkGetSemaphoreCounterValue");
    return 0;
  }
  return std::min(value, returned_.load(std::memory_order_acquire));
}

void Timeline::fail(VkResult result, const char* call) noexcept {
  host_.fail(catchingOutOfMemory([&] { return vk::check(result, call); }).error());
}

// Moves on whatever waits for a serial up to `reached`, or for guards that have ended. Freeing may
// take other locks and call the driver, so it is done once the timeline's lock is given up.
void Timeline::advanceTo(Serial reached) noexcept {
  IntrusiveList<Submission> finished;
  IntrusiveList<Retirable> reclaimable;
  if (reached > completed()) {
    noteGpuFinishedWork();
    if (expectsReports_.load(std::memory_order_relaxed)) [[unlikely]] {
      reached = host_.deliverReports(reached);
    }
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
      reclaimable.splice(submission.retiring_);
      announceReached(submission.futures_);
      announced_.store(completed_, std::memory_order_release);
    }
    if (reached == kEverything && phase_ == Phase::Abandoned) {
      phase_ = Phase::Drained;
      completed_ = kEverything;
      reclaimable.splice(unsubmitted_.retiring_);
    }
    takeUnguarded(reclaimable);
  }

  while (Retirable* object = reclaimable.popFront()) {
    SKUA_CHECK(object->lastUse() <= completed());
    object->reclaim();
  }
  while (Submission* submission = finished.popFront()) {
    while (Future* future = submission->futures_.popFront()) {
      future->release();
    }
    delete submission;
    ++recycled_;
  }
}

// A spontaneous callback must not surprise a thread that is inside a submit, so such a future moves
// to the completion thread. The others are made ready here, and stay in the list, so that
// advanceTo() releases them with no lock held. Wake callbacks are left to the completion thread
// too.
void Timeline::announceReached(TimelineFutures& futures) {
  for (Future* future = futures.front(); future;) {
    Future& current = *std::exchange(future, futures.after(*future));
    if (current.isSpontaneous() || mustFollowCallbacks(current)) {
      current.ListNode<TimelineList>::unlink();
      completionThread_.completeInTurn(current);
    } else {
      futures_.makeReady(current);
      if (futures_.needsWaking()) {
        completionThread_.wake();
      }
    }
  }
}

// Once the guards that could read an object's handles have ended, its last use is final.
void Timeline::takeUnguarded(IntrusiveList<Retirable>& reclaimable) {
  const auto blocked = awaitingGuards_.empty() ? 0 : snatchLock_.firstBlockedTicket();
  while (!awaitingGuards_.empty() && awaitingGuards_.front()->ticket_ < blocked) {
    Retirable& object = *awaitingGuards_.popFront();
    const Serial lastUse = object.lastUse();
    (lastUse <= completed_ ? reclaimable : waitersOf(lastUse).retiring_).pushBack(object);
  }
}

// ---- The end of the device ----

void Timeline::completeAllFutures() noexcept {
  TimelineFutures all;
  {
    const Lock lock(mutex_);
    isDeviceLost_ = true;
    completionThread_.takeCallbacks(all);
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
  if (phase_ == Phase::Running) {
    phase_ = Phase::Abandoned;
    completionThread_.wake();
  }
}

bool Timeline::tryClose() {
  const Lock lock(mutex_);
  if (phase_ == Phase::Drained && awaitingGuards_.empty()) {
    phase_ = Phase::Closed;
  }
  return phase_ == Phase::Closed;
}

}  // namespace skua
