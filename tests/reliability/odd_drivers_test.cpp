// What other hardware does, and the drivers at hand never show.

#include "support/odd_drivers.h"

#include <cstdlib>

#include "api/observe.h"
#include "device/device.h"
#include "reliability/workload.h"

namespace skua::test {
namespace {

#define EXPECT_OUT_OF_MEMORY(part, ...) EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, part, __VA_ARGS__)

// A fixture whose driver is odd before its instance is made, and until that is gone.
template <typename Driver>
struct Oddity {
  explicit Oddity(auto... options) : driver(options...) {}
  Driver driver;
  const Instance own = createInstance();
};

template <typename Driver>
class OddTest : private Oddity<Driver>, public OwnDeviceTest {
 protected:
  explicit OddTest(auto... options)
      : Oddity<Driver>(options...), OwnDeviceTest({.allFeatures = true, .instance = this->own}) {}
};

void expectTheWorkloadToWork() {
  Witness witness;
  witness.readTheLog();
  const Connection connection(witness);
  EXPECT_TRUE(runWorkload(witness, connection));
  EXPECT_EQ(witness.complaints(), 0) << witness.firstComplaint();
}

// ---- Memory ----

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags kLazy = VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;

TEST(OddMemories, TheWorkloadWorksOnEach) {
  for (const bool isUnified : {false, true}) {
    const OddMemory memory({.isUnified = isUnified});
    const uint64_t invalidations = callCount("vkInvalidateMappedMemoryRanges");
    expectTheWorkloadToWork();
    EXPECT_GT(callCount("vkInvalidateMappedMemoryRanges"), invalidations);
  }
}

// Filling new memory would hide what its last owner left.
struct Unfilled {
  Unfilled() { unsetenv("SKUA_FILL_MEMORY"); }
  ~Unfilled() { setenv("SKUA_FILL_MEMORY", "1", 1); }
};

class NonCoherent : Unfilled, public OddTest<OddMemory> {
 protected:
  NonCoherent() : OddTest(OddMemory::Options{}) {}
};

TEST_F(NonCoherent, WhatIsWrittenAtCreationIsReadBack) {
  EXPECT_EQ(read(bufferWith({1, 2}, kReadback)), (Words{1, 2}));
}

TEST_F(NonCoherent, WritesToABufferThatIsDestroyedWhileMappedDoNotHauntTheNext) {
  const WGPUBufferDescriptor desc{.usage = kReadback, .size = 4, .mappedAtCreation = true};
  const Buffer first = wgpuDeviceCreateBuffer(device, &desc);
  *static_cast<uint32_t*>(wgpuBufferGetMappedRange(first, 0, 4)) = 1;
  wgpuBufferDestroy(first);
  const Buffer second = createBuffer(4, kReadback);
  write(second, 0, {2});
  EXPECT_EQ(read(second), Words{2});
}

TEST_F(NonCoherent, UnmappingAnUnmappedBufferLeavesWhatTheGpuWrote) {
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {3});
  waitForQueue();
  wgpuBufferUnmap(buffer);
  EXPECT_EQ(read(buffer), Words{3});
}

TEST_F(NonCoherent, ABufferForMapWriteIsCachedAndKeepsWhatIsWritten) {
  const Buffer buffer = createBuffer(8, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
  EXPECT_NE(OddMemory::bytesWith(kCached), 0U);
  EXPECT_EQ(OddMemory::bytesWith(0, kCached), 0U);
  for (uint32_t turn = 1; turn <= 2; ++turn) {
    map(buffer, WGPUMapMode_Write);
    *static_cast<uint32_t*>(wgpuBufferGetMappedRange(buffer, 0, 8)) += 5;
    wgpuBufferUnmap(buffer);
    EXPECT_EQ(read(buffer), (Words{5 * turn, 0}));
  }
}

// As the JavaScript package has it. The parameter is whether the CPU can see the GPU's memory.
class Mirrors : Unfilled, public OddTest<OddMemory>, public testing::WithParamInterface<bool> {
 protected:
  Mirrors() : OddTest(OddMemory::Options{.isUnified = GetParam()}) {
    fromApi(WGPUDevice{device})->adapter().instance().lendMappingsFrom(4);
  }
};

TEST_P(Mirrors, WhatIsWrittenToOneDoesNotComeBack) {
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {3});
  map(buffer, WGPUMapMode_Read);
  *static_cast<uint32_t*>(const_cast<void*>(wgpuBufferGetConstMappedRange(buffer, 0, 4))) = 9;
  wgpuBufferUnmap(buffer);
  EXPECT_EQ(read(buffer), Words{3});
}

TEST_P(Mirrors, CountInTheReportAndTheBudget) {
  constexpr uint64_t kSize = 1 << 20;
  const Buffer buffer = createBuffer(kSize, kReadback);
  EXPECT_EQ(memoryOf(device).liveBytes, 2 * kSize);
  wgpuBufferDestroy(buffer);
  wgpuDeviceSkuaSetMemoryBudget(device, kSize * 3 / 2);
  EXPECT_OUT_OF_MEMORY("budget", createBuffer(kSize, kReadback));
}

INSTANTIATE_TEST_SUITE_P(NonCoherent, Mirrors, testing::Bool());

// The parameter is whether there is lazily allocated memory.
class Tiler : public OddTest<OddMemory>, public testing::WithParamInterface<bool> {
 protected:
  Tiler() : OddTest(OddMemory::Options{.hasLazyMemory = GetParam()}) {}
};

INSTANTIATE_TEST_SUITE_P(LazyMemory, Tiler, testing::Bool());

TEST_P(Tiler, TransientAttachmentsAloneTakeIt) {
  constexpr WGPUTextureUsage kTransient =
      WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TransientAttachment;
  constexpr WGPUExtent3D kSize = {64, 64, 1};
  const Texture target = createTexture(kSize);
  EXPECT_EQ(OddMemory::bytesWith(kLazy), 0U);
  const uint64_t before = memoryOf(device).liveBytes;
  const TextureView samples =
      viewOf(createTexture(kSize, WGPUTextureFormat_RGBA8Unorm, kTransient, 1, 4));
  const TextureView depths =
      viewOf(createTexture(kSize, WGPUTextureFormat_Depth24PlusStencil8, kTransient, 1, 4));
  EXPECT_EQ(OddMemory::bytesWith(kLazy), GetParam() ? memoryOf(device).liveBytes - before : 0);

  const TextureView resolved = viewOf(target);
  const CommandEncoder encoder = createEncoder();
  for (const double green : {0.0, 1.0}) {
    WGPURenderPassColorAttachment color = cleared(samples, {1, green, 0, 0});
    color.resolveTarget = resolved;
    color.storeOp = WGPUStoreOp_Discard;
    const WGPURenderPassDepthStencilAttachment depthStencil{.view = depths,
                                                            .depthLoadOp = WGPULoadOp_Clear,
                                                            .depthStoreOp = WGPUStoreOp_Discard,
                                                            .stencilLoadOp = WGPULoadOp_Clear,
                                                            .stencilStoreOp = WGPUStoreOp_Discard};
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {color}, &depthStencil));
  }
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), Words(size_t{64} * 64, 0xFFFF));
}

class FullHeap : public OddTest<OddMemory> {
 protected:
  static constexpr uint64_t kHeapSize = 64 * kMiB;
  FullHeap()
      : OddTest(OddMemory::Options{
            .heapSize = kHeapSize, .hasCoherentWindow = true, .allowsImagesOnHost = true}) {}

  // Whether a buffer waits for the memory of one that a busy GPU still uses.
  bool waitsForTheGpu() {
    const Buffer busy = createBuffer(kHeapSize / 2);
    GpuHold hold(device);
    write(busy, 0, {1});
    submit(createEncoder());
    wgpuBufferDestroy(busy);
    const uint64_t waits = callCount("vkWaitSemaphores");
    const Buffer next = createBuffer(kHeapSize / 2);
    return callCount("vkWaitSemaphores") != waits;
  }
};

TEST_F(FullHeap, ResourcesAndUploadsGoToTheHost) {
  const Buffer filler = createBuffer(kHeapSize);
  const Words words = sequence(kMiB);
  const Buffer buffer = createBuffer(4 * kMiB);
  const Texture texture = createTexture({1024, 1024, 1});
  write(buffer, 0, words);
  writeTexture(texture, words.data());
  EXPECT_TRUE(read(buffer) == words);
  EXPECT_TRUE(as<uint32_t>(readTexture(texture)) == words);
  EXPECT_EQ(OddMemory::bytesWith(kLocal), kHeapSize);
}

TEST_F(FullHeap, ResourcesWaitForTheGpuOnlyWhileNoneLiesOnTheHost) {
  const Buffer filler = createBuffer(kHeapSize / 2);
  const Buffer inGpu = createBuffer(kHeapSize / 2);
  const Buffer onHost = createBuffer(17 * kMiB);
  wgpuBufferDestroy(inGpu);
  EXPECT_FALSE(waitsForTheGpu());
  wgpuBufferDestroy(onHost);
  waitForQueue();
  EXPECT_TRUE(waitsForTheGpu());
}

TEST_F(FullHeap, MappableBuffersGoToTheGpuIfTheCpuCanSeeIt) {
  const Buffer filler = createBuffer(kHeapSize, kReadback);
  EXPECT_EQ(read(bufferWith({1, 2}, kReadback)), (Words{1, 2}));
  EXPECT_EQ(OddMemory::bytesWith(0, kLocal), kHeapSize);
}

TEST_F(FullHeap, AMappableBufferInTheGpuIsNoReasonNotToWait) {
  const Buffer hostFiller = createBuffer(kHeapSize, kReadback);
  const Buffer mappable = createBuffer(17 * kMiB, kReadback);
  wgpuBufferDestroy(hostFiller);
  waitForQueue();
  EXPECT_TRUE(waitsForTheGpu());
}

// The texture fits in the GPU only once the staging has left it.
TEST_F(FullHeap, UploadsInTheGpuMakeWayForAResource) {
  const Buffer buffer = createBuffer(20 * kMiB);
  const Words words = sequence(5 * kMiB);
  GpuHold hold(device);
  write(buffer, 0, words);
  ASSERT_GE(OddMemory::bytesWith(kLocal | kVisible), 20 * kMiB);
  const uint64_t images = callCount("vkCreateImage");
  const Task releaser([&] {
    EXPECT_TRUE(eventually([&] { return callCount("vkCreateImage") > images; }));
    hold.release();
  });
  const Texture texture = createTexture({4096, 1792, 1});
  EXPECT_GE(OddMemory::bytesWith(kLocal, kVisible), 48 * kMiB);
  EXPECT_TRUE(read(buffer) == words);
}

class FewAllocations : public OddTest<OddMemory> {
 protected:
  static constexpr uint32_t kCount = 12;
  FewAllocations() : OddTest(OddMemory::Options{.maxAllocationCount = kCount}) {}
};

TEST_F(FewAllocations, OneTooManyIsOutOfMemory) {
  std::vector<Buffer> buffers(kCount);
  for (Buffer& buffer : buffers) buffer = createBuffer(17 * kMiB);
  EXPECT_OUT_OF_MEMORY("allows only 12 allocations", createBuffer(17 * kMiB));
  wgpuBufferDestroy(buffers[0]);
  EXPECT_EQ(wgpuBufferGetSize(createBuffer(17 * kMiB)), 17 * kMiB);
}

TEST_F(FewAllocations, ImagesThatOnlyPreferTheirOwnShareThem) {
  std::vector<Texture> textures(kCount + 1);
  for (Texture& texture : textures) texture = createTexture({1024, 1024, 1});
  EXPECT_GE(memoryOf(device).liveBytes, textures.size() * 4 * kMiB);
}

class SmallHeap : public OddTest<OddMemory> {
 protected:
  static constexpr uint64_t kHeapSize = 200 * kMiB;
  SmallHeap() : OddTest(OddMemory::Options{.heapSize = kHeapSize}) {}
};

TEST_F(SmallHeap, PastItIsOutOfMemoryUntilOneDestroy) {
  const Buffer first = createBuffer(kHeapSize / 2);
  const Buffer onHost = createBuffer(kHeapSize / 2 + kMiB);
  EXPECT_OUT_OF_MEMORY("memory heap", createBuffer(kHeapSize / 2 + kMiB));
  wgpuBufferDestroy(first);
  const Buffer second = createBuffer(kHeapSize / 2 + kMiB);
  EXPECT_EQ(memoryOf(device).liveBytes, kHeapSize + 2 * kMiB);
}

TEST_F(SmallHeap, ReleasedBuffersMakeRoomForTheNext) {
  for (uint32_t turn = 0; turn < 8; ++turn) {
    const Buffer buffer = createBuffer(kHeapSize / 2 + kMiB);
    write(buffer, 0, {turn});
    EXPECT_EQ(memoryOf(device).liveBytes, kHeapSize / 2 + kMiB);
    EXPECT_LT(OddMemory::bytesWith(0, kLocal), kHeapSize / 2) << "it has settled for the host";
  }
}

TEST_F(SmallHeap, UsageStaysFlatWhileDestroyedTexturesKeepTheirHandles) {
  constexpr uint64_t kSize = 64 * kMiB;
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var input: texture_2d<f32>;
    @compute @workgroup_size(1) fn main() { _ = input; })");
  std::vector<std::tuple<Texture, TextureView, BindGroup>> kept;
  for (uint64_t total = 0; total <= 5 * kHeapSize; total += kSize) {
    const Texture texture = createTexture({4096, 4096, 1}, WGPUTextureFormat_RGBA8Unorm,
                                          WGPUTextureUsage_TextureBinding);
    const TextureView view = viewOf(texture);
    kept.emplace_back(texture, view, bindGroup(pipeline, {view}));
    if (kept.size() == 2) {
      const CommandEncoder encoder = createEncoder();
      dispatch(encoder, pipeline, std::get<BindGroup>(kept.back()));
      submit(encoder);
    }
    wgpuTextureDestroy(texture);
    ASSERT_TRUE(eventually([&] { return memoryOf(device).reservedBytes < kSize; }));
  }
}

// ---- Features, formats and limits ----

using Bare = OddTest<BareDriver>;

TEST(BareDrivers, TheWorkloadWorks) {
  const BareDriver driver;
  expectTheWorkloadToWork();
}

TEST_F(Bare, OffersNothingThatItCannotDo) {
  WGPUSupportedFeatures list = WGPU_SUPPORTED_FEATURES_INIT;
  wgpuAdapterGetFeatures(adapter, &list);
  std::vector offered(list.features, list.features + list.featureCount);
  for (const WGPUFeatureName needsNoBit :
       {WGPUFeatureName_SkuaExtendedMapWriteUsages, WGPUFeatureName_SkuaExtendedMapUsages,
        WGPUFeatureName_SkuaAdapterFormatAbilities, WGPUFeatureName_SkuaMultisampleArrays,
        WGPUFeatureName_SkuaEarlyDepthTest, WGPUFeatureName_SkuaCoherentStorage,
        WGPUFeatureName_SkuaVolatileStorage, WGPUFeatureName_SkuaTextureAtomic}) {
    std::erase(offered, needsNoBit);
  }
  EXPECT_EQ(offered, (std::vector{WGPUFeatureName_CoreFeaturesAndLimits,
                                  WGPUFeatureName_Depth32FloatStencil8,
                                  WGPUFeatureName_TextureComponentSwizzle}));
  wgpuSupportedFeaturesFreeMembers(list);
}

TEST_F(Bare, LimitsKeepWithinTheDriversSharedBudgets) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuAdapterGetLimits(adapter, &limits);
  const uint32_t outputs = limits.maxStorageBuffersPerShaderStage +
                           limits.maxStorageTexturesPerShaderStage + limits.maxColorAttachments;
  EXPECT_EQ(outputs, 20U);
  EXPECT_EQ(
      outputs + limits.maxSampledTexturesPerShaderStage + limits.maxUniformBuffersPerShaderStage,
      48U);
}

TEST(BareDrivers, AFragmentStagesOutputsHaveABudgetOfTheirOwn) {
  const BareDriver driver([](VkPhysicalDeviceLimits& limits) {
    limits.maxPerStageResources = 1000;
    limits.maxFragmentCombinedOutputResources = 23;
  });
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuAdapterGetLimits(requestAdapter(createInstance()), &limits);
  EXPECT_EQ(limits.maxStorageBuffersPerShaderStage, 10U);
  EXPECT_EQ(limits.maxStorageTexturesPerShaderStage, 5U);
}

TEST_F(Bare, AShaderStaysInsideItsBuffer) {
  const Buffer before = bufferWith({1});
  const Buffer bound = bufferWith({0});
  const Buffer after = bufferWith({2});
  runCompute(R"(
    @group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(1) fn main() {
      for (var i = -1000; i < 1000; i++) { words[i] = 7; }
    })",
             {bound});
  EXPECT_EQ(read(before), Words{1});
  EXPECT_EQ(read(bound), Words{7});
  EXPECT_EQ(read(after), Words{2});
}

std::string whyThereIsNoAdapter() {
  Outcome outcome;
  wgpuInstanceRequestAdapter(createInstance(), nullptr, outcome(kSpontaneous));
  EXPECT_FALSE(outcome.adapter);
  return outcome.message;
}

TEST(BareDrivers, OneThatIsNotEnoughIsRefusedByName) {
  const BareDriver driver([](VkPhysicalDeviceLimits& limits) { limits.maxImageArrayLayers = 8; });
  EXPECT_TRUE(hasError(whyThereIsNoAdapter(), "maxTextureArrayLayers is 8"));
}

TEST(BareDrivers, LackOfMemoryIsNotMistakenForLackOfADriver) {
  for (const char* entry : {"vkEnumeratePhysicalDevices", "vkEnumerateDeviceExtensionProperties"}) {
    const Fault fault(entry, VK_ERROR_OUT_OF_HOST_MEMORY);
    const std::string why = whyThereIsNoAdapter();
    EXPECT_TRUE(hasError(why, "VK_ERROR_OUT_OF_HOST_MEMORY"));
    EXPECT_FALSE(hasError(why, "install"));
  }
}

// Vulkan does not promise four samples for integer formats, which WebGPU does.
TEST_F(OwnDeviceTest, AnImageThatTheDriverCannotMakeNeverReachesIt) {
  const Replacement oneSample(
      "vkGetPhysicalDeviceImageFormatProperties",
      +[](VkPhysicalDevice physical, VkFormat format, VkImageType type, VkImageTiling tiling,
          VkImageUsageFlags usage, VkImageCreateFlags flags, VkImageFormatProperties* properties) {
        const VkResult result = DRIVER_ENTRY(vkGetPhysicalDeviceImageFormatProperties)(
            physical, format, type, tiling, usage, flags, properties);
        properties->sampleCounts = VK_SAMPLE_COUNT_1_BIT;
        properties->maxExtent.width = 64;
        return format == VK_FORMAT_R8_SINT ? VK_ERROR_FORMAT_NOT_SUPPORTED : result;
      });
  const uint64_t images = callCount("vkCreateImage");
  EXPECT_ERROR(WGPUErrorFilter_Internal, "the driver cannot",
               createTexture({4, 4, 1}, WGPUTextureFormat_R8Uint, kTarget, 1, 4));
  EXPECT_ERROR(WGPUErrorFilter_Internal, "the driver cannot", createTexture({128, 4, 1}));
  EXPECT_ERROR(WGPUErrorFilter_Internal, "the driver cannot",
               createTexture({4, 4, 1}, WGPUTextureFormat_R8Sint));
  EXPECT_EQ(callCount("vkCreateImage"), images);
}

}  // namespace
}  // namespace skua::test
