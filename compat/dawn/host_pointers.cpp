// Dawn's buffers over host-mapped pointers. They are Skua's buffers in host memory, but always have
// access.

#include <dawn/webgpu.h>

#include "common/chain.h"
#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

namespace {

// The core disposes of host memory even if the creation fails, and Dawn does not. So the callback
// is set only after a success, and is called once both the creation and the core have let go.
struct Disposal {
  ~Disposal() {
    if (callback) {
      callback(userdata);
    }
  }

  WGPUCallback callback = nullptr;
  void* userdata = nullptr;
};

WGPUBuffer createOverPointer(WGPUDevice device, const char* call, WGPUBufferDescriptor desc,
                             Chain& chain, const WGPUBufferHostMappedPointer& given) {
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_HostMappedPointer)) {
    core::raise(device, call, WGPUErrorType_Validation,
                {"the device lacks the feature HostMappedPointer"});
    return core::makeInvalid<WGPUBuffer>(device, call, desc);
  }
  using Share = std::shared_ptr<Disposal>;
  Share disposal;
  WGPUSkuaHostMemory host{{nullptr, WGPUSType_SkuaHostMemory}, given.pointer};
  host.disposeCallbackInfo.callback = [](void* share, void*) { delete static_cast<Share*>(share); };
  const bool hadMemory = core::attempt([&] {
    disposal = std::make_shared<Disposal>();
    host.disposeCallbackInfo.userdata1 = new Share(disposal);
  });
  if (!hadMemory) {
    core::raise(device, call, WGPUErrorType_OutOfMemory, {"out of host memory"});
    return core::makeInvalid<WGPUBuffer>(device, call, desc);
  }

  chain.add(host);
  desc.nextInChain = chain.head();
  WGPUBuffer buffer = core::wgpuDeviceCreateBuffer(device, &desc);
  if (buffer && core::isValid(buffer)) {
    disposal->callback = given.disposeCallback;
    disposal->userdata = given.userdata;
    wgpuBufferSkuaBeginAccess(buffer, nullptr);
  }
  return buffer;
}

}  // namespace

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor* descriptor) {
  if (device && descriptor && descriptor->nextInChain) {
    Chain chain(descriptor->nextInChain, {WGPUSType_BufferHostMappedPointer});
    if (const auto* given =
            chain.find<WGPUBufferHostMappedPointer>(WGPUSType_BufferHostMappedPointer)) {
      const core::Kept kept(device);  // An error's callback may release it.
      return createOverPointer(device, __func__, *descriptor, chain, *given);
    }
  }
  return core::wgpuDeviceCreateBuffer(device, descriptor);
}
