#include "commands/command_buffer.h"

namespace skua {

// The program can give the resources of a reusable command buffer work for as long as it has that,
// so the command buffer holds them (device/held_object.h).
CommandBuffer::CommandBuffer(const Object& encoder, const WGPUCommandBufferDescriptor& desc,
                             Recording::Pointer recording)
    : Product(encoder, WGPUSkuaObjectType_CommandBuffer, desc.label) {
  if (recording && recording->isReusable) {
    reusable_ = std::move(recording);
    reusable_->tracker.resources().addHolds();
  } else if (recording) {
    forOneSubmit_.store(recording.release(), std::memory_order_relaxed);
    Recording::unsubmittedCount(device()).fetch_add(1, std::memory_order_relaxed);
  }
}

CommandBuffer::~CommandBuffer() {
  if (reusable_) {
    reusable_->tracker.resources().releaseHolds();
  } else {
    take();
  }
}

Recording::Pointer CommandBuffer::take() {
  if (reusable_) {
    return reusable_->share();
  }
  Recording::Pointer recording(forOneSubmit_.exchange(nullptr));
  if (recording) {
    Recording::unsubmittedCount(device()).fetch_sub(1, std::memory_order_relaxed);
  }
  return recording;
}

}  // namespace skua
