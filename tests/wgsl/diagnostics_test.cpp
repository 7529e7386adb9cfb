// What diagnostics say and where they point. They stay few and short, whatever the source.

#include <vector>

#include "expectations.h"
#include "small_stack.h"
#include "wgsl/limits.h"

namespace skua::wgsl::test {
namespace {

TEST(Diagnostics, ShowTheLineWithACaretAndANote) {
  const auto module =
      compile("fn f(scale: f32, count: i32) {\n  let r = scale + count;\n}", {.name = "blur.wgsl"});
  ASSERT_EQ(module->diagnostics.size(), 1U);
  EXPECT_FALSE(module->valid());
  EXPECT_EQ(module->diagnostics[0].text,
            "blur.wgsl:2:17: error: cannot add 'f32' and 'i32'\n"
            "    2 |   let r = scale + count;\n"
            "      |                 ^\n"
            "  note: convert one side: f32(count)\n");
}

TEST(Diagnostics, PlacesCountBytesAndEveryKindOfLineBreak) {
  const auto module = compile("\r\n\u2028\rconst é = nöpe;");
  const Diagnostic& error = module->diagnostics.at(0);
  EXPECT_EQ(std::vector({error.line, error.column, error.offset, error.length}),
            std::vector({4U, 12U, 17U, 5U}));
  expectContains(error.text, "4:11: error");
  expectContains(error.text, "|           ^~~~\n");
}

TEST(Diagnostics, AreTheSameWithWindowsLineEnds) {
  const std::string error = errorIn("// a\nconst a = b;\n");
  EXPECT_NE(error, "");
  EXPECT_EQ(errorIn("// a\r\nconst a = b;\r\n"), error);
}

TEST(Diagnostics, ShowOnlyPartOfALongLine) {
  const std::string padding(10000, ' ');
  const std::string error = errorIn(padding + "const a = b;" + padding);
  expectContains(error, "const a = b;");
  EXPECT_LT(error.size(), 500U);
}

TEST(Diagnostics, FiltersSetTheSeverityOfTheNearestRange) {
  const auto module = compile(R"(diagnostic(warning, derivative_uniformity);
    @fragment fn a(@location(0) x: f32) { if x > 0 { _ = dpdx(x); } }
    @diagnostic(info, derivative_uniformity) @fragment fn b(@location(0) x: f32) { if x > 0 { _ = dpdx(x); } }
    @fragment fn c(@location(0) x: f32) { if x > 0 @diagnostic(off, derivative_uniformity) { _ = dpdx(x); } })");
  ASSERT_TRUE(module->valid());
  ASSERT_EQ(module->diagnostics.size(), 2U);
  EXPECT_EQ(module->diagnostics[0].severity, Severity::Warning);
  EXPECT_EQ(module->diagnostics[1].severity, Severity::Info);
  EXPECT_EQ(module->diagnostics[1].line, 3U);
  expectContains(module->diagnostics[0].message, "the input 'x' may differ between invocations");
}

TEST(Diagnostics, AnUnknownRuleIsAWarning) {
  const auto module = compile("diagnostic(off, derivative_uniform);");
  EXPECT_TRUE(module->valid());
  expectContains(module->diagnostics.at(0).text,
                 "warning: 'derivative_uniform' is not a diagnostic rule");
}

TEST(Diagnostics, WarningsStopAtTheLimit) {
  const std::string source = repeat(40, "diagnostic(off, rule{0});");
  EXPECT_EQ(compile(source)->diagnostics.size(), kMaxWarnings);
  const auto excused = compile(source + "const a = 1 | 2 % 3;", {.lenient = true});
  ASSERT_EQ(excused->diagnostics.size(), kMaxWarnings);
  expectContains(excused->diagnostics.back().message, "browsers reject it");
}

TEST(Diagnostics, PlacesAreRightFarIntoTheSource) {
  // With these lengths, line breaks and characters straddle every multiple of a power of two.
  for (const char* line : {" \r\n", "\u2028", "/*\u00e9*/\n"}) {
    std::string source;
    for (int i = 0; i < 10000; ++i) source += line;
    const auto module = compile(source + repeat(2000, "/*\u00e9*/ ") + "?");
    EXPECT_EQ(module->diagnostics.at(0).column, 14001U);
    expectContains(module->diagnostics.at(0).text, "shader:10001:12001: error");
  }
}

TEST(Diagnostics, ACommentDoesNotDrawTheCaret) {
  expectContains(errorIn("const a = 1f /* + */ + 1i;"), "shader:1:22: error");
  expectContains(errorIn("const a = vec2() /* q */ .q;"), "shader:1:27: error");
}

TEST(Diagnostics, QuotedSourceIsOneShortLine) {
  expectBodies("", {
                       {"_ = bitcast<u32>(vec2(1.0,\n2.0));",
                        "'bitcast<u32>(vec2(1.0, 2.0))' needs the extension"},
                       {"vec2<\nf32>();", "the result of 'vec2< f32>' must be used"},
                       {"_ = 1f + (/*\x1b*/1i);", "convert one side: f32((/* */1i))"},
                   });
  EXPECT_LT(errorIn("fn f() { vec2<" + std::string(100000, ' ') + "f32>(); }").size(), 1000U);
}

}  // namespace
}  // namespace skua::wgsl::test
