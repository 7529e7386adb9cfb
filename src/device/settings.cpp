#include "device/settings.h"

#include <algorithm>

#include "base/environment.h"
#include "base/log.h"
#include "trace/escape.h"

namespace skua {
namespace {

constexpr uint32_t kMostPrints = 1 << 22;

struct FaultWord {
  std::string_view text;
  WGPUSkuaShaderFault faults;
};

const FaultWord kFaultWords[] = {
    {"0", WGPUSkuaShaderFault_None},        {"1", kAllSkuaShaderFault},
    {"bounds", WGPUSkuaShaderFault_Bounds}, {"division", WGPUSkuaShaderFault_Division},
    {"nan", WGPUSkuaShaderFault_Nan},       {"race", WGPUSkuaShaderFault_Race}};

WGPUSkuaShaderFault faultsInEnvironment() {
  WGPUSkuaShaderFault faults = WGPUSkuaShaderFault_None;
  std::string_view list = environmentVariable("SKUA_SHADER_FAULTS");
  for (std::string_view text; !(text = takeListItem(list, ", ")).empty();) {
    const FaultWord* word =
        std::find_if(std::begin(kFaultWords), std::end(kFaultWords),
                     [&](const FaultWord& each) { return equalIgnoringCase(each.text, text); });
    if (word != std::end(kFaultWords)) {
      faults |= word->faults;
    } else {
      warnOnce(
          "SKUA_SHADER_FAULTS has \"{}\", which is ignored; it takes 1 for every fault, or a "
          "list of bounds, division, nan and race",
          trace::escaped(text));
    }
  }
  return faults;
}

// Which faults the shaders look for, and where their reports go.
Result<WGPUSkuaShaderReportOptions> resolveReports(const WGPUDeviceDescriptor& desc) {
  WGPUSkuaShaderReportOptions options = WGPU_SKUA_SHADER_REPORT_OPTIONS_INIT;
  if (const auto* given = findInChain<WGPUSkuaShaderReportOptions>(desc)) {
    TRY(validateChain(given->callbackInfo));
    REQUIRE(!(given->faults & ~kAllSkuaShaderFault), "the shader faults {:#x} have unknown bits",
            given->faults);
    REQUIRE(given->maxPrintCount <= kMostPrints, "maxPrintCount {} exceeds {}",
            given->maxPrintCount, kMostPrints);
    options.faults = given->faults;
    options.callbackInfo = given->callbackInfo;
    options.maxPrintCount =
        given->maxPrintCount != 0 ? given->maxPrintCount : options.maxPrintCount;
  }
  options.faults |= faultsInEnvironment();
  return options;
}

Result<Device::CacheSettings> resolveCache(const WGPUDeviceDescriptor& desc) {
  WGPUSkuaPipelineCacheOptions disk = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
  disk.directory = toApi(environmentVariable("SKUA_CACHE_DIR"));
  if (const auto* given = findInChain<WGPUSkuaPipelineCacheOptions>(desc)) {
    disk = *given;
  }
  Device::CacheSettings settings{std::string(fromApi(disk.directory)), disk.maxBytes};
  if (const auto* given = findInChain<WGPUSkuaPipelineCacheCallbacks>(desc)) {
    TRY(validateChain(given->loadCallbackInfo));
    TRY(validateChain(given->storeCallbackInfo));
    settings.isolationKey = fromApi(given->isolationKey);
    settings.load = given->loadCallbackInfo;
    settings.store = given->storeCallbackInfo;
  }
  return settings;
}

Result<> validateArrayLimits(const WGPUSkuaBindingArrayLimits* required,
                             const vk::BindingArrayLimits& supported) {
  const auto validate = [](const char* name, uint32_t asked, uint32_t most) -> Result<> {
    REQUIRE(asked == WGPU_LIMIT_U32_UNDEFINED || asked <= most,
            "the required {} of {} is beyond the adapter's {}", name, asked, most);
    return {};
  };
  if (!required) return {};
  TRY(validate("maxBindingArrayResources", required->maxBindingArrayResources,
               supported.resources));
  return validate("maxBindingArraySamplers", required->maxBindingArraySamplers, supported.samplers);
}

}  // namespace

Result<Device::Settings> resolveSettings(const Adapter& adapter, const WGPUDeviceDescriptor& desc) {
  TRY(validateChain(desc));
  TRY_ASSIGN(const WGPUSkuaShaderCheck omittedChecks,
             omittedChecksOf(findInChain<WGPUSkuaShaderCheckOptions>(desc)));
  TRY(validateChain(desc.defaultQueue));
  REQUIRE_ARRAY(desc.requiredFeatures, desc.requiredFeatureCount);
  vk::FeatureSet features;
  for (const auto feature : std::span(desc.requiredFeatures, desc.requiredFeatureCount)) {
    REQUIRE(adapter.features().has(feature), "the adapter {} lacks the feature {} ({:#x})",
            adapter.physical().name, feature, static_cast<uint32_t>(feature));
    features.add(feature);
  }
  if (desc.requiredLimits) {
    TRY(validateChain(*desc.requiredLimits));
    TRY(validateArrayLimits(findInChain<WGPUSkuaBindingArrayLimits>(*desc.requiredLimits),
                            adapter.physical().bindingArrayLimits));
  }
  TRY_ASSIGN(const WGPULimits limits,
             vk::resolveLimits(desc.requiredLimits, adapter.limits(),
                               adapter.instance().allows(WGPUSkuaLenience_LimitsBelowDefaults)));
  TRY_ASSIGN(Device::CacheSettings cache, resolveCache(desc));
  TRY_ASSIGN(auto extensions, vulkanExtensionsOf(findInChain<WGPUSkuaVulkanExtensions>(desc)));
  TRY_ASSIGN(const WGPUSkuaShaderReportOptions reports, resolveReports(desc));
  return Device::Settings{features.withImplied(), limits, std::move(cache), omittedChecks,
                          std::move(extensions),  reports};
}

}  // namespace skua
