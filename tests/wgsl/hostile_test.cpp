// Programs that are written to exhaust time or memory. Each is compiled in a child process with
// 1 GiB of address space, and is either accepted or refused by the limit that it is meant to meet.
// Ordinary programs that fill the limit on the source are accepted in the same space.

#include <gmock/gmock.h>

#include <cstdio>

#include "small_stack.h"
#include "support/system.h"
#include "wgsl/limits.h"
#include "wgsl/syntax/names.h"

namespace skua::wgsl::test {
namespace {

constexpr const char* kTooComplex = "the shader is too complex";

[[noreturn]] void printErrorUnderCap(const std::string& source, const Options& options) {
  // A sanitizer reserves terabytes.
  if (!kIsSanitized && !skua::test::limitMemory(1 << 30)) std::abort();
  const std::string error = errorOnSmallStack(source, options);
  // Only the headline, since the quotation of the source could match by accident.
  std::fputs(error.empty() ? "accepted" : error.substr(0, error.find('\n')).c_str(), stderr);
  std::exit(0);
}

void expectRefused(const std::string& source, const char* error, const Options& options = {}) {
  EXPECT_EXIT(printErrorUnderCap(source, options), testing::ExitedWithCode(0),
              testing::HasSubstr(error));
}

void expectAccepted(const std::string& source, const Options& options = {}) {
  expectRefused(source, "accepted", options);
}

std::string copies(size_t count, std::string_view text) {
  std::string all;
  all.reserve(count * text.size());
  while (count-- > 0) all += text;
  return all;
}

std::string inMain(const std::string& body) {
  return "@compute @workgroup_size(1) fn main() { var x = 1;" + body + "}";
}

// With a barrier, which brings in uniformity analysis.
std::string analyzed(const std::string& body) { return inMain("workgroupBarrier();" + body); }

// S0 to S`depth`, each with two members of the one before.
std::string doublingStructs(uint32_t depth, const std::string& leaf) {
  return "alias S0 = " + leaf + ";" + repeat(depth, "struct S{0} {{ a: S{1}, b: S{1} }}");
}

// Calls a function with `body` through 2^depth different pointers.
std::string withEveryPointer(const std::string& body, uint32_t depth = 12) {
  return doublingStructs(depth, "u32") + format("var<workgroup> w: S{};", depth) +
         "fn f_0(p: ptr<workgroup, S0>) { var x = 1;" + body + "}" +
         repeat(depth, "fn f_{0}(p: ptr<workgroup, S{0}>) {{ f_{1}(&p.a); f_{1}(&p.b); }}") +
         inMain(format("f_{}(&w);", depth));
}

// Blank space must not buy more steps.
std::string padded(const std::string& source) { return source + std::string(11 << 20, ' '); }

TEST(HostileSource, TooManyBytes) {
  expectRefused(std::string(200 << 20, ' '), "the limit is 16777216");
}

TEST(HostileSource, TooManyTokensAfterALessThanSign) {
  expectRefused("const a = array(b < " + copies(8000000, "1,") + ");",
                "more than 4194304 tokens follow this '<'");
}

TEST(HostileSource, NothingButBrackets) {
  expectRefused("const a = " + copies(16000000, "("), "nest more than 256 deep");
}

// Patterns, numbered as by `repeat`, until the source is nearly at its limit.
std::string filling(FormatString<uint32_t, uint32_t> pattern) {
  std::string text;
  for (uint32_t i = 1; text.size() < kMaxSourceBytes - 4096; ++i)
    text += skua::format(pattern, i, i - 1);
  return text;
}

TEST(LargeSource, Weights) {
  const std::string row = repeat(2000, "-0.{0},");
  std::string source;
  for (int i = 0; source.size() + 2 * row.size() < kMaxSourceBytes; ++i) {
    source += format("const w{} = array<f32, 2000>({});", i, row);
  }
  expectAccepted(source + inMain("_ = w199[x];"));
}

TEST(LargeSource, OneDenseTable) {
  expectAccepted("const a = array<u32, 8000000>(" + copies(4000000, "0,1,") + ");" +
                 "const_assert a[7999999] == 1;");
}

TEST(LargeSource, Constants) {
  expectAccepted("const c0 = vec4f();" + filling("const c{0} = c{1} * 0.5 + 1;\n"));
}

TEST(LargeSource, Functions) {
  expectAccepted(
      "fn f_0(a: u32) {}" +
      filling("fn f_{0}(a: u32) {{ if a > 1 {{ f_{1}(a - 1); workgroupBarrier(); }} }}\n"));
}

TEST(LargeSource, Statements) {
  expectAccepted("fn f() { var x = 1; workgroupBarrier();" +
                 filling("if x > {0} {{ x += 2; }} else {{ x = x * 3; }}\n") + "}");
}

TEST(HostileSource, LongNamesAndNumbers) {
  const std::string digits(8 << 20, '1');
  expectRefused("const a" + digits + " = 1;", "the limit is 4096");
  expectRefused("const a = " + digits + ";", "the limit is 4096");
  expectAccepted("const a" + digits.substr(0, 4095) + " = 0." + digits.substr(0, 4094) + ";");
}

TEST(HostileSource, NestedComments) {
  expectAccepted(copies(3 << 20, "/*") + copies(3 << 20, "*/"));
}

TEST(HostileSource, NamesThatCollideInTheTable) {
  std::string source;
  for (uint32_t i = 0, found = 0; found < 60000; ++i) {
    const std::string name = format("n{}", i);
    uint32_t hash = NameTable::kEmptyHash;
    for (const char c : name) hash = NameTable::addToHash(hash, c);
    if ((hash ^ hash >> 15) % (1 << 17) >= 4096) continue;
    source += "const " + name + " = 1;";
    ++found;
  }
  expectRefused(source, kTooComplex);
}

TEST(HostileDiagnostics, ManyWarningsAfterManyLines) {
  for (const char blank : {'\n', ' '}) {
    expectAccepted("diagnostic(warning, derivative_uniformity); var<private> g: f32;" +
                   std::string(14 << 20, blank) +
                   repeat(9000,
                          "fn f_{0}() {{ let a = g; let b = a; let c = b; let d = c;"
                          "let e = d; let h = e; if h > 0 {{ _ = dpdx(h); }} }}"));
  }
}

TEST(HostileDiagnostics, AMisspellingAmongManyLongNames) {
  const std::string prefix(56, 'n');
  std::string source;
  for (int i = 0; i < 200000; ++i) source += format("const {}{} = 1;", prefix, i);
  expectRefused(source + "const a = " + prefix + "x;", "is not declared");
}

TEST(HostileDiagnostics, AMissingMemberAfterACommentThatResemblesIt) {
  expectRefused(
      inMain("_ = x/*" + std::string(15 << 20, 'a') + "*/." + std::string(4095, 'a') + "b;"),
      "has no member");
}

TEST(HostileTypes, TooLarge) {
  expectRefused(doublingStructs(60, "f32"), "the limit is 4294967295");
  expectRefused("override n = 1 << 30; var<workgroup> w: array<vec4f, n>;" + inMain("_ = &w;"),
                "the limit is 4294967295");
  expectRefused("const a = array<array<f32, 1 << 14>, 1 << 14>();", "the limit is 1048576");
}

TEST(HostileTypes, ManyLargeVariables) {
  expectRefused(inMain(repeat(50000, "var a{0}: array<f32, 200000>;")),
                "the variables of 'main' take 1600004 bytes");
  expectRefused(repeat(50000, "var<private> a{0}: array<f32, 200000>;") +
                    inMain(repeat(50000, "a{0}[x] = 1;")),
                "the private variables of 'main' take 1600000 bytes");
}

TEST(HostileTypes, LargeZeroValues) {
  expectAccepted(doublingStructs(18, "f32") + repeat(50000, "const c{0} = S18();") +
                 inMain(repeat(30000, "_ = array<f32, 262144 - {0}>()[x];")));
}

TEST(HostileTypes, ExponentialConstants) {
  const std::string constants = "const c0 = 1;" + repeat(18, "const c{0} = array(c{1}, c{1});");
  expectAccepted(constants + inMain(repeat(100000, "_ = c18[x];")));
  expectRefused(constants + "const c19 = array(c18, c18);" + inMain("_ = c19[x];"),
                "the limit is 1048576");
}

TEST(HostileTypes, ADeepAbstractValueUsedOften) {
  expectAccepted("const c0 = 1;" + repeat(64, "const c{0} = array(c{1});") +
                 inMain(repeat(140000, "{{ let a = c64; }}")));
}

TEST(HostileTypes, ManyArrayTypes) {
  expectAccepted(repeat(100000, "alias A{0} = array<f32, {0}>;"));
}

TEST(HostileTypes, LargeImmediateData) {
  const std::string users = repeat(50000, "@fragment fn e{0}() {{ _ = &i; }}");
  expectAccepted("var<immediate> i: array<f32, 1000000000>;" + inMain("_ = i[0];"),
                 {.lenient = true});
  expectRefused("struct S0 { a: f32 }" + repeat(60, "struct S{0} {{ a: S{1} }}") + "struct S {" +
                    repeat(16000, "m{0}: S60,") + "} var<immediate> i: S;" + users,
                kTooComplex);
}

TEST(HostileConstants, MatrixProducts) {
  const std::string product = "_ = m" + repeat(500, "*m") + ";";
  expectRefused("enable f16; const m = mat4x4h();" + inMain(copies(1000, product)), kTooComplex);
}

TEST(HostileAnalysis, EntryPointsThatShareACallGraph) {
  expectRefused(padded(repeat(40000, "fn f_{1}() {{ f_{0}(); }} @fragment fn e{0}() {{ f_0(); }}") +
                       "fn f_40000() {}"),
                kTooComplex);
}

TEST(HostileAnalysis, EntryPointsThatShareResources) {
  expectRefused(repeat(20000, "@group(0) @binding({0}) var s{0}: sampler;") + "fn f() {" +
                    repeat(20000, "_ = s{0};") + "}" +
                    repeat(20000, "@fragment fn e{0}() {{ f(); }}"),
                kTooComplex, {.lenient = true});
}

TEST(HostileAnalysis, EntryPointsThatShareInputs) {
  const std::string inputs = "struct S {" + repeat(16383, "@location({0}) m{0}: f32,") + "}";
  expectRefused(inputs + repeat(50000, "@fragment fn e{0}(s: S) {{}}"), kTooComplex);
  expectRefused(inputs + "@fragment fn e(" + repeat(255, "s{0}: S,") + ") {}", kTooComplex);
}

TEST(HostileAnalysis, TexturesPassedDownACallGraph) {
  expectRefused(repeat(3000, "@group(0) @binding({0}) var t{0}: texture_2d<f32>;") +
                    "fn f_0(s: sampler) {" +
                    repeat(3000, "_ = textureGather(0, t{0}, s, vec2f());") + "}" +
                    repeat(30000, "fn f_{0}(s: sampler) {{ f_{1}(s); }}"),
                kTooComplex);
}

TEST(HostileAnalysis, VariablesThatMayAlias) {
  expectRefused(repeat(30000, "var<private> g{0}: u32;") + "fn f(p: ptr<private, u32>) { _ = *p;" +
                    repeat(30000, "_ = g{0};") + "} fn all() {" +
                    repeat(30000, "f(&g{0}); f(&g{0});") + "}",
                kTooComplex);
}

TEST(HostileAnalysis, ManyVariablesAndManyWaysOutOfALoop) {
  expectRefused(padded(analyzed(repeat(50000, "var v{0} = 0;") + "loop {" +
                                repeat(50000, "v{0}++; if x > 0 {{ break; }}") + "}")),
                kTooComplex);
}

TEST(HostileAnalysis, ManyVariablesAndManyCases) {
  expectRefused(
      analyzed(repeat(100000, "var v{0} = 0;") + "switch x { default {" +
               repeat(100000, "v{0}++;") + "}" + repeat(16383, "case {0} {{ return; }}") + "}"),
      kTooComplex);
}

TEST(HostileAnalysis, ManyVariablesInDeepLoops) {
  expectRefused(analyzed(repeat(100000, "var v{0} = 0;") + repeat(127, "while x > 0 {{") +
                         repeat(100000, "v{0}++;") + repeat(127, "}}")),
                kTooComplex);
}

TEST(HostileAnalysis, TheLongestExpressions) {
  expectAccepted(analyzed(copies(1040, "x = x" + repeat(500, "+x") + ";")));
}

TEST(HostileEmission, ExponentiallyManyPointers) {
  expectAccepted(withEveryPointer("*p = 1;"));
  expectRefused(withEveryPointer("*p = 1;", 28), kTooComplex);
}

TEST(HostileEmission, LargeValuesFromExponentiallyManyPlaces) {
  expectAccepted(doublingStructs(12, "array<u32, 32>") + "var<private> g: S12; fn f_0(s: S0) {}" +
                 repeat(12, "fn f_{0}(s: S{0}) {{ f_{1}(s.a); f_{1}(s.b); }}") +
                 inMain("f_12(g);"));
}

TEST(HostileEmission, StatementsThatEmitNothing) {
  expectRefused(withEveryPointer(repeat(400000, "{{}}")), kTooComplex);
  expectRefused(withEveryPointer("return;" + repeat(100000, "let a{0} = 1;")), kTooComplex);
  expectRefused(withEveryPointer("var a: array<u32, 1>;" + repeat(100000, "_ = &a[0];")),
                kTooComplex);
  expectRefused(withEveryPointer("let q = &x;" + copies(1000, "_ = " + copies(127, "&*") + "q;")),
                kTooComplex);
  expectRefused(withEveryPointer(copies(300, "if false {}" + copies(500, " else if false {}"))),
                kTooComplex);
}

TEST(HostileEmission, StatementsThatEmitMuch) {
  for (const char* statement :
       {"x /= x;", "_ = mat4x4f(vec4f(1), vec4f(2), vec4f(3), vec4f(4))[x];",
        "while x > 0 { x = min(x, x * x); }"}) {
    expectRefused(withEveryPointer(copies(10000, statement)), kTooComplex);
  }
}

TEST(HostileEmission, CallsThatDoubleWhenADriverInlinesThem) {
  const auto doubling = [](uint32_t depth) {
    return "var<private> g: u32; fn f_0() { g++; }" +
           repeat(depth, "fn f_{0}() {{ f_{1}(); f_{1}(); }}") + inMain(format("f_{}();", depth));
  };
  expectAccepted(doubling(12));
  expectRefused(doubling(200), "needs more than 16777216 words with its calls inlined");
}

TEST(HostileEmission, StoresThatSkipPadding) {
  expectRefused(doublingStructs(15, "vec3f") + "alias T0 = S15;" +
                    repeat(48, "struct T{0} {{ a: T{1} }}") +
                    "@group(0) @binding(0) var<storage, read_write> b: T48;" +
                    inMain(repeat(1000, "b = T48();")),
                kTooComplex);
}

TEST(HostileEmission, LoadsThatGatherWords) {
  expectRefused(doublingStructs(16, "mat2x2f") + "@group(0) @binding(0) var<uniform> b: S16;" +
                    "var<private> a: S16;" + inMain(repeat(1000, "a = b;")),
                kTooComplex);
}

TEST(HostileEmission, ALoopWithManyTests) {
  std::string condition = "x < 1";
  for (int i = 0; i < 12; ++i) condition = format("({0} && {0})", condition);
  expectRefused(inMain("var y = 0; while " + condition + "{" + repeat(300000, "y++;") + "}"),
                kTooComplex);
}

// The multiples of a size that the standard library gives its hash tables.
TEST(HostileEmission, ConstantsThatCollideInTheTable) {
  expectAccepted(inMain("var y = 0u;" + repeat(50000, "y = {0} * 85229;") +
                        repeat(50000, "y = {0} * 85229;")));
}

TEST(HostileEmission, WhatSpirvCannotHold) {
  expectRefused(withEveryPointer("let a = array(x);" + repeat(1000, "let b{0} = a;")),
                "needs more than 524287 local variables");
  expectRefused("const a = array(" + repeat(65533, "{0},") + ");" + inMain("_ = a[x];"),
                "needs more than 65535 words in one instruction");
  expectRefused(repeat(65536, "var<private> g{0}: u32;") + inMain(repeat(65536, "g{0}++;")),
                "needs more than 65535 words in one instruction");
}

}  // namespace
}  // namespace skua::wgsl::test
