// What the layers below the queue need of it, and the lock that they share with it.
//
// The *queue-state lock* guards three things that change together: each buffer's map state, which
// parts of each resource are initialised, and the *pending transfers*, which are the writes and the
// clears that the queue does before the next submitted command buffer. The lock is held briefly,
// and never across a driver call, so a stalled submit or present holds up no write, map or destroy.

#pragma once

#include <bit>

#include "base/mutex.h"
#include "device/handles.h"
#include "sync/future.h"
#include "vulkan/memory.h"

namespace skua {

class QueueStateLock;
class Resource;
class Staging;

class QueueBase {
 public:
  virtual ~QueueBase() = default;

  // Called once, when the device is complete.
  virtual void start() noexcept = 0;

  // These do the work of Timeline::Host's tryFlush(), drainQueue() and deliverReports().
  virtual void tryFlush(Serial serial) noexcept = 0;
  virtual void drain() noexcept = 0;
  virtual Serial deliverReports(Serial reached) noexcept = 0;

  // Whether nothing will be submitted any more, because the device is lost.
  virtual bool isClosed(const QueueStateLock& lock) const = 0;

  // A guess at whether the next submit will have pending transfers before its command buffers,
  // which is that most of the last 32 had.
  bool expectsTransfers() const {
    return std::popcount(lastTransfers_.load(std::memory_order_relaxed)) >= 24;
  }
  void noteSubmit(bool hasTransfers, const QueueStateLock&) {
    const uint32_t earlier = lastTransfers_.load(std::memory_order_relaxed);
    lastTransfers_.store(earlier << 1 | hasTransfers, std::memory_order_relaxed);
  }

  // Each adds a pending transfer for all of a buffer, whose memory is `raw`. The caller is inside
  // the guard that it read `raw` with, and the queue is not closed.
  virtual void addClear(Buffer& buffer, const vk::BufferRange& raw, const QueueStateLock& lock) = 0;
  // Returns a serial to flush if so much is pending that it should not wait for a submit, or 0.
  virtual Serial addUpload(Buffer& buffer, const vk::BufferRange& raw, Staging& source,
                           const QueueStateLock& lock) = 0;
  // The same for a copy of a part of the buffer, to the same offset in `mirror`.
  virtual void addDownload(Buffer& buffer, const vk::BufferRange& raw, Staging& mirror,
                           uint64_t offset, uint64_t size, const QueueStateLock& lock) = 0;

  // The rest is for sharing, and is called with no lock held.

  // For a new exportable resource: zeroes all its memory, through a buffer over that if there is
  // one, and ends its access. Returns the serial that does so, which has been sent.
  virtual Result<Serial> zeroAndEndAccess(Resource& resource,
                                          const vk::BufferRange& wholeMemory) = 0;
  // These return when the GPU is past its waits up to `serial` for shared fences, or for those that
  // are counters. They fail if one takes longer than patience::kFence.
  virtual Result<> awaitFences(Serial serial) = 0;
  virtual Result<> awaitCounters(Serial serial) = 0;

 private:
  friend class QueueStateLock;

  Mutex stateMutex_{LockRank::QueueState};
  std::atomic<uint32_t> lastTransfers_{0};  // A bit for each submit, the latest lowest.
};

// Holds the queue-state lock for a scope. Outside the queue, what it guards is reached only with
// one of these, as a Snatchable can be read only with a guard.
class QueueStateLock {
 public:
  explicit QueueStateLock(QueueBase& queue) : lock_(queue.stateMutex_) {}

 private:
  const std::lock_guard<Mutex> lock_;
};

}  // namespace skua
