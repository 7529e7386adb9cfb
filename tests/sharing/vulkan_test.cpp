// A program with Vulkan code of its own, which borrows Skua's handles and lends it an image.

#include <bit>

#include "sharing/sharing.h"

// The entry of this name, as a program would load it.
#define VK(name)                                                              \
  reinterpret_cast<PFN_vk##name>(reinterpret_cast<PFN_vkGetInstanceProcAddr>( \
      handles.getInstanceProcAddr)(static_cast<VkInstance>(handles.instance), "vk" #name))

namespace skua::test {
namespace {

constexpr VkImageSubresourceRange kWholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

class OwnVulkan : public SharingTest {
 protected:
  OwnVulkan() {
    const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = handles.queueFamilyIndex};
    EXPECT_EQ(VK(CreateCommandPool)(vulkan, &info, nullptr, &pool), VK_SUCCESS);
  }
  ~OwnVulkan() override { VK(DestroyCommandPool)(vulkan, pool, nullptr); }

  // Submits what record(commands) records. Skua's next work is not made to wait for it.
  template <typename Record>
  void submitOwn(Record record) {
    const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VK(AllocateCommandBuffers)(vulkan, &allocation, &commands);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK(BeginCommandBuffer)(commands, &begin);
    record();
    VK(EndCommandBuffer)(commands);
    const auto submit = [](void* vkQueue, void* self, void*) {
      static_cast<OwnVulkan*>(self)->submitTo(static_cast<VkQueue>(vkQueue));
    };
    EXPECT_EQ(wgpuQueueSkuaUseVulkanQueue(queue, submit, this, nullptr), kSuccess);
  }

  void submitTo(VkQueue vkQueue) const {
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
    EXPECT_EQ(VK(QueueSubmit)(vkQueue, 1, &info, VK_NULL_HANDLE), VK_SUCCESS);
  }

  void clear(VkImage image, VkImageLayout layout, uint32_t value) const {
    const VkClearColorValue color{.uint32 = {value}};
    VK(CmdClearColorImage)(commands, image, layout, &color, 1, &kWholeImage);
  }

  WGPUSkuaVulkanDevice handles = WGPU_SKUA_VULKAN_DEVICE_INIT;
  const Borrow ofDevice = wgpuDeviceSkuaBorrowVulkanDevice(device, &handles);
  VkDevice vulkan = static_cast<VkDevice>(handles.device);
  VkCommandPool pool = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
};

TEST_F(OwnVulkan, ItWritesABorrowedBufferBetweenSkuasUses) {
  const Buffer neighbour = bufferWith({1, 2});
  const Buffer buffer = bufferWith({3, 4});
  WGPUSkuaVulkanBuffer range = WGPU_SKUA_VULKAN_BUFFER_INIT;
  const Borrow borrow = wgpuBufferSkuaBorrowVulkanBuffer(buffer, &range);
  EXPECT_EQ(range.size, 8U);
  endAccess(buffer);
  submitOwn([&] {
    VK(CmdFillBuffer)(commands, std::bit_cast<VkBuffer>(range.buffer), range.offset, 4, 50);
  });
  beginAccess(buffer);
  runCompute(kIncrement, {buffer}, {2, 1, 1});
  EXPECT_EQ(read(buffer), (Words{51, 5}));
  EXPECT_EQ(read(neighbour), (Words{1, 2}));
}

TEST_F(OwnVulkan, ItWritesABorrowedImageInTheLayoutThatItAskedFor) {
  constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  const Texture texture = createTexture({2, 2, 1}, WGPUTextureFormat_R32Uint);
  WGPUSkuaVulkanImage image = WGPU_SKUA_VULKAN_IMAGE_INIT;
  const Borrow borrow = wgpuTextureSkuaBorrowVulkanImage(texture, &image);
  EXPECT_EQ(image.format, VK_FORMAT_R32_UINT);
  EXPECT_TRUE(image.usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  endAccess(texture, {.layout = kLayout});
  submitOwn([&] { clear(std::bit_cast<VkImage>(image.image), kLayout, 77); });
  beginAccess(texture, {.layout = kLayout});
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), Words(4, 77));
}

TEST_F(OwnVulkan, ItSignalsAFencesSemaphore) {
  const SharedFence fence = createFence(device);
  const WGPUFuture future = wgpuSkuaSharedFenceOnReached(fence, 4, {.mode = kWaitAnyOnly});
  const VkSemaphoreSignalInfo signal{
      VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr,
      std::bit_cast<VkSemaphore>(wgpuSkuaSharedFenceGetVulkanSemaphore(fence)), 4};
  ASSERT_EQ(VK(SignalSemaphore)(vulkan, &signal), VK_SUCCESS);
  wait(future);
  EXPECT_EQ(wgpuSkuaSharedFenceGetValue(fence), 4U);
}

TEST_F(OwnVulkan, ItsImageBecomesATextureAndStaysItsOwn) {
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = VK_FORMAT_R32_UINT,
                               .extent = {2, 2, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  VkImage image = VK_NULL_HANDLE;
  ASSERT_EQ(VK(CreateImage)(vulkan, &info, nullptr, &image), VK_SUCCESS);
  VkMemoryRequirements needs;
  VK(GetImageMemoryRequirements)(vulkan, image, &needs);
  const VkMemoryAllocateInfo allocation{
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
      static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits))};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  ASSERT_EQ(VK(AllocateMemory)(vulkan, &allocation, nullptr, &memory), VK_SUCCESS);
  VK(BindImageMemory)(vulkan, image, memory, 0);

  Disposals disposals;
  WGPUSkuaWrappedVulkanImage wrapped{.chain = {nullptr, WGPUSType_SkuaWrappedVulkanImage},
                                     .image = std::bit_cast<uint64_t>(image),
                                     .usage = info.usage,
                                     .disposeCallbackInfo = disposals.info()};
  EXPECT_INVALID("needs the VkImageUsageFlags",
                 chainedTexture(device, &wrapped.chain,
                                textureDescriptor({2, 2, 1}, WGPUTextureUsage_TextureBinding)));
  EXPECT_EQ(disposals, 1);
  const Texture texture = chainedTexture(device, &wrapped.chain, textureDescriptor({2, 2, 1}));

  beginAccess(texture, {.discardContents = true});
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(texture), {8})}));
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), Words(4, 8));
  endAccess(texture);
  submitOwn([&] { clear(image, VK_IMAGE_LAYOUT_GENERAL, 9); });
  beginAccess(texture);
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), Words(4, 9));

  wgpuTextureDestroy(texture);
  ASSERT_TRUE(eventually([&] { return disposals == 2; }));
  VK(DestroyImage)(vulkan, image, nullptr);
  VK(FreeMemory)(vulkan, memory, nullptr);
}

// ---- What a borrow keeps, and what it does not hold up ----

using Borrows = SharingTest;

TEST_F(Borrows, OneKeepsOnlyItsOwnHandleThroughADestroy) {
  const Texture borrowed = createTexture({64, 64, 1});
  const Texture other = createTexture({64, 64, 1});
  const int64_t images = liveVulkanObjects("Image");
  WGPUSkuaVulkanImage image = WGPU_SKUA_VULKAN_IMAGE_INIT;
  Borrow borrow = wgpuTextureSkuaBorrowVulkanImage(borrowed, &image);

  const Task destroyer([&] {
    wgpuTextureDestroy(borrowed);
    wgpuTextureDestroy(other);
    EXPECT_EQ(read(bufferWith({1})), Words{1});
  });
  ASSERT_TRUE(destroyer.finishes());
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Image") == images - 1; }));
  leaveTimeForMistakes();
  EXPECT_EQ(liveVulkanObjects("Image"), images - 1);
  EXPECT_NE(memoryOf(device).awaitingGPUBytes, 0U);
  EXPECT_INVALID("destroyed", EXPECT_FALSE(wgpuTextureSkuaBorrowVulkanImage(borrowed, &image)));

  borrow.reset();
  EXPECT_TRUE(memoryReturns(device));
  EXPECT_EQ(liveVulkanObjects("Image"), images - 2);
}

TEST_F(Borrows, OneKeepsItsHandlesWhenAllElseIsReleased) {
  const int64_t images = liveVulkanObjects("Image");
  const int64_t devices = liveVulkanObjects("Device");
  WGPUSkuaVulkanImage image = WGPU_SKUA_VULKAN_IMAGE_INIT;
  Borrow borrow = wgpuTextureSkuaBorrowVulkanImage(createTexture({4, 4, 1}), &image);
  releaseDevice();
  leaveTimeForMistakes();
  EXPECT_EQ(liveVulkanObjects("Image"), images + 1);
  EXPECT_EQ(liveVulkanObjects("Device"), devices);
  borrow.reset();
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Device") == devices - 1; }));
}

TEST_F(Borrows, NoAllocationWaitsForTheMemoryThatOneKeeps) {
  wgpuDeviceSkuaSetMemoryBudget(device, 3 * kMiB);
  const Buffer buffer = createBuffer(2 * kMiB);
  WGPUSkuaVulkanBuffer range = WGPU_SKUA_VULKAN_BUFFER_INIT;
  Borrow borrow = wgpuBufferSkuaBorrowVulkanBuffer(buffer, &range);
  wgpuBufferDestroy(buffer);
  // A second for each would outlast the test's patience.
  const Task allocator([&] {
    for (int i = 0; i < 100; ++i)
      EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "budget", createBuffer(2 * kMiB));
  });
  ASSERT_TRUE(allocator.finishes());
  borrow.reset();
  const Buffer next = createBuffer(2 * kMiB);
  EXPECT_EQ(memoryOf(device).liveBytes, 2 * kMiB);
}

TEST_F(Borrows, NothingIsLentToANullPointerOrByALostDevice) {
  EXPECT_INVALID("handles is null", wgpuDeviceSkuaBorrowVulkanDevice(device, nullptr));
  EXPECT_INVALID("callback is null", wgpuQueueSkuaUseVulkanQueue(queue, nullptr, nullptr, nullptr));
  wgpuDeviceDestroy(device);
  WGPUSkuaVulkanDevice handles = WGPU_SKUA_VULKAN_DEVICE_INIT;
  EXPECT_FALSE(wgpuDeviceSkuaBorrowVulkanDevice(device, &handles));
  const auto unexpected = [](void*, void*, void*) { ADD_FAILURE(); };
  EXPECT_NE(wgpuQueueSkuaUseVulkanQueue(queue, unexpected, nullptr, nullptr), kSuccess);
}

// ---- Extensions of the program's ----

WGPUSkuaVulkanExtensions extensionsWith(const char* const& name) {
  return {{nullptr, WGPUSType_SkuaVulkanExtensions}, 1, &name};
}

TEST(VulkanExtensions, TheDeviceHasThoseThatTheProgramNames) {
  const char* const name = "VK_KHR_push_descriptor";
  WGPUSkuaVulkanExtensions extensions = extensionsWith(name);
  for (WGPUChainedStruct* chain : {&extensions.chain, static_cast<WGPUChainedStruct*>(nullptr)}) {
    const Gpu gpu({.chain = chain});
    WGPUSkuaVulkanDevice handles = WGPU_SKUA_VULKAN_DEVICE_INIT;
    const Borrow borrow = wgpuDeviceSkuaBorrowVulkanDevice(gpu.device, &handles);
    const auto entry =
        VK(GetDeviceProcAddr)(static_cast<VkDevice>(handles.device), "vkCmdPushDescriptorSetKHR");
    EXPECT_EQ(entry != nullptr, chain != nullptr);
  }
}

TEST(VulkanExtensions, OneThatIsMissingIsNamed) {
  const char* const name = "VK_NONE_such";
  WGPUSkuaVulkanExtensions extensions = extensionsWith(name);
  const Instance instance = createInstance({}, 0, &extensions.chain);
  Outcome adapter;
  wgpuInstanceRequestAdapter(instance, nullptr, adapter(kSpontaneous));
  EXPECT_TRUE(hasError(adapter.message, name));

  const WGPUDeviceDescriptor desc{&extensions.chain};
  Outcome device;
  wgpuAdapterRequestDevice(requestAdapter(Gpu::shared().instance), &desc, device(kSpontaneous));
  EXPECT_TRUE(hasError(device.message, name));
}

}  // namespace
}  // namespace skua::test
