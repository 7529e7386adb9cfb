// What a row in the table of built-in functions (wgsl/builtins.h) can say about a function.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgsl/diagnostic_rules.h"
#include "wgsl/language.h"
#include "wgsl/stages.h"

namespace skua::wgsl {

// The most invocations that WGSL lets a subgroup have.
inline constexpr int64_t kMaxSubgroupSize = 128;

// The type of a parameter or result in an overload. An overload has one scalar kind S, which is
// found from the arguments, and one shape, which is that of the first argument.
enum class Form : uint8_t {
  // clang-format off
  // Made of S. T is a scalar or vector, V a vector and M a matrix, each of the overload's shape.
  T, V, M, Square, Vec3, S, AtomicPointer,
  // Derived from the overload's shape. Parts is a structure: see TypeTable::result.
  Transposed, Bools, Exponents, Parts,
  // Independent of both.
  Integer, Flag, Int, Uint, Vec2F, Vec2U, Vec4F, Vec4I, Vec4U, WideAtomicPointer, Void,
  // clang-format on
};

struct FormRow {
  std::string_view spelling;  // As a diagnostic lists it.
  bool isMadeOfS = false;     // An argument of this form helps to decide S.
};

constexpr FormRow declareRow(Form value) {
  using enum Form;
  switch (value) {
    case T: return {"T", true};
    case V: return {"vecN<S>", true};
    case M: return {"matCxR<S>", true};
    case Square: return {"matNxN<S>", true};
    case Vec3: return {"vec3<S>", true};
    case S: return {"S", true};
    case AtomicPointer: return {"ptr<atomic<S>>", true};
    case Transposed: return {"matRxC<S>"};
    case Bools: return {"vecN<bool>"};
    case Exponents: return {"i32|vecN<i32>"};
    case Parts: return {"structure"};
    case Integer: return {"i32|u32"};
    case Flag: return {"bool"};
    case Int: return {"i32"};
    case Uint: return {"u32"};
    case Vec2F: return {"vec2<f32>"};
    case Vec2U: return {"vec2<u32>"};
    case Vec4F: return {"vec4<f32>"};
    case Vec4I: return {"vec4<i32>"};
    case Vec4U: return {"vec4<u32>"};
    case WideAtomicPointer: return {"ptr<atomic<vec2<u32>>>"};
    case Void: return {"nothing"};
  }
  return {};
}

inline constexpr size_t kMostOverloadParameters = 4;

struct Overload {
  EnumSet<ScalarKind> kinds;  // What S may be. Empty if no form depends on it.
  Form result;
  ShortList<Form, kMostOverloadParameters> parameters;
};

// Decides which table must have a row that emits the function: see docs/contributing.md.
enum class BuiltinFamily : uint8_t {
  Numeric,
  Length,
  View,
  Texture,
  Atomic,
  Synchronization,
  Subgroup,
  SubgroupMatrix,
  Print,
};

// The stages that can run something, and the reason that a diagnostic gives to the others.
struct StageRule {
  EnumSet<Stage> allowed = EnumSet<Stage>::all();
  const char* reason = "";
};

inline constexpr StageRule kOnlyFragment = {{Stage::Fragment}, "it is only for fragment shaders"};
inline constexpr StageRule kOnlyCompute = {{Stage::Compute},
                                           "only compute shaders have workgroups"};
inline constexpr StageRule kNotVertex = {{Stage::Fragment, Stage::Compute},
                                         "it is only for fragment and compute shaders"};

// The invocations among which something must be uniform (WGSL, "Uniformity").
enum class UniformityScope : uint8_t { WorkgroupOrDraw, Subgroup };

constexpr SpellingRow declareRow(UniformityScope value) {
  using enum UniformityScope;
  switch (value) {
    case WorkgroupOrDraw: return {"workgroup or draw"};
    case Subgroup: return {"subgroup"};
  }
  return {};
}

// When invocations that pass the same arguments may get different results.
enum class ResultVaries : uint8_t { Never, IfTextureIsWritable, BetweenSubgroups, Always };

// The properties that groups of functions have in common.
struct BuiltinTraits {
  BuiltinFamily family;
  bool isConst = false;  // A call with constant arguments is a const-expression.
  bool mustUse = true;   // A call cannot be a statement.
  // It computes floats from its arguments alone, and finite ones may give a NaN or an infinity.
  bool mayMakeNan = false;
  // Vulkan has no instruction for it on doubles, so it takes an f64 only before the shader runs.
  bool isTranscendental = false;
  StageRule stages = {};
  // The invocations that must reach a call together (WGSL, "Uniformity Rules for Function Calls"),
  // and the rule that sets the severity if they may not. With no rule, that is always an error.
  std::optional<UniformityScope> uniformIn;
  std::optional<Rule> rule;
  bool needsUniformArguments = false;  // All of them, in the same scope.
  ResultVaries resultVaries = ResultVaries::Never;
  bool isBarrier = false;  // After a call, memory may hold what other invocations wrote.
  // What the function does to the memory that its first argument points to.
  bool readsPointer = false;
  bool writesPointer = false;
  std::optional<Extension> extension;  // What a program must enable in order to call it.
};

// What a function asks of one argument besides its type.
struct ArgumentRule {
  uint8_t index = 0;
  const char* name = "";  // For diagnostics.
  // If the argument's value is known, it must be from 0 to this.
  std::optional<int64_t> highest;
  bool mustBeConst = false;
  bool mustBeUniform = false;  // In the scope `uniformIn`.
};

struct BuiltinRow {
  std::string_view spelling;
  BuiltinTraits traits;
  // They are tried in this order. If there are none, the function needs rows in
  // sema/texture_overloads.cpp or sema/matrix_overloads.cpp, or else a resolver of its own in
  // sema/builtin_overloads.cpp.
  ShortList<Overload, 2> overloads = {};
  std::optional<ArgumentRule> argumentRule;
  // If not null, a call has a template list of one type, and diagnostics suggest this one.
  const char* templateExample = nullptr;
  bool isPredeclared = true;  // A program can name it.
};

// What an argument of a texture function is for.
enum class TextureArgument : uint8_t {
  Component,
  Texture,
  Sampler,
  Coords,
  ArrayIndex,
  Level,
  SampleIndex,
  Bias,
  DepthRef,
  Ddx,
  Ddy,
  Offset,
  Value,
  Operand,  // Of an atomic function: one channel.
};

constexpr SpellingRow declareRow(TextureArgument value) {
  using enum TextureArgument;
  switch (value) {
    case Component: return {"component"};
    case Texture: return {"t"};
    case Sampler: return {"s"};
    case Coords: return {"coords"};
    case ArrayIndex: return {"array_index"};
    case Level: return {"level"};
    case SampleIndex: return {"sample_index"};
    case Bias: return {"bias"};
    case DepthRef: return {"depth_ref"};
    case Ddx: return {"ddx"};
    case Ddy: return {"ddy"};
    case Offset: return {"offset"};
    case Value:
    case Operand: return {"value"};
  }
  return {};
}

inline constexpr size_t kMostBuiltinArguments = 7;

// The role of each argument in a call of a texture function.
using TextureArguments = ShortList<TextureArgument, kMostBuiltinArguments>;

}  // namespace skua::wgsl
