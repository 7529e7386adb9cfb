// Snatching: how destroy() takes a Vulkan handle away from under calls on other threads.
//
// A handle lives in a Snatchable, which can be read only with a SnatchGuard. A guard excludes
// nobody: it announces a reader, as in read-copy-update. Snatching marks the value, so that later
// reads find nothing, and the value is freed once every guard older than the snatch has ended.
//
// Age is told by the *epoch*, a counter that each snatch raises. A guard records the epoch in which
// it began. A snatch takes the epoch that it ends as its *ticket*, so the guards older than the
// snatch are those whose epoch is at most the ticket.
//
// A guard lasts for part of one API call. It never spans a callback or a sleep.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/check.h"

namespace skua {

class SnatchGuard;

class SnatchLock {
 public:
  using Ticket = uint64_t;

  SnatchLock() = default;
  SnatchLock(const SnatchLock&) = delete;
  SnatchLock& operator=(const SnatchLock&) = delete;

  // Call after Snatchable::snatch(). No guard that starts from now on can read that value.
  Ticket issueTicket() { return epoch_.fetch_add(1); }

  // The epoch changes before any destroy() returns. So handles that were read under an earlier
  // guard are still good if the epoch is the same now as it was before they were read.
  Ticket epoch(const SnatchGuard&) const { return epoch_.load(); }

  // The same promise for buffers alone, which a program that destroys a texture in every frame,
  // as each present does, leaves unchanged. Raise it after the snatch and before issueTicket(), and
  // read it after epoch().
  void raiseBufferEpoch() { bufferEpoch_.fetch_add(1); }
  uint64_t bufferEpoch(const SnatchGuard&) const { return bufferEpoch_.load(); }

  // The lowest ticket that still waits for a guard. A value with a lower one can be freed.
  Ticket firstBlockedTicket() const;

 private:
  friend class SnatchGuard;

  // Where one guard announces itself: its epoch, or zero when no guard is using the record. Each
  // has a cache line to itself, and a thread keeps coming back to the same one, so guards on
  // different threads share nothing.
  struct alignas(64) Reader {
    std::atomic<Ticket> epoch{0};
  };

  struct ReaderBlock {
    static constexpr uint32_t kSize = 32;
    ~ReaderBlock() { delete next.load(); }

    std::array<Reader, kSize> readers;
    std::atomic<uint32_t> everUsed{0};
    std::atomic<ReaderBlock*> next{nullptr};  // For when more than kSize guards exist at once.
  };

  Reader& enter();

  alignas(64) std::atomic<Ticket> epoch_{1};
  std::atomic<uint64_t> bufferEpoch_{1};
  ReaderBlock first_;
};

class SnatchGuard {
 public:
  explicit SnatchGuard(SnatchLock& lock) : reader_(lock.enter()) {}
  SnatchGuard(const SnatchGuard&) = delete;
  SnatchGuard& operator=(const SnatchGuard&) = delete;
  ~SnatchGuard() { reader_.epoch.store(0, std::memory_order_release); }

  // The epoch in which the guard began. It holds up every ticket from that one on.
  SnatchLock::Ticket firstEpoch() const { return reader_.epoch.load(std::memory_order_relaxed); }

 private:
  SnatchLock::Reader& reader_;
};

template <typename T>
class Snatchable {
 public:
  // Gives it its value, before any other thread can see it. Without one it reads as snatched.
  template <typename... Args>
  void emplace(Args&&... args) {
    value_.emplace(std::forward<Args>(args)...);
    present_.store(true, std::memory_order_relaxed);
  }

  // Null once snatched. Keep the result, which stays valid until the guard ends: a second call
  // under the same guard may already find nothing.
  const T* get(const SnatchGuard&) const { return present_.load() ? &*value_ : nullptr; }
  const T* get(const SnatchGuard&&) const = delete;

  // Returns true to the one caller that took the value, who must see that it is freed.
  bool snatch() { return present_.exchange(false); }

  // Hands the snatched value to `free`. No guard older than the snatch may be left.
  template <typename Free>
  void dispose(Free free) {
    SKUA_CHECK(!present_.load());
    if (value_) {
      free(*value_);
      value_.reset();
    }
  }

 private:
  std::atomic<bool> present_{false};
  std::optional<T> value_;
};

}  // namespace skua
