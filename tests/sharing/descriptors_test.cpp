// Memory and fences that are exported and imported as file descriptors, between two devices.

#include "sharing/descriptors.h"

#include <fcntl.h>

#include <filesystem>
#include <optional>

namespace skua::test {
namespace {

size_t openDescriptorCount() {
  const std::filesystem::directory_iterator all("/proc/self/fd");
  return static_cast<size_t>(std::distance(begin(all), end(all)));
}

// A second handle to the fence, for the device.
SharedFence imported(WGPUDevice device, WGPUSkuaSharedFenceType type, WGPUSkuaSharedFence fence) {
  int fd = -1;
  EXPECT_EQ(wgpuSkuaSharedFenceExportFD(fence, &fd), kSuccess);
  SharedFence copy = importFence(device, type, fd);
  if (fd >= 0) close(fd);
  return copy;
}

class Exports : public SharingTest {
 protected:
  void SetUp() override { NEED_FEATURE(SkuaSharedMemoryOpaqueFD); }

  // What another device finds in the whole allocation.
  Words seenByOther(const WGPUSkuaMemoryHandle& handle) const {
    const Buffer whole = importBuffer(other.device, handle, handle.size);
    beginAccess(whole);
    return other.read(whole);
  }

  const Gpu& other = shared(true);
  const ImportedImages importedImages;
};

TEST_F(Exports, TheHandleNamesTheAdapter) {
  WGPUSkuaSharingInfo sharing = WGPU_SKUA_SHARING_INFO_INIT;
  WGPUAdapterInfo info{&sharing.chain};
  ASSERT_EQ(wgpuAdapterGetInfo(adapter, &info), kSuccess);
  wgpuAdapterInfoFreeMembers(info);

  const Exported handle(exportableBuffer(device, 100));
  EXPECT_GE(handle.size, 100U);
  EXPECT_TRUE(fcntl(handle.fd, F_GETFD) != -1);
  EXPECT_FALSE(std::ranges::equal(sharing.deviceUUID.bytes, WGPUSkuaUUID{}.bytes));
  EXPECT_TRUE(std::ranges::equal(handle.deviceUUID.bytes, sharing.deviceUUID.bytes));
  EXPECT_TRUE(std::ranges::equal(handle.driverUUID.bytes, sharing.driverUUID.bytes));
}

// Stands for a driver that reuses memory. Lavapipe's is always fresh, and all of it can be mapped.
VkResult allocateDirty(VkDevice device, const VkMemoryAllocateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const VkResult result = DRIVER_ENTRY(vkAllocateMemory)(device, info, allocator, memory);
  const auto* first = static_cast<const VkBaseInStructure*>(info->pNext);
  void* bytes = nullptr;
  if (result == VK_SUCCESS && first &&
      first->sType == VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO &&
      DRIVER_ENTRY(vkMapMemory)(device, *memory, 0, VK_WHOLE_SIZE, 0, &bytes) == VK_SUCCESS) {
    std::memset(bytes, 0xAB, info->allocationSize);
  }
  return result;
}

class DirtyExports : public Exports {
 protected:
  DirtyExports() {
    if (!isNvidia()) dirty.emplace("vkAllocateMemory", allocateDirty);
  }

  std::optional<Replacement> dirty;
};

TEST_F(DirtyExports, AllOfABuffersAllocationIsZero) {
  const Exported handle(exportableBuffer(device, 10));
  EXPECT_EQ(seenByOther(handle), Words(handle.size / 4));
}

TEST_F(DirtyExports, AllOfATexturesAllocationIsZero) {
  WGPUTextureDescriptor desc = textureDescriptor({13, 7, 3});
  desc.mipLevelCount = 3;
  const Exported handle(exportableTexture(device, desc));
  if (handle.dedicated) GTEST_SKIP() << "only an image can import a dedicated allocation";
  EXPECT_EQ(seenByOther(handle), Words(handle.size / 4));
}

TEST_F(Exports, EveryLevelAndLayerOfATextureArrives) {
  WGPUTextureDescriptor desc =
      textureDescriptor({16, 8, 2}, kTarget | WGPUTextureUsage_TextureBinding);
  desc.mipLevelCount = 2;
  const Texture texture = exportableTexture(device, desc);
  const Words texels = sequence(8 * 4 * 2, 5);
  beginAccess(texture, {.discardContents = true});
  writeTexture(texture, texels.data(), {.mip = 1});
  endAccess(texture, {.layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL});
  waitForQueue();

  const Texture copy = importTexture(other.device, Exported(texture), desc);
  beginAccess(copy, {.layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL});
  EXPECT_EQ(as<uint32_t>(other.readTexture(copy, {.mip = 1})), texels);
  EXPECT_EQ(as<uint32_t>(other.readTexture(copy)), Words(16 * 8 * 2));
}

TEST_F(Exports, ABufferCanBeAPartOfAnAllocation) {
  const Buffer buffer = exportableBuffer(device, 8192);
  beginAccess(buffer);
  write(buffer, 0, sequence(2048));
  endAccess(buffer);
  waitForQueue();
  const Exported handle(buffer);
  if (handle.dedicated) GTEST_SKIP() << "a dedicated allocation is imported whole";

  const Buffer part = importBuffer(other.device, handle, 8, 4096);
  beginAccess(part);
  EXPECT_EQ(other.read(part), (Words{1024, 1025}));
  endAccess(part);
  beginAccess(part, {.discardContents = true});
  endAccess(part);
  other.waitForQueue();

  Words expected = sequence(2048);
  expected[1024] = expected[1025] = 0;
  beginAccess(buffer);
  EXPECT_EQ(read(buffer), expected);
}

TEST_F(Exports, AnImportOutlivesTheExporterAndItsDevice) {
  Buffer buffer = exportableBuffer(device, 16);
  beginAccess(buffer);
  write(buffer, 0, sequence(4, 1));
  endAccess(buffer);
  waitForQueue();
  const Buffer copy = importBuffer(other.device, Exported(buffer), 16);

  wgpuBufferDestroy(buffer);
  EXPECT_TRUE(memoryReturns(device));
  EXPECT_EQ(memoryOf(device).liveBytes, 0U);
  buffer.reset();
  releaseDevice();
  beginAccess(copy);
  EXPECT_EQ(other.read(copy), sequence(4, 1));
}

TEST_F(Exports, BothSidesCountInTheirBudgets) {
  const Exported handle(exportableBuffer(other.device, 4 * kMiB));
  wgpuDeviceSkuaSetMemoryBudget(device, 6 * kMiB);
  const Buffer own = exportableBuffer(device, 4 * kMiB);
  EXPECT_GE(memoryOf(device).liveBytes, 4 * kMiB);
  EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "budget", exportableBuffer(device, 4 * kMiB));
  EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "budget", importBuffer(device, handle, 4));

  wgpuBufferDestroy(own);
  const Buffer copy = importBuffer(device, handle, 4);
  EXPECT_EQ(memoryOf(device).liveBytes, handle.size);
}

TEST_F(Exports, NoFileDescriptorIsLeftOpenOrTakenAway) {
  const auto share = [&] {
    const Exported handle(exportableBuffer(device, 16));
    importBuffer(device, handle, 16);
    EXPECT_INVALID("the allocation has only", importBuffer(device, handle, handle.size + 4));
    EXPECT_NE(fcntl(handle.fd, F_GETFD), -1);
    waitForQueue();
    EXPECT_TRUE(memoryReturns(device));
  };
  share();  // The driver may open something once.
  const size_t before = openDescriptorCount();
  for (int i = 0; i < 5; ++i) share();
  EXPECT_TRUE(eventually([&] { return openDescriptorCount() <= before; }));
}

TEST_F(Exports, OnlyALiveExportableResourceIsExported) {
  EXPECT_INVALID("was not created with a WGPUSkuaExportableMemory", Exported{createBuffer(4)});
  const Buffer buffer = exportableBuffer(device, 4);
  EXPECT_INVALID("was not created with", Exported{importBuffer(device, Exported(buffer), 4)});
  EXPECT_INVALID("handle is null", wgpuBufferSkuaExportMemory(buffer, nullptr));
  wgpuBufferDestroy(buffer);
  EXPECT_INVALID("destroyed", EXPECT_EQ(Exported(buffer).fd, -1));
  EXPECT_INVALID("cannot be mapped", exportableBuffer(device, 4, kReadback));
  EXPECT_INVALID(
      "no contents to share",
      exportableTexture(device,
                        textureDescriptor({4, 4, 1}, WGPUTextureUsage_RenderAttachment |
                                                         WGPUTextureUsage_TransientAttachment)));
}

TEST_F(Exports, AHandleThatCannotBeRightIsRefused) {
  const Exported good(exportableBuffer(device, 4096));
  const auto importChanged = [&](auto change) {
    WGPUSkuaMemoryHandle handle = good;
    change(handle);
    importBuffer(device, handle, 4096);
  };
  EXPECT_INVALID("another GPU", importChanged([](auto& h) { h.deviceUUID.bytes[3] ^= 1; }));
  EXPECT_INVALID("another driver", importChanged([](auto& h) { h.driverUUID.bytes[3] ^= 1; }));
  EXPECT_INVALID("no open file descriptor", importChanged([](auto& h) { h.fd = -1; }));
  EXPECT_INVALID("memoryTypeIndex is 99", importChanged([](auto& h) { h.memoryTypeIndex = 99; }));
  EXPECT_INVALID("the allocation has only", importChanged([](auto& h) { h.size = 64; }));
  EXPECT_INVALID("offset is", importBuffer(device, good, 4, good.size));
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  EXPECT_INVALID("is a pipe", importChanged([&](auto& h) { h.fd = ends[0]; }));
  for (const int end : ends) EXPECT_EQ(close(end), 0);
}

TEST_F(Exports, AnImportedTextureKeepsToItsImagesUsage) {
  const Exported handle(exportableTexture(device, textureDescriptor({8, 8, 1}, kCopyable)));
  EXPECT_INVALID("needs the VkImageUsageFlags",
                 importTexture(device, handle, textureDescriptor({8, 8, 1}, kTarget)));
  EXPECT_INVALID("the resource needs",
                 importTexture(device, handle, textureDescriptor({2048, 2048, 1}, kCopyable)));
}

TEST_F(Exports, AnImportMakesTheSameImageWithOrWithoutViewFormats) {
  const WGPUTextureFormat srgb = WGPUTextureFormat_RGBA8UnormSrgb;
  WGPUTextureDescriptor desc = textureDescriptor({4, 4, 1});
  Exported plain(exportableTexture(device, desc));
  EXPECT_FALSE(plain.imageHasFormatList);
  plain.imageHasFormatList = true;
  EXPECT_INVALID("no sRGB twin", importTexture(device, plain, desc));

  desc.format = WGPUTextureFormat_RGBA8Unorm;
  desc.viewFormats = &srgb;
  desc.viewFormatCount = 1;
  const Exported listing(exportableTexture(device, desc));
  EXPECT_TRUE(listing.imageHasFormatList);
  desc.viewFormatCount = 0;
  static uint32_t listed = 0;
  const Replacement spy(
      "vkCreateImage", +[](VkDevice vulkan, const VkImageCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkImage* image) {
        const void* list = static_cast<const VkBaseInStructure*>(info->pNext)->pNext;
        listed = list ? static_cast<const VkImageFormatListCreateInfo*>(list)->viewFormatCount : 0;
        return DRIVER_ENTRY(vkCreateImage)(vulkan, info, allocator, image);
      });
  importTexture(device, listing, desc);
  EXPECT_EQ(listed, 2U);
}

TEST_F(Exports, AnImageThatIsNoCubeIsImportedAsAnArray) {
  const WGPUTextureDescriptor desc = textureDescriptor({4, 4, 6}, WGPUTextureUsage_TextureBinding);
  Exported handle(exportableTexture(device, desc));
  handle.imageFlags = 0;
  const Texture texture = importTexture(device, handle, desc);
  viewOf(texture);
  WGPUTextureViewDescriptor cube = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  cube.dimension = WGPUTextureViewDimension_Cube;
  EXPECT_INVALID("CUBE_COMPATIBLE", TextureView(wgpuTextureCreateView(texture, &cube)));
}

using WithoutFeatures = GpuTest;

TEST_F(WithoutFeatures, NothingIsExportedOrImported) {
  EXPECT_INVALID("SkuaSharedMemoryOpaqueFD", exportableBuffer(device, 4));
  EXPECT_INVALID("SkuaSharedMemoryOpaqueFD",
                 importTexture(device, {}, textureDescriptor({4, 4, 1})));
  EXPECT_INVALID("SkuaSharedFenceOpaqueFD",
                 createFence(device, WGPUSkuaSharedFenceType_TimelineFD));
  EXPECT_INVALID("SkuaSharedFenceSyncFD", importFence(device, WGPUSkuaSharedFenceType_SyncFD, -1));
  EXPECT_INVALID("type is Local", importFence(device, WGPUSkuaSharedFenceType_Local, 0));
}

// ---- Fences ----

using ExportedFences = SharingTest;

TEST_F(ExportedFences, AnotherDevicesSignalCompletesAFuture) {
  NEED_FEATURE(SkuaSharedFenceOpaqueFD);
  constexpr auto kType = WGPUSkuaSharedFenceType_TimelineFD;
  const Gpu& other = shared(true);
  const SharedFence fence = createFence(device, kType);
  const SharedFence theirs = imported(other.device, kType, fence);
  Outcome reached;
  wgpuSkuaSharedFenceOnReached(fence, 3, reached(kSpontaneous));
  leaveTimeForMistakes();
  EXPECT_FALSE(reached.fired());
  wgpuQueueSkuaSignalFence(other.queue, theirs, 3);
  ASSERT_TRUE(reached.arrives());
  EXPECT_EQ(wgpuSkuaSharedFenceGetValue(fence), 3U);
  int fd = -1;
  EXPECT_INVALID("was imported", wgpuSkuaSharedFenceExportFD(imported(device, kType, fence), &fd));
}

TEST_F(ExportedFences, ASyncFileExistsOnceItsSignalIsSubmitted) {
  NEED_FEATURE(SkuaSharedFenceSyncFD);
  constexpr auto kType = WGPUSkuaSharedFenceType_SyncFD;
  const SharedFence fence = createFence(device, kType);
  int fd = -1;
  EXPECT_INVALID("has not been asked to signal", wgpuSkuaSharedFenceExportFD(fence, &fd));
  EXPECT_INVALID("only this queue can signal", wgpuQueueSkuaWaitForFence(queue, fence, 1));
  EXPECT_INVALID("only ever reaches 1", wgpuQueueSkuaSignalFence(queue, fence, 2));
  EXPECT_INVALID("only a queue can signal", wgpuSkuaSharedFenceSignal(fence, 1));
  wgpuQueueSkuaSignalFence(queue, fence, 1);
  EXPECT_INVALID("signalled once", wgpuQueueSkuaSignalFence(queue, fence, 1));

  for (int i = 0; i < 2; ++i) {
    const SharedFence copy = imported(device, kType, fence);
    Outcome reached;
    wait(wgpuSkuaSharedFenceOnReached(copy, 1, reached(kWaitAnyOnly)));
    EXPECT_EQ(reached.status, WGPUSkuaFenceReachedStatus_Success);
    EXPECT_EQ(wgpuQueueSkuaWaitForFence(queue, copy, 1), kSuccess);
    EXPECT_INVALID("its exporter's to signal", wgpuQueueSkuaSignalFence(queue, copy, 1));
  }
  EXPECT_EQ(wgpuSkuaSharedFenceGetValue(importFence(device, kType, -1)), 1U);
  const Exported memory(exportableBuffer(device, 4));
  EXPECT_INVALID("is no sync file", importFence(device, kType, memory.fd));
}

}  // namespace
}  // namespace skua::test
