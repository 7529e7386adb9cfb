#include "types.h"

#include <algorithm>

#include "base/format.h"

namespace skua::fuzz {
namespace {

constexpr const char* kKindNames[] = {"bool", "i32", "u32", "f32", "f16", "", ""};

std::string withArguments(const std::string& generator, Kind kind, const std::string& arguments) {
  return kind >= AbstractInt ? generator : format("{}<{}>", generator, arguments);
}

}  // namespace

bool Type::contains(const Type* other) const {
  return this == other || std::any_of(parts.begin(), parts.end(),
                                      [&](const Type* part) { return part->contains(other); });
}

const Type* Types::intern(Type type) {
  if (!type.parts.empty()) type.scalars = 0;
  for (const Type* part : type.parts) {
    type.isConstructible &= part->isConstructible;
    type.hasBool |= part->hasBool;
    type.hasArray |= part->hasArray;
    type.hasAtomic |= part->hasAtomic;
    type.scalars += part->scalars * type.count;
  }
  return &all_.try_emplace({type.name, type.kind, type.count, type.parts}, type).first->second;
}

const Type* Types::vector(Kind kind, uint32_t width) {
  const Type* scalar = intern({.name = kKindNames[kind], .kind = kind, .hasBool = kind == Bool});
  if (width == 1) return scalar;
  const std::string name = withArguments(format("vec{}", width), kind, scalar->name);
  return intern({name, Shape::Vector, kind, width, {scalar}});
}

const Type* Types::matrix(Kind kind, uint32_t columns, uint32_t rows) {
  const std::string name = withArguments(format("mat{}x{}", columns, rows), kind, kKindNames[kind]);
  return intern({name, Shape::Matrix, kind, columns, {vector(kind, rows)}});
}

const Type* Types::array(const Type* element, uint32_t count) {
  const std::string name =
      withArguments("array", element->kind, format("{}, {}", element->name, count));
  return intern({name, Shape::Array, element->kind, count, {element}, true, false, true});
}

const Type* Types::unsizedArray(const Type* element, const std::string& count) {
  const std::string name = format("array<{}, {}>", element->name, count);
  return intern({name, Shape::Array, element->kind, 0, {element}, false, false, true});
}

const Type* Types::structure(const std::string& name, std::vector<const Type*> members) {
  return intern({name, Shape::Struct, Bool, 1, std::move(members)});
}

const Type* Types::atomic(Kind kind) {
  const std::string name = format("atomic<{}>", kKindNames[kind]);
  return intern({name, Shape::Atomic, kind, 1, {}, false, false, false, true});
}

const Type* Types::handle(const std::string& name) {
  return intern({name, Shape::Handle, Bool, 1, {}, false});
}

const Type* Types::withKind(const Type* type, Kind kind) {
  if (type->shape == Shape::Array) return array(withKind(type->parts[0], kind), type->count);
  if (type->shape == Shape::Matrix) return matrix(kind, type->count, type->parts[0]->count);
  return vector(kind, type->count);
}

}  // namespace skua::fuzz
