// The part of the player that makes instances, adapters and devices. It asks for what the program
// did, as far as this library and this adapter have it, and says what they lack.

#include <algorithm>

#include "base/api.h"
#include "base/format.h"
#include "replay/listing.h"
#include "replay/player.h"

namespace skua::replay {
namespace {

// A feature of a peer's that gives what one of Skua's does, or a part of that.
struct PeerFeature {
  WGPUFeatureName feature;
  Dialect dialect;
  uint32_t theirs;
};
constexpr PeerFeature kPeerFeatures[] = {
    {WGPUFeatureName_SkuaMultiDrawIndirect, Dialect::Dawn, 0x50031},
    {WGPUFeatureName_SkuaNorm16TextureFormats, Dialect::Dawn, 0x5000c},
    {WGPUFeatureName_SkuaNorm16TextureFormats, Dialect::Dawn, 0x5003e},  // Filtering them.
    {WGPUFeatureName_SkuaSubgroupMatrix, Dialect::Dawn, 0x50034},
    {WGPUFeatureName_SkuaAtomicVec2uMinMax, Dialect::Dawn, 0x5003b},
    {WGPUFeatureName_TimestampQuery, Dialect::Dawn, 0x50003},  // Inside passes.
    {WGPUFeatureName_SkuaNorm16TextureFormats, Dialect::WgpuNative, 0x3000b},
    {WGPUFeatureName_TimestampQuery, Dialect::WgpuNative, 0x30024},         // Inside encoders.
    {WGPUFeatureName_TimestampQuery, Dialect::WgpuNative, 0x30025},         // Inside passes.
    {WGPUFeatureName_CoreFeaturesAndLimits, Dialect::WgpuNative, 0x30001},  // Immediates.
    {WGPUFeatureName_CoreFeaturesAndLimits, Dialect::WgpuNative, 0x30016},  // Clearing textures.
};

// These serve only calls that cannot be replayed.
constexpr WGPUFeatureName kSharingFeatures[] = {
    WGPUFeatureName_SkuaSharedMemoryOpaqueFD, WGPUFeatureName_SkuaHostMemory,
    WGPUFeatureName_SkuaSharedFenceOpaqueFD, WGPUFeatureName_SkuaSharedFenceSyncFD};

template <typename Range, typename T>
bool isAmong(const Range& range, T value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

// Skua gives an error for a null array that has a count, and so does nothing with it.
template <typename Descriptor>
auto featuresOf(const Descriptor& desc) {
  return std::span(desc.requiredFeatures, desc.requiredFeatures ? desc.requiredFeatureCount : 0);
}

// A WGPUDawnTogglesDescriptor. Without the first two toggles Dawn has no f16 on NVIDIA, and none of
// what it calls experimental, such as immediates and timestamps on an encoder.
class DawnToggles {
 public:
  explicit DawnToggles(const Settings& settings) {
    for (const std::string& name : settings.dawnToggles) add(name.c_str());
  }

  void add(const char* name) { names_.push_back(name); }

  // Puts it first in a chain, if the library is Dawn.
  void chainTo(WGPUChainedStruct*& head, const Library& library) {
    if (!library.isDawn()) return;
    link_ = {{head, static_cast<WGPUSType>(0x5000A)}, names_.size(), names_.data()};
    head = &link_.chain;
  }

 private:
  std::vector<const char*> names_{"allow_unsafe_apis", "vulkan_enable_f16_on_nvidia"};
  struct {
    WGPUChainedStruct chain;
    size_t enabledCount;
    const char* const* enabled;
    size_t disabledCount;
    const char* const* disabled;
  } link_ = {};
};

std::string adapterName(const Library& library, WGPUAdapter adapter) {
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  if (library.AdapterGetInfo(adapter, &info) != WGPUStatus_Success) return "the adapter";
  const std::string name = quoted(fromApi(info.device));
  const bool doesNothing = info.backendType == WGPUBackendType_Null;
  if (library.AdapterInfoFreeMembers) library.AdapterInfoFreeMembers(info);
  if (doesNothing) {
    throw Failure("the library finds no driver that it accepts, and has only its null back end");
  }
  return name;
}

}  // namespace

void Player::createInstance(const Arguments& arguments) {
  const auto* given = arguments.get<const WGPUInstanceDescriptor*>(0);
  WGPUInstanceDescriptor desc = given ? *given : WGPUInstanceDescriptor{};
  // The replayer's own waits need only the first, and the program's are not replayed.
  std::vector<WGPUInstanceFeatureName> features;
  if (!library_.isWgpuNative()) {
    if (!library_.HasInstanceFeature(WGPUInstanceFeatureName_TimedWaitAny)) {
      throw Failure("the library lacks TimedWaitAny, which a replay needs");
    }
    features.push_back(WGPUInstanceFeatureName_TimedWaitAny);
    for (const WGPUInstanceFeatureName feature : featuresOf(desc)) {
      if (isAmong(features, feature)) continue;
      if (isKnown(feature) && (library_.isSkua() || feature >> 16 == 0) &&
          library_.HasInstanceFeature(feature)) {
        features.push_back(feature);
      } else if (feature == WGPUInstanceFeatureName_ShaderSourceSPIRV && survey_.hasSpirv) {
        report_.warn("the program has SPIR-V shaders, and this build of the library takes none");
      }
    }
  }
  desc.requiredFeatureCount = features.size();
  desc.requiredFeatures = features.data();
  desc.requiredLimits = nullptr;
  DawnToggles toggles(settings_);
  toggles.chainTo(desc.nextInChain, library_);

  WGPUInstance handle = nullptr;
  stopwatch_.time(id::kCreateInstance, [&] { handle = library_.CreateInstance(&desc); });
  const ObjectPointer& instance = results_[callNumber_] = makeObject(object::kInstance, handle, {});
  const auto* leniences = arguments.findLink<WGPUSkuaLenienceOptions>(id::kSkuaLenienceOptions);
  instance->needsPortableWgsl = leniences && (leniences->allowed & WGPUSkuaLenience_WGSL) &&
                                !library_.isSkua() && !library_.isWgpuNative();
}

// ---- Adapters ----

void Player::requestAdapter(WGPURequestAdapterOptions options, const ObjectPointer& instance) {
  // Skua's adapters are all core ones, whatever is asked. Another library may have no Vulkan.
  options = {.powerPreference = options.powerPreference,
             .forceFallbackAdapter = options.forceFallbackAdapter};
  Pending pending = startAdapter(options, instance, false);
  if (options.forceFallbackAdapter) {
    wait(pending, Stopwatch::kWaits + pending.call);
    if (pending.outcome->isDone && !pending.outcome->succeeded()) {
      report_.warn("the program asked for a fallback adapter, and there is none; another is used");
      options.forceFallbackAdapter = false;
      pending = startAdapter(options, instance, false);
    }
  }
  pending_[callNumber_] = std::move(pending);
}

Player::Pending Player::startAdapter(const WGPURequestAdapterOptions& options,
                                     const ObjectPointer& instance, bool forMatrices) {
  WGPURequestAdapterOptions asked = options;
  DawnToggles toggles(settings_);
  if (forMatrices) toggles.add("use_vulkan_memory_model");
  toggles.chainTo(asked.nextInChain, library_);
  Pending pending = start(id::kInstanceRequestAdapter,
                          Words(instance->handle, &asked, AnyCallbackInfo()).data(), instance);
  pending.options = options;
  return pending;
}

// ---- Devices ----

void Player::requestDevice(const Arguments& arguments, ObjectPointer adapter) {
  const auto* given = arguments.get<const WGPUDeviceDescriptor*>(1);
  WGPUDeviceDescriptor desc = given ? *given : WGPUDeviceDescriptor{};
  // The standard lets an adapter make just one device. What one of Dawn's offers depends on
  // toggles.
  const bool hasMatrices = isAmong(featuresOf(desc), WGPUFeatureName_SkuaSubgroupMatrix);
  if (!library_.isSkua() && (std::exchange(adapter->hasMadeDevice, true) || hasMatrices)) {
    Pending again = startAdapter(adapter->options, adapter->instance, hasMatrices);
    if (ObjectPointer fresh = settle(again)) adapter = std::move(fresh);
  }
  const auto handle = adapter->as<WGPUAdapter>();
  report_.adapter = adapterName(library_, handle);

  const std::vector<WGPUFeatureName> features = chooseFeatures(desc, handle);
  desc.requiredFeatureCount = features.size();
  desc.requiredFeatures = features.data();
  WGPULimits limits;
  if (desc.requiredLimits)
    desc.requiredLimits = &(limits = chooseLimits(*desc.requiredLimits, handle));
  watch(desc);

  DawnToggles toggles(settings_);
  const auto* checks = arguments.findLink<WGPUSkuaShaderCheckOptions>(id::kSkuaShaderCheckOptions);
  const WGPUSkuaShaderCheck omitted = checks && settings_.isTrusted ? checks->omitted : 0;
  if (omitted & WGPUSkuaShaderCheck_Robustness) toggles.add("disable_robustness");
  if (omitted & WGPUSkuaShaderCheck_WorkgroupZeroing) toggles.add("disable_workgroup_init");
  toggles.chainTo(desc.nextInChain, library_);

  Pending& pending = pending_[callNumber_] =
      start(id::kAdapterRequestDevice, Words(handle, &desc, AnyCallbackInfo()).data(), adapter);
  pending.isLost = &watches_.back().isLost;
}

// Many programs ask for every feature that they find, so the replay goes on without one.
std::vector<WGPUFeatureName> Player::chooseFeatures(const WGPUDeviceDescriptor& desc,
                                                    WGPUAdapter adapter) {
  std::vector<WGPUFeatureName> chosen;
  const auto take = [&](uint32_t number) {
    const auto feature = static_cast<WGPUFeatureName>(number);
    const bool isOffered = library_.AdapterHasFeature(adapter, feature);
    if (isOffered && !isAmong(chosen, feature)) chosen.push_back(feature);
    return isOffered;
  };
  std::set<WGPUFeatureName> wanted(featuresOf(desc).begin(), featuresOf(desc).end());
  wanted.insert(WGPUFeatureName_CoreFeaturesAndLimits);
  std::vector<std::string> lacking;
  for (const WGPUFeatureName feature : wanted) {
    // A program may well do without a feature that it has not asked for.
    const bool isAskedFor = !implicitFeatures_.extract(static_cast<uint32_t>(feature)) &&
                            feature != WGPUFeatureName_CoreFeaturesAndLimits;
    if (isAmong(kSharingFeatures, feature)) continue;
    bool isThere = (library_.isSkua() || (isKnown(feature) && feature >> 16 == 0)) && take(feature);
    for (const PeerFeature& peer : kPeerFeatures) {
      if (peer.feature == feature && peer.dialect == library_.dialect())
        isThere |= take(peer.theirs);
    }
    if (!isThere && isAskedFor) {
      lacking.push_back(numberText("FeatureName", static_cast<uint32_t>(feature)));
    }
  }
  if (!lacking.empty()) {
    report_.warn(
        format("the program asked for features that {} lacks here, and calls that use "
               "them will fail: {}",
               report_.adapter, listText(lacking.size(), [&](size_t i) { return lacking[i]; })));
  }
  return chosen;
}

WGPULimits Player::chooseLimits(const WGPULimits& required, WGPUAdapter adapter) {
  WGPULimits chosen = required, best = WGPU_LIMITS_INIT;
  chosen.nextInChain = nullptr;  // No struct that extends them changes what a device gets.
  if (library_.AdapterGetLimits(adapter, &best) != WGPUStatus_Success) return chosen;
  std::vector<std::string> lacking;
  const std::span<const Field> fields = kShapes[id::kLimits].fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].kind != Kind::Unsigned) continue;
    const size_t offset = fields[i].offset, size = fields[i].size;
    const auto valueIn = [&](const WGPULimits& limits) -> uint64_t {
      return size == 8 ? load<uint64_t>(&limits, offset) : load<uint32_t>(&limits, offset);
    };
    const uint64_t asked = valueIn(required), offered = valueIn(best);
    const std::string_view name = definitionOf(id::kLimits).fields[i].name;
    const bool isUndefined = asked == (size == 8 ? UINT64_MAX : UINT32_MAX);
    if (!isUndefined && (name.starts_with("min") ? asked < offered : asked > offered)) {
      std::memcpy(reinterpret_cast<char*>(&chosen) + offset, &offered, size);
      lacking.push_back(format("{} is {} and not {}", name, offered, asked));
    }
  }
  if (!lacking.empty()) {
    report_.warn(
        format("the program asked for limits that {} lacks here, and calls that need "
               "them will fail: {}",
               report_.adapter, listText(lacking.size(), [&](size_t i) { return lacking[i]; })));
  }
  return chosen;
}

void Player::watch(WGPUDeviceDescriptor& desc) {
  DeviceWatch& watch = watches_.emplace_back();
  watch.player = this;
  const auto onError = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* it,
                          void*) {
    static_cast<DeviceWatch*>(it)->player->noteError(std::string(fromApi(message)));
  };
  const auto onLoss = [](const WGPUDevice*, WGPUDeviceLostReason reason, WGPUStringView message,
                         void* it, void*) {
    if (reason != WGPUDeviceLostReason_Unknown) return;  // The others are the replayer's own doing.
    auto& watch = *static_cast<DeviceWatch*>(it);
    watch.isLost = true;
    watch.player->noteError(format("the device is lost: {}", fromApi(message)));
  };
  desc.uncapturedErrorCallbackInfo = {nullptr, onError, &watch};
  desc.deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, onLoss, &watch};
}

}  // namespace skua::replay
