#include "wgsl/types.h"

#include <array>

#include "base/format.h"
#include "wgsl/diagnostics.h"
#include "wgsl/tree.h"

namespace skua::wgsl {
namespace {

struct BasicTypes {
  std::array<Type, kBasicTypeCount> all;

  constexpr BasicTypes() {
    for (uint32_t id = 0; id < kBasicTypeCount; ++id) {
      Type& type = all[id];
      type.id = id;
      type.scalar = kAll<ScalarKind>[id / 16];
      type.columns = static_cast<uint8_t>(id / 4 % 4 + 1);
      type.rows = static_cast<uint8_t>(id % 4 + 1);
      type.isAbstract = isAbstract(type.scalar);
      type.hasBool = type.scalar == ScalarKind::Bool;
      type.isConstructible = true;
      layOut(type);
    }
  }

  // WGSL, "Alignment and Size".
  constexpr void layOut(Type& type) const {
    const uint32_t scalarSize = rowOf(type.scalar).size;
    type.size = scalarSize * type.rows;
    type.align = type.rows == 3 ? scalarSize * 4 : type.size;
    if (type.columns > 1) {
      type.kind = TypeKind::Matrix;
      type.depth = 2;
      type.count = type.columns;
      type.stride = type.align;
      type.size = type.stride * type.columns;
      type.element = &all[type.id - (type.columns - 1U) * 4];
    } else if (type.rows > 1) {
      type.kind = TypeKind::Vector;
      type.depth = 1;
      type.count = type.rows;
      type.stride = scalarSize;
      type.element = &all[type.id - (type.rows - 1U)];
    }
  }
};

constexpr BasicTypes kTypes;

std::string countText(const Type& type) {
  if (!type.overrideCount) return std::to_string(type.count);
  const bool isNamed = type.overrideCount->kind == ExprKind::Identifier;
  return std::string(isNamed ? type.overrideCount->variable()->name : "(an override-expression)");
}

std::string arrayText(const Type& type) {
  if (type.isRuntimeArray()) return format("array<{}>", *type.element);
  return format("array<{}, {}>", *type.element, countText(type));
}

std::string pointerText(const Type& type) {
  if (type.space != AddressSpace::Storage) return format("ptr<{}, {}>", type.space, *type.element);
  return format("ptr<storage, {}, {}>", *type.element, type.access);
}

}  // namespace

constexpr const Type* kBasicTypes = kTypes.all.data();

std::string toText(const MatrixShape& shape) {
  return format("{}<{}, {}, {}>", shape.role, shape.component, shape.columns, shape.rows);
}

std::string toText(const Type& type) {
  const std::string_view multisampled = type.multisampled ? "multisampled_" : "";
  switch (type.kind) {
    case TypeKind::Scalar: return std::string(toText(type.scalar));
    case TypeKind::Vector: return format("vec{}<{}>", type.count, type.scalar);
    case TypeKind::Matrix: return format("mat{}x{}<{}>", type.count, +type.rows, type.scalar);
    case TypeKind::Atomic: return format("atomic<{}>", *type.element);
    case TypeKind::Array: return arrayText(type);
    case TypeKind::Struct: return std::string(type.name);
    case TypeKind::SubgroupMatrix: return toText(type.shape);
    case TypeKind::Byte: return std::string(toText(type.shape.component));
    case TypeKind::Buffer:
      return type.isRuntimeBuffer() ? "buffer" : format("buffer<{}>", countText(type));
    case TypeKind::BindingArray:
      return type.count == 0 ? format("binding_array<{}>", *type.element)
                             : format("binding_array<{}, {}>", *type.element, type.count);
    case TypeKind::Pointer: return pointerText(type);
    case TypeKind::Sampler: return "sampler";
    case TypeKind::ComparisonSampler: return "sampler_comparison";
    case TypeKind::SampledTexture:
      return format("texture_{}{}<{}>", multisampled, type.dimension, type.scalar);
    case TypeKind::DepthTexture: return format("texture_depth_{}{}", multisampled, type.dimension);
    case TypeKind::StorageTexture:
      return format("texture_storage_{}<{}, {}>", type.dimension, type.format,
                    type.takesAtomics ? "atomic" : toText(type.access));
    case TypeKind::ExternalTexture: return "texture_external";
  }
  failUnreachable();
}

}  // namespace skua::wgsl
