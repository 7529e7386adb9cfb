// What lies behind a *shared* buffer or texture: memory that can be exported or was imported, the
// program's host memory, or a VkImage of the program's. The resource has the reference beside its
// Vulkan handle, and drops it when that is freed.

#pragma once

#include "device/resource.h"
#include "vulkan/external_memory.h"

namespace skua {

class SharedMemory final : public RefCounted {
 public:
  enum class Origin : uint8_t { Exportable, Imported, Host, WrappedImage };

  // These check what a descriptor with a valid chain says about sharing. The result is null if that
  // is nothing. It refers to the descriptor until a buffer or an image has been made.
  static Result<Ref<SharedMemory>> describe(Device& device, const WGPUBufferDescriptor& desc);
  static Result<Ref<SharedMemory>> describe(Device& device, const WGPUTextureDescriptor& desc);

  // For a creation that has failed: calls the dispose callback, if the chain has one.
  static void disposeRefused(const WGPUChainedStruct* chain) noexcept;

  // How many bytes lie from the start of a buffer to the end of its memory, if that is given.
  uint64_t availableSize() const { return availableSize_; }
  // What the memory budget is tested against, for a resource that would have `ownEstimate`.
  uint64_t estimate(uint64_t ownEstimate) const;

  // Whether the image is made with a list of view formats, if Skua's own would be as `usually`
  // says.
  bool listsFormats(bool usually) const { return imageUsage_ != 0 ? hasFormatList_ : usually; }

  // One of these is called, and again if it fails. The second gives `info` the image's real usage
  // and flags.
  Result<vk::BufferRange> makeBuffer(uint64_t size);
  Result<vk::Image> makeImage(VkImageCreateInfo& info);

  // The last step of a creation, which leaves the resource without access. If it succeeds, the
  // dispose callback is this object's to call.
  Result<> finishCreation(Resource& resource);

  Origin origin() const { return origin_; }
  // Whether access passes to and from VK_QUEUE_FAMILY_EXTERNAL.
  bool isExternal() const { return isExternal_; }

  // It waits until the memory is zeroed, so no guard may be held.
  Result<> exportTo(const Resource& resource, WGPUSkuaMemoryHandle& handle) const;

  // For a library that is built around this one, to know its own resources by.
  uint64_t embedderTag = 0;

 private:
  SharedMemory(Device& device, Origin origin) : device_(device), origin_(origin) {}
  ~SharedMemory() override;

  template <typename Descriptor>
  static Result<Ref<SharedMemory>> describeAllocation(Device& device, const Descriptor& desc);

  Device& device_;
  const Origin origin_;
  bool isExternal_ = false;
  bool ownsDisposal_ = false;
  vk::ExternalMemory::Source source_;
  uint64_t availableSize_ = UINT64_MAX;
  std::optional<vk::ExternalMemory> memory_;  // A wrapped image has none.
  VkImage wrappedImage_ = VK_NULL_HANDLE;
  // Those that the image has or must have. A usage of 0 leaves both to the texture.
  VkImageUsageFlags imageUsage_ = 0;
  VkImageCreateFlags imageFlags_ = 0;
  bool hasFormatList_ = false;
  Serial zeroingSerial_ = 0;
  WGPUSkuaDisposeCallbackInfo dispose_{};
};

}  // namespace skua
