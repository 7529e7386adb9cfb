#include "device/object.h"

#include "device/device.h"

namespace skua {

std::string_view typeName(ObjectType type) {
  static constexpr std::string_view kNames[kObjectTypeCount] = {"bind group",
                                                                "bind group layout",
                                                                "buffer",
                                                                "command buffer",
                                                                "command encoder",
                                                                "compute pass",
                                                                "compute pipeline",
                                                                "pipeline layout",
                                                                "query set",
                                                                "render bundle",
                                                                "render bundle encoder",
                                                                "render pass",
                                                                "render pipeline",
                                                                "sampler",
                                                                "shader module",
                                                                "texture",
                                                                "texture view"};
  return kNames[type - 1];
}

std::string nameOf(ObjectType type, std::string_view label) {
  return label.empty() ? format("unlabelled {}", typeName(type))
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
