// Giving a resource's memory or Vulkan's handles to the program.

#pragma once

#include "resources/buffer.h"
#include "resources/texture.h"

namespace skua {

Result<> exportMemory(Buffer& buffer, WGPUSkuaMemoryHandle& handle);
Result<> exportMemory(Texture& texture, WGPUSkuaMemoryHandle& handle);

// Like any object, it keeps the VkDevice alive. It may also *pin* a resource, whose handles then
// outlast destroy(). That is only a count, so it takes no lock and no guard with it.
class Borrow final : public Object {
 public:
  static Result<Ref<Borrow>> create(Device& device, WGPUSkuaVulkanDevice& handles);
  static Result<Ref<Borrow>> create(Buffer& buffer, WGPUSkuaVulkanBuffer& handles);
  static Result<Ref<Borrow>> create(Texture& texture, WGPUSkuaVulkanImage& handles);

  explicit Borrow(Device& device) : Object(device, WGPUSkuaObjectType_Borrow, {}) {}
  // The resource's handles have been read with `guard`.
  Borrow(Resource& resource, const SnatchGuard& guard);
  ~Borrow() override;

 private:
  Resource* const resource_ = nullptr;  // A hold.
};

}  // namespace skua
