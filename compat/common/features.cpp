#include "common/features.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

namespace skua::compat {
namespace {

// Bit n stands for peerFeatures()[n].
using PeerSet = uint64_t;

PeerSet bitOf(uint32_t name) {
  const auto all = peerFeatures();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.name == name; });
  return found == all.end() ? 0 : PeerSet{1} << (found - all.begin());
}

PeerSet peersOf(WGPUAdapter adapter) {
  PeerSet peers = 0;
  for (const PeerFeature& feature : peerFeatures()) {
    peers |= core::hasFeature(adapter, feature.needs) ? bitOf(feature.name) : 0;
  }
  return peers;
}

// This cannot throw, since requestDevice() set the word before the application got the device.
PeerSet peersOf(WGPUDevice device) { return core::layerWordOf(device); }

bool isStandard(uint32_t feature) { return feature >> 16 == 0; }
bool isSkuas(uint32_t feature) { return feature >> 16 == WGPUFeatureName_SkuaHostMemory >> 16; }

template <typename Handle>
WGPUBool hasFeature(WGPUBool (*coreHas)(Handle, WGPUFeatureName), Handle handle,
                    WGPUFeatureName feature) {
  if (isStandard(feature) || isSkuas(feature)) {
    return coreHas(handle, feature);
  }
  // Every adapter and device has this feature, so the core's answer says whether the handle is
  // good.
  return coreHas(handle, WGPUFeatureName_CoreFeaturesAndLimits) &&
         (peersOf(handle) & bitOf(feature)) != 0;
}

template <typename Handle>
void getFeatures(void (*coreGet)(Handle, WGPUSupportedFeatures*), Handle handle, const char* call,
                 WGPUSupportedFeatures* out) {
  coreGet(handle, out);
  if (!handle || !out || !out->features) {
    return;  // The core has logged why.
  }
  const bool isTranslated = core::attempt([&] {
    std::vector<WGPUFeatureName> features(out->features, out->features + out->featureCount);
    std::erase_if(features, [](WGPUFeatureName each) { return !isStandard(each); });
    for (const PeerFeature& feature : peerFeatures()) {
      if (peersOf(handle) & bitOf(feature.name)) {
        features.push_back(as<WGPUFeatureName>(feature.name));
      }
    }
    core::replace(*out, features);
  });
  if (!isTranslated) {
    wgpuSupportedFeaturesFreeMembers(std::exchange(*out, {}));
    logOutOfMemory(call);
  }
}

// Nothing if the peer has no name for this language feature of the core's.
std::optional<WGPUWGSLLanguageFeatureName> peerNameOf(WGPUWGSLLanguageFeatureName feature) {
  for (const PeerLanguageFeature& peer : peerLanguageFeatures()) {
    if (peer.inCore == feature) {
      return peer.name;
    }
  }
  return isStandard(feature) ? std::optional(feature) : std::nullopt;
}

// What the adapter lacks stays in the list as it is, for the core to refuse.
PeerSet translate(WGPUAdapter adapter, std::vector<WGPUFeatureName>& features) {
  PeerSet requested = 0;
  for (WGPUFeatureName& feature : features) {
    if (const PeerSet bit = bitOf(feature) & peersOf(adapter)) {
      requested |= bit | bitOf(peerFeatures()[std::countr_zero(bit)].implies);
      feature = peerFeatures()[std::countr_zero(bit)].needs;
    }
  }
  std::vector<WGPUFeatureName> unasked(implicitFeatures().begin(), implicitFeatures().end());
  for (const PeerFeature& feature : peerFeatures()) {
    if (requested & bitOf(feature.name)) {
      unasked.push_back(feature.brings);
    }
  }
  for (const WGPUFeatureName feature : unasked) {
    if (core::hasFeature(adapter, feature) &&
        std::find(features.begin(), features.end(), feature) == features.end()) {
      features.push_back(feature);
      core::noteImplicitFeature(feature);
    }
  }
  return requested;
}

// A callback that stores `requested` in the new device, before the application gets that.
WGPURequestDeviceCallbackInfo storingFeatures(PeerSet requested,
                                              const WGPURequestDeviceCallbackInfo& info) {
  return tapped(info, [requested](const auto& theirs, auto status, WGPUDevice device,
                                  WGPUStringView message) {
    const auto store = [&] { core::layerWordOf(device) = requested; };
    if (device && !(theirs.callback && core::attempt(store))) {
      core::wgpuDeviceRelease(std::exchange(device, nullptr));
      constexpr std::string_view kReason = "out of host memory";
      status = WGPURequestDeviceStatus_Error;
      message = {kReason.data(), kReason.size()};
    }
    passOn(theirs, status, device, message);
  });
}

}  // namespace

WGPUFuture requestDevice(WGPUAdapter adapter, WGPUDeviceDescriptor desc,
                         WGPURequestDeviceCallbackInfo info, bool consumesAdapter) noexcept {
  std::vector<WGPUFeatureName> features;
  PeerSet requested = 0;
  const bool isTranslated = core::attempt([&] {
    // The core refuses a null adapter, and a null list that has a count.
    if (adapter && (desc.requiredFeatures || desc.requiredFeatureCount == 0)) {
      features.assign(desc.requiredFeatures, desc.requiredFeatures + desc.requiredFeatureCount);
      requested = translate(adapter, features);
      desc.requiredFeatureCount = features.size();
      desc.requiredFeatures = features.data();
    }
  });
  const auto outer =
      isTranslated ? storingFeatures(requested, info) : WGPURequestDeviceCallbackInfo{};
  const auto request =
      consumesAdapter ? core::requestDeviceAndConsume : core::wgpuAdapterRequestDevice;
  return outer.callback ? request(adapter, &desc, outer)
                        : core::refuseDevice(adapter, "wgpuAdapterRequestDevice", info);
}

}  // namespace skua::compat

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return skua::compat::hasFeature(skua::core::wgpuAdapterHasFeature, adapter, feature);
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature) {
  return skua::compat::hasFeature(skua::core::wgpuDeviceHasFeature, device, feature);
}

void wgpuAdapterGetFeatures(WGPUAdapter adapter, WGPUSupportedFeatures* features) {
  skua::compat::getFeatures(skua::core::wgpuAdapterGetFeatures, adapter, __func__, features);
}

void wgpuDeviceGetFeatures(WGPUDevice device, WGPUSupportedFeatures* features) {
  skua::compat::getFeatures(skua::core::wgpuDeviceGetFeatures, device, __func__, features);
}

WGPUBool wgpuInstanceHasWGSLLanguageFeature(WGPUInstance instance,
                                            WGPUWGSLLanguageFeatureName feature) {
  for (const auto& peer : skua::compat::peerLanguageFeatures()) {
    if (peer.name == feature && peer.ofDevices) {
      return skua::core::everyAdapterHas(instance, __func__, *peer.ofDevices);
    }
    if (peer.name == feature) {
      return skua::core::wgpuInstanceHasWGSLLanguageFeature(instance, peer.inCore);
    }
  }
  return skua::compat::isStandard(feature) &&
         skua::core::wgpuInstanceHasWGSLLanguageFeature(instance, feature);
}

void wgpuInstanceGetWGSLLanguageFeatures(WGPUInstance instance,
                                         WGPUSupportedWGSLLanguageFeatures* list) {
  skua::core::wgpuInstanceGetWGSLLanguageFeatures(instance, list);
  if (!list) {
    return;  // The core has logged it.
  }
  // The array is a new one, so it is rewritten in place.
  auto* features = const_cast<WGPUWGSLLanguageFeatureName*>(list->features);
  const size_t count = std::exchange(list->featureCount, 0);
  for (const WGPUWGSLLanguageFeatureName feature : std::span(features, count)) {
    if (const auto name = skua::compat::peerNameOf(feature)) {
      features[list->featureCount++] = *name;
    }
  }
  for (const auto& peer : skua::compat::peerLanguageFeatures()) {
    if (features && peer.ofDevices &&
        skua::core::everyAdapterHas(instance, __func__, *peer.ofDevices) &&
        !skua::core::attempt([&] { skua::core::append(*list, peer.name); })) {
      skua::compat::logOutOfMemory(__func__);
    }
  }
}
