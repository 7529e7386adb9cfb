// The sweeps of sweep.h, over the workload and over a window.

#include <gmock/gmock.h>
#include <skua/skua.h>
#include <unistd.h>

#include <filesystem>

#include "reliability/sweep.h"
#include "reliability/workload.h"
#include "surface/native_window.h"

namespace skua::test {
namespace {

using testing::IsSupersetOf;

using Faults = testing::TestWithParam<Sweep>;

INSTANTIATE_TEST_SUITE_P(Every, Faults, testing::ValuesIn(kSweeps),
                         [](const auto& info) { return info.param.name; });

TEST_P(Faults, InTheWorkload) {
  const std::string folder = testing::TempDir() + "skua-faults-" + std::to_string(getpid());
  WGPUSkuaPipelineCacheOptions cache = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
  cache.directory = view(folder);
  const SweepResult result = sweep(
      GetParam(),
      [&](Witness& witness) {
        const Connection connection(witness, &cache.chain);
        return runWorkload(witness, connection);
      },
      [&] { std::filesystem::remove_all(folder); });
  std::filesystem::remove_all(folder);
  if (GetParam().failsTheDriver()) {
    EXPECT_THAT(
        result.failedEntries,
        IsSupersetOf({"vkCreateInstance", "vkCreateDevice", "vkAllocateMemory", "vkMapMemory",
                      "vkCreateImageView", "vkCreateSampler", "vkCreateQueryPool",
                      "vkAllocateDescriptorSets", "vkCreateComputePipelines",
                      "vkCreateGraphicsPipelines", "vkGetPipelineCacheData", "vkEndCommandBuffer",
                      "vkQueueSubmit2", "vkGetSemaphoreCounterValue", "vkQueueWaitIdle"}));
  }
}

// Shows six frames. Before the fifth it configures the surface again, with a size that is not the
// window's.
bool showFrames(Witness& witness, const Connection& connection, WGPUChainedStruct* source) {
  const WGPUSurfaceDescriptor desc{source, view("a surface with a long label")};
  const Surface surface = wgpuInstanceCreateSurface(connection.instance, &desc);
  WGPUSurfaceCapabilities capabilities = WGPU_SURFACE_CAPABILITIES_INIT;
  wgpuSurfaceGetCapabilities(surface, connection.adapter, &capabilities);
  wgpuSurfaceCapabilitiesFreeMembers(capabilities);
  WGPUSurfaceConfiguration config{.device = connection.device,
                                  .format = WGPUTextureFormat_BGRA8Unorm,
                                  .usage = WGPUTextureUsage_RenderAttachment,
                                  .width = 64,
                                  .height = 48};
  int shown = 0;
  for (int frame = 0; frame < 6; ++frame) {
    if (frame == 4) config.height = 40;
    if (frame % 4 == 0) wgpuSurfaceConfigure(surface, &config);
    WGPUSurfaceTexture current = WGPU_SURFACE_TEXTURE_INIT;
    wgpuSurfaceGetCurrentTexture(surface, &current);
    const Texture texture = current.texture;
    if (current.status == WGPUSurfaceGetCurrentTextureStatus_Timeout) {
      witness.complain("");  // An image has gone missing, and nothing says so.
    }
    if (frame == 1) wgpuTextureDestroy(texture);
    shown += texture && wgpuSurfacePresent(surface) == WGPUStatus_Success;
  }
  return shown == 6;
}

TEST_P(Faults, InAWindow) {
  const std::unique_ptr<NativeWindow> window = openXcbWindow();
  window->resize(64, 48);
  const SweepResult result = sweep(GetParam(), [&](Witness& witness) {
    const Connection connection(witness);
    return showFrames(witness, connection, window->source());
  });
  if (GetParam().failsTheDriver()) {
    EXPECT_THAT(
        result.failedEntries,
        IsSupersetOf({"vkCreateXcbSurfaceKHR", "vkCreateSwapchainKHR", "vkAcquireNextImageKHR",
                      "vkWaitForFences", "vkResetFences", "vkQueuePresentKHR", "vkQueueSubmit"}));
  }
}

}  // namespace
}  // namespace skua::test
