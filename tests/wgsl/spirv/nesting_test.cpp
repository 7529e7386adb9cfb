// Control flow that nests more deeply than lavapipe allows gives the right values there too, or
// an error that names the limit.

#include "../small_stack.h"
#include "shader_test.h"

namespace skua::test {
namespace {

using wgsl::test::repeat;

class DeepFlow : public ShaderTest {
 protected:
  // Runs `body` as a function of `x`, in one invocation for each x below `count`. Neighbours take
  // different paths, which a driver that runs them side by side must keep apart.
  Words forEachX(const std::string& body, uint32_t count, const std::string& declarations = "") {
    const Buffer out = createBuffer(count * sizeof(uint32_t));
    runCompute(sourceOf(body, count, declarations), {out});
    return read(out);
  }

  static std::string sourceOf(const std::string& body, uint32_t count,
                              const std::string& declarations) {
    return format(R"(
      @group(0) @binding(0) var<storage, read_write> out: array<u32>;
      {}
      fn f(x: u32) -> u32 {{ {} }}
      @compute @workgroup_size({}) fn main(@builtin(local_invocation_index) x: u32) {{
        out[x] = f(x);
      }})",
                  declarations, body, count);
  }

  // Each x from 1 to 100 gives x + 1000, and the others give 0.
  static Words oneToAHundred() {
    Words expected(102);
    for (uint32_t x = 1; x <= 100; ++x) expected[x] = x + 1000;
    return expected;
  }

  bool isLavapipe() const {
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    wgpuAdapterGetInfo(adapter, &info);
    const bool found =
        std::string_view(info.device.data, info.device.length).starts_with("llvmpipe");
    wgpuAdapterInfoFreeMembers(info);
    return found;
  }
};

TEST_F(DeepFlow, AChainOfElseIf) {
  EXPECT_EQ(forEachX("var r = 0u; if x > 999 {}" +
                         repeat(100, " else if x == {0} {{ r += {0} + 1000; }}") + "return r;",
                     102),
            oneToAHundred());
}

TEST_F(DeepFlow, NestedIfs) {
  EXPECT_EQ(forEachX("var r = 0u;" + repeat(101, "if x >= {0} {{ let v = {0}u + 1000; r = v;") +
                         "r = 0;" + repeat(101, "}}") + "return r;",
                     102),
            oneToAHundred());
}

TEST_F(DeepFlow, ARunOfReturns) {
  EXPECT_EQ(forEachX("let v0 = x;" +
                         repeat(100, "let v{0} = v{1} + 0; if x == {0} {{ return v{0} + 1000; }}") +
                         "return 0;",
                     102),
            oneToAHundred());
}

TEST_F(DeepFlow, ASwitchWhoseCasesReturn) {
  EXPECT_EQ(forEachX("switch x {" + repeat(100, "case {0} {{ return {0} + 1000; }}") +
                         "default {} } return 0;",
                     102),
            oneToAHundred());
}

TEST_F(DeepFlow, RunsOfBreaksAndContinues) {
  const std::string breaks = repeat(100, "r = {0} + 1000; if x == {0} {{ break; }}") + "r = 0;";
  const std::string continues =
      repeat(100, "r = {0} + 1000; if x == {0} {{ continue; }}") + "r = 0;";
  for (const std::string& statement :
       {"switch x { default {" + breaks + "} }", "loop {" + breaks + "break; }",
        "for (var n = 0u; n <= x / 64; n++) {" + continues + "}"}) {
    EXPECT_EQ(forEachX("var r = 0u;" + statement + "return r;", 102), oneToAHundred())
        << statement.substr(0, 30);
  }
}

TEST_F(DeepFlow, JumpsOfEveryKindInsideDeepBranches) {
  const std::string body = R"(
    var sum = 0u;
    var cells = array<u32, 4>();
    if x == 15 { return 7; }
    let cell = &cells[x % 4];
    for (var a = 0u; a < 4; a++) {
      if a == x % 3 { continue; }
      var b = 0u;
      loop {
        let step = b + 1;
        switch (x + a + b) % 5 {
          case 0, 1: { if x == 9 && a == 2 { return sum + 5000; } sum += 1; }
          case 2: { if b > 0 { break; } sum += 10; }
          case 3, default: { if x > 5 || a == 1 { continue; } sum += 100; }
        }
        if sum > 400 { break; }
        *cell += step;
        continuing { if step == 2 { sum += 3; } b = step; break if b > x % 4; }
      }
      if sum > 500 { break; }
    }
    return sum + *cell * 10000;)";
  const Words shallow = forEachX(body, 16);
  EXPECT_EQ(shallow[0], 30111U);
  EXPECT_EQ(
      forEachX(repeat(100, "if x < 16 + {0} {{") + body + repeat(100, "}}") + "return 0;", 16),
      shallow);
}

// Each loop indexes an array of its own length, which makes lavapipe unroll it.
TEST_F(DeepFlow, LoopsThatWouldNestOnceUnrolled) {
  const std::string loops = R"(
    for (var i = 0u; i < 32; i++) {
      if i == x + 99 { break; }
      a[i]++;
      for (var j = 0u; j < 32; j++) {
        if j == x + 28 { break; }
        b[j]++;
        r++;
      }
    })";
  const std::string body = "var a: array<u32, 32>; var b: array<u32, 32>; var r = 0u;" +
                           repeat(26, "if x != 10 + {0} {{ out[x]++;") + loops + repeat(26, "}}") +
                           "return r + 10000 * (a[31] + b[31]);";
  EXPECT_EQ(forEachX(body, 2), (Words{10000 + 32 * 28, 10000 + 32 * 29}));
}

// Lavapipe 22.3 stops loops after 65,535 iterations in all, of which unrolled ones are not counted.
TEST_F(DeepFlow, ShortLoopsAreStillUnrolled) {
  const std::string body = repeat(50, "if x == 10 + {0} {{ return 0; }}") + R"(
    var r = 0u;
    for (var i = 0u; i < 10000 + x; i++) {
      for (var j = 0u; j < 16; j++) { r += 1 + out[x]; }
    }
    return r;)";
  EXPECT_EQ(forEachX(body, 2), (Words{160000, 160016}));
}

// Lavapipe 22.3 gets this wrong if the loop ends at its back edge.
TEST_F(DeepFlow, BreakIfKeepsWhatItsBlockStored) {
  const std::string body = R"(
    var v: array<u32, 17>;
    v[0] = x;
    var w = v;
    var i = 0u;
    loop {
      h = h * 7 + w[0] + w[1] * 5;
      continuing { w[0] = x + 13; h = h * 7 + v[0]; i++; break if i > x % 3; }
    }
    return h;)";
  for (const uint32_t returns : {0, 50}) {
    EXPECT_EQ(forEachX(repeat(returns, "if x == 10 + {0} {{ return 0; }}") + body, 8,
                       "var<private> h: u32;"),
              (Words{0, 491, 43766, 24, 1691, 102590, 48, 2891}));
  }
}

TEST_F(DeepFlow, WhatStaysTooDeepIsRefusedOnLavapipeAlone) {
  const std::string calls =
      "fn g0(x: u32) -> u32 { return 0; }" +
      repeat(100, "fn g{0}(x: u32) -> u32 {{ if x < {0} {{ return g{1}(x); }} return {0}; }}");
  if (isLavapipe()) {
    EXPECT_ERROR(WGPUErrorFilter_Internal, "this driver's limit is 79 levels",
                 computePipeline(sourceOf("return g100(x);", 4, calls)));
  } else {
    EXPECT_EQ(forEachX("return g100(x);", 4, calls), (Words{0, 1, 2, 3}));
  }
}

}  // namespace
}  // namespace skua::test
