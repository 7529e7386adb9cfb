// Creating and releasing objects, and the calls that do no work on the GPU.

#include "webgpu/fixtures.h"

namespace bench {
namespace {

constexpr const char* kKitShader = R"(
@group(0) @binding(0) var<storage, read_write> result: u32;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var first: texture_2d<f32>;
@group(0) @binding(5) var last: texture_2d<f32>;

@compute @workgroup_size(1) fn main() {
  result = pack4x8unorm(textureSampleLevel(first, nearest, vec2f(), 0) +
                        textureLoad(last, vec2u(), 0));
}
)";

// One object of each kind, which together copy twice a texel into a buffer. A case makes many of
// one kind, and proves the last of them by putting it in the place of the kit's own.
struct Kit {
  Buffer makeBuffer() const { return gpu.storage(uint64_t{side} * side * 4); }
  Texture makeTexture() const {
    return gpu.texture({side, side, 1}, WGPUTextureFormat_RGBA8Unorm,
                       WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
  }
  TextureView makeView() const { return wgpuTextureCreateView(texture, nullptr); }
  Sampler makeSampler() const {
    const WGPUSamplerDescriptor descriptor{.lodMaxClamp = 32, .maxAnisotropy = 1};
    return wgpuDeviceCreateSampler(gpu.device(), &descriptor);
  }
  BindGroupLayout makeGroupLayout() const {
    constexpr WGPUShaderStage kStage = WGPUShaderStage_Compute;
    const auto sampled = [](uint32_t binding) {
      return WGPUBindGroupLayoutEntry{.binding = binding,
                                      .visibility = kStage,
                                      .texture = {.sampleType = WGPUTextureSampleType_Float,
                                                  .viewDimension = WGPUTextureViewDimension_2D}};
    };
    return gpu.bindGroupLayout(
        {{.visibility = kStage, .buffer = {.type = WGPUBufferBindingType_Storage}},
         {.binding = 1,
          .visibility = kStage,
          .sampler = {.type = WGPUSamplerBindingType_Filtering}},
         sampled(2),
         sampled(3),
         sampled(4),
         sampled(5)});
  }
  PipelineLayout makeLayout() const { return gpu.pipelineLayout(groupLayout); }
  ShaderModule makeModule() const { return gpu.shader(kKitShader); }
  ComputePipeline makePipeline() const {
    const WGPUComputePipelineDescriptor descriptor{
        .layout = layout, .compute = {.module = module, .entryPoint = {"main", WGPU_STRLEN}}};
    return wgpuDeviceCreateComputePipeline(gpu.device(), &descriptor);
  }
  BindGroup makeGroup() const {
    const auto sampled = [&](uint32_t binding) {
      return WGPUBindGroupEntry{.binding = binding, .textureView = view};
    };
    return gpu.bindGroupOf(groupLayout, {{.buffer = buffer, .size = 4},
                                         {.binding = 1, .sampler = sampler},
                                         sampled(2),
                                         sampled(3),
                                         sampled(4),
                                         sampled(5)});
  }

  // Makes the members that come after `kept`, or all of them.
  void build(const void* kept = nullptr) {
    const auto step = [&](auto& member, auto make) {
      if (!kept) member = (this->*make)();
      if (kept == &member) kept = nullptr;
    };
    step(buffer, &Kit::makeBuffer);
    step(texture, &Kit::makeTexture);
    step(view, &Kit::makeView);
    step(sampler, &Kit::makeSampler);
    step(groupLayout, &Kit::makeGroupLayout);
    step(layout, &Kit::makeLayout);
    step(module, &Kit::makeModule);
    step(pipeline, &Kit::makePipeline);
    step(group, &Kit::makeGroup);
  }

  void prove() const {
    const uint32_t texel = 0x01020304;
    const WGPUTexelCopyTextureInfo to = texelsOf(texture);
    const WGPUTexelCopyBufferLayout row{0, sizeof texel, 1};
    const WGPUExtent3D size{1, 1, 1};
    wgpuQueueWriteTexture(gpu.queue(), &to, &texel, sizeof texel, &row, &size);
    gpu.run([&](WGPUCommandEncoder encoder) { ComputePass(encoder, pipeline).dispatch(group); });
    check(gpu.read(buffer, 1)[0] == 2 * texel, "a new object does not work");
  }

  const Gpu& gpu;
  uint32_t side;  // Of the texture. The buffer has as many bytes.
  Buffer buffer{};
  Texture texture{};
  TextureView view{};
  Sampler sampler{};
  BindGroupLayout groupLayout{};
  PipelineLayout layout{};
  ShaderModule module{};
  ComputePipeline pipeline{};
  BindGroup group{};
};

// A case that makes and releases `count` objects, each like the kit's own, and then flushes so that
// deferred clean-up counts.
template <typename Object>
Case creation(const std::string& name, Object Kit::*member, Object (Kit::*make)() const,
              uint32_t count, uint32_t side = 16) {
  return {name, [=] {
            Kit kit{Gpu::open(), side};
            kit.build();
            std::vector<Object> objects;
            const double seconds = cpuTimeOf([&] {
              objects.clear();
              kit.gpu.flush();
              for (uint32_t i = 0; i < count; ++i) objects.push_back((kit.*make)());
            });
            kit.*member = std::move(objects.back());
            kit.build(&(kit.*member));
            kit.prove();
            report(seconds * kNano / count);
          }};
}

constexpr uint32_t kCalls = 500;

// A submit of a command buffer with no commands. A dispatch after each batch shows the queue works.
void submitEmpty() {
  const Gpu& gpu = Gpu::open();
  Counters counter(gpu, 1);
  const double seconds = medianUntilDone(gpu, [&] {
    for (uint32_t i = 0; i < kCalls; ++i) gpu.run([](WGPUCommandEncoder) {});
    counter.submit(1);
  });
  counter.checkCounts();
  report(seconds * kNano / kCalls);
}

// A scope is pushed around the creation of a buffer, popped, and its result awaited.
void catchErrors(WGPUBufferUsage usage, WGPUErrorType expected) {
  struct Result {
    std::atomic<bool> done = false;
    WGPUErrorType type{};
  };
  const auto deliver = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView, void* result,
                          void*) {
    static_cast<Result*>(result)->type = type;
    static_cast<Result*>(result)->done = true;
  };
  const Gpu& gpu = Gpu::open();
  const double seconds = cpuTimeOf([&] {
    for (uint32_t i = 0; i < kCalls; ++i) {
      wgpuDevicePushErrorScope(gpu.device(), WGPUErrorFilter_Validation);
      gpu.buffer(16, usage);
      Result result;
      gpu.wait(wgpuDevicePopErrorScope(gpu.device(),
                                       {nullptr, WGPUCallbackMode_WaitAnyOnly, deliver, &result}),
               result.done);
      check(result.type == expected, "an error scope has the wrong result");
    }
    gpu.flush();
  });
  report(seconds * kNano / kCalls);
}

void getCompilationInfo() {
  if (kIsWgpuNative) return reportUnmeasurable("wgpu-native has no compilation info");
  const auto deliver = [](WGPUCompilationInfoRequestStatus status, const WGPUCompilationInfo* info,
                          void* isClean, void* done) {
    *static_cast<bool*>(isClean) =
        status == WGPUCompilationInfoRequestStatus_Success && info->messageCount == 0;
    *static_cast<std::atomic<bool>*>(done) = true;
  };
  const Gpu& gpu = Gpu::open();
  const ShaderModule module = gpu.shader(kKitShader);
  const double seconds = cpuTimeOf([&] {
    for (uint32_t i = 0; i < kCalls; ++i) {
      bool isClean = false;
      std::atomic<bool> done = false;
      gpu.wait(wgpuShaderModuleGetCompilationInfo(
                   module, {nullptr, WGPUCallbackMode_WaitAnyOnly, deliver, &isClean, &done}),
               done);
      check(isClean, "a correct shader has messages");
    }
  });
  report(seconds * kNano / kCalls);
}

const Case objectCases[] = {
    creation("large-buffers", &Kit::buffer, &Kit::makeBuffer, 2, 2048),
    creation("textures", &Kit::texture, &Kit::makeTexture, 200),
    creation("large-textures", &Kit::texture, &Kit::makeTexture, 2, 2048),
    creation("views", &Kit::view, &Kit::makeView, kCalls),
    creation("samplers", &Kit::sampler, &Kit::makeSampler, kCalls),
    creation("bind-group-layouts", &Kit::groupLayout, &Kit::makeGroupLayout, kCalls),
    creation("pipeline-layouts", &Kit::layout, &Kit::makeLayout, kCalls),
    creation("small-modules", &Kit::module, &Kit::makeModule, 20),
    creation("compute-pipeline-again", &Kit::pipeline, &Kit::makePipeline, 5),
    creation("material-bind-groups", &Kit::group, &Kit::makeGroup, kCalls),
    {"empty-submits", submitEmpty},
    {"error-scopes", [] { catchErrors(WGPUBufferUsage_Uniform, WGPUErrorType_NoError); }},
    {"error-scopes-failing", [] { catchErrors(WGPUBufferUsage_None, WGPUErrorType_Validation); }},
    {"compilation-info", getCompilationInfo},
};

}  // namespace
}  // namespace bench
