#include "sync/fence_watcher.h"

#include <algorithm>

#include "base/api.h"
#include "base/check.h"
#include "base/patience.h"

namespace skua {
namespace {

// The thread sleeps for this share of the time since the last change, within the bounds below.
constexpr Nanoseconds kSleepShare = 8;

// A wait in the driver ends as soon as its fence is signalled, but nothing else can end it.
constexpr Nanoseconds kFenceWait = kMillisecond;

constexpr Nanoseconds kShortestFenceNap = kMillisecond / 20;
constexpr Nanoseconds kLongestFenceNap = 2 * kMillisecond;

uintptr_t addressOf(const Watched& fence) { return reinterpret_cast<uintptr_t>(&fence); }

}  // namespace

class FenceWatcher::FenceFuture final : public CallbackFuture<WGPUSkuaFenceReachedCallbackInfo> {
 public:
  FenceFuture(FenceWatcher& watcher, const WGPUSkuaFenceReachedCallbackInfo& info)
      : CallbackFuture(FutureKind::Fence, info, &watcher) {}

  // These are set before it is completed. A cancelled future, which may be delivered meanwhile,
  // does not read them.
  WGPUSkuaFenceReachedStatus status = WGPUSkuaFenceReachedStatus_Success;
  Error error;

  // For a spontaneous one, under the watcher's lock. A wait may take it out of turn only when the
  // thread has left it for so long that an earlier callback must be holding that up.
  void noteReached() {
    dueAt_ = std::min(dueAt_, deadlineAfter(patience::kEarlierCallback));
    if (now() >= dueAt_) markDue();
  }

 private:
  Nanoseconds dueAt_ = kForever;

  void deliver(bool cancelled) noexcept override {
    if (cancelled) {
      callback_(WGPUSkuaFenceReachedStatus_CallbackCancelled, kCancelledMessage);
    } else if (error) {
      callback_(WGPUSkuaFenceReachedStatus_Error, toApi(error.message()));
    } else {
      const bool isLost = status == WGPUSkuaFenceReachedStatus_DeviceLost;
      callback_(status, isLost ? toApi("the device is lost") : WGPUStringView{});
    }
  }
};

FenceWatcher::FenceWatcher(const RefCounted& owner, FutureTable& futures)
    : FutureSource(owner, 0), futures_(futures) {}

FenceWatcher::~FenceWatcher() {
  SKUA_CHECK(waiting_.empty());
  futures_.removeSource(*this);
}

WGPUFuture FenceWatcher::watch(Watched& fence, const RefCounted& fenceOwner, uint64_t value,
                               const WGPUSkuaFenceReachedCallbackInfo& info) {
  const auto future = makeRef<FenceFuture>(*this, info);
  // The futures for lower values come first.
  if (!watches(fence, value) && fence.poll() >= value) {
    return futures_.addComplete(future);
  }
  // Nothing may throw once the future is in the table.
  Entries one;
  one.emplace(Key{addressOf(fence), value}, Entry{&fence, &fenceOwner, future});
  const WGPUFuture handle = futures_.add(future);
  Result<> inserted = catchingOutOfMemory([&] { return insert(one); });
  if (!one.empty()) {
    future->error = inserted.takeError();
    future->status = WGPUSkuaFenceReachedStatus_DeviceLost;
    futures_.complete(*future);
  }
  return handle;
}

bool FenceWatcher::watches(const Watched& fence, uint64_t upTo) {
  const Lock lock(mutex_);
  const auto first = waiting_.lower_bound({addressOf(fence), 0});
  return first != waiting_.end() && first->first <= Key{addressOf(fence), upTo};
}

// Leaves the entry where it is if the device is lost.
Result<> FenceWatcher::insert(Entries& one) {
  const Lock lock(mutex_);
  if (isDeviceLost_) {
    return {};
  }
  if (!hasThread_) {
    TRY(thread_.start("skua-fences", owner_, *this, [this] { run(); }));
    futures_.addSource(*this);
    hasThread_ = true;
  }
  waiting_.merge(one);
  lastChange_ = now();
  wake_.notifyOne();
  return {};
}

WGPUFuture FenceWatcher::refuse(const Error& error, const WGPUSkuaFenceReachedCallbackInfo& info) {
  const auto future = makeRef<FenceFuture>(*this, info);
  future->error = error.copy();
  return futures_.addComplete(future);
}

void FenceWatcher::noteReached(const Watched& fence, uint64_t value) noexcept {
  const uintptr_t address = addressOf(fence);
  while (true) {
    Lock lock(mutex_);
    const auto first = waiting_.lower_bound({address, 0});
    if (first == waiting_.end() || first->first > Key{address, value}) {
      return;
    }
    const auto reached = waiting_.extract(first);
    lastChange_ = now();
    lock.unlock();
    futures_.complete(*reached.mapped().future);
  }
}

// For a thread of the program's, which a spontaneous callback or a wake callback must not surprise.
void FenceWatcher::makeReady(const Watched& fence, uint64_t value) noexcept {
  const Key last{addressOf(fence), value};
  Entries reached;
  {
    const Lock lock(mutex_);
    for (auto next = waiting_.lower_bound({last.first, 0});
         next != waiting_.end() && next->first <= last;) {
      const auto entry = next++;
      if (entry->second.future->isSpontaneous()) {
        entry->second.future->noteReached();
      } else {
        reached.insert(waiting_.extract(entry));
      }
      lastChange_ = now();
      wake_.notifyOne();
    }
  }
  for (const auto& [key, entry] : reached) futures_.makeReady(*entry.future);
  if (!reached.empty() && futures_.needsWaking()) hurry(0);
}

void FenceWatcher::hurry(Serial) noexcept {
  const Lock lock(mutex_);
  lastChange_ = now();
  wake_.notifyOne();
}

void FenceWatcher::update() noexcept {
  for (uintptr_t last = 0;;) {
    Lock lock(mutex_);
    const auto next = waiting_.upper_bound({last, UINT64_MAX});
    if (next == waiting_.end()) {
      return;
    }
    last = next->first.first;
    const Entry entry = next->second;
    lock.unlock();
    const uint64_t value = entry.fence->poll();
    thread_.isCurrent() ? noteReached(*entry.fence, value) : makeReady(*entry.fence, value);
  }
}

void FenceWatcher::completeAllFutures() noexcept {
  Entries all;
  {
    const Lock lock(mutex_);
    isDeviceLost_ = true;
    all.swap(waiting_);
    wake_.notifyOne();
  }
  for (const auto& [key, entry] : all) {
    if (!entry.future->isDue() && entry.fence->poll() < key.second) {
      entry.future->status = WGPUSkuaFenceReachedStatus_DeviceLost;
    }
    futures_.complete(*entry.future);
  }
}

void FenceWatcher::shutDown() noexcept {
  completeAllFutures();  // The thread that lost the device may not have come this far.
  thread_.join();
}

bool FenceWatcher::isAwaited() noexcept {
  const Lock lock(mutex_);
  return isDeviceLost_ || !waiting_.empty();
}

void FenceWatcher::run() noexcept {
  Lock lock(mutex_);
  while (!isDeviceLost_) {
    const Nanoseconds sleep = (now() - lastChange_) / kSleepShare;
    Entry only{};
    uint64_t value = 0;
    if (waiting_.empty()) {
      if (!futures_.needsWaking()) wake_.wait(lock);
    } else if (sleep < kLongestFenceNap &&
               waiting_.begin()->second.fence == waiting_.rbegin()->second.fence) {
      only = waiting_.begin()->second;
      value = waiting_.begin()->first.second;
    } else {
      wake_.wait(lock, deadlineAfter(std::clamp(sleep, kShortestFenceNap, kLongestFenceNap)));
    }
    lock.unlock();
    {
      const WorkStep step;
      if (only.fence) {
        only.fence->waitFor(value, kFenceWait);
      }
      only = {};
      update();
      futures_.wakeLoops();
    }
    lock.lock();
  }
}

}  // namespace skua
