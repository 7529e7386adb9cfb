// An object that holds GPU memory, which destroy() can take away: a buffer, texture or query set.
//
// A subclass keeps its Vulkan handles in a Snatchable. Whoever hands them to the queue *stamps* the
// resource, inside the same guard: it records the serial of the submission that will use them. That
// is all the timeline needs to free them at the right moment, whatever else refers to the object.

#pragma once

#include <algorithm>

#include "device/held_object.h"
#include "device/queue_base.h"
#include "sync/timeline.h"

namespace skua {

class Resource : public HeldObject, private Retirable, private ListNode<Resource> {
 public:
  // Which of the ledger's totals has the resource's bytes, until it is destroyed.
  enum class Account : uint8_t {
    None,
    Held,      // The program can still give it work: see held_object.h.
    Released,  // Only commands keep it, and they may never be submitted.
    Queued,    // Released, and used by work that has been given to the queue.
  };

  // Legal from any thread, at any time and more than once. It never waits, and work that was
  // submitted before it still runs (WebGPU, "Buffer Destruction").
  void destroy() noexcept;

  // A submit stamps the resource under the VkQueue's lock, and a pending transfer does under the
  // queue-state lock. Each has a stamp of its own, so that neither needs a read-modify-write.
  // Readers are ordered after a stamp by the queue-state lock, or by the end of its guard.
  void stampSubmit(Serial serial) {
    SKUA_CHECK(serial >= lastSubmit_.load(std::memory_order_relaxed));
    lastSubmit_.store(serial, std::memory_order_relaxed);
    if (account_.load(std::memory_order_relaxed) == Account::Released) [[unlikely]] {
      updateAccount();
    }
  }
  const void* addressOfStamp() const { return &lastSubmit_; }  // For prefetching 16 bytes.
  void stampWrite(Serial serial, const QueueStateLock&) {
    lastWrite_.store(serial, std::memory_order_relaxed);
  }
  Serial lastWrite() const { return lastWrite_.load(std::memory_order_relaxed); }

  Serial lastUse() const noexcept final {
    const Serial own = std::max(lastSubmit_.load(std::memory_order_relaxed), lastWrite());
    return isInRoster() ? std::max(own, lastSubmitOfRosters()) : own;
  }

  // Whether a binding array has it: see roster.h.
  bool isInRoster() const { return isInRoster_.load(); }
  // For whatever may leave it uninitialised, mapped or without access.
  void unsettle(const QueueStateLock& lock) noexcept;

  // Whether the queue may use it. queue/hand_over.h says when that changes.
  bool hasAccess() const { return hasAccess_.load(std::memory_order_relaxed); }
  void setAccess(bool hasAccess) noexcept;

  // Keeps the handles, which the guard has read, from being freed until unpin().
  void pin(const SnatchGuard&) noexcept { pins_.fetch_add(1, std::memory_order_relaxed); }
  void unpin() noexcept;

 protected:
  using HeldObject::HeldObject;

  // Calls `allocate`, which sets the handles and returns the memory that they took, and enters the
  // resource in the device's ledger. `estimate` is what the memory budget is tested against.
  // `allocate` is told which heaps it may use, and is called again if memory may have been found.
  template <typename Allocate>
  Result<> acquire(uint64_t estimate, Allocate allocate) {
    return acquire(
        estimate,
        [](void* closure, vk::Heaps heaps) { return (*static_cast<Allocate*>(closure))(heaps); },
        &allocate);
  }

  // Enters a resource that holds no GPU memory, so that destroying the device still reaches it.
  void enlist() noexcept;

  // For the subclass's destructor. With no reference left there is no use left, so nothing waits.
  void freeNow() noexcept;

 private:
  friend class Ledger;
  friend class Rosters;
  friend class IntrusiveList<Resource>;

  // These call snatch() and dispose() on the subclass's Snatchable.
  virtual bool snatch() noexcept = 0;
  virtual void freeHandles() noexcept = 0;
  // Every destroy() calls this after the snatch. In a repeated one the handles may be gone.
  virtual void onDestroy() noexcept {}

  Result<> acquire(uint64_t estimate, Result<vk::Allocation> (*allocate)(void*, vk::Heaps),
                   void* closure);
  void reclaim() noexcept final;
  void onHeldChanged() noexcept final;
  void updateAccount() noexcept;
  Serial lastSubmitOfRosters() const noexcept;
  void freeMemory() noexcept;

  uint64_t bytes_ = 0;
  bool isSpilled_ = false;         // The ledger's spilledCount() includes it.
  bool outlastsTimeline_ = false;  // The ledger's pinnedBytes() includes it.
  std::atomic<uint32_t> pins_{1};  // One is the timeline's, until it reclaims the resource.
  std::atomic<Serial> lastWrite_{0};
  std::atomic<Serial> lastSubmit_{0};
  std::atomic<Account> account_{Account::None};  // Changed under the ledger's lock.
  std::atomic<bool> hasAccess_{true};
  std::atomic<bool> isInRoster_{false};
};

// The error for using a resource whose handles are gone.
SKUA_COLD Error destroyedError(const Resource& resource);

// The rule that only a resource with access is submitted, written or mapped.
inline Result<> validateAccess(const Resource& resource) {
  REQUIRE(resource.hasAccess(), "{} is without access: that has not been begun, or has been ended",
          resource);
  return {};
}

}  // namespace skua
