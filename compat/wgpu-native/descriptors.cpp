// wgpu-native's extensions of descriptors, as Skua's. A value that means nothing becomes one that
// means nothing to the core either, so that the core reports it.

#include <wgpu.h>

#include <algorithm>

#include "common/chain.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

namespace {

// Returns create(descriptor), for a descriptor that is the core's.
template <typename Create>
auto withPolygonState(const WGPURenderPipelineDescriptor* descriptor, Create create) {
  if (!descriptor) {
    return create(descriptor);
  }
  WGPURenderPipelineDescriptor desc = *descriptor;
  Chain chain(desc.primitive.nextInChain, {WGPUSType_PrimitiveStateExtras});
  if (const auto* extras = chain.find<WGPUPrimitiveStateExtras>(WGPUSType_PrimitiveStateExtras)) {
    WGPUSkuaConservativeRasterizationState conservative =
        WGPU_SKUA_CONSERVATIVE_RASTERIZATION_STATE_INIT;
    conservative.enabled = extras->conservative;
    if (conservative.enabled) {
      chain.add(conservative);
    }
    WGPUSkuaPolygonState polygon = WGPU_SKUA_POLYGON_STATE_INIT;
    polygon.mode = as<WGPUSkuaPolygonMode>(+WGPUSkuaPolygonMode_Fill + extras->polygonMode);
    chain.add(polygon);
  }
  desc.primitive.nextInChain = chain.head();
  return create(&desc);
}

// Pipelines compile on another thread, so these are waited for as maps are.
template <auto release, typename Info>
Info countedOnPoll(const Info& info) {
  Info outer = countedAtOnce<release>(info);
  outer.mode = WGPUCallbackMode_AllowProcessEvents;
  return outer;
}

}  // namespace

WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor* descriptor) {
  WGPUSamplerDescriptor desc = copyOr(descriptor, WGPU_SAMPLER_DESCRIPTOR_INIT);
  for (WGPUAddressMode* mode : {&desc.addressModeU, &desc.addressModeV, &desc.addressModeW}) {
    if (*mode == as<WGPUAddressMode>(WGPUNativeAddressMode_ClampToBorder)) {
      *mode = WGPUAddressMode_SkuaClampToBorder;
    }
  }
  Chain chain(desc.nextInChain, {WGPUSType_SamplerDescriptorExtras});
  const auto* extras = chain.find<WGPUSamplerDescriptorExtras>(WGPUSType_SamplerDescriptorExtras);
  if (extras && extras->samplerBorderColor != WGPUSamplerBorderColor_Undefined &&
      extras->samplerBorderColor != WGPUSamplerBorderColor_Zero) {
    WGPUSkuaSamplerBorder border = WGPU_SKUA_SAMPLER_BORDER_INIT;
    border.color = as<WGPUSkuaBorderColor>(extras->samplerBorderColor);
    chain.add(border);
  }
  desc.nextInChain = chain.head();
  return counted(core::wgpuDeviceCreateSampler(device, &desc));
}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor* descriptor) {
  WGPUQuerySetDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_QuerySetDescriptorExtras});
  if (desc.type == as<WGPUQueryType>(WGPUNativeQueryType_PipelineStatistics)) {
    desc.type = WGPUQueryType_SkuaPipelineStatistics;
    WGPUSkuaQuerySetStatistics wanted = WGPU_SKUA_QUERY_SET_STATISTICS_INIT;
    const auto* extras =
        chain.find<WGPUQuerySetDescriptorExtras>(WGPUSType_QuerySetDescriptorExtras);
    if (extras && extras->pipelineStatistics) {
      for (const auto name :
           std::span(extras->pipelineStatistics, extras->pipelineStatisticCount)) {
        wanted.statistics |= WGPUSkuaStatistic{1} << std::min<uint32_t>(name, 63);
      }
    }
    chain.add(wanted);
  }
  desc.nextInChain = chain.head();
  return counted(core::wgpuDeviceCreateQuerySet(device, descriptor ? &desc : nullptr));
}

WGPUQueryType wgpuQuerySetGetType(WGPUQuerySet set) {
  const WGPUQueryType type = core::wgpuQuerySetGetType(set);
  return type == WGPUQueryType_SkuaPipelineStatistics
             ? as<WGPUQueryType>(WGPUNativeQueryType_PipelineStatistics)
             : type;
}

WGPURenderPipeline wgpuDeviceCreateRenderPipeline(WGPUDevice device,
                                                  const WGPURenderPipelineDescriptor* descriptor) {
  return withPolygonState(descriptor, [&](const WGPURenderPipelineDescriptor* desc) {
    return counted(core::wgpuDeviceCreateRenderPipeline(device, desc));
  });
}

WGPUFuture wgpuDeviceCreateRenderPipelineAsync(WGPUDevice device,
                                               const WGPURenderPipelineDescriptor* descriptor,
                                               WGPUCreateRenderPipelineAsyncCallbackInfo info) {
  return withPolygonState(descriptor, [&](const WGPURenderPipelineDescriptor* desc) {
    return core::wgpuDeviceCreateRenderPipelineAsync(
        device, desc, countedOnPoll<wgpuRenderPipelineRelease>(info));
  });
}

WGPUFuture wgpuDeviceCreateComputePipelineAsync(WGPUDevice device,
                                                const WGPUComputePipelineDescriptor* descriptor,
                                                WGPUCreateComputePipelineAsyncCallbackInfo info) {
  return core::wgpuDeviceCreateComputePipelineAsync(
      device, descriptor, countedOnPoll<wgpuComputePipelineRelease>(info));
}
