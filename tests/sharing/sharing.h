// What the tests of sharing have in common.

#pragma once

#include "api/observe.h"

// Skips the test, and says so, on a driver that lacks the feature.
#define NEED_FEATURE(name)                                     \
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_##name)) { \
    GTEST_SKIP() << "the driver lacks what " #name " needs";   \
  }

namespace skua::test {

constexpr auto kSuccess = WGPUStatus_Success;

inline SharedFence createFence(WGPUDevice device,
                               WGPUSkuaSharedFenceType type = WGPUSkuaSharedFenceType_Local) {
  const WGPUSkuaSharedFenceDescriptor desc{nullptr, view("baton"), type};
  return wgpuDeviceSkuaCreateSharedFence(device, &desc);
}

inline WGPUStatus beginAccess(WGPUBuffer buffer, const WGPUSkuaBeginAccessDescriptor& desc = {}) {
  return wgpuBufferSkuaBeginAccess(buffer, &desc);
}
inline WGPUStatus beginAccess(WGPUTexture texture, const WGPUSkuaBeginAccessDescriptor& desc = {}) {
  return wgpuTextureSkuaBeginAccess(texture, &desc);
}
inline WGPUStatus endAccess(WGPUBuffer buffer, const WGPUSkuaEndAccessDescriptor& desc = {}) {
  return wgpuBufferSkuaEndAccess(buffer, &desc);
}
inline WGPUStatus endAccess(WGPUTexture texture, const WGPUSkuaEndAccessDescriptor& desc = {}) {
  return wgpuTextureSkuaEndAccess(texture, &desc);
}

inline Buffer chainedBuffer(WGPUDevice device, WGPUChainedStruct* chain, uint64_t size,
                            WGPUBufferUsage usage = Gpu::kStorage) {
  const WGPUBufferDescriptor desc{chain, view("shared"), usage, size};
  return wgpuDeviceCreateBuffer(device, &desc);
}

inline WGPUTextureDescriptor textureDescriptor(WGPUExtent3D size,
                                               WGPUTextureUsage usage = Gpu::kTarget) {
  return {.label = view("shared"),
          .usage = usage,
          .size = size,
          .format = WGPUTextureFormat_R32Uint,
          .mipLevelCount = 1,
          .sampleCount = 1};
}

inline Texture chainedTexture(WGPUDevice device, WGPUChainedStruct* chain,
                              WGPUTextureDescriptor desc) {
  desc.nextInChain = chain;
  return wgpuDeviceCreateTexture(device, &desc);
}

// Counts the calls of a dispose callback.
struct Disposals : std::atomic<int> {
  Disposals() : atomic(0) {}
  WGPUSkuaDisposeCallbackInfo info() {
    return {nullptr, [](void* self, void*) { ++*static_cast<Disposals*>(self); }, this};
  }
};

// A device of the test's own, with every feature.
class SharingTest : public OwnDeviceTest {
 protected:
  SharingTest() : OwnDeviceTest({.allFeatures = true}) {}

  // Gives up the test's handles, which is the last release unless it has made objects.
  void releaseDevice() {
    queue.reset();
    device.reset();
  }
};

}  // namespace skua::test
