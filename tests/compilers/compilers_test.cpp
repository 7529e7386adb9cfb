// Gives the driver's compiler many shaders, and submits nothing, so it needs no hardware. A finding
// is a crash, or a pipeline that is valid and that the driver refuses.
//
// SKUA_COMPILER_SEEDS=FIRST-LAST chooses the generated programs, and SKUA_COMPILER_SHOW=1 prints
// each one before it is compiled.

#include <bit>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <regex>
#include <sstream>

#include "base/environment.h"
#include "drivers/forced.h"
#include "fuzz/wgsl/generator/generator.h"
#include "support/odd_drivers.h"
#include "wgsl/wgsl.h"

namespace skua::test {
namespace {

using wgsl::ScalarKind;

// The one of the three that suits a stage variable. The first serves f16 too.
template <typename T>
T byScalar(const wgsl::StageVariable& variable, T forFloat, T forSigned, T forUnsigned) {
  if (variable.scalar == ScalarKind::I32) return forSigned;
  return variable.scalar == ScalarKind::U32 ? forUnsigned : forFloat;
}

WGPUTextureFormat targetFormat(const wgsl::StageVariable& output) {
  if (output.components == 4) {
    return byScalar(output, WGPUTextureFormat_RGBA8Unorm, WGPUTextureFormat_RGBA16Sint,
                    WGPUTextureFormat_RGBA8Uint);
  }
  return byScalar(output, WGPUTextureFormat_R16Float, WGPUTextureFormat_R8Sint,
                  WGPUTextureFormat_R32Uint);
}

std::string typeOf(const wgsl::StageVariable& variable) {
  const std::string scalar(rowOf(variable.scalar).spelling);
  return variable.components == 1 ? scalar : format("vec{}<{}>", variable.components, scalar);
}

// A vertex and a fragment shader that pass these variables. Either can be the partner of a shader
// under test, and keeps the driver from finding its inputs constant or its outputs unused.
std::string partnersFor(const std::vector<wgsl::StageVariable>& variables) {
  std::string members;
  std::string values;
  std::string sum;
  bool hasF16 = false;
  for (const wgsl::StageVariable& each : variables) {
    members +=
        format("@location({0}) @interpolate({1}, {2}) m{0}: {3},", each.location,
               rowOf(each.interpolation).spelling, rowOf(each.sampling).spelling, typeOf(each));
    values += format(", {}({}(i + {}))", typeOf(each), rowOf(each.scalar).spelling, each.location);
    sum += format(" + f32(passed.m{}{})", each.location, each.components == 1 ? "" : ".y");
    hasF16 |= each.scalar == ScalarKind::F16;
  }
  return format(R"({}
    struct Passed {{ @builtin(position) at: vec4f, {} }}
    @vertex fn place(@builtin(vertex_index) i: u32) -> Passed {{ return Passed(vec4(f32(i)){}); }}
    @fragment fn paint(passed: Passed) -> @builtin(frag_depth) f32 {{ return passed.at.z{}; }})",
                hasF16 ? "enable f16;" : "", members, values, sum);
}

// Makes a pipeline of each entry point that it is given.
class Compiler : public Gpu {
 public:
  explicit Compiler(const Gpu& gpu) : Gpu(gpu) {}

  // Returns how many were made. Those that are invalid, or beyond this device, are passed over.
  size_t compile(const std::string& given) const {
    const std::string source = suitedToDevice(given);
    if (!environmentVariable("SKUA_COMPILER_SHOW").empty()) std::cout << source << std::endl;
    const auto reflection = wgsl::compile(source);
    std::vector<std::string> keys;
    for (const wgsl::Override& each : reflection->overrides) {
      if (!each.hasDefault) keys.push_back(each.key());
    }
    std::vector<WGPUConstantEntry> constants(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) constants[i] = {.key = view(keys[i]), .value = 4};

    size_t made = 0;
    for (const wgsl::EntryPoint& entry : reflection->entryPoints) {
      wgpuDevicePushErrorScope(device, WGPUErrorFilter_Internal);
      wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
      const ShaderModule module = createShader(source);
      const WGPUComputeState stage = {nullptr, module, view(entry.name), constants.size(),
                                      constants.data()};
      if (entry.stage == wgsl::Stage::Compute) {
        const WGPUComputePipelineDescriptor desc = {.compute = stage};
        wgpuComputePipelineRelease(wgpuDeviceCreateComputePipeline(device, &desc));
      } else {
        compileForRendering(entry, stage);
      }
      const std::string invalidity = popError();
      const std::string refusal = popError();
      // WebGPU has no limit on the number of subgroups, so that one is no validation error. Nor is
      // a lack of room to relay a matrix.
      EXPECT_TRUE(refusal.empty() || hasError(refusal, "subgroups, and the driver allows") ||
                  hasError(refusal, "left to relay"))
          << refusal;
      made += invalidity.empty() && refusal.empty() ? 1 : 0;
    }
    return made;
  }

  // What generated programs may use.
  fuzz::Target target() const {
    WGPUSkuaSubgroupMatrixConfigs list = WGPU_SKUA_SUBGROUP_MATRIX_CONFIGS_INIT;
    WGPUAdapterInfo info = {.nextInChain = &list.chain};
    wgpuAdapterGetInfo(adapter, &info);
    const auto component = [](WGPUSkuaSubgroupMatrixComponentType type) {
      return &fuzz::kComponents[type - WGPUSkuaSubgroupMatrixComponentType_F32];
    };
    std::vector<fuzz::Product> products;
    for (const WGPUSkuaSubgroupMatrixConfig& each : std::span(list.configs, list.configCount)) {
      products.push_back({component(each.componentType), component(each.resultComponentType),
                          each.sizeM, each.sizeN, each.sizeK});
    }
    wgpuAdapterInfoFreeMembers(info);
    const auto has = [&](WGPUFeatureName name) { return wgpuDeviceHasFeature(device, name) != 0; };
    return {has(WGPUFeatureName_SkuaAtomicVec2uMinMax),
            products,
            info.subgroupMaxSize,
            has(WGPUFeatureName_SkuaShaderF64) && has(WGPUFeatureName_SkuaShaderInt64AtomicAllOps),
            has(WGPUFeatureName_SkuaShaderFloat32Atomic),
            has(WGPUFeatureName_SkuaVertexSubgroups),
            has(WGPUFeatureName_SkuaBarycentrics),
            has(WGPUFeatureName_SkuaMultiview)};
  }

 private:
  // Leaves out the extensions that the device lacks, and asks for a subgroup size that it has.
  std::string suitedToDevice(std::string source) const {
    const std::pair<WGPUFeatureName, const char*> extensions[] = {
        {WGPUFeatureName_SubgroupSizeControl, ", subgroup_size_control"},
        {WGPUFeatureName_PrimitiveIndex, ", primitive_index"},
        {WGPUFeatureName_DualSourceBlending, ", dual_source_blending"},
        {WGPUFeatureName_Subgroups, ", subgroups"},
        {WGPUFeatureName_SkuaVertexWritableStorage, " skua_vertex_writable_storage,"},
        {WGPUFeatureName_SkuaSubgroupBarrier, " skua_subgroup_barrier,"},
        {WGPUFeatureName_SkuaDrawIndex, " draw_index,"},
        {WGPUFeatureName_ShaderF16, " f16,"}};
    const auto replace = [&](std::string_view text, std::string_view with) {
      if (const size_t at = source.find(text); at != source.npos)
        source.replace(at, text.size(), with);
    };
    for (const auto& [feature, text] : extensions) {
      if (!wgpuDeviceHasFeature(device, feature)) replace(text, "");
    }
    if (!wgpuDeviceHasFeature(device, WGPUFeatureName_ShaderF16)) {
      source = std::regex_replace(source, std::regex("f16"), "f32");
      source = std::regex_replace(source, std::regex(R"(([0-9.])h\b)"), "$1f");
    }
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    wgpuAdapterGetInfo(adapter, &info);
    wgpuAdapterInfoFreeMembers(info);
    replace("@subgroup_size(4)", format("@subgroup_size({})", info.subgroupMinSize));
    return source;
  }

  void compileForRendering(const wgsl::EntryPoint& entry, const WGPUComputeState& stage) const {
    const bool isVertex = entry.stage == wgsl::Stage::Vertex;
    const ShaderModule partner = createShader(partnersFor(isVertex ? entry.outputs : entry.inputs));
    const WGPUDepthStencilState depth = {.format = WGPUTextureFormat_Depth32Float,
                                         .depthWriteEnabled = WGPUOptionalBool_True,
                                         .depthCompare = WGPUCompareFunction_Less};
    WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
    WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    desc.vertex.module = fragment.module = partner;
    desc.fragment = &fragment;
    desc.depthStencil = &depth;

    std::vector<WGPUVertexAttribute> attributes;
    std::vector<WGPUColorTargetState> targets;
    WGPUVertexBufferLayout buffer = {.stepMode = WGPUVertexStepMode_Vertex, .arrayStride = 16};
    if (isVertex) {
      for (const wgsl::StageVariable& input : entry.inputs) {
        attributes.push_back(
            {.format = byScalar(input, WGPUVertexFormat_Float32x3, WGPUVertexFormat_Sint16x4,
                                WGPUVertexFormat_Uint8x2),
             .shaderLocation = input.location});
      }
      buffer.attributeCount = attributes.size();
      buffer.attributes = attributes.data();
      desc.vertex = {nullptr, stage.module, stage.entryPoint, stage.constantCount, stage.constants,
                     1,       &buffer};
    } else {
      for (const wgsl::StageVariable& output : entry.outputs) {
        targets.resize(std::max<size_t>(targets.size(), output.location + 1));
        targets[output.location] = {.format = targetFormat(output),
                                    .writeMask = WGPUColorWriteMask_All};
      }
      fragment = {nullptr,         stage.module,   stage.entryPoint, stage.constantCount,
                  stage.constants, targets.size(), targets.data()};
      desc.multisample.count = entry.builtinInputs.has(wgsl::BuiltinValue::SampleIndex) ? 4 : 1;
    }
    wgpuRenderPipelineRelease(wgpuDeviceCreateRenderPipeline(device, &desc));
  }
};

TEST(Compilers, TakeSkuasOwnKernels) {
  const uint64_t before = callCount("vkCreateComputePipelines");
  const int64_t live = liveVulkanObjects("Pipeline");
  const Gpu gpu = gpuForcing("compile_kernels_early", true, {.allFeatures = true});
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Pipeline") - live == 4; }));
  EXPECT_EQ(callCount("vkCreateComputePipelines") - before, 4U);

  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  wgpuAdapterGetInfo(gpu.adapter, &info);
  std::cout << text(info.device) << ", " << text(info.description) << std::endl;
  wgpuAdapterInfoFreeMembers(info);
}

// A pass compiles the kernel that clears its attachment when the encoder is finished.
TEST(Compilers, TakeTheKernelsThatClearAttachments) {
  const Gpu gpu = gpuForcing("-compile_kernels_early,clear_by_dispatch", true);
  for (const WGPUTextureFormat format :
       {WGPUTextureFormat_RGBA8Unorm, WGPUTextureFormat_RGBA16Uint, WGPUTextureFormat_R32Sint}) {
    const uint64_t before = callCount("vkCreateComputePipelines");
    const TextureView view = Gpu::viewOf(gpu.createTexture({512, 512, 1}, format));
    const CommandEncoder encoder = gpu.createEncoder();
    wgpuRenderPassEncoderEnd(Gpu::beginRenderPass(encoder, {Gpu::cleared(view)}));
    Gpu::finish(encoder);
    EXPECT_EQ(callCount("vkCreateComputePipelines") - before, 1U);
  }
}

TEST(Compilers, TakeTheShadersOfTheDemoAndTheFuzzersSeeds) {
  const Compiler compiler(Gpu::shared(true));
  size_t made = 0;
  for (const char* folder : {"/examples/demo", "/tests/fuzz/wgsl/seeds"}) {
    for (const auto& file :
         std::filesystem::directory_iterator(SKUA_SOURCE_DIR + std::string(folder))) {
      if (file.path().extension() != ".wgsl") continue;
      SCOPED_TRACE(file.path().string());
      std::ostringstream source;
      source << std::ifstream(file.path()).rdbuf();
      made += compiler.compile(source.str());
    }
  }
  std::cout << made << " pipelines" << std::endl;
  EXPECT_GE(made, 8U);
}

// Every other program has the workarounds of other vendors' compilers too, and takes f16 out of
// words as it must for some of them.
TEST(Compilers, TakeGeneratedPrograms) {
  uint32_t first = 1;
  uint32_t last = 60;
  char dash = 0;
  if (const std::string seeds(environmentVariable("SKUA_COMPILER_SEEDS")); !seeds.empty()) {
    ASSERT_TRUE(std::istringstream(seeds) >> first >> dash >> last)
        << "the seeds must be FIRST-LAST";
  }
  const Compiler plain(Gpu::shared(true));
  const WordsOnlyDriver hiding;
  const Compiler forced(
      gpuForcing("change_signs_by_bits,store_workgroup_zeros,pack_bytes_by_arithmetic,"
                 "read_uniforms_by_word",
                 true, {.allFeatures = true}));
  size_t made = 0;
  for (uint32_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(format("the seed {}", seed));
    const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(seed);
    const Compiler& compiler = seed % 2 != 0 ? plain : forced;
    made += compiler.compile(fuzz::Generator(bytes, compiler.target()).module());
  }
  std::cout << made << " pipelines" << std::endl;
  // Many programs have an invalid constant, or need a feature that a device may lack.
  EXPECT_GE(made, (last - first) / 10) << "too few of the programs reach the driver";
}

}  // namespace
}  // namespace skua::test
