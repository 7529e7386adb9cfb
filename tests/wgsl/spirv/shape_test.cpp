// The shape of the emitted code, without a GPU: what is copied, and how deeply it nests.

#include <gmock/gmock.h>

#include "../small_stack.h"
#include "emitted.h"

namespace skua::test {
namespace {

using testing::HasSubstr;
using wgsl::test::repeat;

constexpr char kDeclarations[] = R"(
  alias Big = array<u32, 100>;
  struct Holder { n: u32, big: Big }
  @group(0) @binding(0) var<storage, read_write> data: Holder;
  @group(0) @binding(1) var<storage> input: array<Holder>;
  @group(0) @binding(2) var<uniform> fixed: Holder;
  const kTable = Big();
  var<private> mine: Big;
  var<private> other: Big;
  var<workgroup> ours: Big;
  fn at(a: Big, i: u32) -> u32 { return a[i]; }
  fn through(h: Holder, i: u32) -> u32 { let a = h.big; return at(a, i); }
  fn table() -> Big { return kTable; }
  fn writeMine() { mine[0] = 1; }
  fn wait() { workgroupBarrier(); }
)";

std::string shaderWith(const std::string& body, const std::string& declarations = "") {
  return kDeclarations + declarations +
         "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {" + body +
         "}";
}

// The variables of functions that can hold a Big.
size_t bigLocals(const std::string& body, const std::string& declarations = "") {
  return occurrences(emitValid(shaderWith(body, declarations)),
                     "OpVariable %_ptr_Function__arr_uint_uint_100");
}

TEST(Unrolling, OnlyAShortLoopWithAConstantCountIsMarked) {
  const auto marked = [](const std::string& body, const wgsl::spirv::Options& options = {}) {
    return occurrences(emitValid(shaderWith(body), options), " Unroll");
  };
  const std::string inner = "for (var n = 0; n < 64; n += 2) { data.big[n] += i; }";
  EXPECT_EQ(marked(inner), 1U);
  EXPECT_EQ(marked(inner, {.leaveLoopsUnmarked = true}), 0U);
  EXPECT_EQ(marked("for (var s = 128u; s > 0; s >>= 1) { data.n += s; }"), 1U);
  EXPECT_EQ(marked("for (var m = 0; m < 2; m++) {" + inner + "}"), 2U);
  EXPECT_EQ(marked("for (var m = 0; m < 32; m++) {" + inner + "}"), 1U);
  EXPECT_EQ(marked("for (var n = 0; n < 100000; n++) { data.n++; }"), 0U);
  EXPECT_EQ(marked("for (var n = 0u; n < i; n++) { data.n++; }"), 0U);
  EXPECT_EQ(marked("for (var n = 0u; n < 4; n++) { if n == i { break; } }"), 0U);
  EXPECT_EQ(marked("for (var n = 0u; n < 4; n++) { writeMine(); }"), 0U);
}

TEST(Copies, NoneIsMadeOfWhatCannotChangeWhileItIsUsed) {
  for (const char* body : {
           "data.n = kTable[i] + at(kTable, i) + table()[i];",
           "let t = kTable; for (var n = 0u; n < i; n++) { data.n += t[n]; }",
           "var t = kTable; let p = &t; data.n = p[i];",
           "const t = array(kTable, kTable); data.n = at(t[i], i);",
           "let a = fixed.big; let b = input[i].big; wait(); data.n = a[i] + at(b, i);",
           "data.n = through(fixed, i) + through(input[i], i);",
           "let a = data.big; data.n = a[i];",
           "let a = mine; other[i] = 1; wait(); data.n = a[i]; writeMine();",
           "wait(); let a = ours; data.n = a[i]; wait();",
           "for (var n = 0u; n < i; n++) { let a = mine; data.n += a[n]; mine[n] = 1; }",
       }) {
    EXPECT_EQ(bigLocals(body), 0U) << body;
  }
  EXPECT_EQ(bigLocals("var v = Big(); v[i] = 1; let a = v; data.n = at(a, i) + at(v, 1);"), 1U);
}

TEST(Copies, OneServesEveryUseOfWhatMayChange) {
  const std::string uses = "let b = a; data.n = a[i] + b[i + 1] + at(a, i) + at(b, i);";
  for (const char* start : {"let a = mine; writeMine();", "let a = ours; wait();",
                            "let a = data.big; storageBarrier();", "var a = kTable; a[i] = 1;"}) {
    EXPECT_EQ(bigLocals(start + uses), 1U) << start;
  }
}

TEST(Copies, AllFunctionsShareOneTable) {
  const std::string text =
      emitValid(shaderWith(repeat(20, "data.n += read{0}(i);"),
                           repeat(20, "fn read{0}(i: u32) -> u32 {{ return kTable[i]; }}")));
  EXPECT_EQ(occurrences(text, "OpVariable %_ptr_Private"), 1U);
  EXPECT_EQ(occurrences(text, "OpVariable %_ptr_Function"), 0U);
}

TEST(Copies, AFunctionThatIsGivenManyValuesIsNotEmittedForEach) {
  const auto functions = [](uint32_t count) {
    return occurrences(emitValid(shaderWith(repeat(count, "data.n += at(g{0}, i);"),
                                            repeat(count, "var<private> g{0}: Big;"))),
                       "OpFunctionEnd");
  };
  EXPECT_EQ(functions(200), functions(100));
}

TEST(Copies, AreMadeWhereTheIndicesWouldBeTooManyParameters) {
  EXPECT_EQ(bigLocals("var v = array<Big, 2>(); v[i][i] = 1; all(" + repeat(255, "v[i],") + ");",
                      "fn all(" + repeat(255, "a{0}: Big,") + ") {}"),
            255U);
}

constexpr wgsl::spirv::Options kLimited = {.maxNesting = 79};

wgsl::spirv::Binary emitLimited(const std::string& source) {
  const auto module = wgsl::compile(source);
  if (!module->valid()) return {.error = module->diagnostics.back().text};
  return wgsl::spirv::emit(wgsl::specialize(*module, module->entryPoints[0]), kLimited);
}

TEST(Nesting, ALimitLeavesShallowShadersAlone) {
  const std::string source = shaderWith(
      repeat(100, "if i == {0} {{ data.n++; }} while i > data.n {{ if i > 1 {{ break; }} }}") +
      "if i > 1 {}" + repeat(20, "else if i == {0} {{ data.n++; }}"));
  EXPECT_EQ(emitValid(source, kLimited), emitValid(source));
}

TEST(Nesting, UnrollingIsForbiddenOnlyWhereItCouldPassTheLimit) {
  const auto forbidden = [](uint32_t depth, std::string_view jump) {
    std::string loops = "data.n++;";
    for (uint32_t level = 0; level < depth; ++level) {
      loops = format("for (var k = 0u; k < 32; k++) {{ if k == i {{ {}; }} {} }}", jump, loops);
    }
    return occurrences(emitValid(shaderWith(loops), kLimited), "DontUnroll");
  };
  EXPECT_EQ(forbidden(1, "break"), 0U);
  EXPECT_EQ(forbidden(3, "break"), 3U);
  EXPECT_EQ(forbidden(3, "return"), 3U);
  EXPECT_EQ(forbidden(3, "continue"), 0U);
}

TEST(Nesting, WithoutALimitNothingIsFlattened) {
  const std::string source = shaderWith(repeat(200, "if i == {0} {{ return; }} data.n++;"));
  EXPECT_EQ(occurrences(emitValid(source), "OpReturn\n"), 202U);
  EXPECT_EQ(occurrences(emitValid(source, kLimited), "OpReturn\n"), 2U);
}

TEST(Nesting, WhatCannotBeFlattenedIsAWarningNearTheLimitAndAnErrorPastIt) {
  const auto loops = [](uint32_t depth) {
    return shaderWith(repeat(depth, "while data.n < i {{") + "data.n++;" + repeat(depth, "}}"));
  };
  const auto operators = [](uint32_t depth) {
    return shaderWith("_ = " + repeat(depth, "i > {0} && (") + "i > 0" + repeat(depth, ")") + ";");
  };
  const auto calls = [](uint32_t depth) {
    return shaderWith(
        format("f_{}(i);", depth),
        "fn f_0(i: u32) {}" + repeat(depth, "fn f_{0}(i: u32) {{ if i > {0} {{ f_{1}(i); }} }}"));
  };
  for (const auto source : {+loops, +operators, +calls}) {
    const wgsl::spirv::Binary safe = emitLimited(source(67));
    EXPECT_EQ(safe.error + safe.warning, "");
    const wgsl::spirv::Binary near = emitLimited(source(79));
    EXPECT_FALSE(near.words.empty());
    EXPECT_THAT(near.warning, HasSubstr("nest 79 deep once calls are inlined"));
    const wgsl::spirv::Binary past = emitLimited(source(80));
    EXPECT_TRUE(past.words.empty());
    EXPECT_THAT(past.error, HasSubstr("this driver's limit is 79 levels"));
  }
}

TEST(UniformBuffers, AreReadWordByWordOnlyIfTheDeviceNeedsIt) {
  const auto loads = [](const std::string& member, bool hasStandardLayout) {
    const std::string source = "struct Data { large: mat4x4f, other: " + member + R"( }
      @group(0) @binding(0) var<uniform> data: Data;
      @compute @workgroup_size(1) fn main() { _ = data.large; })";
    return occurrences(emitValid(source, {.uniformBufferStandardLayout = hasStandardLayout}),
                       "OpLoad");
  };
  EXPECT_EQ(loads("mat2x2f", true), 1U);
  EXPECT_EQ(loads("mat2x2f", false), 16U);
  EXPECT_EQ(loads("mat2x4f", false), 1U);
}

}  // namespace
}  // namespace skua::test
