#include "queue/sender.h"

#include "queue/batch.h"

namespace skua {
namespace {

// The first few submits of a burst are sent at once: a frame may well have that many.
constexpr uint64_t kUngatheredSubmits = 6;
constexpr size_t kMostGathered = 32;

}  // namespace

Sender::Sender(Device& device) : device_(device) {}
Sender::~Sender() = default;

Result<> Sender::add(std::unique_ptr<Batch>& batch, Serial serial, const SnatchGuard& guard) {
  Timeline& timeline = device_.timeline();
  const trace::SubmitId id{device_.vulkan().traceId, serial};
  const trace::Span span(trace::Category::Submit, "submit", id);
  SKUA_CHECK(serial == timeline.submitted() + gathered_.size() + 1);

  // What waits for the gathered batches must not have to wait for a large one too.
  const bool isSmall = device_.vulkan().physical.workarounds.gatherSubmits && batch->isSmall();
  burstLength_ = isSmall ? (now() < burstDeadline_ ? burstLength_ + 1 : 1) : 0;
  if (!isSmall) {
    TRY(send());
  }
  TRY(batch->record(commandBuffers_, guard));
  batch->traced = trace::Submit::here(id);
  gathered_.push_back(std::move(batch));
  if (shouldGather(*gathered_.back())) {
    timeline.requestFlushAfterBurst(serial);
  } else {
    TRY(send());
  }
  burstDeadline_ = isSmall ? deadlineAfter(CompletionThread::kBurstGap) : 0;
  return {};
}

// The GPU must have the work of two calls, so that it is still busy when the next submit looks. A
// map waits for no later work than that on its buffer, so such a batch is the last of its call.
bool Sender::shouldGather(const Batch& batch) const {
  const Timeline& timeline = device_.timeline();
  return burstLength_ > kUngatheredSubmits && gathered_.size() < kMostGathered &&
         timeline.completed() < lastButOneSent_ && !batch.isAwaitedSoon() &&
         timeline.canFlushAfterBurst();
}

Result<> Sender::send() {
  if (gathered_.empty()) {
    return {};
  }
  Timeline& timeline = device_.timeline();
  lastButOneSent_ = timeline.submitted();
  const Serial serial = lastButOneSent_ + gathered_.size();
  // A batch with semaphores of its own is not small, and so is never gathered with others.
  const VkSemaphoreSubmitInfo wait = gathered_.back()->wait();
  const VkSemaphoreSubmitInfo signal = gathered_.back()->signal();
  for (std::unique_ptr<Batch>& batch : gathered_) {
    timeline.add(batch.get(), serial);
    (void)batch.release();  // NOLINT(bugprone-unused-return-value): the timeline owns it now.
  }
  gathered_.clear();

  // The serial comes last, since the other semaphore may be destroyed once that is reached.
  const VkSemaphoreSubmitInfo signals[] = {signal, vk::toSubmitInfo(timeline.semaphore(), serial)};
  const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           .waitSemaphoreInfoCount = wait.semaphore ? 1U : 0U,
                           .pWaitSemaphoreInfos = &wait,
                           .commandBufferInfoCount = commandBuffers_.size(),
                           .pCommandBufferInfos = commandBuffers_.data(),
                           .signalSemaphoreInfoCount = signal.semaphore ? 2U : 1U,
                           .pSignalSemaphoreInfos = signal.semaphore ? signals : signals + 1};
  const vk::Device& vulkan = device_.vulkan();
  const VkResult result = vulkan.fn.QueueSubmit2(vulkan.queue, 1, &info, VK_NULL_HANDLE);
  commandBuffers_.clear();
  timeline.noteSubmitReturned(serial);
  return vk::check(result, "vkQueueSubmit2");
}

}  // namespace skua
