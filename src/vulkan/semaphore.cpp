#include "vulkan/semaphore.h"

#include "vulkan/import_descriptor.h"

namespace skua::vk {

Result<Ref<Semaphore>> Semaphore::create(const Device& device, VkSemaphoreType type,
                                         VkExternalSemaphoreHandleTypeFlags exportedAs) {
  auto semaphore = Ref<Semaphore>::adopt(new Semaphore(device, type == VK_SEMAPHORE_TYPE_TIMELINE));
  const VkExportSemaphoreCreateInfo exported{
      .sType = VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, .handleTypes = exportedAs};
  const VkSemaphoreTypeCreateInfo typed{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                        .pNext = exportedAs != 0 ? &exported : nullptr,
                                        .semaphoreType = type};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &typed};
  VkSemaphore handle = VK_NULL_HANDLE;
  TRY(check(device.fn.CreateSemaphore(device.handle, &info, nullptr, &handle),
            "vkCreateSemaphore"));
  semaphore->handle_ = handle;
  return semaphore;
}

Semaphore::~Semaphore() { device_.fn.DestroySemaphore(device_.handle, handle_, nullptr); }

Result<> Semaphore::import(VkExternalSemaphoreHandleTypeFlagBits type, int descriptor) const {
  const bool isSyncFile = type == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
  const auto kind = isSyncFile ? DescriptorKind::SyncFile : DescriptorKind::Opaque;
  return importDescriptor(descriptor, kind, [&](int copy) {
    const VkImportSemaphoreFdInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
        .semaphore = handle_,
        .flags = isSyncFile ? VkSemaphoreImportFlags{VK_SEMAPHORE_IMPORT_TEMPORARY_BIT} : 0,
        .handleType = type,
        .fd = copy};
    return check(device_.fn.ImportSemaphoreFdKHR(device_.handle, &info), "vkImportSemaphoreFdKHR");
  });
}

Result<FileDescriptor> Semaphore::exportAs(VkExternalSemaphoreHandleTypeFlagBits type) const {
  const VkSemaphoreGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
                                     .semaphore = handle_,
                                     .handleType = type};
  int descriptor = -1;
  TRY(check(device_.fn.GetSemaphoreFdKHR(device_.handle, &info, &descriptor),
            "vkGetSemaphoreFdKHR"));
  return FileDescriptor(descriptor);
}

Result<uint64_t> Semaphore::value() const {
  uint64_t value = 0;
  TRY(check(device_.fn.GetSemaphoreCounterValue(device_.handle, handle_, &value),
            "vkGetSemaphoreCounterValue"));
  return value;
}

Result<> Semaphore::signal(uint64_t value) const {
  const VkSemaphoreSignalInfo info{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = handle_, .value = value};
  return check(device_.fn.SignalSemaphore(device_.handle, &info), "vkSignalSemaphore");
}

void Semaphore::raiseTo(uint64_t value) const noexcept {
  (void)catchingOutOfMemory([&]() -> Result<> {
    auto current = this->value();
    return current && *current >= value ? Result<>() : signal(value);
  });
}

}  // namespace skua::vk
