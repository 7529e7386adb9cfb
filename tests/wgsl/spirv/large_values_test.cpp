// Large values keep WGSL's value semantics, though most of them are read where they lie.

#include <numeric>

#include "shader_test.h"

namespace skua::test {
namespace {

using Numbers = std::vector<double>;
using LargeValues = ShaderTest;

constexpr char kHelpers[] = R"(
  alias Big = array<u32, 20>;
  struct Pair { first: Big, second: Big }
  var<private> g: Big;
  var<workgroup> w: Big;
  fn bumpG() -> u32 { g[1]++; return u(1); }
  fn bump(p: ptr<function, Big>) -> u32 { p[1]++; return u(1); }
  fn at(a: Big, index: u32) -> u32 { return a[index]; }
  fn atAfterBumpG(a: Big) -> u32 { return a[bumpG()]; }
  fn atAfterBump(a: Big, p: ptr<function, Big>) -> u32 { return a[bump(p)]; }
  fn snapshot(p: ptr<function, Big>) -> u32 { let a = *p; p[1]++; return a[u(1)]; }
)";

TEST_F(LargeValues, ALaterWriteDoesNotShowThroughALet) {
  EXPECT_EQ(run(kHelpers, R"(
    { var v = Big(); let a = v; v[1] = 9; putU(a[u(1)]); }
    { var v = Big(); let a = v; let p = &v; p[1] = 9; putU(a[u(1)]); }
    { var v = Big(); let a = v; putU(a[bump(&v)]); }
    { var v = Pair(); let a = v; let part = a.second; v.second[1] = 9; putU(part[u(1)]); }
    { var v = Big(); let a = v; for (var n = 0u; n < u(2); n++) { putU(a[u(1)]); v[1] = 9; } }
    { var v = Big(); let a = v; while a[u(1)] == 0 && v[1] < 3 { v[1]++; } putU(3 - v[1]); }
    { var v = Big(); loop { let a = v; v[1]++; continuing { putU(a[u(1)]); break if true; } } }
    { var v = Big(); var a = v; let p = &a; v[1] = 9; putU(p[u(1)]); }
    { var v = Big(); let a = v; var c = a; v[1] = 9; putU(c[u(1)]); }
    { g = Big(); let a = g; _ = bumpG(); putU(a[u(1)]); }
    { let a = w; w[1] = 9; putU(a[u(1)]); }
    { var v = Big(); putU(snapshot(&v)); })"),
            Numbers(13, 0));
}

TEST_F(LargeValues, ALaterWriteDoesNotShowThroughAParameter) {
  EXPECT_EQ(run(kHelpers, R"(
    { putU(atAfterBumpG(g)); }
    { g = Big(); putU(at(g, bumpG())); }
    { g = Big(); let a = g; putU(atAfterBumpG(a)); }
    { var v = Big(); putU(atAfterBump(v, &v)); }
    { var v = Big(); putU(at(v, bump(&v))); })"),
            Numbers(5, 0));
}

TEST_F(LargeValues, ACopyThatIsWrittenLeavesItsSourceAlone) {
  EXPECT_EQ(run(std::string(kHelpers) + "const kZeros = Big();", R"(
    var a = kZeros; _ = bump(&a); putU(a[u(1)]); putU(kZeros[u(1)]);
    var c = g; c[1] = 2; putU(c[u(1)]); putU(g[u(1)]);
    var v = Pair(); v.first[1] = 3; let old = v;
    v = Pair(old.second, old.first); putU(v.second[u(1)]); putU(v.first[u(1)]);
    for (var n = 0u; n < u(2); n++) { let now = c; putU(now[u(1)]); c[1] += 5; })"),
            (Numbers{1, 0, 2, 0, 3, 0, 2, 7}));
}

TEST_F(LargeValues, AnotherInvocationsWriteAfterABarrierDoesNotShowThrough) {
  const Buffer out = createBuffer(64 * sizeof(uint32_t));
  runCompute(R"(
    @group(0) @binding(0) var<storage, read_write> out: array<u32, 64>;
    var<workgroup> w: array<u32, 64>;
    fn after(a: array<u32, 64>, li: u32) -> u32 { workgroupBarrier(); return a[63 - li]; }
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) li: u32) {
      w[li] = 1;
      workgroupBarrier();
      out[li] = after(w, li);
      w[li] = 2;
    })",
             {out});
  EXPECT_EQ(read(out), Words(64, 1));
}

TEST_F(LargeValues, TablesOfEveryShapeAreReadInHelpers) {
  EXPECT_EQ(run(R"(
    struct Entry { weight: f32, offsets: array<vec2i, 2> }
    const kGrid = array(array(1, 2, 3, 4, 5, 6), array(7, 8, 9, 10, 11, 12), array(0, 0, 0, 0, 0, 0));
    const kEntries = array(Entry(), Entry(0.5, array(vec2(1, 2), vec2(3, 4))), Entry());
    const kTurns = array(mat3x3f(), mat3x3f(1, 2, 3, 4, 5, 6, 7, 8, 9));
    fn local(n: u32) -> u32 { const t = array(4u, 5, 6); let named = t; return named[n]; }
    fn row(grid: array<array<i32, 6>, 3>, y: u32) -> array<i32, 6> { return grid[y]; }
    fn turns() -> array<mat3x3f, 2> { return kTurns; }
    fn entry(n: u32) -> i32 { var t = kEntries; let p = &t; return p[n].offsets[n].y; })",
                R"(
    putU(local(u(2))); putI(row(kGrid, u(1))[u(4)]); putF(turns()[u(1)][u(2)][u(1)]);
    putI(entry(u(1))); putF(kEntries[u(1)].weight); putI(kGrid[u(0)][u(99)]);
    let grid = kGrid; putI(grid[1][2]);)"),
            (Numbers{6, 11, 8, 4, 0.5, 6, 9}));
}

TEST_F(LargeValues, BuffersAreReadThroughLetsAndParameters) {
  Words counting(128);
  std::iota(counting.begin(), counting.end(), 0);
  const Buffer buffer = bufferWith(counting, kStorage | WGPUBufferUsage_Uniform);
  EXPECT_EQ(run(std::string(kHelpers) + R"(
    @group(0) @binding(2) var<uniform> packed: array<Pair, 2>;
    @group(0) @binding(3) var<storage> stored: array<Pair>;
    @group(0) @binding(4) var<uniform> aligned: array<vec4u, 8>;
    fn inner(pair: Pair, n: u32) -> u32 { return at(pair.second, n); }
    fn whole(pair: Pair) -> Pair { return pair; })",
                R"(
    var n = u(1); let pair = packed[n]; n = 0;
    putU(pair.first[u(3)]); putU(inner(pair, u(3))); putU(inner(stored[u(2)], u(1)));
    putU(whole(stored[1]).first[u(2)]); let rows = aligned; putU(rows[u(5)].y);)",
                {buffer, buffer, buffer}),
            (Numbers{43, 63, 101, 42, 21}));
}

}  // namespace
}  // namespace skua::test
