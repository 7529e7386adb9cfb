// The waits for shared fences that the queue has submitted, and that the GPU has yet to get past.
//
// Nothing says that such a fence will ever be signalled. So whoever must wait for the queue, and
// cannot be given a timeout, asks here first. Others may be waiting for the queue in the same way,
// so the signals that it *owes* are listed too, and are made even if the device is lost.

#pragma once

#include <list>
#include <optional>

#include "device/device.h"
#include "vulkan/semaphore.h"

namespace skua {

class FenceWaits {
 public:
  struct Wait {
    vk::SemaphoreValue awaited;
    Serial serial = 0;  // That of the submission, which is the only one of its vkQueueSubmit2.
  };
  enum class Kinds : uint8_t { Counters, All };

  explicit FenceWaits(Device& device) : device_(device) {}

  // Takes the waits of a list, which have reached the driver. The VkQueue's lock keeps their order.
  void add(std::list<Wait>& waits) noexcept;
  // The same for signals of counters. One that the queue cannot send has the serial UINT64_MAX.
  void addOwed(std::list<Wait>& signals) noexcept;
  // Forgets those that are over.
  void prune() noexcept;
  // Once the VkQueue is idle for good, makes the signals that are still owed, and any later ones.
  void signalOwed() noexcept;

  // Says that a caller has run out of patience with the GPU. If that is at a wait, isStuck() is
  // true until it gets past, so that the next caller need not wait as well.
  void noteNoProgress() noexcept;
  bool isStuck() const { return stuckAt_ > device_.timeline().completed(); }

  // The next two wait, so no lock may be held.

  // Returns when the GPU is past the waits up to `last`. It fails if one of them holds the GPU up
  // for patience::kFence.
  Result<> await(Serial last, Kinds kinds);
  // For a device that is lost: returns when the GPU is past every wait. A counter that holds it up
  // for patience::kFenceAtRelease is signalled here.
  void end() noexcept;

 private:
  std::optional<Wait> firstAfter(Serial serial);
  bool holdsUpGpu(const Wait& wait, Nanoseconds patience) const;

  Device& device_;
  Mutex mutex_{LockRank::Leaf};
  std::list<Wait> waits_, owed_;  // By serial.
  bool isDrained_ = false;
  std::atomic<Serial> stuckAt_{0};
};

}  // namespace skua
