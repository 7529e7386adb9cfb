// Makes and interns one module's types, and knows the automatic conversions between them.

#pragma once

#include <compare>
#include <map>

#include "wgsl/syntax/names.h"
#include "wgsl/tree.h"

namespace skua::wgsl {

// Whether a scalar converts automatically (WGSL, "Conversion Rank").
constexpr bool converts(ScalarKind from, ScalarKind to) {
  return from == to || (from == ScalarKind::AbstractInt && to != ScalarKind::Bool) ||
         (from == ScalarKind::AbstractFloat && isFloat(to));
}

// The kind that an abstract value takes where nothing else decides it.
constexpr ScalarKind concrete(ScalarKind kind) {
  if (kind == ScalarKind::AbstractInt) return ScalarKind::I32;
  return kind == ScalarKind::AbstractFloat ? ScalarKind::F32 : kind;
}

// The kind that both convert to. If there is none, the result is one that a later check rejects.
constexpr ScalarKind common(ScalarKind a, ScalarKind b) { return converts(a, b) ? b : a; }

class TypeTable {
 public:
  TypeTable(Program& program, NameTable& names);

  // A `count` of 0 is for a runtime-sized array. Fails at `span` if the type is too large.
  const Type* array(const Type* element, uint32_t count, Span span);
  const Type* overrideSizedArray(const Type* element, const Expr& count, Span span);
  // A `bytes` of 0 is for a runtime-sized buffer.
  const Type* buffer(uint32_t bytes);
  const Type* overrideSizedBuffer(const Expr& bytes);
  // A `count` of 0 leaves the length to the layout.
  const Type* bindingArray(const Type* element, uint32_t count, Span span);
  const Type* atomic(const Type* value);
  const Type* subgroupMatrix(MatrixShape shape);
  const Type* byte(MatrixComponent component);
  const Type* pointer(AddressSpace space, const Type* element, Access access);
  // A texture or sampler type with the same fields as `model`.
  const Type* handle(const Type& model);
  // Sets each member's offset from the sizes and alignments that they come with.
  const Type* structure(std::string_view name, std::span<Member> members, Span span);
  // The structure that a function such as frexp returns for an argument of type `value`.
  const Type* result(Builtin builtin, const Type* value);

  // The same shape with another scalar kind. An array or structure must be abstract.
  const Type* withScalar(const Type* type, ScalarKind scalar) {
    return type->isBasic() ? wgsl::withScalar(type, scalar) : rebuild(type, scalar);
  }
  const Type* concretize(const Type* type) {
    return type->isAbstract ? withScalar(type, concrete(type->scalar)) : type;
  }
  bool canConvert(const Type* from, const Type* to) {
    return from == to || (from->isAbstract && from->kind == to->kind &&
                          converts(from->scalar, to->scalar) && withScalar(from, to->scalar) == to);
  }

 private:
  struct Key {
    TypeKind kind;
    uint32_t element;  // Its id.
    uint64_t detail;
    auto operator<=>(const Key&) const = default;
  };

  const Type*& entry(TypeKind kind, const Type* element, uint64_t detail) {
    return interned_[{kind, element->id, detail}];
  }
  Type* make(TypeKind kind);
  Type* makeArray(const Type* element, Span span);
  Type* makeBuffer();
  Type* makeStruct(std::string_view name, std::span<Member> members, Span span);
  const Type* rebuild(const Type* type, ScalarKind scalar);

  Program& program_;
  NameTable& names_;
  // Not hashed, since the source could choose keys that collide.
  std::map<Key, const Type*> interned_;
  std::map<std::pair<uint32_t, ScalarKind>, const Type*> rebuilt_;  // By the abstract type's id.
  // The function that returns each abstract structure, by the type's id.
  std::map<uint32_t, Builtin> abstractResults_;
};

}  // namespace skua::wgsl
