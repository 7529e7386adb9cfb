// The frame latency, and colour management on a stand-in for a display with a high dynamic range.

#include <algorithm>
#include <array>

#include "surfaces.h"

namespace skua::test {
namespace {

constexpr VkColorSpaceKHR kLinear = VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT;
constexpr auto kSrgb = WGPUPredefinedColorSpace_SRGB;
constexpr auto kP3 = WGPUPredefinedColorSpace_DisplayP3;
constexpr auto kStandard = WGPUToneMappingMode_Standard;
constexpr auto kExtended = WGPUToneMappingMode_Extended;

std::vector<VkSurfaceFormatKHR> offered;
VkSwapchainCreateInfoKHR asked;

VkResult VKAPI_CALL listFormats(VkPhysicalDevice physical, VkSurfaceKHR surface, uint32_t* count,
                                VkSurfaceFormatKHR* formats) {
  if (formats) std::copy(offered.begin(), offered.end(), formats);
  *count = static_cast<uint32_t>(offered.size());
  uint32_t unused = 0;
  return DRIVER_ENTRY(vkGetPhysicalDeviceSurfaceFormatsKHR)(physical, surface, &unused, nullptr);
}

// The real images have 8 bits, so the window shows the numbers that a blit puts in them.
VkResult VKAPI_CALL createSwapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                                    const VkAllocationCallbacks* allocator, VkSwapchainKHR* made) {
  VkSwapchainCreateInfoKHR real = asked = *info;
  real.imageFormat = VK_FORMAT_B8G8R8A8_UNORM;
  real.imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
  return DRIVER_ENTRY(vkCreateSwapchainKHR)(device, &real, allocator, made);
}

class Displays : public Surfaces {
 protected:
  Displays() {
    offered = {{VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
               {VK_FORMAT_R16G16B16A16_SFLOAT, kLinear}};
    config.format = WGPUTextureFormat_RGBA16Float;
    config.nextInChain = &color.chain;
  }

  // Returns the colour space of the swapchain.
  VkColorSpaceKHR choose(WGPUPredefinedColorSpace space, WGPUToneMappingMode mode) {
    color.colorSpace = space;
    color.toneMappingMode = mode;
    asked.imageColorSpace = VK_COLOR_SPACE_MAX_ENUM_KHR;
    configure();
    return asked.imageColorSpace;
  }

  bool has(WGPUPredefinedColorSpace space, WGPUToneMappingMode mode) const {
    const WGPUSkuaSurfaceColorMode wanted{nullptr, config.format, space, mode};
    return wgpuSurfaceSkuaHasColorMode(surface, adapter, &wanted);
  }

  // Whether a frame of this colour reaches the window as `rgb`, give or take a step.
  bool turnsInto(WGPUColor drawn, uint32_t rgb) {
    const CommandEncoder encoder = createEncoder();
    const Texture frame = acquire();
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(frame), drawn)}));
    submit(encoder);
    present();
    return eventually([&] {
      const uint32_t shown = window->pixelAt(31, 23);  // The last pixel.
      return std::ranges::all_of(std::array{0, 8, 16}, [&](int shift) {
        return std::abs(static_cast<int>(shown >> shift & 255) -
                        static_cast<int>(rgb >> shift & 255)) <= 1;
      });
    });
  }

  WGPUSurfaceColorManagement color = WGPU_SURFACE_COLOR_MANAGEMENT_INIT;
  const Replacement formats{"vkGetPhysicalDeviceSurfaceFormatsKHR", listFormats};
  const Replacement swapchains{"vkCreateSwapchainKHR", createSwapchain};
};

TEST_F(Displays, AColorSpaceThatTheDriverOffersIsUsedAsItIs) {
  offered.push_back({VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_NONLINEAR_EXT});
  offered.push_back({VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT});
  EXPECT_EQ(choose(kSrgb, kExtended), VK_COLOR_SPACE_EXTENDED_SRGB_NONLINEAR_EXT);
  EXPECT_EQ(asked.imageFormat, VK_FORMAT_R16G16B16A16_SFLOAT);
  EXPECT_EQ(choose(WGPUPredefinedColorSpace_SkuaSRGBLinear, kExtended), kLinear);
  config.format = WGPUTextureFormat_BGRA8Unorm;
  EXPECT_EQ(choose(kP3, kStandard), VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT);
  EXPECT_TRUE(turnsInto({1, 0.2, 0, 1}, 0xFF3300));
}

TEST_F(Displays, FramesAreConvertedForADisplayThatTakesOnlyLinearColors) {
  EXPECT_EQ(choose(kSrgb, kExtended), kLinear);
  EXPECT_TRUE(turnsInto({0.5, 0.75, 0.02, 1}, 0x378500));
  EXPECT_EQ(choose(kP3, kExtended), kLinear);
  EXPECT_TRUE(turnsInto({0.8868, 0.4613, 0.3215, 1}, 0xE42810));

  // A green past 1 takes more from the red than one that is clamped.
  EXPECT_TRUE(turnsInto({0.8, 1.2, 0.6, 1}, 0x66FF38));
  EXPECT_EQ(choose(kP3, kStandard), kLinear);
  EXPECT_TRUE(turnsInto({0.8, 1.2, 0.6, 1}, 0x83FF42));
}

TEST_F(Displays, WhatTheDisplayCannotShowIsRefused) {
  EXPECT_TRUE(has(kSrgb, kExtended));
  EXPECT_TRUE(has(kSrgb, kStandard));
  offered.back().colorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
  EXPECT_FALSE(has(kSrgb, kExtended));
  EXPECT_INVALID("with Extended tone mapping", choose(kSrgb, kExtended));
  config.format = WGPUTextureFormat_BGRA8Unorm;
  EXPECT_FALSE(has(kSrgb, kExtended));
  EXPECT_FALSE(has(kP3, kStandard));
  EXPECT_INVALID("unknown value", choose(kSrgb, WGPUToneMappingMode_Force32));
}

TEST_F(Displays, AColorModeWithAnUnknownLinkIsNotOffered) {
  WGPUChainedStruct link{nullptr, WGPUSType_ShaderSourceWGSL};
  const WGPUSkuaSurfaceColorMode wanted{&link, config.format, kSrgb, kStandard};
  EXPECT_TRUE(has(kSrgb, kStandard));
  EXPECT_FALSE(wgpuSurfaceSkuaHasColorMode(surface, adapter, &wanted));
}

TEST_F(Surfaces, TheFrameLatencyChoosesTheNumberOfImages) {
  const Replacement swapchains{"vkCreateSwapchainKHR", createSwapchain};
  WGPUSkuaSurfaceLatency latency = WGPU_SKUA_SURFACE_LATENCY_INIT;
  config.nextInChain = &latency.chain;
  latency.maxFrameLatency = 5;
  configure();
  EXPECT_EQ(asked.minImageCount, 6U);
  latency.maxFrameLatency = UINT32_MAX;
  configure();
  EXPECT_LE(asked.minImageCount, 17U);
  show(0x123456);
  EXPECT_TRUE(shows(0x123456));
}

TEST_F(Surfaces, WithALatencyOfOneAFrameBeginsWhenTheLastHasRun) {
  WGPUSkuaSurfaceLatency latency = WGPU_SKUA_SURFACE_LATENCY_INIT;
  latency.maxFrameLatency = 1;
  config.nextInChain = &latency.chain;
  configure();
  {
    // The driver never sees a present whose submission is held.
    const Fault dropsPresents("vkQueuePresentKHR");
    const GpuHold hold(device);
    show(0x123456);
    const uint64_t acquires = callCount("vkAcquireNextImageKHR");
    acquire(kTimeout);
    EXPECT_EQ(callCount("vkAcquireNextImageKHR"), acquires);
  }
  EXPECT_TRUE(acquire());
}

}  // namespace
}  // namespace skua::test
