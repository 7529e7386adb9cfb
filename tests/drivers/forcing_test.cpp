// Forcing a workaround on or off changes what the adapter offers, or what the driver is given. With
// one off, these tests stay clear of its fault, so that they pass on any driver. The workarounds
// for shaders are in forcing_shaders_test.cpp.

#include <unistd.h>

#include <numeric>

#include "device/device.h"
#include "drivers/forced.h"
#include "support/driver.h"
#include "vulkan/functions.h"

namespace skua::test {
namespace {

WGPULimits limitsOf(const Gpu& gpu) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuAdapterGetLimits(gpu.adapter, &limits);
  return limits;
}

bool isLavapipe(const Gpu& gpu, uint32_t beforeVersion = UINT32_MAX) {
  const vk::PhysicalDevice& physical = fromApi(gpu.device.get())->vulkan().physical;
  return physical.driverProperties.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
         physical.properties.driverVersion < beforeVersion;
}

// ---- What an adapter offers ----

// A driver with room for more than the workarounds allow.
void raiseLimits(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceProperties)(device, properties);
  properties->limits.maxPerStageDescriptorSamplers = 1000;
  properties->limits.maxDescriptorSetSamplers = 3000;
  properties->limits.maxPerStageDescriptorSampledImages = 1000;
  properties->limits.maxDescriptorSetSampledImages = 3000;
  properties->limits.maxPerStageResources = 3000;
  properties->limits.maxStorageBufferRange = UINT32_MAX;
}

void raiseBufferSizes(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceProperties2)(device, properties);
  for (auto* link = static_cast<VkBaseOutStructure*>(properties->pNext); link; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(link)->maxMemoryAllocationSize = 3U
                                                                                             << 30;
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceVulkan13Properties*>(link)->maxBufferSize = 3U << 30;
    }
  }
}

// The parameter is whether the workaround is on.
class Forcing : public testing::TestWithParam<bool> {
 protected:
  static Gpu force(const char* workaround) { return gpuForcing(workaround, GetParam()); }
};

INSTANTIATE_TEST_SUITE_P(Workaround, Forcing, testing::Bool());

TEST_P(Forcing, LimitStorageBindings) {
  const Replacement limits("vkGetPhysicalDeviceProperties", raiseLimits);
  const Replacement sizes("vkGetPhysicalDeviceProperties2", raiseBufferSizes);
  EXPECT_EQ(limitsOf(force("limit_storage_bindings")).maxStorageBufferBindingSize,
            GetParam() ? (2U << 30) - 4 : 3U << 30);
}

TEST_P(Forcing, LimitSamplers) {
  const Replacement limits("vkGetPhysicalDeviceProperties", raiseLimits);
  const ForcedWorkarounds alone("-limit_sampled_pairs");
  EXPECT_EQ(limitsOf(force("limit_samplers")).maxSamplersPerShaderStage, GetParam() ? 32U : 128U);
}

TEST_P(Forcing, LimitSampledPairs) {
  const Replacement raised("vkGetPhysicalDeviceProperties", raiseLimits);
  const WGPULimits limits = limitsOf(force("limit_sampled_pairs"));
  EXPECT_EQ(limits.maxSamplersPerShaderStage, GetParam() ? 16U : 32U);
  EXPECT_EQ(limits.maxSampledTexturesPerShaderStage, GetParam() ? 48U : 128U);
}

TEST_P(Forcing, WithholdPipelineStatistics) {
  const Gpu gpu = force("withhold_pipeline_statistics");
  EXPECT_EQ(wgpuAdapterHasFeature(gpu.adapter, WGPUFeatureName_SkuaPipelineStatistics) == 0,
            GetParam());
}

TEST_P(Forcing, WithholdSubgroups) {
  const Gpu gpu = force("withhold_subgroups");
  EXPECT_EQ(wgpuAdapterHasFeature(gpu.adapter, WGPUFeatureName_Subgroups) == 0, GetParam());
  EXPECT_FALSE(GetParam() &&
               wgpuAdapterHasFeature(gpu.adapter, WGPUFeatureName_SubgroupSizeControl));
}

// ---- Textures ----

uint32_t tiedAllocations;

VkResult noteAllocation(VkDevice device, const VkMemoryAllocateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const auto* dedicated = static_cast<const VkMemoryDedicatedAllocateInfo*>(info->pNext);
  tiedAllocations += dedicated && dedicated->image ? 1 : 0;
  return DRIVER_ENTRY(vkAllocateMemory)(device, info, allocator, memory);
}

// Each texture follows a like one that is gone, whose memory it would otherwise be given.
TEST_P(Forcing, Separate2DImages) {
  const Gpu gpu = force("separate_2d_images");
  const Replacement spy("vkAllocateMemory", noteAllocation);
  tiedAllocations = 0;
  for (uint32_t turn = 1; turn <= 5; ++turn) {
    const Texture texture = gpu.createTexture({2, 1, 1});
    gpu.writeTexture(texture, Words{turn, 7}.data());
    EXPECT_EQ(as<uint32_t>(gpu.readTexture(texture)), (Words{turn, 7}));
    wgpuTextureDestroy(texture);
  }
  EXPECT_EQ(tiedAllocations, GetParam() ? 5U : 0U);
}

TEST_P(Forcing, ClearMippedBytesWhole) {
  const Gpu gpu = force("clear_mipped_bytes_whole");
  const Texture texture = gpu.createTexture({8, 8, 2}, WGPUTextureFormat_R8Unorm, Gpu::kTarget, 3);
  const uint64_t before = callCount("vkCmdClearColorImage");
  const auto clears = [&] { return callCount("vkCmdClearColorImage") - before; };
  const Bytes written(32, 9);
  gpu.writeTexture(texture, written.data(), {.mip = 1, .blockBytes = 1});
  EXPECT_EQ(gpu.readTexture(texture, {.mip = 1, .blockBytes = 1}), written);
  EXPECT_EQ(clears(), GetParam() ? 3U : 0U);
  EXPECT_EQ(gpu.readTexture(texture, {.mip = 0, .blockBytes = 1}), Bytes(128));
  EXPECT_EQ(gpu.readTexture(texture, {.mip = 2, .blockBytes = 1}), Bytes(8));
  EXPECT_EQ(clears(), GetParam() ? 3U : 2U);
}

VkComponentSwizzle lastRedSwizzle;

VkResult noteSwizzle(VkDevice device, const VkImageViewCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImageView* view) {
  lastRedSwizzle = info->components.r;
  return DRIVER_ENTRY(vkCreateImageView)(device, info, allocator, view);
}

TEST_P(Forcing, SwizzleOneFromAlpha) {
  const Gpu gpu = gpuForcing("swizzle_one_from_alpha", GetParam(), {.allFeatures = true});
  const bool needsItOff = isLavapipe(gpu, VK_MAKE_API_VERSION(0, 26, 2, 0));
  const Replacement spy("vkCreateImageView", noteSwizzle);
  const std::tuple<WGPUTextureFormat, std::string, bool> cases[] = {
      {WGPUTextureFormat_Depth32Float, "texture_depth_2d", true},
      {WGPUTextureFormat_Stencil8, "texture_2d<u32>", true},
      {WGPUTextureFormat_RGBA8Unorm, "texture_2d<f32>", false}};
  for (const auto& [format, type, isAffected] : cases) {
    const Texture texture = gpu.createTexture({1, 1, 1}, format, WGPUTextureUsage_TextureBinding);
    WGPUTextureComponentSwizzleDescriptor swizzle = WGPU_TEXTURE_COMPONENT_SWIZZLE_DESCRIPTOR_INIT;
    swizzle.swizzle.r = WGPUComponentSwizzle_One;
    WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    desc.nextInChain = &swizzle.chain;
    const Buffer out = gpu.createBuffer(4);
    gpu.runCompute("@group(0) @binding(1) var image: " + type + R"(;
      @group(0) @binding(0) var<storage, read_write> out: f32;
      @compute @workgroup_size(1) fn main() { out = vec4f(vec4(textureLoad(image, vec2(0), 0))).r; })",
                   {out, TextureView(wgpuTextureCreateView(texture, &desc))});
    EXPECT_EQ(lastRedSwizzle,
              GetParam() && isAffected ? VK_COMPONENT_SWIZZLE_A : VK_COMPONENT_SWIZZLE_ONE);
    const float red = gpu.read<float>(out)[0];
    if (!isAffected || GetParam() != needsItOff) {
      EXPECT_EQ(red, 1) << type;
    }
  }
}

// ---- Commands ----

std::vector<std::pair<uint64_t, uint64_t>> fills;  // The offset modulo 16, and the size.

void noteFill(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
              uint32_t word) {
  fills.emplace_back(offset % 16, size);
  DRIVER_ENTRY(vkCmdFillBuffer)(commands, buffer, offset, size, word);
}

// The size is no multiple of 16, with which the fault is not known to show.
TEST_P(Forcing, SplitUnalignedFills) {
  const Gpu gpu = force("split_unaligned_fills");
  Words expected(1100, 7);
  const Buffer buffer = gpu.bufferWith(expected);
  EXPECT_EQ(gpu.read(buffer), expected);
  const Replacement spy("vkCmdFillBuffer", noteFill);
  fills.clear();
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, buffer, 4, 4200);
  gpu.submit(encoder);
  using Fills = decltype(fills);
  EXPECT_EQ(fills, (GetParam() ? Fills{{4, 12}, {0, 4188}} : Fills{{4, 4200}}));
  std::fill_n(expected.begin() + 1, 1050, 0);
  EXPECT_EQ(gpu.read(buffer), expected);
}

uint32_t lastRegionCount;

void noteRegions(VkCommandBuffer commands, VkImage from, VkImageLayout fromLayout, VkImage to,
                 VkImageLayout toLayout, uint32_t count, const VkImageCopy* regions) {
  lastRegionCount = count;
  DRIVER_ENTRY(vkCmdCopyImage)(commands, from, fromLayout, to, toLayout, count, regions);
}

TEST_P(Forcing, CopyLayersSingly) {
  const Gpu gpu = force("copy_layers_singly");
  const Replacement spy("vkCmdCopyImage", noteRegions);
  const Texture from = gpu.createTexture({1, 1, 4});
  const Texture to = gpu.createTexture({1, 1, 4});
  gpu.writeTexture(from, Words{1, 2, 3, 4}.data());
  const WGPUTexelCopyTextureInfo source{from, 0, {0, 0, 1}};
  const WGPUTexelCopyTextureInfo destination{to};
  const WGPUExtent3D size{1, 1, 3};
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderCopyTextureToTexture(encoder, &source, &destination, &size);
  gpu.submit(encoder);
  EXPECT_EQ(lastRegionCount, GetParam() ? 3U : 1U);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(to)), (Words{2, 3, 4, 0}));
}

TEST_P(Forcing, ResolveLayersByCopy) {
  const Gpu gpu = force("resolve_layers_by_copy");
  const Texture target = gpu.createTexture({1, 1, 2});
  WGPUTextureViewDescriptor desc = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
  desc.baseArrayLayer = desc.arrayLayerCount = 1;
  const TextureView layer = wgpuTextureCreateView(target, &desc);
  const TextureView samples = Gpu::viewOf(gpu.createTexture(
      {1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment, 1, 4));
  WGPURenderPassColorAttachment color = Gpu::cleared(samples);
  color.resolveTarget = layer;
  const uint64_t copies = callCount("vkCmdCopyImage");
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuRenderPassEncoderEnd(Gpu::beginRenderPass(encoder, {color}));
  gpu.submit(encoder);
  EXPECT_EQ(callCount("vkCmdCopyImage") - copies, GetParam() ? 1U : 0U);
}

// Where the driver lacks robustBufferAccess2, a storage buffer too has a VkBuffer of its own.
TEST_P(Forcing, SeparateFetchedBuffers) {
  const Gpu gpu = force("separate_fetched_buffers");
  const Buffer opensBlock = gpu.createBuffer(16);
  const auto vulkanBuffersFor = [&](WGPUBufferUsage usage) {
    const uint64_t before = callCount("vkCreateBuffer");
    gpu.createBuffer(16, usage);
    return callCount("vkCreateBuffer") - before;
  };
  const uint64_t expected = GetParam() ? 1 : vulkanBuffersFor(WGPUBufferUsage_Storage);
  EXPECT_EQ(vulkanBuffersFor(WGPUBufferUsage_Vertex), expected);
  EXPECT_EQ(vulkanBuffersFor(WGPUBufferUsage_Index), expected);
}

VkImageLayout lastAttachmentLayout;

void noteAttachmentLayout(VkCommandBuffer commands, const VkRenderingInfo* info) {
  lastAttachmentLayout = info->pColorAttachments[0].imageLayout;
  DRIVER_ENTRY(vkCmdBeginRendering)(commands, info);
}

TEST_P(Forcing, KeepImagesGeneral) {
  const Gpu gpu = force("keep_images_general");
  const Replacement spy("vkCmdBeginRendering", noteAttachmentLayout);
  const Texture target = gpu.createTexture({1, 1, 1});
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuRenderPassEncoderEnd(
      Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target), {1, 0, 0, 0})}));
  gpu.submit(encoder);
  EXPECT_EQ(lastAttachmentLayout,
            GetParam() ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(target)), Words{255});
}

uint32_t lastFirstIndex;

void noteFirstIndex(VkCommandBuffer commands, uint32_t count, uint32_t instances, uint32_t first,
                    int32_t baseVertex, uint32_t firstInstance) {
  lastFirstIndex = first;
  DRIVER_ENTRY(vkCmdDrawIndexed)(commands, count, instances, first, baseVertex, firstInstance);
}

// Vertex n paints pixel n of a row of four.
RenderPipeline pointPipeline(const Gpu& gpu) {
  return gpu.renderPipeline(R"(
    @vertex fn place(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
      return vec4f(f32(n) / 2 - 0.75, 0, 0, 1);
    }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0, 0, 0); })",
                            {.primitive = {.topology = WGPUPrimitiveTopology_PointList}});
}

TEST_P(Forcing, ResetDrawCount) {
  const Gpu gpu = gpuForcing("reset_draw_count", GetParam(), {.allFeatures = true});
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_SkuaMultiDrawIndirect)) {
    GTEST_SKIP() << "the adapter has no multi-draws";
  }
  const bool isInForce = GetParam() && isLavapipe(gpu);
  const Texture target = gpu.createTexture({4, 1, 1});
  const Buffer draws = gpu.bufferWith({1, 1, 2, 0, 1, 1, 3, 0}, WGPUBufferUsage_Indirect);
  const uint64_t before = callCount("vkCmdDrawIndirectCount");
  const CommandEncoder encoder = gpu.createEncoder();
  const RenderPassEncoder pass = Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(pass, pointPipeline(gpu));
  wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, draws, 0, 2, draws, 0);
  wgpuRenderPassEncoderEnd(pass);
  gpu.submit(encoder);
  EXPECT_EQ(callCount("vkCmdDrawIndirectCount") - before, isInForce ? 2U : 1U);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(target)), (Words{0, 0, 0xFF, 0}));
}

TEST_P(Forcing, AddIndexOffsetToDraws) {
  const Gpu gpu = force("add_index_offset_to_draws");
  const Replacement spy("vkCmdDrawIndexed", noteFirstIndex);
  const Texture target = gpu.createTexture({4, 1, 1});
  const Buffer indices = gpu.bufferWith({0, 0, 3, 2}, WGPUBufferUsage_Index);
  const CommandEncoder encoder = gpu.createEncoder();
  const RenderPassEncoder pass = Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(pass, pointPipeline(gpu));
  wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 8, 8);
  wgpuRenderPassEncoderDrawIndexed(pass, 1, 1, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  gpu.submit(encoder);
  EXPECT_EQ(lastFirstIndex, GetParam() ? 3U : 1U);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(target)), (Words{0, 0, 0xFF, 0}));
}

TEST_P(Forcing, DeferOcclusionQueries) {
  const Gpu gpu = force("defer_occlusion_queries");
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Occlusion, .count = 2};
  const QuerySet set = wgpuDeviceCreateQuerySet(gpu.device, &desc);
  const Buffer counts = gpu.createBuffer(16, Gpu::kStorage | WGPUBufferUsage_QueryResolve);
  const TextureView target = Gpu::viewOf(gpu.createTexture({4, 1, 1}));
  const uint64_t begun = callCount("vkCmdBeginQuery");
  const CommandEncoder encoder = gpu.createEncoder();
  const RenderPassEncoder pass =
      Gpu::beginRenderPass(encoder, {Gpu::cleared(target)}, nullptr, set);
  wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
  wgpuRenderPassEncoderEndOcclusionQuery(pass);
  wgpuRenderPassEncoderBeginOcclusionQuery(pass, 1);
  wgpuRenderPassEncoderSetPipeline(pass, pointPipeline(gpu));
  wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
  wgpuRenderPassEncoderEndOcclusionQuery(pass);
  wgpuRenderPassEncoderEnd(pass);
  wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 2, counts, 0);
  gpu.submit(encoder);
  EXPECT_EQ(callCount("vkCmdBeginQuery") - begun, GetParam() ? 1U : 2U);
  const std::vector<uint64_t> found = gpu.read<uint64_t>(counts);
  EXPECT_EQ(found[0], 0U);
  EXPECT_GT(found[1], 0U);
}

TEST_P(Forcing, ResetViewMask) {
  const Gpu gpu = gpuForcing("reset_view_mask", GetParam(), {.allFeatures = true});
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_SkuaMultiview)) {
    GTEST_SKIP() << "the adapter lacks SkuaMultiview";
  }
  const Texture target = gpu.createTexture({1, 1, 2});
  const TextureView layers = Gpu::viewOf(target);
  WGPURenderPassColorAttachment color = Gpu::cleared(layers);
  color.clearValue.r = 1;
  const uint64_t begun = callCount("vkCmdBeginRendering");
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuRenderPassEncoderEnd(Gpu::beginRenderPass(encoder, {color}));
  gpu.submit(encoder);
  EXPECT_EQ(callCount("vkCmdBeginRendering") - begun, GetParam() ? 2U : 1U);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(target)), (Words{0xFF, 0xFF}));
}

// ---- The process ----

// So many small writes take a kernel, the first that is compiled early.
void expectManySmallWrites(const Gpu& gpu) {
  Words expected(200);
  const Buffer buffer = gpu.createBuffer(4 * expected.size());
  for (uint32_t i = 0; i < expected.size(); i += 2) gpu.write(buffer, 4 * i, {expected[i] = i + 1});
  EXPECT_EQ(gpu.read(buffer), expected);
}

TEST_P(Forcing, CompileKernelsEarly) {
  const uint64_t before = callCount("vkCreateComputePipelines");
  const auto compiles = [&] { return callCount("vkCreateComputePipelines") - before; };
  const Gpu gpu = force("compile_kernels_early");
  if (GetParam()) {
    EXPECT_TRUE(eventually([&] { return compiles() == 4; }));
  }
  expectManySmallWrites(gpu);
  EXPECT_EQ(compiles(), GetParam() ? 4U : 1U);
}

TEST(EarlyKernels, ThatFailAreCompiledWhenTheyAreNeeded) {
  const NthFault fault("vkCreateComputePipelines", 0, VK_ERROR_OUT_OF_HOST_MEMORY);
  const Gpu gpu = gpuForcing("compile_kernels_early", true);
  ASSERT_TRUE(eventually([&] { return fault.struck(); }));
  expectManySmallWrites(gpu);
}

TEST(EarlyKernels, StopWhenTheDeviceIsDestroyed) {
  const uint64_t before = callCount("vkCreateComputePipelines");
  {
    Hold compiler("vkCreateComputePipelines");
    const Gpu gpu = gpuForcing("compile_kernels_early", true);
    EXPECT_TRUE(compiler.caught());
    wgpuDeviceDestroy(gpu.device);
    compiler.release();
  }
  EXPECT_EQ(callCount("vkCreateComputePipelines") - before, 1U);
}

[[noreturn]] void exitWithWhetherTeardownIsSkipped(bool isOn) {
  setenv("SKUA_TEST_LAYER", "off", 1);  // With the layer, calls are skipped in any case.
  std::atexit([] { _exit(vk::isClosed(vk::EntryKind::Teardown) ? 11 : 10); });
  const Gpu gpu = gpuForcing("skip_calls_at_exit", isOn);
  std::exit(0);
}

TEST_P(Forcing, SkipCallsAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWithWhetherTeardownIsSkipped(GetParam()),
              testing::ExitedWithCode(GetParam() ? 11 : 10), "");
}

// ---- The queue. Bursts have a file of their own. ----

TEST_P(Forcing, PatchTextures) {
  const Gpu gpu = force("patch_textures");
  const Texture texture = gpu.createTexture({256, 1, 1});
  const WGPUTexelCopyBufferLayout layout{0, 4, 1};
  const WGPUExtent3D texel{1, 1, 1};
  const uint64_t dispatches = callCount("vkCmdDispatch");
  for (uint32_t x = 0; x < 256; ++x) {
    const WGPUTexelCopyTextureInfo to{texture, 0, {x, 0, 0}};
    wgpuQueueWriteTexture(gpu.queue, &to, &x, 4, &layout, &texel);
  }
  Words expected(256);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(as<uint32_t>(gpu.readTexture(texture)), expected);
  EXPECT_EQ(callCount("vkCmdDispatch") != dispatches, GetParam());
}

// A busy machine can disturb the count either way, so this tries again.
TEST_P(Forcing, PollBeforeWaiting) {
  const Gpu gpu = force("poll_before_waiting");
  const Buffer buffer = gpu.bufferWith({7});
  GpuHold hold(gpu.device);
  gpu.submit(gpu.createEncoder());
  WGPUFutureWaitInfo done{
      wgpuQueueOnSubmittedWorkDone(gpu.queue, {nullptr, WGPUCallbackMode_WaitAnyOnly})};
  EXPECT_TRUE(eventually([&] {
    const uint64_t looks = callCount("vkGetSemaphoreCounterValue");
    EXPECT_EQ(wgpuInstanceWaitAny(gpu.instance, 1, &done, kMillisecondNs), WGPUWaitStatus_TimedOut);
    return (callCount("vkGetSemaphoreCounterValue") - looks > 10) == GetParam();
  }));
  hold.release();
  EXPECT_EQ(gpu.read(buffer), Words{7});
}

}  // namespace
}  // namespace skua::test
