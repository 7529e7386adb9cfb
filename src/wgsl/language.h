// The words that types and resources are described with, both in the compiler's interface and in
// its tree: scalar kinds, access modes, address spaces, texture dimensions and texel formats.
// Each enumeration is followed by its table: see wgsl/enum_table.h.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgsl/enum_table.h"
#include "wgsl/extensions.h"

namespace skua::wgsl {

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

}  // namespace skua::wgsl
