#include "device/report_settings.h"

#include <algorithm>

#include "base/environment.h"
#include "base/log.h"
#include "device/device.h"
#include "trace/escape.h"

namespace skua {
namespace {

constexpr uint32_t kMostPrints = 1 << 22;

struct Word {
  std::string_view text;
  WGPUSkuaShaderFault faults;
};

const Word kWords[] = {
    {"0", WGPUSkuaShaderFault_None},        {"1", kAllSkuaShaderFault},
    {"bounds", WGPUSkuaShaderFault_Bounds}, {"division", WGPUSkuaShaderFault_Division},
    {"nan", WGPUSkuaShaderFault_Nan},       {"race", WGPUSkuaShaderFault_Race}};

WGPUSkuaShaderFault faultsInEnvironment() {
  WGPUSkuaShaderFault faults = WGPUSkuaShaderFault_None;
  std::string_view list = environmentVariable("SKUA_SHADER_FAULTS");
  for (std::string_view text; !(text = takeListItem(list, ", ")).empty();) {
    const Word* word = std::find_if(std::begin(kWords), std::end(kWords), [&](const Word& each) {
      return equalIgnoringCase(each.text, text);
    });
    if (word != std::end(kWords)) {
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

}  // namespace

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

}  // namespace skua
