// The rules for swizzle assignment, buffers, depth modes, 64-bit atomics and subgroup matrices.

#include "expectations.h"

namespace skua::wgsl::test {
namespace {

// The error in giving the first entry point `value` for its override `n`, or nothing.
std::string errorWithOverride(const std::string& source, double value) {
  const auto module = compile(source);
  if (!module->valid()) return "the module is invalid: " + module->diagnostics.back().text;
  const OverrideValue values[] = {{"n", value}};
  return specialize(*module, module->entryPoints[0], values).error;
}

std::vector<uint64_t> bindingSizesOf(const std::string& source) {
  const auto module = compile(source);
  EXPECT_EQ(errorIn(source), "");
  std::vector<uint64_t> sizes;
  for (const EntryPoint& entryPoint : module->entryPoints) {
    for (const Resource& resource : entryPoint.resources) sizes.push_back(resource.minBindingSize);
  }
  return sizes;
}

TEST(SwizzleAssignment, TheTargetIsAVectorInMemoryWithNoComponentTwice) {
  expectCases(
      "requires swizzle_assignment; @group(0) @binding(0) var<storage> fixed: vec4f;"
      "fn body(given: vec4f) { var v = vec4f(); var n = vec4u(); let p = &v; let i = 1;",
      "}",
      {{"v.zx = vec2(1, 2); p.rgb *= 2; (*p).xy *= mat2x2f(); (v.xyz).zy += vec2f();"},
       {"v.xxy.yz = vec2f(); v.xx.x = 1; v.wz[i] = 1; v.wz[1] += 1; n.xy <<= vec2(1);"},
       {"v.xx = vec2f();", "names a component twice"},
       {"v.xyx.xz += vec2f();", "names a component twice"},
       {"v.xy = vec3f();", "must be 'vec2<f32>'"},
       {"v.xy[2] = 1;", "out of bounds"},
       {"n.xy /= vec2(1, 0);", "division by zero"},
       {"n.xy.x++;", "through a swizzle"},
       {"given.xy = vec2f();", "a parameter"},
       {"fixed.xy = vec2f();", "read-only"},
       {"let q = &v.xy;", "address"}});
}

TEST(SwizzleAssignment, OnlyAWholeSwizzleMakesAVariableUniformAgain) {
  expectCases(
      "@compute @workgroup_size(4) fn main(@builtin(local_invocation_id) id: vec3u) { var v = id;",
      "if v.x == 0 { workgroupBarrier(); } }",
      {{"v.zxy = vec3(1);"},
       {"v.xy = vec2(1);", "uniform control flow"},
       {"v.zxy += vec3(1);", "uniform control flow"},
       {"v = vec3(1); v.yz[id.x] = 1;", "uniform control flow"}});
}

TEST(NativeAttributes, StandOnlyWhereTheyMeanSomething) {
  expectCases(
      "enable skua_early_depth_test, skua_coherent_storage, skua_volatile_storage, "
      "wgpu_per_vertex;",
      "",
      {{"@coherent @volatile @group(0) @binding(0) var<storage> a: u32;"},
       {"@coherent @group(0) var<storage> a: u32;", "it has only @group"},
       {"@coherent @group(0) @binding(0) var<uniform> a: u32;", "in the uniform address space"},
       {"@volatile var<workgroup> a: u32;", "in the workgroup address space"},
       {"const volatile = 1;", "reserved word"},
       {"@early_depth_test(force) fn f() {}", "only for fragment shaders"},
       {"@early_depth_test(less) @fragment fn f() {}", "a kind of early depth test"},
       {"@early_depth_test(less_equal) @fragment fn f() -> @builtin(frag_depth, less) f32 "
        "{ return 0; }",
        "has both"},
       {"@fragment fn f(@location(0) @interpolate(per_vertex) a: f32) {}", "an array of 3"},
       {"@fragment fn f(@location(0) @interpolate(per_vertex) a: array<bool, 3>) {}", "numeric"},
       {"@fragment fn f() -> @location(0) @interpolate(per_vertex) array<f32, 3> "
        "{ return array(1, 2, 3); }",
        "only for the inputs"}});
}

TEST(NativeAttributes, NeedNoDirectiveOnceEnabled) {
  const std::string source = "@coherent @group(0) @binding(0) var<storage> a: u32;";
  expectContains(errorIn(source), "needs the feature 'skua-coherent-storage'");
  EXPECT_EQ(errorIn(source, {.enabled = {Extension::CoherentStorage}}), "");
}

TEST(NativeSubgroups, AreALenienceForADeviceThatHasSubgroups) {
  const std::string source = R"(
    @compute @workgroup_size(8) fn f(@builtin(subgroup_invocation_id) i: u32) {
      if i > 1 { _ = subgroupBallot(); }
    })";
  EXPECT_EQ(errorIn(source, {.lenient = true}), "");
  EXPECT_NE(errorIn(source, {.extensions = {}, .lenient = true}), "");
  EXPECT_NE(errorIn("enable subgroups; fn f() { _ = subgroupBallot(); }"), "");
}

TEST(DepthModes, OnlyFragDepthHasOne) {
  expectCases("requires fragment_depth; @fragment fn main() ->", "{ return 0; }",
              {{"@builtin(frag_depth, less) f32"},
               {"@builtin(frag_depth, greater,) f32"},
               {"@builtin(frag_depth, any) f32", "depth mode"},
               {"@builtin(sample_mask, less) u32", "only 'frag_depth'"}});
}

TEST(WideAtomics, OnlyStorageHasThemAndOnlyTwoFunctionsTakeThem) {
  expectModules({{"alias A = atomic<vec2u>;", "enable atomic_vec2u_min_max"}});
  expectCases("enable atomic_vec2u_min_max;", "",
              {{"alias A = atomic<vec2i>;", "takes 'i32' or 'u32'"},
               {"var<workgroup> a: array<atomic<vec2u>, 2>;", "must be in var<storage"}});
  expectBodies(
      "enable atomic_vec2u_min_max; struct S { narrow: atomic<u32>, wide: atomic<vec2u> }"
      "@group(0) @binding(0) var<storage, read_write> s: S;",
      {{"atomicStoreMin(&s.wide, vec2(1, 2)); atomicStoreMax(&s.wide, vec2u());"},
       {"atomicStoreMin(&s.narrow, vec2u());", "cannot take"},
       {"atomicStoreMax(&s.wide, 1u);", "cannot take"},
       {"_ = atomicLoad(&s.wide);", "cannot take"},
       {"atomicMax(&s.wide, 1u);", "cannot take"}});
}

TEST(Buffers, TheyAreWholeVariablesOfThreeAddressSpaces) {
  expectModules(
      {{"requires buffer_view; @group(0) @binding(0) var<storage> a: buffer;"
        "@group(0) @binding(1) var<uniform> b: buffer<20>;"
        "override n = 8; var<workgroup> c: buffer<n>;"},
       {"enable f16; var<workgroup> b: buffer<6>;"},
       {"var<private> buffer: u32; fn f() -> u32 { return buffer; }"},
       {"var<workgroup> b: buffer<6>;", "multiple of 4"},
       {"var<workgroup> b: buffer<0>;", "positive"},
       {"var<workgroup> b: buffer;", "runtime-sized buffers"},
       {"@group(0) @binding(0) var<uniform> b: buffer;", "runtime-sized buffers"},
       {"override n = 8; @group(0) @binding(0) var<storage> b: buffer<n>;", "override-sized"},
       {"var<private> b: buffer<8>;", "have buffers"},
       {"struct S { b: buffer<8> }", "only bytes"},
       {"alias A = array<buffer<8>, 2>;", "only bytes"},
       {"var<workgroup> b: buffer<8>; fn f() { let copy = b; }", "only bytes"},
       {"var<workgroup> b: buffer<8>; fn f(p: ptr<workgroup, array<u32>>) {}"},
       {"requires buffer_view; fn f(p: ptr<uniform, array<u32>>) {}"},
       {"fn f(p: ptr<workgroup, array<u32>>) {}", "runtime-sized arrays"}});
}

TEST(Buffers, KnownOffsetsAndSizesAreChecked) {
  expectBodies(
      "var<workgroup> b: buffer<64>; var<private> i: i32; struct S { a: vec4f, rest: array<vec2f> "
      "}",
      {{"bufferView<vec4f>(&b, 48).x = 1; _ = bufferView<S>(&b, i); _ = bufferLength(&b);"},
       {"_ = bufferArrayView<S>(&b, 32, 24); _ = bufferArrayView<array<u32>>(&b, i, i);"},
       {"_ = bufferView<vec4f>(&b, 64);", "ends at byte 80"},
       {"_ = bufferView<vec4f>(&b, 8);", "not a multiple of 16"},
       {"_ = bufferView<u32>(&b, -4i);", "negative"},
       {"_ = bufferView<array<u32, 17>>(&b, i);", "68"},
       {"_ = bufferArrayView<S>(&b, i, 16);", "less than 24"},
       {"_ = bufferArrayView<S>(&b, i, 28);", "inside an element"},
       {"_ = bufferArrayView<S>(&b, i, 72);", "ends at byte 72"},
       {"_ = bufferArrayView<vec4f>(&b, 0, 16);", "no runtime-sized array"},
       {"_ = bufferView<bool>(&b, 0);", "host-shareable"},
       {"_ = bufferView<atomic<u32>>(&b, 0);", "no atomics"},
       {"_ = bufferView<buffer<4>>(&b, 0);", "cannot be viewed"},
       {"_ = bufferView<u32>(&i, 0);", "pointer to a buffer"},
       {"_ = bufferView(&b, 0);", "needs a type"}});
}

TEST(Buffers, AnArgumentMayShrinkButMustStillHoldEveryView) {
  expectBodies(R"(
    var<workgroup> b: buffer<64>;
    var<workgroup> tiny: buffer<8>;
    fn small(p: ptr<workgroup, buffer<32>>) { unknown(p); }
    fn large(p: ptr<workgroup, buffer<128>>) {}
    fn unknown(p: ptr<workgroup, buffer>) { let q = p; _ = bufferView<vec4f>(q, 0); }
    fn relay(p: ptr<workgroup, buffer>) { unknown(p); })",
               {{"small(&b); relay(&b);"},
                {"large(&b);", "only to a smaller"},
                {"let p: ptr<workgroup, buffer> = &b;", "only an argument converts"},
                {"relay(&tiny);", "needs 16 bytes of 'buffer<8>'"}});
}

TEST(Buffers, AnOverrideSizedOneIsCheckedWithThePipeline) {
  const std::string source = R"(
    override n: u32;
    var<workgroup> b: buffer<n>;
    fn read(p: ptr<workgroup, buffer>) { _ = bufferView<mat2x4f>(p, 0); }
    @compute @workgroup_size(1) fn main() { _ = bufferView<u32>(&b, 16); read(&b); })";
  EXPECT_EQ(errorWithOverride(source, 32), "");
  expectContains(errorWithOverride(source, 34), "multiple of 4");
  expectContains(errorWithOverride(source, 28), "needs 32 bytes of 'b'");
}

TEST(Buffers, ABindingMustHoldTheLargestViewOfItsEntryPoint) {
  EXPECT_EQ(bindingSizesOf(R"(
    struct S { a: vec4f, rest: array<f32> }
    @group(0) @binding(0) var<storage> b: buffer;
    fn read(p: ptr<storage, buffer>) { _ = bufferView<S>(p, 0); }
    @compute @workgroup_size(1) fn one() { _ = bufferView<vec2f>(&b, 256); }
    @compute @workgroup_size(1) fn two() { _ = bufferView<vec2f>(&b, 0); read(&b); })"),
            (std::vector<uint64_t>{8, 20}));
}

TEST(Buffers, ALongChainOfNamesCostsNoMoreAtEachView) {
  constexpr int kCount = 8000;
  std::string body = "let p0 = &b;";
  for (int i = 0; i < kCount; ++i) {
    body += "let p" + std::to_string(i + 1) + " = p" + std::to_string(i) + ";";
  }
  for (int i = 0; i < kCount; ++i) body += "_ = bufferView<vec2u>(p8000, 0);";
  EXPECT_EQ(bindingSizesOf("@group(0) @binding(0) var<storage> b: buffer;"
                           "@compute @workgroup_size(1) fn main() {" +
                           body + "}"),
            std::vector<uint64_t>{8});
}

TEST(Bitcasts, ANegativeNumberBecomesUnsignedOnlyByLenience) {
  const std::string source =
      "const_assert bitcast<u32>(-1) == 0xffffffff;"
      "const_assert all(bitcast<vec2u>(vec2(-2, 3)) == vec2(0xfffffffe, 3));"
      "const_assert bitcast<u32>(0xffffffff) == 0xffffffff;";
  EXPECT_NE(errorIn(source), "");
  EXPECT_NE(errorIn(source, {.lenient = true}), "");
  const auto module = compile(source, {.lenientBitcasts = true});
  ASSERT_TRUE(module->valid());
  expectContains(module->diagnostics.at(0).message, "browsers reject it");
  EXPECT_NE(errorIn("const c = bitcast<u32>(-0x80000001);", {.lenientBitcasts = true}), "");
  EXPECT_NE(errorIn("const c = 1 | 2 % 3;", {.lenientBitcasts = true}), "");
}

const std::string kMatrices = R"(
  enable f16, subgroup_matrix;
  alias L = subgroup_matrix_left<f16, 4, 8>;
  alias R = subgroup_matrix_right<f16, 16, 4>;
  alias Sum = subgroup_matrix_result<f32, 16, 8>;
  @group(0) @binding(0) var<storage> halves: array<f16>;
  @group(0) @binding(1) var<storage, read_write> floats: array<f32>;
  var<workgroup> tile: array<f16, 64>;
)";

TEST(SubgroupMatrices, TheyHaveTwoNamesAndNeedOne) {
  expectModules(
      {{"enable chromium_experimental_subgroup_matrix; fn f() { _ = subgroupElect(); }"
        "alias B = u8; alias M = subgroup_matrix_left<B, 8, 8>;"},
       {"alias M = subgroup_matrix_left<f32, 8, 8>;", "enable subgroup_matrix"},
       {"enable subgroup_matrix; alias M = subgroup_matrix_left<f16, 8, 8>;", "enable f16"},
       {"alias B = u8;", "only for subgroup matrices"},
       {"struct u8 { row_major: u32 } const col_major = u8(1);"}});
  expectContains(errorIn("enable chromium_experimental_subgroup_matrix;", {.extensions = {}}),
                 "skua-subgroup-matrix");
}

TEST(SubgroupMatrices, TheyAreRunTimeValuesOfAFunction) {
  expectCases(kMatrices, "",
              {{"struct S { m: array<L, 2> } fn f(p: ptr<function, S>, r: R) -> S { return *p; }"},
               {"fn f() { var a = array(L(), L(1)); let b = array<Sum, 2>(); a[1] = a[0]; }"},
               {"alias M = subgroup_matrix_left<bool, 8, 8>;", "takes 'f32'"},
               {"alias M = subgroup_matrix_left<f32, 0, 8>;", "from 1 to 1024"},
               {"alias M = subgroup_matrix_left<f32, 8, 1025>;", "from 1 to 1024"},
               {"override n = 8; alias M = subgroup_matrix_left<f32, n, 8>;", "const-expression"},
               {"var<private> m: L;", "only in a function"},
               {"var<workgroup> m: array<L, 2>;", "only in a function"},
               {"fn f() { const m = L(); }", "only at run time"},
               {"fn f() { const m = array<L, 2>(); }", "only at run time"},
               {"fn f() { _ = L(1f); }", "must be 'f16'"},
               {"fn f() { _ = L(1, 2); }", "takes 1 argument"},
               {"fn f() { _ = L()[0]; }", "cannot index"},
               {"fn f() { _ = L() + L(); }", "subgroup_matrix_left<f16, 4, 8>"},
               {"fn f() { _ = abs(L()); }", "cannot take"},
               {"fn f() { var b: u8; }", "8-bit components"},
               {"alias V = vec4<i8>;", "a scalar type"},
               {"@fragment fn main() { var m: L; }", "only compute shaders"}});
}

TEST(SubgroupMatrices, ProductsNeedShapesThatFit) {
  expectBodies(
      kMatrices,
      {{"let a: Sum = subgroupMatrixMultiply<Sum>(L(), R());"
        "let b: Sum = subgroupMatrixMultiply<f32>(L(), R());"
        "let c: Sum = subgroupMatrixMultiplyAccumulate(L(), R(), a);"
        "let d: Sum = subgroupMatrixMultiplyAccumulate<Sum>(L(), R(), b);"
        "let e: L = subgroupMatrixScalarAdd(L(), 1);"},
       {"_ = subgroupMatrixMultiply(L(), R());", "cannot take"},
       {"_ = subgroupMatrixMultiply<f32>(R(), L());", "cannot take"},
       {"_ = subgroupMatrixMultiply<i32>(L(), R());", "cannot take"},
       {"_ = subgroupMatrixMultiply<subgroup_matrix_result<f32, 8, 16>>(L(), R());", "cannot take"},
       {"_ = subgroupMatrixMultiply<f32>(L(), subgroup_matrix_right<f16, 16, 8>());",
        "cannot take"},
       {"_ = subgroupMatrixMultiplyAccumulate(L(), R(), L());", "cannot take"},
       {"_ = subgroupMatrixScalarMultiply(L(), 1f);", "cannot take"},
       {"subgroupMatrixScalarSubtract(L(), 1);", "must be used"}});
}

TEST(SubgroupMatrices, LoadsAndStoresHaveTwoSpellings) {
  expectBodies(
      kMatrices +
          "var<workgroup> wide: array<vec4u, 8>; var<workgroup> odd: array<vec3f, 8>;"
          "var<workgroup> few: array<f16, 31>; var<private> own: array<f16, 64>;",
      {{"_ = subgroupMatrixLoad<L, row_major>(&halves, 1, 4); "
        "_ = subgroupMatrixLoad<L, col_major>(&wide, 4i, 1u);"
        "subgroupMatrixStore<col_major>(&floats, 0, L(), 4);"},
       {"_ = subgroupMatrixLoad<L>(&tile, 99, false, 1); "
        "subgroupMatrixStore(&floats, 0, Sum(), true, 8);"},
       {"_ = subgroupMatrixLoad<L>(&halves, 0, 4);", "cannot take"},
       {"_ = subgroupMatrixLoad<L, read>(&halves, 0, 4);", "'row_major' or 'col_major'"},
       {"_ = subgroupMatrixLoad<L, row_major>(&own, 0, 4);", "cannot take"},
       {"subgroupMatrixStore<row_major>(&halves, 0, L(), 4);", "cannot take"},
       {"let b = true; _ = subgroupMatrixLoad<L>(&halves, 0, b, 4);", "const-expression"},
       {"_ = subgroupMatrixLoad<L>(&floats, 0, false, 4);", "an array of 'f16'"},
       {"_ = subgroupMatrixLoad<Sum, row_major>(&halves, 0, 32);", "too small"},
       {"_ = subgroupMatrixLoad<L, row_major>(&odd, 0, 1);", "padding"},
       {"_ = subgroupMatrixLoad<L, col_major>(&halves, 0, 7);", "a column of this matrix takes 8"},
       {"_ = subgroupMatrixLoad<L, row_major>(&tile, 33, 4);", "ends at byte 130"},
       {"let n = 0u; _ = subgroupMatrixLoad<L, row_major>(&tile, n, 9);", "ends at byte 134"},
       {"_ = subgroupMatrixLoad<L>(&few, 0, false, 4);", "needs 64 bytes"},
       {"_ = subgroupMatrixLoad<L>(&tile, -1i, false, 4);", "negative"}});
}

TEST(SubgroupMatrices, CallsAndArgumentsAreUniformInTheSubgroup) {
  const std::string start = R"(@compute @workgroup_size(64)
    fn main(@builtin(subgroup_id) group: u32, @builtin(subgroup_invocation_id) lane: u32) {)";
  expectCases(kMatrices + start, "}",
              {{"if group == 1 { let m = subgroupMatrixLoad<L, row_major>(&tile, group, 4);"
                "subgroupMatrixStore<row_major>(&floats, subgroupMax(group), m, 4); }"},
               {"if lane == 0 { _ = L(); }", "uniform control flow"},
               {"if lane == 0 { var m: array<L, 2>; }", "uniform control flow"},
               {"_ = L(f16(lane));", "must be uniform"},
               {"_ = subgroupMatrixLoad<L, row_major>(&halves, lane, 4);", "must be uniform"},
               {"_ = subgroupMatrixLoad<L>(&halves, 0, true, lane);", "must be uniform"},
               {"var m = array(L(), L()); _ = subgroupMatrixScalarAdd(m[lane], 1);",
                "diagnostic(off, subgroup_matrix_uniformity)"},
               {"@diagnostic(off, subgroup_matrix_uniformity) { _ = L(f16(lane)); }"},
               {"@diagnostic(off, chromium.subgroup_matrix_uniformity) { _ = L(f16(lane)); }"},
               {"@diagnostic(off, subgroup_uniformity) { _ = L(f16(lane)); }", "must be uniform"}});
}

TEST(SubgroupMatrices, ABindingOrAnOverrideMustLeaveRoomForOne) {
  EXPECT_EQ(bindingSizesOf(kMatrices + R"(
    struct S { a: vec4f, rest: array<f16> }
    @group(0) @binding(2) var<storage> s: S;
    @group(0) @binding(3) var<storage> b: buffer;
    fn load(p: ptr<storage, array<f16>>) -> R { return subgroupMatrixLoad<R, row_major>(p, 0, 16); }
    @compute @workgroup_size(64) fn main() {
      subgroupMatrixStore<row_major>(&floats, 0, Sum(), 16);
      _ = load(&halves);
      _ = load(&s.rest);
      _ = load(&bufferView<S>(&b, 0).rest);
    })"),
            (std::vector<uint64_t>{128, 512, 144, 144}));

  const std::string source = kMatrices + R"(
    override n: u32;
    var<workgroup> sized: array<f16, n>;
    @compute @workgroup_size(64) fn main() {
      _ = subgroupMatrixLoad<L, row_major>(&tile, n - 8, 4);
      _ = subgroupMatrixLoad<L>(&sized, 0, false, 4);
    })";
  EXPECT_EQ(errorWithOverride(source, 32), "");
  expectContains(errorWithOverride(source, 31), "needs 64 bytes of 'sized'");
  expectContains(errorWithOverride(source, 41), "ends at byte 130");
}

TEST(SubgroupMatrices, APipelineNeedsTheDevicesShapesAndFullSubgroups) {
  const auto errorFor = [](const std::string& attributes, const std::string& body) {
    const auto module = compile("enable subgroup_size_control;" + kMatrices +
                                "fn unused() { _ = subgroup_matrix_left<u8, 1, 1>(); }"
                                "fn used() {" +
                                body + "} @compute" + attributes + "fn main() { used(); }");
    const MatrixConfig configs[] = {{MatrixComponent::F16, MatrixComponent::F32, 8, 16, 4},
                                    {MatrixComponent::F16, MatrixComponent::F16, 8, 16, 8}};
    return checkSubgroupMatrices(specialize(*module, module->entryPoints.at(0)), configs, 64);
  };
  const std::string product = "_ = subgroupMatrixMultiply<f32>(L(), R());";
  EXPECT_EQ(errorFor("@workgroup_size(128)", product), "");
  EXPECT_EQ(errorFor("@workgroup_size(32) @subgroup_size(32)", product), "");
  EXPECT_EQ(errorFor("@workgroup_size(3)", ""), "");
  expectContains(errorFor("@workgroup_size(32, 2)", product), "not a multiple of 64");
  expectContains(errorFor("@workgroup_size(64)", "_ = subgroupMatrixMultiply<f16>(L(), R());"),
                 "cannot multiply f16 into f16 with M=8 N=16 K=4");
  expectContains(
      errorFor("@workgroup_size(64)", "var a: array<subgroup_matrix_left<f16, 8, 4>, 2>;"),
      "it multiplies f16 into f32 with M=8 N=16 K=4; f16 into f16");
}

}  // namespace
}  // namespace skua::wgsl::test
