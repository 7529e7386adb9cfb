// Runs views of buffers, assignments to swizzles and 64-bit atomics on the GPU.

#include <numeric>

#include "emitted.h"
#include "shader_test.h"

namespace skua::test {
namespace {

using Numbers = std::vector<double>;

Words counting(size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

using Swizzles = ShaderTest;

TEST_F(Swizzles, AnAssignmentChangesJustTheNamedComponents) {
  EXPECT_EQ(run(R"(
    var<workgroup> shared_vector: vec4i;
    fn show(v: vec4i) { putI(v.x * 1000 + v.y * 100 + v.z * 10 + v.w); }
    fn meddle() -> vec2i { shared_vector = vec4(9); return vec2(1, 2); })",
                R"(
    var v = vec4(i(1), 2, 3, 4);
    v.wx = v.xw; show(v);
    v.zyx.xz -= vec2(1, 3); show(v);
    v.wy[u(1)] = 7; show(v);
    v.wy[u(5)] += 1; show(v);
    v.zzx.y = 0; show(v);
    shared_vector = v;
    shared_vector.yx += meddle(); show(shared_vector);)"),
            (Numbers{4231, 1221, 1721, 1821, 1801, 3999}));
}

using WideAtomics = ShaderTest;

TEST_F(WideAtomics, TheyCompareBothWordsWithYAsTheHighOne) {
  if (!has(WGPUFeatureName_SkuaAtomicVec2uMinMax)) GTEST_SKIP() << "the adapter has none";
  const std::string source = R"(
    enable atomic_vec2u_min_max;
    struct Extremes { before: u32, each: array<atomic<vec2u>> }
    @group(0) @binding(0) var<storage, read_write> extremes: Extremes;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      let value = vec2(id.x, 0x80000000 - id.x / 100);
      atomicStoreMin(&extremes.each[0], value);
      atomicStoreMax(&extremes.each[1], value);
    })";
  emitValid(source);
  const Buffer extremes = bufferWith(Words{5, 6, ~0U, ~0U, 0, 0});
  runCompute(source, {extremes}, {4, 1, 1});
  EXPECT_EQ(read(extremes), (Words{5, 6, 200, 0x7ffffffe, 99, 0x80000000}));
}

// The parameter declares `data`, a buffer of 256 bytes, in which each word starts as its index.
class BufferViews : public ShaderTest, public testing::WithParamInterface<std::string> {
 protected:
  // In `declarations`, Ptr(T) stands for a pointer to a T in the buffer's address space.
  Numbers runOnData(const std::string& declarations, const std::string& body) const {
    const std::string space = GetParam().substr(0, GetParam().find(' '));
    const std::string pointer = "ptr<" + space + (space == "storage" ? ", $, read_write>" : ", $>");
    std::string all = declarations;
    for (size_t at = 0; (at = all.find("Ptr(")) != std::string::npos;) {
      const size_t end = all.find(')', at);
      std::string type = pointer;
      type.replace(type.find('$'), 1, all.substr(at + 4, end - at - 4));
      all.replace(at, end + 1 - at, type);
    }
    const std::string type = GetParam().substr(space.size());
    if (space == "workgroup") {
      return run(all + "var<workgroup> data:" + type + ";",
                 "for (var n = 0u; n < 64; n++) { *bufferView<u32>(&data, 4 * n) += n; }" + body);
    }
    const bool isUniform = space == "uniform";
    return run(all + "@group(0) @binding(2) var<" + (isUniform ? space : "storage, read_write") +
                   "> data:" + type + ";",
               body, {bufferWith(counting(64), isUniform ? WGPUBufferUsage_Uniform : kStorage)});
  }
};

class WritableViews : public BufferViews {};
class SizedViews : public BufferViews {};

const auto kWritable =
    testing::Values("storage buffer", "storage buffer<256>", "workgroup buffer<256>");
INSTANTIATE_TEST_SUITE_P(Writable, WritableViews, kWritable);
INSTANTIATE_TEST_SUITE_P(Writable, BufferViews, kWritable);
INSTANTIATE_TEST_SUITE_P(Uniform, BufferViews, testing::Values("uniform buffer<256>"));
INSTANTIATE_TEST_SUITE_P(All, SizedViews,
                         testing::Values("storage buffer<256>", "uniform buffer<256>",
                                         "workgroup buffer<256>"));

TEST_P(BufferViews, EachTypeIsReadWhereItsLayoutPutsIt) {
  EXPECT_EQ(runOnData("struct S { a: u32, b: vec3i, m: mat3x2f, list: array<vec2u, 3> }", R"(
    putU(*bufferView<u32>(&data, 12));
    putU(bufferView<vec4u>(&data, u(32)).w);
    let pair = *bufferView<vec2i>(&data, i(8)); putI(pair.x); putI(pair.y);
    let s = *bufferView<S>(&data, u(16));
    putU(s.a); putI(s.b.z); putU(bitcast<u32>(s.m[2].y)); putU(s.list[u(2)].x);
    putU(bufferView<array<S, 2>>(&data, 0)[u(1)].list[u(1)][u(1)]);)"),
            (Numbers{3, 11, 2, 3, 4, 10, 17, 22, 37}));
}

TEST_P(BufferViews, AnArrayIsAsLongAsItsView) {
  EXPECT_EQ(runOnData(R"(
    struct S { a: vec4u, rest: array<vec2u> }
    fn whole(p: Ptr(buffer)) { putU(bufferLength(p)); last(&bufferView<S>(p, u(16)).rest); }
    fn last(p: Ptr(array<vec2u>)) { putU(arrayLength(p)); putU(p[arrayLength(p) - 1].y); })",
                      R"(
    whole(&data);
    last(bufferArrayView<array<vec2u>>(&data, u(8), u(28)));)"),
            (Numbers{256, 28, 63, 3, 7}));
}

TEST_P(SizedViews, AParameterCanMakeTheBufferSmaller) {
  EXPECT_EQ(runOnData(R"(
    fn inner(p: Ptr(buffer)) { putU(bufferLength(p)); putU(arrayLength(bufferView<array<u32>>(p, 8))); }
    fn outer(p: Ptr(buffer<40>)) { inner(p); })",
                      "outer(&data); inner(&data);"),
            (Numbers{40, 8, 256, 62}));
}

TEST_P(BufferViews, OffsetsAndSizesAreAlignedAndClamped) {
  EXPECT_EQ(runOnData("", R"(
    putU(bufferView<vec4u>(&data, u(31)).x);
    putU(bufferView<vec4u>(&data, u(0xfffffff0)).x);
    putU(*bufferView<u32>(&data, i(-4)));
    putU(arrayLength(bufferArrayView<array<u32>>(&data, u(240), u(0xfffffff0))));
    putU(arrayLength(bufferArrayView<array<u32>>(&data, u(400), u(0))));)"),
            (Numbers{4, 60, 63, 4, 1}));
}

TEST_P(WritableViews, AStoreIsSeenByOtherTypesAndSparesPadding) {
  EXPECT_EQ(runOnData("struct S { a: u32, b: vec3u, list: array<vec3u, 2> }", R"(
    *bufferView<S>(&data, u(16)) = S(100, vec3(101), array(vec3(102), vec3(103)));
    bufferView<vec4i>(&data, u(0)).wy = vec2(104, 105);
    let words = bufferView<array<u32>>(&data, 0);
    for (var n = 0; n < 20; n++) { putU(words[n]); })"),
            (Numbers{0,   105, 2,   104, 100, 5,  6,   7,   101, 101,
                     101, 11,  102, 102, 102, 15, 103, 103, 103, 19}));
}

TEST_P(WritableViews, AHalfLeavesTheRestOfItsWordAlone) {
  if (!has(WGPUFeatureName_ShaderF16)) GTEST_SKIP() << "the adapter has no f16";
  EXPECT_EQ(runOnData("enable f16;", R"(
    *bufferView<f16>(&data, u(6)) = 1;
    *bufferView<vec3h>(&data, u(8)) = vec3(2, 4, 8);
    *bufferView<vec4h>(&data, u(16)) = vec4(bufferView<array<f16>>(&data, 2)[u(3)], 0, 0, 1);
    for (var n = 1u; n < 6; n++) { putU(*bufferView<u32>(&data, 4 * n)); })"),
            (Numbers{0x3c000001, 0x44004000, 0x4800, 0x4000, 0x3c000000}));
}

using SharedViews = ShaderTest;

TEST_F(SharedViews, NeighboursStoreTheHalvesOfOneWordTogether) {
  if (!has(WGPUFeatureName_ShaderF16)) GTEST_SKIP() << "the adapter has no f16";
  const std::string source = R"(
    enable f16;
    override bytes = 130;
    var<workgroup> tile: buffer<bytes>;
    @group(0) @binding(0) var<storage, read_write> out: array<f32>;
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) index: u32) {
      let halves = bufferView<array<f16>>(&tile, 0);
      halves[index] += f16(index);
      workgroupBarrier();
      out[index] = f32(halves[63 - index] + halves[64]);
    })";
  emitValid(source);
  emitValid(source, {.storeWorkgroupZeros = true});
  const Buffer out = createBuffer(64 * sizeof(float));
  runCompute(source, {out});
  std::vector<float> expected(64);
  std::iota(expected.rbegin(), expected.rend(), 0.0F);
  EXPECT_EQ(read<float>(out), expected);
}

}  // namespace
}  // namespace skua::test
