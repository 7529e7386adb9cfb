// Calls that share memory, hand resources over, use fences and borrow Vulkan's handles.
//
// Nothing that only the program can vouch for is made up: a pointer, a VkImage, the size of an
// allocation, or the layout that an image is in. Nor is a wait left without its signal.

#include <unistd.h>

#include <cstdlib>

#include "world.h"

namespace skua::fuzz {
namespace {

constexpr uint64_t kHostBytes = 65536;

// ---- Memory ----

// Puts a shared buffer in a place, so that the other calls use it.
void shareBuffer(World& w, Input& in) {
  const size_t role = in.below(kReadable);
  WGPUBuffer old = w.buffers[role];
  WGPUBufferDescriptor desc{nullptr, in.label(), in.flags(old ? wgpuBufferGetUsage(old) : 0),
                            in.u64(16384), in.flag(false)};
  desc.size = desc.mappedAtCreation ? desc.size % kHostBytes : desc.size;
  WGPUSkuaExportableMemory exportable{
      {nullptr, WGPUSType_SkuaExportableMemory},
      in.value(WGPUSkuaMemoryHandleType_OpaqueFD, WGPUSkuaMemoryHandleType_OpaqueFD)};
  WGPUSkuaHostMemory host = WGPU_SKUA_HOST_MEMORY_INIT;
  if (in.flip()) {
    desc.nextInChain = &exportable.chain;
  } else {
    auto* memory = static_cast<uint8_t*>(std::aligned_alloc(kHostBytes, kHostBytes));
    host.pointer = in.pointer(memory + (in.flag(false) ? 4 : 0));
    host.disposeCallbackInfo = {nullptr, [](void* own, void*) { std::free(own); }, memory};
    desc.nextInChain = &host.chain;
    desc.size = std::min(desc.size, kHostBytes);
  }
  WGPUDevice device = w.device(in);
  w.buffers[role] = wgpuDeviceCreateBuffer(device, &desc);
  if (in.flag(true)) wgpuBufferSkuaBeginAccess(w.buffers[role], nullptr);
}

WGPUTextureDescriptor descriptorOf(WGPUTexture texture) {
  return {.usage = wgpuTextureGetUsage(texture),
          .dimension = wgpuTextureGetDimension(texture),
          .size = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture),
                   wgpuTextureGetDepthOrArrayLayers(texture)},
          .format = wgpuTextureGetFormat(texture),
          .mipLevelCount = wgpuTextureGetMipLevelCount(texture),
          .sampleCount = wgpuTextureGetSampleCount(texture)};
}

void shareTexture(World& w, Input& in) {
  Texture& texture = w.textures.any(in);
  WGPUSkuaExportableMemory exportable = WGPU_SKUA_EXPORTABLE_MEMORY_INIT;
  WGPUTextureDescriptor desc = descriptorOf(texture);
  desc.nextInChain = &exportable.chain;
  desc.usage = in.flags(desc.usage);
  texture = wgpuDeviceCreateTexture(w.device(in), &desc);
  if (in.flag(true)) wgpuTextureSkuaBeginAccess(texture, nullptr);
}

// What an importer may get wrong and Skua can check.
WGPUSkuaImportedMemory importOf(WGPUSkuaMemoryHandle& handle, Input& in) {
  handle.nextInChain = in.chain();
  handle.deviceUUID.bytes[0] ^= in.flag(false);
  handle.memoryTypeIndex =
      in.flag(false) ? WGPU_SKUA_MEMORY_TYPE_UNDEFINED : handle.memoryTypeIndex;
  return {{nullptr, WGPUSType_SkuaImportedMemory}, in.pointer(&handle), in.u64(0)};
}

void exportAndImportBuffer(World& w, Input& in) {
  if (in.flip()) shareBuffer(w, in);
  Buffer& buffer = w.buffers.any(in);
  WGPUSkuaMemoryHandle handle{in.chain()};
  if (wgpuBufferSkuaExportMemory(buffer, in.pointer(&handle)) != WGPUStatus_Success) return;
  WGPUSkuaImportedMemory imported = importOf(handle, in);
  const WGPUBufferDescriptor desc{&imported.chain, in.label(), in.flags(wgpuBufferGetUsage(buffer)),
                                  in.u64(wgpuBufferGetSize(buffer))};
  buffer = wgpuDeviceCreateBuffer(w.device(in), &desc);
  if (close(handle.fd) != 0) fail("an import has closed the program's file descriptor");
  const WGPUSkuaBeginAccessDescriptor begin{.discardContents = in.flip()};
  wgpuBufferSkuaBeginAccess(buffer, &begin);
}

void exportAndImportTexture(World& w, Input& in) {
  if (in.flip()) shareTexture(w, in);
  Texture& texture = w.textures.any(in);
  WGPUSkuaMemoryHandle handle{in.chain()};
  if (wgpuTextureSkuaExportMemory(texture, in.pointer(&handle)) != WGPUStatus_Success) return;
  handle.imageUsage = in.u32(handle.imageUsage);
  handle.imageFlags = in.u32(handle.imageFlags);
  WGPUSkuaImportedMemory imported = importOf(handle, in);
  WGPUTextureDescriptor desc = descriptorOf(texture);
  desc.nextInChain = &imported.chain;
  desc.usage = in.flags(desc.usage);
  desc.size.width = in.u32(desc.size.width);
  texture = wgpuDeviceCreateTexture(w.device(in), &desc);
  if (close(handle.fd) != 0) fail("an import has closed the program's file descriptor");
  const WGPUSkuaBeginAccessDescriptor begin{.discardContents = true};
  wgpuTextureSkuaBeginAccess(texture, &begin);
}

// ---- Access ----

uint64_t nextValue(World& w, Input& in) { return in.u64(++w.lastFenceValue); }

// Access comes back at once, or with the next such call, or never.
void handOverBuffer(World& w, Input& in) {
  WGPUBuffer buffer = w.buffers.any(in);
  const WGPUSkuaEndAccessDescriptor end{in.chain(), w.fences.any(in), nextValue(w, in), in.u32(0)};
  const bool isSignalled = wgpuBufferSkuaEndAccess(buffer, &end) == WGPUStatus_Success;
  const WGPUSkuaBeginAccessDescriptor begin{in.chain(), isSignalled ? end.fence : nullptr,
                                            end.value, in.flip(), in.u32(0)};
  if (in.flag(true)) wgpuBufferSkuaBeginAccess(buffer, in.pointer(&begin));
}

void handOverTexture(World& w, Input& in) {
  WGPUTexture texture = w.textures.any(in);
  const WGPUSkuaEndAccessDescriptor end{in.chain(), w.fences.any(in), nextValue(w, in),
                                        in.u32(in.below(8))};
  const bool hasEnded = wgpuTextureSkuaEndAccess(texture, &end) == WGPUStatus_Success;
  const WGPUSkuaBeginAccessDescriptor begin{in.chain(), hasEnded ? end.fence : nullptr, end.value,
                                            !hasEnded || in.flip(), end.layout};
  if (in.flag(true)) wgpuTextureSkuaBeginAccess(texture, &begin);
}

// ---- Fences ----

void createFence(World& w, Input& in) {
  const WGPUSkuaSharedFenceDescriptor desc{
      nullptr, in.label(), in.value(WGPUSkuaSharedFenceType_Local, WGPUSkuaSharedFenceType_SyncFD)};
  WGPUDevice device = w.device(in);
  w.fences.any(in) = wgpuDeviceSkuaCreateSharedFence(device, in.pointer(&desc));
}

void useFence(World& w, Input& in) {
  if (in.flip()) createFence(w, in);
  WGPUSkuaSharedFence fence = w.fences.any(in);
  const uint64_t value = in.flip() ? 1 : nextValue(w, in);
  const WGPUStatus signalled = in.flip() ? wgpuSkuaSharedFenceSignal(fence, value)
                                         : wgpuQueueSkuaSignalFence(w.queue(in), fence, value);
  const uint64_t sure =
      signalled == WGPUStatus_Success ? value : wgpuSkuaSharedFenceGetValue(fence);
  wgpuQueueSkuaWaitForFence(w.queue(in), fence, sure);
  w.startFuture<WGPUSkuaFenceReachedCallbackInfo>(
      in, [&](const auto& info) { return wgpuSkuaSharedFenceOnReached(fence, sure, info); });
  wgpuSkuaSharedFenceSetLabel(fence, in.label());
  wgpuSkuaSharedFenceGetVulkanSemaphore(fence);
  int fd = -1;
  wgpuSkuaSharedFenceExportFD(fence, in.pointer(&fd));
  if (fd >= 0) close(fd);
}

// ---- Vulkan's handles ----

void borrow(World& w, Input& in) {
  WGPUSkuaVulkanDevice device{in.chain()};
  WGPUSkuaVulkanBuffer buffer{in.chain()};
  WGPUSkuaVulkanImage image{in.chain()};
  Borrow& place = w.borrows.any(in);
  switch (in.below(4)) {
    case 0: place = wgpuDeviceSkuaBorrowVulkanDevice(w.device(in), in.pointer(&device)); break;
    case 1: place = wgpuBufferSkuaBorrowVulkanBuffer(w.buffers.any(in), in.pointer(&buffer)); break;
    case 2: place = wgpuTextureSkuaBorrowVulkanImage(w.textures.any(in), in.pointer(&image)); break;
    default:
      wgpuQueueSkuaUseVulkanQueue(
          w.queue(in), [](void*, void*, void*) {}, nullptr, nullptr);
  }
}

std::vector<Borrow> wrappedImages;
std::atomic<size_t> disposedCount{0};

// A texture of Skua's stands in for the program's, and nothing else uses it.
void wrapImage(World& w, Input& in) {
  Texture& texture = w.textures.any(in);
  WGPUTextureDescriptor desc = descriptorOf(texture);
  WGPUSkuaVulkanImage image = WGPU_SKUA_VULKAN_IMAGE_INIT;
  const Texture owner = wgpuDeviceCreateTexture(w.devices[0], &desc);
  wrappedImages.emplace_back(wgpuTextureSkuaBorrowVulkanImage(owner, &image));
  WGPUSkuaWrappedVulkanImage wrapped{{nullptr, WGPUSType_SkuaWrappedVulkanImage},
                                     image.image,
                                     image.usage & in.u32(UINT32_MAX),
                                     image.flags};
  wrapped.disposeCallbackInfo.callback = [](void*, void*) { ++disposedCount; };
  desc.nextInChain = &wrapped.chain;
  desc.usage = in.flags(desc.usage);
  texture = wgpuDeviceCreateTexture(w.devices[0], &desc);
  const WGPUSkuaBeginAccessDescriptor begin{.discardContents = true};
  wgpuTextureSkuaBeginAccess(texture, &begin);
}

}  // namespace

void freeWrappedImages() {
  if (!eventually([] { return disposedCount == wrappedImages.size(); })) {
    fail("a wrapped image has not been disposed of exactly once");
  }
  wrappedImages.clear();
  disposedCount = 0;
}

std::span<const Call> sharingCalls() {
  static constexpr Call kCalls[] = {shareBuffer,
                                    shareTexture,
                                    exportAndImportBuffer,
                                    exportAndImportTexture,
                                    handOverBuffer,
                                    handOverTexture,
                                    useFence,
                                    borrow,
                                    wrapImage};
  return kCalls;
}

}  // namespace skua::fuzz
