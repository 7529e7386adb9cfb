#include "resources/shared_memory.h"

#include <algorithm>

#include "base/math.h"
#include "device/device.h"
#include "device/requirements.h"

namespace skua {
namespace {

// What an imported image may have. The other bits need structs or features that Skua's images lack.
constexpr VkImageUsageFlags kImportableUsage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
    VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
    VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
constexpr VkImageCreateFlags kImportableFlags =
    VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
    VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
    VK_IMAGE_CREATE_ALIAS_BIT;

bool isZeroOr(const WGPUSkuaUUID& given, const WGPUSkuaUUID& own) {
  return std::ranges::equal(given.bytes, own.bytes) ||
         std::ranges::equal(given.bytes, WGPUSkuaUUID{}.bytes);
}

Result<> validateHandle(const Device& device, const WGPUSkuaMemoryHandle* handle) {
  REQUIRE(handle, "WGPUSkuaImportedMemory.handle is null");
  TRY(validateChain(*handle));
  REQUIRE_KNOWN(handle->type);
  const vk::PhysicalDevice& physical = device.vulkan().physical;
  REQUIRE(isZeroOr(handle->deviceUUID, vk::deviceUuidOf(physical)),
          "the memory is of another GPU than {}: its deviceUUID differs", physical.name);
  REQUIRE(isZeroOr(handle->driverUUID, vk::driverUuidOf(physical)),
          "the memory is of another driver than {}: its driverUUID differs",
          physical.description());
  REQUIRE(!(handle->imageUsage & ~kImportableUsage) && !(handle->imageFlags & ~kImportableFlags),
          "imageUsage has the bits {:#x} and imageFlags {:#x}, with which no image can be imported",
          handle->imageUsage & ~kImportableUsage, handle->imageFlags & ~kImportableFlags);
  return {};
}

// What Vulkan asks of these flags, which a program's own may not keep to.
Result<> validateFlags(const VkImageCreateInfo& info) {
  const bool isCube = info.imageType == VK_IMAGE_TYPE_2D && info.arrayLayers >= 6 &&
                      info.extent.width == info.extent.height;
  REQUIRE(isCube || !(info.flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT),
          "the image's flags have CUBE_COMPATIBLE, but the texture is no cube");
  REQUIRE(
      info.imageType == VK_IMAGE_TYPE_3D || !(info.flags & VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT),
      "the image's flags have 2D_ARRAY_COMPATIBLE, but the texture is not 3D");
  REQUIRE(!info.pNext || (info.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT),
          "the image has a list of formats, but its flags lack MUTABLE_FORMAT");
  return {};
}

}  // namespace

// ---- Creation ----

template <typename Descriptor>
Result<Ref<SharedMemory>> SharedMemory::describeAllocation(Device& device, const Descriptor& desc) {
  const auto* exportable = findInChain<WGPUSkuaExportableMemory>(desc);
  const auto* imported = findInChain<WGPUSkuaImportedMemory>(desc);
  if (!exportable && !imported) {
    return Ref<SharedMemory>();
  }
  REQUIRE(!exportable || !imported,
          "the chain says that the memory is both exportable and imported");
  REQUIRE_FEATURE(device, true, SkuaSharedMemoryOpaqueFD, "exportable and imported memory need");
  auto shared = Ref<SharedMemory>::adopt(
      new SharedMemory(device, imported ? Origin::Imported : Origin::Exportable));
  shared->isExternal_ = true;
  if (exportable) {
    REQUIRE_KNOWN(exportable->type);
    return shared;
  }
  TRY(validateHandle(device, imported->handle));
  const WGPUSkuaMemoryHandle& handle = *imported->handle;
  REQUIRE(imported->offset < handle.size, "offset is {}, but the allocation's size is {}",
          imported->offset, handle.size);
  shared->source_ = {.imported = &handle, .offset = imported->offset};
  shared->availableSize_ = (handle.size - imported->offset) / 4 * 4;
  shared->imageUsage_ = handle.imageUsage;
  shared->imageFlags_ = handle.imageFlags;
  shared->hasFormatList_ = handle.imageHasFormatList;
  return shared;
}

Result<Ref<SharedMemory>> SharedMemory::describe(Device& device, const WGPUBufferDescriptor& desc) {
  TRY_ASSIGN(Ref<SharedMemory> shared, describeAllocation(device, desc));
  const auto* host = findInChain<WGPUSkuaHostMemory>(desc);
  REQUIRE(!(shared || host) || !desc.mappedAtCreation,
          "a shared buffer cannot be mapped at creation");
  if (!host) {
    constexpr WGPUBufferUsage kMapped = WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite;
    REQUIRE(!shared || !(desc.usage & kMapped), "usage is {}, but a shared buffer cannot be mapped",
            bufferUsageText(desc.usage));
    REQUIRE(!shared || std::max<uint64_t>(desc.size, 1) <= shared->availableSize_,
            "size is {}, but the allocation has only {} bytes for the buffer", desc.size,
            shared->availableSize_);
    return shared;
  }

  REQUIRE(!shared, "host memory can be neither exportable nor imported");
  REQUIRE_FEATURE(device, true, SkuaHostMemory, "a buffer in host memory needs");
  TRY(validateChain(host->disposeCallbackInfo));
  const uint64_t alignment = vk::hostMemoryAlignmentOf(device.vulkan().physical);
  const auto address = reinterpret_cast<uintptr_t>(host->pointer);
  REQUIRE(address != 0 && address % alignment == 0,
          "pointer is {:#x}, but host memory must start at a multiple of {} that is not null",
          address, alignment);
  REQUIRE(desc.size != 0 && desc.size % 4 == 0,
          "size is {}, but host memory needs a multiple of 4 that is not zero", desc.size);
  shared = Ref<SharedMemory>::adopt(new SharedMemory(device, Origin::Host));
  shared->source_ = {.host = host->pointer, .hostSize = roundUp(desc.size, alignment)};
  shared->availableSize_ = shared->source_.hostSize;
  shared->dispose_ = host->disposeCallbackInfo;
  return shared;
}

Result<Ref<SharedMemory>> SharedMemory::describe(Device& device,
                                                 const WGPUTextureDescriptor& desc) {
  TRY_ASSIGN(Ref<SharedMemory> shared, describeAllocation(device, desc));
  const auto* wrapped = findInChain<WGPUSkuaWrappedVulkanImage>(desc);
  REQUIRE(!(shared || wrapped) || !(desc.usage & WGPUTextureUsage_TransientAttachment),
          "a transient texture has no contents to share");
  if (!wrapped) {
    return shared;
  }

  REQUIRE(!shared, "a wrapped image can be neither exportable nor imported");
  REQUIRE(wrapped->image != 0, "WGPUSkuaWrappedVulkanImage.image is null");
  REQUIRE(wrapped->usage != 0, "WGPUSkuaWrappedVulkanImage.usage is empty");
  TRY(validateChain(wrapped->disposeCallbackInfo));
  shared = Ref<SharedMemory>::adopt(new SharedMemory(device, Origin::WrappedImage));
  shared->isExternal_ = wrapped->external;
  shared->wrappedImage_ = std::bit_cast<VkImage>(wrapped->image);
  shared->imageUsage_ = wrapped->usage;
  shared->imageFlags_ = wrapped->flags;
  shared->dispose_ = wrapped->disposeCallbackInfo;
  return shared;
}

uint64_t SharedMemory::estimate(uint64_t ownEstimate) const {
  return origin_ == Origin::Exportable ? ownEstimate
         : source_.imported            ? source_.imported->size
                                       : 0;
}

Result<vk::BufferRange> SharedMemory::makeBuffer(uint64_t size) {
  const uint64_t reach = device_.vulkan().physical.robustAccessAlignment;
  size = std::min(roundUp(std::max<uint64_t>(size, 1), reach), availableSize_);
  memory_.emplace(device_.vulkan(), device_.allocator());
  TRY_ASSIGN(VkBuffer buffer, memory_->createBuffer(size, source_));
  return vk::BufferRange{.buffer = buffer,
                         .size = size,
                         .allocation = {.size = memory_->countedSize()},
                         .ownsBuffer = true};
}

Result<vk::Image> SharedMemory::makeImage(VkImageCreateInfo& info) {
  if (imageUsage_ != 0) {
    info.flags &= ~VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;  // Only a cube view needs it.
    REQUIRE(!(info.usage & ~imageUsage_),
            "the texture needs the VkImageUsageFlags {:#x}, but the image has {:#x}; every texture "
            "needs TRANSFER_DST, in order to be cleared",
            info.usage, imageUsage_);
    REQUIRE(!(info.flags & ~imageFlags_),
            "the texture needs the VkImageCreateFlags {:#x}, but the image has {:#x}", info.flags,
            imageFlags_);
    info.usage = imageUsage_;
    info.flags = imageFlags_;
    TRY(validateFlags(info));
  }
  if (wrappedImage_) {
    return vk::Image{wrappedImage_};
  }
  memory_.emplace(device_.vulkan(), device_.allocator());
  TRY_ASSIGN(VkImage image, memory_->createImage(info, source_));
  return vk::Image{image, {.size = memory_->countedSize()}};
}

Result<> SharedMemory::finishCreation(Resource& resource) {
  source_ = {};
  if (origin_ == Origin::Exportable) {
    TRY_ASSIGN(zeroingSerial_, device_.queue().zeroAndEndAccess(resource, memory_->wholeBuffer()));
  } else {
    resource.setAccess(false);
  }
  ownsDisposal_ = true;
  return {};
}

// ---- Afterwards ----

Result<> SharedMemory::exportTo(const Resource& resource, WGPUSkuaMemoryHandle& handle) const {
  Timeline& timeline = device_.timeline();
  if (timeline.completed() < zeroingSerial_) {
    const trace::Span span(trace::Category::Wait, "wait for exported memory");
    TRY_WITHIN(device_.queue().awaitFences(zeroingSerial_), "{} is not zeroed yet", resource);
    while (timeline.completed() < zeroingSerial_ && !device_.isLost()) {
      timeline.waitFor(zeroingSerial_, 50 * kMillisecond);
    }
  }
  REQUIRE(!device_.isLost(), "the device is lost");
  return memory_->exportTo(handle);
}

SharedMemory::~SharedMemory() {
  memory_.reset();
  if (ownsDisposal_) {
    Callback(dispose_).callInPlace();
  }
}

void SharedMemory::disposeRefused(const WGPUChainedStruct* chain) noexcept {
  const auto* host = findInUncheckedChain<WGPUSkuaHostMemory>(chain);
  const auto* wrapped = findInUncheckedChain<WGPUSkuaWrappedVulkanImage>(chain);
  if (host || wrapped) {
    Callback(host ? host->disposeCallbackInfo : wrapped->disposeCallbackInfo).callInPlace();
  }
}

}  // namespace skua
