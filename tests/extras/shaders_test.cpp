// What the smaller features add to shaders, and conservative rasterisation.

#include "extras.h"

namespace skua::test {
namespace {

// Vertex n is a point on pixel n of a row of four, which gets `value`.
std::string pointsWith(const std::string& parameters, const std::string& body) {
  return R"(
    struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: u32 }
    @fragment fn pass_on(point: Point) -> @location(0) u32 { return point.value; }
    @vertex fn place(@builtin(vertex_index) n: u32, )" +
         parameters + ") -> Point { " + body +
         " return Point(vec4f(f32(n) / 2 - 0.75, 0, 0, 1), value); }";
}

TEST_F(WithoutExtras, ShadersAreRefusedAndToldTheFeature) {
  const std::string storage = " @group(0) @binding(0) var<storage, read_write> s: u32;";
  const std::pair<const char*, std::string> cases[] = {
      {"skua-vertex-writable-storage", storage + pointsWith("", "s = 1; let value = 0u;")},
      {"skua-vertex-subgroups", "enable skua_vertex_subgroups;"},
      {"skua-subgroup-barrier", "@compute @workgroup_size(1) fn f() { subgroupBarrier(); }"},
      {"skua-early-depth-test", "@fragment @early_depth_test(force) fn f() {}"},
      {"skua-draw-index", "enable draw_index;"},
      {"skua-barycentrics", "@fragment fn f(@builtin(barycentric) b: vec3f) {}"},
      {"skua-barycentrics", "enable chromium_experimental_barycentric_coord;"},
      {"skua-per-vertex-inputs",
       "@fragment fn f(@location(0) @interpolate(per_vertex) v: array<f32, 3>) {}"},
      {"skua-multiview", "@fragment fn f(@builtin(view_index) v: u32) {}"},
      {"skua-coherent-storage", "@coherent" + storage},
      {"skua-volatile-storage", "@volatile" + storage}};
  for (const auto& [feature, source] : cases) EXPECT_INVALID(feature, createShader(source));

  const WGPUBindGroupLayoutEntry entry{.visibility = WGPUShaderStage_Vertex,
                                       .buffer = {.type = WGPUBufferBindingType_Storage}};
  const WGPUBindGroupLayoutDescriptor desc{.entryCount = 1, .entries = &entry};
  EXPECT_INVALID("SkuaVertexWritableStorage",
                 const BindGroupLayout made = wgpuDeviceCreateBindGroupLayout(device, &desc));
}

TEST_F(Extras, VertexShadersWriteBuffersAndTexturesForLaterWork) {
  SKIP_WITHOUT(SkuaVertexWritableStorage);
  const RenderPipeline pipeline = renderPipeline(R"(
    struct Log { squares: array<u32, 4>, seen: atomic<u32> }
    @group(0) @binding(0) var<storage, read_write> log: Log;
    @group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;)" +
                                                     pointsWith("", R"(
      log.squares[n] = n * n;
      atomicOr(&log.seen, 1u << n);
      textureStore(image, vec2(n, 0), vec4(n + 10));
      let value = n + 1;)"),
                                                 pointsOnto());
  const Buffer log = createBuffer(20);
  const Texture image =
      createTexture({4, 1, 1}, kUint, kCopyable | WGPUTextureUsage_StorageBinding);
  const BindGroup group = bindGroup(pipeline, {log, viewOf(image)});
  const Buffer copy = createBuffer(20);

  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass =
      beginRenderPass(encoder, {cleared(viewOf(createTexture({4, 1, 1}, kUint)))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  vertices(4, group)(pass);
  wgpuRenderPassEncoderEnd(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, log, 0, copy, 0, 20);
  submit(encoder);
  EXPECT_EQ(read(copy), (Words{0, 1, 4, 9, 15}));
  EXPECT_EQ(as<uint32_t>(readTexture(image)), (Words{10, 11, 12, 13}));
}

TEST_F(Extras, VertexShadersHaveSubgroups) {
  SKIP_WITHOUT(SkuaVertexSubgroups);
  // Which vertices share a subgroup is the GPU's choice, so each bit checks two ways to one answer.
  const std::string source =
      "enable subgroups;" +
      pointsWith("@builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) id: u32", R"(
      let present = subgroupBallot(true);
      let count = subgroupAdd(1u);
      let vertices = subgroupOr(1u << n);
      let value = u32(count == dot(countOneBits(present), vec4(1u)) && count >= 1) |
                  (((present[id / 32] >> (id % 32)) & 1) << 1) |
                  (u32(size >= 4 && id < size) << 2) |
                  (u32(subgroupMax(n) == firstLeadingBit(vertices)) << 3);)");
  EXPECT_EQ(paint(renderPipeline(source, pointsOnto()), vertices(4)), Words(4, 15));
}

TEST_F(Extras, ASubgroupBarrierOrdersTheMemoryOfItsSubgroup) {
  SKIP_WITHOUT(SkuaSubgroupBarrier);
  const Buffer out = createBuffer(uint64_t{4} * 128);
  runCompute(R"(
    enable subgroups;
    @group(0) @binding(0) var<storage, read_write> out: array<u32, 128>;
    var<workgroup> squares: array<u32, 128>;
    @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) i: u32) {
      let other = subgroupShuffleXor(i, 1u);
      squares[i] = i * i;
      subgroupBarrier();
      out[other] = squares[other] + 1;
      workgroupBarrier();
      squares[i] = 0;
    })",
             {out});
  Words expected(128);
  for (uint32_t i = 0; i < expected.size(); ++i) expected[i] = i * i + 1;
  EXPECT_EQ(read(out), expected);
  EXPECT_INVALID("cannot be used in a fragment shader",
                 createShader("@fragment fn f() { subgroupBarrier(); }"));
}

class EarlyDepth : public Extras {
 protected:
  struct Outcome {
    Words colors;
    uint32_t runs;
  };

  // Draws at the depth 0.5 over `stored`, with a shader that counts its runs.
  Outcome draw(const std::string& attribute, float stored, const std::string& depth = "") {
    WGPUDepthStencilState test = WGPU_DEPTH_STENCIL_STATE_INIT;
    test.format = WGPUTextureFormat_Depth32Float;
    test.depthWriteEnabled = WGPUOptionalBool_True;
    test.depthCompare = WGPUCompareFunction_Less;
    RenderState state = onto();
    state.depthStencil = &test;
    const RenderPipeline pipeline =
        renderPipeline(kCovering + "struct Out { @location(0) color: u32, " +
                           (depth.empty() ? "" : "@builtin(frag_depth) depth: f32") + R"(}
        @group(0) @binding(0) var<storage, read_write> runs: atomic<u32>;
        @fragment )" + attribute +
                           " fn f(@builtin(position) p: vec4f) -> Out { atomicAdd(&runs, 1); " +
                           "return Out(7, " + depth + "); }",
                       state);
    const Buffer runs = createBuffer(4);
    const TextureView view = viewOf(createTexture({4, 1, 1}, test.format));
    const WGPURenderPassDepthStencilAttachment attachment{.view = view,
                                                          .depthLoadOp = WGPULoadOp_Clear,
                                                          .depthStoreOp = WGPUStoreOp_Store,
                                                          .depthClearValue = stored};
    const BindGroup group = bindGroup(pipeline, {runs});
    return {paint(pipeline, vertices(3, group), {4, 1, 1}, &attachment), read(runs)[0]};
  }
};

TEST_F(EarlyDepth, AForcedTestKeepsAShaderWithSideEffectsFromRunning) {
  EXPECT_EQ(draw("", 0.25F).runs, 4U);
  EXPECT_EQ(draw("@early_depth_test(force)", 0.25F).runs, 0U);
  const Outcome visible = draw("@early_depth_test(force)", 1);
  EXPECT_EQ(visible.runs, 4U);
  EXPECT_EQ(visible.colors, Words(4, 7));
}

TEST_F(EarlyDepth, APromiseThatIsKeptLeavesTheShadersDepthInCharge) {
  EXPECT_EQ(draw("@early_depth_test(greater_equal)", 0.6F, "0.5 + floor(p.x) / 16").colors,
            (Words{7, 7, 0, 0}));
  EXPECT_EQ(draw("@early_depth_test(less_equal)", 0.4F, "0.5 - floor(p.x) / 16").colors,
            (Words{0, 0, 7, 7}));
  EXPECT_EQ(draw("@early_depth_test(unchanged)", 0.6F, "p.z").colors, Words(4, 7));
}

TEST_F(Extras, DrawIndexCountsWithinEachMultiDrawAlone) {
  SKIP_WITHOUT(SkuaDrawIndex);
  SKIP_WITHOUT(SkuaMultiDrawIndirect);
  const RenderPipeline pipeline = renderPipeline(
      "enable draw_index;" + pointsWith("@builtin(draw_index) draw: u32", "let value = draw + 1;"),
      pointsOnto());
  const Buffer plain = bufferWith({1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 2, 0, 1, 1, 3, 0},
                                  WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst);
  // The second reaches past the indices, so it draws nothing, but it still counts.
  const Buffer indexed = bufferWith({1, 1, 0, 0, 0, 9, 1, 1, 0, 0, 1, 1, 2, 0, 0, 1, 1, 3, 0, 0},
                                    WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst);
  const Buffer indices = bufferWith({0, 1, 2, 3}, WGPUBufferUsage_Index | WGPUBufferUsage_CopyDst);
  const Buffer three = bufferWith({3}, WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst);
  const auto drawn = [&](auto draw) {
    return paint(pipeline, [&](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, 16);
      draw(pass);
    });
  };
  EXPECT_EQ(drawn(vertices(4)), Words(4, 1));
  EXPECT_EQ(drawn([&](auto pass) {
              for (uint64_t i = 0; i < 4; ++i)
                wgpuRenderPassEncoderDrawIndirect(pass, plain, 16 * i);
            }),
            Words(4, 1));
  EXPECT_EQ(drawn([&](auto pass) {
              wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, plain, 0, 4, three, 0);
            }),
            (Words{1, 2, 3, 0}));
  EXPECT_EQ(drawn([&](auto pass) {
              wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(pass, indexed, 0, 4, nullptr, 0);
            }),
            (Words{1, 0, 3, 4}));
  EXPECT_EQ(drawn([&](auto pass) {
              wgpuRenderPassEncoderDrawIndexedIndirect(pass, indexed, 0);
              wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(pass, indexed, 40, 2, nullptr, 0);
            }),
            (Words{1, 0, 1, 2}));
}

// The triangle covers the target, and its second corner is three times as far as the others.
const std::string kTilted = kCover + R"(
  struct Corner { @builtin(position) at: vec4f, @location(0) weights: vec3f,
                  @location(1) @interpolate(linear) linear: vec3f,
                  @location(2) @interpolate(flat) id: u32 }
  @vertex fn place(@builtin(vertex_index) i: u32) -> Corner {
    let weights = vec3f(vec3(0u, 1, 2) == vec3(i));
    return Corner(cover(i) * select(1.0, 3.0, i == 1), weights, weights, i + 1);
  })";

TEST_F(Extras, BarycentricsAreTheWeightsOfInterpolation) {
  SKIP_WITHOUT(SkuaBarycentrics);
  const RenderPipeline pipeline = renderPipeline(kTilted + R"(
    @fragment fn f(corner: Corner, @builtin(barycentric) b: vec3f,
                   @builtin(barycentric_no_perspective) l: vec3f) -> @location(0) u32 {
      return u32(distance(b, corner.weights) < 0.002) + 2 * u32(distance(l, corner.linear) < 0.002) +
             4 * u32(distance(b, l) > 0.01);
    })",
                                                 onto());
  EXPECT_EQ(paint(pipeline, vertices(3), {4, 4, 1}), Words(16, 7));
}

TEST_F(Extras, APerVertexInputHasTheValueOfEachCorner) {
  SKIP_WITHOUT(SkuaPerVertexInputs);
  const RenderPipeline pipeline = renderPipeline(kTilted + R"(
    @fragment fn f(@location(2) @interpolate(per_vertex) ids: array<u32, 3>,
                   @location(0) @interpolate(per_vertex) w: array<vec3f, 3>) -> @location(0) u32 {
      return ids[0] * 100 + ids[1] * 10 + ids[2] + 1000 * u32(w[0].x + w[1].y + w[2].z);
    })",
                                                 onto());
  EXPECT_EQ(paint(pipeline, vertices(3)), Words(4, 3123));
}

// It lies inside the second pixel of four, and misses its centre.
const std::string kSpeck = kSeven + R"(
  @vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(-0.45 + f32(i & 1) / 16, 0.4 + f32(i >> 1) / 4, 0, 1);
  })";

TEST_F(Extras, AConservativeTriangleCoversWhatItTouches) {
  SKIP_WITHOUT(SkuaConservativeRasterization);
  WGPUSkuaConservativeRasterizationState conservative =
      WGPU_SKUA_CONSERVATIVE_RASTERIZATION_STATE_INIT;
  RenderState state = onto();
  state.primitive.nextInChain = &conservative.chain;
  EXPECT_EQ(paint(renderPipeline(kSpeck, state), vertices(3)), Words(4, 0));
  conservative.enabled = true;
  EXPECT_EQ(paint(renderPipeline(kSpeck, state), vertices(3)), (Words{0, 7, 0, 0}));
  state.primitive.topology = WGPUPrimitiveTopology_LineList;
  EXPECT_INVALID("is for triangles", renderPipeline(kSpeck, state));
}

TEST_F(WithoutExtras, ConservativeRasterisationIsRefused) {
  WGPUSkuaConservativeRasterizationState conservative =
      WGPU_SKUA_CONSERVATIVE_RASTERIZATION_STATE_INIT;
  RenderState state = onto();
  state.primitive.nextInChain = &conservative.chain;
  EXPECT_EQ(paint(renderPipeline(kSpeck, state), vertices(3)), Words(4, 0));
  conservative.enabled = true;
  EXPECT_INVALID("SkuaConservativeRasterization", renderPipeline(kSpeck, state));
}

// The workgroup that comes last adds up what the others wrote, with no second dispatch.
TEST_F(Extras, CoherentAndVolatileWritesReachOtherWorkgroups) {
  constexpr uint32_t kWorkgroups = 500;
  for (const std::string attributes : {"@coherent", "@volatile", "@volatile @coherent"}) {
    const Buffer sums = createBuffer(uint64_t{4} * (2 + kWorkgroups));
    runCompute(attributes + R"( @group(0) @binding(0) var<storage, read_write> sums: Sums;
      struct Sums { arrived: atomic<u32>, total: u32, parts: array<u32> }
      fn add(parts: ptr<storage, array<u32>, read_write>) -> u32 {
        var total = 0u;
        for (var i = 0u; i < arrayLength(parts); i++) { total += parts[i]; }
        return total;
      }
      @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
        sums.parts[id.x] = id.x + 1;
        storageBarrier();
        let isLast = atomicAdd(&sums.arrived, 1) == arrayLength(&sums.parts) - 1;
        storageBarrier();
        if isLast { sums.total = add(&sums.parts); }
      })",
               {sums}, {kWorkgroups, 1, 1});
    EXPECT_EQ(read(sums)[1], kWorkgroups * (kWorkgroups + 1) / 2) << attributes;
  }
}

TEST_F(WithoutExtras, AShaderThatNeedsNoDirectiveIsToldHowToGetItsFeature) {
  EXPECT_INVALID("'@coherent' needs the feature SkuaCoherentStorage",
                 createShader("@group(0) @binding(0) @coherent var<storage> a: u32;"));
}

}  // namespace
}  // namespace skua::test
