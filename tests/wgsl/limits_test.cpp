// Programs that are deep or long get a result or a diagnostic, on a small stack.

#include "wgsl/limits.h"

#include "expectations.h"
#include "small_stack.h"

namespace skua::wgsl::test {
namespace {

// A shader that takes `body` through every analysis.
std::string inShader(const std::string& body) {
  return "override o = 1; fn same(a: i32) -> i32 { return a; }"
         "@compute @workgroup_size(1) fn main() { var x = o; var v = vec2(o); var a = array(o);" +
         body + " if x > 0 { workgroupBarrier(); } }";
}

struct Nest {
  FormatString<uint32_t, uint32_t> open;
  const char* core;
  FormatString<uint32_t, uint32_t> close;

  std::string operator()(uint32_t depth) const {
    return repeat(depth, open) + core + repeat(depth, close);
  }
};

TEST(Limits, TheDeepestExpressionsFitInsideTheDeepestStatements) {
  const auto innermost = [](const std::string& expression) {
    const uint32_t depth = kMaxStatementNesting;
    return inShader(repeat(depth, "for (; x < 1; x++) {{") + "_ = " + expression + ";" +
                    repeat(depth, "}}"));
  };
  for (const Nest& nest :
       {Nest{"(", "x", ")"}, Nest{"- ", "o", ""}, Nest{"same(", "x", ")"}, Nest{"abs(", "x", ")"},
        Nest{"a[", "x", "]"}, Nest{"array<i32, 1 + ", "0", ">()[0]"}}) {
    const uint32_t levels = nest.core[0] == '0' ? 2 : 1;
    EXPECT_EQ(errorOnSmallStack(innermost(nest(kMaxExpressionNesting / levels))), "") << nest(1);
    expectContains(errorOnSmallStack(innermost(nest(10000))), "nest more than 256 deep", nest(1));
  }
  for (const Nest& chain : {Nest{"", "x", "+x"}, Nest{"", "x", "/x"}, Nest{"", "o", "*o"},
                            Nest{"", "v", ".yx"}, Nest{"", "x>0", "&&true"}}) {
    EXPECT_EQ(errorOnSmallStack(innermost(chain(kMaxExpressionHeight - 1))), "") << chain(1);
    expectContains(errorOnSmallStack(innermost(chain(10000))), "more than 512 operations deep",
                   chain(1));
  }
}

TEST(Limits, DeepStatementsAndTypes) {
  for (const Nest& nest : {Nest{"{{", "", "}}"}, Nest{"if x > 0 {{", "x++;", "}}"},
                           Nest{"switch x {{ default {{", "x++;", "}} }}"},
                           Nest{"loop {{ continuing {{", "", "break if true; }} }}"}}) {
    EXPECT_EQ(errorOnSmallStack(inShader(nest(kMaxStatementNesting / 2))), "") << nest(1);
    expectContains(errorOnSmallStack(inShader(nest(10000))), "statements nest more than 127 deep",
                   nest(1));
  }
  const Nest loops = {"for (; x < 1; x++) {{", "", "}}"};
  const Nest switches = {"switch x {{ default {{ if x > 0 {{", "", "}} }} }}"};
  for (const std::string& statement :
       {loops(kMaxStatementNesting), switches(kMaxStatementNesting / 2)}) {
    // With this limit, the control flow is made flat and then fits.
    const spirv::Options backEnd = {.maxNesting = kMaxStatementNesting + 1};
    EXPECT_EQ(errorOnSmallStack(inShader(statement), {}, backEnd), "");
  }
  const Nest chain = {"", "if x == 0 {}", " else if x == {0} {{ x++; }}"};
  EXPECT_EQ(errorOnSmallStack(inShader(chain(kMaxElseIfClauses))), "");
  expectContains(errorOnSmallStack(inShader(chain(10000))), "use a 'switch'");
  const Nest arrays = {"array<", "f32", ", 1>"};
  EXPECT_EQ(errorOnSmallStack("var<private> a: " + arrays(kMaxTypeNesting) + ";"), "");
  expectContains(errorOnSmallStack("var<private> a: " + arrays(10000) + ";"), "nest more than");
  expectContains(errorOnSmallStack("alias S0 = f32;" + repeat(10000, "struct S{0} {{ a: S{1} }}")),
                 "types nest more than 64");
}

// Loading it is taken apart as deeply as it nests, and so is storing it.
TEST(Limits, TheDeepestTypeFitsInsideTheDeepestCode) {
  const Nest loops = {"for (; x < 1; x++) {{", "", "}}"};
  const std::string declarations =
      "alias T0 = mat3x2f; alias U0 = vec3f;" +
      repeat(31, "struct T{0} {{ a: array<T{1}, 1> }} struct U{0} {{ a: array<U{1}, 1> }}") +
      "@group(0) @binding(0) var<uniform> t: T31; @group(0) @binding(1) var<storage, read_write> "
      "u: U31;"
      "fn take(t: T31) -> i32 { return 1; }";
  const std::string body = "u = U31(); x = take(t)" + repeat(kMaxExpressionHeight - 1, "+x") + ";";
  EXPECT_EQ(
      errorOnSmallStack(declarations + inShader(repeat(kMaxStatementNesting, loops.open) + body +
                                                repeat(kMaxStatementNesting, loops.close))),
      "");
}

TEST(Limits, Sizes) {
  expectModules({
      {"@group(0) @binding(0) var<storage> a: array<vec4f, 200000000>; fn f() { _ = a; }"},
      {"@group(0) @binding(0) var<storage> a: array<f32, 1000000>; fn f() { let b = a; }",
       "the limit is 1048576"},
      {"alias A = array<array<f32, 65536>, 65536>;", "the limit is 4294967295"},
      {"var<private> a: array<f32, 1000000>;", "the limit is 1048576"},
      {"const a = array<f32, 1000000>();", "the limit is 1048576"},
  });
  expectContains(errorIn("const c0 = 1;" + repeat(60, "const c{0} = array(c{1}, c{1});")),
                 "the limit is 67108864");
  expectContains(errorIn("fn f(" + repeat(256, "p{0}: f32,") + ") {}"), "at most 255 parameters");
  expectContains(errorIn("struct S {" + repeat(16384, "m{0}: f32,") + "}"),
                 "at most 16383 members");
  expectContains(errorIn(inShader("switch x { default {}" + repeat(16384, "case {0} {{}}") + "}")),
                 "at most 16383 case");
  EXPECT_EQ(errorIn(std::string(kMaxSourceBytes, ' ')), "");
  expectContains(errorIn(std::string(kMaxSourceBytes + 1, ' ')), "the limit is 16777216");
}

TEST(Limits, AConstantMayBeLargerThanAValueUntilItIsNeededAtRunTime) {
  const std::string layers = "const layer = array(" + repeat(2000, "{0}f,") +
                             "); const layers = array(" + repeat(200, "layer,") + ");";
  EXPECT_EQ(errorInPipeline(layers + inShader("_ = layers[199][x];")), "");
  expectContains(errorInPipeline(layers + inShader("_ = layers[x][0];")),
                 "takes 1600000 bytes; the limit is 1048576");
}

// The lexer hands a long statement over in pieces, and a piece may end at any of these tokens.
TEST(Limits, TemplateListsAreFoundFarIntoAStatement) {
  for (uint32_t shift = 0; shift < 24; ++shift) {
    EXPECT_EQ(errorIn("const a = 1; const all = array(" + repeat(shift, "- ") + "1," +
                      repeat(600, "vec2<i32>(i32(a < 2), i32(a > 2)).x,") + ");"),
              "");
  }
}

// None of these may recurse along the chain, or run out of the budget of steps.
TEST(Limits, LongChainsAreAccepted) {
  constexpr uint32_t kLength = 20000;
  const std::string entry = "@compute @workgroup_size(1) fn main() {";
  for (const std::string& source : {
           repeat(kLength, "const c{1} = c{0} + 1;") +
               "const c20000 = 0; const_assert c0 == 20000;",
           repeat(kLength, "alias A{1} = A{0};") + "alias A20000 = f32;",
           repeat(kLength, "override o{1} = o{0};") + "override o20000 = 1;" + entry + "_ = o0; }",
           repeat(kLength, "fn f{1}(p: ptr<private, u32>) {{ f{0}(p); }}") +
               "fn f20000(p: ptr<private, u32>) { *p = 1; workgroupBarrier(); } var<private> g: "
               "u32;" +
               entry + "f0(&g); }",
           inShader("let p0 = &x;" +
                    repeat(kLength, "let p{0} = p{1}; if x > 0 {{ *p{0} += 1; }}")),
           "const big = array(" + repeat(kLength, "{0},") + ");" +
               inShader(repeat(kLength, "x += big[x];")),
       }) {
    EXPECT_EQ(errorOnSmallStack(source), "");
  }
}

TEST(Limits, AliasingIsFoundAmongManyVariables) {
  const std::string functions =
      repeat(200, "var<private> g{0}: u32; fn f{0}(p: ptr<private, u32>) {{ *p = g{0}; }}");
  const std::string calls = repeat(199, "f{0}(&g200); f200(&g{0});");
  EXPECT_EQ(errorIn(functions + "fn all() {" + calls + "}"), "");
  expectContains(errorIn(functions + "fn all() {" + calls + "f150(&g150); }"),
                 "also reads 'g150' by name");
}

}  // namespace
}  // namespace skua::wgsl::test
