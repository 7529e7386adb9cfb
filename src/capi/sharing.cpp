// The exported functions of skua.h for shared memory, shared fences and Vulkan's handles.

#include "resources/sharing.h"

#include "capi/entry.h"
#include "queue/hand_over.h"
#include "queue/queue.h"

using namespace skua;
using namespace skua::capi;

namespace {

// For a function that fills in `*out`, which is named `name`.
template <typename Struct>
Result<> validateOutput(const Struct* out, const char* name) {
  REQUIRE(out, "{} is null", name);
  return validateChain(*out);
}

template <typename Handle>
WGPUStatus exportMemoryTo(Handle handle, const char* call, WGPUSkuaMemoryHandle* out) {
  if (out) out->fd = -1;
  return run(handle, call, [&](auto& self) -> Result<> {
    TRY(validateOutput(out, "handle"));
    return exportMemory(self, *out);
  });
}

template <typename Descriptor>
Result<> submitHandOver(Device& device, Resource* resource, const Descriptor& desc) {
  TRY_ASSIGN(HandOver handOver, HandOver::describe(device, resource, desc));
  TRY(Queue::of(device).submit(std::move(handOver)));
  return {};
}

template <typename Handle, typename Descriptor>
WGPUStatus changeAccess(Handle handle, const char* call, const Descriptor* desc) {
  return run(handle, call, [&](Resource& self) {
    return submitHandOver(self.device(), &self, orDefaults(desc, {}));
  });
}

template <typename Handle, typename Handles>
WGPUSkuaBorrow borrow(Handle handle, const char* call, Handles* handles) {
  Ref<Borrow> made;
  run(handle, call, [&](auto& self) -> Result<> {
    TRY(validateOutput(handles, "handles"));
    TRY_ASSIGN(made, Borrow::create(self, *handles));
    return {};
  });
  return giveToProgram(std::move(made));
}

}  // namespace

// ---- Memory and access ----

WGPUStatus wgpuBufferSkuaExportMemory(WGPUBuffer buffer, WGPUSkuaMemoryHandle* handle) {
  return exportMemoryTo(buffer, __func__, handle);
}

WGPUStatus wgpuTextureSkuaExportMemory(WGPUTexture texture, WGPUSkuaMemoryHandle* handle) {
  return exportMemoryTo(texture, __func__, handle);
}

WGPUStatus wgpuBufferSkuaBeginAccess(WGPUBuffer buffer,
                                     const WGPUSkuaBeginAccessDescriptor* descriptor) {
  return changeAccess(buffer, __func__, descriptor);
}

WGPUStatus wgpuTextureSkuaBeginAccess(WGPUTexture texture,
                                      const WGPUSkuaBeginAccessDescriptor* descriptor) {
  return changeAccess(texture, __func__, descriptor);
}

WGPUStatus wgpuBufferSkuaEndAccess(WGPUBuffer buffer,
                                   const WGPUSkuaEndAccessDescriptor* descriptor) {
  return changeAccess(buffer, __func__, descriptor);
}

WGPUStatus wgpuTextureSkuaEndAccess(WGPUTexture texture,
                                    const WGPUSkuaEndAccessDescriptor* descriptor) {
  return changeAccess(texture, __func__, descriptor);
}

// ---- Fences ----

SKUA_OBJECT_FUNCTIONS(SkuaSharedFence)

WGPUSkuaSharedFence wgpuDeviceSkuaCreateSharedFence(
    WGPUDevice device, const WGPUSkuaSharedFenceDescriptor* descriptor) {
  const WGPUSkuaSharedFenceDescriptor defaults = WGPU_SKUA_SHARED_FENCE_DESCRIPTOR_INIT;
  return create<SharedFence>(device, __func__, descriptor, &defaults);
}

WGPUStatus wgpuSkuaSharedFenceExportFD(WGPUSkuaSharedFence skuaSharedFence, int* fd) {
  if (fd) *fd = -1;
  return run(skuaSharedFence, __func__, [&](SharedFence& self) -> Result<> {
    REQUIRE(fd, "fd is null");
    TRY_ASSIGN(*fd, self.exportDescriptor());
    return {};
  });
}

uint64_t wgpuSkuaSharedFenceGetValue(WGPUSkuaSharedFence skuaSharedFence) {
  uint64_t value = 0;
  run(skuaSharedFence, __func__, [&](SharedFence& self) -> Result<> {
    TRY_ASSIGN(value, self.value());
    return {};
  });
  return value;
}

WGPUStatus wgpuSkuaSharedFenceSignal(WGPUSkuaSharedFence skuaSharedFence, uint64_t value) {
  return run(skuaSharedFence, __func__, [&](SharedFence& self) { return self.signal(value); });
}

WGPUFuture wgpuSkuaSharedFenceOnReached(WGPUSkuaSharedFence skuaSharedFence, uint64_t value,
                                        WGPUSkuaFenceReachedCallbackInfo info) {
  return startFuture(
      skuaSharedFence, __func__, info,
      [&](SharedFence& self) { return self.onReached(value, info); },
      [](auto callback, auto message) { callback(WGPUSkuaFenceReachedStatus_Error, message); });
}

uint64_t wgpuSkuaSharedFenceGetVulkanSemaphore(WGPUSkuaSharedFence skuaSharedFence) {
  return query(skuaSharedFence, __func__,
               [](SharedFence& self) { return std::bit_cast<uint64_t>(self.vulkanSemaphore()); });
}

WGPUStatus wgpuQueueSkuaWaitForFence(WGPUQueue queue, WGPUSkuaSharedFence fence, uint64_t value) {
  return run(queue, __func__, [&](Queue& self) {
    return submitHandOver(self.device(), nullptr,
                          WGPUSkuaBeginAccessDescriptor{.fence = fence, .value = value});
  });
}

WGPUStatus wgpuQueueSkuaSignalFence(WGPUQueue queue, WGPUSkuaSharedFence fence, uint64_t value) {
  return run(queue, __func__, [&](Queue& self) {
    return submitHandOver(self.device(), nullptr,
                          WGPUSkuaEndAccessDescriptor{.fence = fence, .value = value});
  });
}

// ---- Vulkan's handles ----

SKUA_REFERENCE_FUNCTIONS(SkuaBorrow)

WGPUSkuaBorrow wgpuDeviceSkuaBorrowVulkanDevice(WGPUDevice device, WGPUSkuaVulkanDevice* handles) {
  return borrow(device, __func__, handles);
}

WGPUSkuaBorrow wgpuBufferSkuaBorrowVulkanBuffer(WGPUBuffer buffer, WGPUSkuaVulkanBuffer* handles) {
  return borrow(buffer, __func__, handles);
}

WGPUSkuaBorrow wgpuTextureSkuaBorrowVulkanImage(WGPUTexture texture, WGPUSkuaVulkanImage* handles) {
  return borrow(texture, __func__, handles);
}

WGPUStatus wgpuQueueSkuaUseVulkanQueue(WGPUQueue queue, WGPUSkuaVulkanQueueCallback callback,
                                       void* userdata1, void* userdata2) {
  return run(queue, __func__, [&](Queue& self) {
    return self.useVulkanQueue(Callback(Queue::VulkanQueueUser{callback, userdata1, userdata2}));
  });
}
