// A device's accounts: how many objects exist, which resources are live, and the memory they hold.
// It enforces the memory budget, and is how destroying the device finds every resource.

#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "base/intrusive_list.h"
#include "base/mutex.h"
#include "device/resource.h"
#include "device/roster.h"
#include "trace/trace.h"

namespace skua {

class Ledger {
 public:
  struct Entry {
    ObjectType type;
    std::string label;
    uint64_t bytes;
  };

  struct Totals {
    uint64_t liveBytes;
    uint64_t awaitingBytes;  // Destroyed or queued.
    uint64_t budgetBytes;
  };

  explicit Ledger(trace::DeviceId traceId) : traceId_(traceId) {}

  // These return whether the object is the first of its type, and whether it was the last.
  bool countIn(ObjectType type) {
    return counts_[indexOf(type)].fetch_add(1, std::memory_order_relaxed) == 0;
  }
  bool countOut(ObjectType type) {
    return counts_[indexOf(type)].fetch_sub(1, std::memory_order_acq_rel) == 1;
  }
  uint64_t countOf(ObjectType type) const { return counts_[indexOf(type)].load(); }

  // How many resources that belong in the GPU's memory lie in a slower heap, for lack of room.
  std::atomic<uint64_t>& spilledCount() { return spilledCount_; }

  // How many resources are without access. While there is none, a submit need not look.
  std::atomic<uint64_t>& withoutAccessCount() { return withoutAccessCount_; }

  // The part of destroyedBytes() that only borrows keep, and that is therefore not worth a wait.
  std::atomic<uint64_t>& pinnedBytes() { return pinnedBytes_; }

  Rosters& rosters() { return rosters_; }

  void setBudget(uint64_t bytes) { budget_ = bytes; }

  // Sets room aside for a resource that is about to be allocated; unreserve() or enter() ends that.
  Result<> reserve(uint64_t bytes);
  void unreserve(uint64_t bytes) { reserved_ -= bytes; }

  // A resource is listed from enter() until retire() or remove(), and update() moves it between
  // accounts meanwhile. From retire() until reclaimed() its bytes count as destroyed.
  void enter(Resource& resource, uint64_t reserved) noexcept;
  void update(Resource& resource, bool isQueued) noexcept;
  void remove(Resource& resource) noexcept;
  void retire(Resource& resource) noexcept;
  void reclaimed(uint64_t bytes) noexcept;

  uint64_t destroyedBytes() const { return destroyed_; }
  uint64_t releasedBytes() const { return unheld_; }
  uint64_t awaitingBytes() const { return destroyed_ + queued_; }
  // It grows whenever a destroyed or released resource is freed, before those two shrink.
  uint64_t returnedBytes() const { return returned_; }
  // A queued resource whose work is over by `recycled` is kept by something else, so it is live.
  Totals totals(Serial recycled);
  std::vector<Entry> largest(size_t count);

  void destroyAll() noexcept;

 private:
  using Account = Resource::Account;

  // These need the lock.
  void transfer(Resource& resource, Account to) noexcept;
  IntrusiveList<Resource>& listFor(Account account);
  void traceTotals() const noexcept;

  const trace::DeviceId traceId_;
  std::array<std::atomic<int64_t>, kObjectTypeCount> counts_{};
  std::atomic<uint64_t> budget_{WGPU_SKUA_NO_MEMORY_BUDGET};
  std::atomic<uint64_t> spilledCount_{0};
  std::atomic<uint64_t> withoutAccessCount_{0};
  std::atomic<uint64_t> pinnedBytes_{0};
  std::atomic<uint64_t> reserved_{0};

  Mutex mutex_{LockRank::Resources};
  // A listed resource is in one of these three.
  IntrusiveList<Resource> live_;
  IntrusiveList<Resource> newlyReleased_;    // They have become Released since the last totals().
  IntrusiveList<Resource> queuedResources_;  // In the order in which they became Queued.
  uint64_t held_ = 0;
  // These are read without the lock.
  std::atomic<uint64_t> destroyed_{0};
  std::atomic<uint64_t> unheld_{0};  // Released and queued together.
  std::atomic<uint64_t> queued_{0};
  std::atomic<uint64_t> returned_{0};

  Rosters rosters_;
};

}  // namespace skua
