// The texture usage for atomics, which wgpu-native passes on to wgpu although wgpu.h has no name
// for it. In the core, StorageBinding is all that atomics need.

#include "common/layer.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

namespace {

constexpr WGPUTextureUsage kStorageAtomic = 1U << 16;

// With no StorageBinding beside it the usage stays, for the core to refuse.
template <typename Descriptor>
Descriptor withoutAtomicUsage(Descriptor desc) {
  if (desc.usage & WGPUTextureUsage_StorageBinding) {
    desc.usage &= ~kStorageAtomic;
  }
  return desc;
}

}  // namespace

WGPUTexture wgpuDeviceCreateTexture(WGPUDevice device, const WGPUTextureDescriptor* descriptor) {
  const WGPUTextureDescriptor desc = withoutAtomicUsage(copyOr(descriptor));
  return counted(core::wgpuDeviceCreateTexture(device, descriptor ? &desc : nullptr));
}

WGPUTextureView wgpuTextureCreateView(WGPUTexture texture,
                                      const WGPUTextureViewDescriptor* descriptor) {
  const WGPUTextureViewDescriptor desc = withoutAtomicUsage(copyOr(descriptor));
  return counted(core::wgpuTextureCreateView(texture, descriptor ? &desc : nullptr));
}
