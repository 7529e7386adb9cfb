// A command buffer: it holds a finished recording until a submit takes it.

#pragma once

#include "commands/product.h"
#include "commands/recording.h"

namespace skua {

class CommandBuffer final : public Product<Object> {
 public:
  CommandBuffer(const Object& encoder, const WGPUCommandBufferDescriptor& desc,
                Recording::Pointer recording = nullptr)
      : Product(encoder, WGPUSkuaObjectType_CommandBuffer, desc.label),
        recording_(recording.release()) {
    if (recording_.load(std::memory_order_relaxed)) {
      Recording::unsubmittedCount(device()).fetch_add(1, std::memory_order_relaxed);
    }
  }
  ~CommandBuffer() override { take(); }

  // Null if the command buffer is invalid, or a submit has had it, whether or not that succeeded.
  Recording::Pointer take() {
    Recording::Pointer recording(recording_.exchange(nullptr));
    if (recording) {
      Recording::unsubmittedCount(device()).fetch_sub(1, std::memory_order_relaxed);
    }
    return recording;
  }

 private:
  std::atomic<Recording*> recording_;
};

}  // namespace skua
