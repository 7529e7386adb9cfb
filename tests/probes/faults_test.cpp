// Faults that one invocation can have by itself, planted in each stage.

#include <cmath>

#include "base/format.h"
#include "probe_test.h"

namespace skua::test {
namespace {

class Faults : public StageTest {
 protected:
  // The shader has one fault, on its marked line, for n = 3 alone.
  static void expectFault(const Probed::Outcome& outcome, WGPUSkuaShaderFault fault,
                          std::string_view marked, const Numbers& values, std::string_view words) {
    ASSERT_THAT(outcome.reports, testing::SizeIs(1)) << outcome.source;
    const Report& report = outcome.reports[0];
    EXPECT_EQ(report.type, WGPUSkuaShaderReportType_Fault);
    EXPECT_EQ(report.fault, fault);
    EXPECT_EQ(report.stage, GetParam());
    EXPECT_EQ(report.line, lineOf(outcome.source));
    EXPECT_EQ(outcome.source.substr(report.offset, report.length), marked);
    EXPECT_THAT(report.values, testing::Pointwise(testing::NanSensitiveDoubleEq(), values));
    EXPECT_EQ(report.invocation, invocationOf(3));
    EXPECT_EQ(report.count, 1U);
    EXPECT_THAT(report.message, HasSubstr(std::string(words)));
  }

  static void expectOutOfBounds(const Probed::Outcome& outcome, std::string_view marked,
                                const Numbers& values, std::string_view words = "out of bounds") {
    expectFault(outcome, WGPUSkuaShaderFault_Bounds, marked, values, words);
  }

  // It is 3 by 2 texels, with 3 layers and 2 levels.
  static TextureView layers(WGPUTextureUsage usage = WGPUTextureUsage_TextureBinding) {
    return Gpu::viewOf(gpu->createTexture({3, 2, 3}, WGPUTextureFormat_RGBA8Unorm, usage,
                                          usage == WGPUTextureUsage_TextureBinding ? 2 : 1));
  }
  static constexpr char kLayers[] = "@group(0) @binding(1) var t: texture_2d_array<f32>;";
};

IN_EVERY_STAGE(Faults);

TEST_P(Faults, AnIndexPastAStorageArray) {
  const auto outcome = run("", "return data[n];  // here");
  expectOutOfBounds(outcome, "data[n]", {3, 3},
                    "fault: the index 3 is out of bounds for 'data', whose length is 3\n"
                    "    5 | return data[n];  // here\n"
                    "      |        ^~~~~~~\n");
  EXPECT_THAT(outcome.results, ElementsAre(10, 11, 12, testing::_));
}

TEST_P(Faults, ANegativeIndexIsShownWithItsSignAndIsStillClamped) {
  const auto outcome = run("", "var a = array(5u, 6u, 7u);\nreturn a[2 - i32(n)];  // here");
  expectOutOfBounds(outcome, "a[2 - i32(n)]", {-1, 3}, "the index -1 is");
  EXPECT_THAT(outcome.results, ElementsAre(7, 6, 5, 7));
}

TEST_P(Faults, AnIndexIntoEveryOtherKindOfThing) {
  expectOutOfBounds(run("", "let v = vec3u(n);\nreturn v[n];  // here"), "v[n]", {3, 3});
  expectOutOfBounds(run("", "var v = vec3u();\nv[n] = 1;  // here\nreturn v.x;"), "v[n]", {3, 3});
  expectOutOfBounds(run("", "let m = mat3x2f();\nreturn u32(m[n].x);  // here"), "m[n]", {3, 3});
  expectOutOfBounds(run("const table = array(1u, 2u, 3u);", "return table[n];  // here"),
                    "table[n]", {3, 3});
  expectOutOfBounds(
      run("var<private> grid: array<array<u32, 3>, 20>;", "return grid[n + 1][n];  // here"),
      "grid[n + 1][n]", {3, 3}, "for 'grid[n + 1]'");
  const Buffer uniforms = gpu->createBuffer(48, WGPUBufferUsage_Uniform);
  expectOutOfBounds(run("@group(0) @binding(1) var<uniform> u: array<vec4u, 3>;",
                        "return u[n].x;  // here", {uniforms}),
                    "u[n]", {3, 3});
}

TEST_P(Faults, AFunctionThatIsEmittedTwiceIsOnePlace) {
  const auto outcome =
      run("var<private> a: array<u32, 3>;\nvar<private> b: array<u32, 3>;\n"
          "fn at(p: ptr<private, array<u32, 3>>, i: u32) -> u32 { return p[i]; }  // here",
          "return at(&a, n) + at(&b, n) + at(&b, n + 1);");
  ASSERT_THAT(outcome.reports, testing::SizeIs(1));
  EXPECT_EQ(outcome.reports[0].line, lineOf(outcome.source));
  EXPECT_EQ(outcome.reports[0].count, 4U);
}

TEST_P(Faults, OneInvocationReportsEachOfItsPlaces) {
  const auto outcome = run("", "let a = data[n];\nlet b = data[n] / (3 - n);\nreturn a + b;");
  std::vector<std::pair<uint64_t, WGPUSkuaShaderFault>> found;
  for (const Report& report : outcome.reports) found.emplace_back(report.line, report.fault);
  EXPECT_THAT(found, ElementsAre(std::pair(5, WGPUSkuaShaderFault_Bounds),
                                 std::pair(6, WGPUSkuaShaderFault_Bounds),
                                 std::pair(6, WGPUSkuaShaderFault_Division)));
}

TEST_P(Faults, APointerInALetIsOneOnlyWhereItIsUsed) {
  constexpr char kGrid[] = "var<private> grid: array<array<u32, 4>, 3>;";
  EXPECT_THAT(run(kGrid,
                  "let row = &grid[n];\nlet cell = &row[n];\n"
                  "if n < 3 { return *cell; }\nreturn 0;")
                  .reports,
              ElementsAre());
  expectOutOfBounds(run(kGrid,
                        "let row = &grid[n];  // here\nlet cell = &row[n];\n"
                        "if n > 0 { return *cell; }\nreturn 0;"),
                    "grid[n]", {3, 3});
  expectOutOfBounds(run(kGrid, "let unused = &grid[data[n] % 3];  // here\nreturn 0;"), "data[n]",
                    {3, 3});
}

TEST_P(Faults, AViewPastItsBuffer) {
  const char* bytes = "@group(0) @binding(1) var<storage> bytes: buffer;";
  const Buffer buffer = gpu->createBuffer(24);
  expectOutOfBounds(run(bytes, "return bufferView<vec2u>(&bytes, 8 * n).x;  // here", {buffer}),
                    "bufferView<vec2u>(&bytes, 8 * n)", {24, 8, 24});
  expectOutOfBounds(
      run(bytes, "return bufferArrayView<array<u32>>(&bytes, 16, 4 * n)[0];  // here", {buffer}),
      "bufferArrayView<array<u32>>(&bytes, 16, 4 * n)", {16, 12, 24});
}

TEST_P(Faults, ATexelItsLayerOrItsLevel) {
  const TextureView view = layers();
  const auto expect = [&](const std::string& call, const Numbers& values, std::string_view words) {
    expectOutOfBounds(run(kLayers, format("return u32({}.x);  // here", call), {view}), call,
                      values, words);
  };
  expect("textureLoad(t, vec2u(n, 1), 0, 0)", {3, 1, 3, 2},
         "the texel (3, 1) is out of bounds for 't', whose size is (3, 2)");
  expect("textureLoad(t, vec2i(2 - i32(n), 0), 0, 0)", {-1, 0, 3, 2}, "the texel (-1, 0)");
  expect("textureLoad(t, vec2u(n / 3, 0), 0, 1)", {1, 0, 1, 1}, "whose size is (1, 1)");
  expect("textureLoad(t, vec2u(), n, 0)", {3, 3}, "the array index 3");
  expect("textureLoad(t, vec2u(2 * (n / 3), 0), 0, 2 * (n / 3))", {2, 2}, "the level 2");
  expect("textureDimensions(t, 40 * (n / 3))", {40, 2}, "the level 40");
}

TEST_P(Faults, TheLayerOfASampleButNotItsCoordinates) {
  const Sampler sampler = wgpuDeviceCreateSampler(gpu->device, nullptr);
  expectOutOfBounds(
      run(std::string(kLayers) + "@group(0) @binding(2) var s: sampler;",
          "return u32(textureSampleLevel(t, s, vec2f(9), n, 9).x);  // here", {layers(), sampler}),
      "textureSampleLevel(t, s, vec2f(9), n, 9)", {3, 3}, "the array index 3");
}

TEST_P(Faults, ASampleIndex) {
  const Texture texture =
      gpu->createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm,
                         WGPUTextureUsage_TextureBinding | WGPUTextureUsage_RenderAttachment, 1, 4);
  expectOutOfBounds(
      run("@group(0) @binding(1) var t: texture_multisampled_2d<f32>;",
          "return u32(textureLoad(t, vec2u(), n + 1).x);  // here", {Gpu::viewOf(texture)}),
      "textureLoad(t, vec2u(), n + 1)", {4, 4}, "the sample index 4");
}

TEST_P(Faults, AStorePastATextureOrAnArray) {
  if (GetParam() == WGPUShaderStage_Vertex) GTEST_SKIP() << "a vertex shader cannot write";
  expectOutOfBounds(run("@group(0) @binding(1) var t: texture_storage_2d_array<rgba8unorm, write>;",
                        "textureStore(t, vec2u(n, 0), 0, vec4f());  // here\nreturn 0;",
                        {layers(WGPUTextureUsage_StorageBinding)}),
                    "textureStore(t, vec2u(n, 0), 0, vec4f())", {3, 0, 3, 2});
  expectOutOfBounds(run("@group(0) @binding(1) var<storage, read_write> sums: array<atomic<u32>>;",
                        "return atomicAdd(&sums[n], 1);  // here", {gpu->createBuffer(12)}),
                    "sums[n]", {3, 3});
}

TEST_P(Faults, AnIntegerDivisionByZero) {
  const auto outcome = run("", "return 12 / (3 - n);  // here");
  expectFault(outcome, WGPUSkuaShaderFault_Division, "12 / (3 - n)", {12, 0},
              "division by zero: 12 by 0");
  EXPECT_THAT(outcome.results, ElementsAre(4, 6, 12, 12));
  expectFault(
      run("", "var v = vec2i(-7, 8);\nv %= vec2i(2, i32(n) - 3);  // here\nreturn u32(v.y);"),
      WGPUSkuaShaderFault_Division, "v %= vec2i(2, i32(n) - 3)", {-7, 8, 2, 0},
      "(-7, 8) by (2, 0)");
}

TEST_P(Faults, OnlyTheOperationThatMakesANanIsReported) {
  const auto outcome = run("",
                           "let a = 2.5 - f32(n);\n"
                           "let b = sqrt(a);  // here\n"
                           "return u32(exp(b * 2) + 1 / (a + 0.5) > 1e30);");
  expectFault(outcome, WGPUSkuaShaderFault_Nan, "sqrt(a)", {NAN, -0.5},
              "this makes a NaN from finite values: -0.5");
}

TEST_P(Faults, EveryWayToMakeAnInfinity) {
  const auto expect = [&](const std::string& operation, const Numbers& operands,
                          const std::string& enable = "") {
    Numbers values = {INFINITY};
    values.insert(values.end(), operands.begin(), operands.end());
    expectFault(
        run(enable,
            format("let x = f32(n / 3);\nlet big = ldexp(x, 90);\n_ = {};  // here\nreturn n;",
                   operation)),
        WGPUSkuaShaderFault_Nan, operation, values, "this makes an infinity");
  };
  expect("2 / (1 - x)", {2, 0});
  expect("vec2f(big, 1) * big", {0x1p90, 1, 0x1p90});
  expect("exp2(x * 200)", {200});
  expect("pack2x16float(vec2f(1, big))", {1, 0x1p90});
  expect("fma(vec4f(big), vec4f(big), vec4f(1, 2, 3, 4))",
         {0x1p90, 0x1p90, 0x1p90, 0x1p90, 0x1p90, 0x1p90, 0x1p90, 0x1p90, 1, 2, 3, 4});
  expect("mat2x2f(big, 0, 0, 1) * vec2f(big)", {});
  if (wgpuDeviceHasFeature(gpu->device, WGPUFeatureName_ShaderF16)) {
    expect("f16(x * 300) * f16(x * 400)", {300, 400}, "enable f16;");
  }
}

TEST_P(Faults, ANanThatWasThereAlreadyIsNoFault) {
  const auto outcome =
      run("", "let x = bitcast<f32>(0x7F800000 + data[0] * n);\nreturn bitcast<u32>(x * 2 + 1);");
  EXPECT_THAT(outcome.reports, ElementsAre());
  EXPECT_EQ(outcome.results[0], 0x7F800000U);
}

TEST_P(Faults, AFilterTurnsOneFaultOffWhereItApplies) {
  const auto outcome = run("@diagnostic(off, skua.nan) fn slope(x: f32) -> f32 { return 1 / x; }",
                           "var sum = u32(slope(3 - f32(n)) > 0);\n"
                           "@diagnostic(off, skua.bounds) @diagnostic(off, skua.division) { sum += "
                           "data[n] / (3 - n); }\n"
                           "return sum + u32(log(2.5 - f32(n)));  // here");
  expectFault(outcome, WGPUSkuaShaderFault_Nan, "log(2.5 - f32(n))", {NAN, -0.5}, "a NaN");
}

TEST_P(Faults, GuardedCodeHasNone) {
  const auto outcome = run("", R"(
    var sum = 0u;
    if n < arrayLength(&data) { sum += data[n]; }
    sum += u32(n < 3 && data[n] > 10);
    for (var i = 0u; i < n; i++) { sum += data[i] / (n - i); }
    if n > 0 { sum += u32(4 / f32(n) + 0.25); }
    return sum;)");
  EXPECT_THAT(outcome.reports, ElementsAre());
  EXPECT_THAT(outcome.results, ElementsAre(10, 26, 31, 21));
}

using Fragments = ProbeTest;

// Beside a point's pixel, the GPU runs invocations that only help with derivatives.
TEST_F(Fragments, HelperInvocationsAndDiscardedOnesReportNothingMore) {
  const auto outcome = gpu->run(WGPUShaderStage_Fragment, "", R"(
    let first = data[n + 3];
    if n == 2 { _ = 1 / (f32(n) - 2); }  // here
    if n != 0 { discard; }
    return first + data[n + 4];)");
  ASSERT_THAT(outcome.reports, testing::SizeIs(3));
  std::vector<uint64_t> counts;
  for (const Report& report : outcome.reports) counts.push_back(report.count);
  EXPECT_THAT(counts, ElementsAre(4, 1, 1));
  EXPECT_EQ(outcome.reports[1].line, lineOf(outcome.source));
}

// The nearer of two points hides the other, unless its shader discards it or takes away its
// coverage.
TEST_F(Fragments, ProbesChangeNoDepthTest) {
  const auto visibleWith = [&](std::string_view statement, bool alphaToCoverage) {
    const WGPUDepthStencilState depth{.format = WGPUTextureFormat_Depth32Float,
                                      .depthWriteEnabled = WGPUOptionalBool_True,
                                      .depthCompare = WGPUCompareFunction_Less};
    const RenderPipeline pipeline = gpu->renderPipeline(
        format(R"(
          @vertex fn vertex(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {{
            return vec4f(0, 0, 0.25 + f32(n) / 2, 1);
          }}
          @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            let isFar = at.z > 0.5;
            {}
            return vec4f(f32(!isFar), f32(isFar), 0, floor(at.z * 2));
          }})",
               statement),
        {.primitive = {.topology = WGPUPrimitiveTopology_PointList},
         .depthStencil = &depth,
         .multisample = {
             .count = 4, .mask = UINT32_MAX, .alphaToCoverageEnabled = alphaToCoverage}});
    const auto attachmentOf = [&](WGPUTextureFormat format) {
      return Gpu::viewOf(
          gpu->createTexture({1, 1, 1}, format, WGPUTextureUsage_RenderAttachment, 1, 4));
    };
    const TextureView samples = attachmentOf(WGPUTextureFormat_RGBA8Unorm);
    const TextureView depths = attachmentOf(depth.format);
    const Texture target = gpu->createTexture({1, 1, 1});
    const TextureView resolved = Gpu::viewOf(target);
    WGPURenderPassColorAttachment color = Gpu::cleared(samples);
    color.resolveTarget = resolved;
    const WGPURenderPassDepthStencilAttachment cleared{.view = depths,
                                                       .depthLoadOp = WGPULoadOp_Clear,
                                                       .depthStoreOp = WGPUStoreOp_Store,
                                                       .depthClearValue = 1};
    const CommandEncoder encoder = gpu->createEncoder();
    const RenderPassEncoder pass = Gpu::beginRenderPass(encoder, {color}, &cleared);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderDraw(pass, 2, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    gpu->submit(encoder);
    return as<uint32_t>(gpu->readTexture(target)).at(0);
  };
  constexpr uint32_t kNear = 0x000000FF;
  constexpr uint32_t kFar = 0xFF00FF00;
  EXPECT_EQ(visibleWith("", false), kNear);
  EXPECT_EQ(visibleWith("if !isFar { discard; }", false), kFar);
  EXPECT_EQ(visibleWith("", true), kFar);
}

using Kernels = ProbeTest;

TEST_F(Kernels, TheReportNamesTheInvocationInItsWorkgroup) {
  const auto outcome = gpu->runKernel(R"(
    var<workgroup> tile: array<u32, 8>;
    @compute @workgroup_size(4, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
      if all(id == vec3(9, 1, 0)) { out[0] = tile[id.x]; }
    })",
                                      3);
  ASSERT_THAT(outcome.reports, testing::SizeIs(1));
  EXPECT_THAT(outcome.reports[0].invocation, ElementsAre(9, 1, 0));
  EXPECT_THAT(outcome.reports[0].message,
              HasSubstr("first in invocation (1, 1, 0) of workgroup (2, 0, 0)"));
}

TEST_F(Kernels, AShaderThatNestsTooDeeplyForProbesStillRuns) {
  std::string sum = "out[n + 1] > 0";
  for (int i = 0; i < 78; ++i) sum = format("n < 1 && ({})", sum);
  gpu->takeLog();
  const auto outcome = gpu->runKernel(format(
      "@compute @workgroup_size(1) fn main() {{ let n = out[0]; out[1] = 7; out[2] = u32({}); }}",
      sum));
  EXPECT_EQ(outcome.results[2], 1U);
  EXPECT_THAT(outcome.reports, ElementsAre());
}

}  // namespace
}  // namespace skua::test
