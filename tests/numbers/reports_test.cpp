// Faults and prints that involve 64-bit numbers and texture atomics.

#include <cmath>

#include "needs.h"
#include "probes/probe_test.h"

namespace skua::test {
namespace {

class WideReports : public ProbeTest {
 protected:
  void SetUp() override { NEEDS_64_BITS(gpu->device); }

  // The one report that the body of `fn f(n: u32)` makes, for n from 0 to 3.
  static Report reportOf(const std::string& declarations, const std::string& body,
                         const std::vector<Binding>& bindings = {}) {
    const auto outcome =
        gpu->run(WGPUShaderStage_Compute, declarations, body + "\nreturn n;", bindings);
    EXPECT_EQ(outcome.reports.size(), 1U) << outcome.source;
    return outcome.reports.empty() ? Report{} : outcome.reports[0];
  }
};

using WidePrints = StageTest;
IN_EVERY_STAGE(WidePrints);

TEST_P(WidePrints, AreExact) {
  NEEDS_64_BITS(gpu->device);
  const auto outcome = run("enable skua_print;", R"(
    let big = ~u64(n);
    let low = vec2(i64(n) - 0x7FFFFFFFFFFFFFFF, -1);
    let x = f64(n) * 0.1 + 0x1p-50;
    let m = mat2x2(x, 1e300, -0.5, 1);
    if n == 1 { print(big, n, low, x, m); }
    return n;)");
  ASSERT_THAT(outcome.reports, testing::SizeIs(1));
  const double x = 0.1 + 0x1p-50;
  EXPECT_THAT(outcome.reports[0].message,
              HasSubstr("big = 18446744073709551614, n = 1, low = (-9223372036854775806, -1), "
                        "x = 0.1000000000000009, m = ((0.1000000000000009, 1e+300), (-0.5, 1))"));
  EXPECT_THAT(outcome.reports[0].values, ElementsAre(0x1p64, 1, -0x1p63, -1, x, x, 1e300, -0.5, 1));
}

TEST_F(WideReports, DivisionByZero) {
  // The low word of the divisor is always 0.
  const Report report = reportOf("", "_ = ~0lu / (u64(n) << 32);");
  EXPECT_EQ(report.fault, WGPUSkuaShaderFault_Division);
  EXPECT_EQ(report.count, 1U);
  EXPECT_THAT(report.message, HasSubstr("division by zero: 18446744073709551615 by 0"));
}

TEST_F(WideReports, AnIndexKeepsItsHighWord) {
  const Report report = reportOf("", "_ = data[i64(n / 3) << 32];");
  EXPECT_EQ(report.count, 1U);
  EXPECT_THAT(report.message, HasSubstr("the index 4294967296 is out of bounds for 'data'"));
}

TEST_F(WideReports, AnF64IsFiniteFarBeyondAnF32) {
  const Report report = reportOf("", "let x = f64(n / 3 * 9 + 1) * 1e307; _ = x * 17;");
  EXPECT_EQ(report.fault, WGPUSkuaShaderFault_Nan);
  EXPECT_EQ(report.count, 1U);
  EXPECT_THAT(report.message, HasSubstr("makes an infinity from finite values: 1e+308, 17"));
  EXPECT_THAT(report.values, ElementsAre(INFINITY, 1e308, 17));
}

TEST_F(WideReports, NansAndTheLargestOperands) {
  EXPECT_THAT(reportOf("", "_ = sqrt(2.25lf - f64(n));").message,
              HasSubstr("makes a NaN from finite values: -0.75"));
  const Report report = reportOf(
      "", "let v = vec4(f64(n / 3), 1, 2, 3); _ = fma(v * 1e200, vec4(1e200, 0, 0, 0), v);");
  EXPECT_THAT(report.values, testing::SizeIs(13));
  EXPECT_EQ(report.values.back(), 3);
}

TEST_F(WideReports, AConversionToF32Overflows) {
  const Report report = reportOf("", "let y = f64(n / 3) * 1e300; _ = f32(y);");
  EXPECT_THAT(report.message, HasSubstr("makes an infinity from finite values: 1e+300"));
}

TEST_F(WideReports, ARaceNamesItsElement) {
  const auto outcome = gpu->runKernel(R"(
    var<workgroup> sums: array<f64, 4>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) id: u32) {
      sums[min(id, 2)] = 1;
      out[0] = 0;
    })");
  ASSERT_THAT(outcome.reports, testing::SizeIs(1));
  EXPECT_THAT(outcome.reports[0].message, HasSubstr("a race on 'sums[2]'"));
}

TEST_F(WideReports, ATextureAtomicOutOfBounds) {
  const Texture texture = gpu->createTexture({3, 1, 1}, WGPUTextureFormat_R32Uint,
                                             Gpu::kCopyable | WGPUTextureUsage_StorageBinding);
  const Report report =
      reportOf("@group(0) @binding(1) var counts: texture_storage_2d<r32uint, atomic>;",
               "textureAtomicAdd(counts, vec2(n, 0), 5);", {Gpu::viewOf(texture)});
  EXPECT_THAT(report.message,
              HasSubstr("the texel (3, 0) is out of bounds for 'counts', whose size is (3, 1)"));
  EXPECT_EQ(as<uint32_t>(gpu->readTexture(texture)), (Words{5, 5, 5}));
}

}  // namespace
}  // namespace skua::test
