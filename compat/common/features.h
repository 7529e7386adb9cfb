// A peer's own features. Instances, adapters and devices list them in place of Skua's, and a device
// has just those that it was asked for. Skua's can still be tested for and required.

#pragma once

#include <optional>
#include <span>

#include "common/layer.h"

namespace skua::compat {

struct PeerFeature {
  uint32_t name;
  WGPUFeatureName needs = WGPUFeatureName_CoreFeaturesAndLimits;
  uint32_t implies = 0;  // Another of the peer's, which a device gets with this one.
  // A device that asks for the peer's feature gets this one too, if the adapter has it.
  WGPUFeatureName brings = WGPUFeatureName_CoreFeaturesAndLimits;
};

// A device keeps its set of them in one word.
inline constexpr size_t kMostPeerFeatures = 64;

// The peer's name for a WGSL language feature that the core lists under a name of Skua's.
struct PeerLanguageFeature {
  WGPUWGSLLanguageFeatureName name;
  WGPUWGSLLanguageFeatureName inCore;
  // In place of that, a feature of the core's devices. An instance then has the language feature if
  // every adapter has this.
  std::optional<WGPUFeatureName> ofDevices = std::nullopt;
};

// Each layer defines these: the two kinds of features that it offers, and the core's features that
// its devices get unasked.
std::span<const PeerFeature> peerFeatures();
std::span<const PeerLanguageFeature> peerLanguageFeatures();
std::span<const WGPUFeatureName> implicitFeatures();

// wgpuAdapterRequestDevice, for a descriptor that is the core's in all but its features.
WGPUFuture requestDevice(WGPUAdapter adapter, WGPUDeviceDescriptor desc,
                         WGPURequestDeviceCallbackInfo info, bool consumesAdapter = false) noexcept;

}  // namespace skua::compat
