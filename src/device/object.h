// What every object of a device has: the device, a label, and whether it is valid.
//
// The convention for a class T that the application creates from a descriptor D:
//   static Result<Ref<T>> create(Device&, const D&);   validates and makes a valid object;
//   T(Device&, const D&);                              is cheap, checks nothing and calls no
//   driver.
// When create() fails, the C entry point reports the error and returns makeInvalid<T>() instead.

#pragma once

#include <skua/skua.h>
#include <vulkan/vulkan_core.h>

#include <memory>
#include <string>

#include "base/api.h"
#include "base/block_cache.h"
#include "base/enum_index.h"
#include "base/ref.h"
#include "device/handles.h"
#include "device/label.h"

namespace skua {

class SnatchGuard;

using ObjectType = WGPUSkuaObjectType;
inline constexpr uint32_t kObjectTypeCount = kEverySkuaObjectType.size();

// As the specification writes it in prose: "bind group layout".
std::string_view typeName(ObjectType type);

// For messages: buffer "particles", or unlabelled buffer.
std::string nameOf(ObjectType type, std::string_view label);

class Object : public RefCounted {
 public:
  static void* operator new(size_t size) { return takeBlock(size); }
  static void operator delete(void* block, size_t size) noexcept { giveBlock(block, size); }

  Device& device() const { return *device_; }
  ObjectType type() const { return type_; }

  std::string label() const { return label_.get(); }
  Label copyLabel() const { return label_; }
  bool isLabelled() const { return !label_.isEmpty(); }
  virtual void setLabel(std::string_view label);

  // What messages call the object. A subclass adds what tells it from others of its type, such as
  // its origin. It works for an invalid object too, and from any thread.
  virtual std::string name() const;
  // Whether name() says more than the type.
  bool hasName() const;

  // A hint for the trace, which another thread can make wrong.
  bool mayBeFreedByRelease() const { return hasOneReference(); }

  bool isValid() const { return !invalidReason_; }
  bool isValidFor(const Device& device) const { return device_ == &device && isValid(); }

  // Only before another thread can see the object.
  void invalidate(std::string_view reason);

 protected:
  Object(Device& device, ObjectType type, WGPUStringView label);
  ~Object() override;

  // The Vulkan object that a debugger shows under this one's label.
  struct VulkanObject {
    VkObjectType type = VK_OBJECT_TYPE_UNKNOWN;
    const void* handle = nullptr;
    bool isShared = false;  // With equal objects, so an empty label must not take its name away.
  };

  // Names the Vulkan object, if a tool is listening. Call it once the handle exists.
  void passOnLabel() const noexcept;

 private:
  virtual VulkanObject vulkanObject(const SnatchGuard&) const { return {}; }

  friend Error unusable(const Device& device, const Object* object, const char* role);

  const ObjectType type_;
  Device* const device_;  // The objects of a type share one reference to it.
  std::unique_ptr<const std::string> invalidReason_;
  Label label_;
};

inline std::string toText(const Object& object) { return object.name(); }

SKUA_COLD Error unusable(const Device& device, const Object* object, const char* role);

// The specification's "valid to use with". `role` names the argument or field.
inline Result<> validateUse(const Device& device, const Object* object, const char* role) {
  if (object && object->isValidFor(device)) [[likely]] {
    return {};
  }
  return unusable(device, object, role);
}

template <typename T, typename... Args>
Ref<T> makeInvalid(std::string_view reason, Args&&... args) {
  Ref<T> object = makeRef<T>(std::forward<Args>(args)...);
  object->invalidate(reason);
  return object;
}

}  // namespace skua
