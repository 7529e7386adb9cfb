// The vocabulary that WGSL's interface and its tree share: stages, extensions, formats and so on.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

namespace skua::wgsl {

// A set of the values of an enumeration that has at most 32.
template <typename Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) add(value);
  }
  static constexpr EnumSet all() { return EnumSet(~0U); }

  constexpr bool has(Enum value) const { return (bits_ & bit(value)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Enum value) { bits_ |= bit(value); }
  constexpr void remove(Enum value) { bits_ &= ~bit(value); }
  constexpr EnumSet operator|(EnumSet other) const { return EnumSet(bits_ | other.bits_); }
  constexpr bool operator==(const EnumSet&) const = default;

 private:
  explicit constexpr EnumSet(uint32_t bits) : bits_(bits) {}
  static constexpr uint32_t bit(Enum value) { return 1U << static_cast<uint32_t>(value); }

  uint32_t bits_ = 0;
};

// What an `enable` directive can name. Language extensions need no switch: all are always on.
enum class Extension : uint8_t {
  F16,
  ClipDistances,
  DualSourceBlending,
  Subgroups,
  PrimitiveIndex,
  SubgroupSizeControl,
};

enum class Stage : uint8_t { Vertex, Fragment, Compute };

enum class Severity : uint8_t { Error, Warning, Info, Off };

// The abstract kinds occur only inside constant expressions, never in a shader's interface.
enum class ScalarKind : uint8_t { Bool, AbstractInt, AbstractFloat, I32, U32, F32, F16 };

enum class AddressSpace : uint8_t {
  Function,
  Private,
  Workgroup,
  Uniform,
  Storage,
  Immediate,
  Handle,
};

enum class Access : uint8_t { Read, Write, ReadWrite };

enum class Dimension : uint8_t { D1, D2, D2Array, Cube, CubeArray, D3 };

// The name that `toText` gives each is also that of the WebGPU texture format.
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
};

enum class Interpolation : uint8_t { Perspective, Linear, Flat };

enum class Sampling : uint8_t { Center, Centroid, Sample, First, Either };

using Spellings = std::span<const std::string_view>;

// How WGSL spells all the values of the argument's enumeration, in order.
Spellings spellings(Extension);
Spellings spellings(Stage);
Spellings spellings(Severity);
Spellings spellings(ScalarKind);
Spellings spellings(AddressSpace);
Spellings spellings(Access);
Spellings spellings(Dimension);
Spellings spellings(TexelFormat);
Spellings spellings(BuiltinValue);
Spellings spellings(Interpolation);
Spellings spellings(Sampling);

template <typename Enum>
auto toText(Enum value) -> std::remove_cvref_t<decltype(spellings(value)[0])> {
  return spellings(value)[static_cast<size_t>(value)];
}

// The language extensions, which are those that `requires` accepts.
Spellings languageExtensions();

}  // namespace skua::wgsl
