// Goes over every row of the compiler's tables, so that a new row is tested as soon as it is there.

#include <gmock/gmock.h>

#include <set>
#include <spirv-tools/libspirv.hpp>

#include "base/format.h"
#include "emitted.h"
#include "wgsl/builtins.h"
#include "wgsl/spirv/builder.h"
#include "wgsl/syntax/attributes.h"
#include "wgsl/types.h"

namespace skua::wgsl {
namespace {

using test::emitValid;
using testing::HasSubstr;
using Arguments = std::vector<std::string>;

constexpr char kDeclarations[] = R"(
  @group(0) @binding(0) var<storage, read_write> atomic_i32: atomic<i32>;
  @group(0) @binding(1) var<storage, read_write> atomic_u32: atomic<u32>;
  @group(0) @binding(2) var<storage> numbers: array<u32>;
  @group(0) @binding(3) var color: texture_2d<f32>;
  @group(0) @binding(4) var layers: texture_2d_array<f32>;
  @group(0) @binding(5) var samples: texture_multisampled_2d<f32>;
  @group(0) @binding(6) var depth: texture_depth_2d;
  @group(0) @binding(7) var written: texture_storage_2d<r32float, write>;
  @group(0) @binding(8) var plain: sampler;
  @group(0) @binding(9) var comparing: sampler_comparison;
  @group(0) @binding(10) var<storage> bytes: buffer;
  @group(1) @binding(0) var<storage, read_write> atomic_i64: atomic<i64>;
  @group(1) @binding(1) var<storage, read_write> atomic_u64: atomic<u64>;
  @group(1) @binding(2) var<storage, read_write> atomic_f32: atomic<f32>;
  @group(1) @binding(3) var counts: texture_storage_2d<r32sint, atomic>;
  var<workgroup> common_value: u32;
)";

// A function whose row lists no overloads must take one of these.
const Arguments kOtherArguments[] = {
    {"1f"},
    {"&numbers"},
    {"&common_value"},
    {"&bytes"},
    {"&bytes", "16"},
    {"&bytes", "16", "32"},
    {"layers"},
    {"samples"},
    {"color", "vec2i()", "0"},
    {"written", "vec2i()", "vec4f()"},
    {"counts", "vec2i()", "1"},
    {"color", "plain", "vec2f()"},
    {"color", "plain", "vec2f()", "0f"},
    {"color", "plain", "vec2f()", "vec2f()", "vec2f()"},
    {"depth", "plain", "vec2f()"},
    {"depth", "comparing", "vec2f()", "0f"},
};

std::string enableAll() {
  std::string text;
  for (const Extension extension : kAll<Extension>) {
    // These two let vertex shaders call more than the rows say.
    if (extension != Extension::VertexWritableStorage && extension != Extension::VertexSubgroups) {
      text += format("enable {};", extension);
    }
  }
  return text;
}

std::string errorIn(const std::string& source, const Options& options = {}) {
  const auto module = compile(source, options);
  return module->valid() ? "" : module->diagnostics.back().message;
}

std::string shader(Stage stage, const std::string& body, const std::string& enables = enableAll()) {
  const bool isVertex = stage == Stage::Vertex;
  const char* wide = body.find("&wide") == std::string::npos
                         ? ""
                         : "@group(0) @binding(11) var<storage, read_write> wide: atomic<vec2u>;";
  return format("{}{}{} @{} {} fn main() {} {{ {} {} }}", enables, kDeclarations, wide, stage,
                stage == Stage::Compute ? "@workgroup_size(1)" : "",
                isVertex ? "-> @builtin(position) vec4f" : "", body,
                isVertex ? "return vec4f();" : "");
}

// An argument of the form whose components are all `number`. `width` is that of a T.
std::string argumentFor(Form form, ScalarKind kind, uint32_t width, double number) {
  const auto filled = [&](ScalarKind scalar, uint32_t rows) {
    return format("{}({}({}))", *vectorType(scalar, rows), scalar, number);
  };
  switch (form) {
    case Form::T:
    case Form::V: return filled(kind, width);
    case Form::M:
    case Form::Square: return format("mat2x2({0}, {0})", filled(kind, 2));
    case Form::Vec3: return filled(kind, 3);
    case Form::S: return filled(kind, 1);
    case Form::AtomicPointer: return format("&atomic_{}", kind);
    case Form::WideAtomicPointer: return "&wide";
    case Form::Vec2U: return filled(ScalarKind::U32, 2);
    case Form::Bools: return filled(ScalarKind::Bool, width);
    case Form::Exponents: return filled(ScalarKind::I32, width);
    case Form::Flag: return filled(ScalarKind::Bool, 1);
    case Form::Integer:
    case Form::Int: return filled(ScalarKind::I32, 1);
    case Form::Uint: return filled(ScalarKind::U32, 1);
    case Form::Vec2F: return filled(ScalarKind::F32, 2);
    case Form::Vec4F: return filled(ScalarKind::F32, 4);
    case Form::Vec4I: return filled(ScalarKind::I32, 4);
    case Form::Vec4U: return filled(ScalarKind::U32, 4);
    case Form::Transposed:
    case Form::Parts:
    case Form::Void: break;
  }
  return "no parameter has this form";
}

class EveryBuiltin : public testing::TestWithParam<Builtin> {
 protected:
  // Arguments for each overload and each of its concrete kinds, as scalars and as vectors.
  // The first is made of `first`, and each further one of a number that is greater by 1.
  std::vector<Arguments> argumentLists(double first = 1) const {
    std::vector<Arguments> lists;
    for (const Overload& overload : row.overloads) {
      for (const ScalarKind kind : kAll<ScalarKind>) {
        const bool applies =
            overload.kinds.empty() ? kind == ScalarKind::U32 : overload.kinds.has(kind);
        if (!applies || isAbstract(kind)) continue;
        if (kind == ScalarKind::F64 && row.traits.isTranscendental) continue;
        for (const uint32_t width : {1, 3}) {
          if (width == 1 && overload.parameters.has(Form::V)) continue;
          Arguments& arguments = lists.emplace_back();
          for (const Form form : overload.parameters) {
            arguments.push_back(argumentFor(form, kind, width, first + arguments.size()));
          }
        }
      }
    }
    if (!row.overloads.empty()) return lists;
    for (const Arguments& arguments : kOtherArguments) {
      if (errorIn(shader(stage(), statement(arguments))).empty()) lists.push_back(arguments);
    }
    return lists;
  }

  void SetUp() override { ASSERT_FALSE(argumentLists().empty()) << "add to kOtherArguments"; }

  std::string call(const Arguments& arguments) const {
    const auto argument = [&](size_t i) { return arguments[i]; };
    return format("{}{}({})", row.spelling,
                  row.templateExample ? format("<{}>", row.templateExample) : "",
                  listText(arguments.size(), argument));
  }

  // A statement that makes the call at run time.
  std::string statement(Arguments arguments) const {
    std::string text;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (row.argumentRule && row.argumentRule->mustBeConst && row.argumentRule->index == i)
        continue;
      text += format("let a{} = {};", i, arguments[i]);
      arguments[i] = format("a{}", i);
    }
    return format("{}{}{};", text, row.traits.mustUse ? "_ = " : "", call(arguments));
  }

  Stage stage() const {
    return row.traits.stages.allowed.has(Stage::Compute) ? Stage::Compute : Stage::Fragment;
  }

  const BuiltinRow& row = rowOf(GetParam());
};

TEST_P(EveryBuiltin, EachOverloadIsEmitted) {
  std::string body;
  for (const Arguments& arguments : argumentLists())
    body += format("{{ {} }}", statement(arguments));
  EXPECT_THAT(emitValid(shader(stage(), body)), HasSubstr("OpEntryPoint"));
}

TEST_P(EveryBuiltin, EachOverloadIsConstantIfTheRowSaysSo) {
  // One of the two is in the domain of every function.
  const std::vector<Arguments> ones = argumentLists(1);
  const std::vector<Arguments> halves = argumentLists(0.5);
  for (size_t i = 0; i < ones.size(); ++i) {
    const auto errorFor = [&](const Arguments& arguments) {
      return errorIn(shader(stage(), format("const c = {};", call(arguments))));
    };
    const std::string error = errorFor(ones[i]);
    EXPECT_EQ(error.empty() || errorFor(halves[i]).empty(), row.traits.isConst)
        << call(ones[i]) << ": " << error;
  }
}

TEST_P(EveryBuiltin, OtherStagesAreToldWhy) {
  for (const Stage other : kAll<Stage>) {
    const std::string error = errorIn(shader(other, statement(argumentLists().front())));
    const std::string refusal =
        format("'{}' cannot be used in a {} shader\nnote: line", row.spelling, other);
    EXPECT_EQ(error.starts_with(refusal), !row.traits.stages.allowed.has(other)) << error;
    if (!row.traits.stages.allowed.has(other)) {
      EXPECT_THAT(error, testing::EndsWith(format("note: {}", row.traits.stages.reason)));
    }
  }
}

TEST_P(EveryBuiltin, NeedsJustItsExtension) {
  const std::string body = statement(argumentLists().front());
  const std::optional<Extension> needed = row.traits.extension;
  Options declared;  // What kDeclarations needs.
  declared.enabled = {Extension::Int64, Extension::Float32Atomic, Extension::Int64AtomicMinMax,
                      Extension::Int64AtomicAllOps, Extension::TextureAtomic};
  const std::string enables = needed ? format("enable {};", *needed) : "";
  EXPECT_EQ(errorIn(shader(stage(), body, enables), declared), "");
  if (needed) {
    declared.enabled.remove(*needed);
    EXPECT_THAT(errorIn(shader(stage(), body, ""), declared),
                HasSubstr(format("add 'enable {};'", *needed)));
  }
}

// Debian 12's SPIRV-Tools does not know subgroup matrices. matrices_test.cpp has their functions.
std::vector<Builtin> validatedBuiltins() {
  std::vector<Builtin> builtins(kAll<Builtin>.begin(), kAll<Builtin>.end());
  std::erase_if(builtins, isInFamily<BuiltinFamily::SubgroupMatrix>);
  return builtins;
}

INSTANTIATE_TEST_SUITE_P(Tables, EveryBuiltin, testing::ValuesIn(validatedBuiltins()),
                         [](const auto& test) { return std::string(toText(test.param)); });

TEST(Tables, EveryBuiltinValueIsEmittedWhereItsRowAllowsIt) {
  for (const BuiltinValue value : kAll<BuiltinValue>) {
    const BuiltinValueRow& row = rowOf(value);
    EXPECT_FALSE((row.inputOf | row.outputOf).empty()) << row.spelling;
    const std::string member = format("@builtin({}) value: {}", value,
                                      row.width ? toText(*vectorType(row.scalar, row.width))
                                                : format("array<{}, 2>", row.scalar));
    for (const Stage stage : kAll<Stage>) {
      const bool isOutput = row.outputOf.has(stage);
      if (!isOutput && !row.inputOf.has(stage)) continue;
      std::string outputs = isOutput ? member + "," : "";
      if (stage == Stage::Vertex && value != BuiltinValue::Position)
        outputs += "@builtin(position) p: vec4f";
      emitValid(format(
          "{} {} @{} {} fn main({}) {}", row.extension ? format("enable {};", *row.extension) : "",
          outputs.empty() ? "" : format("struct Out {{ {} }}", outputs), stage,
          stage == Stage::Compute ? "@workgroup_size(1)" : "", row.inputOf.has(stage) ? member : "",
          outputs.empty() ? "{}" : "-> Out { return Out(); }"));
    }
  }
}

TEST(Tables, EveryDepthModeIsAnExecutionMode) {
  const auto modesOf = [](const std::string& arguments) {
    const std::string text = emitValid(format(
        "struct Out {{ @builtin({}) depth: f32 }} @fragment fn main() -> Out {{ return Out(); }}",
        arguments));
    return std::pair(test::occurrences(text, "DepthLess"), test::occurrences(text, "DepthGreater"));
  };
  EXPECT_THAT(modesOf("frag_depth"), testing::Pair(0, 0));
  EXPECT_THAT(modesOf("frag_depth, less"), testing::Pair(1, 0));
  EXPECT_THAT(modesOf("frag_depth, greater"), testing::Pair(0, 1));
}

TEST(Tables, EveryEarlyDepthTestIsAnExecutionMode) {
  for (const auto& [name, mode] : {std::pair("", "EarlyFragmentTests"),
                                   {"(force)", "EarlyFragmentTests"},
                                   {"(less_equal)", "DepthLess"},
                                   {"(greater_equal,)", "DepthGreater"},
                                   {"(unchanged)", "DepthUnchanged"}}) {
    EXPECT_THAT(emitValid(format("enable skua_early_depth_test; @early_depth_test{} @fragment "
                                 "fn main() -> @builtin(frag_depth) f32 {{ return 1; }}",
                                 name)),
                HasSubstr(mode));
  }
}

TEST(Tables, EachAccessToCoherentMemorySaysSo) {
  const auto emitted = [](const char* attribute) {
    return emitValid(format(R"(
      enable skua_coherent_storage, skua_volatile_storage;
      struct S {{ count: atomic<u32>, word: u32 }}
      {0} @group(0) @binding(0) var<storage, read_write> s: S;
      {0} @group(0) @binding(1) var<storage, read_write> bytes: buffer<16>;
      fn set_word(p: ptr<storage, u32, read_write>) {{ *p = 1; }}
      @compute @workgroup_size(1) fn main() {{
        atomicAdd(&s.count, 1);
        set_word(&s.word);
        storageBarrier();
        *bufferView<f32>(&bytes, 0) = f32(s.word);
      }})",
                            attribute));
  };
  EXPECT_EQ(test::occurrences(emitted(""), "MakePointer"), 0U);
  const std::string coherent = emitted("@coherent");
  EXPECT_EQ(test::occurrences(coherent, "MakePointerAvailable"), 2U);
  EXPECT_EQ(test::occurrences(coherent, "MakePointerVisible"), 1U);
  EXPECT_EQ(test::occurrences(coherent, "Volatile"), 0U);
  // The second operand is the scope of its memory: the workgroup, or the queue family.
  EXPECT_THAT(emitted(""), HasSubstr("OpControlBarrier %uint_2 %uint_2"));
  EXPECT_THAT(coherent, HasSubstr("OpControlBarrier %uint_2 %uint_5"));
  const std::string isVolatile = emitted("@volatile");
  EXPECT_EQ(test::occurrences(isVolatile, "Volatile|MakePointer"), 3U);
  EXPECT_THAT(isVolatile, HasSubstr("%uint_32768"));  // The semantics of the atomic.
}

TEST(Tables, PerVertexInputsAndSubgroupsInVertexShadersAreEmitted) {
  EXPECT_THAT(emitValid(R"(
    enable f16, wgpu_per_vertex, chromium_experimental_barycentric_coord;
    @fragment fn main(@location(0) @interpolate(per_vertex) a: array<vec2h, 3>,
                      @location(1) @interpolate(per_vertex) b: array<u32, 3>,
                      @builtin(barycentric_coord) c: vec3f) {})"),
              HasSubstr("PerVertex"));
  EXPECT_THAT(emitValid(R"(
    enable skua_vertex_subgroups;
    @vertex fn main(@builtin(subgroup_size) size: u32) -> @builtin(position) vec4f {
      return vec4(f32(subgroupAdd(size)));
    })"),
              HasSubstr("OpGroupNonUniformIAdd"));
}

TEST(Tables, EveryTexelFormatIsEmitted) {
  for (const TexelFormat texel : kAll<TexelFormat>) {
    emitValid(format(R"(
      @group(0) @binding(0) var t: texture_storage_2d<{}, write>;
      @compute @workgroup_size(1) fn main() {{ textureStore(t, vec2i(), vec4<{}>()); }})",
                     texel, rowOf(texel).channel));
  }
}

TEST(Tables, EveryExtensionNeedsItsFeature) {
  for (const Extension extension : kAll<Extension>) {
    const std::string source = format("enable {};", extension);
    EXPECT_EQ(errorIn(source, {.extensions = {extension}}), "");
    if (rowOf(extension).feature.empty()) continue;
    EXPECT_THAT(errorIn(source, {.extensions = {}}),
                HasSubstr(format("the feature '{}'", rowOf(extension).feature)));
  }
}

template <typename... Enums>
bool spellingsDiffer() {
  return (
      (std::set(kSpellings<Enums>.begin(), kSpellings<Enums>.end()).size() == kCount<Enums>)&&...);
}

TEST(Tables, NoTwoRowsShareASpelling) {
  EXPECT_TRUE((spellingsDiffer<Builtin, BuiltinValue, AttributeKind, Extension, Rule>()));
  EXPECT_TRUE((spellingsDiffer<ScalarKind, AddressSpace, TexelFormat, Dimension, Sampling>()));
}

TEST(Tables, ACapabilityBringsItsExtensionOnce) {
  Budget budget;
  spirv::Builder builder(budget);
  constexpr spirv::Capability kClock = {spv::CapabilityShaderClockKHR, "SPV_KHR_shader_clock"};
  builder.require(kClock);
  builder.require(kClock);
  const spirv::Id main = builder.newId();
  builder.executionMode(main, spv::ExecutionModeLocalSize, {1, 1, 1});
  builder.beginFunction(main, builder.type(spv::OpTypeVoid), {});
  builder.endBlock(spv::OpReturn);
  builder.endFunction();
  const spirv::Words words = builder.finish(spv::ExecutionModelGLCompute, main, "main");

  const spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string text;
  EXPECT_TRUE(tools.Validate(words));
  EXPECT_TRUE(tools.Disassemble(words, &text));
  EXPECT_EQ(test::occurrences(text, "OpExtension \"SPV_KHR_shader_clock\""), 1U);
  EXPECT_EQ(test::occurrences(emitValid(shader(Stage::Compute, "")), "OpExtension"), 0U);
}

}  // namespace
}  // namespace skua::wgsl
