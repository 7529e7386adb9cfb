// wgpuGetProcAddress. The layer's own functions come first, and the core knows the rest.

#include SKUA_LAYER_HEADER

#include "common/layer.h"

WGPUProc wgpuGetProcAddress(WGPUStringView procName) {
  const std::string_view name = skua::core::textOf(procName);
#define SKUA_ADDS(function) \
  if (name == #function) return reinterpret_cast<WGPUProc>(function);
#define SKUA_REPLACES SKUA_ADDS
#include "functions.inc"
#undef SKUA_ADDS
#undef SKUA_REPLACES
  return skua::core::wgpuGetProcAddress(procName);
}
