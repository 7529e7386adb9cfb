// Forcing a workaround for shaders on or off changes the code that the driver is given, and not
// what that code computes.

#include <filesystem>
#include <numeric>

#include "base/process.h"
#include "drivers/forced.h"
#include "support/shader_spy.h"

namespace skua::test {
namespace {

using Floats = std::vector<float>;

// The parameter is whether the workaround is on.
class ForcingShaders : public testing::TestWithParam<bool> {
 protected:
  static Gpu force(const char* workaround) {
    return gpuForcing(workaround, GetParam(), {.allFeatures = true});
  }

  // Runs a shader whose `body` reads `in` and writes `out`, which are arrays of as many vec4f.
  static Floats compute(const Gpu& gpu, const std::string& body, const Floats& in) {
    const bool hasF16 = wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_ShaderF16);
    const Buffer out = gpu.createBuffer(in.size() * sizeof(float));
    gpu.runCompute(std::string(hasF16 ? "enable f16; alias small = f16;" : "alias small = f32;") +
                       R"(
      @group(0) @binding(0) var<storage> in: array<vec4f>;
      @group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
      @compute @workgroup_size(1) fn main() {)" +
                       body + "}",
                   {gpu.bufferWith(in), out});
    return gpu.read<float>(out);
  }

  const ShaderSpy spy;
};

INSTANTIATE_TEST_SUITE_P(Workaround, ForcingShaders, testing::Bool());

TEST_P(ForcingShaders, SaturateByMinMax) {
  const Gpu gpu = force("saturate_by_min_max");
  EXPECT_EQ(compute(gpu, "out[0] = saturate(in[0]); out[1] = vec4f(saturate(vec4<small>(in[1])));",
                    {-2, 0.25, 1, 3, 0.5, 9, -0.5, 0}),
            (Floats{0, 0.25, 1, 1, 0.5, 1, 0, 0}));
  EXPECT_EQ(spy.count(GLSLstd450FClamp), GetParam() ? 0U : 2U);
  EXPECT_EQ(spy.count(GLSLstd450FMax), GetParam() ? 2U : 0U);
}

TEST_P(ForcingShaders, ChangeSignsByBits) {
  const Gpu gpu = force("change_signs_by_bits");
  const Floats in = {-2, 0.25, 3, -4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  EXPECT_EQ(compute(gpu, R"(
    let v = in[0];
    let h = vec4<small>(v);
    out[0] = -v;
    out[1] = abs(v);
    out[2] = vec4f(vec4(-h.xy, abs(h.zw)));
    out[3] = vec4(length(v.x), distance(v.x, v.z), f32(length(h.w)), f32(-h.y));
    out[4] = vec4(f32(-i32(v.z)), f32(abs(i32(v.w))), round(length(v.zw)), -(-v.x));)",
                    in),
            (Floats{2, -0.25, -3, 4, 2, 0.25, 3, 4, 2, -0.25, 3, 4, 2, 5, 4, -0.25, -3, 4, 5, -2}));
  EXPECT_EQ(spy.count(spv::OpFNegate), GetParam() ? 0U : 5U);
  EXPECT_EQ(spy.count(GLSLstd450FAbs), GetParam() ? 0U : 2U);
  EXPECT_EQ(spy.count(GLSLstd450Length), GetParam() ? 1U : 3U);
  EXPECT_EQ(spy.count(GLSLstd450Distance), GetParam() ? 0U : 1U);
}

TEST_P(ForcingShaders, PackBytesByArithmetic) {
  const Gpu gpu = force("pack_bytes_by_arithmetic");
  const Floats in = {-3, -0.25, 0.4F, 2, 128, 129, 255, 127, 0, 0, 0, 0, 0, 0, 0, 0};
  const Floats out = compute(gpu, R"(
    out[0] = vec4f(unpack4xI8(pack4x8snorm(in[0])));
    out[1] = vec4f(unpack4xU8(pack4x8unorm(in[0])));
    out[2] = unpack4x8snorm(pack4xU8(vec4u(in[1]))) * 127;
    out[3] = unpack4x8unorm(pack4xU8(vec4u(in[1]))) * 255;)",
                             in);
  const Floats expected = {-127, -32,  51, 127, 0,   0,   102, 255,
                           -127, -127, -1, 127, 128, 129, 255, 127};
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(out[i], expected[i], 1e-3) << i;
  for (const GLSLstd450 instruction : {GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8,
                                       GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8}) {
    EXPECT_EQ(spy.count(instruction), GetParam() ? 0U : 1U);
  }
}

// Each workgroup counts the words that are not zero, and then spoils all for the next one. Some
// arrays are shorter than the workgroup, some longer, and one is a multiple of it.
TEST_P(ForcingShaders, StoreWorkgroupZeros) {
  const Gpu gpu = force("store_workgroup_zeros");
  const Buffer out = gpu.createBuffer(8);
  constexpr uint32_t kWorkgroups = 64;
  gpu.runCompute(R"(
    override length = 29;
    struct Inner { count: atomic<u32>, grid: array<array<vec2u, 3>, 5>, flag: bool }
    @group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>, 2>;
    var<workgroup> lone: mat2x2f;
    var<workgroup> nested: array<Inner, 7>;
    var<workgroup> even: array<u32, 24>;
    var<workgroup> sized: array<u32, length>;

    fn check(isSpoilt: bool) { atomicAdd(&out[u32(isSpoilt)], 1); }

    @compute @workgroup_size(3, 2, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
      if any(id != vec3(2, 1, 0)) { return; }
      check(lone[1][1] != 0);
      lone[1][1] = 1;
      for (var i = 0; i < 24; i++) { check(even[i] != 0); even[i] = 1; }
      for (var i = 0; i < length; i++) { check(sized[i] != 0); sized[i] = 1; }
      for (var i = 0; i < 7; i++) {
        check(atomicAdd(&nested[i].count, 1) != 0 || nested[i].flag);
        nested[i].flag = true;
        for (var j = 0; j < 15; j++) {
          check(any(nested[i].grid[j / 3][j % 3] != vec2(0)));
          nested[i].grid[j / 3][j % 3] = vec2(1);
        }
      }
    })",
                 {out}, {kWorkgroups, 1, 1});
  EXPECT_EQ(gpu.read(out), (Words{kWorkgroups * (1 + 24 + 29 + 7 * 16), 0}));
  const auto isInitialised = [](std::span<const uint32_t> variable) {
    return variable[2] == spv::StorageClassWorkgroup && variable.size() == 4;
  };
  EXPECT_EQ(spy.count(spv::OpVariable, isInitialised), GetParam() ? 0U : 4U);
  EXPECT_EQ(spy.count(spv::OpControlBarrier), GetParam() ? 1U : 0U);
}

TEST_P(ForcingShaders, AskLengthsInTurn) {
  const Gpu gpu = force("ask_lengths_in_turn");
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_SkuaBindingArrays)) {
    GTEST_SKIP() << "the adapter has no binding arrays";
  }
  const Buffer out = gpu.bufferWith({1});
  gpu.runCompute(R"(
    @group(0) @binding(0) var<storage, read_write> out: u32;
    @group(0) @binding(1) var<storage> rows: binding_array<array<u32>, 2>;
    @compute @workgroup_size(1) fn main() { out = arrayLength(&rows[out]); })",
                 {out, gpu.createBuffer(8), gpu.createBuffer(20)});
  EXPECT_EQ(gpu.read(out), Words{5});
  EXPECT_EQ(spy.count(spv::OpGroupNonUniformBroadcastFirst), GetParam() ? 1U : 0U);
}

// The mat2x2f puts the buffer outside the std140 rules.
constexpr char kUniformReader[] = R"(
  struct Data { a: f32, small: mat2x2f, large: mat4x4f }
  @group(0) @binding(0) var<storage, read_write> out: array<vec4f, 2>;
  @group(0) @binding(1) var<uniform> data: Data;
  @compute @workgroup_size(1) fn main() {
    out = array(vec4(data.small[0], data.small[1]), data.large * vec4f(0, 1, 0, 1));
  })";

TEST_P(ForcingShaders, ReadUniformsByWord) {
  const Gpu gpu = force("read_uniforms_by_word");
  std::vector<float> offsets(24);
  std::iota(offsets.begin(), offsets.end(), 0.0F);
  const Buffer out = gpu.createBuffer(32);
  gpu.runCompute(kUniformReader, {out, gpu.bufferWith(offsets, WGPUBufferUsage_Uniform)});
  EXPECT_EQ(gpu.read<float>(out), (std::vector<float>{2, 3, 4, 5, 32, 34, 36, 38}));
}

TEST_P(ForcingShaders, AcquireWorkgroupLoads) {
  const Gpu gpu = force("acquire_workgroup_loads");
  const Buffer out = gpu.bufferWith(Words{4});
  gpu.runCompute(R"(
    @group(0) @binding(0) var<storage, read_write> out: atomic<u32>;
    var<workgroup> sum: atomic<u32>;
    @compute @workgroup_size(1) fn main() {
      atomicAdd(&sum, atomicLoad(&out) + 3);
      atomicStore(&out, atomicLoad(&sum));
    })",
                 {out});
  EXPECT_EQ(gpu.read(out), Words{7});
  // Only the semantics of an acquiring load have this value.
  const auto isAcquire = [](std::span<const uint32_t> constant) {
    return constant[2] ==
           (spv::MemorySemanticsAcquireMask | spv::MemorySemanticsWorkgroupMemoryMask);
  };
  EXPECT_EQ(spy.count(spv::OpConstant, isAcquire), GetParam() ? 1U : 0U);
}

TEST_P(ForcingShaders, MaskUniformHalves) {
  const Gpu gpu = force("mask_uniform_halves");
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_ShaderF16)) GTEST_SKIP() << "it needs f16";
  const std::vector<uint16_t> oneToFour = {0x3c00, 0x4000, 0x4200, 0x4400};
  const Buffer out = gpu.createBuffer(16);
  gpu.runCompute(R"(
    enable f16;
    @group(0) @binding(0) var<storage, read_write> out: vec4f;
    @group(0) @binding(1) var<uniform> data: vec4h;
    @compute @workgroup_size(1) fn main() { out = vec4f(data); })",
                 {out, gpu.bufferWith(oneToFour, WGPUBufferUsage_Uniform)});
  EXPECT_EQ(gpu.read<float>(out), (Floats{1, 2, 3, 4}));
  EXPECT_EQ(spy.count(spv::OpBitwiseAnd), GetParam() ? 4U : 0U);

  ShaderSpy::clear();
  gpu.computePipeline(R"(
    enable f16;
    @group(0) @binding(0) var<storage, read_write> out: vec2f;
    var<immediate> data: vec2h;
    @compute @workgroup_size(1) fn main() { out = vec2f(data); })");
  EXPECT_EQ(spy.count(spv::OpBitwiseAnd), GetParam() ? 2U : 0U);
}

// A workaround, and a shader to which it applies.
struct ShaderCase {
  const char* workaround;
  std::string wgsl;
};

std::string computeShader(const std::string& parameters, const std::string& body) {
  return "enable subgroups; @group(0) @binding(0) var<storage, read_write> out: u32;"
         "@group(0) @binding(1) var image: texture_2d<f32>;"
         "@compute @workgroup_size(4, 2) fn main(" +
         parameters + ") {" + body + "}";
}

std::vector<ShaderCase> shaderCases() {
  std::string chain;
  for (int i = 0; i < 90; ++i) chain += "if out == " + std::to_string(i) + " { out++; } else ";
  return {{"flatten_deep_control_flow", computeShader("", chain + "{}")},
          {"derive_subgroup_ids", computeShader("@builtin(subgroup_id) id: u32", "out = id;")},
          {"derive_level_sizes", computeShader("", "out = textureDimensions(image, out).x;")},
          {"leave_loops_at_their_start",
           computeShader("", "loop { continuing { out++; break if out > 3; } }")},
          {"leave_loops_unmarked", computeShader("", "for (var i = 0; i < 4; i++) { out++; }")},
          {"read_uniforms_by_word", kUniformReader},
          {"center_position_z", R"(
            @vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
            @fragment fn paint(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32)
                -> @location(0) vec4f { return vec4f(at.z, f32(sample), 0, 0); })"}};
}

TEST(ForcingInShaders, ChangesTheCodeAndSoTheKeyOfThePipelineCache) {
  for (const auto& [workaround, wgsl] : shaderCases()) {
    const std::string folder = testing::TempDir() + workaround + std::to_string(processId());
    WGPUSkuaPipelineCacheOptions cache = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
    cache.directory = view(folder);
    std::vector<size_t> fileCounts;
    for (const bool isOn : {true, false, true}) {
      {
        const Gpu gpu = gpuForcing(workaround, isOn, {.allFeatures = true, .chain = &cache.chain});
        if (wgsl.find("@compute") != wgsl.npos) {
          gpu.computePipeline(wgsl);
        } else {
          gpu.renderPipeline(wgsl);
        }
      }
      fileCounts.push_back(0);
      for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        fileCounts.back() += entry.is_regular_file();
      }
    }
    EXPECT_EQ(fileCounts, (std::vector<size_t>{1, 2, 2})) << workaround;
    std::filesystem::remove_all(folder);
  }
}

}  // namespace
}  // namespace skua::test
