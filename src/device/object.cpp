#include "device/object.h"

#include "device/device.h"

namespace skua {

std::string_view typeName(ObjectType type) {
  switch (type) {
    case WGPUSkuaObjectType_BindGroup: return "bind group";
    case WGPUSkuaObjectType_BindGroupLayout: return "bind group layout";
    case WGPUSkuaObjectType_Buffer: return "buffer";
    case WGPUSkuaObjectType_CommandBuffer: return "command buffer";
    case WGPUSkuaObjectType_CommandEncoder: return "command encoder";
    case WGPUSkuaObjectType_ComputePassEncoder: return "compute pass";
    case WGPUSkuaObjectType_ComputePipeline: return "compute pipeline";
    case WGPUSkuaObjectType_PipelineLayout: return "pipeline layout";
    case WGPUSkuaObjectType_QuerySet: return "query set";
    case WGPUSkuaObjectType_RenderBundle: return "render bundle";
    case WGPUSkuaObjectType_RenderBundleEncoder: return "render bundle encoder";
    case WGPUSkuaObjectType_RenderPassEncoder: return "render pass";
    case WGPUSkuaObjectType_RenderPipeline: return "render pipeline";
    case WGPUSkuaObjectType_Sampler: return "sampler";
    case WGPUSkuaObjectType_ShaderModule: return "shader module";
    case WGPUSkuaObjectType_Texture: return "texture";
    case WGPUSkuaObjectType_TextureView: return "texture view";
    case WGPUSkuaObjectType_SharedFence: return "shared fence";
    case WGPUSkuaObjectType_Borrow: return "borrow";
    case WGPUSkuaObjectType_Force32: break;
  }
  return "object";
}

std::string nameOf(ObjectType type, std::string_view label) {
  return label.empty() ? std::string("unlabelled ").append(typeName(type))
                       : format("{} \"{}\"", typeName(type), label);
}

Object::Object(Device& device, ObjectType type, WGPUStringView label)
    : type_(type), device_(&device), label_(fromApi(label)) {
  if (device.ledger().countIn(type)) {
    device.addRef();
  }
}

Object::~Object() {
  device_->blockDepot().requestSweep();
  if (device_->ledger().countOut(type_)) {
    device_->release();
  }
}

void Object::setLabel(std::string_view label) {
  label_.set(label);
  passOnLabel();
}

void Object::passOnLabel() const noexcept {
  const vk::Device& vulkan = device_->vulkan();
  if (!vulkan.wantsLabels || !isValid()) {
    return;
  }
  // A name is not worth an error.
  (void)catchingOutOfMemory([&]() -> Result<> {
    const std::string name = label();
    const SnatchGuard guard(device_->snatchLock());
    const auto [type, handle, isShared] = vulkanObject(guard);
    if (handle && !(isShared && name.empty())) {
      vulkan.setName(type, handle, name);
    }
    return {};
  });
}

void Object::invalidate(std::string_view reason) {
  invalidReason_ = std::make_unique<const std::string>(reason);
}

std::string Object::name() const { return nameOf(type_, label()); }

bool Object::hasName() const { return name() != nameOf(type_, {}); }

Error unusable(const Device& device, const Object* object, const char* role) {
  if (!object) {
    return makeError(ErrorKind::Validation, "{} is null", role);
  }
  if (!object->isValid()) {
    return makeError(ErrorKind::Validation, "{} ({}) is invalid, because: {}", role, *object,
                     indented(*object->invalidReason_));
  }
  const auto nameOfDevice = [](const Device& each) {
    const std::string label = each.label();
    return label.empty() ? "an unlabelled one" : format("\"{}\"", label);
  };
  return makeError(ErrorKind::Validation,
                   "{} ({}) belongs to another device, {}; this call is on {}", role, *object,
                   nameOfDevice(object->device()), nameOfDevice(device));
}

}  // namespace skua
