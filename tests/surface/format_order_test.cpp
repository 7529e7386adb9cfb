// Programs take a surface's first format. The build links this to each library in turn, and says in
// FIRST_FORMAT which format that library's clients expect.

#include <algorithm>

#include "../cpp/program.h"
#include "native_window.h"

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

}  // namespace
}  // namespace program
