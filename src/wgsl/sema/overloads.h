// Overload resolution for operators and built-in functions. Their operands have been checked and
// loaded; these functions only choose types, and fail if no overload takes the operands.

#pragma once

#include <array>

#include "wgsl/sema/type_table.h"

namespace skua::wgsl {

// The overload that was chosen.
struct Signature {
  // The type that each operand is to be converted to.
  std::array<const Type*, kMostBuiltinArguments> parameters = {};
  const Type* result = nullptr;
  TextureArguments textureArguments = {};
};

// What the template list of a call names.
struct TemplateList {
  const Type* type = nullptr;
  std::optional<Majorness> order;
};

// `span` is that of the operator.
const Type* resolveUnary(Operator op, const Expr& operand, Span span);
// The result is null if no overload fits; `failBinary` then says why.
Signature resolveBinary(Operator op, const Expr& left, const Expr& right);
[[noreturn]] void failBinary(Operator op, const Expr& left, const Expr& right, Span span,
                             std::string_view source);

Signature resolveBuiltin(const Expr& call, const TemplateList& list, TypeTable& types);
Signature resolveTextureBuiltin(const Expr& call, TypeTable& types);
Signature resolveMatrixBuiltin(const Expr& call, const TemplateList& list, TypeTable& types);

// The component of a subgroup matrix that `type` names, if it names one.
std::optional<MatrixComponent> matrixComponentOf(const Type& type);

// Whether the bytes of a buffer can be seen as this type.
inline bool isViewable(const Type& type) {
  return rowOf(type.kind).isPlain && !type.overrideCount && !type.hasBool && !type.hasAtomic &&
         !type.hasSubgroupMatrix;
}

// A list in a message is cut short once it has this many bytes.
inline constexpr size_t kLongestList = 400;

// `candidates` has a line for each form that the function does take.
[[noreturn]] void failArguments(const Expr& call, std::string_view name,
                                std::string_view candidates);

// The integer type of the given width that an operand which may be signed or not is taken as.
inline const Type* indexType(const Expr& operand, uint32_t width = 1) {
  return vectorType(operand.type->scalar == ScalarKind::U32 ? ScalarKind::U32 : ScalarKind::I32,
                    width);
}

// The same for an offset, a size or a stride, which may be as large as any u32.
inline const Type* countType(const Expr& operand) {
  return scalarType(operand.type->scalar == ScalarKind::I32 ? ScalarKind::I32 : ScalarKind::U32);
}

}  // namespace skua::wgsl
