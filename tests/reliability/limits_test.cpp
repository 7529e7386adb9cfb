// Input past each limit of the API is refused by name, in a process that may have only 1 GiB.
// The shading language's limits are in tests/wgsl.

#include "api/objects.h"

#ifdef _WIN32
#include "base/windows/win32.h"
#include "support/system.h"
#else
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace skua::test {
namespace {

constexpr size_t kHuge = size_t{1} << 32;

#ifdef _WIN32
bool limitWritableMemory(uint64_t bytes) { return limitMemory(bytes); }

// Windows counts even pages that can only be read, so all but the first are merely reserved.
void* mapZeros(size_t size) {
  return VirtualAlloc(VirtualAlloc(nullptr, size, MEM_RESERVE, PAGE_NOACCESS), 32 * kMiB,
                      MEM_COMMIT, PAGE_READONLY);
}
#else
// Drivers reserve far more address space than they use, so the cap is on what can be written.
bool limitWritableMemory(uint64_t bytes) {
  const rlimit cap{bytes, bytes};
  return setrlimit(RLIMIT_DATA, &cap) == 0;
}

void* mapZeros(size_t size) {
  return mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
#endif

class PastALimit : public ObjectTest {
 protected:
  static void SetUpTestSuite() { ASSERT_TRUE(limitWritableMemory(1 << 30)); }

  // An array of kHuge items that are all zero. It can only be read, so it is outside the cap.
  template <typename T>
  static const T* zeros() {
    static void* const memory = mapZeros(kHuge * sizeof(T));
    return static_cast<const T*>(memory);
  }

  ShaderModule createModule(WGPUChainedStruct& source) const {
    const WGPUShaderModuleDescriptor desc{&source};
    return wgpuDeviceCreateShaderModule(device, &desc);
  }
};

TEST_F(PastALimit, BufferSize) {
  for (const uint64_t size : {257 * kMiB, uint64_t{1} << 63, UINT64_MAX - 3}) {
    EXPECT_INVALID("maxBufferSize", createBuffer(size));
  }
}

TEST_F(PastALimit, AMappingThatThereIsNoMemoryFor) {
  for (const uint64_t size : {2048 * kMiB, uint64_t{1} << 39, UINT64_MAX - 3}) {
    const WGPUBufferDescriptor desc{.usage = kStorage, .size = size, .mappedAtCreation = true};
    EXPECT_TRUE(hasError(logOf([&] { EXPECT_EQ(wgpuDeviceCreateBuffer(device, &desc), nullptr); }),
                         "maxBufferSize"));
  }
}

TEST_F(PastALimit, TextureSize) {
  EXPECT_INVALID("maxTextureDimension2D", createTexture({UINT32_MAX, UINT32_MAX, 1}));
  EXPECT_INVALID("maxTextureArrayLayers", createTexture({1, 1, UINT32_MAX}));
  EXPECT_INVALID("mipLevelCount", newTexture({.mipLevelCount = UINT32_MAX}));
  EXPECT_INVALID("layers", newView(target, {.arrayLayerCount = UINT32_MAX - 1}));
}

TEST_F(PastALimit, ATextureThatIsLargerThanAnyGpu) {
  EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "wgpuDeviceCreateTexture",
               createTexture({8192, 8192, 256}, WGPUTextureFormat_RGBA32Float));
}

TEST_F(PastALimit, QueryCount) {
  EXPECT_INVALID("4096", newQuerySet(WGPUQueryType_Occlusion, UINT32_MAX));
}

TEST_F(PastALimit, Bindings) {
  const WGPUBindGroupLayoutDescriptor layout{.entryCount = kHuge,
                                             .entries = zeros<WGPUBindGroupLayoutEntry>()};
  EXPECT_INVALID("maxBindingsPerBindGroup",
                 BindGroupLayout(wgpuDeviceCreateBindGroupLayout(device, &layout)));
  const BindGroupLayout empty = newGroupLayout({});
  const WGPUBindGroupDescriptor group{
      .layout = empty, .entryCount = kHuge, .entries = zeros<WGPUBindGroupEntry>()};
  EXPECT_INVALID("entryCount", BindGroup(wgpuDeviceCreateBindGroup(device, &group)));
  const WGPUPipelineLayoutDescriptor groups{.bindGroupLayoutCount = kHuge,
                                            .bindGroupLayouts = zeros<WGPUBindGroupLayout>()};
  EXPECT_INVALID("maxBindGroups", PipelineLayout(wgpuDeviceCreatePipelineLayout(device, &groups)));
  EXPECT_INVALID("maxImmediateSize", newLayout({}, UINT32_MAX - 3));
}

TEST_F(PastALimit, VertexBuffersAndTargets) {
  const ShaderModule module = createShader(kPaintWhite);
  WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
  WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  desc.vertex.module = fragment.module = module;
  desc.fragment = &fragment;
  const auto create = [&] { RenderPipeline(wgpuDeviceCreateRenderPipeline(device, &desc)); };
  fragment.targetCount = kHuge;
  fragment.targets = zeros<WGPUColorTargetState>();
  EXPECT_INVALID("maxColorAttachments", create());
  desc.vertex.bufferCount = kHuge;
  desc.vertex.buffers = zeros<WGPUVertexBufferLayout>();
  EXPECT_INVALID("maxVertexBuffers", create());
  const WGPUVertexBufferLayout buffer{.attributeCount = kHuge,
                                      .attributes = zeros<WGPUVertexAttribute>()};
  desc.vertex.bufferCount = 1;
  desc.vertex.buffers = &buffer;
  EXPECT_INVALID("maxVertexAttributes", create());
  desc.vertex.constantCount = kHuge;
  desc.vertex.constants = zeros<WGPUConstantEntry>();
  EXPECT_INVALID("constants", create());
}

TEST_F(PastALimit, ShaderSource) {
  WGPUShaderSourceWGSL text{{nullptr, WGPUSType_ShaderSourceWGSL}, {zeros<char>(), kHuge}};
  EXPECT_INVALID("bytes", createModule(text.chain));
}

TEST_F(PastALimit, SpirvSource) {
  if (!wgpuHasInstanceFeature(WGPUInstanceFeatureName_ShaderSourceSPIRV)) {
    GTEST_SKIP() << "this build takes no SPIR-V";
  }
  const Instance own = createInstance(
      {WGPUInstanceFeatureName_TimedWaitAny, WGPUInstanceFeatureName_ShaderSourceSPIRV});
  const Gpu gpu({.instance = own});
  WGPUShaderSourceSPIRV words{
      {nullptr, WGPUSType_ShaderSourceSPIRV}, UINT32_MAX, zeros<uint32_t>()};
  const WGPUShaderModuleDescriptor desc{&words.chain};
  const auto error = [&] {
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    const ShaderModule module(wgpuDeviceCreateShaderModule(gpu.device, &desc));
    return gpu.popError();
  };
  EXPECT_TRUE(hasError(error(), "words, and Skua takes"));
  const uint32_t header[] = {0x07230203, 0x10000, 0, UINT32_MAX, 0};
  words.code = header;
  words.codeSize = std::size(header);
  EXPECT_TRUE(hasError(error(), "bound"));
}

TEST_F(PastALimit, CommandsOfARenderPass) {
  EXPECT_INVALID("maxColorAttachments",
                 begin({.colorAttachmentCount = kHuge,
                        .colorAttachments = zeros<WGPURenderPassColorAttachment>()});
                 end());
  EXPECT_INVALID_IN_PASS("maxBindGroups",
                         wgpuRenderPassEncoderSetBindGroup(pass, UINT32_MAX, nullptr, 0, nullptr));
  EXPECT_INVALID_IN_PASS("dynamic offsets", wgpuRenderPassEncoderSetBindGroup(
                                                pass, 0, nullptr, kHuge, zeros<uint32_t>()));
  EXPECT_INVALID_IN_PASS("maxImmediateSize",
                         wgpuRenderPassEncoderSetImmediates(pass, 0, zeros<char>(), kHuge));
  EXPECT_INVALID_IN_PASS(
      "bundles[0]", wgpuRenderPassEncoderExecuteBundles(pass, kHuge, zeros<WGPURenderBundle>()));
}

TEST_F(PastALimit, Workgroups) {
  encoder = createEncoder();
  dispatch(encoder, computePipeline("@compute @workgroup_size(1) fn main() {}"), nullptr,
           {UINT32_MAX, UINT32_MAX, UINT32_MAX});
  EXPECT_INVALID("maxComputeWorkgroupsPerDimension", finish(encoder));
  EXPECT_INVALID("maxComputeWorkgroupStorageSize", computePipeline(R"(
    var<workgroup> large: array<u32, 1000000000>;
    @compute @workgroup_size(1) fn main() { _ = large[0]; })"));
}

TEST_F(PastALimit, Writes) {
  EXPECT_INVALID("do not fit",
                 wgpuQueueWriteBuffer(queue, createBuffer(4), 0, zeros<char>(), kHuge));
  const WGPUTexelCopyTextureInfo destination{target};
  const WGPUTexelCopyBufferLayout layout{0, 65536, 65536};
  const WGPUExtent3D size{16384, 65536, 1};
  EXPECT_INVALID("does not fit",
                 wgpuQueueWriteTexture(queue, &destination, zeros<char>(), kHuge, &layout, &size));
}

TEST_F(PastALimit, AChainInACircle) {
  WGPUSkuaShaderCheckOptions options = WGPU_SKUA_SHADER_CHECK_OPTIONS_INIT;
  options.chain.next = &options.chain;
  EXPECT_INVALID("more than one", createModule(options.chain));
}

TEST_F(PastALimit, FuturesInATimedWait) {
  auto* futures = const_cast<WGPUFutureWaitInfo*>(zeros<WGPUFutureWaitInfo>());
  const std::string log = logOf(
      [&] { EXPECT_EQ(wgpuInstanceWaitAny(instance, kHuge, futures, 1), WGPUWaitStatus_Error); });
  EXPECT_TRUE(hasError(log, "timedWaitAnyMaxCount"));
}

// No limit stops this one, and the cap does.
using PastTheCap = PastALimit;

TEST_F(PastTheCap, AnEncoderThatNeverEndsRunsOutOfMemoryAndTheDeviceGoesOn) {
  begin();
  for (int i = 0; i < 40'000'000; ++i) wgpuRenderPassEncoderSetViewport(pass, 0, 0, 1, 1, 0, 1);
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "out of host memory", finish(encoder));
  pass.reset();
  encoder.reset();
  EXPECT_EQ(read(bufferWith({7})), Words{7});
}

}  // namespace
}  // namespace skua::test
