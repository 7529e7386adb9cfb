// Programs that are deep, long or damaged get a result or a diagnostic, on a small stack.

#include "wgsl/limits.h"

#include <pthread.h>

#include <random>

#include "base/format.h"
#include "expectations.h"
#include "wgsl/spirv/spirv.h"

namespace skua::wgsl::test {
namespace {

// Sanitizers make every frame several times larger, and so does a build without optimisation.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr size_t kStackSize = size_t{4} << 20;
#elif !defined(__OPTIMIZE__)
constexpr size_t kStackSize = size_t{1} << 20;
#else
constexpr size_t kStackSize = size_t{256} << 10;
#endif

// Compiles, specialises and emits `text`, and replaces it by the first error, if there is one.
void* replaceByError(void* argument) {
  std::string& text = *static_cast<std::string*>(argument);
  const auto module = compile(text);
  text = module->valid() ? "" : module->diagnostics.back().text;
  for (const EntryPoint& entry : module->entryPoints) {
    const Shader shader = specialize(*module, entry);
    text += shader.error.empty() ? spirv::emit(shader).error : shader.error;
  }
  return nullptr;
}

std::string errorOnSmallStack(std::string text) {
  pthread_attr_t attributes;
  pthread_t thread = {};
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  EXPECT_EQ(pthread_create(&thread, &attributes, replaceByError, &text), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return text;
}

// `count` copies of a pattern in which {0} is the copy's number, from 1, and {1} the one before.
std::string repeat(uint32_t count, FormatString<uint32_t, uint32_t> pattern) {
  std::string text;
  for (uint32_t i = 1; i <= count; ++i) text += skua::format(pattern, i, i - 1);
  return text;
}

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
  for (const Nest& chain : {Nest{"", "x", "+x"}, Nest{"", "o", "*o"}, Nest{"", "v", ".yx"},
                            Nest{"", "x>0", "&&true"}}) {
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
  const Nest chain = {"", "if x == 0 {}", " else if x == {0} {{ x++; }}"};
  EXPECT_EQ(errorOnSmallStack(inShader(chain(kMaxElseIfClauses))), "");
  expectContains(errorOnSmallStack(inShader(chain(10000))), "use a 'switch'");
  const Nest arrays = {"array<", "f32", ", 1>"};
  EXPECT_EQ(errorOnSmallStack("var<private> a: " + arrays(kMaxTypeNesting) + ";"), "");
  expectContains(errorOnSmallStack("var<private> a: " + arrays(10000) + ";"), "nest more than");
  expectContains(errorOnSmallStack("alias S0 = f32;" + repeat(10000, "struct S{0} {{ a: S{1} }}")),
                 "types nest more than 64");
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
                 "the limit is 1048576");
  expectContains(errorIn("fn f(" + repeat(256, "p{0}: f32,") + ") {}"), "at most 255 parameters");
  expectContains(errorIn("struct S {" + repeat(16384, "m{0}: f32,") + "}"),
                 "at most 16383 members");
  expectContains(errorIn(inShader("switch x { default {}" + repeat(16384, "case {0} {{}}") + "}")),
                 "at most 16383 case");
  expectContains(errorIn(std::string(kMaxSourceBytes + 1, ' ')), "the limit is 67108864");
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
           repeat(kLength, "fn f{1}(p: ptr<private, u32>) {{ f{0}(p); f{0}(p); }}") +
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

TEST(Limits, QuadraticWorkEndsInADiagnostic) {
  expectContains(errorIn(repeat(5000, "fn f{1}() {{ f{0}(); }} @fragment fn e{0}() {{ f0(); }}") +
                         "fn f5000() {}"),
                 "too complex");
}

// Damage that keeps most words whole gets past the parser often enough to try the checker too.
TEST(Robustness, DamagedProgramsGetADiagnostic) {
  const std::string original =
      "enable f16 ; struct S { @location( 0 ) a : vec4f , @builtin( position ) b : vec4f } "
      "override o : u32 = 2 ; const c = array ( 1 , 2.5 ) ; var<workgroup> w : "
      "array<atomic<u32>,o> ; "
      "@group(0) @binding(0) var t : texture_2d<f32> ; @group(0) @binding(1) var s : sampler ; "
      "fn g ( p : ptr<function,f32> , u : texture_2d<f32> ) -> f32 { * p += c [ o - 1 ] ; "
      "return textureSample ( u , s , vec2 ( * p ) ) . x ; } "
      "@fragment fn f ( i : S ) { var x = i . a . y ; let q = & x ; x = g ( q , t ) * frexp ( 3 ) "
      ". fract ; "
      "for ( var n = 0 ; n < 4 && true ; n ++ ) { switch n << 1 { case 1 { continue ; } default { "
      "_ = 1h ; } } } } "
      "@compute @workgroup_size( o ) fn k ( ) { atomicAdd ( & w [ 1 ] , bitcast<u32> ( 1f ) ) ; "
      "workgroupBarrier ( ) ; } ";
  ASSERT_EQ(errorOnSmallStack(original), "");
  std::mt19937 random(1);
  const auto wordIn = [&](const std::string& text) {
    const size_t start = text.rfind(' ', random() % (text.size() - 1)) + 1;
    return std::pair(start, text.find(' ', start) - start);
  };
  for (int round = 0; round < 20000; ++round) {
    const auto [from, fromLength] = wordIn(original);
    const auto [to, toLength] = wordIn(original);
    std::string text = original;
    text.replace(to, toLength, original, from, fromLength);
    if (round % 8 == 0) text.resize(random() % text.size());
    replaceByError(&text);
    ASSERT_TRUE(text.empty() || text.find(": error: ") != std::string::npos) << text;
  }
}

}  // namespace
}  // namespace skua::wgsl::test
