// The sweeps of sweep.h, over the workload, over uploads, sharing, shaders' reports and a window.

#include <gmock/gmock.h>
#include <skua/skua.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "api/observe.h"
#include "drivers/forced.h"
#include "reliability/sharing_faults.h"
#include "reliability/sweep.h"
#include "reliability/workload.h"
#include "support/layer.h"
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

constexpr uint32_t kTileCount = 64;
constexpr uint32_t kBurstLength = 12;

// Makes a write that workers help with, a patch, and a burst of submits while the GPU is busy with
// those. Each submit copies one word of the write, and the last copies the patch too.
bool upload(Witness& witness, const Connection& connection, const Words& words) {
  const auto& [instance, adapter, device, queue] = connection;
  std::array<uint32_t, kTileCount + kBurstLength> found;
  const WGPUBufferDescriptor largeDesc{.usage = Gpu::kStorage, .size = 4 * words.size()};
  const WGPUBufferDescriptor smallDesc{.usage = Gpu::kStorage, .size = sizeof found};
  const WGPUBufferDescriptor resultDesc{.usage = Gpu::kReadback, .size = sizeof found};
  const WGPUTextureDescriptor textureDesc{.usage = Gpu::kCopyable,
                                          .size = {kTileCount, 1, 1},
                                          .format = WGPUTextureFormat_R32Uint,
                                          .mipLevelCount = 1,
                                          .sampleCount = 1};
  const Buffer large = wgpuDeviceCreateBuffer(device, &largeDesc);
  const Buffer small = wgpuDeviceCreateBuffer(device, &smallDesc);
  const Buffer result = wgpuDeviceCreateBuffer(device, &resultDesc);
  const Texture texture = wgpuDeviceCreateTexture(device, &textureDesc);
  std::array<CommandBuffer, kBurstLength> steps;
  for (uint32_t i = 0; i < kBurstLength; ++i) {
    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, nullptr);
    const uint64_t offset = uint64_t{4} * (kTileCount + i);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, large, offset, small, offset, 4);
    if (i + 1 == kBurstLength) {
      const WGPUTexelCopyTextureInfo source{texture};
      const WGPUTexelCopyBufferInfo destination{{0, 256, 1}, small};
      wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &textureDesc.size);
      wgpuCommandEncoderCopyBufferToBuffer(encoder, small, 0, result, 0, sizeof found);
    }
    steps[i] = wgpuCommandEncoderFinish(encoder, nullptr);
  }

  wgpuQueueWriteBuffer(queue, large, 0, words.data(), largeDesc.size);
  const WGPUTexelCopyBufferLayout layout{0, 4, 1};
  const WGPUExtent3D texel{1, 1, 1};
  for (uint32_t x = 0; x < kTileCount; ++x) {
    const WGPUTexelCopyTextureInfo tile{texture, 0, {x, 0, 0}};
    wgpuQueueWriteTexture(queue, &tile, &words[x], 4, &layout, &texel);
  }
  for (WGPUCommandBuffer step : steps) wgpuQueueSubmit(queue, 1, &step);

  Witness::Call& mapped = witness.newCall();
  mapped.future = wgpuBufferMapAsync(result, WGPUMapMode_Read, 0, sizeof found,
                                     mapped.info<WGPUBufferMapCallbackInfo>());
  return witness.await(instance, mapped) &&
         wgpuBufferReadMappedRange(result, 0, found.data(), sizeof found) == WGPUStatus_Success &&
         std::equal(found.begin(), found.end(), words.begin());
}

TEST_P(Faults, InUploads) {
  const ForcedWorkarounds forced("patch_textures,gather_submits,poll_before_waiting");
  const Words words = sequence(5 << 18);
  sweep(GetParam(), [&](Witness& witness) { return upload(witness, Connection(witness), words); });
}

TEST_P(Faults, InSharing) {
  const ImportedImages importedImages;
  const SweepResult result =
      sweep(GetParam(), [](Witness& witness) { return share(witness, Connection(witness)); });
  if (GetParam().failsTheDriver()) {
    EXPECT_THAT(result.failedEntries,
                IsSupersetOf({"vkGetMemoryFdKHR", "vkGetMemoryHostPointerPropertiesEXT",
                              "vkCreateSemaphore", "vkSignalSemaphore"}));
  }
}

// Dispatches a shader that prints, races and indexes out of bounds, in a debug group.
bool report(Witness& witness) {
  std::atomic<int> reports = 0;
  const auto count = [](const WGPUSkuaShaderReport*, void* total, void*) {
    ++*static_cast<std::atomic<int>*>(total);
  };
  WGPUSkuaShaderReportOptions options{{nullptr, WGPUSType_SkuaShaderReportOptions},
                                      WGPUSkuaShaderFault_Bounds | WGPUSkuaShaderFault_Race,
                                      4,
                                      {nullptr, count, &reports}};
  const Connection connection(witness, &options.chain);
  WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, view(R"(enable skua_print;
    var<workgroup> one: array<u32, 1>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
      one[i] = i;
      print(i);
    })")};
  const WGPUShaderModuleDescriptor moduleDesc{&source.chain};
  const ShaderModule module = wgpuDeviceCreateShaderModule(connection.device, &moduleDesc);
  const WGPUComputePipelineDescriptor desc{
      .compute = {.module = module, .entryPoint = view("main")}};
  const ComputePipeline pipeline = wgpuDeviceCreateComputePipeline(connection.device, &desc);
  const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(connection.device, nullptr);
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderPushDebugGroup(pass, view("a debug group with a long name"));
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderPopDebugGroup(pass);
  wgpuComputePassEncoderEnd(pass);
  const CommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
  WGPUCommandBuffer handle = commands;
  wgpuQueueSubmit(connection.queue, 1, &handle);

  Witness::Call& done = witness.newCall();
  done.future =
      wgpuQueueOnSubmittedWorkDone(connection.queue, done.info<WGPUQueueWorkDoneCallbackInfo>());
  return witness.await(connection.instance, done) && reports == 4;
}

TEST_P(Faults, InShaderReports) { sweep(GetParam(), report); }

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
