// Where a shader meets the rest of the pipeline: buffer layouts, other invocations, textures, and
// the inputs and outputs of each stage.

#include <numeric>

#include "emitted.h"
#include "shader_test.h"

namespace skua::test {
namespace {

using Numbers = std::vector<double>;
using Floats = std::vector<float>;

template <typename T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

class Buffers : public ShaderTest {};

// Each float holds its own offset, in words.
TEST_F(Buffers, UniformLayoutsOutsideStd140) {
  const Buffer data = bufferWith(counting<float>(64), WGPUBufferUsage_Uniform);
  const Numbers values = run(R"(
    struct Small { x: f32 }
    struct Wide { v: vec3f, m: mat3x2f }
    struct Data { a: f32, m: mat2x2f, small: Small, list: array<f32, 5>, wide: array<Wide, 2> }
    @group(0) @binding(2) var<uniform> data: Data;
    fn column(p: ptr<uniform, mat3x2f>, n: i32) -> vec2f { return p[n]; })",
                             R"(
    putF(data.m[1].x); putF(data.m[i(1)][i(1)]); putF(data.small.x); putF(data.list[i(3)]);
    putF(data.wide[i(1)].v.z); putF(column(&data.wide[i(1)].m, i(2)).y); putF(data.list[i(50)]);
    let whole = data;
    putF(whole.list[4]); putF(whole.wide[i(1)].m[1].x);)",
                             {data});
  EXPECT_EQ(values, (Numbers{4, 5, 6, 10, 26, 33, 11, 11, 30}));
}

TEST_F(Buffers, UniformLayoutsWithinStd140) {
  const Buffer data = bufferWith(counting<float>(64), WGPUBufferUsage_Uniform);
  const Numbers values = run(R"(
    struct Data { v: vec3f, w: f32, @align(32) m: array<mat2x3f, 2>, @size(12) a: f32, b: f32 }
    @group(0) @binding(2) var<uniform> data: Data;)",
                             R"(
    putF(data.w); putF(data.m[i(1)][i(1)].z); let whole = data; putF(whole.m[1][0].y);
    putF(whole.b);)",
                             {data});
  EXPECT_EQ(values, (Numbers{3, 22, 17, 27}));
}

TEST_F(Buffers, HalfPrecisionLayouts) {
  if (!has(WGPUFeatureName_ShaderF16)) GTEST_SKIP() << "the adapter has no f16";
  constexpr uint16_t kOne = 0x3c00;
  std::vector<uint16_t> halves = counting<uint16_t>(16);
  for (uint16_t& half : halves) half += kOne;  // 1 + index / 1024
  const Buffer input = bufferWith(halves, WGPUBufferUsage_Uniform);
  const Buffer output = bufferWith(std::vector<uint16_t>(16, 7));
  const Numbers values =
      run(R"(
    enable f16;
    struct Data { a: f16, b: f16, m: mat2x3h, c: f16 }
    @group(0) @binding(2) var<uniform> input: Data;
    @group(0) @binding(3) var<storage, read_write> output: Data;)",
          "putF((f32(input.m[i(1)][i(1)]) - 1) * 1024); output = input;", {input, output});
  EXPECT_EQ(values, Numbers{9});
  for (const size_t padding : {2, 3, 7, 11, 13, 14, 15}) halves[padding] = 7;
  EXPECT_EQ(read<uint16_t>(output), halves);
}

TEST_F(Buffers, StoresLeavePaddingAlone) {
  const Buffer data = bufferWith(Words(24, 7));
  run(R"(
    struct Data { a: u32, m: mat2x3f, list: array<vec3u, 2>, @size(8) b: u32, c: u32 }
    @group(0) @binding(2) var<storage, read_write> data: Data;)",
      "data = Data(1, mat2x3f(), array(vec3(2), vec3(3)), 4, 5); putU(0);", {data});
  EXPECT_EQ(read(data),
            (Words{1, 7, 7, 7, 0, 0, 0, 7, 0, 0, 0, 7, 2, 2, 2, 7, 3, 3, 3, 7, 4, 7, 5, 7}));
}

TEST_F(Buffers, RuntimeSizedArraysEndWithTheirBinding) {
  const Buffer data = bufferWith(Words(16, 7));
  const Numbers values = run(R"(
    struct Data { count: atomic<u32>, list: array<vec2u> }
    @group(0) @binding(2) var<storage, read_write> data: Data;)",
                             R"(
    putU(arrayLength(&data.list)); atomicAdd(&data.count, 1); putU(atomicLoad(&data.count));
    data.list[u(3)] = vec2(1); data.list[u(5)] = vec2(1); data.list[i(-1)] = vec2(1);)",
                             {Binding(data, 0, 32)});
  EXPECT_EQ(values, (Numbers{3, 8}));
  const Words after = read(data);
  EXPECT_EQ(Words(after.begin() + 8, after.end()), Words(8, 7));
}

class Workgroups : public ShaderTest {
 protected:
  Words runOn(const std::string& source, size_t words, WGPUExtent3D workgroups = {1, 1, 1}) {
    const std::string all =
        source + "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";
    emitValid(all);
    const Buffer out = createBuffer(words * sizeof(uint32_t));
    runCompute(all, {out}, workgroups);
    return read(out);
  }
};

TEST_F(Workgroups, MemoryStartsAtZeroInEachAndBarriersOrderIt) {
  const Words sums = runOn(R"(
    override size = 64u;
    var<workgroup> partial: array<u32, size>;
    @compute @workgroup_size(size)
    fn main(@builtin(local_invocation_index) li: u32, @builtin(workgroup_id) group: vec3u) {
      partial[li] += li + 1;
      for (var step = size / 2; step > 0; step /= 2) {
        workgroupBarrier();
        if li < step { partial[li] += partial[li + step]; }
      }
      let sum = workgroupUniformLoad(&partial[0]);
      if li == size - 1 { out[group.x] = sum; }
    })",
                           50, {50, 1, 1});
  EXPECT_EQ(sums, Words(50, 64 * 65 / 2));
}

TEST_F(Workgroups, LinearIndicesRunAlongXFirst) {
  const Words out = runOn(R"(
    @compute @workgroup_size(2, 3, 1)
    fn main(@builtin(global_invocation_index) index: u32, @builtin(global_invocation_id) id: vec3u,
            @builtin(workgroup_index) groupIndex: u32, @builtin(workgroup_id) group: vec3u) {
      if groupIndex == dot(group, vec3(1, 3, 6)) { out[dot(id, vec3(1, 6, 36))] = index; }
    })",
                          72, {3, 2, 2});
  EXPECT_EQ(out, counting<uint32_t>(72));
}

TEST_F(Workgroups, SubgroupAndQuadFunctions) {
  if (!has(WGPUFeatureName_Subgroups)) GTEST_SKIP() << "the adapter has no subgroups";
  // Each bit of a result is one function that gave the right value.
  const Words out = runOn(R"(
    enable subgroups;
    @compute @workgroup_size(128)
    fn main(@builtin(local_invocation_index) li: u32, @builtin(subgroup_invocation_id) id: u32,
            @builtin(subgroup_size) n: u32) {
      let up = subgroupShuffleUp(id, 1);
      let down = subgroupShuffleDown(id, 1);
      let right = array(
          subgroupAdd(id) == n * (n - 1) / 2, subgroupExclusiveAdd(1f) == f32(id),
          subgroupInclusiveMul(select(1, 3, id < 2)) == select(9, 3, id == 0),
          subgroupMin(1 - i32(id)) == 2 - i32(n), subgroupMax(id - 1) == 0xffffffff,
          subgroupOr(id) == n - 1, subgroupElect() == (id == 0), !subgroupAll(id > 0),
          subgroupBallot(id == 1).x == 2, subgroupBroadcast(id, 3) == 3,
          subgroupShuffle(id, n - 1 - id) == n - 1 - id, subgroupShuffleXor(id, 2) == (id ^ 2),
          id == 0 || up == id - 1, id == n - 1 || down == id + 1,
          quadSwapX(id) == (id ^ 1), quadSwapY(id) == (id ^ 2), quadSwapDiagonal(id) == (id ^ 3),
          quadBroadcast(id, 2) == (id & ~3u) + 2);
      for (var k = 0u; k < 18; k++) { out[li] |= u32(right[k]) << k; }
    })",
                          128);
  EXPECT_EQ(out, Words(128, (1U << 18) - 1));
}

TEST_F(Workgroups, SubgroupsAreNumberedInAWorkgroupOfAnyShape) {
  if (!has(WGPUFeatureName_Subgroups)) GTEST_SKIP() << "the adapter has no subgroups";
  for (const std::string size : {"64, 1, 1", "5, 3, 2", "1, 8, 4", "3, 1, 1"}) {
    // Each bit of a result is one rule that some invocation found broken.
    const Words broken = runOn("enable subgroups; const size = vec3u(" + size + R"();
      var<workgroup> leaders: array<atomic<u32>, 64>;
      var<workgroup> count: atomic<u32>;
      @compute @workgroup_size(size.x, size.y, size.z)
      fn main(@builtin(subgroup_id) id: u32, @builtin(num_subgroups) n: u32,
              @builtin(local_invocation_index) li: u32, @builtin(local_invocation_id) local: vec3u,
              @builtin(global_invocation_id) global: vec3u, @builtin(workgroup_id) group: vec3u) {
        if subgroupElect() { atomicAdd(&leaders[id], 1); atomicAdd(&count, 1); }
        workgroupBarrier();
        let right = array(
            id < n, subgroupMin(id) == subgroupMax(id), atomicLoad(&leaders[id]) == 1,
            atomicLoad(&count) == n, all(local < size), all(global == group * size + local),
            li == dot(local, vec3(1, size.x, size.x * size.y)));
        var bits = 0u;
        for (var k = 0u; k < 7; k++) { bits |= u32(!right[k]) << k; }
        out[group.y * 64 + li] = bits;
      })",
                               128, {1, 2, 1});
    EXPECT_EQ(broken, Words(128, 0)) << size;
  }
}

class Textures : public ShaderTest {
 protected:
  static constexpr WGPUTextureUsage kSampled = kCopyable | WGPUTextureUsage_TextureBinding;

  Sampler repeatingSampler(WGPUFilterMode filter) const {
    WGPUSamplerDescriptor desc = WGPU_SAMPLER_DESCRIPTOR_INIT;
    desc.addressModeU = desc.addressModeV = WGPUAddressMode_Repeat;
    desc.magFilter = desc.minFilter = filter;
    return wgpuDeviceCreateSampler(device, &desc);
  }
};

TEST_F(Textures, LoadSampleAndGather) {
  const Texture texture = createTexture({2, 2, 2}, WGPUTextureFormat_RGBA8Unorm, kSampled, 2);
  writeTexture(texture, Words{10, 20, 30, 40, 50, 60, 70, 80}.data());
  writeTexture(texture, Words{90, 100}.data(), {.mip = 1});
  const Numbers values = run(R"(
    @group(0) @binding(2) var image: texture_2d_array<f32>;
    @group(0) @binding(3) var nearest: sampler;
    fn putRed(x: f32) { putF(round(x * 255)); }
    fn at(t: texture_2d_array<f32>, s: sampler, layer: i32, level: f32) -> f32 {
      return textureSampleLevel(t, s, vec2(0.75, 0.25), layer, level).r;
    })",
                             R"(
    putU(textureDimensions(image, i(1)).x); putU(textureNumLayers(image));
    putU(textureNumLevels(image));
    putRed(textureLoad(image, vec2(0, i(1)), u(1), 0).r);
    putRed(textureLoad(image, vec2(0), 1, u(1)).r);
    putRed(at(image, nearest, i(-4), 0)); putRed(at(image, nearest, i(9), 1));
    putRed(textureSampleLevel(image, nearest, vec2(0.25), 0, 0, vec2(1, 1)).r);
    putRed(textureSampleGrad(image, nearest, vec2(0.25), 0, vec2(1, 0), vec2(0, 1)).r);
    let four = textureGather(0, image, nearest, vec2(0.5), 1);
    putRed(four.x); putRed(four.z);
    putF(textureLoad(image, vec2(i(-9), 99), i(5), i(77)).g);)",
                             {viewOf(texture), repeatingSampler(WGPUFilterMode_Nearest)});
  EXPECT_EQ(values, (Numbers{1, 2, 2, 70, 100, 20, 100, 40, 90, 70, 60, 0}));
}

TEST_F(Textures, NeighboursMayAskAboutDifferentLevels) {
  const Texture texture = createTexture({8, 2, 3}, WGPUTextureFormat_RGBA8Unorm, kSampled, 4);
  const Buffer sizes = createBuffer(32);
  runCompute(R"(
    @group(0) @binding(0) var image: texture_2d_array<f32>;
    @group(0) @binding(1) var<storage, read_write> sizes: array<vec2u>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) level: u32) {
      sizes[level] = textureDimensions(image, level);
    })",
             {viewOf(texture), sizes});
  EXPECT_EQ(read(sizes), (Words{8, 2, 4, 1, 2, 1, 1, 1}));
}

TEST_F(Textures, BaseClampToEdgeDoesNotWrap) {
  const Texture texture = createTexture({2, 1, 1}, WGPUTextureFormat_RGBA8Unorm, kSampled);
  writeTexture(texture, Words{0, 255}.data());
  const Numbers values = run(R"(
    @group(0) @binding(2) var image: texture_2d<f32>;
    @group(0) @binding(3) var smoothly: sampler;)",
                             R"(
    putF(textureSampleBaseClampToEdge(image, smoothly, vec2(f(0))).r);
    putF(textureSampleBaseClampToEdge(image, smoothly, vec2(f(1))).r);)",
                             {viewOf(texture), repeatingSampler(WGPUFilterMode_Linear)});
  EXPECT_EQ(values, (Numbers{0, 1}));
}

TEST_F(Textures, StoresAreSeenAtOnceAndDoNothingOutOfBounds) {
  const Texture texture = createTexture({2, 2, 1}, WGPUTextureFormat_R32Sint,
                                        kCopyable | WGPUTextureUsage_StorageBinding);
  const Numbers values =
      run("@group(0) @binding(2) var image: texture_storage_2d<r32sint, read_write>;", R"(
    textureStore(image, vec2(i(1), 0), vec4(-5));
    putI(textureLoad(image, vec2(u(1), 0)).r);
    textureStore(image, vec2(i(2), 0), vec4(9));
    textureStore(image, vec2(0, i(-1)), vec4(9));)",
          {viewOf(texture)});
  EXPECT_EQ(values, Numbers{-5});
  EXPECT_EQ(as<int32_t>(readTexture(texture)), (std::vector<int32_t>{0, -5, 0, 0}));
}

class Stages : public ShaderTest {
 protected:
  // A triangle that covers the target, with `uv` running from (0, 0) at its top left to (1, 1).
  // The constant `slant` puts it in perspective.
  static constexpr char kVertexShader[] = R"(
    struct Between {
      @builtin(position) position: vec4f,
      @location(0) uv: vec2f,
      @location(1) @interpolate(flat) first: u32,
    }
    @vertex fn cover(@builtin(vertex_index) index: u32) -> Between {
      let uv = vec2f(vec2(index & 1, index >> 1)) * 2;
      let w = 1 + slant * uv.x;
      return Between(vec4(uv.x * 2 - 1, 1 - uv.y * 2, uv.x / 4, 1) * w, uv, index + 7);
    })";

  // Draws to 2 by 2 pixels, with `out` bound as group 0.
  void draw(const std::string& fragmentShader, const Buffer& out, RenderState state = {},
            const WGPURenderPassDepthStencilAttachment* depth = nullptr) {
    const std::string source = fragmentShader + kVertexShader;
    emitValid(source);
    const RenderPipeline pipeline = renderPipeline(source, state);
    const Texture target =
        createTexture({2, 2, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment, 1,
                      state.multisample.count);
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))}, depth);
    wgpuRenderPassEncoderSetViewport(pass, 0, 0, 2, 2, 0.25, 0.75);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {out}), 0, nullptr);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
  }

  static void expectNear(const Floats& actual, const Floats& expected) {
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); ++i) EXPECT_NEAR(actual[i], expected[i], 1e-5) << i;
  }
};

TEST_F(Stages, DiscardedInvocationsHelpWithDerivativesButWriteNothing) {
  const Buffer out = createBuffer(16 * sizeof(float));
  draw(R"(
    const slant = 0;
    @group(0) @binding(0) var<storage, read_write> out: array<vec4f, 4>;
    @fragment fn shade(in: Between) -> @location(0) vec4f {
      let pixel = u32(in.position.y) * 2 + u32(in.position.x);
      if pixel == 1 { discard; }
      out[pixel] = vec4(in.uv, dpdxFine(in.uv.x * in.uv.x) + dpdy(in.uv.y), f32(in.first));
      return vec4f();
    })",
       out);
  expectNear(read<float>(out), {.25, .25, 1, 7, 0, 0, 0, 0, .25, .75, 1, 7, .75, .75, 1, 7});
}

TEST_F(Stages, PositionIsThePixelCentreEvenPerSample) {
  const Buffer out = createBuffer(16 * sizeof(float));
  RenderState state;
  state.multisample.count = 4;
  draw(R"(
    const slant = 0.5;
    @group(0) @binding(0) var<storage, read_write> out: array<vec4f, 4>;
    @fragment fn shade(in: Between, @builtin(sample_index) sample: u32) -> @location(0) vec4f {
      if in.position.x > 1 && in.position.y < 1 { out[sample] = in.position; }
      return vec4f();
    })",
       out, state);
  const float z = 0.25 + 0.5 * 0.75 / 4;
  const float w = 1 - 0.75 / 4;
  expectNear(read<float>(out), {1.5, .5, z, w, 1.5, .5, z, w, 1.5, .5, z, w, 1.5, .5, z, w});
}

TEST_F(Stages, FragDepthIsClampedToTheViewport) {
  const Texture depth = createTexture({2, 2, 1}, WGPUTextureFormat_Depth32Float);
  const TextureView view = viewOf(depth);
  WGPUDepthStencilState depthState = WGPU_DEPTH_STENCIL_STATE_INIT;
  depthState.format = WGPUTextureFormat_Depth32Float;
  depthState.depthWriteEnabled = WGPUOptionalBool_True;
  depthState.depthCompare = WGPUCompareFunction_Always;
  const WGPURenderPassDepthStencilAttachment attachment = {
      .view = view, .depthLoadOp = WGPULoadOp_Clear, .depthStoreOp = WGPUStoreOp_Store};
  draw(R"(
    const slant = 0;
    @group(0) @binding(0) var<storage> depths: array<f32, 4>;
    struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
    @fragment fn shade(in: Between) -> Out {
      return Out(vec4f(), depths[u32(in.position.y) * 2 + u32(in.position.x)]);
    })",
       bufferWith(Floats{-1, 0.125, 0.5, 1}), {.depthStencil = &depthState}, &attachment);
  EXPECT_EQ(as<float>(readTexture(depth)), (Floats{0.25, 0.25, 0.5, 0.75}));
}

}  // namespace
}  // namespace skua::test
