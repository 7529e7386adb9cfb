// A command buffer: it holds a finished recording until a submit takes it, or shares a reusable one
// with every submit.

#pragma once

#include "commands/product.h"
#include "commands/recording.h"

namespace skua {

class CommandBuffer final : public Product<Object> {
 public:
  CommandBuffer(const Object& encoder, const WGPUCommandBufferDescriptor& desc,
                Recording::Pointer recording = nullptr);
  ~CommandBuffer() override;

  // The recording, for a submit. Null if the command buffer is invalid, or if it is not reusable
  // and a submit has had it, whether or not that succeeded.
  Recording::Pointer take();

 private:
  // At most one of these is not null.
  std::atomic<Recording*> forOneSubmit_{nullptr};
  Recording::Pointer reusable_;
};

}  // namespace skua
