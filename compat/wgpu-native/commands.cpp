// wgpu-native's own commands, each of which is one of Skua's.

#include <wgpu.h>

#include "common/layer.h"

namespace {

// To the core, a null count buffer means that there is none.
bool hasCountBuffer(WGPURenderPassEncoder pass, WGPUBuffer countBuffer, const char* call) {
  if (!countBuffer) {
    skua::core::refuseCommand(pass, call, {"countBuffer is null"});
  }
  return countBuffer != nullptr;
}

}  // namespace

#define SKUA_MULTI_DRAW_FUNCTIONS(Name)                                                            \
  void wgpuRenderPassEncoder##Name(WGPURenderPassEncoder pass, WGPUBuffer buffer, uint64_t offset, \
                                   uint32_t count) {                                               \
    wgpuRenderPassEncoderSkua##Name(pass, buffer, offset, count, nullptr, 0);                      \
  }                                                                                                \
  void wgpuRenderPassEncoder##Name##Count(WGPURenderPassEncoder pass, WGPUBuffer buffer,           \
                                          uint64_t offset, WGPUBuffer countBuffer,                 \
                                          uint64_t countOffset, uint32_t maxCount) {               \
    if (hasCountBuffer(pass, countBuffer, __func__)) {                                             \
      wgpuRenderPassEncoderSkua##Name(pass, buffer, offset, maxCount, countBuffer, countOffset);   \
    }                                                                                              \
  }

SKUA_MULTI_DRAW_FUNCTIONS(MultiDrawIndirect)
SKUA_MULTI_DRAW_FUNCTIONS(MultiDrawIndexedIndirect)

#define SKUA_NATIVE_QUERY_FUNCTIONS(Name)                                              \
  void wgpu##Name##WriteTimestamp(WGPU##Name pass, WGPUQuerySet set, uint32_t index) { \
    wgpu##Name##SkuaWriteTimestamp(pass, set, index);                                  \
  }                                                                                    \
  void wgpu##Name##BeginPipelineStatisticsQuery(WGPU##Name pass, WGPUQuerySet set,     \
                                                uint32_t index) {                      \
    wgpu##Name##SkuaBeginStatisticsQuery(pass, set, index);                            \
  }                                                                                    \
  void wgpu##Name##EndPipelineStatisticsQuery(WGPU##Name pass) {                       \
    wgpu##Name##SkuaEndStatisticsQuery(pass);                                          \
  }

SKUA_NATIVE_QUERY_FUNCTIONS(ComputePassEncoder)
SKUA_NATIVE_QUERY_FUNCTIONS(RenderPassEncoder)

float wgpuQueueGetTimestampPeriod(WGPUQueue) { return 1; }

void wgpuCommandEncoderClearTexture(WGPUCommandEncoder encoder, WGPUTexture texture,
                                    const WGPUImageSubresourceRange* given) {
  WGPUSkuaSubresourceRange range = WGPU_SKUA_SUBRESOURCE_RANGE_INIT;
  if (given) {
    range = {given->aspect, given->baseMipLevel, given->mipLevelCount, given->baseArrayLayer,
             given->arrayLayerCount};
  }
  wgpuCommandEncoderSkuaClearTexture(encoder, texture, &range);
}
