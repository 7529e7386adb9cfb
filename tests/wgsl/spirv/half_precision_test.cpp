// f16 in uniform buffers and immediate data, on drivers with and without 16-bit access to them.

#include <optional>

#include "emitted.h"
#include "support/gpu.h"
#include "support/odd_drivers.h"
#include "support/shader_spy.h"

namespace skua::test {
namespace {

using Floats = std::vector<float>;

struct Hiding {
  explicit Hiding(bool hides) {
    if (hides) driver.emplace();
    own = createInstance();
  }
  std::optional<WordsOnlyDriver> driver;
  Instance own;
};

// The parameter is whether 16-bit access is hidden.
class HalfPrecision : public testing::WithParamInterface<bool>, Hiding, public OwnDeviceTest {
 protected:
  HalfPrecision() : Hiding(GetParam()), OwnDeviceTest({.allFeatures = true, .instance = own}) {}

  void SetUp() override {
    const bool hasF16 = wgpuDeviceHasFeature(device, WGPUFeatureName_ShaderF16);
    ASSERT_EQ(hasF16, wgpuDeviceHasFeature(shared(true).device, WGPUFeatureName_ShaderF16) != 0);
    if (!hasF16) GTEST_SKIP() << "the adapter has no f16";
  }

  // The f16 at the index n is 1024 + n.
  static std::vector<uint16_t> halves(size_t count) {
    std::vector<uint16_t> bits(count);
    for (size_t i = 0; i < count; ++i) bits[i] = static_cast<uint16_t>(0x6400 + i);
    return bits;
  }

  // `body` calls put() with parts of the data, and gets their indices. No compiler can see through
  // the indices that at() returns.
  static std::string shader(const std::string& declarations, const std::string& body) {
    std::string source = "enable f16;" + declarations + R"(
      @group(0) @binding(0) var<storage, read_write> out: array<f32>;
      var<private> count: u32;
      fn put(half: f16) { out[count] = f32(half) - 1024; count++; }
      fn at(index: u32) -> u32 { return index + u32(out[arrayLength(&out) - 1]); }
      @compute @workgroup_size(1) fn main() {)" +
                         body + "}";
#if HAS_SPIRV_TOOLS  // Without them, expectOutput() still checks what the driver is given.
    EXPECT_EQ(occurrences(emitValid(source), "16BitAccess"), 0U);
#endif
    emitValid(source, {.uniformBufferStandardLayout = true,
                       .uniformAndStorageBuffer16BitAccess = true,
                       .storagePushConstant16 = true});
    return source;
  }

  // The result has a zero after it, for at().
  void expectOutput(const Buffer& out, Floats expected) const {
    expected.push_back(0);
    EXPECT_EQ(read<float>(out), expected);
    if (GetParam()) {
      EXPECT_EQ(spy.count(spv::CapabilityUniformAndStorageBuffer16BitAccess), 0U);
      EXPECT_EQ(spy.count(spv::CapabilityStoragePushConstant16), 0U);
    }
  }

  void expectFromUniform(const std::string& declarations, const std::string& body, uint32_t size,
                         const Floats& expected) const {
    const Buffer out = createBuffer(4 * expected.size() + 4);
    const Buffer data = bufferWith(halves(128), WGPUBufferUsage_Uniform);
    runCompute(shader(declarations, body), {out, Binding(data, 0, size)});
    expectOutput(out, expected);
  }

  void expectFromImmediates(const std::string& declarations, const std::string& body, uint32_t size,
                            const Floats& expected) const {
    const Buffer out = createBuffer(4 * expected.size() + 4);
    const ComputePipeline pipeline = computePipeline(shader(declarations, body));
    const CommandEncoder encoder = createEncoder();
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {out}), 0, nullptr);
    wgpuComputePassEncoderSetImmediates(pass, 0, halves(size / 2).data(), size);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    expectOutput(out, expected);
  }

  const ShaderSpy spy;
};

INSTANTIATE_TEST_SUITE_P(Access, HalfPrecision, testing::Bool());

// Its members start at the halves 0, 1, 2, 4, 7, 8, 16 and 22.
const std::string kData = R"(
  struct Inner { a: f16, b: f16, c: f16 }
  struct Data { a: f16, b: f16, word: u32, v: vec3h, c: f16, m: mat2x3h, n: mat3x2h, inner: Inner })";
const std::string kReadData = R"(
  put(data.a); put(data.b); put(bitcast<vec2h>(data.word).y); put(data.v.z); put(data.v[at(1)]);
  put(data.c); put(data.m[at(1)][at(2)]); put(data.n[at(2)].y); put(data.inner.c);
  put((data.n * vec3h(0, 1, 0)).x); put(data.v[at(9)]);
  let whole = data;
  put(whole.m[1].x); put(whole.inner.b);)";
const Floats kReadOfData = {0, 1, 3, 6, 5, 7, 14, 21, 24, 18, 6, 12, 23};

TEST_P(HalfPrecision, StructuresVectorsAndMatricesInAUniformBuffer) {
  expectFromUniform(kData + "@group(0) @binding(1) var<uniform> data: Data;", kReadData, 56,
                    kReadOfData);
}

TEST_P(HalfPrecision, StructuresVectorsAndMatricesInImmediateData) {
  expectFromImmediates(kData + "var<immediate> data: Data;", kReadData, 56, kReadOfData);
}

TEST_P(HalfPrecision, ArraysInAUniformBuffer) {
  expectFromUniform(R"(
    struct Three { a: f16, b: f16, c: f16 }
    struct Data { odd: array<f16, 5>, threes: array<Three, 3>, grid: array<array<vec2h, 2>, 3>,
                  matrices: array<mat2x4h, 2> }
    @group(0) @binding(1) var<uniform> data: Data;
    fn last(list: ptr<uniform, array<f16, 5>>) -> f16 { return list[at(4)]; })",
                    R"(
    put(data.odd[at(3)]); put(last(&data.odd)); put(data.threes[at(1)].c); put(data.threes[at(2)].a);
    put(data.grid[at(2)][at(1)][at(1)]); put(data.matrices[at(1)][at(1)].w);
    var copy = data.threes;
    put(copy[at(2)].b);)",
                    88, {3, 4, 10, 11, 25, 43, 12});
}

// NVIDIA's compiler gets these wrong without the workaround mask_uniform_halves.
TEST_P(HalfPrecision, ManySingleHalvesInAUniformBuffer) {
  constexpr size_t kRows = 128;
  constexpr uint16_t kSign = 0x8000;
  const std::vector<uint16_t> bits = halves(8 * kRows);
  const Buffer data = bufferWith(bits, WGPUBufferUsage_Uniform);
  const std::pair<const char*, size_t> reads[] = {
      {"let half = rows[i].single;", 0},
      {"let pair = rows[i].pair; let half = pair.y;", 3},
      {"let row = rows[i]; let half = row.triple.z;", 6}};
  for (const auto& [statements, column] : reads) {
    const Buffer out = createBuffer(2 * kRows);
    runCompute(std::string(R"(
      enable f16;
      struct Row { single: f16, pair: vec2h, triple: vec3h }
      @group(0) @binding(0) var<storage, read_write> out: array<f16, 128>;
      @group(0) @binding(1) var<uniform> rows: array<Row, 128>;
      @compute @workgroup_size(1) fn main() {
        for (var i = 0; i < 128; i++) {)") +
                   statements + "out[i] = -half; } }",
               {out, data});
    std::vector<uint16_t> expected(kRows);
    for (size_t i = 0; i < kRows; ++i) expected[i] = bits[8 * i + column] | kSign;
    EXPECT_EQ(read<uint16_t>(out), expected) << statements;
  }
}

TEST_P(HalfPrecision, DataThatEndsInTheMiddleOfAWord) {
  expectFromUniform("@group(0) @binding(1) var<uniform> data: vec3h;", "put(data.z);", 6, {2});
  expectFromImmediates("var<immediate> data: vec3h;", "put(data[at(2)]);", 8, {2});
}

// The depth range shares the push constants.
TEST_P(HalfPrecision, ImmediateDataBesideFragDepthAndBetweenStages) {
  constexpr auto kFormat = WGPUTextureFormat_Depth32Float;
  const WGPUDepthStencilState state{.format = kFormat,
                                    .depthWriteEnabled = WGPUOptionalBool_True,
                                    .depthCompare = WGPUCompareFunction_Always};
  const RenderPipeline pipeline =
      renderPipeline(R"(
    enable f16;
    var<immediate> data: vec4h;
    struct Passed { @builtin(position) at: vec4f, @location(0) @interpolate(flat) half: f16 }
    @vertex fn place() -> Passed { return Passed(vec4f(0, 0, 0, 1), data.y); }
    @fragment fn paint(passed: Passed) -> @builtin(frag_depth) f32 {
      return f32(data.w - passed.half) / 8;
    })",
                     {.targets = {},
                      .primitive = {.topology = WGPUPrimitiveTopology_PointList},
                      .depthStencil = &state});
  const Texture depths = createTexture({1, 1, 1}, kFormat);
  const TextureView view = viewOf(depths);
  const WGPURenderPassDepthStencilAttachment attachment{
      .view = view, .depthLoadOp = WGPULoadOp_Clear, .depthStoreOp = WGPUStoreOp_Store};
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {}, &attachment);
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetImmediates(pass, 0, halves(4).data(), 8);
  wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(as<float>(readTexture(depths)), Floats{0.25});
}

}  // namespace
}  // namespace skua::test
