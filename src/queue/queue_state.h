// The queue's own part of what the queue-state lock guards (device/queue_base.h): the pending
// transfers, and the staging memory that they are copied from.

#pragma once

#include "queue/transfers.h"
#include "resources/buffer.h"

namespace skua {

struct QueueState {
  static constexpr uint64_t kMaxPendingBytes = 4 << 20;
  static constexpr uint64_t kChunkSize = 256 << 10;
  // Work-done does not force out pending writes below this size.
  static constexpr uint64_t kNegligibleBytes = 64 << 10;
  // What a write costs besides its data, so that tiny ones cannot pile up either.
  static constexpr uint64_t kBytesPerWrite = 64;

  explicit QueueState(SparePool& queue) : queue(queue) {}

  // The serial that `pending` will be submitted with.
  Serial pendingSerial() const { return lastSerial + 1; }

  // Counts a resource as used by `pending`. The caller is inside the guard that it read it with.
  void usePending(Resource& resource, const QueueStateLock& lock) {
    SKUA_CHECK(!closed);
    if (resource.lastWrite() != pendingSerial()) {
      pending.keep(resource);
      resource.stampWrite(pendingSerial(), lock);
    }
  }

  // Counts `size` bytes of staging memory as read by `pending`.
  void useStaging(Staging& staging, uint64_t size) {
    pending.keep(staging);
    wasWritten = true;
    queue.requestSweep();  // In case no submit follows.
    pendingBytes += size + kBytesPerWrite;
    if (pendingBytes >= kNegligibleBytes) {
      lastLargeWrites.store(pendingSerial(), std::memory_order_relaxed);
    }
    stagedBytes.fetch_add(size + kBytesPerWrite, std::memory_order_relaxed);
  }

  // Adds a copy of `size` bytes, from `start` in the staging memory to `offset` in the buffer.
  void addWrite(Buffer& buffer, const vk::BufferRange& raw, uint64_t offset, Staging& staging,
                uint64_t start, uint64_t size, const QueueStateLock& lock) {
    SKUA_CHECK(fitsIn(start, size, staging.range().size) && fitsIn(offset, size, raw.size));
    usePending(buffer, lock);
    useStaging(staging, size);
    if (buffer.isInHostMemory()) {  // The program sees this write with no submit and no map.
      lastLargeWrites.store(pendingSerial(), std::memory_order_relaxed);
    }
    pending.write(buffer, raw, offset, staging.placeOf(start), size, lock);
  }

  // The pending serial if so much is pending that it should not wait for a submit, or else 0.
  Serial overdueSerial() const { return pendingBytes >= kMaxPendingBytes ? pendingSerial() : 0; }

  SparePool& queue;
  // The staging memory of the writes that the GPU has not finished. A batch takes its share off
  // when it ends, with no lock.
  std::atomic<uint64_t> stagedBytes{0};
  // The latest serial whose writes are not negligible. Work-done reads it with no lock.
  std::atomic<Serial> lastLargeWrites{0};

  Transfers pending;
  uint64_t pendingBytes = 0;
  Serial lastSerial = 0;  // Changed only with the VkQueue's lock held too, as is `closed`.
  bool closed = false;    // Nothing will be submitted any more.

  // Small writes take their staging memory from here.
  Ref<Staging> chunk;
  uint64_t chunkUsed = 0;
  bool wasWritten = false;  // Since the last sweep.
};

}  // namespace skua
