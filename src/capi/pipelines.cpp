// The exported functions of shader modules, pipeline layouts and pipelines.

#include "capi/entry.h"
#include "pipelines/compute_pipeline.h"
#include "pipelines/render_pipeline.h"
#include "pipelines/shader_module.h"

using namespace skua;
using namespace skua::capi;

namespace {

template <typename T, typename Descriptor, typename Info>
WGPUFuture createAsync(WGPUDevice device, const char* call, const Descriptor* desc,
                       const Info& info) {
  return startFuture(
      device, call, info,
      [&](Device& self) { return T::createAsync(self, orDefaults(desc, {}), info); },
      [](auto callback, auto message) {
        callback(WGPUCreatePipelineAsyncStatus_InternalError, nullptr, message);
      });
}

template <typename Handle>
WGPUBindGroupLayout getBindGroupLayout(Handle pipeline, const char* call, uint32_t index) {
  return produce(
      pipeline, call, [&](Pipeline& self) { return self.getBindGroupLayout(index); },
      [](std::string_view reason, Pipeline& self) {
        return makeInvalid<BindGroupLayout>(reason, self.device(), WGPUBindGroupLayoutDescriptor{});
      });
}

}  // namespace

SKUA_OBJECT_FUNCTIONS(ShaderModule)
SKUA_OBJECT_FUNCTIONS(PipelineLayout)
SKUA_OBJECT_FUNCTIONS(ComputePipeline)
SKUA_OBJECT_FUNCTIONS(RenderPipeline)

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device,
                                              const WGPUShaderModuleDescriptor* descriptor) {
  Ref<ShaderModule> module;
  run(device, __func__, [&](Device& self) -> Result<> {
    Error error;
    module = ShaderModule::create(self, orDefaults(descriptor, {}), error);
    return error;
  });
  return giveToProgram(std::move(module));
}

WGPUFuture wgpuShaderModuleGetCompilationInfo(WGPUShaderModule module,
                                              WGPUCompilationInfoCallbackInfo info) {
  return startFuture(
      module, __func__, info, [&](ShaderModule& self) { return self.getCompilationInfo(info); },
      [](auto callback, auto) {
        const WGPUCompilationInfo none{};
        callback(WGPUCompilationInfoRequestStatus_CallbackCancelled, &none);
      });
}

WGPUPipelineLayout wgpuDeviceCreatePipelineLayout(WGPUDevice device,
                                                  const WGPUPipelineLayoutDescriptor* descriptor) {
  return create<PipelineLayout>(device, __func__, descriptor);
}

WGPUComputePipeline wgpuDeviceCreateComputePipeline(
    WGPUDevice device, const WGPUComputePipelineDescriptor* descriptor) {
  return create<ComputePipeline>(device, __func__, descriptor);
}

WGPUFuture wgpuDeviceCreateComputePipelineAsync(WGPUDevice device,
                                                const WGPUComputePipelineDescriptor* descriptor,
                                                WGPUCreateComputePipelineAsyncCallbackInfo info) {
  return createAsync<ComputePipeline>(device, __func__, descriptor, info);
}

WGPUBindGroupLayout wgpuComputePipelineGetBindGroupLayout(WGPUComputePipeline pipeline,
                                                          uint32_t groupIndex) {
  return getBindGroupLayout(pipeline, __func__, groupIndex);
}

WGPURenderPipeline wgpuDeviceCreateRenderPipeline(WGPUDevice device,
                                                  const WGPURenderPipelineDescriptor* descriptor) {
  return create<RenderPipeline>(device, __func__, descriptor);
}

WGPUFuture wgpuDeviceCreateRenderPipelineAsync(WGPUDevice device,
                                               const WGPURenderPipelineDescriptor* descriptor,
                                               WGPUCreateRenderPipelineAsyncCallbackInfo info) {
  return createAsync<RenderPipeline>(device, __func__, descriptor, info);
}

WGPUBindGroupLayout wgpuRenderPipelineGetBindGroupLayout(WGPURenderPipeline pipeline,
                                                         uint32_t groupIndex) {
  return getBindGroupLayout(pipeline, __func__, groupIndex);
}
