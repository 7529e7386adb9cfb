// What every object of a device has: the device, a label, and whether it is valid.
//
// The convention for a class T that the application creates from a descriptor D:
//   static Result<Ref<T>> create(Device&, const D&);   validates and makes a valid object;
//   T(Device&, const D&);                              is cheap, checks nothing and calls no
//   driver.
// When create() fails, the C entry point reports the error and returns makeInvalid<T>() instead.

#pragma once

#include <skua/skua.h>

#include <memory>
#include <string>

#include "base/api.h"
#include "base/ref.h"
#include "device/handles.h"
#include "device/label.h"

namespace skua {

using ObjectType = WGPUSkuaObjectType;
inline constexpr uint32_t kObjectTypeCount = WGPUSkuaObjectType_TextureView;

// As the specification writes it in prose: "bind group layout".
std::string_view typeName(ObjectType type);

class Object : public RefCounted {
 public:
  Device& device() const { return *device_; }
  ObjectType type() const { return type_; }

  std::string label() const { return label_.get(); }
  void setLabel(std::string_view label) { label_.set(label); }

  bool isValid() const { return !invalidReason_; }
  bool isValidFor(const Device& device) const { return device_ == &device && isValid(); }

  // Only before another thread can see the object.
  void invalidate(std::string_view reason);

 protected:
  Object(Device& device, ObjectType type, WGPUStringView label);
  ~Object() override;

 private:
  friend Error unusable(const Object* object, const char* role);

  const ObjectType type_;
  Device* const device_;  // With a reference.
  std::unique_ptr<const std::string> invalidReason_;
  Label label_;
};

// For messages: buffer "particles".
std::string toText(const Object& object);

[[gnu::cold]] Error unusable(const Object* object, const char* role);

// The specification's "valid to use with". `role` names the argument or field.
inline Result<> validateUse(const Device& device, const Object* object, const char* role) {
  if (object && object->isValidFor(device)) [[likely]] {
    return {};
  }
  return unusable(object, role);
}

template <typename T, typename... Args>
Ref<T> makeInvalid(std::string_view reason, Args&&... args) {
  Ref<T> object = makeRef<T>(std::forward<Args>(args)...);
  object->invalidate(reason);
  return object;
}

}  // namespace skua
