// The list of leaked objects that releasing an instance logs at the debug level.

#include <optional>

#include "api/observe.h"

namespace skua::test {
namespace {

using Lines = std::vector<std::string>;

class Leaks : public testing::Test {
 protected:
  Leaks() {
    wgpuSkuaSetLogLevel(WGPUSkuaLogLevel_Debug);
    wgpuSkuaSetLogCallback(note, &lines, nullptr);
    gpu.emplace(GpuOptions{.instance = createInstance()});
  }

  ~Leaks() override {
    wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
    wgpuSkuaSetLogLevel(WGPUSkuaLogLevel_Warning);
  }

  static void note(WGPUSkuaLogLevel level, WGPUStringView message, void* lines, void*) {
    constexpr std::string_view kPrefix = "not released before the instance: ";
    if (level == WGPUSkuaLogLevel_Debug && text(message).starts_with(kPrefix)) {
      static_cast<Lines*>(lines)->emplace_back(text(message).substr(kPrefix.size()));
    }
  }

  Lines lines;
  std::optional<Gpu> gpu;
};

TEST_F(Leaks, AProgramThatReleasesEverythingHasNone) {
  gpu->runCompute(kIncrement, {gpu->createBuffer(4)});
  const Buffer ofAnotherInstance = Gpu::shared().createBuffer(4);
  gpu.reset();
  EXPECT_EQ(lines, Lines());
}

TEST_F(Leaks, OnlyWhatTheProgramHoldsIsListed) {
  const ComputePipeline pipeline = gpu->computePipeline(kIncrement);
  const BindGroup group = gpu->bindGroup(pipeline, {gpu->createBuffer(4, Gpu::kStorage, "inside")});
  const Buffer copy = [&] {
    const Buffer original = gpu->createBuffer(4, Gpu::kStorage, "before");
    return Buffer(original);
  }();
  wgpuBufferSetLabel(copy, view("a \"b\"\n\x1b[2J"));
  const Buffer twins[] = {gpu->createBuffer(4), gpu->createBuffer(4)};
  gpu.reset();
  EXPECT_EQ(lines, (Lines{R"(buffer "a \"b\"\u000a\u001b[2J")", "unlabelled bind group",
                          "unlabelled buffer (2 of them)", "unlabelled compute pipeline"}));
}

TEST_F(Leaks, ObjectsOfEveryTypeAreListed) {
  const Adapter adapter = gpu->adapter;
  const Device device = gpu->device;
  const Queue queue = gpu->queue;
  const Surface surface = wgpuInstanceCreateSurface(gpu->instance, nullptr);
  const Buffer buffer = gpu->createBuffer(4);
  const Texture texture = gpu->createTexture({1, 1, 1});
  const TextureView textureView = Gpu::viewOf(texture);
  const Sampler sampler = wgpuDeviceCreateSampler(device, nullptr);
  const WGPUQuerySetDescriptor queries{.type = WGPUQueryType_Occlusion, .count = 1};
  const QuerySet querySet = wgpuDeviceCreateQuerySet(device, &queries);
  const ShaderModule module = gpu->createShader(kIncrement);
  const WGPUComputePipelineDescriptor compute{
      .compute = {.module = module, .entryPoint = view("main")}};
  Outcome async;
  gpu->wait(wgpuDeviceCreateComputePipelineAsync(device, &compute, async(kWaitAnyOnly)));
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(async.computePipeline, 0);
  const BindGroup group = gpu->bindGroup(layout, {buffer});
  const WGPUPipelineLayoutDescriptor noGroups{};
  const PipelineLayout pipelineLayout = wgpuDeviceCreatePipelineLayout(device, &noGroups);
  const RenderPipeline render = gpu->renderPipeline(
      kCoverTarget + "@fragment fn black() -> @location(0) vec4f { return vec4f(); }");
  const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
  const WGPURenderBundleEncoderDescriptor bundled{
      .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
  const RenderBundleEncoder bundleEncoder = wgpuDeviceCreateRenderBundleEncoder(device, &bundled);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(bundleEncoder, nullptr);
  const CommandEncoder encoder = gpu->createEncoder();
  const ComputePassEncoder computePass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderEnd(computePass);
  const RenderPassEncoder renderPass = Gpu::beginRenderPass(encoder, {Gpu::cleared(textureView)});
  wgpuRenderPassEncoderEnd(renderPass);
  const CommandBuffer commands = Gpu::finish(encoder);
  gpu.reset();

  Lines expected = {"adapter"};
  for (const std::string type : {"bind group",
                                 "bind group layout",
                                 "buffer",
                                 "command buffer",
                                 "command encoder",
                                 "compute pass",
                                 "compute pipeline",
                                 "device",
                                 "pipeline layout",
                                 "query set",
                                 "queue",
                                 "render bundle",
                                 "render bundle encoder",
                                 "render pass",
                                 "render pipeline",
                                 "sampler",
                                 "shader module",
                                 "surface",
                                 "texture",
                                 "texture view"}) {
    expected.push_back("unlabelled " + type);
  }
  EXPECT_EQ(lines, expected);
}

}  // namespace
}  // namespace skua::test
