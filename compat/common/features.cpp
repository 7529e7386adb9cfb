#include "common/features.h"

#include <algorithm>

SKUA_WRAPS(wgpuAdapterRequestDevice);

namespace skua::compat {
namespace {

// Bit n stands for peerFeatures()[n].
using PeerSet = uint64_t;

struct RequestedFeatures final : DevicePart {
  static constexpr Slot kSlot = Embedder;
  explicit RequestedFeatures(Device&) {}

  PeerSet peers = 0;
};

PeerSet bitOf(uint32_t name) {
  const auto all = peerFeatures();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.name == name; });
  return found == all.end() ? 0 : PeerSet{1} << (found - all.begin());
}

PeerSet peersOf(const Adapter& adapter) {
  PeerSet peers = 0;
  for (const PeerFeature& feature : peerFeatures()) {
    peers |= adapter.features().has(feature.needs) ? bitOf(feature.name) : 0;
  }
  return peers;
}

// The part was made before the application got the device.
PeerSet peersOf(Device& device) { return device.part<RequestedFeatures>().peers; }

bool isStandard(WGPUFeatureName feature) { return feature >> 16 == 0; }

template <typename Handle>
WGPUBool hasFeature(Handle handle, const char* call, WGPUFeatureName feature) {
  return capi::query(handle, call, [&](auto& self) {
    return isStandard(feature) ? self.features().has(feature)
                               : (peersOf(self) & bitOf(feature)) != 0;
  });
}

template <typename Handle>
void getFeatures(Handle handle, const char* call, WGPUSupportedFeatures* out) {
  (void)capi::logging(handle, call, [&](auto& self) {
    std::vector<WGPUFeatureName> features = self.features().list();
    std::erase_if(features, [](WGPUFeatureName each) { return !isStandard(each); });
    for (const PeerFeature& feature : peerFeatures()) {
      if (peersOf(self) & bitOf(feature.name)) {
        features.push_back(as<WGPUFeatureName>(feature.name));
      }
    }
    return capi::fillList(out, features);
  });
}

// What the adapter lacks stays in the list as it is, for the core to refuse.
PeerSet translate(const Adapter& adapter, std::vector<WGPUFeatureName>& features) {
  PeerSet requested = 0;
  for (WGPUFeatureName& feature : features) {
    if (const PeerSet bit = bitOf(feature) & peersOf(adapter)) {
      requested |= bit;
      feature = peerFeatures()[std::countr_zero(bit)].needs;
    }
  }
  for (const WGPUFeatureName feature : implicitFeatures()) {
    if (adapter.features().has(feature)) {
      features.push_back(feature);
    }
  }
  return requested;
}

}  // namespace

WGPUFuture requestDevice(WGPUAdapter adapter, WGPUDeviceDescriptor desc,
                         WGPURequestDeviceCallbackInfo info) noexcept {
  const auto start = [&](Adapter& self) -> WGPUFuture {
    std::vector<WGPUFeatureName> features;
    PeerSet requested = 0;
    if (desc.requiredFeatures || desc.requiredFeatureCount == 0) {
      features.assign(desc.requiredFeatures, desc.requiredFeatures + desc.requiredFeatureCount);
      requested = translate(self, features);
      desc.requiredFeatureCount = features.size();
      desc.requiredFeatures = features.data();
    }
    const auto noting = tapped(info, [requested](const auto& callback, auto status,
                                                 WGPUDevice device, WGPUStringView message) {
      const Result<> noted = catchingOutOfMemory([&]() -> Result<> {
        if (device) {
          fromApi(device)->part<RequestedFeatures>().peers = requested;
        }
        return {};
      });
      if (device && (!noted || !callback)) {
        noteRelease(device);
        fromApi(std::exchange(device, nullptr))->releaseExternal();
        status = WGPURequestDeviceStatus_Error;
        message = toApi("out of host memory");
      }
      callback(status, device, message);
    });
    if (!noting.callback) {
      throw std::bad_alloc();
    }
    return core_wgpuAdapterRequestDevice(adapter, &desc, noting);
  };
  return capi::startFuture(adapter, "wgpuAdapterRequestDevice", info, start,
                           [](auto callback, auto message) {
                             callback(WGPURequestDeviceStatus_Error, nullptr, message);
                           });
}

}  // namespace skua::compat

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return skua::compat::hasFeature(adapter, __func__, feature);
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature) {
  return skua::compat::hasFeature(device, __func__, feature);
}

void wgpuAdapterGetFeatures(WGPUAdapter adapter, WGPUSupportedFeatures* features) {
  skua::compat::getFeatures(adapter, __func__, features);
}

void wgpuDeviceGetFeatures(WGPUDevice device, WGPUSupportedFeatures* features) {
  skua::compat::getFeatures(device, __func__, features);
}
