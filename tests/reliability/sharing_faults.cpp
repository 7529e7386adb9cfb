#include "reliability/sharing_faults.h"

#include "sharing/descriptors.h"

namespace skua::test {
namespace {

constexpr uint32_t kWords[] = {0x11, 0x22};
constexpr WGPUExtent3D kTexel{1, 1, 1};
constexpr WGPUTexelCopyBufferLayout kLayout{0, 256, 1};

// It is static because a failed run may leave before the memory is disposed of.
alignas(65536) uint32_t hostWords[65536 / 4];

// One word goes through an imported buffer and one through an imported texture, into host memory.
class Sharing {
 public:
  Sharing(Witness& witness, const Connection& connection)
      : witness_(witness), connection_(connection), device_(connection.device) {}

  bool run() {
    const Buffer buffer = passBuffer();
    const Texture texture = passTexture();
    borrowHandles(buffer, texture);
    for (const auto& [feature, type] :
         {std::pair(WGPUFeatureName_SkuaSharedFenceSyncFD, WGPUSkuaSharedFenceType_SyncFD),
          std::pair(WGPUFeatureName_SkuaSharedFenceOpaqueFD, WGPUSkuaSharedFenceType_TimelineFD)}) {
      if (wgpuDeviceHasFeature(device_, feature)) passFence(type);
    }
    return copyToHost(buffer, texture) && hostWords[0] == kWords[0] && hostWords[1] == kWords[1];
  }

 private:
  Buffer passBuffer() {
    const Buffer buffer = exportableBuffer(device_, 4);
    const Exported handle(buffer);
    beginAccess(buffer);
    wgpuQueueWriteBuffer(connection_.queue, buffer, 0, &kWords[0], 4);
    endAccess(buffer);
    Buffer imported = importBuffer(device_, handle, 4);
    beginAccess(imported);
    return imported;
  }

  Texture passTexture() {
    const Texture texture = exportableTexture(device_, textureDescriptor(kTexel));
    const Exported handle(texture);
    beginAccess(texture);
    const WGPUTexelCopyTextureInfo destination{texture};
    wgpuQueueWriteTexture(connection_.queue, &destination, &kWords[1], 4, &kLayout, &kTexel);
    const bool hasEnded = endAccess(texture) == kSuccess;
    Texture imported = importTexture(device_, handle, textureDescriptor(kTexel));
    beginAccess(imported, {.discardContents = !hasEnded});
    return imported;
  }

  void borrowHandles(WGPUBuffer buffer, WGPUTexture texture) {
    WGPUSkuaVulkanDevice device{};
    WGPUSkuaVulkanBuffer range{};
    WGPUSkuaVulkanImage image{};
    borrows_[0] = wgpuDeviceSkuaBorrowVulkanDevice(device_, &device);
    borrows_[1] = wgpuBufferSkuaBorrowVulkanBuffer(buffer, &range);
    borrows_[2] = wgpuTextureSkuaBorrowVulkanImage(texture, &image);
    wgpuQueueSkuaUseVulkanQueue(
        connection_.queue, [](void*, void*, void*) {}, nullptr, nullptr);
    WGPUSkuaWrappedVulkanImage wrapped{
        {nullptr, WGPUSType_SkuaWrappedVulkanImage}, image.image, image.usage, image.flags};
    chainedTexture(device_, &wrapped.chain, textureDescriptor(kTexel));
  }

  // The queue waits only for what is sure to be signalled.
  void passFence(WGPUSkuaSharedFenceType type) const {
    const SharedFence fence = createFence(device_, type);
    int fd = -1;
    if (wgpuQueueSkuaSignalFence(connection_.queue, fence, 1) == kSuccess &&
        wgpuSkuaSharedFenceExportFD(fence, &fd) == kSuccess) {
      wgpuQueueSkuaWaitForFence(connection_.queue, importFence(device_, type, fd), 1);
    }
    if (fd >= 0) close(fd);
  }

  bool copyToHost(WGPUBuffer buffer, WGPUTexture texture) {
    hostWords[0] = hostWords[1] = 0;
    WGPUSkuaHostMemory memory{{nullptr, WGPUSType_SkuaHostMemory}, hostWords};
    const Buffer host = chainedBuffer(device_, &memory.chain, 8);
    const SharedFence fence = createFence(device_);
    const bool isOpen = wgpuSkuaSharedFenceSignal(fence, 1) == kSuccess;
    beginAccess(host, {.fence = isOpen ? fence.get() : nullptr, .value = 1});

    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, host, 0, 4);
    const WGPUTexelCopyTextureInfo source{texture};
    const WGPUTexelCopyBufferInfo destination{{4, 256, 1}, host};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &kTexel);
    const CommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    WGPUCommandBuffer list[] = {commands};
    wgpuQueueSubmit(connection_.queue, 1, list);

    Witness::Call& reached = witness_.newCall();
    reached.future =
        wgpuSkuaSharedFenceOnReached(fence, 2, reached.info<WGPUSkuaFenceReachedCallbackInfo>());
    return endAccess(host, {.fence = fence, .value = 2}) == kSuccess &&
           witness_.await(connection_.instance, reached);
  }

  Witness& witness_;
  const Connection& connection_;
  WGPUDevice device_;
  Borrow borrows_[3];
};

}  // namespace

bool share(Witness& witness, const Connection& connection) {
  return Sharing(witness, connection).run();
}

}  // namespace skua::test
