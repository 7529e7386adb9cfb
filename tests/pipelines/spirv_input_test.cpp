// SPIR-V as a shader source. The modules come from glslang, as most real ones do.

#include <cstdio>

#include "drivers/forced.h"
#include "support/gpu.h"
#include "support/odd_drivers.h"
#include "support/shader_spy.h"

namespace skua::test {
namespace {

constexpr const char* kVertex = R"(
  layout(location = 0) in vec2 uv;
  layout(location = 3) out vec2 passed;
  void main() {
    passed = uv;
    gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
  })";

Words glslang(const std::string& stage, const std::string& glsl,
              const std::string& vulkan = "1.0") {
  const std::string command =
      "out=$(mktemp); glslangValidator --quiet --stdin --target-env vulkan" + vulkan + " -S " +
      stage + " -o $out >&2 <<'END'\n#version 450\n" + glsl + "\nEND\ncat $out; rm $out";
  FILE* output = popen(command.c_str(), "r");
  Words words;
  for (uint32_t word = 0; fread(&word, sizeof word, 1, output) == 1;) words.push_back(word);
  pclose(output);
  EXPECT_FALSE(words.empty()) << "glslangValidator failed";
  return words;
}

ShaderModule moduleOf(WGPUDevice device, const Words& words) {
  WGPUShaderSourceSPIRV source = {
      {nullptr, WGPUSType_ShaderSourceSPIRV}, static_cast<uint32_t>(words.size()), words.data()};
  const WGPUShaderModuleDescriptor desc = {.nextInChain = &source.chain};
  return wgpuDeviceCreateShaderModule(device, &desc);
}

Instance instanceWithSpirv() {
  return createInstance(
      {WGPUInstanceFeatureName_TimedWaitAny, WGPUInstanceFeatureName_ShaderSourceSPIRV});
}

class SpirvInput : public OwnDeviceTest {
 protected:
  SpirvInput() : OwnDeviceTest({.instance = instanceWithSpirv()}) {}

  ComputePipeline kernel(const std::string& glsl, const std::string& vulkan = "1.0") {
    const ShaderModule module = moduleOf(device, glslang("comp", glsl, vulkan));
    const WGPUComputePipelineDescriptor desc = {
        .compute = {.module = module, .entryPoint = view("main")}};
    return wgpuDeviceCreateComputePipeline(device, &desc);
  }

  RenderPipeline shading(const std::string& glsl) {
    const ShaderModule vertex = moduleOf(device, glslang("vert", kVertex));
    const ShaderModule fragment = moduleOf(device, glslang("frag", glsl));
    const WGPUVertexAttribute attribute = {.format = WGPUVertexFormat_Float32x2};
    const WGPUVertexBufferLayout buffer = {.attributeCount = 1, .attributes = &attribute};
    const WGPUColorTargetState target = RenderState().targets[0];
    const WGPUFragmentState state = {
        .module = fragment, .entryPoint = view("main"), .targetCount = 1, .targets = &target};
    WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    desc.vertex = {
        .module = vertex, .entryPoint = view("main"), .bufferCount = 1, .buffers = &buffer};
    desc.fragment = &state;
    return wgpuDeviceCreateRenderPipeline(device, &desc);
  }
};

TEST_F(SpirvInput, ComputesWithAnAutomaticLayoutInOldAndNewVersions) {
  for (const char* vulkan : {"1.0", "1.3"}) {
    const ComputePipeline pipeline = kernel(R"(
      layout(local_size_x = 4) in;
      layout(binding = 9) buffer Out { uint results[]; };
      layout(binding = 4) uniform Parameters { mat2 unused; uint factor; };
      layout(binding = 6) readonly buffer In { uint values[4]; };
      layout(binding = 1) uniform sampler neverUsed;
      layout(push_constant) uniform Immediates { uint added; };
      void main() {
        uint i = gl_LocalInvocationIndex;
        results[i] = values[i] * factor + added;
      })",
                                            vulkan);
    Words parameters(9, 10);
    const Buffer uniform =
        bufferWith(parameters, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
    const Buffer values = bufferWith({1, 2, 3, 4});
    const Buffer results = createBuffer(16);
    WGPUBindGroupEntry entries[] = {{.binding = 4, .buffer = uniform, .size = 36},
                                    {.binding = 6, .buffer = values, .size = 16},
                                    {.binding = 9, .buffer = results, .size = 16}};
    const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
    const WGPUBindGroupDescriptor desc = {.layout = layout, .entryCount = 3, .entries = entries};
    const BindGroup group = wgpuDeviceCreateBindGroup(device, &desc);
    entries[0].size = 32;
    EXPECT_INVALID("36", BindGroup(wgpuDeviceCreateBindGroup(device, &desc)));

    const CommandEncoder encoder = createEncoder();
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    const uint32_t added = 5;
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuComputePassEncoderSetImmediates(pass, 0, &added, sizeof added);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    EXPECT_EQ(read(results), (Words{15, 25, 35, 45})) << vulkan;
  }
}

TEST_F(SpirvInput, ArraysOfResourcesNeedTheirFeatureAndThenWork) {
  const std::string glsl = R"(
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer Out { uint results[2]; };
    layout(binding = 1) readonly buffer In { uint value; } inputs[2];
    void main() {
      uint i = gl_LocalInvocationIndex;
      results[i] = inputs[nonuniformEXT(1 - i)].value;
    })";
  EXPECT_INVALID("SkuaBindingArrays", moduleOf(device, glslang("comp", glsl, "1.3")));

  const Gpu gpu({.allFeatures = true, .instance = instanceWithSpirv()});
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_SkuaBindingArrays)) {
    GTEST_SKIP() << "the adapter has no binding arrays";
  }
  const ShaderModule module = moduleOf(gpu.device, glslang("comp", glsl, "1.3"));
  const WGPUComputePipelineDescriptor desc = {
      .compute = {.module = module, .entryPoint = view("main")}};
  const ComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu.device, &desc);
  const Buffer results = gpu.createBuffer(8);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const BindGroup group =
      gpu.bindGroup(layout, {results, gpu.bufferWith({7}), gpu.bufferWith({8})});
  const CommandEncoder encoder = gpu.createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  gpu.submit(encoder);
  EXPECT_EQ(gpu.read(results), (Words{8, 7}));
}

TEST_F(SpirvInput, DrawsWithATextureAndASampler) {
  const RenderPipeline pipeline = shading(R"(
    layout(binding = 0) uniform texture2D picture;
    layout(binding = 1) uniform sampler nearest;
    layout(location = 3) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = texture(sampler2D(picture, nearest), uv); })");
  const Texture picture = createTexture({2, 1, 1}, WGPUTextureFormat_RGBA8Unorm,
                                        kCopyable | WGPUTextureUsage_TextureBinding);
  writeTexture(picture, Words{0x11111111, 0x44332211}.data());
  const Sampler sampler = wgpuDeviceCreateSampler(device, nullptr);
  const Texture target = createTexture({1, 1, 1});

  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {viewOf(picture), sampler}), 0,
                                    nullptr);
  wgpuRenderPassEncoderSetVertexBuffer(
      pass, 0, bufferWith<float>({0.75F, 0.5F}, WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst),
      0, 8);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(target)), Words{0x44332211});
}

TEST_F(SpirvInput, ComparisonsAreTracedThroughCalls) {
  const ComputePipeline pipeline = kernel(R"(
    layout(binding = 0) uniform texture2D depths;
    layout(binding = 1) uniform samplerShadow less;
    layout(binding = 2, r32f) writeonly uniform image2D result;
    float lit(texture2D t, samplerShadow s) { return textureLod(sampler2DShadow(t, s), vec3(0), 0); }
    void main() { imageStore(result, ivec2(0), vec4(lit(depths, less))); })");
  const TextureView depths = viewOf(
      createTexture({1, 1, 1}, WGPUTextureFormat_Depth32Float, WGPUTextureUsage_TextureBinding));
  const TextureView result =
      viewOf(createTexture({1, 1, 1}, WGPUTextureFormat_R32Float, WGPUTextureUsage_StorageBinding));
  WGPUSamplerDescriptor desc = WGPU_SAMPLER_DESCRIPTOR_INIT;
  EXPECT_INVALID(
      "omparison",
      bindGroup(pipeline, {depths, Sampler(wgpuDeviceCreateSampler(device, &desc)), result}));
  desc.compare = WGPUCompareFunction_Less;
  bindGroup(pipeline, {depths, Sampler(wgpuDeviceCreateSampler(device, &desc)), result});
}

TEST_F(SpirvInput, WebGpusRulesStillHold) {
  EXPECT_INVALID("512 invocations",
                 kernel("layout(local_size_x = 32, local_size_y = 16) in; void main() {}", "1.3"));
  EXPECT_INVALID("20000 bytes", kernel("shared vec2 data[2500]; void main() { data[0].x = 1; }"));
  EXPECT_INVALID(
      "combined image samplers",
      kernel("layout(binding = 0) uniform sampler2D s; void main() { textureSize(s, 0); }"));
  EXPECT_INVALID("capability 10", kernel("shared double d; void main() { d = 1; }"));
  EXPECT_INVALID("does not write", shading("layout(location = 1) in vec4 a; layout(location = 0) "
                                           "out vec4 b; void main() { b = a; }"));
  EXPECT_INVALID(
      "frag_depth",
      shading("layout(location = 0) out vec4 b; void main() { b = vec4(0); gl_FragDepth = 0; }"));
}

// Draws a point in the second of three pixels.
Words drawPoint(const Gpu& gpu, const std::string& declarations, const std::string& statements,
                const std::string& vulkan = "1.0") {
  const ShaderModule vertex = moduleOf(
      gpu.device,
      glslang("vert",
              declarations + "void main() { float local = 0; gl_Position = vec4(local, 0, 0, 1);" +
                  statements + "}",
              vulkan));
  const ShaderModule fragment =
      gpu.createShader("@fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0, 0, 0); }");
  const WGPUColorTargetState target = RenderState().targets[0];
  const WGPUFragmentState state = {
      .module = fragment, .entryPoint = view("paint"), .targetCount = 1, .targets = &target};
  WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  desc.vertex.module = vertex;
  desc.primitive.topology = WGPUPrimitiveTopology_PointList;
  desc.fragment = &state;
  const Texture pixels = gpu.createTexture({3, 1, 1});
  const CommandEncoder encoder = gpu.createEncoder();
  const RenderPassEncoder pass = Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(pixels))});
  wgpuRenderPassEncoderSetPipeline(
      pass, RenderPipeline(wgpuDeviceCreateRenderPipeline(gpu.device, &desc)));
  wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  gpu.submit(encoder);
  return as<uint32_t>(gpu.readTexture(pixels));
}

// The layer also requires the size.
TEST_F(SpirvInput, PointsAreOnePixelWideThoughTheShaderGivesNoSize) {
  for (const char* vulkan : {"1.0", "1.3"}) {
    for (const char* outputs : {"", "out gl_PerVertex { vec4 gl_Position; };"}) {
      EXPECT_EQ(drawPoint(*this, outputs, "", vulkan), (Words{0, 0xFF, 0})) << outputs << vulkan;
    }
  }
}

// With the workaround off, only a shader that writes the size is valid.
TEST(SpirvPoints, TheWorkaroundAddsOneStore) {
  std::vector<size_t> stores;
  for (const char* setting : {"-add_point_size", "add_point_size"}) {
    const ForcedWorkarounds forced(setting);
    const Gpu gpu({.instance = instanceWithSpirv()});
    const ShaderSpy spy;
    EXPECT_EQ(drawPoint(gpu, "", "gl_PointSize = 1;"), (Words{0, 0xFF, 0}));
    stores.push_back(spy.count(spv::OpStore));
  }
  EXPECT_EQ(stores[1], stores[0] + 1);
}

TEST(SpirvHalves, AreRefusedWhereTheDriverCannotLoadThem) {
  const WordsOnlyDriver driver;
  const Gpu gpu({.allFeatures = true, .instance = instanceWithSpirv()});
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_ShaderF16))
    GTEST_SKIP() << "there is no f16";
  const auto errorOf = [&](const std::string& block) {
    wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
    moduleOf(gpu.device,
             glslang("comp",
                     "#extension GL_EXT_shader_16bit_storage : require\n" + block +
                         " Data { float16_t x; }; shared float y; void main() { y = float(x); }",
                     "1.3"));
    return gpu.popError();
  };
  EXPECT_TRUE(
      hasError(errorOf("layout(binding = 0) uniform"), "16-bit numbers in a uniform buffer"));
  EXPECT_TRUE(
      hasError(errorOf("layout(push_constant) uniform"), "16-bit numbers in push constants"));
  EXPECT_EQ(errorOf("layout(binding = 0) buffer"), "");
}

TEST_F(SpirvInput, DamagedModulesAreRefused) {
  const Words words = glslang("vert", kVertex);
  for (size_t size = 0; size < words.size(); size += 7) {
    EXPECT_INVALID("SPIR-V cannot be used",
                   moduleOf(device, Words(words.data(), words.data() + size)));
  }
}

TEST_F(GpuTest, SpirvNeedsItsInstanceFeature) {
  EXPECT_INVALID("ShaderSourceSPIRV", moduleOf(device, glslang("vert", kVertex)));
}

}  // namespace
}  // namespace skua::test
