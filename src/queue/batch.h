// A *batch* is one submission: the application's command buffers, with the queue's own Transfers
// before them. It is built under the VkQueue's lock, and then keeps everything alive until the GPU
// is done.
//
// Its checks are those of WebGPU, "GPUQueue", submit(). They change nothing, so a batch that fails
// one leaves no trace. commit() gives the batch its serial and changes the queue's state, after
// which any failure loses the device.

#pragma once

#include "queue/hand_over.h"
#include "queue/queue.h"

namespace skua {

class Batch final : public Submission {
 public:
  explicit Batch(Queue& queue) : device_(queue.device()), queue_(queue) {}
  ~Batch() override;

  // Takes the recording of every command buffer, even if that fails: a rejected submit uses them
  // up, unless they are reusable.
  Result<> take(std::span<const WGPUCommandBuffer> commandBuffers);

  // In place of take(): readies a surface's texture for presenting.
  void present(Texture& texture, const Presentation& to) {
    presented_ = &texture;
    presentation_ = to;
  }
  // In place of take() too. If `awaited` is given, claimHandOver() stores there what the batch
  // waits for.
  void handOver(HandOver handOver, vk::SemaphoreValue* awaited) {
    handOver_ = std::make_unique<HandOver>(std::move(handOver));
    awaited_ = awaited;
  }

  // What the submission waits for, and what it signals beside its serial. There may be neither.
  VkSemaphoreSubmitInfo wait() const;
  VkSemaphoreSubmitInfo signal() const;

  // The steps of a submit, in order and under one guard. checkUnmapped() and commit() share one
  // hold of the queue-state lock.
  Result<> checkNotDestroyed(const SnatchGuard& guard);
  Result<> claimHandOver(const SnatchGuard& guard);
  Result<> checkUnmapped(const SnatchGuard& guard, const QueueStateLock& lock) const;
  Serial commit(const SnatchGuard& guard, const QueueStateLock& lock);
  // Tells every listed resource the serial, so that it is not freed before the GPU reaches that.
  void stamp(Serial serial) const;
  // Records the transfers and the command buffers that finish() left untranslated, and lists all
  // the VkCommandBuffers to submit.
  Result<> record(SmallVector<VkCommandBufferSubmitInfo, 8>& list, const SnatchGuard& guard);

  // These are for a batch that is committed. The first says that it has few commands and moves
  // little data. The second says that it is a flush, or uses a buffer that may be mapped next.
  bool isSmall() const;
  bool isAwaitedSoon() const;

  trace::Submit traced;

 private:
  // A resource that the submit must look at under the queue-state lock: a query set, or a buffer
  // that is not always ready. `range` is its memory, as the guard gave it.
  struct Unready {
    Resource* resource;
    const vk::BufferRange* range;
  };

  // One command buffer of the batch. A batch that has none has one Entry with no recording.
  struct Entry {
    const Object* commandBuffer;  // Good only during the submit.
    Recording::Pointer recording;
    size_t unreadyEnd = 0;              // Where its resources end in `unready_`.
    std::unique_ptr<Transfers> before;  // What must run before it. Rare, except for the first.
    // Transfers and untranslated commands share one VkCommandBuffer, up to the next translated
    // command buffer. If record() begins one at this entry, this is its pool.
    PrimaryPool::Pointer sharedPool;
    std::unique_ptr<ReportCopy> reportCopy;  // If its shaders have probes, until record().
  };

  uint64_t untranslatedBytes(const Entry* first) const;
  Result<> checkNotDestroyed(Recording& recording, const SnatchGuard& guard);
  void initialise(const Recording& recording, std::span<const Unready> unready,
                  const SnatchGuard& guard, const QueueStateLock& lock);
  // These are in batch_arrays.cpp. They do for binding arrays what checkUnmapped() and commit() do
  // for other resources.
  Result<> checkArrays(const SnatchGuard& guard, const QueueStateLock& lock) const;
  void commitArrays(const Recording& recording, const QueueStateLock& lock);
  // These are in batch_trace.cpp.
  SKUA_COLD void addTimesOfReuse(const Object& commandBuffer, const GpuTimer& timer) noexcept;
  void traceResults() noexcept override;

  Device& device_;
  Queue& queue_;
  std::vector<Entry> entries_;
  SmallVector<Unready, 8> unready_;
  Serial serial_ = 0;
  uint64_t stagedBytes_ = 0;
  bool usesMappable_ = false;
  bool usesArrays_ = false;
  Texture* presented_ = nullptr;
  VkImage presentedImage_ = VK_NULL_HANDLE;
  Presentation presentation_;
  std::unique_ptr<HandOver> handOver_;
  vk::SemaphoreValue* awaited_ = nullptr;  // Good only during the submit.
};

}  // namespace skua
