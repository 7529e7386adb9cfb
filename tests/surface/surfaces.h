// Fixtures with a surface on a real window, whose pixels are read back from the display.

#pragma once

#include "native_window.h"
#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {

using Status = WGPUSurfaceGetCurrentTextureStatus;
inline constexpr Status kOptimal = WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal;
inline constexpr Status kSuboptimal = WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal;
inline constexpr Status kTimeout = WGPUSurfaceGetCurrentTextureStatus_Timeout;
inline constexpr Status kLost = WGPUSurfaceGetCurrentTextureStatus_Lost;
inline constexpr Status kError = WGPUSurfaceGetCurrentTextureStatus_Error;

class Surfaces : public OwnDeviceTest {
 protected:
  explicit Surfaces(std::unique_ptr<NativeWindow> native = kUsualOpener.second())
      : OwnDeviceTest({.allFeatures = true}), window(std::move(native)) {
    createSurface();
    config.device = device;
    config.format = WGPUTextureFormat_BGRA8Unorm;
    resize(64, 48);
  }

  void createSurface() {
    surface.reset();
    const WGPUSurfaceDescriptor desc = {.nextInChain = window->source()};
    surface = wgpuInstanceCreateSurface(instance, &desc);
  }

  void configure() { wgpuSurfaceConfigure(surface, &config); }

  void resize(uint32_t width, uint32_t height) {
    window->resize(width, height);
    config.width = width;
    config.height = height;
    configure();
  }

  Texture acquire(Status expected = kOptimal) {
    WGPUSurfaceTexture current = WGPU_SURFACE_TEXTURE_INIT;
    wgpuSurfaceGetCurrentTexture(surface, &current);
    EXPECT_EQ(current.status, expected);
    return current.texture;
  }

  void present() { EXPECT_EQ(wgpuSurfacePresent(surface), WGPUStatus_Success); }

  CommandBuffer paint(WGPUTextureView view, uint32_t rgb) {
    const CommandEncoder encoder = createEncoder();
    const WGPUColor color = {(rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0, 1};
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(view, color)}));
    return finish(encoder);
  }

  void show(uint32_t rgb, Status expected = kOptimal) {
    submit(paint(viewOf(acquire(expected)), rgb));
    present();
  }

  bool shows(uint32_t rgb) {
    return eventually([&] { return window->pixelAt(0, 0) == rgb; });
  }

  std::unique_ptr<NativeWindow> window;
  Surface surface;  // Goes before the window.
  WGPUSurfaceConfiguration config = WGPU_SURFACE_CONFIGURATION_INIT;
};

inline std::string nameOfOpener(const testing::TestParamInfo<Opener>& info) {
  return info.param.first;
}

class EverySystem : public Surfaces, public testing::WithParamInterface<Opener> {
 protected:
  EverySystem() : Surfaces(GetParam().second()) {}
};

}  // namespace skua::test
