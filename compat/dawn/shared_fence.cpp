#include "shared_fence.h"

using namespace skua;
using namespace skua::compat;

namespace {

// The four structs that Dawn chains to a fence's descriptor and to its info have the same members.
using FenceHandle = WGPUSharedFenceSyncFDDescriptor;

struct FenceKind {
  WGPUSharedFenceType type;
  WGPUSkuaSharedFenceType inCore;
  WGPUFeatureName feature;
  WGPUSType descriptor, exportInfo;
};

// The one that a device prefers to signal comes first, as in Dawn.
constexpr FenceKind kFenceKinds[] = {
    {WGPUSharedFenceType_SyncFD, WGPUSkuaSharedFenceType_SyncFD, WGPUFeatureName_SharedFenceSyncFD,
     WGPUSType_SharedFenceSyncFDDescriptor, WGPUSType_SharedFenceSyncFDExportInfo},
    {WGPUSharedFenceType_VkSemaphoreOpaqueFD, WGPUSkuaSharedFenceType_BinaryFD,
     WGPUFeatureName_SharedFenceVkSemaphoreOpaqueFD,
     WGPUSType_SharedFenceVkSemaphoreOpaqueFDDescriptor,
     WGPUSType_SharedFenceVkSemaphoreOpaqueFDExportInfo}};

const FenceKind& fenceKindOf(WGPUSharedFenceType type) {
  return kFenceKinds[type == kFenceKinds[0].type ? 0 : 1];
}

}  // namespace

WGPUSharedFenceImpl::~WGPUSharedFenceImpl() {
  if (fence_) {
    wgpuSkuaSharedFenceRelease(fence_);
  }
}

WGPUSharedFenceType WGPUSharedFenceImpl::signalledTypeOf(WGPUDevice device) {
  for (const FenceKind& kind : kFenceKinds) {
    if (wgpuDeviceHasFeature(device, kind.feature)) {
      return kind.type;
    }
  }
  return {};
}

void WGPUSharedFenceImpl::import(const char* call, const WGPUSharedFenceDescriptor& desc) {
  const bool isSyncFile = desc.nextInChain && desc.nextInChain->sType == kFenceKinds[0].descriptor;
  const FenceKind& kind = kFenceKinds[isSyncFile ? 0 : 1];
  const auto* given = onlyLink<FenceHandle>(
      *this, call, desc.nextInChain, kind.descriptor,
      "SharedFenceSyncFDDescriptor or SharedFenceVkSemaphoreOpaqueFDDescriptor");
  if (!given) {
    return;
  }
  if (!wgpuDeviceHasFeature(device(), kind.feature)) {
    refuse(call, {"the device lacks the feature ", foreignName("FeatureName", kind.feature)});
    return;
  }
  // A sync file that has been signalled may be given as -1.
  if ((isSyncFile && given->handle == -1) ||
      core::duplicate(device(), call, given->handle, descriptor_)) {
    WGPUSkuaImportedFence imported{{nullptr, WGPUSType_SkuaImportedFence}, given->handle};
    create(kind.type, desc.label, &imported.chain);
  }
}

void WGPUSharedFenceImpl::create(WGPUSharedFenceType type, WGPUStringView label,
                                 WGPUChainedStruct* chain) {
  const WGPUSkuaSharedFenceDescriptor desc{chain, label, fenceKindOf(type).inCore};
  WGPUSkuaSharedFence made = wgpuDeviceSkuaCreateSharedFence(device(), &desc);
  if (made && core::isValid(made)) {
    type_ = type;
    fence_ = made;
  } else if (made) {
    wgpuSkuaSharedFenceRelease(made);
  }
}

// An export may raise an error, whose callback may come back here, so it is made with no lock held.
int WGPUSharedFenceImpl::ownDescriptor() {
  if (const std::lock_guard lock(mutex_); descriptor_) {
    return descriptor_.get();
  }
  int number = -1;
  wgpuSkuaSharedFenceExportFD(fence_, &number);
  FileDescriptor exported(number);
  const std::lock_guard lock(mutex_);
  if (!descriptor_) {
    descriptor_ = std::move(exported);
  }
  return descriptor_.get();
}

WGPUStatus WGPUSharedFenceImpl::exportInfo(const char* call, WGPUSharedFenceExportInfo* info) {
  if (!info) {
    return refuse(call, {"info is null"});
  }
  info->type = type_;
  if (!info->nextInChain) {
    return WGPUStatus_Success;  // This is how a program asks for the type.
  }
  if (!fence_) {
    return refuse(call, {"the fence is invalid"});
  }
  const WGPUSType expected = fenceKindOf(type_).exportInfo;
  auto* out = onlyLink<FenceHandle>(*this, call, info->nextInChain, expected,
                                    foreignName("SType", expected));
  if (!out) {
    return WGPUStatus_Error;
  }
  out->handle = ownDescriptor();
  return WGPUStatus_Success;
}

WGPUSharedFence wgpuDeviceImportSharedFence(WGPUDevice device,
                                            const WGPUSharedFenceDescriptor* descriptor) {
  return importObject<WGPUSharedFenceImpl>(device, __func__, descriptor);
}

void wgpuSharedFenceExportInfo(WGPUSharedFence sharedFence, WGPUSharedFenceExportInfo* info) {
  const char* call = __func__;
  callMethod(sharedFence, call, WGPUStatus_Error,
             [&](auto& self) { return self.exportInfo(call, info); });
}

void wgpuSharedFenceSetLabel(WGPUSharedFence sharedFence, WGPUStringView label) {
  if (sharedFence && sharedFence->inCore()) {
    wgpuSkuaSharedFenceSetLabel(sharedFence->inCore(), label);
  }
}

void wgpuSharedFenceAddRef(WGPUSharedFence sharedFence) { LayerObject::addRef(sharedFence); }
void wgpuSharedFenceRelease(WGPUSharedFence sharedFence) { LayerObject::release(sharedFence); }
