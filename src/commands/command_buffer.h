// A finished recording, until a submit takes it.

#pragma once

#include "commands/product.h"
#include "commands/recording.h"

namespace skua {

class CommandBuffer final : public Product<Object> {
 public:
  CommandBuffer(const Object& encoder, const WGPUCommandBufferDescriptor& desc,
                Recording::Pointer recording = nullptr)
      : Product(encoder, WGPUSkuaObjectType_CommandBuffer, desc.label),
        recording_(recording.release()) {}
  ~CommandBuffer() override { take(); }

  // Null if the command buffer is invalid, or a submit has had it, whether or not that succeeded.
  Recording::Pointer take() { return Recording::Pointer(recording_.exchange(nullptr)); }

 private:
  std::atomic<Recording*> recording_;
};

}  // namespace skua
