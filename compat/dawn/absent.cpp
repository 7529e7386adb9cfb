// The functions of what api/dawn_absent.api lists. Each fails in the way that a function of its
// shape does, with a message that says what Skua lacks.

#include <dawn/webgpu.h>

#include <type_traits>

#include "layer_object.h"

using namespace skua;
using namespace skua::compat;

namespace {

// What is behind the handle of an absent kind of object. It is invalid, like any failed creation.
using Placeholder = LayerObject;

template <typename Handle>
Handle newPlaceholder(WGPUDevice device) {
  return reinterpret_cast<Handle>(device ? new (std::nothrow) Placeholder(device) : nullptr);
}

void addRef(void* handle) { Placeholder::addRef(static_cast<Placeholder*>(handle)); }
void release(void* handle) { Placeholder::release(static_cast<Placeholder*>(handle)); }

template <typename Handle>
WGPUDevice ownerOf(Handle handle) {
  if constexpr (std::is_same_v<Handle, WGPUDevice>) {
    return handle;
  } else if constexpr (requires { core::deviceOf(handle); }) {
    return handle ? core::deviceOf(handle) : nullptr;
  } else {
    return handle ? reinterpret_cast<Placeholder*>(handle)->device() : nullptr;
  }
}

template <typename Result>
Result failedResult(WGPUDevice device, const char* call) {
  if constexpr (std::is_same_v<Result, WGPUStatus>) {
    return WGPUStatus_Error;
  } else if constexpr (std::is_same_v<Result, WGPUBuffer>) {
    return core::makeInvalid<Result>(device, call, WGPUBufferDescriptor{});
  } else if constexpr (std::is_pointer_v<Result>) {
    return newPlaceholder<Result>(device);
  } else {
    return Result();
  }
}

template <typename Result, typename Handle>
Result refuse(Handle handle, const char* call, const char* subject) {
  const core::Reason reason = {"Skua lacks Dawn's ", subject};
  if constexpr (std::is_same_v<Handle, WGPUComputePassEncoder> ||
                std::is_same_v<Handle, WGPURenderPassEncoder>) {
    core::refuseCommand(handle, call, reason);
  } else {
    const core::Kept device(ownerOf(handle));  // The error's callback may release everything.
    core::raise(device.get(), call, WGPUErrorType_Validation, reason);
    return failedResult<Result>(device.get(), call);
  }
}

}  // namespace

#include "generated/absent.inc"

uint32_t wgpuResourceTableInsert(WGPUResourceTable resourceTable, const WGPUBindingResource*) {
  refuse<void>(resourceTable, __func__, "resource tables");
  return WGPU_INVALID_BINDING;
}

WGPUExternalTexture wgpuDeviceCreateErrorExternalTexture(WGPUDevice device) {
  return newPlaceholder<WGPUExternalTexture>(device);
}

void wgpuExternalTextureAddRef(WGPUExternalTexture externalTexture) { addRef(externalTexture); }
void wgpuExternalTextureRelease(WGPUExternalTexture externalTexture) { release(externalTexture); }

// No message names a placeholder, so it needs no label.
void wgpuResourceTableSetLabel(WGPUResourceTable, WGPUStringView) {}
void wgpuSharedBufferMemorySetLabel(WGPUSharedBufferMemory, WGPUStringView) {}
void wgpuTexelBufferViewSetLabel(WGPUTexelBufferView, WGPUStringView) {}

// The owner is a hint for Chromium's dumps of memory, which Skua does not write.
void wgpuTextureSetOwnershipForMemoryDump(WGPUTexture, uint64_t) {}
