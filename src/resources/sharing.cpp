#include "resources/sharing.h"

#include "device/device.h"

namespace skua {
namespace {

template <typename Kind>
Result<> exportMemoryOf(const Kind& resource, WGPUSkuaMemoryHandle& handle) {
  TRY(validateUse(resource.device(), &resource, "the resource"));
  Ref<SharedMemory> shared;
  if (const SnatchGuard guard(resource.device().snatchLock()); resource.raw(guard)) {
    shared = resource.shared(guard);
  } else {
    return destroyedError(resource);
  }
  REQUIRE(shared && shared->origin() == SharedMemory::Origin::Exportable,
          "{} was not created with a WGPUSkuaExportableMemory", resource);
  return shared->exportTo(resource, handle);
}

}  // namespace

Result<> exportMemory(Buffer& buffer, WGPUSkuaMemoryHandle& handle) {
  return exportMemoryOf(buffer, handle);
}

Result<> exportMemory(Texture& texture, WGPUSkuaMemoryHandle& handle) {
  TRY(exportMemoryOf(texture, handle));
  handle.imageUsage = texture.imageUsage();
  handle.imageFlags = texture.imageFlags();
  handle.imageHasFormatList = (handle.imageFlags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) != 0;
  return {};
}

Result<Ref<Borrow>> Borrow::create(Device& device, WGPUSkuaVulkanDevice& handles) {
  REQUIRE(!device.isLost(), "the device is lost");
  auto borrow = makeRef<Borrow>(device);
  const vk::Device& vulkan = device.vulkan();
  handles = {handles.nextInChain,
             reinterpret_cast<WGPUProc>(vulkan.instance->loader.GetInstanceProcAddr),
             vulkan.instance->handle,
             vulkan.physical.handle,
             vulkan.handle,
             vulkan.physical.queueFamily};
  return borrow;
}

Result<Ref<Borrow>> Borrow::create(Buffer& buffer, WGPUSkuaVulkanBuffer& handles) {
  TRY(validateUse(buffer.device(), &buffer, "the buffer"));
  const SnatchGuard guard(buffer.device().snatchLock());
  const vk::BufferRange* raw = buffer.raw(guard);
  if (!raw) {
    return destroyedError(buffer);
  }
  auto borrow = makeRef<Borrow>(buffer, guard);
  handles = {handles.nextInChain, std::bit_cast<uint64_t>(raw->buffer), raw->offset, buffer.size()};
  return borrow;
}

Result<Ref<Borrow>> Borrow::create(Texture& texture, WGPUSkuaVulkanImage& handles) {
  TRY(validateUse(texture.device(), &texture, "the texture"));
  TRY(texture.validateShareable());
  const SnatchGuard guard(texture.device().snatchLock());
  const RawTexture* raw = texture.raw(guard);
  if (!raw) {
    return destroyedError(texture);
  }
  auto borrow = makeRef<Borrow>(texture, guard);
  handles = {handles.nextInChain, std::bit_cast<uint64_t>(raw->image()),
             static_cast<uint32_t>(texture.format().vkFormat), texture.imageUsage(),
             texture.imageFlags()};
  return borrow;
}

Borrow::Borrow(Resource& resource, const SnatchGuard& guard)
    : Object(resource.device(), WGPUSkuaObjectType_Borrow, toApi(resource.label())),
      resource_(&resource) {
  resource.addHold();
  resource.pin(guard);
}

Borrow::~Borrow() {
  if (resource_) {
    resource_->unpin();
    resource_->releaseHold();
  }
}

}  // namespace skua
