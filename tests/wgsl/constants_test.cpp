// The values of const-expressions, seen through const_assert.

#include "expectations.h"

namespace skua::wgsl::test {
namespace {

constexpr const char* kPrelude = "enable f16; struct S { a: u32, b: vec2f }";

// Each condition must be true, and therefore its negation false.
void expectTrue(std::initializer_list<const char*> conditions) {
  for (const std::string condition : conditions) {
    EXPECT_EQ(errorIn(kPrelude + ("const_assert all(" + condition + ");")), "");
    expectContains(errorIn(kPrelude + ("const_assert !all(" + condition + ");")),
                   "this assertion is false", condition);
  }
}

void expectValues(std::initializer_list<Case> cases) {
  expectCases(kPrelude + std::string("const c ="), ";", cases);
}

TEST(Constants, Integers) {
  expectTrue({
      "2147483647i + 1i == -2147483648",
      "0u - 1u == 4294967295",
      "65536u * 65537u == 65536",
      "4294967296 * 4 == 17179869184",
      "-7 / 2 == -3",
      "-7 % 2 == -1",
      "-8i >> 1 == -4",
      "1 << 40 == 0x10000000000",
      "-1 >> 100 == -1",
      "~5u == 4294967290",
      "-i32(-2147483648) == -2147483648",
      "(6 & 3) + (6 | 3) + (6 ^ 3) == 14",
      "vec3(1, 2, 3) * 2 == vec3(2, 4, 6)",
      "12 / vec2(3, 4) == vec2(4, 3)",
  });
  expectValues({
      {"9223372036854775807 + 1", "cannot hold 9223372036854775807 + 1"},
      {"i32(-2147483648) / -1", "cannot hold"},
      {"1 % 0", "division by zero"},
      {"1i << 31", "cannot hold 1 << 31"},
      {"1u << 31"},
      {"3u << 31", "cannot hold"},
      {"1 << 63", "cannot hold"},
  });
}

TEST(Constants, FloatsRoundToTheirType) {
  expectTrue({
      "0.1 + 0.2 != 0.3",
      "16777216f + 1f == 16777216f",
      "2048h + 1h == 2048h",
      "2048h + 3h == 2052h",
      "f16(0x1p-25) == 0",
      "f16(0x1.8p-24) == 0x1p-23",
      "5.5 % 2 == 1.5",
      "-5.5f % 2 == -1.5",
      "1 + 0.5 == 1.5",
      "0x1.8p1 == 3",
      "0x10.0 == 16",
      "0x1e == 30",
  });
  expectValues({
      {"1e38f * 10", "'f32' cannot hold"},
      {"65504h + 16h", "'f16' cannot hold"},
      {"1e308 * 10", "cannot hold"},
      {"1.0 / 0.0", "division by zero"},
  });
}

TEST(Constants, Conversions) {
  expectTrue({
      "u32(-1i) == 4294967295",
      "i32(0x80000000u) == -2147483648",
      "u32(4000000000) == 4000000000",
      "i32(-3.9) == -3",
      "u32(-1f) == 0",
      "i32(1e20f) == 2147483520",
      "u32(1e20f) == 4294967040",
      "i32(1e20) == 2147483647",
      "f32(true) == 1",
      "!bool(-0.0)",
      "vec2u(vec2(1.5, 2.5)) == vec2(1, 2)",
      "bitcast<u32>(1f) == 0x3F800000",
      "bitcast<f32>(0x40000000) == 2",
      "bitcast<u32>(vec2(1h, -2h)) == 0xC0003C00",
      "bitcast<vec4h>(vec2(0x3C00u, 1u)) == vec4(1, 0, 0x1p-24, 0)",
  });
  expectValues({
      {"i32(2147483648)", "'i32' cannot hold 2147483648"},
      {"vec2u(1, -1)", "'u32' cannot hold -1"},
      {"array<array<u32, 1>, 1>(array(-1))", "'u32' cannot hold -1"},
      {"f16(65505)", "cannot hold"},
      {"bitcast<f32>(0x7F800000)", "infinite"},
  });
}

TEST(Constants, Composites) {
  expectTrue({
      "vec4(vec2(1, 2), 3, 4).wzx == vec3(4, 3, 1)",
      "vec3(7)[2] == 7",
      "array(1, 2.5)[0] / 2 == 0.5",
      "S(1, vec2(2, 3)).b.y == 3",
      "array<S, 3>()[2].b == vec2()",
      "mat2x2(1, 2, 3, 4)[1] == vec2(3, 4)",
      "mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10) == vec3(41, 52, 63)",
      "vec3(1, 10, 100) * mat2x3(1, 2, 3, 4, 5, 6) == vec2(321, 654)",
      "(mat2x3(1, 2, 3, 4, 5, 6) * mat3x2(1, 0, 0, 1, 1, 1))[2] == vec3(5, 7, 9)",
      "(2 * mat2x2(1, 2, 3, 4) - mat2x2(1, 1, 1, 1))[1] == vec2(5, 7)",
  });
}

TEST(Constants, ShortCircuitsSpareValuesButNotTypes) {
  expectValues({
      {"false && 1 / 0 == i32(1e30 * 1e300)"},
      {"true && 1 / 0 == 0", "division by zero"},
      {"true || array<bool, 1 - 2>()[0]", "must be positive"},
      {"true || 1", "cannot apply '||'"},
  });
}

TEST(Constants, NumericFunctions) {
  expectTrue({
      "abs(vec2(-2, 3)) == vec2(2, 3)",
      "sign(vec3(-2.5, 0, 4)) == vec3(-1, 0, 1)",
      "min(1, 2u) + max(3, 4) == 5",
      "clamp(vec2(-1, 9), vec2(0), vec2(5)) == vec2(0, 5)",
      "round(vec3(0.5, 1.5, -2.5)) == vec3(0, 2, -2)",
      "vec4(floor(-1.5), ceil(-1.5), trunc(-1.5), fract(-1.25)) == vec4(-2, -1, -1, 0.75)",
      "vec4(sqrt(9), inverseSqrt(4), exp2(3), log2(8)) == vec4(3, 0.5, 8, 3)",
      "pow(2, 10) == 1024",
      "abs(vec3(sin(0.5), cos(0.5), tan(0.5)) - vec3(0.479426, 0.877583, 0.546302)) < vec3(1e-6)",
      "abs(vec3(asin(.5), acos(.5), atan(.5)) - vec3(0.523599, 1.047198, 0.463648)) < vec3(1e-6)",
      "abs(vec3(sinh(.5), cosh(.5), tanh(.5)) - vec3(0.521095, 1.127626, 0.462117)) < vec3(1e-6)",
      "abs(vec3(asinh(.5), acosh(2), atanh(.5)) - vec3(0.481212, 1.316958, 0.549306)) < vec3(1e-6)",
      "abs(vec2(exp(1), log(2)) - vec2(2.718282, 0.693147)) < vec2(1e-6)",
      "abs(vec2(radians(90), degrees(atan2(1, -1))) - vec2(1.570796, 135)) < vec2(1e-6)",
      "vec2(fma(2, 3, 4), mix(2, 4, 0.25)) == vec2(10, 2.5)",
      "vec2(step(1, 1), smoothstep(0, 4, 1)) == vec2(1, 0.15625)",
      "saturate(vec2(-1, 2)) == vec2(0, 1)",
      "ldexp(3, 4) == 48",
      "ldexp(1e100, 200i) > 1e160",
      "quantizeToF16(2049f) == 2048",
      "frexp(12).fract == 0.75 && frexp(12f).exp == 4",
      "modf(-2.5).fract == -0.5 && modf(vec2(2.5h)).whole.y == 2",
      "select(vec2(1, 2), vec2(3, 4), vec2(true, false)) == vec2(3, 2)",
      "any(vec2(false, true)) && !all(vec2(false, true))",
  });
  expectValues({
      {"sqrt(-1)", "not a number"},
      {"log(0)", "infinite"},
      {"pow(-1, 2)", "not a number"},
      {"exp(100f)", "too large for 'f32'"},
      {"quantizeToF16(1e5f)", "'f16' cannot hold"},
      {"normalize(vec2(0))", "division by zero"},
      {"dpdx(1.0)", "must be a const-expression"},
  });
}

TEST(Constants, GeometricFunctions) {
  expectTrue({
      "dot(vec2(1, 2), vec2(3, 4)) == 11",
      "cross(vec3(1, 2, 3), vec3(4, 5, 6)) == vec3(-3, 6, -3)",
      "length(vec2(3, 4)) == 5 && distance(vec2(1), vec2(4, 5)) == 5",
      "normalize(vec2(0, -2)) == vec2(0, -1)",
      "reflect(vec2(1, -1), vec2(0, 1)) == vec2(1)",
      "faceForward(vec2(1), vec2(1), vec2(1)) == vec2(-1)",
      "refract(vec2(0, -1), vec2(0, 1), 0.5) == vec2(0, -1)",
      "refract(vec2(1, 0), vec2(0, 1), 2) == vec2(0)",
      "determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)) == 18",
      "transpose(mat2x3(1, 2, 3, 4, 5, 6))[1] == vec2(2, 5)",
  });
}

TEST(Constants, BitsAndPacking) {
  expectTrue({
      "vec3(countLeadingZeros(8u), countOneBits(7u), countTrailingZeros(0u)) == vec3(28, 3, 32)",
      "firstLeadingBit(vec3(-1, -9, 8)) == vec3(-1, 3, 3)",
      "firstTrailingBit(vec2(0u, 8u)) == vec2(0xFFFFFFFF, 3)",
      "reverseBits(1i) == -2147483648",
      "extractBits(0xF0i, 4, 4) == -1 && extractBits(0xF0u, 4, 4) == 15",
      "extractBits(-5i, 0, 32) == -5 && extractBits(-5i, 32, 0) == 0",
      "insertBits(0xFFu, 0x12u, 4, 4) == 0x2F",
      "dot4I8Packed(0xFF02u, 0x0304u) == 5 && dot4U8Packed(0xFF02u, 0x0304u) == 773",
      "pack4x8snorm(vec4(-2, 0, 0.5, 1)) == 0x7F400081",
      "pack4x8unorm(vec4(-1, 0.5, 1, 2)) == 0xFFFF8000",
      "pack2x16snorm(vec2(-1, 1)) == 0x7FFF8001 && pack2x16unorm(vec2(0, 1)) == 0xFFFF0000",
      "pack2x16float(vec2(1, -2)) == 0xC0003C00",
      "unpack2x16float(0xC0003C00) == vec2(1, -2)",
      "pack4xI8(vec4(-1, 256, 2, 3)) == 0x030200FF",
      "pack4xI8Clamp(vec4(-999, 999, 0, 0)) == 0x7F80",
      "pack4xU8(vec4(257u)) == 0x01010101 && pack4xU8Clamp(vec4(257u)) == 0xFFFFFFFF",
      "unpack4x8snorm(0x7F0080) == vec4(-1, 0, 1, 0)",
      "unpack4x8unorm(0xFF00) == vec4(0, 1, 0, 0)",
      "unpack2x16snorm(0x7FFF8000) == vec2(-1, 1)",
      "unpack2x16unorm(0xFFFF) == vec2(1, 0)",
      "unpack4xI8(0x01FF) == vec4(-1, 1, 0, 0)",
      "unpack4xU8(0x01FF) == vec4(255, 1, 0, 0)",
  });
}

}  // namespace
}  // namespace skua::wgsl::test
