// Hands committed batches to the driver. The VkQueue's lock guards it.
//
// A vkQueueSubmit2 may cost the GPU several times what a small batch does. With the workaround
// gather_submits, the small batches of a *burst*, which are submits in quick succession, are
// *gathered* while the GPU has other work, and are then sent in one call that signals only the last
// serial. To the timeline a gathered batch is one that waits for a flush, so whatever depends on it
// has it sent, as does the completion thread when the burst is over.

#pragma once

#include <memory>
#include <vector>

#include "base/small_vector.h"
#include "device/device.h"

namespace skua {

class Batch;

class Sender {
 public:
  using Batches = std::vector<std::unique_ptr<Batch>>;

  explicit Sender(Device& device);
  ~Sender();

  // Records a batch and takes it, if that succeeds. It is sent now, or else gathered.
  Result<> add(std::unique_ptr<Batch>& batch, Serial serial, const SnatchGuard& guard);
  // Sends the batches that have been gathered, if there are any.
  Result<> send();
  // Gives up the batches that will never be sent. They are to be deleted with no lock held.
  void abandon(Batches& batches) noexcept { batches.swap(gathered_); }

 private:
  bool shouldGather(const Batch& batch) const;

  Device& device_;
  Batches gathered_;
  SmallVector<VkCommandBufferSubmitInfo, 8> commandBuffers_;  // Those of `gathered_`.
  Serial lastButOneSent_ = 0;  // What the call before the last one signals.
  uint64_t burstLength_ = 0;
  Nanoseconds burstDeadline_ = 0;  // A submit before this time is part of the burst.
};

}  // namespace skua
