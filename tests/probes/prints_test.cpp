// WGSL's print.

#include "base/format.h"
#include "probe_test.h"

namespace skua::test {
namespace {

constexpr char kEnable[] = "enable skua_print;";

using Prints = StageTest;
IN_EVERY_STAGE(Prints);

TEST_P(Prints, EachArgumentIsShownWithItsSource) {
  const auto outcome = run(kEnable, R"(
    if n == 2 {
      print(-7, data[n], i32(n) - 5, n > 1, vec2f(0.1, f32(n)), mat2x2f(1, 2, 3, f32(n)));  // here
    }
    return n;)");
  ASSERT_THAT(outcome.reports, testing::SizeIs(1));
  const Report& report = outcome.reports[0];
  EXPECT_EQ(report.type, WGPUSkuaShaderReportType_Print);
  EXPECT_EQ(report.line, lineOf(outcome.source));
  EXPECT_EQ(report.stage, GetParam());
  EXPECT_EQ(report.invocation, invocationOf(2));
  EXPECT_THAT(report.values, ElementsAre(-7, 12, -3, 1, 0.1F, 2, 1, 2, 3, 2));
  EXPECT_THAT(report.message,
              testing::StartsWith("shader:7:7: print: -7, data[n] = 12, i32(n) - 5 = -3, "
                                  "n > 1 = true, vec2f(0.1, f32(n)) = (0.1, 2), "
                                  "mat2x2f(1, 2, 3, f32(n)) = ((1, 2), (3, 2)) ["));
  EXPECT_THAT(outcome.results, ElementsAre(0, 1, 2, 3));
}

TEST_P(Prints, EveryCallIsReportedAndAnInvocationKeepsItsOrder) {
  const auto outcome = run(kEnable, "for (var i = 0u; i < n; i++) { print(i); }\nreturn n;");
  std::array<Numbers, 4> printed;
  for (const Report& report : outcome.reports) {
    printed.at(report.invocation[0]).push_back(report.values.at(0));
  }
  EXPECT_THAT(printed, ElementsAre(Numbers{}, Numbers{0}, Numbers{0, 1}, Numbers{0, 1, 2}));
}

TEST(Print, NeedsNoFaultsAndTellsHowManyWereDropped) {
  Probed gpu(WGPUSkuaShaderFault_None, 100);
  const std::string source = format(
      "{}@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{\n"
      "  print(id.x);\n  out[id.x + 10000] = 1;\n}}",
      kEnable);
  for (int round = 0; round < 2; ++round) {
    const std::vector<Report> reports = gpu.runKernel(source, 4).reports;
    ASSERT_EQ(reports.size(), 101U);
    for (const Report& report : std::span(reports).first(100)) {
      EXPECT_THAT(report.values, ElementsAre(report.invocation[0]));
    }
    EXPECT_EQ(reports.back().type, WGPUSkuaShaderReportType_Dropped);
    EXPECT_EQ(reports.back().count, 156U);
    EXPECT_EQ(gpu.takeLog().back(),
              "156 more prints were dropped, since a command buffer has room for 100");
  }
}

TEST(Print, AFloodLeavesRoomForFaults) {
  Probed gpu(WGPUSkuaShaderFault_Bounds, 1);
  const auto outcome = gpu.runKernel(
      format("{}@compute @workgroup_size(64) fn main() {{ print(1); out[64] = 1; }}", kEnable));
  ASSERT_THAT(outcome.reports, testing::SizeIs(3));
  EXPECT_EQ(outcome.reports[2].fault, WGPUSkuaShaderFault_Bounds);
  EXPECT_EQ(outcome.reports[2].count, 64U);
}

using BadPrints = GpuTest;

TEST_F(BadPrints, AreRefusedWithTheReason) {
  const auto compile = [&](std::string_view top, std::string_view call) {
    createShader(format("{} fn f() {{ {}; }}", top, call));
  };
  EXPECT_INVALID("add 'enable skua_print;'", compile("", "print(1)"));
  EXPECT_INVALID("chromium_print", compile("requires chromium_print;", ""));
  EXPECT_INVALID("it takes 1 to 7 scalars", compile(kEnable, "print()"));
  EXPECT_INVALID("it takes 1 to 7 scalars", compile(kEnable, "print(array(1, 2))"));
  EXPECT_INVALID("it takes 1 to 7 scalars", compile(kEnable, "print(1, 2, 3, 4, 5, 6, 7, 8)"));
  EXPECT_INVALID("33 components", compile(kEnable, "print(mat4x4f(), mat4x4f(), 1)"));
  EXPECT_INVALID("does not return a value", compile(kEnable, "let x = print(1)"));
  compile("fn print(x: i32) {}", "print(1)");
}

}  // namespace
}  // namespace skua::test
