// What the back end emits, without a GPU: validity, which checks it keeps, and its options.

#include <gtest/gtest.h>

#include <string>

#include "base/format.h"
#include "emitted.h"

namespace skua::test {
namespace {

using wgsl::spirv::Options;

// So low a limit makes all control flow flat.
constexpr Options kFlat = {.maxNesting = 40};

std::string compute(std::string_view body, std::string_view declarations = "") {
  return format(R"(
    struct Unknown {{ u: u32, i: i32, flag: u32 }}
    @group(0) @binding(0) var<uniform> x: Unknown;
    @group(0) @binding(1) var<storage, read_write> data: array<u32>;
    var<private> a: array<u32, 16>;
    {}
    @compute @workgroup_size(4, 2)
    fn main(@builtin(local_invocation_id) lid: vec3u, @builtin(local_invocation_index) li: u32) {{
      {}
    }})",
                declarations, body);
}

// Nothing else in these shaders takes a minimum or tests for equality.
size_t clamps(const std::string& text) { return occurrences(text, " UMin "); }
bool hasCounter(const std::string& text) { return occurrences(text, "OpIEqual") >= 2; }

TEST(Checks, LoopsThatProvablyEndInBoundsHaveNoCounterAndNoClamp) {
  for (const char* body : {
           "for (var i = 0; i < 16; i++) { a[i] = 1; }",
           "for (var i = 0u; i <= 15; i += 3) { a[i] = 1; }",
           "for (var i = 15; i >= 0; i--) { a[i] = 1; }",
           "for (var i = 0; 16 > i; i = i + 1) { a[i] = 1; }",
           "for (var i = 8u; i > 0; i >>= 1) { a[i + li] = 1; }",
           "for (var i = 8; i >= 1; i /= 2) { a[i] = 1; }",
           "for (var i = 1u; i < 16; i *= 2) { a[i] = 1; }",
           "for (var i = li; i < 16; i += 8) { a[i] = 1; }",
           "for (var i = 0; i < 16 && x.flag > 0; i++) { if x.u > 1 { continue; } a[i] = 1; }",
           "for (var r = 0; r < 4; r++) { for (var c = 0; c < r; c++) { a[r * 4 + c] = 1; } }",
           "var i = 0; while i < 16 { a[i] = 1; i++; }",
           "var i = 0; loop { if i >= 16 { break; } a[i] = 1; continuing { i++; } }",
           "var i = 0; loop { if !(i < 16) { break; } a[i] = 1; i++; }",
           "var i = 0; loop { if i < 16 {} else { break; } a[i] = 1; i++; }",
           "var i = 0; loop { a[i] = 1; continuing { i++; break if i >= 16; } }",
           "for (var i = 0u; i < x.u; i++) { a[i % 16] = 1; a[i & 15] = 2; a[i >> 28] = 3; }",
           "let p = lid.yx; a[p.x * 8 + p.y * 2 + 1] = 1; a[select(1, 2, x.u > 0)] = 1;",
       }) {
    const std::string text = emitValid(compute(body));
    EXPECT_EQ(clamps(text), 0U) << body;
    EXPECT_FALSE(hasCounter(text)) << body;
  }
}

TEST(Checks, LoopsThatMayNotEndAreBounded) {
  for (const char* body : {
           "loop { if x.flag > 0 { break; } }",
           "for (var i = 0u; i <= x.u; i++) {}",
           "for (var i = 0u; i < x.u; i += 2) {}",
           "for (var i = 0u; i < 4; i += x.u % 4) {}",
           "for (var i = 4u; i >= 0; i--) {}",
           "for (var i = 0; i < 4; i--) {}",
           "for (var i = 0; i < 4; i *= 2) {}",
           "for (var i = 4u; i >= 0; i /= 2) {}",
           "for (var i = 1; i < 4; i <<= 0) {}",
           "for (var i = 0; i < 4; i++) { i--; }",
           "for (var i = 0; i < 4; i++) { let p = &i; *p = 0; }",
           "for (var i = 0; i < 4; i++) { for (i = 0; i < 2; i++) {} }",
           "for (var i = 0; i < 4 || x.flag > 0; i++) {}",
           "var j = 0; for (var i = 0; i < 4; i = j + 1) {}",
           "var i = 0; while i < 4 { if x.flag > 0 { continue; } i++; }",
           "var i = 0; while i < 4 { if x.flag > 0 { i++; } }",
           "var i = 0; loop { if x.flag > 0 { continue; } if i > 3 { break; } continuing {i++;} }",
           "loop { var i = 0; continuing { i++; break if i >= 4; } }",
       }) {
    EXPECT_TRUE(hasCounter(emitValid(compute(body)))) << body;
    EXPECT_FALSE(hasCounter(emitValid(compute(body), {.robustness = false}))) << body;
  }
}

TEST(Checks, IndicesThatMayBeOutOfBoundsAreClamped) {
  for (const char* body : {
           "a[x.u] = 1;",
           "a[x.i % 16] = 1;",
           "a[x.u % 17] = 1;",
           "a[li + 9] = 1;",
           "a[li - 1] = 1;",
           "a[lid.x * 6] = 1;",
           "a[u32(i32(li) - 1)] = 1;",
           "for (var i = 0; i <= 16; i++) { a[i] = 1; }",
           "for (var i = x.i; i < 16; i++) { a[i] = 1; }",
           "var i = 0; for (; i < 16; i++) {} a[i] = 1;",
           "var i = 0; while i < 16 { i++; a[i] = 1; }",
           "var i = 0; while a[i] > 0 && i < 16 { i++; }",
           "var i = 0; loop { if a[i] > 0 || i >= 16 { break; } i++; }",
           "var i = 99; loop { a[i] = 1; continuing { i++; break if i >= 16; } }",
           "var i = 0; if x.flag > 0 { i = 99; } a[i] = 1;",
           "var i = 99; if x.flag > 0 { i = 0; } a[i] = 1;",
           "var i = 99; switch x.u { case 0 { i = 0; } default { a[i] = 1; } }",
           "var i = 0; for (var n = 0; n < 2; n++) { a[i] = 1; i = 99; }",
           "var i = 0; let p = &i; *p = 99; a[i] = 1;",
           "var v = vec2(0); v.x = 99; a[v.x] = 1;",
           "let v = vec2(1u, x.u); a[v.y] = 1;",
           "data[0] = vec3(li)[x.u];",
           "data[li] = 1;",
       }) {
    EXPECT_EQ(clamps(emitValid(compute(body))), 1U) << body;
    EXPECT_EQ(clamps(emitValid(compute(body), {.robustness = false})), 0U) << body;
  }
}

TEST(Checks, AStructureOfInputsBuiltByHandHasNoRange) {
  EXPECT_EQ(clamps(emitValid(R"(
    struct In { @builtin(local_invocation_index) i: u32 }
    var<private> a: array<u32, 4>;
    fn put(in: In) { a[in.i] = 1; }
    @compute @workgroup_size(4) fn main(in: In) { a[in.i] = 1; put(In(99)); })")),
            1U);
}

TEST(Checks, TheDeviceMakesClampsNeedless) {
  EXPECT_EQ(clamps(emitValid(compute("data[x.u] = 1;"), {.robustBufferAccess2 = true})), 0U);
  const std::string load = compute("data[0] = textureLoad(t, vec2(x.u), x.u).x;",
                                   "@group(1) @binding(0) var t: texture_2d<u32>;");
  EXPECT_EQ(clamps(emitValid(load)), 2U);
  EXPECT_EQ(clamps(emitValid(load, {.robustImageAccess2 = true})), 0U);
}

TEST(Checks, OnlyDoubtfulDivisorsAndShiftsAreGuarded) {
  const std::string plain = emitValid(compute("a[0] = x.u / 3 + x.u % (li + 1) + (x.u << li);"));
  EXPECT_EQ(occurrences(plain, "OpSelect") + occurrences(plain, "OpBitwiseAnd"), 0U);
  const std::string guarded = emitValid(compute("a[0] = x.u / li + (x.u << x.u);"));
  EXPECT_EQ(occurrences(guarded, "OpSelect"), 1U);
  EXPECT_EQ(occurrences(guarded, "OpBitwiseAnd"), 1U);
}

TEST(Options, BindingsAreRemapped) {
  const wgsl::spirv::BindingRemap remaps[] = {{0, 1, 77}, {1, 0, 88}};
  const std::string text = emitValid(compute("data[0] = x.u;"), {.bindings = remaps});
  EXPECT_EQ(occurrences(text, "Binding 77"), 1U);
  EXPECT_EQ(occurrences(text, "Binding 0"), 1U);
}

TEST(Options, PointSizeAndWorkgroupZeroingAreOptional) {
  const char* vertex = "@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }";
  EXPECT_EQ(occurrences(emitValid(vertex), "PointSize"), 0U);
  EXPECT_EQ(occurrences(emitValid(vertex, {.pointSize = true}), "BuiltIn PointSize"), 1U);
  const std::string shared = compute("w = 1;", "var<workgroup> w: u32;");
  EXPECT_EQ(occurrences(emitValid(shared), "OpConstantNull"), 1U);
  EXPECT_EQ(occurrences(emitValid(shared, {.zeroWorkgroupMemory = false}), "OpConstantNull"), 0U);
}

TEST(Overrides, DecideBranchesAndBounds) {
  const std::string source =
      compute("if on { data[0] = 1; } for (var i = 0u; i < n; i++) { a[i] = 1; }",
              "override on = false; override n = 16u;");
  const std::string defaults = emitValid(source);
  EXPECT_EQ(occurrences(defaults, "StorageBuffer") + clamps(defaults), 0U);
  const wgsl::OverrideValue values[] = {{"on", 1}, {"n", 17}};
  const std::string changed = emitValid(source, {}, values);
  EXPECT_GT(occurrences(changed, "StorageBuffer"), 0U);
  EXPECT_EQ(clamps(changed), 1U);
}

TEST(Validity, AwkwardControlFlow) {
  for (const char* body : {
           "loop { break; let n = 1; continuing { _ = n; } }",
           "loop { if true { return; } let n = li; continuing { a[n] = 1; } }",
           "loop { continuing { loop { if false { break; } } break if li > 0; } }",
           "loop { switch li { case 0 { continue; } case 1, default { return; } } }",
           "loop { continuing { switch li { default { break; } } break if li > 0 && x.u > 0; } }",
           "if li > 0 { return; } else if li > 1 { return; } else { return; } a[0] = 1;",
           "if false {} else if li > 0 {} else if false {}",
           "switch li { default { return; } } a[0] = 1;",
           "while false {} for (;;) { break; }",
           "_ = 1; _ = &a; _ = &data; _ = x; _ = false && li > 0;",
       }) {
    emitValid(compute(body));
    emitValid(compute(body), {.robustness = false});
    emitValid(compute(body), kFlat);
  }
}

TEST(Validity, NoDeadEndInsideAContinuingBlock) {
  for (const char* inner : {
           "loop { if li > 0 { break; } else { continue; } }",
           "loop { if li > 0 { break; } else if li > 1 { break; } else { break; } }",
           "while li > 0 { switch li { default { if true { continue; } } } }",
           "while li > 0 { switch li { default { switch x.u { default { continue; } } } } }",
           "switch li { default { if li > 0 { break; } else { break; } } }",
           "loop { continuing { loop { if li > 0 { break; } else { break; } } break if true; } }",
       }) {
    const std::string source =
        compute(format("loop {{ continuing {{ {} break if li > 0; }} }}", inner));
    emitValid(source);
    emitValid(source, {.robustness = false});
    emitValid(source, kFlat);
  }
}

TEST(Validity, EveryStageInputAndOutput) {
  emitValid(R"(
    enable f16, clip_distances, dual_source_blending, primitive_index, subgroups;
    struct Constants { scale: f16, turn: mat2x2f }
    var<immediate> constants: Constants;
    struct Between {
      @builtin(position) @invariant position: vec4f,
      @location(0) @interpolate(linear, centroid) a: vec3h,
      @location(1) @interpolate(perspective, sample) b: f32,
      @location(2) @interpolate(flat, either) c: vec2i,
    }
    struct Clipped { @builtin(position) position: vec4f, @builtin(clip_distances) d: array<f32, 3> }
    struct Out {
      @location(0) @blend_src(0) color: vec4h,
      @location(0) @blend_src(1) factor: vec4h,
      @builtin(frag_depth) depth: f32,
      @builtin(sample_mask) mask: u32,
    }
    @vertex fn a(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32,
                 @location(3) h: f16) -> Between { return Between(); }
    @vertex fn b() -> Clipped { return Clipped(); }
    @fragment fn c(in: Between, @builtin(front_facing) f: bool, @builtin(sample_index) s: u32,
                   @builtin(sample_mask) m: u32, @builtin(primitive_index) p: u32,
                   @builtin(subgroup_size) n: u32, @builtin(subgroup_invocation_id) k: u32) -> Out {
      return Out(vec4(constants.scale), vec4h(), constants.turn[s].x, m);
    }
    @compute @workgroup_size(2, 3, 4)
    fn d(@builtin(global_invocation_id) a: vec3u, @builtin(global_invocation_index) b: u32,
         @builtin(workgroup_id) c: vec3u, @builtin(workgroup_index) d: u32,
         @builtin(num_workgroups) e: vec3u, @builtin(subgroup_id) f: u32,
         @builtin(num_subgroups) g: u32) {})");
}

TEST(Validity, EveryStorageTextureFormat) {
  for (auto i = 0; i <= static_cast<int>(wgsl::TexelFormat::RG11B10Ufloat); ++i) {
    emitValid(
        compute("textureStore(t, lid.xy, x.i, textureLoad(t, lid.xy, li)); textureBarrier();",
                format("@group(1) @binding(0) var t: texture_storage_2d_array<{}, read_write>;",
                       static_cast<wgsl::TexelFormat>(i))));
  }
}

TEST(Validity, EveryTextureFunction) {
  struct Row {
    const char* texture;
    std::vector<const char*> calls;
  };
  const Row rows[] = {
      {"1d<f32>",
       {"Dimensions(t, i)", "Load(t, i, u)", "NumLevels(t)", "Sample(t, s, f)",
        "SampleLevel(t, s, f, f)"}},
      {"2d<f32>",
       {"Gather(1, t, s, v2, vec2(1))", "SampleBias(t, s, v2, f, vec2(0))",
        "SampleGrad(t, s, v2, v2, v2, vec2(1))", "SampleBaseClampToEdge(t, s, v2)"}},
      {"2d_array<i32>",
       {"Dimensions(t)", "NumLayers(t)", "Gather(2u, t, s, v2, u)", "Load(t, vec2(i), u, i)"}},
      {"3d<f32>", {"Dimensions(t)", "Load(t, vec3(u), 0)", "SampleLevel(t, s, v3, f, vec3(1))"}},
      {"cube<f32>", {"Dimensions(t, 1)", "Sample(t, s, v3)", "SampleGrad(t, s, v3, v3, v3)"}},
      {"cube_array<f32>", {"Dimensions(t)", "NumLayers(t)", "SampleBias(t, s, v3, i, f)"}},
      {"multisampled_2d<u32>", {"Dimensions(t)", "NumSamples(t)", "Load(t, vec2(i), i)"}},
      {"depth_2d",
       {"Load(t, vec2(i), i)", "Sample(t, s, v2)", "SampleLevel(t, s, v2, i)", "Gather(t, s, v2)",
        "SampleCompare(t, c, v2, f, vec2(1))"}},
      {"depth_2d_array",
       {"GatherCompare(t, c, v2, i, f, vec2(1))", "SampleCompareLevel(t, c, v2, u, f, vec2(1))"}},
      {"depth_cube_array", {"SampleCompare(t, c, v3, i, f)", "GatherCompare(t, c, v3, i, f)"}},
      {"depth_multisampled_2d", {"Load(t, vec2(u), u)", "NumSamples(t)"}},
      {"external", {"Dimensions(t)", "Load(t, vec2(i))", "SampleBaseClampToEdge(t, s, v2)"}},
      {"storage_1d<r32uint, read>", {"Dimensions(t)", "Load(t, i)"}},
      {"storage_2d<r32float, read_write>", {"Load(t, vec2(u))"}},
      {"storage_3d<rgba8unorm, write>", {"Dimensions(t)"}},
  };
  for (const Row& row : rows) {
    std::string calls;
    for (const char* call : row.calls) calls += format("_ = texture{};\n", call);
    const std::string source = format(R"(
      @group(0) @binding(0) var image: texture_{0};
      @group(0) @binding(1) var s: sampler;
      @group(0) @binding(2) var c: sampler_comparison;
      fn look(t: texture_{0}, i: i32, u: u32, f: f32, v2: vec2f, v3: vec3f) {{ {1} }}
      @fragment fn main() {{ let t = image; look(t, 0, 0, 0, vec2f(), vec3f()); }})",
                                      row.texture, calls);
    emitValid(source);
    emitValid(source, {.robustImageAccess2 = true});
  }
}

TEST(Validity, EverySubgroupFunction) {
  std::string body = "_ = subgroupElect(); _ = subgroupBallot(subgroupAll(subgroupAny(li > 0)));";
  for (const char* value : {"li", "vec2(x.i)", "f32(li)", "vec3h(lid)"}) {
    for (const char* name :
         {"subgroupAdd", "subgroupExclusiveAdd", "subgroupInclusiveAdd", "subgroupMul",
          "subgroupExclusiveMul", "subgroupInclusiveMul", "subgroupMin", "subgroupMax",
          "subgroupBroadcastFirst", "quadSwapX", "quadSwapY", "quadSwapDiagonal"}) {
      body += format("_ = {}({});", name, value);
    }
    body += format(R"(_ = subgroupBroadcast({0}, 1); _ = quadBroadcast({0}, 1u);
      _ = subgroupShuffle({0}, x.i); _ = subgroupShuffleXor({0}, 1);
      _ = subgroupShuffleUp({0}, x.u); _ = subgroupShuffleDown({0}, 2);)",
                   value);
  }
  body += "_ = subgroupAnd(li) + subgroupOr(li) + subgroupXor(lid);";
  emitValid("enable f16, subgroups;" + compute(body));
}

TEST(Scale, AFunctionIsEmittedOncePerRoot) {
  std::string functions = "fn f0(p: ptr<private, u32>) { *p += 1; }";
  for (int i = 1; i <= 15; ++i) {
    functions += format("fn f{0}(p: ptr<private, u32>) {{ f{1}(p); f{1}(p); }}", i, i - 1);
  }
  const std::string text =
      emitValid(compute("f15(&a[0]); f15(&a[li]); f15(&b);", "var<private> b: u32;" + functions));
  EXPECT_EQ(occurrences(text, "OpFunctionEnd"), 2 + 2 * 16U);
}

TEST(Scale, WhatSpirvCannotHoldIsAnError) {
  std::string parameters;
  std::string arguments;
  for (int i = 0; i < 200; ++i) {
    parameters += format("p{}: ptr<function, u32>,", i);
    arguments += "&b[li],";
  }
  const auto module = wgsl::compile(compute(format("var b: array<u32, 8>; f({});", arguments),
                                            format("fn f({}) {{}}", parameters)));
  ASSERT_TRUE(module->valid());
  const auto binary = wgsl::spirv::emit(wgsl::specialize(*module, module->entryPoints[0]));
  EXPECT_TRUE(binary.words.empty());
  EXPECT_NE(binary.error.find("more than 255 parameters"), std::string::npos) << binary.error;
}

}  // namespace
}  // namespace skua::test
