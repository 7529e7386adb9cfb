// Each part of the language, run in a compute shader. The values are read back from the GPU.

#include <cmath>
#include <numbers>

#include "shader_test.h"

namespace skua::test {
namespace {

struct Row {
  const char* code;
  std::vector<double> expected;
};

class Execution : public ShaderTest {
 protected:
  // Runs the rows as the blocks of one shader.
  void expectRows(std::initializer_list<Row> rows, const std::string& declarations = "",
                  double tolerance = 0) {
    std::string body;
    for (const Row& row : rows) body += std::string("{\n") + row.code + "\n}\n";
    const std::vector<double> actual = run(declarations, body);
    size_t next = 0;
    for (const Row& row : rows) {
      for (const double expected : row.expected) {
        ASSERT_LT(next, actual.size()) << row.code;
        EXPECT_NEAR(actual[next++], expected, tolerance) << row.code;
      }
    }
    EXPECT_EQ(next, actual.size());
  }
};

TEST_F(Execution, IntegerOperatorsAreDefinedForEveryOperand) {
  expectRows({
      {"putI(i(7) / i(0)); putI(i(7) % i(0)); putU(u(7) / u(0)); putU(u(7) % u(0));", {7, 0, 7, 0}},
      {"putI(i(-2147483648) / i(-1)); putI(i(-2147483648) % i(-1));", {INT32_MIN, 0}},
      {"putI(i(-7) / i(2)); putI(i(-7) % i(2)); putI(i(7) % i(-2)); putI(i(-7) % 3);",
       {-3, -1, 1, -1}},
      {"let q = vec2(i(9), i(8)) / vec2(i(0), i(2)); putI(q.x); putI(q.y);", {9, 4}},
      {"let r = 7u % vec2(u(0), u(4)); putU(r.x); putU(r.y);", {0, 3}},
      {"var n = i(5); n /= i(0); putI(n); n %= i(0); putI(n);", {5, 0}},
      {"putU(u(1) << u(33)); putI(i(-8) >> u(34)); putU(u(0x80000000) >> u(63));", {2, -2, 1}},
      {"putI(i(2147483647) + 1); putI(-i(-2147483648)); putU(u(0) - 1); putU(u(65536) * 65536);",
       {INT32_MIN, INT32_MIN, UINT32_MAX, 0}},
      {"putI(~i(5)); putU(u(12) & 10); putU(u(12) | 10); putU(u(12) ^ 10);", {-6, 8, 14, 6}},
      {"putB(i(-1) < i(1)); putB(u(0xffffffff) < u(1)); putB(f(1) >= 1); putB(b(true) != b(true));",
       {1, 0, 1, 0}},
  });
}

TEST_F(Execution, ConversionsSaturate) {
  expectRows({
      {"putI(i32(f(1e20))); putI(i32(f(-1e20))); putI(i32(f(-3.9)));", {2147483520, INT32_MIN, -3}},
      {"putU(u32(f(1e20))); putU(u32(f(-1))); putU(vec2u(vec2(f(3.9))).y);", {4294967040, 0, 3}},
      {"putF(f32(i(-3))); putF(f32(u(0x80000000))); putF(f32(b(true)));", {-3, 0x1p31, 1}},
      {"putB(bool(f(0.5))); putB(bool(i(0))); putU(u32(i(-1)));", {1, 0, UINT32_MAX}},
      {"putU(bitcast<u32>(f(1))); putI(bitcast<vec2i>(vec2(u(0xfffffffe))).y);", {0x3f800000, -2}},
  });
}

TEST_F(Execution, VectorsAndMatrices) {
  expectRows({
      {"let v = vec4(f(1), vec2(f(2), 3), 4).wzy; putF(v.x); putF(v[i(2)]); putF((2 - v).y);",
       {4, 2, -1}},
      {"var v = vec3(i(1)); v[i(1)] = 5; v.z *= 7; v += 1; putI(v.x); putI(v.y); putI(v.z);",
       {2, 6, 8}},
      {"let m = mat2x3(f(1), 2, 3, 4, 5, 6); putF((m * vec2(1, 10)).z); putF(m[i(1)][i(0)]);"
       "putF((vec3(1, 10, 100) * m).y); putF((m * transpose(m))[2].y); putF((2 * m - m + m)[1].z);",
       {63, 4, 654, 36, 12}},
      {"var m = mat2x2(vec2(f(1), 2), vec2(3, 4)); m *= m; putF(m[0].x); putF(determinant(m));",
       {7, 4}},
      {"putF(f(-7.5) % f(2)); putI(select(vec2(i(1)), vec2(2), vec2(false, b(true))).y);",
       {-1.5, 2}},
      {"let c = vec2(i(1), 5) < vec2(3); putB(all(c)); putB(any(c)); putB(all(b(true)));",
       {0, 1, 1}},
  });
}

TEST_F(Execution, IntegerFunctions) {
  expectRows({
      {"putI(abs(i(-2147483648))); putU(abs(u(0xffffffff))); putI(sign(i(-9)));",
       {INT32_MIN, UINT32_MAX, -1}},
      {"putI(clamp(i(5), i(9), i(2))); putU(min(u(0xffffffff), 1)); putI(max(i(-1), 1));",
       {2, 1, 1}},
      {"putU(countLeadingZeros(u(0))); putI(countLeadingZeros(i(-1)));"
       "putI(countTrailingZeros(i(0))); putU(countTrailingZeros(u(8))); putU(countOneBits(u(7)));",
       {32, 0, 32, 3, 3}},
      {"putI(firstLeadingBit(i(-1))); putI(firstLeadingBit(i(-5))); putU(firstLeadingBit(u(0)));"
       "putU(firstTrailingBit(u(12))); putU(reverseBits(u(1)));",
       {-1, 2, UINT32_MAX, 2, 0x1p31}},
      {"putI(extractBits(i(0xf0), 4, 4)); putU(extractBits(u(0xf0000000), u(28), u(99)));"
       "putU(extractBits(u(9), u(40), u(1))); putI(extractBits(i(-1), u(3), u(0)));",
       {-1, 15, 0, 0}},
      {"putU(insertBits(u(0), 0xff, u(28), u(8))); putU(insertBits(u(5), 1, u(32), u(1)));"
       "putU(insertBits(u(5), 9, u(0), u(32)));",
       {0xf0000000, 5, 9}},
      {"putI(dot(vec3(i(1), 2, 3), vec3(4, -5, 6))); putI(dot4I8Packed(u(0xff02), 0x0203));"
       "putU(dot4U8Packed(u(0xff02), 0x0203));",
       {12, 4, 516}},
  });
}

TEST_F(Execution, Packing) {
  expectRows(
      {
          {"putU(pack4xI8(vec4(i(-1), 2, 259, 4))); putU(pack4xI8Clamp(vec4(i(-200), 200, 0, 1)));"
           "putU(pack4xU8(vec4(u(257), 0, 0, 2))); putU(pack4xU8Clamp(vec4(u(257), 0, 0, 2)));",
           {0x040302ff, 0x01007f80, 0x02000001, 0x020000ff}},
          {"putI(unpack4xI8(u(0x80ff0000)).z); putU(unpack4xU8(u(0x80ff0000)).w);", {-1, 128}},
          {"putU(pack4x8unorm(vec4(f(2), 0, 0, 1))); putU(pack4x8snorm(vec4(f(-1), 0, 0, 1)));"
           "putU(pack2x16unorm(vec2(f(1), 0))); putU(pack2x16snorm(vec2(f(0), -1)));"
           "putU(pack2x16float(vec2(f(1), -2)));",
           {0xff0000ff, 0x7f000081, 0xffff, 0x80010000, 0xc0003c00}},
          {"putF(unpack4x8unorm(u(0xff00)).y); putF(unpack4x8snorm(u(0x80)).x);"
           "putF(unpack2x16unorm(u(0xffff)).x); putF(unpack2x16snorm(u(0x7fff0000)).y);"
           "putF(unpack2x16float(u(0xc0003c00)).y);",
           {1, -1, 1, 1, -2}},
      },
      "", 1e-6);
}

TEST_F(Execution, FloatFunctions) {
  expectRows(
      {
          {"let x = f(0.5); putF(sin(x)); putF(cos(x)); putF(tan(x)); putF(asin(x)); putF(acos(x));"
           "putF(atan(x)); putF(atan2(x, -1));",
           {std::sin(.5), std::cos(.5), std::tan(.5), std::asin(.5), std::acos(.5), std::atan(.5),
            std::atan2(.5, -1)}},
          {"let x = f(0.5); putF(sinh(x)); putF(cosh(x)); putF(tanh(x)); putF(asinh(x));"
           "putF(acosh(x + 1)); putF(atanh(x));",
           {std::sinh(.5), std::cosh(.5), std::tanh(.5), std::asinh(.5), std::acosh(1.5),
            std::atanh(.5)}},
          {"let x = f(4); putF(exp(x)); putF(exp2(x)); putF(log(x)); putF(log2(x)); putF(pow(x, "
           "1.5));"
           "putF(sqrt(x)); putF(inverseSqrt(x)); putF(degrees(x)); putF(radians(x));",
           {std::exp(4), 16, std::log(4), 2, 8, 2, .5, 720 / std::numbers::pi,
            std::numbers::pi / 45}},
          {"let x = f(-2.5); putF(ceil(x)); putF(floor(x)); putF(round(x)); putF(trunc(x));"
           "putF(fract(x)); putF(abs(x)); putF(sign(x)); putF(saturate(x)); putF(step(x, 0));",
           {-2, -3, -2, -2, .5, 2.5, -1, 0, 1}},
          {"putF(smoothstep(f(0), 4, 1)); putF(smoothstep(f(4), 0, 1)); putF(fma(f(2), 3, 4));"
           "putF(mix(vec2(f(0)), vec2(4, 8), 0.25).y); putF(clamp(f(5), 0, 3));",
           {.15625, .84375, 10, 2, 3}},
          {"let r = frexp(f(24)); putF(r.fract); putI(r.exp); putF(ldexp(f(0.75), i(5)));"
           "let m = modf(vec2(f(-1.25))); putF(m.fract.x); putF(m.whole.y);",
           {.75, 5, 24, -.25, -1}},
          {"let v = vec3(f(3), 4, 0); let n = vec3f(0, 1, 0); putF(length(v)); "
           "putF(normalize(v).x);"
           "putF(distance(v, n * 4)); putF(cross(v, n).z); putF(reflect(v, n).y);"
           "putF(faceForward(n, v, n).y); putF(refract(-n, n, f(0.5)).y); putF(dot(v, v));",
           {5, .6, 3, 3, -4, -1, -1, 25}},
          {"putF(floor(quantizeToF16(vec2(f(1024.25))).y * 4) % 4);", {0}},
      },
      "", 1e-3);
}

TEST_F(Execution, HalfPrecision) {
  if (!has(WGPUFeatureName_ShaderF16)) GTEST_SKIP() << "the adapter has no f16";
  expectRows(
      {
          {"putF(f32(f16(f(1.5)) * 3h + 0.25h)); putF(f32(sqrt(vec2h(vec2(f(9)))).y));", {4.75, 3}},
          {"putI(i32(f16(f(-65504)))); putU(u32(f16(f(-2)))); putF(f32(f16(u(7))));",
           {-65504, 0, 7}},
          {"putU(bitcast<u32>(vec2(f16(f(1)), -2h))); putF(f32(bitcast<vec2h>(u(0x3c00)).x));",
           {0xc0003c00, 1}},
          {"let d = vec2h(vec2(f(3), f(5))) - vec2h(1); putF(f32(d.x)); putF(f32(d.y));", {2, 4}},
          {"putF(mat2x2f(mat2x2h(mat2x2(f(1), 2, 3, 4)) * 2h)[1].x);", {6}},
      },
      "enable f16;");
}

TEST_F(Execution, ControlFlow) {
  expectRows(
      {
          {"for (var n = 0; n < 4; n++) { if n == i(0) { putI(10); } else if n == i(1) { putI(11); "
           "}"
           "else if false { putI(0); } else if n == i(2) { continue; } else { putI(13); } }",
           {10, 11, 13}},
          {"for (var n = -1; n < i(4); n++) { switch n { case -1, 2 { putI(1); } case 0 { "
           "continue; }"
           "case 1, default { if n == 1 { break; } putI(2); } } putI(n); }",
           {1, -1, 1, 1, 2, 2, 3}},
          {"var n = i(0); loop { let twice = n * 2; if n == 1 { continue; } putI(n);"
           "continuing { n++; break if twice >= 4; } }",
           {0, 2}},
          {"var n = u(27); var steps = 0; while n != 1 { n = select(n / 2, 3 * n + 1, n % 2 == 1);"
           "steps++; } putI(steps);",
           {111}},
          {"for (var n = 0; n < i(2); n++) { var fresh: array<i32, 2>; fresh[n] += 5;"
           "putI(fresh[0] + fresh[1]); }",
           {5, 5}},
          {"putI(firstSquareAbove(i(50)));", {64}},
      },
      "fn firstSquareAbove(x: i32) -> i32 { var n = 0; loop { if n * n > x { return n * n; } n++; "
      "} }");
}

TEST_F(Execution, OperandsAreEvaluatedInOrderAndOnce) {
  expectRows(
      {
          {"putI(say(1) - say(2) * say(3));", {1, 2, 3, -5}},
          {"putB(say(0) > 0 && say(1) > 0); putB(say(2) > 0 || say(3) > 0);", {0, 0, 2, 1}},
          {"putB((say(0) > 0) & (say(1) > 0)); putB(true && say(4) > 0);", {0, 1, 0, 4, 1}},
          {"var a: array<i32, 3>; a[say(1)] = say(2); a[say(1)] += say(3); putI(a[1]);",
           {1, 2, 1, 3, 5}},
          {"said = 7; putI(said + say(1));", {1, 8}},
          {"said = 7; said += say(1); putI(said);", {1, 8}},
          {"putI(array(say(4), say(5))[say(1)]); _ = vec2(say(6), say(7));", {4, 5, 1, 5, 6, 7}},
          {"var a = array(1, 2); var n = 0; let p = &a[n]; n = 1; putI(*p);", {1}},
      },
      "var<private> said: i32; fn say(n: i32) -> i32 { putI(n); said = n; return n; }");
}

TEST_F(Execution, CompositeValues) {
  expectRows(
      {
          {"putI(kTable[i(1)].list[i(2)]); let copy = kTable; putI(copy[i(0)].list[i(1)]);",
           {6, 2}},
          {"var v = kTable; let before = v; v[0].list[0] = 9; putI(before[i(0)].list[i(0)]);", {1}},
          {"putI(pick(Item(array(i(7), 8, 9), true), i(1))); putB(Item().on); putB(start.on);",
           {8, 0, 1}},
          {"putI(start.list[i(2)]); putI(array<Item, 40>()[i(39)].list[0]);", {12, 0}},
      },
      R"(
    struct Item { list: array<i32, 3>, on: bool }
    const kTable = array(Item(array(1, 2, 3), true), Item(array(4, 5, 6), false));
    override base = 10;
    var<private> start = Item(array(base, base + 1, base + 2), true);
    fn pick(item: Item, n: i32) -> i32 { return item.list[n]; })");
}

TEST_F(Execution, PointerParameters) {
  expectRows(
      {
          {"var n = 1; bump(&n); var g: Grid; bump(&g.cells[i(1)][0]); bumpRow(&g.cells[1]);"
           "putI(n); putI(g.cells[1][0]); putI(g.cells[1][1]); putI(g.cells[0][0]);",
           {2, 2, 1, 0}},
          {"fill(&left.cells[i(0)], 3); fill(&right.cells[i(1)], 4); fill(&left.cells[1], 5);"
           "putI(left.cells[0][1]); putI(right.cells[1][1]); putI(left.cells[1][1]);",
           {3, 4, 5}},
          {"putU(lengthOf(&zeros));", {kZeroCount}},
      },
      R"(
    struct Grid { tag: f32, cells: array<array<i32, 2>, 2> }
    var<workgroup> left: Grid;
    var<workgroup> right: Grid;
    fn bump(p: ptr<function, i32>) { *p += 1; }
    fn bumpRow(p: ptr<function, array<i32, 2>>) { bump(&p[0]); bump(&(*p)[1]); }
    fn fill(p: ptr<workgroup, array<i32, 2>>, n: i32) { *p = array(n, n); }
    fn lengthOf(p: ptr<storage, array<u32>>) -> u32 { return arrayLength(p); })");
}

TEST_F(Execution, AccessesOutOfBoundsStayInsideTheirArray) {
  expectRows(
      {
          {"var s = Guarded(1, array(2, 2), 3); s.list[i(2)] = 2; s.list[i(-1)] = 2;"
           "putI(s.before); putI(s.after); putI(s.list[u(0x40000000)]);",
           {1, 3, 2}},
          {"inPrivate.list[u(2)] = 5; inWorkgroup.list[i(-1)] = 5;"
           "putI(inPrivate.after); putI(inWorkgroup.before);",
           {0, 0}},
          {"var m = mat2x2f(4, 4, 4, 4); m[i(9)][i(9)] = 4; putF(m[i(-1)][u(7)]);"
           "putF(vec2(f(6))[i(2)]); putI(array(8, 8)[i(77)]);",
           {4, 6, 8}},
      },
      R"(
    struct Guarded { before: i32, list: array<i32, 2>, after: i32 }
    var<private> inPrivate: Guarded;
    var<workgroup> inWorkgroup: Guarded;)");
}

TEST_F(Execution, Atomics) {
  expectRows(
      {
          {"atomicStore(&s, -5); putI(atomicMax(&s, 3)); putI(atomicMin(&s, -9));"
           "putI(atomicSub(&s, 1)); putI(atomicAdd(&s, 2)); putI(workgroupUniformLoad(&s));",
           {-5, 3, -9, -10, -8}},
          {"let p = &n[i(1)]; putU(atomicMax(p, 0xfffffff0)); putU(atomicMin(p, 12));"
           "putU(atomicAnd(p, 6)); putU(atomicOr(p, 3)); putU(atomicXor(p, 1));"
           "putU(atomicExchange(p, 2)); putU(atomicLoad(p));",
           {0, 0xfffffff0, 12, 4, 7, 6, 2}},
          {"let miss = atomicCompareExchangeWeak(&n[0], 1, 9); putB(miss.exchanged);"
           "while !atomicCompareExchangeWeak(&n[0], miss.old_value, 9).exchanged {}"
           "putU(atomicLoad(&n[0]));",
           {0, 9}},
      },
      "var<workgroup> s: atomic<i32>; var<workgroup> n: array<atomic<u32>, 2>;");
}

}  // namespace
}  // namespace skua::test
