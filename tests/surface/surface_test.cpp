// Surfaces, on real windows: the pixels are read back from the display.

#include <span>
#include <thread>

#include "surfaces.h"

namespace skua::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Surfaces, EverySystem, testing::ValuesIn(kOpeners), nameOfOpener);

TEST_P(EverySystem, FramesReachTheScreenAtEverySize) {
  show(0x204060);
  EXPECT_TRUE(shows(0x204060));
  resize(200, 100);
  const Texture texture = acquire();
  EXPECT_EQ(wgpuTextureGetWidth(texture), 200U);
  submit(paint(viewOf(texture), 0xF08010));
  present();
  EXPECT_TRUE(shows(0xF08010));
}

TEST_P(EverySystem, EveryCapabilityCanBeConfigured) {
  WGPUSurfaceCapabilities offered = WGPU_SURFACE_CAPABILITIES_INIT;
  ASSERT_EQ(wgpuSurfaceGetCapabilities(surface, adapter, &offered), WGPUStatus_Success);
  EXPECT_TRUE(offered.usages & WGPUTextureUsage_RenderAttachment);
  EXPECT_EQ(offered.presentModes[0], WGPUPresentMode_Fifo);
  const auto tryEach = [&](auto& field, const auto* values, size_t count) {
    for (const auto value : std::span(values, count)) {
      field = value;
      configure();
      show(0xFF00FF);
    }
    field = values[0];
  };
  tryEach(config.format, offered.formats, offered.formatCount);
  tryEach(config.presentMode, offered.presentModes, offered.presentModeCount);
  tryEach(config.alphaMode, offered.alphaModes, offered.alphaModeCount);
  wgpuSurfaceCapabilitiesFreeMembers(offered);
  EXPECT_TRUE(shows(0xFF00FF));
}

TEST_P(EverySystem, FramesWithNoWorkAreBlack) {
  for (int i = 0; i < 4; ++i) show(0xFFFFFF);
  EXPECT_TRUE(shows(0xFFFFFF));
  for (int i = 0; i < 100; ++i) {
    acquire();
    present();
  }
  EXPECT_TRUE(shows(0));
}

TEST_F(Surfaces, APresentBehindAFenceLeavesTheQueueFreeUntilThatIsSignalled) {
  const SharedFence fence = wgpuDeviceSkuaCreateSharedFence(device, nullptr);
  wgpuQueueSkuaWaitForFence(queue, fence, 1);
  const std::jthread producer([&] {
    leaveTimeForMistakes();
    submit(createEncoder());
    wgpuSkuaSharedFenceSignal(fence, 1);
  });
  show(0x123456);
  EXPECT_TRUE(shows(0x123456));
}

TEST_F(Surfaces, ViewFormatsAndCopiesWork) {
  const WGPUTextureFormat srgb = WGPUTextureFormat_BGRA8UnormSrgb;
  config.usage |= kCopyable;
  config.viewFormatCount = 1;
  config.viewFormats = &srgb;
  configure();
  Texture texture = acquire();
  WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  desc.format = srgb;
  submit(paint(TextureView(wgpuTextureCreateView(texture, &desc)), 0x0000FF | 55 << 16));
  EXPECT_EQ(as<uint32_t>(readTexture(texture))[0], 0xFF8000FF);
  present();

  texture = acquire();
  writeTexture(texture, Words(size_t{64} * 48, 0xFF123456).data());
  present();
  EXPECT_TRUE(shows(0x123456));
}

TEST_F(Surfaces, PresentingOrConfiguringDestroysTheTexture) {
  CommandBuffer late = paint(viewOf(acquire()), 0);
  present();
  EXPECT_INVALID("destroyed", submit(late));
  late = paint(viewOf(acquire()), 0);
  configure();
  EXPECT_INVALID("destroyed", submit(late));
}

TEST_F(Surfaces, TexturesMayBeHeldOrDestroyed) {
  std::vector<Texture> held;
  for (int i = 0; i < 10; ++i) {
    held.push_back(acquire());
    submit(paint(viewOf(held.back()), 0x808080));
    if (i % 2 == 0) wgpuTextureDestroy(held.back());
    present();
  }
  show(0x00FF00);
  EXPECT_TRUE(shows(0x00FF00));
  surface.reset();
  EXPECT_EQ(liveVulkanObjects("SwapchainKHR"), 0);
}

TEST_F(Surfaces, AFrameIsShownWhetherItsTextureIsReleasedEarlyOrLate) {
  show(0x102030);  // It releases the texture before presenting.
  EXPECT_TRUE(shows(0x102030));
  Texture late = acquire();
  submit(paint(viewOf(late), 0x405060));
  present();
  const Texture next = acquire();
  late.reset();
  EXPECT_TRUE(shows(0x405060));
  submit(paint(viewOf(next), 0x708090));
  present();
  EXPECT_TRUE(shows(0x708090));
}

TEST_F(Surfaces, ReconfiguringDoesNotWaitForTheGpu) {
  {
    GpuHold hold(device);
    submit(paint(viewOf(acquire()), 0x0000FF));
    for (uint32_t i = 0; i < 100; ++i) resize(10 + i, 20);
  }
  waitForQueue();
  show(0x00FFFF);
  EXPECT_TRUE(shows(0x00FFFF));
  EXPECT_LE(liveVulkanObjects("SwapchainKHR"), 2);
}

TEST_F(Surfaces, AStalledPresentStallsNoEncodingMappingOrDestroying) {
  const Buffer mappable = createBuffer(4, kReadback);
  map(mappable, WGPUMapMode_Read);
  wgpuBufferUnmap(mappable);
  acquire();
  std::jthread presenter;
  Hold hold("vkQueuePresentKHR");
  presenter = std::jthread([&] { present(); });
  ASSERT_TRUE(hold.caught());

  const Texture other = createTexture({4, 4, 1});
  const CommandBuffer commands = paint(viewOf(other), 0);
  map(mappable, WGPUMapMode_Read);
  wgpuTextureDestroy(other);
  EXPECT_EQ(wgpuBufferGetMapState(mappable), WGPUBufferMapState_Mapped);
}

// The validation layer reports two threads on one VkQueue.
TEST_F(Surfaces, PresentsAndSubmitsMayRace) {
  config.presentMode = WGPUPresentMode_Immediate;
  configure();
  const Buffer counter = createBuffer(4);
  uint32_t count = 0;
  {
    const std::jthread submitter([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        write(counter, 0, Words{++count});
        waitForQueue();
      }
    });
    for (uint32_t frame = 1; frame <= 5000; ++frame) show(frame);
  }
  EXPECT_TRUE(shows(5000));
  EXPECT_EQ(read(counter), Words{count});
}

TEST_F(Surfaces, MisuseIsAnErrorStatus) {
  EXPECT_EQ(wgpuSurfacePresent(surface), WGPUStatus_Error);
  acquire();
  EXPECT_FALSE(acquire(kError));
  wgpuSurfaceUnconfigure(surface);
  EXPECT_EQ(wgpuSurfacePresent(surface), WGPUStatus_Error);
  EXPECT_FALSE(acquire(kError));
}

TEST_F(Surfaces, ABadConfigurationUnconfigures) {
  const WGPUSurfaceConfiguration good = config;
  const auto refused = [&](const char* part) {
    EXPECT_INVALID(part, configure());
    EXPECT_FALSE(acquire(kError));
    config = good;
  };
  config.format = WGPUTextureFormat_R8Unorm;
  refused("format R8Unorm");
  config.presentMode = static_cast<WGPUPresentMode>(99);
  refused("presentMode");
  config.alphaMode = WGPUCompositeAlphaMode_Unpremultiplied;
  refused("alphaMode");
  config.usage = WGPUTextureUsage_TransientAttachment;
  refused("usage");
  config.width = 0;
  refused("empty");
  WGPUSurfaceColorManagement color = {{nullptr, WGPUSType_SurfaceColorManagement},
                                      WGPUPredefinedColorSpace_DisplayP3,
                                      WGPUToneMappingMode_Standard};
  config.nextInChain = &color.chain;
  refused("DisplayP3");
  configure();
  show(0);
}

TEST_F(Surfaces, AWindowSystemThatNoDriverHasIsNamed) {
  WGPUSurfaceSourceMetalLayer source = WGPU_SURFACE_SOURCE_METAL_LAYER_INIT;
  source.layer = &source;
  const WGPUSurfaceDescriptor desc = {.nextInChain = &source.chain};
  surface = wgpuInstanceCreateSurface(instance, &desc);
  EXPECT_INVALID("vkCreateMetalSurfaceEXT is missing", configure());
}

TEST_F(Surfaces, OtherPlatformsGiveAnInvalidSurface) {
  WGPUSurfaceSourceAndroidNativeWindow source = WGPU_SURFACE_SOURCE_ANDROID_NATIVE_WINDOW_INIT;
  const WGPUSurfaceDescriptor desc = {.nextInChain = &source.chain};
  surface = wgpuInstanceCreateSurface(instance, &desc);
  WGPUSurfaceCapabilities offered = WGPU_SURFACE_CAPABILITIES_INIT;
  EXPECT_EQ(wgpuSurfaceGetCapabilities(surface, adapter, &offered), WGPUStatus_Error);
  EXPECT_INVALID("only to Xlib, XCB, Wayland, Win32 and Metal", configure());

  const WGPURequestAdapterOptions options = {.compatibleSurface = surface};
  WGPURequestAdapterStatus status = WGPURequestAdapterStatus_Success;
  wait(wgpuInstanceRequestAdapter(
      instance, &options,
      {.mode = WGPUCallbackMode_WaitAnyOnly,
       .callback = [](WGPURequestAdapterStatus result, WGPUAdapter, WGPUStringView, void* out,
                      void*) { *static_cast<WGPURequestAdapterStatus*>(out) = result; },
       .userdata1 = &status}));
  EXPECT_EQ(status, WGPURequestAdapterStatus_Unavailable);
}

TEST_F(Surfaces, OutlivesItsDeviceAndMovesToAnother) {
  {
    const Gpu first;
    config.device = first.device;
    configure();
    acquire();
    present();
    acquire();
  }
  present();
  EXPECT_TRUE(acquire()) << "a lost device gives invalid textures";
  config.device = device;
  configure();
  show(0xABCDEF);
  EXPECT_TRUE(shows(0xABCDEF));
}

}  // namespace
}  // namespace skua::test
