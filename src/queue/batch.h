// One submission: the application's command buffers, with the queue's own transfers before them.
// It is built under the VkQueue's lock, and then keeps everything alive until the GPU is done.

#pragma once

#include "queue/queue.h"

namespace skua {

class Batch final : public Submission {
 public:
  explicit Batch(Queue& queue) : device_(queue.device()), queue_(queue) {}
  ~Batch() override;

  // Takes the recording of every command buffer, even if that fails: a rejected submit uses them
  // up.
  Result<> take(std::span<const WGPUCommandBuffer> commandBuffers);

  // In place of take(): readies a surface's texture for presenting.
  void present(Texture& texture, const Presentation& to) {
    presented_ = &texture;
    presentation_ = to;
  }
  VkSemaphore rendered() const { return presentation_.rendered; }

  // The steps of a submit, in order and under one guard. The middle two share one hold of the
  // queue-state lock, and nothing changes before commit().
  Result<> checkNotDestroyed(const SnatchGuard& guard);
  Result<> checkUnmapped(const SnatchGuard& guard, const QueueStateLock& lock) const;
  Serial commit(const QueueStateLock& lock);
  void stamp(Serial serial) const;

  // Records the transfers and what finish() left untranslated, and lists all that is to be
  // submitted.
  Result<> record(SmallVector<VkCommandBufferSubmitInfo, 8>& list);

  trace::Submit traced;

 private:
  // A resource that needs the queue-state lock, with what the guard gave for it.
  struct Unsettled {
    Resource* resource;
    const vk::BufferRange* range;
  };

  struct Step {
    const Object* commandBuffer;  // Good only during the submit.
    Recording::Pointer recording;
    size_t unsettledEnd = 0;
    std::unique_ptr<Transfers> before;  // Rare, except for the first.
    // Its pool takes this step's transfers and untranslated commands, and those of the next steps.
    Recording::Pointer carrier;
  };

  void traceResults() noexcept override;
  Result<> checkNotDestroyed(Recording& recording, const SnatchGuard& guard);
  void initialise(const Recording& recording, std::span<const Unsettled> unsettled,
                  const QueueStateLock& lock);

  Device& device_;
  Queue& queue_;
  std::vector<Step> steps_;
  SmallVector<Unsettled, 8> unsettled_;
  uint64_t stagedBytes_ = 0;
  Texture* presented_ = nullptr;
  VkImage presentedImage_ = VK_NULL_HANDLE;
  Presentation presentation_;
};

}  // namespace skua
