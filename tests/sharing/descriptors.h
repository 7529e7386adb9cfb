// Exporting and importing through file descriptors, in tests.

#pragma once

#include <unistd.h>

#include "sharing/sharing.h"
#include "support/layer.h"

namespace skua::test {

// The handle of a resource's memory. It closes its file descriptor.
struct Exported : WGPUSkuaMemoryHandle {
  Exported() : WGPUSkuaMemoryHandle(WGPU_SKUA_MEMORY_HANDLE_INIT) {}
  explicit Exported(WGPUBuffer buffer) : Exported() { wgpuBufferSkuaExportMemory(buffer, this); }
  explicit Exported(WGPUTexture texture) : Exported() {
    wgpuTextureSkuaExportMemory(texture, this);
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    if (fd >= 0) close(fd);
  }
};

inline Buffer exportableBuffer(WGPUDevice device, uint64_t size,
                               WGPUBufferUsage usage = Gpu::kStorage) {
  WGPUSkuaExportableMemory exportable = WGPU_SKUA_EXPORTABLE_MEMORY_INIT;
  return chainedBuffer(device, &exportable.chain, size, usage);
}

inline Texture exportableTexture(WGPUDevice device, const WGPUTextureDescriptor& desc) {
  WGPUSkuaExportableMemory exportable = WGPU_SKUA_EXPORTABLE_MEMORY_INIT;
  return chainedTexture(device, &exportable.chain, desc);
}

inline Buffer importBuffer(WGPUDevice device, const WGPUSkuaMemoryHandle& handle, uint64_t size,
                           uint64_t offset = 0) {
  WGPUSkuaImportedMemory imported{{nullptr, WGPUSType_SkuaImportedMemory}, &handle, offset};
  return chainedBuffer(device, &imported.chain, size);
}

inline Texture importTexture(WGPUDevice device, const WGPUSkuaMemoryHandle& handle,
                             const WGPUTextureDescriptor& desc) {
  WGPUSkuaImportedMemory imported{{nullptr, WGPUSType_SkuaImportedMemory}, &handle};
  return chainedTexture(device, &imported.chain, desc);
}

inline SharedFence importFence(WGPUDevice device, WGPUSkuaSharedFenceType type, int fd) {
  WGPUSkuaImportedFence imported{{nullptr, WGPUSType_SkuaImportedFence}, fd};
  const WGPUSkuaSharedFenceDescriptor desc{&imported.chain, {}, type};
  return wgpuDeviceSkuaCreateSharedFence(device, &desc);
}

}  // namespace skua::test
