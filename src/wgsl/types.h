// WGSL's types with their memory layout.
// Types are interned: two are the same type exactly if they have the same address. Scalars,
// vectors and matrices are shared by all modules; the others belong to one.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "wgsl/language.h"
#include "wgsl/stages.h"
#include "wgsl/subgroup_matrix.h"

namespace skua::wgsl {

class Expr;
struct Type;

// A range of source text, in bytes.
struct Span {
  uint32_t offset = 0;
  uint32_t length = 0;

  constexpr uint32_t end() const { return offset + length; }
};

// The attributes of a stage input or output, with defaults filled in as for StageVariable.
struct IoAttributes {
  std::optional<uint32_t> location;
  std::optional<uint8_t> blendSource;
  std::optional<BuiltinValue> builtin;
  std::optional<DepthMode> depthMode;
  Interpolation interpolation = Interpolation::Perspective;
  Sampling sampling = Sampling::Center;
  bool invariant = false;
};

struct Member {
  std::string_view name;
  Span span;
  const Type* type = nullptr;
  uint32_t offset = 0;
  uint32_t size = 0;  // With @size and @align applied.
  uint32_t align = 0;
  IoAttributes io;
};

// There is no reference type: an expression says whether it is a reference (see tree.h).
enum class TypeKind : uint8_t {
  Scalar,
  Vector,
  Matrix,
  Atomic,
  Array,
  Struct,
  SubgroupMatrix,
  Byte,  // u8 or i8, which can only be named as the component of a subgroup matrix.
  Buffer,
  BindingArray,  // Its element is a handle, or else the store type of each of its buffers.
  Pointer,
  Sampler,
  ComparisonSampler,
  SampledTexture,
  DepthTexture,
  StorageTexture,
  ExternalTexture,
};

struct TypeKindRow {
  std::string_view spelling;  // Names the kind. `toText(const Type&)` spells a whole type.
  // A plain type is data with a size and a layout (WGSL, "Plain Types").
  bool isPlain = false;
  // A basic type is a scalar, vector or matrix. A constant of one is a list of components.
  bool isBasic = false;
  bool isScalarOrVector = false;
  bool isIndexable = false;
  bool isTexture = false;
  // For a handle, which is a texture or a sampler: what a variable of the type is bound to.
  std::optional<ResourceKind> handle;
};

constexpr TypeKindRow declareRow(TypeKind value) {
  switch (value) {
    // clang-format off
    case TypeKind::Scalar:
      return {.spelling = "scalar", .isPlain = true, .isBasic = true, .isScalarOrVector = true};
    case TypeKind::Vector:
      return {.spelling = "vector", .isPlain = true, .isBasic = true, .isScalarOrVector = true,
              .isIndexable = true};
    case TypeKind::Matrix:
      return {.spelling = "matrix", .isPlain = true, .isBasic = true, .isIndexable = true};
    case TypeKind::Atomic: return {.spelling = "atomic", .isPlain = true};
    case TypeKind::Array: return {.spelling = "array", .isPlain = true, .isIndexable = true};
    case TypeKind::Struct: return {.spelling = "structure", .isPlain = true};
    case TypeKind::SubgroupMatrix: return {.spelling = "subgroup matrix", .isPlain = true};
    case TypeKind::Byte: return {.spelling = "8-bit integer"};
    case TypeKind::Buffer: return {.spelling = "buffer"};
    case TypeKind::BindingArray: return {.spelling = "binding array", .isIndexable = true};
    case TypeKind::Pointer: return {.spelling = "pointer"};
    case TypeKind::Sampler: return {.spelling = "sampler", .handle = ResourceKind::Sampler};
    case TypeKind::ComparisonSampler:
      return {.spelling = "comparison sampler", .handle = ResourceKind::ComparisonSampler};
    case TypeKind::SampledTexture:
      return {.spelling = "sampled texture", .isTexture = true,
              .handle = ResourceKind::SampledTexture};
    case TypeKind::DepthTexture:
      return {.spelling = "depth texture", .isTexture = true, .handle = ResourceKind::DepthTexture};
    case TypeKind::StorageTexture:
      return {.spelling = "storage texture", .isTexture = true,
              .handle = ResourceKind::StorageTexture};
    case TypeKind::ExternalTexture:
      return {.spelling = "external texture", .isTexture = true,
              .handle = ResourceKind::ExternalTexture};
      // clang-format on
  }
  return {};
}

struct Type {
  TypeKind kind = TypeKind::Scalar;
  // The component of a scalar, vector, matrix or atomic; the sampled or channel type of a texture.
  // An abstract array or structure has its abstract kind here, and a subgroup matrix or a byte the
  // kind that stands for a component.
  ScalarKind scalar = ScalarKind::Bool;
  uint8_t rows = 1;     // A vector's width, a matrix's rows; 1 for a scalar.
  uint8_t columns = 1;  // A matrix's columns; 1 for a scalar or vector.

  AddressSpace space = AddressSpace::Function;  // Pointers.
  Access access = Access::Read;                 // Pointers and storage textures.
  Dimension dimension = Dimension::D2;          // Textures.
  TexelFormat format = TexelFormat::R32Float;   // Storage textures.
  bool multisampled = false;                    // Sampled and depth textures.
  bool takesAtomics = false;  // A storage texture whose mode is `atomic`. Its access is ReadWrite.
  MatrixShape shape;          // Subgroup matrices. A byte has only the component.

  // These hold for the type and for whatever contains it.
  bool isAbstract = false;
  bool hasAtomic = false;
  bool hasWideAtomic = false;  // An atomic<vec2u>.
  bool hasSubgroupMatrix = false;
  bool hasBool = false;
  bool hasArray = false;
  bool hasRuntimeArray = false;
  // Whether it can be a value that is built, copied and returned.
  bool isConstructible = false;
  uint8_t depth = 0;  // The nesting depth of a composite.

  uint32_t id = 0;  // Dense, and less than Program::typeCount: an index for side tables.
  // A runtime-sized array counts as one element here, and an override-sized one as none.
  uint32_t size = 0;
  uint32_t align = 0;
  uint32_t stride = 0;  // From one array element, matrix column or vector component to the next.
  uint32_t count = 0;   // Elements, columns or components; 0 if runtime-sized or override-sized.
  // A buffer is sized like an array of bytes.

  // What indexing gives (array element, matrix column, vector component), what a pointer points
  // to, or what an atomic holds.
  const Type* element = nullptr;
  const Expr* overrideCount = nullptr;  // The length of an override-sized array or buffer.
  // Structures. The results of frexp, modf and atomicCompareExchangeWeak are ordinary ones.
  std::string_view name;
  std::span<const Member> members;

  constexpr bool is(TypeKind other) const { return kind == other; }
  constexpr bool isScalarOrVector() const { return rowOf(kind).isScalarOrVector; }
  constexpr bool isBasic() const { return rowOf(kind).isBasic; }
  // What one binding of the type has: the element of a binding array, and otherwise the type.
  constexpr const Type& bound() const { return is(TypeKind::BindingArray) ? *element : *this; }
  // A binding array of textures or samplers counts as a handle too.
  constexpr bool isHandle() const { return rowOf(bound().kind).handle.has_value(); }
  constexpr bool isTexture() const { return rowOf(kind).isTexture; }
  constexpr bool isRuntimeArray() const { return is(TypeKind::Array) && !count && !overrideCount; }
  constexpr bool isRuntimeBuffer() const {
    return is(TypeKind::Buffer) && !count && !overrideCount;
  }
  // Whether `size` is all that there is to know about its size.
  constexpr bool hasConstantSize() const {
    return !hasRuntimeArray && !overrideCount && !isRuntimeBuffer();
  }
  // Whether it is plain data whose size is known when the module is created.
  constexpr bool hasCreationFixedFootprint() const {
    return rowOf(kind).isPlain && hasConstantSize();
  }
  constexpr bool isIntegerScalar() const { return is(TypeKind::Scalar) && isInteger(scalar); }
  // An i32, a u32 or an abstract integer, which is what a count, a size or a selector must be.
  constexpr bool is32BitIntegerScalar() const { return isIntegerScalar() && !is64Bit(scalar); }
  constexpr uint32_t components() const { return uint32_t{rows} * columns; }

  // The members, elements, columns or components of a composite.
  constexpr uint32_t partCount() const {
    return is(TypeKind::Struct) ? static_cast<uint32_t>(members.size()) : count;
  }
  constexpr const Type* part(uint32_t index) const {
    return is(TypeKind::Struct) ? members[index].type : element;
  }
  constexpr uint32_t offsetOf(uint32_t index) const {
    return is(TypeKind::Struct) ? members[index].offset : index * stride;
  }

  // For a type that has a runtime-sized array: that array, and where it starts.
  constexpr const Type& runtimeArray() const {
    return is(TypeKind::Struct) ? *members.back().type : *this;
  }
  constexpr uint32_t runtimeArrayOffset() const {
    return is(TypeKind::Struct) ? members.back().offset : 0;
  }
  // The fewest bytes that a view of this type covers (WGSL, "MinTypeSize").
  constexpr uint32_t leastSize() const {
    return hasRuntimeArray ? runtimeArrayOffset() + runtimeArray().stride : size;
  }
};

// The basic types, by id. Each scalar kind has one for every count of columns and rows up to 4.
inline constexpr uint32_t kBasicTypeCount = kCount<ScalarKind> * 4 * 4;
extern const Type* const kBasicTypes;

// With one column this is a vector, and with one row as well it is a scalar.
inline const Type* matrixType(ScalarKind scalar, uint32_t columns, uint32_t rows) {
  SKUA_CHECK(columns - 1 < 4 && rows - 1 < 4);
  return kBasicTypes + (numberOf(scalar) * 16 + (columns - 1) * 4 + (rows - 1));
}
inline const Type* vectorType(ScalarKind scalar, uint32_t width) {
  return matrixType(scalar, 1, width);
}
inline const Type* scalarType(ScalarKind scalar) { return matrixType(scalar, 1, 1); }

// The scalar, vector or matrix type with the shape of `type` and components of kind `scalar`.
inline const Type* withScalar(const Type* type, ScalarKind scalar) {
  return matrixType(scalar, type->columns, type->rows);
}

// The type as WGSL spells it.
std::string toText(const Type& type);
std::string toText(const MatrixShape& shape);

}  // namespace skua::wgsl
