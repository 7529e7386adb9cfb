// Programs take a surface's first format. The build links this to each library in turn, and says in
// FIRST_FORMAT which format that library's clients expect.

#include <algorithm>

#include "../cpp/program.h"
#include "native_window.h"

#if __has_include(<wgpu.h>)
#include <wgpu.h>
#endif

namespace program {
namespace {

TEST_F(Program, TheFirstSurfaceFormatIsTheOneThatClientsExpect) {
  const auto window = skua::test::kUsualOpener.second();
  wgpu::SurfaceDescriptor desc;
  desc.nextInChain = reinterpret_cast<const wgpu::ChainedStruct*>(window->source());
  const wgpu::Surface surface = instance.CreateSurface(&desc);
  wgpu::SurfaceCapabilities offered;
  ASSERT_TRUE(surface.GetCapabilities(adapter, &offered));

  EXPECT_EQ(offered.formats[0], wgpu::TextureFormat::FIRST_FORMAT);
  for (const auto format : {wgpu::TextureFormat::BGRA8Unorm, wgpu::TextureFormat::BGRA8UnormSrgb}) {
    EXPECT_EQ(std::count(offered.formats, offered.formats + offered.formatCount, format), 1);
  }
}

#if __has_include(<wgpu.h>)
TEST_F(Program, WithWgpuNativesLatencyOfOneAFrameBeginsOnAnEmptyQueue) {
  ASSERT_EQ(connect(), "");
  const auto window = skua::test::kUsualOpener.second();
  window->resize(64, 48);
  wgpu::SurfaceDescriptor desc;
  desc.nextInChain = reinterpret_cast<const wgpu::ChainedStruct*>(window->source());
  const wgpu::Surface surface = instance.CreateSurface(&desc);
  const WGPUSurfaceConfigurationExtras extras{
      {nullptr, static_cast<WGPUSType>(WGPUSType_SurfaceConfigurationExtras)}, 1};
  wgpu::SurfaceConfiguration config;
  config.nextInChain = reinterpret_cast<const wgpu::ChainedStruct*>(&extras);
  config.device = device;
  config.format = wgpu::TextureFormat::BGRA8Unorm;
  config.width = 64;
  config.height = 48;
  surface.Configure(&config);
  for (int i = 0; i < 4; ++i) {
    wgpu::SurfaceTexture frame;
    surface.GetCurrentTexture(&frame);
    ASSERT_TRUE(frame.texture);
    EXPECT_TRUE(wgpuDevicePoll(device.Get(), false, nullptr));
    EXPECT_TRUE(surface.Present());
  }
}
#endif

}  // namespace
}  // namespace program
