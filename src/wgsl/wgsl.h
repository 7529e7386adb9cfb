// The WGSL compiler's interface: source text to a checked module, and a module's entry point,
// with values for its overrides, to a shader that wgsl/spirv/spirv.h can emit.
// A module never changes once made, so any number of threads may use it. Every view and pointer
// that it hands out lives as long as it does.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wgsl/diagnostic_rules.h"
#include "wgsl/language.h"
#include "wgsl/stages.h"
#include "wgsl/subgroup_matrix.h"

namespace skua::wgsl {

struct Function;
struct Program;
struct Variable;
class OverrideValues;

struct Options {
  // The extensions that the source may enable.
  EnumSet<Extension> extensions = EnumSet<Extension>::all();
  // What diagnostics call the source.
  std::string_view name = "shader";
  // Accepts six things that the specification rejects, as laxer compilers do: integer stage
  // variables with no @interpolate (they are flat), operators mixed without parentheses (they bind
  // as operator.h says), derivatives in non-uniform control flow, constants that are infinite or
  // NaN, arrays in immediate data, and subgroups as wgpu has them (no `enable`, any control flow,
  // and a ballot with no argument). The error that the first of them would have been becomes a
  // warning.
  bool lenient = false;
  // Accepts bitcast<u32> of a negative abstract integer, as that of an i32, with the same warning.
  bool lenientBitcasts = false;
  // Accepts print with no `enable`, and `requires chromium_print`, with no warning.
  bool printsLikeDawn = false;
  // The extensions that the source has with no `enable`.
  EnumSet<Extension> enabled = {};
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;  // One sentence, with any notes on further lines.
  std::string text;     // The whole report: "name:line:column: error: ...", source line, caret.
  uint32_t line = 0;    // From 1; 0 if the diagnostic has no place.
  uint32_t column = 0;  // From 1. This and the next two count UTF-8 bytes.
  uint32_t offset = 0;
  uint32_t length = 0;
};

// A variable with @group and @binding.
struct Resource {
  std::string_view name;
  uint32_t group = 0;
  uint32_t binding = 0;
  ResourceKind kind = ResourceKind::UniformBuffer;
  Access access = Access::Read;                // Storage buffers and storage textures.
  uint64_t minBindingSize = 0;                 // Buffers.
  Dimension dimension = Dimension::D2;         // Textures.
  ScalarKind sampledType = ScalarKind::F32;    // Textures: F32, I32 or U32.
  bool multisampled = false;                   // Sampled and depth textures.
  bool usedWithSampler = false;                // Textures: it is in one of the `samplings`.
  TexelFormat format = TexelFormat::R32Float;  // Storage textures.
  const Variable* variable = nullptr;
  // It is a read_write storage buffer of a compute shader that has no store to it.
  bool isOnlyRead = false;
  // The length of a binding array, whose element the other members describe. 0 leaves it to the
  // layout.
  uint32_t arraySize = 1;

  bool mayBeWritten() const { return access != Access::Read && !isOnlyRead; }
};

// A texture and a sampler that some call uses together, as indices into EntryPoint::resources.
struct TextureSampling {
  uint32_t texture = 0;
  uint32_t sampler = 0;
};

// An input or output with @location. Defaults are filled in: `sampling` is Center, or First if
// flat.
struct StageVariable {
  std::string_view name;  // Empty for a return value.
  uint32_t location = 0;
  std::optional<uint32_t> blendSource;
  ScalarKind scalar = ScalarKind::F32;
  uint32_t components = 1;
  Interpolation interpolation = Interpolation::Perspective;
  Sampling sampling = Sampling::Center;
};

struct Override {
  std::string_view name;
  std::optional<uint16_t> id;
  ScalarKind type = ScalarKind::F32;
  bool hasDefault = false;
  const Variable* variable = nullptr;

  // What names it among pipeline constants.
  std::string key() const { return id ? std::to_string(*id) : std::string(name); }
};

// An entry point and everything that it statically uses.
struct EntryPoint {
  std::string_view name;
  Stage stage = Stage::Compute;
  std::vector<Resource> resources;  // Sorted by group, then binding; no two share both.
  std::vector<TextureSampling> samplings;
  std::vector<StageVariable> inputs;  // In the order of declaration.
  std::vector<StageVariable> outputs;
  EnumSet<BuiltinValue> builtinInputs;
  EnumSet<BuiltinValue> builtinOutputs;
  std::optional<DepthMode> depthMode;
  bool usesSubgroupMatrices = false;
  bool usesSubgroupBarrier = false;
  uint32_t clipDistances = 0;       // The length of that output, or 0.
  uint32_t immediateSize = 0;       // SizeOf its var<immediate>, or 0.
  uint64_t immediateSlots = 0;      // Bit n: bytes 4n to 4n + 3 of it are not all padding.
  std::vector<uint32_t> overrides;  // Ascending indices into Module::overrides.

  const Function* function = nullptr;
  std::vector<const Function*> functions;  // Callees before callers, so `function` is last.
  std::vector<const Variable*> variables;  // Its module-scope `var`s.
};

struct Module {
  Module();
  ~Module();

  // False if a diagnostic is an error. Such a module has only its diagnostics.
  bool valid() const { return program != nullptr; }

  std::vector<Diagnostic> diagnostics;
  std::vector<EntryPoint> entryPoints;  // In source order.
  std::vector<Override> overrides;      // All of them, each after those that it uses.
  std::unique_ptr<const Program> program;
};

// Parses and checks UTF-8 text, of which the module keeps a copy. Never returns null.
std::unique_ptr<const Module> compile(std::string_view source, const Options& options = {});

// A pipeline constant.
struct OverrideValue {
  std::string_view key;
  double value = 0;
};

// An entry point whose overrides all have values. It points into its module.
struct Shader {
  // A pipeline-creation error, ready to show; if it is not empty, nothing else here is set.
  std::string error;

  const Module* module = nullptr;
  const EntryPoint* entryPoint = nullptr;
  std::array<uint32_t, 3> workgroupSize = {1, 1, 1};
  uint32_t subgroupSize = 0;          // From @subgroup_size, or 0.
  uint64_t workgroupStorageSize = 0;  // The sum of its variables' sizes, each rounded up to 16.
  std::shared_ptr<const OverrideValues> overrideValues;
};

// Applies every rule for pipeline constants (unknown or repeated keys, values out of range,
// missing values) and every pipeline-creation rule of WGSL, except those that need the device's
// limits: compare `workgroupSize`, `subgroupSize` and `workgroupStorageSize` with them.
Shader specialize(const Module& module, const EntryPoint& entryPoint,
                  std::span<const OverrideValue> values = {});

// Applies the pipeline-creation rules for subgroup matrices on a device that has `configs`, and
// whose subgroups have at most `subgroupMaxSize` invocations. Returns an error that is ready to
// show, or nothing.
std::string checkSubgroupMatrices(const Shader& shader, std::span<const MatrixConfig> configs,
                                  uint32_t subgroupMaxSize);

}  // namespace skua::wgsl
