// A refusal gives its reason: the part that is at fault, the rule, and often the remedy.

#include "expectations.h"

namespace skua::wgsl::test {
namespace {

TEST(Reasons, ATypeNamesThePartThatIsAtFault) {
  expectCases(
      "struct Flag { x: f32, on: bool } struct Flags { all: array<Flag, 2> }"
      "struct Count { n: atomic<u32> } struct List { n: u32, items: array<f32> }"
      "@group(0) @binding(0) var<storage, read_write> list: List;",
      "",
      {
          {"@group(1) @binding(0) var<uniform> u: Flags;", "its member 'all[i].on' is 'bool'"},
          {"@group(1) @binding(0) var<storage> s: Count;", "its member 'n' is 'atomic<u32>'"},
          {"var<private> p: List;", "its member 'items' is 'array<f32>'"},
          {"fn f() { let copy = list; }", "its member 'items' is 'array<f32>'"},
          {"fn f() { list = list; }", "its member 'items' is 'array<f32>'"},
          {"struct Outer { inner: List }", "has no length but that of the buffer"},
          {"alias A = array<List, 2>;", "its member 'items'"},
          {"fn f(c: array<Count, 2>) {}", "its element '[i].n' is 'atomic<u32>'"},
          {"fn f() -> Count {}", "an atomic is never copied"},
          {"fn f() { _ = Count(); }", "an atomic is never copied"},
          {"struct S { t: texture_2d<f32> }", "a binding of its own"},
          {"struct S { p: ptr<private, f32> }", "a pointer is not data"},
          {"override n = 1; struct S { a: array<f32, n> }", "its length is an override"},
          {"struct S { @align(4) a: vec4f }", "that is the alignment of 'vec4<f32>'"},
          {"struct S { @size(4) a: vec4f }", "at least 16\nnote: that is the size of"},
      });
}

TEST(Reasons, AValueThatIsKnownTooLateNamesItsCause) {
  expectBodies("override o = 1; fn one() -> i32 { return 1; }",
               {
                   {"var i = 0; const c = 2 * i;", "'i' is a variable, so its value is known only"},
                   {"const c = 1 + o;", "'o' is an override, so its value is known only when"},
                   {"let n = 4; var a: array<f32, o + n>;", "'n' is a 'let' value"},
                   {"var a: array<f32, 1.5>;", "this is 'abstract-float'"},
                   {"const_assert one() == 1;", "'one' is called only at run time"},
                   {"switch 1 { case o {} default {} }", "'o' is an override"},
               });
}

TEST(Reasons, WhatCannotBeWrittenSaysWhy) {
  expectCases(
      "@group(0) @binding(0) var<uniform> u: f32; @group(0) @binding(1) var<storage> s: f32;", "",
      {
          {"fn f(x: f32) { x = 1; }", "'x', which is a parameter"},
          {"fn f() { let x = 1; x++; }", "'x', which is a 'let' value"},
          {"fn f() { let x = 1; _ = &x; }", "'x' is a 'let' value, and only a 'var'"},
          {"fn f() { u = 1; }", "never writes the uniform address space"},
          {"fn f() { s = 1; }", "storage is 'read' by default"},
          {"var<workgroup> w = 1;", "it starts at zero"},
      });
}

TEST(Reasons, AMismatchNamesTheParameterOrMember) {
  expectBodies(
      "struct S { a: f32, b: u32 } fn g(scale: f32, n: u32) {} fn h(p: ptr<function, f32>) {}"
      "var<private> global: f32;",
      {
          {"g(1);", "it takes (scale: f32, n: u32)"},
          {"g(1, 1i);", "for the parameter 'n' of 'g'"},
          {"var x = 1f; h(x);", "take the address of a 'var' with '&'"},
          {"g(&global, 1);", "read through the pointer with '*'"},
          {"h(&global);", "a pointer into the private address space cannot become"},
          {"g(vec2f(), 1);", "choose its components, as with '.x'"},
          {"_ = S(1);", "the first member without one is 'b'"},
          {"_ = S(1, 1.5);", "as 'S.b', this member must be 'u32'"},
          {"_ = S().other;", "its members are a, b"},
          {"if vec2f() == vec2f() {}", "use all(...) or any(...)"},
          {"return 1;", "write '-> i32' after its parameters"},
          {"let max = 1; _ = max(1, 2);", "this declaration hides any other meaning"},
      });
}

TEST(Reasons, AnOperatorOrFunctionSaysWhatWouldFit) {
  expectBodies(
      "@group(0) @binding(0) var t: texture_2d<u32>; @group(0) @binding(1) var s: sampler;"
      "@group(0) @binding(2) var out: texture_storage_2d<r32float, write>;",
      {
          {"_ = mat4x4f() * vec3f();", "the left has 4 columns, so the right needs as many rows"},
          {"_ = vec3f() + vec4f();", "two vectors must have one width"},
          {"_ = vec2f() < 1;", "both must be scalars, or vectors of one width"},
          {"_ = 1f & 2f;", "one integer or 'bool' type"},
          {"_ = 1u && true;", "both must be 'bool'"},
          {"_ = 1u + true;", "'bool' is not a number"},
          {"_ = array(1) == array(1);", "only scalars, vectors and matrices"},
          {"_ = -1u;", "a scalar or vector of signed integers or floats"},
          {"_ = textureSample(t, s, vec2f());", "integers cannot be filtered"},
          {"textureStore(t, vec2u(), vec4u());", "it needs a storage texture"},
          {"_ = textureLoad(out, vec2u());", "that type are textureDimensions, textureStore"},
          {"const c: u32 = -1;", "its range is 0 to 4294967295"},
          {"_ = 2147483648i;", "the largest is 2147483647"},
      });
}

TEST(Reasons, AStageSaysWhatItLacks) {
  expectModules({
      {"@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;"
       "@compute @workgroup_size(1) fn f() { _ = textureSample(t, s, vec2f()); }",
       "it needs derivatives, which only fragment shaders have; textureSampleLevel"},
      {"@fragment fn f() { storageBarrier(); }", "only compute shaders have workgroups"},
      {"@compute @workgroup_size(1) fn f() { discard; }", "only for fragment shaders"},
      {"@compute @workgroup_size(1) fn f(@builtin(position) p: vec4f) {}",
       "it is an output of a vertex shader, and an input of a fragment shader"},
      {"struct A { @location(0) x: f32 } struct B { a: A } @fragment fn f(b: B) {}",
       "cannot be in nested structures"},
      {"@fragment fn f(@location(0) x: f32) { if x > 0 { _ = dpdx(x); } }",
       "diagnostic(off, derivative_uniformity);"},
  });
  expectContains(errorIn("enable f16;", {.extensions = {}}), "with the feature 'shader-f16'");
}

TEST(Reasons, HabitsFromOtherLanguagesGetTheirWgslForm) {
  expectModules({
      {"var<private> x: float;", "WGSL calls it 'f32'"},
      {"const x = lerp(0.0, 1.0, 0.5);", "WGSL calls it 'mix'"},
      {"fn f() { f32 x = 1.0; }", "a variable is declared as in"},
      {"fn f() { if true return; }", "even a single statement needs braces"},
      {"fn f(a: f32) {} fn f(a: i32) {}", "functions cannot be overloaded"},
      {"struct S { a: f32; }", "commas separate the members"},
      {"[[group(0)]] var s: sampler;", "an attribute is written with '@'"},
      {"@stage(vertex) fn f() {}", "write @vertex, @fragment or @compute"},
      {"@group(0) var s: sampler;", "it has only @group"},
  });
}

}  // namespace
}  // namespace skua::wgsl::test
