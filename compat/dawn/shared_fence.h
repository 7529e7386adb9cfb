// Dawn's shared fences, which are Skua's one-shot fences.

#pragma once

#include <mutex>

#include "layer_object.h"

struct WGPUSharedFenceImpl final : skua::compat::LayerObject {
 public:
  using LayerObject::LayerObject;
  ~WGPUSharedFenceImpl() override;

  // The type that the device's queue signals, or 0 if it has no feature for fences.
  static WGPUSharedFenceType signalledTypeOf(WGPUDevice device);

  // One of these two is called. The second makes a fence for the queue to signal.
  void import(const char* call, const WGPUSharedFenceDescriptor& desc);
  void create(WGPUSharedFenceType type, WGPUStringView label = WGPU_STRING_VIEW_INIT,
              WGPUChainedStruct* chain = nullptr);

  WGPUStatus exportInfo(const char* call, WGPUSharedFenceExportInfo* info);

  // Null if this fence is invalid.
  WGPUSkuaSharedFence inCore() const { return fence_; }

 private:
  int ownDescriptor();

  WGPUSharedFenceType type_{};
  WGPUSkuaSharedFence fence_ = nullptr;

  // What exportInfo() lends to the application. A fence of the queue's gets it on the first call.
  std::mutex mutex_;
  skua::FileDescriptor descriptor_;
};
