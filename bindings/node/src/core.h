// All that the addon needs of Skua beyond skua.h. Only core.cpp includes anything from src/.
#pragma once

#include <webgpu/webgpu.h>

#include <cstdint>
#include <string_view>

namespace skua {
struct LentRange;
}

namespace skua::node::core {

// Has messages use JavaScript's names, and buffers of `smallestLender` bytes or more lend their
// mapped memory. Call it before the instance is used.
void adapt(WGPUInstance instance, uint64_t smallestLender);

// As wgpuInstanceRequestAdapter, for an adapter whose name contains `name`, if that is not empty.
void requestAdapter(WGPUInstance instance, const WGPURequestAdapterOptions& options,
                    std::string_view name, const WGPURequestAdapterCallbackInfo& info);

// Gives the error to the innermost scope that catches it, or else to the device's callback.
void raiseValidationError(WGPUDevice device, std::string_view message);

// A range of a mapped buffer. Whatever becomes of the buffer and its device, `data` can be read and
// written until release(). Both are null if the range cannot be lent.
struct Loan {
  LentRange* range = nullptr;
  void* data = nullptr;
};
Loan lend(WGPUBuffer buffer, uint64_t offset, uint64_t size);
void release(const Loan& loan);

}  // namespace skua::node::core
