#include "queue/fence_waits.h"

#include "base/patience.h"

namespace skua {

void FenceWaits::add(std::list<Wait>& waits) noexcept {
  {
    const Lock lock(mutex_);
    waits_.splice(waits_.end(), waits);
  }
  prune();  // The submission may be over already.
}

void FenceWaits::addOwed(std::list<Wait>& signals) noexcept {
  Lock lock(mutex_);
  owed_.splice(owed_.end(), signals);
  const bool isDrained = isDrained_;
  lock.unlock();
  isDrained ? signalOwed() : prune();
}

void FenceWaits::prune() noexcept {
  std::list<Wait> over;
  const Lock lock(mutex_);
  for (std::list<Wait>* list : {&waits_, &owed_}) {
    while (!list->empty() && list->front().serial <= device_.timeline().completed()) {
      over.splice(over.end(), *list, list->begin());
    }
  }
}

void FenceWaits::signalOwed() noexcept {
  std::list<Wait> owed;
  {
    const Lock lock(mutex_);
    isDrained_ = true;
    owed.swap(owed_);
  }
  // The GPU has made most of them. A counter that cannot be read must not be signalled twice.
  for (const Wait& signal : owed) {
    (void)catchingOutOfMemory([&]() -> Result<> {
      const vk::SemaphoreValue& wanted = signal.awaited;
      TRY_ASSIGN(const uint64_t current, wanted.semaphore->value());
      return current < wanted.value ? wanted.semaphore->signal(wanted.value) : Result<>();
    });
  }
}

void FenceWaits::noteNoProgress() noexcept {
  const Serial completed = device_.timeline().completed();
  if (const auto wait = firstAfter(completed); wait && wait->serial == completed + 1) {
    stuckAt_ = wait->serial;
  }
}

std::optional<FenceWaits::Wait> FenceWaits::firstAfter(Serial serial) {
  const Lock lock(mutex_);
  const auto next = std::find_if(waits_.begin(), waits_.end(),
                                 [&](const Wait& wait) { return wait.serial > serial; });
  return next == waits_.end() ? std::nullopt : std::optional(*next);
}

// The GPU must be past every earlier wait. Its work up to this one may take any time.
bool FenceWaits::holdsUpGpu(const Wait& wait, Nanoseconds patience) const {
  const vk::Device& vulkan = device_.vulkan();
  VkSemaphore serials = device_.timeline().semaphore();
  const VkResult before = vulkan.waitForSemaphore(serials, wait.serial - 1, kForever);
  return before != VK_ERROR_DEVICE_LOST &&
         vulkan.waitForSemaphore(serials, wait.serial, patience) != VK_SUCCESS;
}

Result<> FenceWaits::await(Serial last, Kinds kinds) {
  // The GPU gets past the earlier waits on its way to the last one that matters.
  Serial lastOfKinds = 0;
  {
    const Lock lock(mutex_);
    for (const Wait& wait : waits_) {
      if (wait.serial <= last && (kinds == Kinds::All || wait.awaited.semaphore->isTimeline())) {
        lastOfKinds = wait.serial;
      }
    }
  }
  for (auto wait = firstAfter(0); wait && wait->serial <= lastOfKinds;
       wait = firstAfter(wait->serial)) {
    REQUIRE(!holdsUpGpu(*wait, patience::kFence),
            "the queue has waited {} s for a shared fence that nobody has signalled",
            patience::kFence / kSecond);
    device_.timeline().poll();
  }
  return {};
}

void FenceWaits::end() noexcept {
  Nanoseconds patience = patience::kFenceAtRelease;
  while (const auto wait = firstAfter(0)) {
    if (holdsUpGpu(*wait, patience)) {
      patience = 0;
      const auto& [semaphore, value] = wait->awaited;
      if (semaphore->isTimeline()) {
        semaphore->raiseTo(value);
      } else {
        // Only its exporter can signal this one. The release of the device lets this thread go, as
        // it would one that stays in a callback.
        std::optional<CallbackScope> waitsForProgram;
        if (!isExiting()) waitsForProgram.emplace();
        holdsUpGpu(*wait, kForever);
      }
    }
    const Lock lock(mutex_);
    if (!waits_.empty() && waits_.front().serial == wait->serial) {
      waits_.pop_front();
    }
  }
}

}  // namespace skua
