#include "wgsl/sema/type_table.h"

#include <algorithm>

#include "base/math.h"
#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"

namespace skua::wgsl {
namespace {

// Gives a composite the properties that follow from containing `part`.
void contain(Type& composite, const Type& part, Span span) {
  composite.isAbstract |= part.isAbstract;
  composite.hasAtomic |= part.hasAtomic;
  composite.hasWideAtomic |= part.hasWideAtomic;
  composite.hasSubgroupMatrix |= part.hasSubgroupMatrix;
  composite.hasBool |= part.hasBool;
  composite.hasArray |= part.hasArray;
  composite.hasRuntimeArray |= part.hasRuntimeArray;
  composite.isConstructible &= part.isConstructible;
  composite.depth = std::max(composite.depth, static_cast<uint8_t>(part.depth + 1));
  if (composite.depth > kMaxTypeNesting)
    fail(span, "types nest more than {} deep", kMaxTypeNesting);
}

// The structure that a function returns if its overload has the result Form::Parts. The first
// member has the type that the function works on, and the second has the same shape.
struct ResultStruct {
  Builtin key;
  std::string_view first;
  std::string_view second;
  ScalarKind (*secondKind)(ScalarKind firstKind);
};

constexpr ResultStruct kResultStructs[] = {
    {Builtin::Frexp, "fract", "exp",
     [](ScalarKind kind) { return isAbstract(kind) ? ScalarKind::AbstractInt : ScalarKind::I32; }},
    {Builtin::Modf, "fract", "whole", [](ScalarKind kind) { return kind; }},
    {Builtin::AtomicCompareExchangeWeak, "old_value", "exchanged",
     [](ScalarKind) { return ScalarKind::Bool; }},
};

constexpr bool returnsStruct(Builtin builtin) {
  const auto& overloads = rowOf(builtin).overloads;
  return std::any_of(overloads.begin(), overloads.end(),
                     [](const Overload& overload) { return overload.result == Form::Parts; });
}

using ResultStructs = PartialTable<kResultStructs, returnsStruct>;

// A subgroup matrix has no layout. It counts as about what one invocation holds of a large one.
constexpr uint32_t kSubgroupMatrixSize = 32;

// Two override-sized types are the same only if both counts are the name of one override.
uint64_t identityOf(const Expr& count) {
  return count.kind == ExprKind::Identifier ? 1ULL << 32 | count.variable()->index
                                            : 2ULL << 32 | count.overrideIndex();
}

uint32_t checkedSize(uint64_t size, Span span) {
  if (size > kMaxTypeBytes)
    fail(span, "this type takes {} bytes; the limit is {}", size, kMaxTypeBytes);
  return static_cast<uint32_t>(size);
}

}  // namespace

TypeTable::TypeTable(Program& program, NameTable& names) : program_(program), names_(names) {
  program.typeCount = kBasicTypeCount;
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
  const Type*& known = entry(TypeKind::Array, element, count);
  if (known) return known;
  Type* type = makeArray(element, span);
  type->count = count;
  type->size = checkedSize(uint64_t{type->stride} * std::max(count, 1U), span);
  type->hasRuntimeArray = count == 0;
  type->isConstructible = count != 0 && element->isConstructible;
  return known = type;
}

const Type* TypeTable::overrideSizedArray(const Type* element, const Expr& count, Span span) {
  const Type*& known = entry(TypeKind::Array, element, identityOf(count));
  if (known) return known;
  Type* type = makeArray(element, span);
  type->overrideCount = &count;
  return known = type;
}

Type* TypeTable::makeBuffer() {
  Type* type = make(TypeKind::Buffer);
  type->stride = type->align = 1;
  return type;
}

const Type* TypeTable::buffer(uint32_t bytes) {
  const Type*& known = entry(TypeKind::Buffer, kBasicTypes, bytes);
  if (known) return known;
  Type* type = makeBuffer();
  type->count = type->size = bytes;
  return known = type;
}

const Type* TypeTable::overrideSizedBuffer(const Expr& bytes) {
  const Type*& known = entry(TypeKind::Buffer, kBasicTypes, identityOf(bytes));
  if (known) return known;
  Type* type = makeBuffer();
  type->overrideCount = &bytes;
  return known = type;
}

// Each element has memory of its own, so the array has neither a size nor a stride.
const Type* TypeTable::bindingArray(const Type* element, uint32_t count, Span span) {
  const Type*& known = entry(TypeKind::BindingArray, element, count);
  if (known) return known;
  Type* type = make(TypeKind::BindingArray);
  type->element = element;
  type->count = count;
  contain(*type, *element, span);
  return known = type;
}

const Type* TypeTable::atomic(const Type* value) {
  const Type*& known = entry(TypeKind::Atomic, value, 0);
  if (known) return known;
  Type* type = make(TypeKind::Atomic);
  type->scalar = value->scalar;
  type->element = value;
  type->size = type->align = value->size;
  type->hasAtomic = true;
  type->hasWideAtomic = value->is(TypeKind::Vector);
  return known = type;
}

const Type* TypeTable::subgroupMatrix(MatrixShape shape) {
  static_assert(kMaxMatrixSide <= UINT16_MAX);
  const uint64_t detail = uint64_t{shape.columns << 16 | shape.rows} << 16 |
                          numberOf(shape.role) << 8 | numberOf(shape.component);
  const Type*& known = entry(TypeKind::SubgroupMatrix, kBasicTypes, detail);
  if (known) return known;
  Type* type = make(TypeKind::SubgroupMatrix);
  type->scalar = rowOf(shape.component).scalar;
  type->shape = shape;
  type->size = kSubgroupMatrixSize;
  type->align = rowOf(type->scalar).size;
  type->hasSubgroupMatrix = true;
  type->isConstructible = true;
  return known = type;
}

const Type* TypeTable::byte(MatrixComponent component) {
  const Type*& known = entry(TypeKind::Byte, kBasicTypes, numberOf(component));
  if (known) return known;
  Type* type = make(TypeKind::Byte);
  type->scalar = rowOf(component).scalar;
  type->shape.component = component;
  return known = type;
}

const Type* TypeTable::pointer(AddressSpace space, const Type* element, Access access) {
  const uint64_t detail = numberOf(space) << 8 | numberOf(access);
  const Type*& known = entry(TypeKind::Pointer, element, detail);
  if (known) return known;
  Type* type = make(TypeKind::Pointer);
  type->space = space;
  type->access = access;
  type->element = element;
  return known = type;
}

const Type* TypeTable::handle(const Type& model) {
  const uint64_t detail = numberOf(model.dimension) << 24 | numberOf(model.format) << 16 |
                          numberOf(model.access) << 8 | (model.takesAtomics ? 2U : 0U) |
                          (model.multisampled ? 1U : 0U);
  const Type*& known = entry(model.kind, scalarType(model.scalar), detail);
  if (known) return known;
  Type* type = program_.arena.make<Type>(model);
  type->id = program_.typeCount++;
  return known = type;
}

// WGSL, "Structure Member Layout".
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
  const Type*& known = entry(TypeKind::Struct, value, numberOf(builtin));
  if (known) return known;
  const auto member = [&](std::string_view name, const Type* type) {
    return Member{names_.intern(name)->text, {}, type, 0, type->size, type->align};
  };
  const ResultStruct& row = ResultStructs::find(builtin);
  const std::array<Member, 2> members = {
      member(row.first, value),
      member(row.second, withScalar(value, row.secondKind(value->scalar)))};
  const std::string text = format("__{}_result<{}>", builtin, *value);
  const std::span<char> name = program_.arena.copy(text.data(), text.size());
  Type* type = makeStruct({name.data(), name.size()}, program_.arena.copy(members.data(), 2), {});
  type->scalar = value->scalar;
  if (type->isAbstract) abstractResults_.emplace(type->id, builtin);
  return known = type;
}

const Type* TypeTable::rebuild(const Type* type, ScalarKind scalar) {
  const Type*& known = rebuilt_[{type->id, scalar}];
  if (known) return known;
  // Abstract values are sized as if 32-bit, so the new type is at most twice as large.
  static_assert(uint64_t{2} * kMaxConstantBytes <= kMaxTypeBytes, "this cannot fail");
  if (type->is(TypeKind::Array))
    return known = array(withScalar(type->element, scalar), type->count, {});
  SKUA_CHECK(type->is(TypeKind::Struct));
  const Builtin builtin = abstractResults_.at(type->id);
  return known = result(builtin, withScalar(type->members[0].type, scalar));
}

}  // namespace skua::wgsl
