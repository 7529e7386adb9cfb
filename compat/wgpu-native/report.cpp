// wgpuGenerateReport, and the functions that are wrapped only to keep its counts.

#include "wgpu-native/report.h"

#include <wgpu.h>

#include <algorithm>
#include <map>
#include <mutex>

using namespace skua;
using namespace skua::compat;

#define SKUA_COUNTS_REFERENCES(Name)                                                        \
  void wgpu##Name##AddRef(WGPU##Name handle) { core::wgpu##Name##AddRef(counted(handle)); } \
  void wgpu##Name##Release(WGPU##Name handle) {                                             \
    heldCount<WGPU##Name>.fetch_sub(handle != nullptr, std::memory_order_relaxed);          \
    core::wgpu##Name##Release(handle);                                                      \
  }

SKUA_COUNTS_REFERENCES(Adapter)
SKUA_COUNTS_REFERENCES(BindGroup)
SKUA_COUNTS_REFERENCES(BindGroupLayout)
SKUA_COUNTS_REFERENCES(Buffer)
SKUA_COUNTS_REFERENCES(CommandBuffer)
SKUA_COUNTS_REFERENCES(ComputePipeline)
SKUA_COUNTS_REFERENCES(Device)
SKUA_COUNTS_REFERENCES(PipelineLayout)
SKUA_COUNTS_REFERENCES(Queue)
SKUA_COUNTS_REFERENCES(RenderBundle)
SKUA_COUNTS_REFERENCES(RenderPipeline)
SKUA_COUNTS_REFERENCES(Sampler)
SKUA_COUNTS_REFERENCES(ShaderModule)
SKUA_COUNTS_REFERENCES(Surface)
SKUA_COUNTS_REFERENCES(Texture)
SKUA_COUNTS_REFERENCES(TextureView)

// For wgpu<Parent><Method>(parent, argument), which returns a new reference.
#define SKUA_COUNTS_RESULT(Result, Parent, Method, Argument)                  \
  WGPU##Result wgpu##Parent##Method(WGPU##Parent parent, Argument argument) { \
    return counted(core::wgpu##Parent##Method(parent, argument));             \
  }
#define SKUA_COUNTS_CREATION(Result, Parent, Method) \
  SKUA_COUNTS_RESULT(Result, Parent, Method, const WGPU##Result##Descriptor*)

SKUA_COUNTS_CREATION(Buffer, Device, CreateBuffer)
SKUA_COUNTS_CREATION(CommandBuffer, CommandEncoder, Finish)
SKUA_COUNTS_CREATION(ComputePipeline, Device, CreateComputePipeline)
SKUA_COUNTS_CREATION(PipelineLayout, Device, CreatePipelineLayout)
SKUA_COUNTS_CREATION(RenderBundle, RenderBundleEncoder, Finish)
SKUA_COUNTS_CREATION(Surface, Instance, CreateSurface)
SKUA_COUNTS_RESULT(BindGroupLayout, ComputePipeline, GetBindGroupLayout, uint32_t)
SKUA_COUNTS_RESULT(BindGroupLayout, RenderPipeline, GetBindGroupLayout, uint32_t)

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device) {
  return counted(core::wgpuDeviceGetQueue(device));
}

void wgpuSurfaceGetCurrentTexture(WGPUSurface surface, WGPUSurfaceTexture* surfaceTexture) {
  if (surfaceTexture) {
    surfaceTexture->texture = nullptr;
  }
  core::wgpuSurfaceGetCurrentTexture(surface, surfaceTexture);
  counted(surfaceTexture ? surfaceTexture->texture : nullptr);
}

// ---- Query sets, which leave wgpu-native's report as soon as they are destroyed ----

namespace {

// These are never destroyed, since query sets may be released during exit. A hash table would do
// floating-point arithmetic, here in the application's environment.
auto& querySetMutex = *new std::mutex;
auto& querySetReferences = *new std::map<WGPUQuerySet, ptrdiff_t>;

// Only for one that is listed.
void countQuerySet(WGPUQuerySet set, ptrdiff_t change) {
  const std::lock_guard lock(querySetMutex);
  if (const auto found = querySetReferences.find(set); found != querySetReferences.end()) {
    change = std::max(change, -found->second);
    heldCount<WGPUQuerySet> += change;
    if ((found->second += change) == 0) {
      querySetReferences.erase(found);
    }
  }
}

}  // namespace

WGPUQuerySet compat::counted(WGPUQuerySet set) {
  (void)core::attempt([&] {
    const std::lock_guard lock(querySetMutex);
    heldCount<WGPUQuerySet> += set && querySetReferences.emplace(set, 1).second;
  });
  return set;
}

void wgpuQuerySetAddRef(WGPUQuerySet set) {
  countQuerySet(set, 1);
  core::wgpuQuerySetAddRef(set);
}

void wgpuQuerySetRelease(WGPUQuerySet set) {
  countQuerySet(set, -1);
  core::wgpuQuerySetRelease(set);
}

void wgpuQuerySetDestroy(WGPUQuerySet set) {
  countQuerySet(set, -PTRDIFF_MAX);
  core::wgpuQuerySetDestroy(set);
}

// ---- The report ----

namespace {

template <typename Handle>
WGPURegistryReport reportOn() {
  const auto count = static_cast<size_t>(std::max<ptrdiff_t>(heldCount<Handle>, 0));
  return {count, count, 0, core::sizeOfObject<Handle>()};
}

}  // namespace

void wgpuGenerateReport(WGPUInstance, WGPUGlobalReport* report) {
  if (!report) {
    core::log(WGPUSkuaLogLevel_Error, {__func__, ": report is null"});
    return;
  }
  *report = {.surfaces = reportOn<WGPUSurface>(),
             .hub = {.adapters = reportOn<WGPUAdapter>(),
                     .devices = reportOn<WGPUDevice>(),
                     .queues = reportOn<WGPUQueue>(),
                     .pipelineLayouts = reportOn<WGPUPipelineLayout>(),
                     .shaderModules = reportOn<WGPUShaderModule>(),
                     .bindGroupLayouts = reportOn<WGPUBindGroupLayout>(),
                     .bindGroups = reportOn<WGPUBindGroup>(),
                     .commandBuffers = reportOn<WGPUCommandBuffer>(),
                     .renderBundles = reportOn<WGPURenderBundle>(),
                     .renderPipelines = reportOn<WGPURenderPipeline>(),
                     .computePipelines = reportOn<WGPUComputePipeline>(),
                     .querySets = reportOn<WGPUQuerySet>(),
                     .buffers = reportOn<WGPUBuffer>(),
                     .textures = reportOn<WGPUTexture>(),
                     .textureViews = reportOn<WGPUTextureView>(),
                     .samplers = reportOn<WGPUSampler>()}};
}
