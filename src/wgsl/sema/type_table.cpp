#include "wgsl/sema/type_table.h"

#include <algorithm>

#include "base/math.h"
#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"

namespace skua::wgsl {
namespace {

// Gives a composite the properties that follow from containing `part`.
void contain(Type& whole, const Type& part, Span span) {
  whole.isAbstract |= part.isAbstract;
  whole.hasAtomic |= part.hasAtomic;
  whole.hasBool |= part.hasBool;
  whole.hasArray |= part.hasArray;
  whole.hasRuntimeArray |= part.hasRuntimeArray;
  whole.isConstructible &= part.isConstructible;
  whole.depth = std::max(whole.depth, static_cast<uint8_t>(part.depth + 1));
  if (whole.depth > kMaxTypeNesting) fail(span, "types nest more than {} deep", kMaxTypeNesting);
}

uint32_t checkedSize(uint64_t size, Span span) {
  if (size > kMaxTypeBytes)
    fail(span, "this type takes {} bytes; the limit is {}", size, kMaxTypeBytes);
  return static_cast<uint32_t>(size);
}

}  // namespace

TypeTable::TypeTable(Program& program, NameTable& names) : program_(program), names_(names) {
  program.typeCount = kFlatTypeCount;
}

Type* TypeTable::make(TypeKind kind) {
  Type* type = program_.arena.make<Type>(kind);
  type->id = program_.typeCount++;
  return type;
}

Type* TypeTable::makeArray(const Type* element, Span span) {
  Type* type = make(TypeKind::Array);
  type->scalar = element->scalar;
  type->element = element;
  type->align = element->align;
  type->stride = checkedSize(roundUp<uint64_t>(element->size, element->align), span);
  type->hasArray = true;
  contain(*type, *element, span);
  return type;
}

const Type* TypeTable::array(const Type* element, uint32_t count, Span span) {
  const Type*& known = slot(TypeKind::Array, element, count);
  if (known) return known;
  Type* type = makeArray(element, span);
  type->count = count;
  type->size = checkedSize(uint64_t{type->stride} * std::max(count, 1U), span);
  type->hasRuntimeArray = count == 0;
  type->isConstructible = count != 0 && element->isConstructible;
  return known = type;
}

const Type* TypeTable::overrideSizedArray(const Type* element, const Expr& count, Span span) {
  // Two such types are the same only if both counts are the name of one override.
  const bool isName = count.kind == ExprKind::Identifier;
  const uint64_t detail = isName ? 1ULL << 32 | count.variable->index : 2ULL << 32 | count.slot;
  const Type*& known = slot(TypeKind::Array, element, detail);
  if (known) return known;
  Type* type = makeArray(element, span);
  type->overrideCount = &count;
  return known = type;
}

const Type* TypeTable::atomic(ScalarKind scalar) {
  const Type*& known = slot(TypeKind::Atomic, scalarType(scalar), 0);
  if (known) return known;
  Type* type = make(TypeKind::Atomic);
  type->scalar = scalar;
  type->element = scalarType(scalar);
  type->size = type->align = type->element->size;
  type->hasAtomic = true;
  return known = type;
}

const Type* TypeTable::pointer(AddressSpace space, const Type* element, Access access) {
  const uint64_t detail = static_cast<uint64_t>(space) << 8 | static_cast<uint64_t>(access);
  const Type*& known = slot(TypeKind::Pointer, element, detail);
  if (known) return known;
  Type* type = make(TypeKind::Pointer);
  type->space = space;
  type->access = access;
  type->element = element;
  return known = type;
}

const Type* TypeTable::handle(const Type& model) {
  const uint64_t detail = static_cast<uint64_t>(model.dimension) << 24 |
                          static_cast<uint64_t>(model.format) << 16 |
                          static_cast<uint64_t>(model.access) << 8 | (model.multisampled ? 1U : 0U);
  const Type*& known = slot(model.kind, scalarType(model.scalar), detail);
  if (known) return known;
  Type* type = program_.arena.make<Type>(model);
  type->id = program_.typeCount++;
  return known = type;
}

Type* TypeTable::makeStruct(std::string_view name, std::span<Member> members, Span span) {
  Type* type = make(TypeKind::Struct);
  type->name = name;
  type->members = members;
  type->isConstructible = true;
  uint64_t end = 0;
  for (Member& member : members) {
    member.offset = checkedSize(roundUp<uint64_t>(end, member.align), span);
    end = uint64_t{member.offset} + member.size;
    type->align = std::max(type->align, member.align);
    contain(*type, *member.type, span);
  }
  type->size = checkedSize(roundUp<uint64_t>(end, type->align), span);
  return type;
}

const Type* TypeTable::structure(std::string_view name, std::span<Member> members, Span span) {
  return program_.structs.emplace_back(makeStruct(name, members, span));
}

const Type* TypeTable::result(Builtin builtin, const Type* value) {
  const Type*& known = slot(TypeKind::Struct, value, static_cast<uint64_t>(builtin));
  if (known) return known;
  const auto member = [&](std::string_view name, const Type* type) {
    return Member{names_.intern(name)->text, {}, type, 0, type->size, type->align};
  };
  std::array<Member, 2> members = {member("fract", value), member("whole", value)};
  if (builtin == Builtin::Frexp) {
    const ScalarKind exponent = value->isAbstract ? ScalarKind::AbstractInt : ScalarKind::I32;
    members[1] = member("exp", withScalar(value, exponent));
  } else if (builtin == Builtin::AtomicCompareExchangeWeak) {
    members = {member("old_value", value), member("exchanged", scalarType(ScalarKind::Bool))};
  }
  const std::string text = format("__{}_result<{}>", builtin, *value);
  const std::span<char> name = program_.arena.copy(text.data(), text.size());
  Type* type = makeStruct({name.data(), name.size()}, program_.arena.copy(members.data(), 2), {});
  type->scalar = value->scalar;
  return known = type;
}

const Type* TypeTable::rebuild(const Type* type, ScalarKind scalar) {
  const Type*& known = rebuilt_[{type->id, scalar}];
  if (known) return known;
  // Abstract values are sized as if 32-bit, so the new type is no larger, and cannot fail.
  if (type->is(TypeKind::Array))
    return known = array(withScalar(type->element, scalar), type->count, {});
  const Builtin builtin = isFloat(type->members[1].type->scalar) ? Builtin::Modf : Builtin::Frexp;
  return known = result(builtin, withScalar(type->members[0].type, scalar));
}

}  // namespace skua::wgsl
