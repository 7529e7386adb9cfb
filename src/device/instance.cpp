#include "device/instance.h"

#include <algorithm>

#include "base/api.h"
#include "base/environment.h"
#include "base/patience.h"
#include "device/adapter.h"
#include "device/leaks.h"

namespace skua {
namespace {

// What timedWaitAnyMaxCount is unless the descriptor asks for more.
constexpr size_t kDefaultTimedWaitCount = 64;

// Lower is better. Among equals the loader's order decides, which layers and users can set.
int rank(const vk::PhysicalDevice& physical, WGPUPowerPreference preference) {
  if (preference == WGPUPowerPreference_Undefined) {
    return physical.type == WGPUAdapterType_CPU ? 1 : 0;
  }
  const bool lowPower = preference == WGPUPowerPreference_LowPower;
  switch (physical.type) {
    case WGPUAdapterType_DiscreteGPU: return lowPower ? 1 : 0;
    case WGPUAdapterType_IntegratedGPU: return lowPower ? 0 : 1;
    case WGPUAdapterType_CPU: return 3;
    default: return 2;
  }
}

Result<> validate(const WGPURequestAdapterOptions& options) {
  TRY(validateChain(options));
  REQUIRE_KNOWN(options.featureLevel);
  REQUIRE_KNOWN(options.powerPreference);
  REQUIRE_KNOWN(options.backendType);
  return {};
}

// A software adapter is many times slower, and nothing else would tell the user why it is in use.
void warnOfFallback(const vk::PhysicalDevice& chosen, std::span<const std::string> refusals) {
  std::string reasons;
  for (const std::string& refusal : refusals) {
    reasons += format("{}{}", reasons.empty() ? "" : "; ", refusal);
  }
  if (chosen.type == WGPUAdapterType_CPU && !reasons.empty()) {
    warnOnce("using the software adapter {}, because {}", chosen.name, reasons);
  }
}

Result<std::vector<Ref<Adapter>>> chooseAdapters(Instance& instance,
                                                 const WGPURequestAdapterOptions& options,
                                                 Instance::SurfaceTest testSurface,
                                                 std::string_view name) {
  REQUIRE(orDefault(options.backendType, WGPUBackendType_Vulkan) == WGPUBackendType_Vulkan,
          "backendType is {}, but Skua runs on Vulkan only", options.backendType);
  TRY_ASSIGN(Ref<vk::Instance> vulkan, instance.vulkan());

  const std::string_view wanted = !name.empty() ? name : environmentVariable("SKUA_ADAPTER");
  std::vector<Ref<Adapter>> found;
  std::string names;
  std::vector<std::string> refusals = vulkan->refusedGpus;
  Result<> presents;
  for (const vk::PhysicalDevice& physical : vulkan->physicalDevices) {
    names += format("{}\"{}\"", names.empty() ? "" : ", ", physical.name);
    const bool fits = containsIgnoringCase(physical.name, wanted) &&
                      (!options.forceFallbackAdapter || physical.type == WGPUAdapterType_CPU);
    if (fits && options.compatibleSurface) {
      presents = testSurface(*fromApi(options.compatibleSurface), *vulkan, physical);
      if (!presents && physical.type != WGPUAdapterType_CPU) {
        refusals.push_back(format("{} does not suit compatibleSurface: {}", physical.name,
                                  presents.error().message()));
      }
    }
    if (fits && presents) {
      found.push_back(makeRef<Adapter>(instance, vulkan, physical, options.powerPreference));
    }
  }
  std::stable_sort(found.begin(), found.end(), [&](const auto& a, const auto& b) {
    return rank(a->physical(), options.powerPreference) <
           rank(b->physical(), options.powerPreference);
  });
  const vk::PhysicalDevice* best = found.empty() ? nullptr : &found[0]->physical();
  REQUIRE(best || presents, "compatibleSurface: {}", presents.error().message());
  REQUIRE(best || !wanted.empty(),
          "forceFallbackAdapter is set, but there is no software adapter; install Mesa's lavapipe "
          "(the package mesa-vulkan-drivers)");
  REQUIRE(best, "{} is \"{}\", which matches no {}adapter; there are: {}",
          name.empty() ? "SKUA_ADAPTER" : "the name asked for", wanted,
          options.forceFallbackAdapter ? "software " : "", names);
  log(LogLevel::Info, "using the adapter {} ({})", best->name, best->description());
  log(LogLevel::Info, "workarounds in force: {}", best->workarounds.names());
  if (!options.forceFallbackAdapter && wanted.empty()) {
    warnOfFallback(*best, refusals);
  }
  return found;
}

}  // namespace

Result<std::vector<std::string>> vulkanExtensionsOf(const WGPUSkuaVulkanExtensions* given) {
  std::vector<std::string> names;
  if (given) {
    REQUIRE_ARRAY(given->names, given->nameCount);
    for (const char* name : std::span(given->names, given->nameCount)) {
      REQUIRE(name, "WGPUSkuaVulkanExtensions.names[{}] is null", names.size());
      names.emplace_back(name);
    }
  }
  return names;
}

std::span<const WGPUInstanceFeatureName> Instance::supportedFeatures() {
  static constexpr WGPUInstanceFeatureName kFeatures[] = {
    WGPUInstanceFeatureName_TimedWaitAny,
    WGPUInstanceFeatureName_MultipleDevicesPerAdapter,
#if SKUA_SPIRV_INPUT
    WGPUInstanceFeatureName_ShaderSourceSPIRV,
#endif
    WGPUInstanceFeatureName_SkuaMixedWaitAny
  };
  return kFeatures;
}

std::span<const WGPUWGSLLanguageFeatureName> Instance::wgslLanguageFeatures() {
  static constexpr WGPUWGSLLanguageFeatureName kFeatures[] = {
      WGPUWGSLLanguageFeatureName_ReadonlyAndReadwriteStorageTextures,
      WGPUWGSLLanguageFeatureName_Packed4x8IntegerDotProduct,
      WGPUWGSLLanguageFeatureName_UnrestrictedPointerParameters,
      WGPUWGSLLanguageFeatureName_PointerCompositeAccess,
      WGPUWGSLLanguageFeatureName_UniformBufferStandardLayout,
      WGPUWGSLLanguageFeatureName_SubgroupId,
      WGPUWGSLLanguageFeatureName_TextureAndSamplerLet,
      WGPUWGSLLanguageFeatureName_SubgroupUniformity,
      WGPUWGSLLanguageFeatureName_TextureFormatsTier1,
      WGPUWGSLLanguageFeatureName_LinearIndexing,
      WGPUWGSLLanguageFeatureName_ImmediateAddressSpace,
      WGPUWGSLLanguageFeatureName_SkuaSwizzleAssignment,
      WGPUWGSLLanguageFeatureName_SkuaBufferView,
      WGPUWGSLLanguageFeatureName_SkuaFragmentDepth,
      WGPUWGSLLanguageFeatureName_SkuaPrint};
  return kFeatures;
}

Result<Instance*> Instance::create(const WGPUInstanceDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_ARRAY(desc.requiredFeatures, desc.requiredFeatureCount);
  auto instance = Ref<Instance>::adopt(new Instance);
  if (const auto* leniences = findInChain<WGPUSkuaLenienceOptions>(desc)) {
    instance->leniences_ = leniences->allowed;
    REQUIRE(!(instance->leniences_ & ~kAllSkuaLenience), "the leniences {:#x} have unknown bits",
            instance->leniences_);
  }
  TRY_ASSIGN(instance->vulkanExtensions_,
             vulkanExtensionsOf(findInChain<WGPUSkuaVulkanExtensions>(desc)));
  const auto supported = supportedFeatures();
  for (const auto feature : std::span(desc.requiredFeatures, desc.requiredFeatureCount)) {
    REQUIRE(std::find(supported.begin(), supported.end(), feature) != supported.end(),
            "the instance feature {:#x} ({}) is not supported", static_cast<uint32_t>(feature),
            feature);
    instance->features_.push_back(feature);
  }

  size_t count = 0;
  if (desc.requiredLimits) {
    TRY(validateChain(*desc.requiredLimits));
    count = desc.requiredLimits->timedWaitAnyMaxCount;
    REQUIRE(count <= kMaxTimedWaitCount, "timedWaitAnyMaxCount {} exceeds the supported {}", count,
            kMaxTimedWaitCount);
  }
  if (instance->has(WGPUInstanceFeatureName_TimedWaitAny) ||
      instance->has(WGPUInstanceFeatureName_SkuaMixedWaitAny)) {
    instance->timedWaitAnyMaxCount_ = std::max(count, kDefaultTimedWaitCount);
  }
  countReferencesIfLogged();
  return instance.detach();
}

void Instance::lastExternalRefReleased() noexcept {
  futures_.removeWakeCallbacks();
  if (!allows(WGPUSkuaLenience_EarlyInstanceRelease)) {
    futures_.close();
  }
  dropDeliverer();
  awaitOtherThreads();
  logLeaks(*this);
}

void Instance::dropDeliverer() noexcept {
  if (--delivererCount_ == 0 && allows(WGPUSkuaLenience_EarlyInstanceRelease)) {
    futures_.processEvents();
  }
}

// A plug-in may be unloaded as soon as it has released its instance, so no thread should still be
// in its callbacks. One of them may need a lock that the caller holds, which limits the wait.
void Instance::awaitOtherThreads() noexcept {
  const Nanoseconds deadline = deadlineAfter(patience::kInstanceRelease);
  while (!Thread::isCalling() && !isExiting() && now() < deadline &&
         (Thread::anyIsLetGo() || futures_.isDeliveringElsewhere())) {
    sleepFor(kMillisecond);
  }
}

bool Instance::has(WGPUInstanceFeatureName feature) const {
  return std::find(features_.begin(), features_.end(), feature) != features_.end();
}

Result<Ref<vk::Instance>> Instance::vulkan() {
  const Lock lock(vulkanMutex_);
  if (!vulkan_) {
    TRY_ASSIGN(vulkan_, vk::Instance::create(vulkanExtensions_));
  }
  return vulkan_;
}

Result<std::vector<Ref<Adapter>>> Instance::findAdapters(const WGPURequestAdapterOptions& options,
                                                         SurfaceTest testSurface,
                                                         std::string_view name) {
  TRY(validate(options));
  return chooseAdapters(*this, options, testSurface, name);
}

WGPUFuture Instance::requestAdapter(const WGPURequestAdapterOptions& options,
                                    const WGPURequestAdapterCallbackInfo& info,
                                    SurfaceTest testSurface, std::string_view name) {
  const auto failure =
      validate(options) ? WGPURequestAdapterStatus_Unavailable : WGPURequestAdapterStatus_Error;
  auto found = findAdapters(options, testSurface, name);
  Result<Ref<Adapter>> adapter = found ? Result(found->front()) : found.takeError();

  auto deliver = [failure, adapter = std::move(adapter)](const auto& callback,
                                                         bool cancelled) mutable {
    if (cancelled) {
      callback(WGPURequestAdapterStatus_CallbackCancelled, nullptr, kCancelledMessage);
    } else if (!adapter) {
      callback(failure, nullptr, toApi(adapter.error().message()));
    } else if (callback) {
      callback(WGPURequestAdapterStatus_Success, giveToProgram(std::move(*adapter)),
               WGPUStringView{});
    }
  };
  return futures_.addComplete(makeFuture(FutureKind::Cpu, info, std::move(deliver)));
}

Result<WGPUWaitStatus> Instance::waitAny(size_t futureCount, WGPUFutureWaitInfo* futures,
                                         Nanoseconds timeout) {
  REQUIRE_ARRAY(futures, futureCount);
  REQUIRE(!isExitingAlone(), "{}", kExitingAlone);
  REQUIRE(timeout == 0 || timedWaitAnyMaxCount_ != 0,
          "a timeout above 0 needs the instance feature TimedWaitAny");
  REQUIRE(timeout == 0 || futureCount <= timedWaitAnyMaxCount_,
          "a timed wait lists {} futures, but timedWaitAnyMaxCount is {}; requiredLimits can raise "
          "it to {}",
          futureCount, timedWaitAnyMaxCount_, kMaxTimedWaitCount);
  if (futureCount == 0) {
    return WGPUWaitStatus_Success;
  }
  TRY_ASSIGN(const bool complete, futures_.waitAny({futures, futureCount}, timeout,
                                                   has(WGPUInstanceFeatureName_SkuaMixedWaitAny)));
  return complete ? WGPUWaitStatus_Success : WGPUWaitStatus_TimedOut;
}

WGPUFuture Instance::createUserFuture(const WGPUSkuaUserFutureCallbackInfo& info) {
  return futures_.add(makeFuture(FutureKind::User, info, [](const auto& callback, bool cancelled) {
    if (cancelled) {
      callback(WGPUSkuaUserFutureStatus_CallbackCancelled, kCancelledMessage);
    } else {
      callback(WGPUSkuaUserFutureStatus_Success, WGPUStringView{});
    }
  }));
}

}  // namespace skua
