// The exported functions of skua.h for logging, and for the commands that WebGPU lacks.

#include "capi/entry.h"
#include "commands/compute_pass.h"
#include "commands/render_pass.h"
#include "resources/query_set.h"

using namespace skua;
using namespace skua::capi;

void wgpuSkuaSetLogCallback(WGPUSkuaLogCallback callback, void* userdata1, void* userdata2) {
  setLogSink({callback, userdata1, userdata2, reinterpret_cast<const void*>(callback)});
}

void wgpuSkuaSetLogLevel(WGPUSkuaLogLevel level) {
  setLogLevel(static_cast<LogLevel>(std::min<uint32_t>(level, WGPUSkuaLogLevel_Debug)));
}

void wgpuCommandEncoderSkuaClearTexture(WGPUCommandEncoder encoder, WGPUTexture texture,
                                        const WGPUSkuaSubresourceRange* range) {
  const WGPUSkuaSubresourceRange whole = WGPU_SKUA_SUBRESOURCE_RANGE_INIT;
  SKUA_ENCODE(encoder, clearTexture(fromApi(texture), orDefaults(range, whole)), texture, range);
}

void wgpuRenderPassEncoderSkuaMultiDrawIndirect(WGPURenderPassEncoder pass, WGPUBuffer buffer,
                                                uint64_t offset, uint32_t maxDrawCount,
                                                WGPUBuffer countBuffer, uint64_t countOffset) {
  SKUA_ENCODE(
      pass,
      multiDraw(fromApi(buffer), offset, maxDrawCount, fromApi(countBuffer), countOffset, false),
      buffer, offset, maxDrawCount, countBuffer, countOffset);
}

void wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(WGPURenderPassEncoder pass,
                                                       WGPUBuffer buffer, uint64_t offset,
                                                       uint32_t maxDrawCount,
                                                       WGPUBuffer countBuffer,
                                                       uint64_t countOffset) {
  SKUA_ENCODE(
      pass,
      multiDraw(fromApi(buffer), offset, maxDrawCount, fromApi(countBuffer), countOffset, true),
      buffer, offset, maxDrawCount, countBuffer, countOffset);
}

#define SKUA_PASS_QUERY_FUNCTIONS(Name)                                                          \
  void wgpu##Name##SkuaWriteTimestamp(WGPU##Name pass, WGPUQuerySet set, uint32_t index) {       \
    SKUA_ENCODE(pass, writeTimestamp(fromApi(set), index), set, index);                          \
  }                                                                                              \
  void wgpu##Name##SkuaBeginStatisticsQuery(WGPU##Name pass, WGPUQuerySet set, uint32_t index) { \
    SKUA_ENCODE(pass, beginStatistics(fromApi(set), index), set, index);                         \
  }                                                                                              \
  void wgpu##Name##SkuaEndStatisticsQuery(WGPU##Name pass) { SKUA_ENCODE(pass, endStatistics()); }

SKUA_PASS_QUERY_FUNCTIONS(ComputePassEncoder)
SKUA_PASS_QUERY_FUNCTIONS(RenderPassEncoder)
