#include "types.h"

#include <algorithm>
#include <bit>

#include "base/format.h"
#include "base/math.h"

namespace skua::fuzz {
namespace {

constexpr const char* kKindNames[] = {"bool", "i32", "u32", "i64", "u64",
                                      "f32",  "f16", "f64", "",    ""};
constexpr uint32_t kLongestValue = 17;  // Of an array.

std::string withArguments(const std::string& generator, Kind kind, const std::string& arguments) {
  return kind >= AbstractInt ? generator : format("{}<{}>", generator, arguments);
}

// A matrix or an array.
Type sequence(const std::string& name, Shape shape, const Type* element, uint32_t count) {
  return {.name = name,
          .shape = shape,
          .kind = element->kind,
          .count = count,
          .parts = {element},
          .hasArray = shape == Shape::Array,
          .size = element->stride() * count,
          .align = element->align};
}

}  // namespace

bool Type::contains(const Type* other) const {
  return this == other || std::any_of(parts.begin(), parts.end(),
                                      [&](const Type* part) { return part->contains(other); });
}

const Type* Type::findPart(const std::function<bool(const Type*)>& filter) const {
  if (filter(this)) return this;
  for (const Type* part : parts) {
    if (const Type* found = part->findPart(filter)) return found;
  }
  return nullptr;
}

uint32_t Type::stride() const { return roundUp(size, align); }

const Type* Types::intern(Type type) {
  if (!type.parts.empty()) type.scalars = 0;
  for (const Type* part : type.parts) {
    type.isConstructible &= part->isConstructible;
    type.hasBool |= part->hasBool;
    type.hasArray |= part->hasArray;
    type.hasAtomic |= part->hasAtomic;
    type.hasSubgroupMatrix |= part->hasSubgroupMatrix;
    type.scalars += part->scalars * type.count;
  }
  return &all_.try_emplace({type.name, type.kind, type.count, type.parts}, type).first->second;
}

const Type* Types::vector(Kind kind, uint32_t width) {
  Type type = {.name = kKindNames[kind], .kind = kind, .hasBool = kind == Bool};
  type.size = type.align = kind == F16 ? 2 : is64Bit(kind) ? 8 : 4;
  const Type* scalar = intern(type);
  if (width == 1) return scalar;
  type = {withArguments(format("vec{}", width), kind, scalar->name),
          Shape::Vector,
          kind,
          width,
          {scalar}};
  type.size = scalar->size * width;
  type.align = std::bit_ceil(type.size);
  return intern(type);
}

const Type* Types::matrix(Kind kind, uint32_t columns, uint32_t rows) {
  const std::string name = withArguments(format("mat{}x{}", columns, rows), kind, kKindNames[kind]);
  return intern(sequence(name, Shape::Matrix, vector(kind, rows), columns));
}

const Type* Types::array(const Type* element, uint32_t count) {
  const std::string name =
      withArguments("array", element->kind, format("{}, {}", element->name, count));
  Type type = sequence(name, Shape::Array, element, count);
  type.isConstructible = count <= kLongestValue;
  return intern(type);
}

const Type* Types::unsizedArray(const Type* element, const std::string& count,
                                uint32_t leastCount) {
  Type type =
      sequence(format("array<{}, {}>", element->name, count), Shape::Array, element, leastCount);
  type.count = 0;
  type.isConstructible = false;
  type.isRuntimeSized = count.empty();
  return intern(type);
}

const Type* Types::structure(const std::string& name, const std::vector<Member>& members) {
  Type type = {.name = name, .shape = Shape::Struct, .size = 0, .align = 1};
  for (const Member& member : members) {
    const uint32_t align = member.align ? member.align : member.type->align;
    type.parts.push_back(member.type);
    type.size = roundUp(type.size, align) + (member.size ? member.size : member.type->size);
    type.align = std::max(type.align, align);
  }
  type.isRuntimeSized = type.tail()->isRuntimeSized;
  if (!type.isRuntimeSized) type.size = type.stride();
  return intern(type);
}

const Type* Types::atomic(Kind kind, uint32_t width) {
  const Type* value = vector(kind, width);
  return intern({.name = format("atomic<{}>", value->name),
                 .shape = Shape::Atomic,
                 .kind = kind,
                 .count = width,
                 .isConstructible = false,
                 .hasAtomic = true,
                 .size = value->size,
                 .align = value->align});
}

const Type* Types::handle(const std::string& name) {
  return intern({name, Shape::Handle, Bool, 1, {}, false});
}

const Type* Types::buffer(uint32_t size) {
  return intern({.name = format("buffer<{}>", size),
                 .shape = Shape::Buffer,
                 .count = size,
                 .isConstructible = false,
                 .size = size});
}

const Type* Types::unsizedBuffer(const std::string& size, uint32_t leastSize) {
  return intern({.name = size.empty() ? "buffer" : format("buffer<{}>", size),
                 .shape = Shape::Buffer,
                 .count = 0,
                 .isConstructible = false,
                 .isRuntimeSized = size.empty(),
                 .size = leastSize});
}

const Type* Types::subgroupMatrix(const char* role, const Component& component, uint32_t columns,
                                  uint32_t rows) {
  return intern(
      {.name = format("subgroup_matrix_{}<{}, {}, {}>", role, component.name, columns, rows),
       .shape = Shape::SubgroupMatrix,
       .count = columns,
       .hasSubgroupMatrix = true,
       .component = &component,
       .rows = rows});
}

const Type* Types::withKind(const Type* type, Kind kind) {
  if (type->shape == Shape::Array) return array(withKind(type->parts[0], kind), type->count);
  if (type->shape == Shape::Matrix) return matrix(kind, type->count, type->parts[0]->count);
  return vector(kind, type->count);
}

}  // namespace skua::fuzz
