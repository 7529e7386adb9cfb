// Which handles of memory and of semaphores a driver can share. An extension only says that the
// driver can be asked.

#include "base/system.h"
#include "vulkan/create_infos.h"
#include "vulkan/describe.h"

namespace skua::vk {

namespace {

bool sharesSemaphores(const InstanceFunctions& fn, const PhysicalDevice& device,
                      VkExternalSemaphoreHandleTypeFlagBits handleType, VkSemaphoreType kind) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = kind};
  const VkPhysicalDeviceExternalSemaphoreInfo query{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &type, handleType};
  VkExternalSemaphoreProperties answer{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  fn.GetPhysicalDeviceExternalSemaphoreProperties(device.handle, &query, &answer);
  return hasAll(answer.externalSemaphoreFeatures, VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT |
                                                      VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT);
}

}  // namespace

ExternalHandles findExternalHandles(const InstanceFunctions& fn, const PhysicalDevice& device) {
  ExternalHandles found;
  found.hostAddresses =
      device.capabilities.externalMemoryHost &&
      hasAll(externalBufferFeatures(fn, device.handle,
                                    VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT),
             VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
  if (kSystem != System::Linux) return found;

  found.opaqueMemory =
      device.capabilities.externalMemoryFd &&
      hasAll(
          externalBufferFeatures(fn, device.handle, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT),
          VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
  if (device.capabilities.externalSemaphoreFd) {
    constexpr auto kOpaque = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
    found.opaqueSemaphores = sharesSemaphores(fn, device, kOpaque, VK_SEMAPHORE_TYPE_TIMELINE) &&
                             sharesSemaphores(fn, device, kOpaque, VK_SEMAPHORE_TYPE_BINARY);
    found.syncFiles = sharesSemaphores(fn, device, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT,
                                       VK_SEMAPHORE_TYPE_BINARY);
  }
  return found;
}

// The conditions that the rows of features name after `if`.

bool sharesMemoryByDescriptor(const PhysicalDevice& device) {
  return device.externalHandles.opaqueMemory;
}

bool importsHostMemory(const PhysicalDevice& device) {
  return device.externalHandles.hostAddresses;
}

bool sharesSemaphoresByDescriptor(const PhysicalDevice& device) {
  return device.externalHandles.opaqueSemaphores;
}

bool sharesSyncFiles(const PhysicalDevice& device) { return device.externalHandles.syncFiles; }

}  // namespace skua::vk
