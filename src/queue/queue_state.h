// What the queue-state lock guards: the transfers that wait for the next submission, and with them
// every buffer's map state and every resource's initialisation. The lock is held briefly, and never
// across a driver call, so a stalled submit or present holds up no write, map or destroy.

#pragma once

#include <optional>

#include "queue/transfers.h"
#include "trace/gpu_clock.h"

namespace skua {

struct QueueState {
  static constexpr uint64_t kMaxPendingBytes = 4 << 20;
  static constexpr uint64_t kChunkSize = 256 << 10;
  // What a write costs besides its data, so that tiny ones cannot pile up either.
  static constexpr uint64_t kBytesPerWrite = 64;

  explicit QueueState(SparePool& queue) : queue(queue) {}

  // The serial that `pending` will be submitted with.
  Serial pendingSerial() const { return lastSerial + 1; }

  // Counts a resource as used by `pending`. The caller is inside the guard that it read it with.
  void usePending(Resource& resource) {
    if (resource.lastWrite() != pendingSerial()) {
      pending.keep(resource);
      resource.stampWrite(pendingSerial());
    }
  }

  // Counts `size` bytes of staging memory as read by `pending`.
  void useStaging(Staging& staging, uint64_t size) {
    pending.keep(staging);
    wasWritten = true;
    queue.requestSweep();  // In case no submit follows.
    pendingBytes += size + kBytesPerWrite;
    stagedBytes.fetch_add(size + kBytesPerWrite, std::memory_order_relaxed);
  }

  // The pending serial if so much is pending that it should not wait for a submit, or else 0.
  Serial overdueSerial() const { return pendingBytes >= kMaxPendingBytes ? pendingSerial() : 0; }

  SparePool& queue;
  Mutex mutex{LockRank::QueueState};
  Transfers pending;
  uint64_t pendingBytes = 0;
  Serial lastSerial = 0;  // Changed only with the VkQueue's lock held too, as is `closed`.
  bool closed = false;    // Nothing will be submitted any more.

  // Small writes take their staging memory from here.
  Ref<Staging> chunk;
  uint64_t chunkUsed = 0;
  bool wasWritten = false;  // Since the last sweep.

  // The staging memory of writes that the GPU has not finished. It needs no lock.
  std::atomic<uint64_t> stagedBytes{0};

  std::optional<trace::GpuClock> gpuClock;  // Under the timeline's lock.
};

}  // namespace skua
