// wgpuGetProcAddress.

#include <skua/skua.h>

#include "base/api.h"

WGPUProc wgpuGetProcAddress(WGPUStringView procName) {
  const std::string_view name = skua::fromApi(procName);
  struct Entry {
    std::string_view name;
    WGPUProc proc;
  };
  static const Entry kEntries[] = {
#define SKUA_PROC(function) {#function, reinterpret_cast<WGPUProc>(function)},
#include "capi/procs.inc"
      // clang-format off
      SKUA_PROC(wgpuCommandEncoderSkuaClearTexture)
      SKUA_PROC(wgpuComputePassEncoderSkuaBeginStatisticsQuery)
      SKUA_PROC(wgpuComputePassEncoderSkuaEndStatisticsQuery)
      SKUA_PROC(wgpuComputePassEncoderSkuaWriteTimestamp)
      SKUA_PROC(wgpuDeviceSkuaGetMemoryReport)
      SKUA_PROC(wgpuDeviceSkuaSetMemoryBudget)
      SKUA_PROC(wgpuInstanceSkuaCompleteUserFuture)
      SKUA_PROC(wgpuInstanceSkuaCreateUserFuture)
      SKUA_PROC(wgpuInstanceSkuaGetEventFD)
      SKUA_PROC(wgpuRenderPassEncoderSkuaBeginStatisticsQuery)
      SKUA_PROC(wgpuRenderPassEncoderSkuaEndStatisticsQuery)
      SKUA_PROC(wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect)
      SKUA_PROC(wgpuRenderPassEncoderSkuaMultiDrawIndirect)
      SKUA_PROC(wgpuRenderPassEncoderSkuaWriteTimestamp)
      SKUA_PROC(wgpuSkuaMemoryReportFreeMembers)
      SKUA_PROC(wgpuSkuaSetLogCallback)
      SKUA_PROC(wgpuSkuaSetLogLevel)
  // clang-format on
#undef SKUA_PROC
  };
  for (const Entry& entry : kEntries) {
    if (entry.name == name) {
      return entry.proc;
    }
  }
  return nullptr;
}
