// Spare memory: what a device keeps only so that the next use is quick.
//
// A free list or a cache is a SparePool. Its bytes are counted under one of a few kinds, each of
// which has a bound for the whole device. While any pool holds something, the device sweeps the
// pools at regular intervals, and they free what has not been used since a few sweeps ago. So an
// idle device ends up with no spare memory, and then stops sweeping.
//
// The driver does not say how large its objects are, so the bytes of those are estimates.

#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "base/check.h"
#include "base/intrusive_list.h"
#include "base/mutex.h"
#include "base/ref.h"

namespace skua {

enum class SpareKind : uint8_t {
  Blocks,       // Empty blocks of GPU memory.
  Staging,      // GPU memory for small writes and zeros.
  Commands,     // Recordings, with their command pools.
  Bundles,      // The translated commands of render bundles.
  Descriptors,  // Descriptor pools with no set in use.
  ImageViews,   // Image views that no bind group or command buffer uses.
  Compiled,     // Shader modules, pipelines, layouts and samplers that were asked for lately.
  Objects,      // The memory of released objects.
};
inline constexpr size_t kSpareKindCount = static_cast<size_t>(SpareKind::Objects) + 1;

// A time, as the number of sweeps that the device had made by then.
using SweepCount = uint64_t;

class SparePool;

// One device's pools, and its accounts of them. Safe from any thread.
class Spares {
 public:
  static constexpr Nanoseconds kSweepInterval = 400 * kMillisecond;

  class Sweeper {
   public:
    // Sees that sweep() is called within kSweepInterval.
    virtual void scheduleSweep() noexcept = 0;

   protected:
    ~Sweeper() = default;
  };

  static uint64_t maxBytes(SpareKind kind);

  explicit Spares(Sweeper& sweeper) : sweeper_(sweeper) {}

  uint64_t bytes(SpareKind kind) const { return bytes_[static_cast<size_t>(kind)].load(); }

  // The first frees what has gone stale, and the second everything. No lock may be held.
  void sweep() noexcept { sweep(1); }
  void sweepAll() noexcept;

 private:
  friend class SparePool;

  void sweep(SweepCount steps) noexcept;
  void enlist(SparePool& pool) noexcept;

  Sweeper& sweeper_;
  std::atomic<SweepCount> sweeps_{0};
  std::array<std::atomic<uint64_t>, kSpareKindCount> bytes_{};

  Mutex mutex_{LockRank::Leaf};
  IntrusiveList<SparePool> due_;  // The pools that have asked for the next sweep.
};

class SparePool : private ListNode<SparePool> {
 public:
  // Call it after adding to the pool. It may take the completion thread's lock.
  //
  // The addition must be made under a lock that sweep() takes. Then either that sweep sees it, or
  // the lock has made `isDue_` visible as false, so the test can be relaxed.
  void requestSweep() noexcept {
    checkMayLock(LockRank::Completion);
    if (!isDue_.load(std::memory_order_relaxed)) [[unlikely]] {
      spares_.enlist(*this);
    }
  }

 protected:
  // A pool that can end before its device does names the object that it is part of.
  SparePool(Spares& spares, SpareKind kind, const RefCounted* owner = nullptr)
      : spares_(spares), owner_(owner), kind_(kind) {}
  ~SparePool();

  // A pool keeps its kind within the bound, by refusing or by evicting. It counts each thing in
  // when that becomes spare, and out when it is used again or freed.
  uint64_t maxBytes() const { return Spares::maxBytes(kind_); }
  uint64_t spareBytes() const { return spares_.bytes(kind_); }
  bool hasRoomFor(uint64_t bytes) const { return spareBytes() + bytes <= maxBytes(); }
  void countIn(uint64_t bytes) { spares_.bytes_[static_cast<size_t>(kind_)] += bytes; }
  void countOut(uint64_t bytes) {
    SKUA_CHECK(spares_.bytes(kind_) >= bytes);
    spares_.bytes_[static_cast<size_t>(kind_)] -= bytes;
  }

  // Whether sweep() will be called.
  bool isDue() const { return isDue_; }
  SweepCount sweepCount() const { return spares_.sweeps_.load(std::memory_order_relaxed); }
  // Whether something that was last used then should be freed.
  bool isStale(SweepCount lastUse) const;

 private:
  friend class Spares;
  friend class IntrusiveList<SparePool>;

  // Frees what is stale, and returns whether anything is left. No lock is held.
  virtual bool sweep() noexcept = 0;

  Spares& spares_;
  const RefCounted* const owner_;
  const SpareKind kind_;
  std::atomic<bool> isDue_{false};
};

// Something that a SpareStack can keep.
class Spare : private ListNode<Spare> {
 public:
  virtual ~Spare() = default;

 private:
  friend class SpareStack;
  friend class IntrusiveList<Spare>;

  uint64_t bytes_ = 0;
  SweepCount lastUse_ = 0;
  bool wasNeeded_ = true;
};

// A free list of things that can stand in for one another. The last to come back is the first to be
// used again, so that those which a program no longer needs go stale at the bottom.
class SpareStack final : private SparePool {
 public:
  SpareStack(Spares& spares, SpareKind kind) : SparePool(spares, kind) {}
  ~SpareStack();

  // T is the one type that this stack holds. Null if the stack is empty.
  template <typename T>
  std::unique_ptr<T> take() noexcept {
    return std::unique_ptr<T>(static_cast<T*>(pop()));
  }

  // Keeps the item if there is room. `wasNeeded` is false for an item which is far larger than its
  // last use required. There is less room for those, and they go on growing stale as if they had
  // stayed in the stack.
  void give(std::unique_ptr<Spare> item, uint64_t bytes, bool wasNeeded = true) noexcept;

 private:
  Spare* pop() noexcept;
  bool sweep() noexcept override;

  // These need the lock.
  bool hasRoomFor(const Spare& item) const;
  void countOut(const Spare& item);

  Mutex mutex_{LockRank::Leaf};
  IntrusiveList<Spare> items_;
  uint64_t unneededBytes_ = 0;
};

}  // namespace skua
