// Which programs are accepted, and what is said about the others.

#include "expectations.h"

namespace skua::wgsl::test {
namespace {

TEST(Text, CommentsBlanksAndNames) {
  expectModules({
      {"/* a /* nested */ comment */ const a = 1; // to the end"},
      {"/* /* */", "never closed"},
      {"// ends here\u2028const a = b;", "'b' is not declared"},
      {"const\u200E\u0085Δέλτα = 1; const 朝焼け = Δέλτα; const _a = 2;"},
      {"const 😀 = 1;", "U+1F600"},
      {"const __a = 1;", "two underscores"},
      {"const _ = 1;", "expected a name"},
      {"const class = 1;", "'class' is a reserved word"},
      {"const loop = 1;", "the keyword 'loop'"},
      {"#define A 1", "no preprocessor"},
      {"// caf\xE9", "not valid UTF-8"},
      {"// \xED\xA0\x80", "not valid UTF-8"},
  });
  expectContains(errorIn({"// a\0b", 6}), "null character");
  expectContains(errorIn({"\xFF\xFE"
                          "f\0n\0",
                          6}),
                 "UTF-16");
  expectContains(errorIn({"f\0n\0 \0", 6}), "UTF-16");
  expectContains(errorIn("\xEF\xBB\xBF"
                         "const a = 1;"),
                 "byte-order mark");
}

TEST(Text, Literals) {
  expectBodies("", {
                       {"_ = 2147483647i; _ = 0xFFFFFFFFu; _ = 1e-999; _ = 01.5; _ = .5f; _ = "
                        "0x1.8p1f; _ = 0x.8;"},
                       {"_ = 2147483648i;", "too large for 'i32'"},
                       {"_ = 9223372036854775808;", "too large for 'abstract-int'"},
                       {"_ = 1e39f;", "too large for 'f32'"},
                       {"_ = 1e999;", "too large for 'abstract-float'"},
                       {"_ = 0x1.00000001p0f;", "exactly"},
                       {"_ = 012;", "leading zero"},
                       {"_ = 1.0u;", "is not a number"},
                       {"_ = 1h;", "enable f16;"},
                   });
}

TEST(Grammar, TemplatesAndPrecedence) {
  expectBodies("var<private> a: i32; var<private> b: i32;",
               {
                   {"var x: array<vec2<i32>,(1<<1)>= array<vec2<i32>, select(1, 2, 3 > 2),>();"},
                   {"_ = a < b || b > a; _ = a<<1u < b; _ = a--b; _ = --a; a >>= 1;"},
                   {"_ = vec2(a < b, a > (b));", "takes no template arguments"},
                   {"_ = a & b | a;", "need parentheses"},
                   {"_ = a + b << 1u;", "need parentheses"},
                   {"_ = a < b == true;", "need parentheses"},
                   {"_ = true && true || true;", "need parentheses"},
                   {"a = 1 b = 2;", "expected ';' before 'b'"},
                   {"a;", "expected an assignment or a call"},
               });
}

TEST(Directives, ExtensionsAndFilters) {
  expectModules({
      {"enable f16, clip_distances,; requires linear_indexing; const a = 1h;"},
      {"enable subgroup_size_control; fn f() { _ = subgroupElect(); }"},
      {"fn f() { _ = subgroupElect(); }", "enable subgroups;"},
      {"enable subgroup;", "did you mean 'subgroups'?"},
      {"requires time_travel;", "not a language extension"},
      {"const a = 1; enable f16;", "before all declarations"},
      {"diagnostic(off, a.b); diagnostic(off, a.b);"},
      {"diagnostic(off, a.b); diagnostic(info, a.b);", "already has the severity 'off'"},
      {"@diagnostic(off, a.b) const a = 1;", "cannot be applied to a constant"},
  });
  expectContains(errorIn("enable f16;", {.extensions = {Extension::Subgroups}}),
                 "feature 'shader-f16'");
}

TEST(Declarations, ScopesAndOrder) {
  expectModules({
      {"fn f() -> S { return g(); } fn g() -> A { return A(n); } alias A = S; struct S { x: u32 } "
       "const n = 1;"},
      {"fn f(f32: i32, x: f32) { let min = f32; { let min = min; } }"},
      {"fn max() {} fn f() { max(); }"},
      {"fn f() { let vec2f = 1; var a: vec2f; }", "'vec2f' is a 'let' value, not a type"},
      {"fn f(a: i32) { let a = 1; }", "declared twice"},
      {"const a = 1; fn a() {}", "declared twice"},
      {"const a = b; const b = a;", "defined in terms of itself"},
      {"fn f() { g(); } fn g() { f(); }", "recursive"},
      {"fn f() { { let count = 1; } _ = count; }", "not in scope here"},
      {"fn f(colour: f32) { _ = color; }", "did you mean 'colour'?"},
      {"fn f() { _ = normalise(vec2f()); }", "did you mean 'normalize'?"},
      {"let a = 1;", "use 'const'"},
  });
}

TEST(Declarations, VariablesAndValues) {
  expectModules({
      {"override n = 2; var<workgroup> a: array<atomic<u32>, n>; var<private> b = n * 2;"},
      {"var a: i32;", "needs an address space"},
      {"var<function> a: i32;", "cannot be in the function address space"},
      {"var<uniform> a: i32;", "needs both @group and @binding"},
      {"@group(0) @binding(0) var<uniform> a: bool;", "not host-shareable"},
      {"@group(0) @binding(0) var<uniform> a: array<f32>;", "runtime-sized"},
      {"@group(0) @binding(0) var<storage> a: atomic<u32>;", "atomics must be"},
      {"@group(0) @binding(0) var<storage, write> a: u32;", "'read' or 'read_write'"},
      {"var<immediate> a: array<u32, 2>;", "cannot have arrays"},
      {"var<workgroup> a = 1;", "cannot have an initializer"},
      {"override n = 2; var<private> a: array<u32, n>;", "override-sized"},
      {"override a: vec2f;", "must be a scalar"},
      {"@id(1) override a = 1; @id(1) override b = 1;", "already that of 'a'"},
      {"override a = 1; const b = a;", "must be a const-expression"},
      {"var<private> a = 1; var<private> b = a;", "only inside a function"},
  });
}

TEST(Types, Composition) {
  expectModules({
      {"struct S { a: f32, b: array<vec3f> } alias P = ptr<storage, S, read_write>;"},
      {"struct S { b: array<f32>, a: f32 }", "only the last member"},
      {"struct S { b: array<f32> } alias A = array<S, 2>;", "cannot be an element"},
      {"struct S { t: sampler }", "cannot be a member"},
      {"struct S { a: f32, a: f32 }", "two members"},
      {"struct S { @align(24) a: f32 }", "power of two"},
      {"struct S { @align(8) a: vec4f }", "at least 16"},
      {"struct S { @size(2) a: f32 }", "at least 4"},
      {"alias A = array<f32, 0>;", "must be positive"},
      {"alias A = mat2x2<i32>;", "'f32' or 'f16'"},
      {"alias A = vec3;", "vec3<T>"},
      {"alias A = ptr<private, f32, read>;", "only the storage address space"},
      {"alias A = texture_storage_2d<read, write>;", "not a texel format"},
      {"override n = 1; var<workgroup> a: array<u32, n>; fn f() { let p: ptr<workgroup, array<u32, "
       "n>> = &a; }"},
      {"override n = 1; var<workgroup> a: array<u32, n + 1>; fn f() { let p: ptr<workgroup, "
       "array<u32, n + 1>> = &a; }",
       "the initializer must be"},
  });
}

TEST(Expressions, OperatorsAndAccesses) {
  expectBodies(
      "struct S { weight: f32 } var<private> v: vec3f; var<private> m: mat2x3f;"
      "var<private> i: i32; var<private> s: S; var<workgroup> n: atomic<u32>;",
      {
          {"let a: vec3f = m * v.xy + 1; let b: vec2f = v * m; let c: mat3x3f = m * transpose(m);"},
          {"let p = &s; p.weight = (*p).weight; let q = &m; q[i][1] = q[0].z; let k: i32 = 1 << "
           "u32(i);"},
          {"_ = m * v;", "cannot multiply 'mat2x3<f32>' and 'vec3<f32>'"},
          {"_ = v.x + i;", "convert one side: f32(i)"},
          {"_ = -1u;", "cannot apply '-' to 'u32'"},
          {"_ = i << i;", "the right 'u32'"},
          {"_ = i / 0;", "division by zero"},
          {"i %= 0;", "division by zero"},
          {"_ = i << 32;", "cannot shift by 32"},
          {"_ = v[3];", "out of bounds"},
          {"_ = v.xg;", "has no component"},
          {"_ = v.w;", "has no component"},
          {"_ = s.wieght;", "did you mean 'weight'?"},
          {"_ = &v.x;", "vector's component"},
          {"_ = *i;", "not a pointer"},
          {"_ = n;", "atomicLoad"},
          {"v.xx = vec2f();", "swizzle"},
          {"let a = 1; a = 2;", "cannot assign to 'a'"},
          {"v.x++;", "needs an integer scalar"},
          {"v.x *= v;", "the result is 'vec3<f32>'"},
      });
}

TEST(Expressions, Calls) {
  expectBodies(
      "enable subgroups; fn nothing(a: u32) {} @must_use fn one() -> u32 { return 1; }"
      "@group(0) @binding(0) var t: texture_2d_array<f32>; @group(0) @binding(1) var s: sampler;"
      "@group(0) @binding(2) var w: texture_storage_2d<rg16uint, write>; var<private> x: f32;"
      "var<workgroup> n: atomic<i32>;",
      {
          {"let u = t; _ = textureSampleLevel(u, s, vec2(), 1u, 0, vec2(-8, 7)); textureStore(w, "
           "vec2(1), vec4(2));"},
          {"atomicAdd(&n, 1); let old: i32 = atomicCompareExchangeWeak(&n, 1, 2).old_value;"},
          {"let a: vec2f = mix(vec2(x), vec2(1), 0.5); let b: i32 = frexp(x).exp; let c: i32 = "
           "select(1, 2, x > 0);"},
          {"nothing(1i);", "must be 'u32', not 'i32'"},
          {"nothing();", "takes 1 argument, not 0"},
          {"_ = nothing(1);", "does not return a value"},
          {"one();", "must be used"},
          {"abs(1);", "must be used"},
          {"_ = clamp(x, 0u, 1u);", "'clamp' cannot take (f32, u32, u32)"},
          {"_ = clamp(x, 1, 0);", "low bound 1 is above"},
          {"_ = smoothstep(1, 1, x);", "both edges"},
          {"_ = ldexp(x, 129);", "at most 128"},
          {"_ = extractBits(one(), 30, 3);", "do not fit"},
          {"_ = bitcast<vec2u>(x);", "same size"},
          {"_ = bitcast<u32>(vec2(1.0));", "enable f16;"},
          {"_ = vec3f(x, x);", "add up to its width"},
          {"_ = vec2f(1u, 2u);", "must be 'f32', not 'u32'"},
          {"_ = array(1u, 2i);", "must be 'u32', not 'i32'"},
          {"_ = textureSample(t, s, vec2f());", "array_index: i32|u32"},
          {"_ = textureSample(t, s, vec2f(), 0, vec2(8));", "at most 7"},
          {"_ = textureSample(t, s, vec2f(), 0, vec2i(vec2(x)));",
           "offset must be a const-expression"},
          {"_ = textureLoad(w, vec2(0));", "cannot be used with"},
          {"_ = subgroupBroadcast(x, one());", "must be a const-expression"},
          {"_ = subgroupShuffle(x, 128);", "at most 127"},
      });
}

TEST(Statements, JumpsAndBehaviours) {
  expectBodies("var<private> i: i32;",
               {
                   {"loop { let a = 1; if i > 0 { continue; } continuing { break if a > 0; } }"},
                   {"for (var j = 0; j < 2; j++) { let j = 1.0; switch i { case 1, default, { "
                    "continue; } case 2: { break; } } }"},
                   {"loop { if i > 0 { continue; } let a = 1; continuing { break if a > 0; } }",
                    "may not exist yet"},
                   {"loop { continuing { break; } }", "cannot leave a 'continuing' block"},
                   {"loop { continuing { loop { return; } } }", "cannot return"},
                   {"loop { break if true; }", "last statement of a 'continuing' block"},
                   {"loop { continue; break; }", "never ends"},
                   {"continue;", "inside the body of a loop"},
                   {"if i {}", "must be 'bool', not 'i32'"},
                   {"switch i { case 1 {} }", "no 'default'"},
                   {"switch i { case 1, 0 + 1 {} default {} }", "two cases for 1"},
                   {"switch i { case 1u {} default {} }", "must be 'i32', not 'u32'"},
                   {"return 1;", "has no return type"},
               });
  expectModules({
      {"fn f(a: bool) -> i32 { loop { if a { return 1; } } }"},
      {"fn f(a: bool) -> i32 { while a { return 1; } }", "without returning a value"},
      {"fn f() -> i32 { discard; }", "without returning a value"},
  });
}

TEST(EntryPoints, Interface) {
  expectModules({
      {"@vertex fn f(@location(0) a: u32) -> @invariant @builtin(position) vec4f { return vec4f(); "
       "}"},
      {"@vertex fn f() {}", "must return @builtin(position)"},
      {"@compute fn f() {}", "needs @workgroup_size"},
      {"@compute @workgroup_size(1i, 1u) fn f() {}", "must be 'i32', not 'u32'"},
      {"@compute @workgroup_size(0) fn f() {}", "must be positive"},
      {"@compute @workgroup_size(1) fn f(@location(0) a: f32) {}",
       "cannot have an input with @location"},
      {"@fragment fn f(a: f32) {}", "needs @location or @builtin"},
      {"@fragment fn f(@location(0) a: u32) {}", "@interpolate(flat)"},
      {"@fragment fn f(@location(0) @interpolate(flat, center) a: u32) {}", "first or either"},
      {"@fragment fn f(@location(0) a: f32, @location(0) b: f32) {}",
       "two inputs with @location(0)"},
      {"@fragment fn f(@builtin(vertex_index) a: u32) {}", "not an input of a fragment shader"},
      {"@fragment fn f(@builtin(position) a: vec3f) {}", "must be 'vec4<f32>'"},
      {"fn f(@location(0) a: f32) {}", "only for entry points"},
      {"@fragment fn f() {} fn g() { f(); }", "cannot be called"},
      {"enable dual_source_blending; struct S { @location(0) @blend_src(0) a: vec4f }",
       "just two members"},
  });
}

TEST(EntryPoints, WhatTheyUse) {
  expectCases(
      "var<workgroup> w: u32; var<immediate> p: u32; var<immediate> q: u32;"
      "@group(0) @binding(0) var<storage, read_write> a: u32; @group(0) @binding(0) var<uniform> "
      "b: u32;"
      "fn drop() { discard; }",
      "",
      {
          {"@fragment fn f() { a = p; drop(); } @compute @workgroup_size(1) fn g() { w = b + q; }"},
          {"@fragment fn f() { a = b; }", "share @group(0) @binding(0)"},
          {"@fragment fn f() { a = p + q; }", "only one var<immediate>"},
          {"@fragment fn f() { _ = w; }", "'w' cannot be used in a fragment shader"},
          {"@fragment fn f() { workgroupBarrier(); }",
           "'workgroupBarrier' cannot be used in a fragment shader"},
          {"@compute @workgroup_size(1) fn f() { drop(); }",
           "'discard' cannot be used in a compute shader"},
          {"@vertex fn f() -> @builtin(position) vec4f { return vec4f(f32(a)); }",
           "the writable resource 'a'"},
      });
}

TEST(Aliasing, PointerArguments) {
  expectBodies(
      "var<private> g: i32; var<private> h: i32; fn readsG() -> i32 { return g; }"
      "fn copy(a: ptr<function, i32>, b: ptr<function, i32>) { *a = *b; }"
      "fn sum(a: ptr<function, i32>, b: ptr<function, i32>) -> i32 { return *a + *b; }"
      "fn fill(p: ptr<private, i32>) { *p = readsG(); } fn forward(p: ptr<private, i32>) { "
      "fill(p); }"
      "fn keep(p: ptr<private, i32>) { g = *p; }",
      {
          {"var a = 1; var b = 2; copy(&a, &b); _ = sum(&a, &a); forward(&h); keep(&h);"},
          {"var a = array(1, 2); let p = &a[1]; copy(&a[0], p);", "two arguments point into 'a'"},
          {"forward(&g);", "also reads 'g' by name"},
          {"keep(&g);", "also writes 'g' by name"},
      });
}

constexpr const char* kNotUniform = "must be called in uniform control flow";

TEST(Uniformity, ControlFlowAndValues) {
  expectCases(
      "enable subgroups; var<workgroup> w: array<u32, 4>; @group(0) @binding(0) var<uniform> u: "
      "u32;"
      "fn barrierIf(a: u32) { if a > 0 { workgroupBarrier(); } } fn same(a: u32) -> u32 { return "
      "a; }"
      "fn put(p: ptr<function, u32>, a: u32) { *p = a; }"
      "@compute @workgroup_size(4) fn f(@builtin(local_invocation_index) i: u32,"
      "    @builtin(workgroup_id) group: vec3u, @builtin(subgroup_id) sub: u32) {",
      "}",
      {
          {"barrierIf(u + group.x + workgroupUniformLoad(&w[0])); if i > 0 { w[0] = 1; } "
           "workgroupBarrier();"},
          {"if i > 0 { workgroupBarrier(); }", kNotUniform},
          {"if i > 0 { return; } workgroupBarrier();", kNotUniform},
          {"if i > 0 { barrierIf(1); }", "'barrierIf' leads to this call of 'workgroupBarrier'"},
          {"barrierIf(same(w[0]));", "'w' is writable memory"},
          {"_ = workgroupUniformLoad(&w[i]);", "must be uniform"},
          {"_ = i > 0 && workgroupUniformLoad(&w[0]) > 0;", kNotUniform},
          {"var a = i; a = 0; barrierIf(a);"},
          {"var a = vec2(i); a.x = 0; barrierIf(a.x);", "must be uniform"},
          {"var a = 0u; if i > 0 { a = 1; } barrierIf(a);", "control flow depends on this value"},
          {"var a = 0u; if u > 0 { a = i; return; } barrierIf(a);"},
          {"var a = i; put(&a, 1); barrierIf(a);"},
          {"var a = 0u; let p = &a; put(p, i); barrierIf(a);", "must be uniform"},
          {"var a = 0u; for (var n = 0; n < 2; n++) { barrierIf(a); a = i; }", "must be uniform"},
          {"var a = 0u; loop { a = i; if u > 0 { break; } a = 0; } barrierIf(a);",
           "must be uniform"},
          {"var a = 0u; switch u { case 1 { a = i; break; } default {} } barrierIf(a);",
           "must be uniform"},
          {"loop { workgroupBarrier(); if i > 0 { break; } }", kNotUniform},
          {"loop { if i > 0 { break; } } workgroupBarrier();"},
          {"if sub > 0 && subgroupAny(u > 0) { _ = subgroupAdd(1); }"},
          {"if sub > 0 { workgroupBarrier(); }", kNotUniform},
          {"if subgroupElect() { _ = subgroupAdd(1); }", kNotUniform},
          {"_ = subgroupShuffleXor(1, i);", "must be uniform"},
          {"@diagnostic(off, subgroup_uniformity) if i > 0 { _ = subgroupAdd(1); }"},
      });
}

TEST(Leniency, AcceptsWhatTheSpecificationRejects) {
  for (const char* source : {
           "@fragment fn f(@location(0) a: u32) {}",
           "const_assert (1 | 7 % 4 << 1) == 7;",
           "var<immediate> a: array<u32, 2>;",
           "@fragment fn f(@location(0) a: f32) { if a > 0 { _ = dpdx(a); } }",
           "const nan = bitcast<f32>(0x7FC00000u); const_assert nan != nan;",
       }) {
    EXPECT_NE(errorIn(source), "") << source;
    EXPECT_EQ(errorIn(source, {.lenient = true}), "") << source;
  }
}

}  // namespace
}  // namespace skua::wgsl::test
