// Errors, losses and invalid objects that a program asks for, mostly to test how it handles them.

#include <dawn/webgpu.h>

#include "accesses.h"
#include "common/chain.h"
#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

void wgpuDeviceInjectError(WGPUDevice device, WGPUErrorType type, WGPUStringView message) {
  core::raise(device, __func__, type, {core::textOf(message)});
}

void wgpuCommandEncoderInjectValidationError(WGPUCommandEncoder commandEncoder,
                                             WGPUStringView message) {
  core::refuseCommand(commandEncoder, __func__, {core::textOf(message)});
}

void wgpuDeviceForceLoss(WGPUDevice device, WGPUDeviceLostReason type, WGPUStringView message) {
  Accesses::endEarly(device);
  core::lose(device, __func__, type, message);
}

void wgpuDeviceValidateTextureDescriptor(WGPUDevice device,
                                         const WGPUTextureDescriptor* descriptor) {
  core::validateTexture(device, __func__, descriptor);
}

WGPUBuffer wgpuDeviceCreateErrorBuffer(WGPUDevice device, const WGPUBufferDescriptor* descriptor) {
  constexpr WGPUSType kType = WGPUSType_DawnBufferDescriptorErrorInfoFromWireClient;
  WGPUBufferDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {kType});
  desc.nextInChain = chain.head();
  const core::Kept kept(device);  // An error's callback may release it.
  if (device && core::validateBuffer(device, __func__, descriptor ? &desc : nullptr) &&
      copyOr(chain.find<WGPUDawnBufferDescriptorErrorInfoFromWireClient>(kType)).outOfMemory) {
    core::raise(device, __func__, WGPUErrorType_OutOfMemory,
                {"no memory for the buffer's mapping"});
  }
  return core::makeInvalid<WGPUBuffer>(device, __func__, desc);
}

WGPUTexture wgpuDeviceCreateErrorTexture(WGPUDevice device,
                                         const WGPUTextureDescriptor* descriptor) {
  return core::makeInvalid<WGPUTexture>(device, __func__, copyOr(descriptor));
}

WGPUTextureView wgpuTextureCreateErrorView(WGPUTexture texture,
                                           const WGPUTextureViewDescriptor* descriptor) {
  return core::makeInvalidView(texture, __func__, copyOr(descriptor).label);
}

WGPUComputePipeline wgpuDeviceCreateErrorComputePipeline(WGPUDevice device, WGPUStringView label) {
  return core::makeInvalid<WGPUComputePipeline>(device, __func__,
                                                WGPUComputePipelineDescriptor{.label = label});
}

WGPURenderPipeline wgpuDeviceCreateErrorRenderPipeline(WGPUDevice device, WGPUStringView label) {
  return core::makeInvalid<WGPURenderPipeline>(device, __func__,
                                               WGPURenderPipelineDescriptor{.label = label});
}

// Unlike the others, this one always raises an error.
WGPUShaderModule wgpuDeviceCreateErrorShaderModule(WGPUDevice device,
                                                   const WGPUShaderModuleDescriptor* descriptor,
                                                   WGPUStringView errorMessage) {
  std::string reason;
  const bool hadMemory = core::attempt([&] { reason = core::textOf(errorMessage); });
  return core::refuseShaderModule(device, __func__, copyOr(descriptor),
                                  hadMemory ? &reason : nullptr);
}
