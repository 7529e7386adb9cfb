// The part of core.h that fails a call as the core would.

#include "capi/entry.h"
#include "capture/capture.h"
#include "commands/compute_pass.h"
#include "commands/render_pass.h"
#include "common/core.h"
#include "pipelines/compute_pipeline.h"
#include "pipelines/render_pipeline.h"
#include "pipelines/shader_module.h"
#include "resources/buffer.h"
#include "resources/texture_view.h"

namespace skua::core {
namespace {

Error errorFrom(ErrorKind kind, Reason reason) {
  std::string message;
  for (const std::string_view part : reason) message += part;
  return {kind, std::move(message)};
}

std::string madeInvalidBy(const char* call) { return format("{} made it so", call); }

}  // namespace

template <typename Encoder>
void refuseCommand(Encoder encoder, const char* call, Reason reason) noexcept {
  capture::noteUnrecorded(call);
  capi::encode(encoder, call,
               [&](auto&) -> Result<> { return errorFrom(ErrorKind::Validation, reason); });
}

template void refuseCommand(WGPUCommandEncoder, const char*, Reason) noexcept;
template void refuseCommand(WGPUComputePassEncoder, const char*, Reason) noexcept;
template void refuseCommand(WGPURenderPassEncoder, const char*, Reason) noexcept;

void raise(WGPUDevice device, const char* call, WGPUErrorType type, Reason reason) noexcept {
  capi::run(device, call, [&](Device&) -> Result<> {
    if (type == WGPUErrorType_OutOfMemory) return errorFrom(ErrorKind::OutOfMemory, reason);
    if (type == WGPUErrorType_Internal) return errorFrom(ErrorKind::Internal, reason);
    REQUIRE(type == WGPUErrorType_Validation, "an error cannot have the type {}", type);
    return errorFrom(ErrorKind::Validation, reason);
  });
}

bool validateBuffer(WGPUDevice device, const char* call,
                    const WGPUBufferDescriptor* desc) noexcept {
  bool isValid = false;
  capi::run(device, call, [&](Device& self) -> Result<> {
    REQUIRE(desc, "descriptor is null");
    TRY(Buffer::validate(self, *desc));
    isValid = true;
    return {};
  });
  return isValid;
}

void validateTexture(WGPUDevice device, const char* call,
                     const WGPUTextureDescriptor* desc) noexcept {
  capi::run(device, call, [&](Device& self) -> Result<> {
    REQUIRE(desc, "descriptor is null");
    return Texture::validate(self, *desc);
  });
}

bool validateFormat(WGPUAdapter adapter, const char* call, WGPUTextureFormat format) noexcept {
  return static_cast<bool>(capi::logging(adapter, call, [&](Adapter&) -> Result<> {
    REQUIRE_KNOWN(format);
    REQUIRE(format != WGPUTextureFormat_Undefined, "format is {}", format);
    return {};
  }));
}

void lose(WGPUDevice device, const char* call, WGPUDeviceLostReason reason,
          WGPUStringView message) noexcept {
  capi::run(device, call, [&](Device& self) -> Result<> {
    REQUIRE_KNOWN(reason);
    capture::note<capture::id::kDeviceDestroy>(device);
    self.destroy(reason, fromApi(message));
    return {};
  });
}

template <typename Handle, typename Descriptor>
Handle makeInvalid(WGPUDevice device, const char* call, const Descriptor& desc) noexcept {
  using Type = std::remove_pointer_t<decltype(fromApi(Handle{}))>;
  capture::noteUnrecorded(call);
  auto made = capi::logging(device, call, [&](Device& self) -> Result<Ref<Type>> {
    return capi::invalidObject<Type>(madeInvalidBy(call), self, desc);
  });
  return giveToProgram(std::move(*made));
}

template WGPUBuffer makeInvalid(WGPUDevice, const char*, const WGPUBufferDescriptor&) noexcept;
template WGPUTexture makeInvalid(WGPUDevice, const char*, const WGPUTextureDescriptor&) noexcept;
template WGPUComputePipeline makeInvalid(WGPUDevice, const char*,
                                         const WGPUComputePipelineDescriptor&) noexcept;
template WGPURenderPipeline makeInvalid(WGPUDevice, const char*,
                                        const WGPURenderPipelineDescriptor&) noexcept;

WGPUTextureView makeInvalidView(WGPUTexture texture, const char* call,
                                WGPUStringView label) noexcept {
  capture::noteUnrecorded(call);
  auto made = capi::logging(texture, call, [&](Texture& self) -> Result<Ref<TextureView>> {
    return skua::makeInvalid<TextureView>(madeInvalidBy(call), self, label);
  });
  return giveToProgram(std::move(*made));
}

WGPUShaderModule refuseShaderModule(WGPUDevice device, const char* call,
                                    const WGPUShaderModuleDescriptor& desc,
                                    const std::string* reason) noexcept {
  capture::noteUnrecorded(call);
  return capi::produce(
      device, call,
      [&](Device&) -> Result<Ref<ShaderModule>> {
        return reason ? Error(ErrorKind::Validation, *reason) : Error::outOfHostMemory();
      },
      [&](std::string_view why, Device& self) {
        return ShaderModule::createInvalid(reason ? *reason : why, self, desc);
      });
}

WGPUFuture refuseDevice(WGPUAdapter adapter, const char* call,
                        const WGPURequestDeviceCallbackInfo& info) noexcept {
  return capi::startFuture(
      adapter, call, info, [](Adapter&) -> Result<WGPUFuture> { return Error::outOfHostMemory(); },
      [](auto callback, auto message) {
        callback(WGPURequestDeviceStatus_Error, nullptr, message);
      });
}

}  // namespace skua::core
