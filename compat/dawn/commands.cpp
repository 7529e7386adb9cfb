// The commands that Dawn adds.

#include <dawn/webgpu.h>

#include "common/layer.h"

void wgpuCommandEncoderWriteBuffer(WGPUCommandEncoder commandEncoder, WGPUBuffer buffer,
                                   uint64_t bufferOffset, const void* data, size_t size) {
  skua::core::writeBuffer(commandEncoder, __func__, buffer, bufferOffset, data, size);
}

void wgpuComputePassEncoderWriteTimestamp(WGPUComputePassEncoder pass, WGPUQuerySet querySet,
                                          uint32_t queryIndex) {
  wgpuComputePassEncoderSkuaWriteTimestamp(pass, querySet, queryIndex);
}

void wgpuRenderPassEncoderWriteTimestamp(WGPURenderPassEncoder pass, WGPUQuerySet querySet,
                                         uint32_t queryIndex) {
  wgpuRenderPassEncoderSkuaWriteTimestamp(pass, querySet, queryIndex);
}

void wgpuRenderPassEncoderMultiDrawIndirect(WGPURenderPassEncoder pass, WGPUBuffer buffer,
                                            uint64_t offset, uint32_t maxDrawCount,
                                            WGPUBuffer countBuffer, uint64_t countOffset) {
  wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, buffer, offset, maxDrawCount, countBuffer,
                                             countOffset);
}

void wgpuRenderPassEncoderMultiDrawIndexedIndirect(WGPURenderPassEncoder pass, WGPUBuffer buffer,
                                                   uint64_t offset, uint32_t maxDrawCount,
                                                   WGPUBuffer countBuffer, uint64_t countOffset) {
  wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(pass, buffer, offset, maxDrawCount, countBuffer,
                                                    countOffset);
}
