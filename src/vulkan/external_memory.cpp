#include "vulkan/external_memory.h"

#include <algorithm>

#include "base/math.h"
#include "vulkan/create_infos.h"
#include "vulkan/import_descriptor.h"

namespace skua::vk {

namespace {

constexpr auto kOpaqueMemory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kHostMemory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

// New memory is a whole number of pages. A driver then adds nothing to the size of a buffer over
// it, so that zeroing the buffer zeroes all that an importer can see.
constexpr uint64_t kPageSize = 4096;

Result<VkExternalMemoryFeatureFlags> externalImageFeatures(const Device& device,
                                                           const VkImageCreateInfo& info) {
  const VkPhysicalDeviceExternalImageFormatInfo external{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, info.pNext, kOpaqueMemory};
  const VkPhysicalDeviceImageFormatInfo2 query{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
      .pNext = &external,
      .format = info.format,
      .type = info.imageType,
      .tiling = info.tiling,
      .usage = info.usage,
      .flags = info.flags};
  VkExternalImageFormatProperties shared{VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
  VkImageFormatProperties2 answer{VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, &shared};
  const VkResult result = device.instance->fn.GetPhysicalDeviceImageFormatProperties2(
      device.physical.handle, &query, &answer);
  if (result == VK_ERROR_FORMAT_NOT_SUPPORTED) return VkExternalMemoryFeatureFlags{0};
  TRY(check(result, "vkGetPhysicalDeviceImageFormatProperties2"));
  const bool hasSamples = answer.imageFormatProperties.sampleCounts & info.samples;
  return hasSamples ? shared.externalMemoryProperties.externalMemoryFeatures : 0;
}

bool buffersMustBeDedicated(const Device& device) {
  return externalBufferFeatures(device.instance->fn, device.physical.handle, kOpaqueMemory) &
         VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
}

uint32_t coherentTypes(const VkPhysicalDeviceMemoryProperties& memory) {
  uint32_t types = 0;
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) {
      types |= 1U << type;
    }
  }
  return types;
}

WGPUSkuaUUID toUuid(const uint8_t (&bytes)[VK_UUID_SIZE]) {
  WGPUSkuaUUID uuid;
  std::copy_n(bytes, VK_UUID_SIZE, uuid.bytes);
  return uuid;
}

}  // namespace

WGPUSkuaUUID deviceUuidOf(const PhysicalDevice& physical) {
  return toUuid(physical.driverProperties.v11.deviceUUID);
}

WGPUSkuaUUID driverUuidOf(const PhysicalDevice& physical) {
  return toUuid(physical.driverProperties.v11.driverUUID);
}

uint64_t hostMemoryAlignmentOf(const PhysicalDevice& physical) {
  return physical.features.has(WGPUFeatureName_SkuaHostMemory)
             ? physical.driverProperties.externalMemoryHost.minImportedHostPointerAlignment
             : 0;
}

ExternalMemory::~ExternalMemory() {
  if (buffer_) device_.fn.DestroyBuffer(device_.handle, buffer_, nullptr);
  if (image_) device_.fn.DestroyImage(device_.handle, image_, nullptr);
  if (memory_) allocator_.freeUnpooled(memory_, type_, countedSize_);
}

Result<VkBuffer> ExternalMemory::createBuffer(uint64_t size, const Source& source) {
  const PhysicalDevice& physical = device_.physical;
  if (!source.host) {
    isDedicated_ = buffersMustBeDedicated(device_);
  }
  if (!source.host && !source.imported) {
    size = std::max(size, std::min(roundUp(size, kPageSize), physical.limits.maxBufferSize));
  } else if (source.imported && source.imported->dedicated) {
    size = std::min(source.imported->size, physical.limits.maxBufferSize);  // As the exporter's.
  }
  TRY_ASSIGN(const VkMemoryRequirements needs,
             source.host || source.imported
                 ? makeBuffer(size, source.host ? kHostMemory : kOpaqueMemory)
                 : makeWholeBuffer(size));
  TRY(allocate(needs, source));
  TRY(check(device_.fn.BindBufferMemory(device_.handle, buffer_, memory_, source.offset),
            "vkBindBufferMemory"));
  return buffer_;
}

Result<VkImage> ExternalMemory::createImage(VkImageCreateInfo info, const Source& source) {
  TRY(checkImageSupport(device_, info));
  TRY_ASSIGN(const VkExternalMemoryFeatureFlags features, externalImageFeatures(device_, info));
  REQUIRE(features & (source.imported ? VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT
                                      : VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT),
          "the driver cannot share a texture with this format, dimension, usage and sample count");

  const VkExternalMemoryImageCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, info.pNext, kOpaqueMemory};
  info.pNext = &external;
  VkImage image = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateImage(device_.handle, &info, nullptr, &image), "vkCreateImage"));
  image_ = image;

  const VkImageMemoryRequirementsInfo2 query{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, .image = image};
  VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
  VkMemoryRequirements2 answer{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};
  device_.fn.GetImageMemoryRequirements2(device_.handle, &query, &answer);
  VkMemoryRequirements needs = answer.memoryRequirements;
  isDedicated_ = dedicated.requiresDedicatedAllocation ||
                 (features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT) ||
                 (device_.workarounds.separate2DImages && !source.imported);

  // Clearing an image leaves its padding as it was, and an importer can map that as a buffer.
  const uint64_t wholeSize = roundUp(needs.size, kPageSize);
  if (!source.imported && !isDedicated_ && !buffersMustBeDedicated(device_) &&
      wholeSize <= device_.physical.limits.maxBufferSize) {
    TRY_ASSIGN(const VkMemoryRequirements ofBuffer, makeWholeBuffer(wholeSize));
    if (needs.memoryTypeBits & ofBuffer.memoryTypeBits) {
      needs.memoryTypeBits &= ofBuffer.memoryTypeBits;
      needs.size = ofBuffer.size;
    } else {
      device_.fn.DestroyBuffer(device_.handle, std::exchange(buffer_, VK_NULL_HANDLE), nullptr);
    }
  }
  TRY(allocate(needs, source));
  TRY(check(device_.fn.BindImageMemory(device_.handle, image, memory_, source.offset),
            "vkBindImageMemory"));
  if (buffer_) {
    TRY(check(device_.fn.BindBufferMemory(device_.handle, buffer_, memory_, 0),
              "vkBindBufferMemory"));
  }
  return image;
}

Result<VkMemoryRequirements> ExternalMemory::makeBuffer(uint64_t size,
                                                        VkExternalMemoryHandleTypeFlags type) {
  const VkExternalMemoryBufferCreateInfo external{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = type};
  VkBufferCreateInfo info = bufferInfo(size);
  info.pNext = &external;
  VkBuffer buffer = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateBuffer(device_.handle, &info, nullptr, &buffer), "vkCreateBuffer"));
  buffer_ = buffer;
  bufferSize_ = size;
  VkMemoryRequirements needs;
  device_.fn.GetBufferMemoryRequirements(device_.handle, buffer, &needs);
  return needs;
}

// A buffer that fills all the memory that it needs, though the driver may round its size up.
Result<VkMemoryRequirements> ExternalMemory::makeWholeBuffer(uint64_t size) {
  TRY_ASSIGN(const VkMemoryRequirements needs, makeBuffer(size, kOpaqueMemory));
  if (needs.size == size || needs.size > device_.physical.limits.maxBufferSize) return needs;
  device_.fn.DestroyBuffer(device_.handle, std::exchange(buffer_, VK_NULL_HANDLE), nullptr);
  return makeBuffer(needs.size, kOpaqueMemory);
}

Result<> ExternalMemory::allocate(const VkMemoryRequirements& needs, const Source& source) {
  if (source.host) return importHostMemory(needs, source);

  if (source.imported) {
    REQUIRE(source.imported->dedicated || !isDedicated_,
            "the driver imports this resource only from a dedicated allocation");
    isDedicated_ = source.imported->dedicated;
  }
  const VkMemoryDedicatedAllocateInfo dedicated{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
      .image = image_,
      .buffer = image_ ? VK_NULL_HANDLE : buffer_};
  const void* chain = isDedicated_ ? &dedicated : nullptr;
  type_ = chooseType(device_.physical.memory, needs.memoryTypeBits, MemoryUse::Device);
  if (source.imported) return importAllocation(needs, source, chain);

  countedSize_ = size_ = needs.size;
  const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, chain,
                                            kOpaqueMemory};
  return allocateWith(&exported);
}

Result<> ExternalMemory::importAllocation(const VkMemoryRequirements& needs, const Source& source,
                                          const void* chain) {
  const WGPUSkuaMemoryHandle& handle = *source.imported;
  REQUIRE(source.offset % needs.alignment == 0, "offset {} is no multiple of {}", source.offset,
          needs.alignment);
  REQUIRE(fitsIn(source.offset, needs.size, handle.size),
          "the resource needs {} bytes at offset {}, but the allocation's size is {}", needs.size,
          source.offset, handle.size);
  REQUIRE(!isDedicated_ || (source.offset == 0 && needs.size == handle.size),
          "the resource needs {} bytes at offset {}, but must fill its dedicated allocation of {}",
          needs.size, source.offset, handle.size);
  if (handle.memoryTypeIndex != WGPU_SKUA_MEMORY_TYPE_UNDEFINED) {
    type_ = handle.memoryTypeIndex;
    REQUIRE(type_ < VK_MAX_MEMORY_TYPES && (needs.memoryTypeBits >> type_ & 1),
            "memoryTypeIndex is {}, but the resource can lie only in the types {:#b}", type_,
            needs.memoryTypeBits);
  }
  countedSize_ = size_ = handle.size;
  return importDescriptor(handle.fd, DescriptorKind::Opaque, [&](int copy) -> Result<> {
    const VkImportMemoryFdInfoKHR imported{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, chain,
                                           kOpaqueMemory, copy};
    return allocateWith(&imported);
  });
}

Result<> ExternalMemory::importHostMemory(const VkMemoryRequirements& needs, const Source& source) {
  VkMemoryHostPointerPropertiesEXT allowed{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  TRY(check(device_.fn.GetMemoryHostPointerPropertiesEXT(device_.handle, kHostMemory, source.host,
                                                         &allowed),
            "vkGetMemoryHostPointerPropertiesEXT"));
  const PhysicalDevice& physical = device_.physical;
  const uint32_t types =
      allowed.memoryTypeBits & needs.memoryTypeBits & coherentTypes(physical.memory);
  REQUIRE(types != 0 && needs.size <= source.hostSize,
          "the driver cannot put a buffer in this host memory");
  type_ = chooseType(physical.memory, types, MemoryUse::Readback);
  size_ = source.hostSize;
  const VkImportMemoryHostPointerInfoEXT imported{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
      .handleType = kHostMemory,
      .pHostPointer = source.host};
  return allocateWith(&imported);
}

Result<> ExternalMemory::allocateWith(const void* chain) {
  TRY_ASSIGN(memory_,
             allocator_.allocateUnpooled(
                 {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, size_, type_}, countedSize_));
  return {};
}

Result<> ExternalMemory::exportTo(WGPUSkuaMemoryHandle& handle) const {
  const VkMemoryGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                  .memory = memory_,
                                  .handleType = kOpaqueMemory};
  int descriptor = -1;
  TRY(check(device_.fn.GetMemoryFdKHR(device_.handle, &info, &descriptor), "vkGetMemoryFdKHR"));
  handle = {.nextInChain = handle.nextInChain,
            .type = WGPUSkuaMemoryHandleType_OpaqueFD,
            .fd = descriptor,
            .size = size_,
            .memoryTypeIndex = type_,
            .dedicated = isDedicated_,
            .deviceUUID = deviceUuidOf(device_.physical),
            .driverUUID = driverUuidOf(device_.physical)};
  return {};
}

}  // namespace skua::vk
