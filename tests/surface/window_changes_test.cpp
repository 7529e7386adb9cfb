// Windows that are resized or closed behind the program's back, and what drivers say about them.

#include <optional>
#include <span>

#include "base/clock.h"
#include "surfaces.h"

namespace skua::test {
namespace {

// The picture of these tests has a colour in each quarter.
constexpr uint32_t kQuarters[2][2] = {{0xFF0000, 0x00FF00}, {0x0000FF, 0xFFFF00}};
constexpr const char* kQuarterAt = R"(
  fn quarterAt(place: vec2f) -> vec4f {
    let far = place > vec2f(32, 24);
    return vec4f(f32(far.x == far.y), f32(far.x), f32(far.y && !far.x), 1);
  })";

// While it exists, the driver says that the window has this size, and allows no other.
class ReportedSize {
 public:
  explicit ReportedSize(VkExtent2D reported) { size = reported; }

 private:
  static VkResult describe(VkPhysicalDevice physical, VkSurfaceKHR surface,
                           VkSurfaceCapabilitiesKHR* limits) {
    const VkResult result =
        DRIVER_ENTRY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR)(physical, surface, limits);
    limits->currentExtent = limits->minImageExtent = limits->maxImageExtent = size;
    return result;
  }

  static inline VkExtent2D size;
  Replacement replacement_{"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", describe};
};

VkResult acquireSuboptimal(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                           VkSemaphore semaphore, VkFence fence, uint32_t* index) {
  const VkResult result =
      DRIVER_ENTRY(vkAcquireNextImageKHR)(device, swapchain, timeout, semaphore, fence, index);
  return result == VK_SUCCESS ? VK_SUBOPTIMAL_KHR : result;
}

class WindowChanges : public EverySystem {
 protected:
  // A Wayland window has no size of its own, so there the driver has to claim one.
  void resizeWindow(uint32_t width, uint32_t height) {
    size_ = {width, height};
    window->resize(width, height);
    if (GetParam().first == std::string_view("Wayland")) reported_.emplace(size_);
  }

  void drawQuarters(WGPUTextureView view) {
    const RenderPipeline pipeline = renderPipeline(
        std::string(kQuarterAt) + R"(
        @vertex fn cover(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
          return vec4f(f32(n & 1) * 4 - 1, f32(n >> 1) * 4 - 1, 0, 1);
        }
        @fragment fn color(@builtin(position) place: vec4f) -> @location(0) vec4f {
          return quarterAt(place.xy);
        })",
        {.targets = {{.format = config.format, .writeMask = WGPUColorWriteMask_All}}});
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(view)});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
  }

  void showQuarters(Status expected) {
    const Texture texture = acquire(expected);
    ASSERT_TRUE(texture);
    EXPECT_EQ(wgpuTextureGetWidth(texture), config.width);
    EXPECT_EQ(wgpuTextureGetHeight(texture), config.height);
    drawQuarters(viewOf(texture));
    present();
  }

  // Looks at the window's corners, which a picture that is cropped or too small gets wrong.
  bool showsQuarters() {
    const int right = static_cast<int>(size_.width / 2) - 1;
    const int down = static_cast<int>(size_.height / 2) - 1;
    return eventually([&] {
      return window->pixelAt(-right, -down) == kQuarters[0][0] &&
             window->pixelAt(right, -down) == kQuarters[0][1] &&
             window->pixelAt(-right, down) == kQuarters[1][0] &&
             window->pixelAt(right, down) == kQuarters[1][1];
    });
  }

  void expectLost() {
    for (int i = 0; i < 2; ++i) EXPECT_FALSE(acquire(kLost));
  }

 private:
  VkExtent2D size_ = {64, 48};
  std::optional<ReportedSize> reported_;
};

INSTANTIATE_TEST_SUITE_P(Surfaces, WindowChanges, testing::ValuesIn(kOpeners), nameOfOpener);

TEST_P(WindowChanges, AWindowOfAnotherSizeShowsTheWholePicture) {
  resizeWindow(200, 30);
  configure();
  showQuarters(kSuboptimal);
  EXPECT_TRUE(showsQuarters());
  for (uint32_t frame = 0; frame < 20; ++frame) show(frame, kSuboptimal);
  EXPECT_TRUE(shows(19));
}

TEST_P(WindowChanges, FramesFollowAResizeWithNoConfiguration) {
  resizeWindow(64, 48);
  configure();
  show(0);
  for (const auto [width, height] : {VkExtent2D{300, 200}, {20, 10}, {64, 47}}) {
    resizeWindow(width, height);
    showQuarters(kSuboptimal);
    EXPECT_TRUE(showsQuarters()) << width << "x" << height;
    show(0, kSuboptimal);
  }
  resizeWindow(64, 48);
  showQuarters(kOptimal);
  EXPECT_TRUE(showsQuarters());
}

TEST_P(WindowChanges, AResizeMayComeInTheMiddleOfEveryFrame) {
  resizeWindow(100, 50);
  configure();
  for (uint32_t frame = 1; frame <= 20; ++frame) {
    const Texture texture = acquire(kSuboptimal);
    resizeWindow(100 + 2 * frame, 50);
    submit(paint(viewOf(texture), frame));
    present();
  }
  showQuarters(kSuboptimal);
  EXPECT_TRUE(showsQuarters());
}

TEST_P(WindowChanges, EveryFormatOfEightBitsIsScaled) {
  WGPUSurfaceCapabilities offered = WGPU_SURFACE_CAPABILITIES_INIT;
  ASSERT_EQ(wgpuSurfaceGetCapabilities(surface, adapter, &offered), WGPUStatus_Success);
  uint32_t width = 100;
  for (const WGPUTextureFormat format : std::span(offered.formats, offered.formatCount)) {
    // The tests' Weston shows these as black, whether or not they are scaled.
    if (format == WGPUTextureFormat_RGB10A2Unorm || format == WGPUTextureFormat_RGBA16Float)
      continue;
    resizeWindow(width += 20, 100);
    config.format = format;
    configure();
    showQuarters(kSuboptimal);
    EXPECT_TRUE(showsQuarters()) << "format " << format;
  }
  wgpuSurfaceCapabilitiesFreeMembers(offered);
}

TEST_P(WindowChanges, AClosedWindowIsLostAcrossConfigurations) {
  show(0);
  const Texture texture = acquire();
  window->close();
  submit(paint(viewOf(texture), 0));
  present();
  expectLost();
  configure();
  expectLost();
  config.width = 0;  // What a toolkit may give as the size of a closed window.
  configure();
  expectLost();
  wgpuSurfaceUnconfigure(surface);
  EXPECT_FALSE(acquire(kError));
}

TEST_P(WindowChanges, AWindowClosedBeforeTheFirstConfigurationIsLost) {
  createSurface();
  window->close();
  WGPUSurfaceCapabilities offered = WGPU_SURFACE_CAPABILITIES_INIT;
  EXPECT_EQ(wgpuSurfaceGetCapabilities(surface, adapter, &offered), WGPUStatus_Error);
  EXPECT_EQ(offered.formatCount, 0U);
  configure();
  expectLost();
}

// What follows does not depend on the window system.
class ScaledFrames : public WindowChanges {
 protected:
  ScaledFrames() { resizeWindow(160, 100); }
};

INSTANTIATE_TEST_SUITE_P(Surfaces, ScaledFrames, testing::Values(kUsualOpener), nameOfOpener);

TEST_P(ScaledFrames, AllowCopiesSamplingAndViewFormats) {
  const WGPUTextureFormat srgb = WGPUTextureFormat_BGRA8UnormSrgb;
  config.usage |= kCopyable | WGPUTextureUsage_TextureBinding;
  config.viewFormatCount = 1;
  config.viewFormats = &srgb;
  configure();
  const Texture texture = acquire(kSuboptimal);
  WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  desc.format = srgb;
  submit(paint(TextureView(wgpuTextureCreateView(texture, &desc)), 0x0000FF | 55 << 16));
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), Words(size_t{64} * 48, 0xFF8000FF));

  const Buffer texel = createBuffer(4);
  runCompute(R"(
    @group(0) @binding(0) var frame: texture_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> texel: u32;
    @compute @workgroup_size(1) fn main() {
      texel = pack4x8unorm(textureLoad(frame, vec2(63, 47), 0));
    })",
             {viewOf(texture), texel});
  present();
  EXPECT_TRUE(shows(0x8000FF));
  EXPECT_EQ(read(texel), Words{0xFFFF0080});
}

TEST_P(ScaledFrames, MayBeOnlyCopiedTo) {
  config.usage = WGPUTextureUsage_CopyDst;
  configure();
  const Texture texture = acquire(kSuboptimal);
  EXPECT_EQ(wgpuTextureGetUsage(texture), WGPUTextureUsage_CopyDst);
  writeTexture(texture, Words(size_t{64} * 48, 0xFF123456).data());
  present();
  EXPECT_TRUE(shows(0x123456));
}

TEST_P(ScaledFrames, MayBeOnlyStoredTo) {
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_BGRA8UnormStorage)) {
    GTEST_SKIP() << "the driver cannot store to the window's format";
  }
  config.usage = WGPUTextureUsage_StorageBinding;
  configure();
  runCompute(std::string(kQuarterAt) + R"(
    @group(0) @binding(0) var frame: texture_storage_2d<bgra8unorm, write>;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
      textureStore(frame, id.xy, quarterAt(vec2f(id.xy) + 0.5));
    })",
             {viewOf(acquire(kSuboptimal))}, {8, 6, 1});
  present();
  EXPECT_TRUE(showsQuarters());
}

TEST_P(ScaledFrames, StartAsZerosAndMayBeDestroyed) {
  for (const bool destroys : {false, true}) {
    show(0xFFFFFF, kSuboptimal);
    EXPECT_TRUE(shows(0xFFFFFF));
    const Texture texture = acquire(kSuboptimal);
    if (destroys) wgpuTextureDestroy(texture);
    present();
    EXPECT_TRUE(shows(0));
  }
}

TEST_P(ScaledFrames, ShareOneImageWhichGoesWhenTheSizesAgree) {
  const int64_t images = liveVulkanObjects("Image");
  const uint64_t made = callCount("vkCreateImage");
  for (uint32_t frame = 0; frame < 10; ++frame) show(frame, kSuboptimal);
  EXPECT_EQ(callCount("vkCreateImage"), made + 1);

  resizeWindow(64, 48);
  EXPECT_TRUE(eventually([&] {
    show(0);
    return liveVulkanObjects("Image") == images && liveVulkanObjects("SwapchainKHR") == 1;
  }));
  resizeWindow(10, 10);
  show(0, kSuboptimal);
  wgpuSurfaceUnconfigure(surface);
  EXPECT_EQ(liveVulkanObjects("Image"), images);
}

TEST_P(ScaledFrames, ComeAgainAfterThereWasNoMemoryForOne) {
  {
    const Fault fault("vkCreateImage", VK_ERROR_OUT_OF_DEVICE_MEMORY);
    EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "vkCreateImage", acquire(kError));
  }
  showQuarters(kSuboptimal);
  EXPECT_TRUE(showsQuarters());
}

TEST_P(EverySystem, AnOutdatedSwapchainIsReplacedUnseen) {
  uint32_t color = 0;
  for (const char* entry : {"vkAcquireNextImageKHR", "vkQueuePresentKHR"}) {
    const NthFault fault(entry, 0, VK_ERROR_OUT_OF_DATE_KHR);
    show(0);
    EXPECT_TRUE(fault.struck());
    show(++color);
    EXPECT_TRUE(shows(color)) << entry;
  }
}

TEST_F(Surfaces, AnOutdatedSwapchainIsNotReplacedIfTheDisplayIsGone) {
  const uint64_t made = callCount("vkCreateSwapchainKHR");
  const Fault outdated("vkQueuePresentKHR", VK_ERROR_OUT_OF_DATE_KHR);
  const Fault gone("vkGetPhysicalDeviceSurfaceFormatsKHR", VK_ERROR_SURFACE_LOST_KHR);
  show(0);
  EXPECT_FALSE(acquire(kLost));
  EXPECT_EQ(callCount("vkCreateSwapchainKHR"), made);
}

TEST_F(Surfaces, ASwapchainMayBeOutdatedFromTheStart) {
  const NthFault fault("vkCreateSwapchainKHR", 0, VK_ERROR_OUT_OF_DATE_KHR);
  configure();
  EXPECT_TRUE(fault.struck());
  show(0x333333);
  EXPECT_TRUE(shows(0x333333));
}

TEST_F(Surfaces, ASuboptimalSwapchainIsReplacedOnce) {
  const uint64_t made = callCount("vkCreateSwapchainKHR");
  {
    const Fault fault("vkQueuePresentKHR", VK_SUBOPTIMAL_KHR);
    show(0);
  }
  show(0);
  EXPECT_EQ(callCount("vkCreateSwapchainKHR"), made + 1);

  configure();
  const Replacement always("vkAcquireNextImageKHR", acquireSuboptimal);
  for (uint32_t frame = 0; frame < 10; ++frame) show(frame, kSuboptimal);
  EXPECT_TRUE(shows(9));
  EXPECT_EQ(callCount("vkCreateSwapchainKHR"), made + 3);
}

TEST_F(Surfaces, WithNoImageToBeHadAFrameTimesOut) {
  const auto expectTimeout = [&] {
    const Nanoseconds start = now();
    EXPECT_FALSE(acquire(kTimeout));
    EXPECT_GE(now() - start, 10 * kMillisecond) << "a loop that asks again would spin";
  };
  for (const VkResult result : {VK_TIMEOUT, VK_NOT_READY, VK_ERROR_OUT_OF_DATE_KHR}) {
    const Fault fault("vkAcquireNextImageKHR", result);
    expectTimeout();
  }
  for (const VkExtent2D size : {VkExtent2D{0, 0}, {64, 0}, {1 << 20, 48}}) {
    const ReportedSize reported(size);
    expectTimeout();
    configure();
    expectTimeout();
  }
  show(0x111111);
  EXPECT_TRUE(shows(0x111111));
}

TEST_F(Surfaces, ALossThatTheDriverReportsLastsUntilTheNextConfiguration) {
  for (const char* entry : {"vkAcquireNextImageKHR", "vkQueuePresentKHR", "vkCreateSwapchainKHR"}) {
    const NthFault fault(entry, 0, VK_ERROR_SURFACE_LOST_KHR);
    configure();
    if (entry == std::string_view("vkQueuePresentKHR")) show(0);
    EXPECT_FALSE(acquire(kLost)) << entry;
    EXPECT_FALSE(acquire(kLost)) << entry;
    configure();
    show(0);
  }
}

}  // namespace
}  // namespace skua::test
