// The vocabulary that the compiler's interface and its tree share: extensions, stages, scalar
// kinds, address spaces and so on. Each enumeration is followed by its table: see
// wgsl/enum_table.h.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgsl/enum_table.h"

namespace skua::wgsl {

// What an `enable` directive can name (WGSL, "Enable Extensions").
enum class Extension : uint8_t {
  F16,
  ClipDistances,
  DualSourceBlending,
  Subgroups,
  PrimitiveIndex,
  SubgroupSizeControl,
  VertexWritableStorage,
  VertexSubgroups,
  SubgroupBarrier,
  EarlyDepthTest,
  DrawIndex,
  Barycentrics,
  PerVertexInputs,
  ViewInstancing,
  CoherentStorage,
  VolatileStorage,
  SubgroupMatrix,
  AtomicVec2uMinMax,
  F64,
  Int64,
  Float32Atomic,
  Int64AtomicMinMax,
  Int64AtomicAllOps,
  TextureAtomic,
  Print,
  BindingArrays,
};

struct ExtensionRow {
  std::string_view spelling;
  std::string_view feature;            // The WebGPU feature that it needs, as diagnostics name it.
  std::optional<Extension> implies;    // Enabling the extension enables this one too.
  std::string_view dawnSpelling = {};  // Another name for it, which Dawn's users write.
};

constexpr ExtensionRow declareRow(Extension value) {
  using enum Extension;
  switch (value) {
    case F16: return {"f16", "shader-f16"};
    case ClipDistances: return {"clip_distances", "clip-distances"};
    case DualSourceBlending: return {"dual_source_blending", "dual-source-blending"};
    case Subgroups: return {"subgroups", "subgroups"};
    case PrimitiveIndex: return {"primitive_index", "primitive-index"};
    case SubgroupSizeControl: return {"subgroup_size_control", "subgroup-size-control", Subgroups};
    case VertexWritableStorage:
      return {"skua_vertex_writable_storage", "skua-vertex-writable-storage"};
    case VertexSubgroups: return {"skua_vertex_subgroups", "skua-vertex-subgroups", Subgroups};
    case SubgroupBarrier: return {"skua_subgroup_barrier", "skua-subgroup-barrier", Subgroups};
    case EarlyDepthTest: return {"skua_early_depth_test", "skua-early-depth-test"};
    case DrawIndex: return {"draw_index", "skua-draw-index"};
    case Barycentrics:
      return {"skua_barycentrics", "skua-barycentrics", std::nullopt,
              "chromium_experimental_barycentric_coord"};
    case PerVertexInputs: return {"wgpu_per_vertex", "skua-per-vertex-inputs"};
    case ViewInstancing: return {"view_instancing", "skua-multiview"};
    case CoherentStorage: return {"skua_coherent_storage", "skua-coherent-storage"};
    case VolatileStorage: return {"skua_volatile_storage", "skua-volatile-storage"};
    case SubgroupMatrix:
      return {"subgroup_matrix", "skua-subgroup-matrix", Subgroups,
              "chromium_experimental_subgroup_matrix"};
    case AtomicVec2uMinMax: return {"atomic_vec2u_min_max", "atomic-vec2u-min-max"};
    case F64: return {"skua_f64", "skua-shader-f64"};
    case Int64: return {"skua_int64", "skua-shader-int64"};
    case Float32Atomic: return {"skua_float32_atomic", "skua-shader-float32-atomic"};
    case Int64AtomicMinMax:
      return {"skua_int64_atomic_min_max", "skua-shader-int64-atomic-min-max", Int64};
    case Int64AtomicAllOps:
      return {"skua_int64_atomic_all_ops", "skua-shader-int64-atomic-all-ops", Int64AtomicMinMax};
    case TextureAtomic: return {"skua_texture_atomic", "skua-texture-atomic"};
    case Print: return {"skua_print"};
    case BindingArrays: return {"wgpu_binding_array", "skua-binding-arrays"};
  }
  return {};
}

// Programs for wgpu use these with no directive, so a device's feature enables them by itself.
inline constexpr EnumSet<Extension> kEnabledByFeature = {Extension::VertexWritableStorage,
                                                         Extension::VertexSubgroups,
                                                         Extension::SubgroupBarrier,
                                                         Extension::EarlyDepthTest,
                                                         Extension::Barycentrics,
                                                         Extension::PerVertexInputs,
                                                         Extension::ViewInstancing,
                                                         Extension::CoherentStorage,
                                                         Extension::VolatileStorage,
                                                         Extension::F64,
                                                         Extension::Int64,
                                                         Extension::Float32Atomic,
                                                         Extension::Int64AtomicMinMax,
                                                         Extension::Int64AtomicAllOps,
                                                         Extension::TextureAtomic,
                                                         Extension::BindingArrays};

// What a `requires` directive can name (WGSL, "Language Extensions"). All are always available.
inline constexpr std::string_view kLanguageExtensions[] = {
    "readonly_and_readwrite_storage_textures",
    "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters",
    "pointer_composite_access",
    "uniform_buffer_standard_layout",
    "subgroup_id",
    "texture_and_sampler_let",
    "subgroup_uniformity",
    "texture_formats_tier1",
    "linear_indexing",
    "immediate_address_space",
    "swizzle_assignment",
    "buffer_view",
    "fragment_depth",
    "skua_print",  // To require it is to enable it.
};

enum class Stage : uint8_t { Vertex, Fragment, Compute };

constexpr SpellingRow declareRow(Stage value) {
  using enum Stage;
  switch (value) {
    case Vertex: return {"vertex"};
    case Fragment: return {"fragment"};
    case Compute: return {"compute"};
  }
  return {};
}

enum class Severity : uint8_t { Error, Warning, Info, Off };

struct SeverityRow {
  std::string_view spelling;
  uint8_t weight;  // Greater for what is more severe.
};

constexpr SeverityRow declareRow(Severity value) {
  using enum Severity;
  switch (value) {
    case Error: return {"error", 3};
    case Warning: return {"warning", 2};
    case Info: return {"info", 1};
    case Off: return {"off", 0};
  }
  return {};
}

// A rule whose severity a program can change (WGSL, "Filterable Triggering Rules").
enum class Rule : uint8_t {
  DerivativeUniformity,
  SubgroupUniformity,
  SubgroupMatrixUniformity,
  Bounds,
  Division,
  Nan,
  Race,
};

struct RuleRow {
  std::string_view spelling;
  std::string_view dawnSpelling = {};  // Another name for it, which Dawn's users write.
};

constexpr RuleRow declareRow(Rule value) {
  using enum Rule;
  switch (value) {
    case DerivativeUniformity: return {"derivative_uniformity"};
    case SubgroupUniformity: return {"subgroup_uniformity"};
    case SubgroupMatrixUniformity:
      return {"subgroup_matrix_uniformity", "chromium.subgroup_matrix_uniformity"};
    case Bounds: return {"skua.bounds"};
    case Division: return {"skua.division"};
    case Nan: return {"skua.nan"};
    case Race: return {"skua.race"};
  }
  return {};
}

// A mistake that a shader makes as it runs, and that probes can report (wgsl/probes.h).
enum class Fault : uint8_t { Bounds, Division, Nan, Race };

struct FaultRow {
  std::string_view spelling;
  Rule rule;  // Where a filter turns this off, the fault is not looked for.
};

constexpr FaultRow declareRow(Fault value) {
  switch (value) {
    case Fault::Bounds: return {"bounds", Rule::Bounds};
    case Fault::Division: return {"division", Rule::Division};
    case Fault::Nan: return {"nan", Rule::Nan};
    case Fault::Race: return {"race", Rule::Race};
  }
  return {};
}

// The extension or rule that has this name, which is not empty, in WGSL or in Dawn.
template <typename Enum>
constexpr std::optional<Enum> findEitherSpelling(std::string_view text) {
  for (const Enum value : kAll<Enum>) {
    if (toText(value) == text || rowOf(value).dawnSpelling == text) return value;
  }
  return std::nullopt;
}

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

// The abstract kinds occur only inside constant expressions, never in a shader's interface.
enum class ScalarKind : uint8_t {
  // clang-format off
  Bool, AbstractInt, AbstractFloat, I32, U32, F32, F16, I64, U64, F64,
  // clang-format on
};

enum class ScalarClass : uint8_t { Bool, Signed, Unsigned, Float };

// WGSL, "Scalar Types" and "Abstract Numeric Types".
struct ScalarRow {
  std::string_view spelling;
  ScalarClass scalarClass;
  uint8_t size;  // In bytes. An abstract kind has the size of the concrete kind that it becomes.
  // Among the kinds that an argument can convert to, an overload takes the one of the lowest rank
  // (WGSL, "Conversion Rank").
  uint8_t rank;
  char suffix = 0;  // The last letter of an alias such as vec3f, or 0 if the kind has no aliases.
  bool isAbstract = false;
  int64_t lowest = 0;  // The range of an integer kind.
  uint64_t highest = 0;
  double largest = 0;                  // The largest finite value of a floating-point kind.
  std::optional<Extension> extension;  // What a program must enable in order to name it.
};

constexpr ScalarRow declareRow(ScalarKind value) {
  using enum ScalarClass;
  switch (value) {
    // clang-format off
    case ScalarKind::Bool:
      return {.spelling = "bool", .scalarClass = Bool, .size = 4, .rank = 0};
    case ScalarKind::AbstractInt:
      return {.spelling = "abstract-int", .scalarClass = Signed, .size = 4, .rank = 1,
              .isAbstract = true, .lowest = INT64_MIN, .highest = INT64_MAX};
    case ScalarKind::I32:
      return {.spelling = "i32", .scalarClass = Signed, .size = 4, .rank = 2, .suffix = 'i',
              .lowest = INT32_MIN, .highest = INT32_MAX};
    case ScalarKind::U32:
      return {.spelling = "u32", .scalarClass = Unsigned, .size = 4, .rank = 3, .suffix = 'u',
              .lowest = 0, .highest = UINT32_MAX};
    case ScalarKind::I64:
      return {.spelling = "i64", .scalarClass = Signed, .size = 8, .rank = 4,
              .lowest = INT64_MIN, .highest = INT64_MAX, .extension = Extension::Int64};
    case ScalarKind::U64:
      return {.spelling = "u64", .scalarClass = Unsigned, .size = 8, .rank = 5,
              .lowest = 0, .highest = UINT64_MAX, .extension = Extension::Int64};
    case ScalarKind::AbstractFloat:
      return {.spelling = "abstract-float", .scalarClass = Float, .size = 4, .rank = 6,
              .isAbstract = true, .largest = 0x1.FFFFFFFFFFFFFp1023};
    case ScalarKind::F32:
      return {.spelling = "f32", .scalarClass = Float, .size = 4, .rank = 7, .suffix = 'f',
              .largest = 0x1.FFFFFEp127};
    case ScalarKind::F16:
      return {.spelling = "f16", .scalarClass = Float, .size = 2, .rank = 8, .suffix = 'h',
              .largest = 65504, .extension = Extension::F16};
    case ScalarKind::F64:
      return {.spelling = "f64", .scalarClass = Float, .size = 8, .rank = 9,
              .largest = 0x1.FFFFFFFFFFFFFp1023, .extension = Extension::F64};
      // clang-format on
  }
  return {};
}

constexpr bool isFloat(ScalarKind kind) { return rowOf(kind).scalarClass == ScalarClass::Float; }
constexpr bool isSigned(ScalarKind kind) { return rowOf(kind).scalarClass == ScalarClass::Signed; }
constexpr bool isUnsigned(ScalarKind kind) {
  return rowOf(kind).scalarClass == ScalarClass::Unsigned;
}
constexpr bool isInteger(ScalarKind kind) { return isSigned(kind) || isUnsigned(kind); }
constexpr bool isAbstract(ScalarKind kind) { return rowOf(kind).isAbstract; }
constexpr uint32_t bitWidth(ScalarKind kind) { return 8U * rowOf(kind).size; }
constexpr bool is64Bit(ScalarKind kind) { return bitWidth(kind) == 64; }

// WGSL, "Memory Access Mode".
enum class Access : uint8_t { Read, Write, ReadWrite };

constexpr SpellingRow declareRow(Access value) {
  using enum Access;
  switch (value) {
    case Read: return {"read"};
    case Write: return {"write"};
    case ReadWrite: return {"read_write"};
  }
  return {};
}

enum class AddressSpace : uint8_t {
  Function,
  Private,
  Workgroup,
  Uniform,
  Storage,
  Immediate,
  Handle,
};

// WGSL, "Address Spaces".
struct AddressSpaceRow {
  std::string_view spelling;
  Access defaultAccess;
  // Each invocation has its own variables, which may therefore have initializers.
  bool isPerInvocation = false;
  bool isSharedWritable = false;  // Other invocations may write it, so it can hold atomics.
  bool isHostShareable = false;   // The application fills it, so its types need a fixed layout.
  bool isResource = false;        // Its variables have @group and @binding.
  bool hasBuffers = false;        // Its variables can have the type `buffer`.
  bool isPredeclared = true;      // A program can name it.
};

constexpr AddressSpaceRow declareRow(AddressSpace value) {
  using enum Access;
  switch (value) {
    // clang-format off
    case AddressSpace::Function:
      return {.spelling = "function", .defaultAccess = ReadWrite, .isPerInvocation = true};
    case AddressSpace::Private:
      return {.spelling = "private", .defaultAccess = ReadWrite, .isPerInvocation = true};
    case AddressSpace::Workgroup:
      return {.spelling = "workgroup", .defaultAccess = ReadWrite, .isSharedWritable = true,
              .hasBuffers = true};
    case AddressSpace::Uniform:
      return {.spelling = "uniform", .defaultAccess = Read, .isHostShareable = true,
              .isResource = true, .hasBuffers = true};
    case AddressSpace::Storage:
      return {.spelling = "storage", .defaultAccess = Read, .isSharedWritable = true,
              .isHostShareable = true, .isResource = true, .hasBuffers = true};
    case AddressSpace::Immediate:
      return {.spelling = "immediate", .defaultAccess = Read, .isHostShareable = true};
    case AddressSpace::Handle:
      return {.spelling = "handle", .defaultAccess = Read, .isResource = true,
              .isPredeclared = false};
      // clang-format on
  }
  return {};
}

// What a variable with @group and @binding is bound to (WGSL, "Resource Interface").
enum class ResourceKind : uint8_t {
  UniformBuffer,
  StorageBuffer,
  Sampler,
  ComparisonSampler,
  SampledTexture,
  DepthTexture,
  StorageTexture,
  ExternalTexture,
};

enum class Dimension : uint8_t { D1, D2, D2Array, Cube, CubeArray, D3 };

struct DimensionRow {
  std::string_view spelling;
  uint8_t coordinates;  // How many address a point in one layer.
  uint8_t extents;      // How many textureDimensions returns.
  bool isArrayed = false;
  bool takesOffset = false;  // Whether the sampling functions have an `offset` parameter.
};

constexpr DimensionRow declareRow(Dimension value) {
  using enum Dimension;
  constexpr bool kArrayed = true;
  constexpr bool kOffset = true;
  switch (value) {
    case D1: return {"1d", 1, 1};
    case D2: return {"2d", 2, 2, !kArrayed, kOffset};
    case D2Array: return {"2d_array", 2, 2, kArrayed, kOffset};
    case Cube: return {"cube", 3, 2};
    case CubeArray: return {"cube_array", 3, 2, kArrayed};
    case D3: return {"3d", 3, 3, !kArrayed, kOffset};
  }
  return {};
}

enum class TexelFormat : uint8_t {
  // clang-format off
  R8Unorm, R8Snorm, R8Uint, R8Sint,
  RG8Unorm, RG8Snorm, RG8Uint, RG8Sint,
  RGBA8Unorm, RGBA8Snorm, RGBA8Uint, RGBA8Sint, BGRA8Unorm,
  R16Unorm, R16Snorm, R16Uint, R16Sint, R16Float,
  RG16Unorm, RG16Snorm, RG16Uint, RG16Sint, RG16Float,
  RGBA16Unorm, RGBA16Snorm, RGBA16Uint, RGBA16Sint, RGBA16Float,
  R32Uint, R32Sint, R32Float,
  RG32Uint, RG32Sint, RG32Float,
  RGBA32Uint, RGBA32Sint, RGBA32Float,
  RGB10A2Unorm, RGB10A2Uint, RG11B10Ufloat,
  // clang-format on
};

// WGSL, "Texel Formats".
struct TexelFormatRow {
  std::string_view spelling;  // This is also the name of the WebGPU texture format.
  ScalarKind channel;         // The type that a shader reads and writes each channel as.
};

constexpr TexelFormatRow declareRow(TexelFormat value) {
  using enum TexelFormat;
  switch (value) {
    case R8Unorm: return {"r8unorm", ScalarKind::F32};
    case R8Snorm: return {"r8snorm", ScalarKind::F32};
    case R8Uint: return {"r8uint", ScalarKind::U32};
    case R8Sint: return {"r8sint", ScalarKind::I32};
    case RG8Unorm: return {"rg8unorm", ScalarKind::F32};
    case RG8Snorm: return {"rg8snorm", ScalarKind::F32};
    case RG8Uint: return {"rg8uint", ScalarKind::U32};
    case RG8Sint: return {"rg8sint", ScalarKind::I32};
    case RGBA8Unorm: return {"rgba8unorm", ScalarKind::F32};
    case RGBA8Snorm: return {"rgba8snorm", ScalarKind::F32};
    case RGBA8Uint: return {"rgba8uint", ScalarKind::U32};
    case RGBA8Sint: return {"rgba8sint", ScalarKind::I32};
    case BGRA8Unorm: return {"bgra8unorm", ScalarKind::F32};
    case R16Unorm: return {"r16unorm", ScalarKind::F32};
    case R16Snorm: return {"r16snorm", ScalarKind::F32};
    case R16Uint: return {"r16uint", ScalarKind::U32};
    case R16Sint: return {"r16sint", ScalarKind::I32};
    case R16Float: return {"r16float", ScalarKind::F32};
    case RG16Unorm: return {"rg16unorm", ScalarKind::F32};
    case RG16Snorm: return {"rg16snorm", ScalarKind::F32};
    case RG16Uint: return {"rg16uint", ScalarKind::U32};
    case RG16Sint: return {"rg16sint", ScalarKind::I32};
    case RG16Float: return {"rg16float", ScalarKind::F32};
    case RGBA16Unorm: return {"rgba16unorm", ScalarKind::F32};
    case RGBA16Snorm: return {"rgba16snorm", ScalarKind::F32};
    case RGBA16Uint: return {"rgba16uint", ScalarKind::U32};
    case RGBA16Sint: return {"rgba16sint", ScalarKind::I32};
    case RGBA16Float: return {"rgba16float", ScalarKind::F32};
    case R32Uint: return {"r32uint", ScalarKind::U32};
    case R32Sint: return {"r32sint", ScalarKind::I32};
    case R32Float: return {"r32float", ScalarKind::F32};
    case RG32Uint: return {"rg32uint", ScalarKind::U32};
    case RG32Sint: return {"rg32sint", ScalarKind::I32};
    case RG32Float: return {"rg32float", ScalarKind::F32};
    case RGBA32Uint: return {"rgba32uint", ScalarKind::U32};
    case RGBA32Sint: return {"rgba32sint", ScalarKind::I32};
    case RGBA32Float: return {"rgba32float", ScalarKind::F32};
    case RGB10A2Unorm: return {"rgb10a2unorm", ScalarKind::F32};
    case RGB10A2Uint: return {"rgb10a2uint", ScalarKind::U32};
    case RG11B10Ufloat: return {"rg11b10ufloat", ScalarKind::F32};
  }
  return {};
}

enum class BuiltinValue : uint8_t {
  VertexIndex,
  InstanceIndex,
  ClipDistances,
  Position,
  FrontFacing,
  FragDepth,
  PrimitiveIndex,
  SampleIndex,
  SampleMask,
  LocalInvocationId,
  LocalInvocationIndex,
  GlobalInvocationId,
  GlobalInvocationIndex,
  WorkgroupId,
  WorkgroupIndex,
  NumWorkgroups,
  SubgroupInvocationId,
  SubgroupSize,
  SubgroupId,
  NumSubgroups,
  DrawIndex,
  ViewIndex,
  Barycentric,
  BarycentricNoPerspective,
};

// The largest group of invocations that all see the same value. In a stage without workgroups,
// Workgroup means no more than Subgroup.
enum class SameAcross : uint8_t { Nothing, Subgroup, Workgroup };

// WGSL, "Built-in Inputs and Outputs".
struct BuiltinValueRow {
  std::string_view spelling;
  ScalarKind scalar;
  uint8_t width;  // 1 for a scalar, more for a vector, and 0 for an array of such scalars.
  EnumSet<Stage> inputOf;
  EnumSet<Stage> outputOf = {};
  SameAcross sameAcross = SameAcross::Nothing;
  std::optional<Extension> extension;  // What a program must enable in order to name it.
};

constexpr BuiltinValueRow declareRow(BuiltinValue value) {
  using enum BuiltinValue;
  using enum SameAcross;
  using enum ScalarKind;
  using enum Stage;
  constexpr Extension kSubgroups = Extension::Subgroups;
  constexpr Extension kBarycentrics = Extension::Barycentrics;
  switch (value) {
    case VertexIndex: return {"vertex_index", U32, 1, {Vertex}};
    case InstanceIndex: return {"instance_index", U32, 1, {Vertex}};
    case ClipDistances:
      return {"clip_distances", F32, 0, {}, {Vertex}, Nothing, Extension::ClipDistances};
    case Position: return {"position", F32, 4, {Fragment}, {Vertex}};
    case FrontFacing: return {"front_facing", Bool, 1, {Fragment}};
    case FragDepth: return {"frag_depth", F32, 1, {}, {Fragment}};
    case PrimitiveIndex:
      return {"primitive_index", U32, 1, {Fragment}, {}, Nothing, Extension::PrimitiveIndex};
    case SampleIndex: return {"sample_index", U32, 1, {Fragment}};
    case SampleMask: return {"sample_mask", U32, 1, {Fragment}, {Fragment}};
    case LocalInvocationId: return {"local_invocation_id", U32, 3, {Compute}};
    case LocalInvocationIndex: return {"local_invocation_index", U32, 1, {Compute}};
    case GlobalInvocationId: return {"global_invocation_id", U32, 3, {Compute}};
    case GlobalInvocationIndex: return {"global_invocation_index", U32, 1, {Compute}};
    case WorkgroupId: return {"workgroup_id", U32, 3, {Compute}, {}, Workgroup};
    case WorkgroupIndex: return {"workgroup_index", U32, 1, {Compute}, {}, Workgroup};
    case NumWorkgroups: return {"num_workgroups", U32, 3, {Compute}, {}, Workgroup};
    case SubgroupInvocationId:
      return {"subgroup_invocation_id", U32, 1, {Fragment, Compute}, {}, Nothing, kSubgroups};
    case SubgroupSize:
      return {"subgroup_size", U32, 1, {Fragment, Compute}, {}, Workgroup, kSubgroups};
    case SubgroupId: return {"subgroup_id", U32, 1, {Compute}, {}, Subgroup, kSubgroups};
    case NumSubgroups: return {"num_subgroups", U32, 1, {Compute}, {}, Workgroup, kSubgroups};
    case DrawIndex: return {"draw_index", U32, 1, {Vertex}, {}, Nothing, Extension::DrawIndex};
    case ViewIndex:
      return {"view_index", U32, 1, {Vertex, Fragment}, {}, Nothing, Extension::ViewInstancing};
    case Barycentric: return {"barycentric", F32, 3, {Fragment}, {}, Nothing, kBarycentrics};
    case BarycentricNoPerspective:
      return {"barycentric_no_perspective", F32, 3, {Fragment}, {}, Nothing, kBarycentrics};
  }
  return {};
}

// A promise of how frag_depth compares with the fragment's own depth, which lets a GPU test depths
// early (WGSL, "Depth Mode Names").
enum class DepthMode : uint8_t { Less, Greater };

constexpr SpellingRow declareRow(DepthMode value) {
  switch (value) {
    case DepthMode::Less: return {"less"};
    case DepthMode::Greater: return {"greater"};
  }
  return {};
}

// The argument of @early_depth_test: the tests run before the shader, or it makes such a promise.
enum class EarlyDepthTest : uint8_t { Force, LessEqual, GreaterEqual, Unchanged };

constexpr SpellingRow declareRow(EarlyDepthTest value) {
  switch (value) {
    case EarlyDepthTest::Force: return {"force"};
    case EarlyDepthTest::LessEqual: return {"less_equal"};
    case EarlyDepthTest::GreaterEqual: return {"greater_equal"};
    case EarlyDepthTest::Unchanged: return {"unchanged"};
  }
  return {};
}

// WGSL, "Interpolation".
enum class Interpolation : uint8_t { Perspective, Linear, Flat, PerVertex };

constexpr SpellingRow declareRow(Interpolation value) {
  using enum Interpolation;
  switch (value) {
    case Perspective: return {"perspective"};
    case Linear: return {"linear"};
    case Flat: return {"flat"};
    case PerVertex: return {"per_vertex"};
  }
  return {};
}

enum class Sampling : uint8_t { Center, Centroid, Sample, First, Either };

struct SamplingRow {
  std::string_view spelling;
  bool isForFlat;  // It goes with flat interpolation alone. The others go with the other two.
};

constexpr SamplingRow declareRow(Sampling value) {
  using enum Sampling;
  switch (value) {
    case Center: return {"center", false};
    case Centroid: return {"centroid", false};
    case Sample: return {"sample", false};
    case First: return {"first", true};
    case Either: return {"either", true};
  }
  return {};
}

}  // namespace skua::wgsl
