// The rules and the constants of f64, i64 and u64, and of the atomics that features add.
// tests/numbers runs them.

#include "expectations.h"

namespace skua::wgsl::test {
namespace {

const std::string kEnables =
    "enable skua_f64, skua_int64, skua_float32_atomic, skua_texture_atomic;";

void expectAssertions(std::initializer_list<const char*> conditions) {
  for (const std::string condition : conditions) {
    EXPECT_EQ(errorIn(kEnables + "const_assert all(" + condition + ");"), "");
    expectContains(errorIn(kEnables + "const_assert !all(" + condition + ");"), "is false",
                   condition);
  }
}

void expectConstants(std::initializer_list<Case> cases) {
  expectCases(kEnables + "const c =", ";", cases);
}

void expectDeclarations(std::initializer_list<Case> cases) { expectCases(kEnables, "", cases); }

TEST(WideNumbers, Literals) {
  expectAssertions({
      "18446744073709551615lu == 0xFFFFFFFFFFFFFFFFlu",
      "9223372036854775807li + 1 == -9223372036854775807 - 1",
      "vec4(1lf, 3e1lf, .5lf, 0x1.8p1lf) == vec4(1, 30, 0.5, 3)",
      "0.1lf != f64(0.1f) && 0.1lf == 0.1",
      "bitcast<u64>(0x1p-1074lf) == 1",
  });
  expectConstants({
      {"18446744073709551616lu", "the largest is 18446744073709551615"},
      {"9223372036854775808li", "too large for 'i64'"},
      {"1e309lf", "too large for 'f64'"},
      {"0x1.8p-1074lf", "cannot hold 0x1.8p-1074lf exactly"},
      {"1l", "is not a number"},
      {"1lh", "is not a number"},
      {"1.5li", "is not a number"},
      {"0x1lf", "is not a number"},
      {"01lu", "leading zero"},
  });
}

TEST(WideNumbers, AU64HasItsWholeRange) {
  expectAssertions({
      "0lu - 1 > 1",
      "~0lu / 3 == 0x5555555555555555",
      "~0lu % 10 == 5 && 7lu / ~0lu == 0",
      "~0lu >> 63 == 1 && -1li >> 63 == -1",
      "1lu << 63 == 0x8000000000000000lu",
      "0x100000001lu * 0xFFFFFFFF00000001lu == 1",
      "max(~0lu, 1) == abs(~0lu) && clamp(~0lu, 1, 5) == 5",
      "firstLeadingBit(~0lu) == 63 && countLeadingZeros(1lu) == 63",
      "countTrailingZeros(0lu) == 64",
      "firstLeadingBit(-1li) == -1 && firstTrailingBit(0lu) == ~0lu",
      "extractBits(~0lu, 0, 64) == ~0lu && extractBits(1li << 62, 62, 1) == -1",
      "insertBits(0lu, ~0lu, 60, 4) == 0xF000000000000000lu && insertBits(1lu, 0, 64, 0) == 1",
      "reverseBits(1lu) == 1lu << 63 && countOneBits(-1li) == 64",
  });
  expectConstants({
      {"1lu / 0", "division by zero"},
      {"(-9223372036854775807li - 1) / -1", "'i64' cannot hold"},
      {"1li << 63", "cannot hold 1 << 63"},
      {"~0lu << 1", "cannot hold 18446744073709551615 << 1"},
      {"1lu >> 64", "'u64' has 64 bits"},
      {"1lu << 1lu", "the right 'u32'"},
      {"-1lu", "cannot apply '-'"},
      {"extractBits(1lu, 1, 64)", "do not fit in 64"},
      {"clamp(1lu, ~0lu, 1)", "low bound 18446744073709551615 is above"},
      {"vec2(1, 2)[~0lu]", "the index 18446744073709551615 is out of bounds"},
      {"vec2(1, 2)[-1li]", "is negative"},
  });
}

TEST(WideNumbers, Conversions) {
  expectAssertions({
      "u64(-1i) == ~0lu && i64(0xFFFFFFFFu) == 4294967295 && i32(0x180000000li) == -2147483648",
      "f64(~0lu) == 0x1p64 && f32(~0lu) == 0x1p64",
      "f32(0x1000001000000001li) == 0x1.000002p60",
      "i64(1e30lf) == 9223372036854774784 && i64(1e30f) == 9223371487098961920",
      "u64(1e30) == 18446744073709549568lu && u64(-1lf) == 0",
      "i64(-1e30) == ~0x7FFFFFFFFFFFFFFFli",
      "i32(1e30lf) == 2147483647 && u32(1e30lf) == 4294967295",
      "bitcast<vec2u>(1lf) == vec2(0, 0x3FF00000)",
      "bitcast<f64>(0x4000000000000000) == 2",
      "bitcast<u64>(vec2(0xFFFFFFFF, 1)) == 0x1FFFFFFFF && bitcast<i64>(-0.0) < 0",
      "abs(sin(1lf) - 0.8414709848078965) < 1e-15",
      "frexp(0x1p1000lf).exp == 1001 && ldexp(1lf, 1000) == 0x1p1000",
  });
  expectConstants({
      {"u64(-1)", "its range is 0 to 18446744073709551615"},
      {"f32(1e39lf)", "'f32' cannot hold"},
      {"1e308lf * 10", "'f64' cannot hold"},
      {"1lf + 1f", "convert one side: f64(1f)"},
      {"1li + 1i", "cannot add 'i64' and 'i32'"},
      {"bitcast<u64>(1u)", "of the same size"},
      {"bitcast<vec2u>(1)", "of the same size"},
      {"bitcast<f64>(0x7FF0000000000000lu)", "infinite"},
  });
}

TEST(WideNumbers, WhereTheyCannotBe) {
  expectBodies(kEnables +
                   "override angle: f64; var<private> x: f64; var<private> n: u64; var<private> a: "
                   "array<i32, "
                   "2>;",
               {
                   {"x = sin(angle) * pow(2lf, 0.5) + sqrt(x) + degrees(x); n++; a[n] = 1;"},
                   {"x = sin(x);", "'sin' takes 'f64' only in a const- or override-expression"},
                   {"x = pow(2, x);", "'pow' takes 'f64' only"},
                   {"x = dpdx(x);", "cannot take (f64)"},
                   {"switch n { default {} }", "a selector must be 'i32' or 'u32', not 'u64'"},
                   {"switch 1 { case 1li, default {} }", "must be 'i32', not 'i64'"},
                   {"var b: array<i32, 2lu>;", "this is 'u64'"},
               });
  expectDeclarations({
      {"struct S { @location(0) x: f64 }", "cannot be 'f64'"},
      {"struct S { @size(8lu) x: f64 }", "of type 'i32' or 'u32'"},
      {"struct S { @align(16) x: vec3<u64> }", "must be at least 32"},
      {"@compute @workgroup_size(1li) fn f() {}", "of type 'i32' or 'u32'"},
      {"@group(0) @binding(0) var t: texture_2d<f64>;", "not 'f64'"},
      {"alias M = mat2x2<i64>;", "not 'i64'"},
      {"alias f64 = f32; alias u64 = vec2u; const c: f64 = 1f; fn textureAtomicAdd() {}"},
  });
}

TEST(WideNumbers, WhatNeeds32BitsSaysSoAndAConversionMendsIt) {
  const std::string enables = kEnables +
                              "enable wgpu_binding_array, subgroup_matrix, "
                              "subgroup_size_control;";
  // Each has the number between its two parts.
  const std::pair<const char*, const char*> places[] = {
      {"alias A = array<f32, ", ">;"},
      {"override n: u64; var<workgroup> a: array<f32, ", ">;"},
      {"alias B = buffer<", ">;"},
      {"alias B = binding_array<sampler, ", ">;"},
      {"alias M = subgroup_matrix_left<f32, 8, ", ">;"},
      {"struct S { @align(", ") x: f32 }"},
      {"struct S { @location(", ") x: f32 }"},
      {"@group(0) @binding(", ") var s: sampler;"},
      {"@id(", ") override o: f32;"},
      {"@compute @workgroup_size(", ") fn f() {}"},
      {"@compute @workgroup_size(4) @subgroup_size(", ") fn f() {}"},
      {"fn f() { switch ", " { default {} } }"},
  };
  for (const auto& [before, after] : places) {
    const bool hasOverride = std::string_view(before).starts_with("override");
    for (const std::string number : {hasOverride ? "n" : "4lu", "4li"}) {
      const std::string source = enables + before + number + after;
      expectContains(errorIn(source), "'i32' or 'u32'", source);
      expectContains(errorIn(source), "64 bits are not allowed here", source);
      EXPECT_EQ(errorIn(enables + before + "u32(" + number + ")" + after), "");
    }
  }
  expectBodies(
      enables + "alias M = subgroup_matrix_left<f32, 8, 8>; var<workgroup> a: array<f32, 64>;",
      {
          {"_ = subgroupMatrixLoad<M, row_major>(&a, 0lu, 8);", "offset and stride are i32|u32"},
          {"subgroupMatrixStore<row_major>(&a, 0, M(), 8li);", "offset and stride are i32|u32"},
      });
}

TEST(WideNumbers, NoMessageDeniesWhatTheyCanDo) {
  expectBodies(kEnables + "var<private> x: f64; var<private> n: i64;",
               {
                   {"n++; n = ~-n; x = -x; _ = vec2(1, 2)[n];"},
                   {"x++;", "needs an integer scalar, not 'f64'"},
                   {"_ = vec2(1, 2)[x];", "an index must be an integer scalar, not 'f64'"},
                   {"_ = ~x;", "a scalar or vector of integers"},
                   {"_ = -1lu;", "a scalar or vector of signed integers or floats"},
               });
  expectCases(
      "enable skua_int64_atomic_all_ops, atomic_vec2u_min_max;", "",
      {
          {"var<workgroup> a: atomic<u64>;"},
          {"var<workgroup> a: atomic<vec2u>;", "'atomic<vec2<u32>>' must be in var<storage"},
      });
}

TEST(MoreAtomics, Rules) {
  expectBodies(kEnables + R"(
    var<workgroup> total: atomic<f32>;
    @group(0) @binding(0) var counts: texture_storage_2d<r32uint, atomic>;
    @group(0) @binding(1) var plain: texture_storage_2d<r32uint, read_write>;
    fn take(t: texture_storage_2d<r32uint, read_write>) {})",
               {
                   {"textureStore(counts, vec2(0), textureLoad(counts, vec2(1)));"},
                   {"atomicMax(&total, 1);", "cannot take"},
                   {"atomicCompareExchangeWeak(&total, 1, 2);", "cannot take"},
                   {"textureAtomicAdd(plain, vec2(0), 1);", "the access mode 'atomic'"},
                   {"textureAtomicAdd(counts, vec2(0), 1i);", "value: u32"},
                   {"let old = textureAtomicAdd(counts, vec2(0), 1);", "does not return a value"},
                   {"take(counts);", "not 'texture_storage_2d<r32uint, atomic>'"},
               });
  expectDeclarations({
      {"alias A = atomic<f64>;", "not 'f64'"},
      {"alias T = texture_storage_2d<r32float, atomic>;", "'r32uint' or 'r32sint'"},
      {"alias T = texture_storage_2d<r32uint, atomic<u32>>;", "no template arguments"},
      {"@group(0) @binding(0) var<storage, atomic> a: u32;", "not an access mode"},
  });
}

TEST(WideNumbers, ADirectiveImpliesWhatItsFeatureDoes) {
  const auto adding = [](const std::string& extension) {
    const std::string source = "enable " + extension + R"(;
      @group(0) @binding(0) var<storage, read_write> a: atomic<u64>;
      fn f() { atomicMin(&a, 1lu); atomicAdd(&a, 1); })";
    return errorIn(source, Options{});
  };
  EXPECT_EQ(adding("skua_int64_atomic_all_ops"), "");
  expectContains(adding("skua_int64_atomic_min_max"), "'skua-shader-int64-atomic-all-ops'");
  expectContains(adding("skua_int64"), "'skua-shader-int64-atomic-min-max'");
}

}  // namespace
}  // namespace skua::wgsl::test
