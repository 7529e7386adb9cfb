#include "resources/buffer.h"

#include "base/undo.h"
#include "device/device.h"
#include "device/requirements.h"
#include "sync/parallel_copy.h"

namespace skua {
namespace {

constexpr WGPUBufferUsage kFetched = WGPUBufferUsage_Vertex | WGPUBufferUsage_Index;
constexpr WGPUBufferUsage kBound = WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage;

// A program may read what it has mapped for writing, and uncached memory is very slow to read.
vk::MemoryUse memoryUse(WGPUBufferUsage usage) {
  const bool isMappable = usage & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite);
  return isMappable ? vk::MemoryUse::Readback : vk::MemoryUse::Device;
}

}  // namespace

// WebGPU, "Buffer Creation".
Result<> Buffer::validate(const Device& device, const WGPUBufferDescriptor& desc) {
  const auto allowsOnly = [&](WGPUBufferUsage map, WGPUBufferUsage copy,
                              WGPUFeatureName lifting) -> Result<> {
    REQUIRE(!(desc.usage & map) || !(desc.usage & ~(map | copy)) || device.has(lifting),
            "usage is {}, but {} goes only with {} without {}", bufferUsageText(desc.usage),
            bufferUsageText(map), bufferUsageText(copy), (NamedFeature{device, lifting}));
    return {};
  };
  TRY(validateChain(desc));
  REQUIRE(!desc.mappedAtCreation || desc.size % 4 == 0,
          "size {} must be a multiple of 4 when mappedAtCreation is set", desc.size);
  REQUIRE(desc.usage != 0, "usage is empty");
  REQUIRE(!(desc.usage & ~kAllBufferUsage), "usage {:#x} has unknown bits{}", desc.usage,
          bracketedIfKnown(foreignName("BufferUsage", desc.usage & ~kAllBufferUsage)));
  TRY(allowsOnly(WGPUBufferUsage_MapRead, WGPUBufferUsage_CopyDst,
                 WGPUFeatureName_SkuaExtendedMapUsages));
  TRY(allowsOnly(WGPUBufferUsage_MapWrite, WGPUBufferUsage_CopySrc,
                 WGPUFeatureName_SkuaExtendedMapWriteUsages));
  REQUIRE(desc.size <= device.limits().maxBufferSize, "size {} exceeds {}", desc.size,
          NamedLimit(device, &WGPULimits::maxBufferSize));
  return {};
}

Result<Ref<Buffer>> Buffer::create(Device& device, const WGPUBufferDescriptor& desc) {
  TRY(validate(device, desc));
  TRY_ASSIGN(const Ref<SharedMemory> shared, SharedMemory::describe(device, desc));
  auto buffer = makeRef<Buffer>(device, desc);
  if (shared) {
    TRY(buffer->acquire(shared->estimate(desc.size),
                        [&](vk::Heaps) { return buffer->placeIn(*shared); }));
    TRY(shared->finishCreation(*buffer));
    return buffer;
  }
  buffer->hasMirror_ = (desc.usage & WGPUBufferUsage_MapRead) &&
                       !(desc.usage & WGPUBufferUsage_MapWrite) &&
                       device.adapter().instance().lendsMappingsOf(desc.size);
  TRY(buffer->acquire(buffer->hasMirror_ ? 2 * desc.size : desc.size, [&](vk::Heaps heaps) {
    return buffer->allocate(desc.mappedAtCreation, heaps);
  }));
  return buffer;
}

Ref<Buffer> Buffer::createInvalid(std::string_view reason, Device& device,
                                  const WGPUBufferDescriptor& desc) {
  auto buffer = makeInvalid<Buffer>(reason, device, desc);
  if (desc.mappedAtCreation) {
    const Ref<Staging> staging = Staging::createOnHost(desc.size);
    if (!staging) {
      return nullptr;
    }
    *buffer->mapping_ = Mapping::atCreation(desc.size, staging->data(), staging);
    buffer->enlist();
  }
  return buffer;
}

Buffer::Buffer(Device& device, const WGPUBufferDescriptor& desc)
    : Resource(device, WGPUSkuaObjectType_Buffer, desc.label),
      size_(desc.size),
      usage_(desc.usage),
      mapping_(isMappable() || desc.mappedAtCreation ? std::make_unique<Mapping>() : nullptr) {}

Buffer::~Buffer() { freeNow(); }

// WebGPU lets an empty vertex or index range start at the very end. Vulkan wants a byte there.
void Buffer::choosePadding(uint64_t availableSize) {
  if (usage_ & kFetched) {
    const uint64_t most = std::min(availableSize, device().adapter().limits().maxBufferSize);
    padding_ = static_cast<uint8_t>(std::min<uint64_t>(4, most - size_));
  }
}

Result<vk::Allocation> Buffer::placeIn(SharedMemory& shared) {
  choosePadding(shared.availableSize());
  TRY_ASSIGN(const vk::BufferRange range, shared.makeBuffer(paddedSize()));
  isInHostMemory_ = shared.origin() == SharedMemory::Origin::Host;
  shared_ = &shared;
  raw_.emplace(range);
  return range.allocation;
}

Result<vk::Allocation> Buffer::allocate(bool mappedAtCreation, vk::Heaps heaps) {
  // Buffers share the VkBuffer of their block of memory where they can. One needs its own if only
  // the end of a VkBuffer bounds what the GPU reads (Vulkan, "Robust Buffer Access 2"), or if a
  // tool is to show its label.
  const vk::Device& vulkan = device().vulkan();
  const bool needsOwn =
      ((usage_ & (kBound | kFetched)) && !vulkan.physical.capabilities.robustBufferAccess2) ||
      ((usage_ & kFetched) && vulkan.workarounds.separateFetchedBuffers) ||
      (vulkan.wantsLabels && !label().empty());
  const auto sharing = needsOwn ? vk::Sharing::OwnBuffer : vk::Sharing::Shared;
  choosePadding(UINT64_MAX);
  const bool lends = mapping_ && device().adapter().instance().lendsMappingsOf(size_);
  const vk::MemoryUse use = hasMirror_ ? vk::MemoryUse::Device : memoryUse(usage_);
  TRY_ASSIGN(const vk::BufferRange range,
             device().allocator().createBuffer(paddedSize(), use, sharing, heaps));
  Undo giveBack([&] { device().free(range); });

  vk::Allocation counted = range.allocation;
  Ref<Staging> lendable;
  if (hasMirror_) {
    TRY_ASSIGN(lendable, Staging::create(device(), size_, vk::MemoryUse::Readback));
    counted.size += lendable->range().allocation.size;
  } else if (lends && range.mapped) {
    lendable = Staging::adopt(device(), range);
    giveBack.dismiss();
  }

  if (mappedAtCreation && range.mapped && !hasMirror_) {
    ParallelCopy::run(device().workers(), range.mapped, Rows::zeros(range.size));
    *mapping_ = Mapping::atCreation(size_, range.mapped, nullptr);
  } else if (mappedAtCreation) {
    TRY_ASSIGN(const Ref<Staging> staging, Staging::create(device(), range.size));
    ParallelCopy::run(device().workers(), staging->data(), Rows::zeros(range.size));
    *mapping_ = Mapping::atCreation(size_, staging->data(), staging);
  }
  giveBack.dismiss();
  lendable_ = std::move(lendable);
  raw_.emplace(range);
  return counted;
}

void Buffer::freeHandles() noexcept {
  raw_.dispose([&](const vk::BufferRange& range) {
    if (!shared_ && (!lendable_ || hasMirror_)) {
      device().free(range);
    }
    lendable_ = nullptr;
    shared_ = nullptr;
  });
}

Object::VulkanObject Buffer::vulkanObject(const SnatchGuard& guard) const {
  const vk::BufferRange* range = raw(guard);
  return {VK_OBJECT_TYPE_BUFFER, range && range->ownsBuffer ? range->buffer : nullptr};
}

void Buffer::onDestroy() noexcept {
  device().snatchLock().raiseBufferEpoch();
  if (mapping_ && !isAlwaysReady()) {
    unmapForDestroy(*this);
  }
}

Result<> validateIndirect(const Device& device, const Buffer* buffer, uint64_t offset,
                          uint64_t size) {
  TRY(validateUse(device, buffer, "indirectBuffer", WGPUBufferUsage_Indirect));
  REQUIRE(offset % 4 == 0, "indirectOffset {} is no multiple of 4", offset);
  return validateRange(*buffer, offset, size);
}

Error missingUsage(const Buffer& buffer, WGPUBufferUsage usage) {
  return makeError(ErrorKind::Validation, "{} needs the usage {}, but has only {}", buffer,
                   bufferUsageText(usage), bufferUsageText(buffer.usage()));
}

}  // namespace skua
