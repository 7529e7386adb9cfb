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

// `span` is that of the operator.
const Type* resolveUnary(Operator op, const Expr& operand, Span span);
// The result is null if no overload fits; `failBinary` then says why.
Signature resolveBinary(Operator op, const Expr& left, const Expr& right);
[[noreturn]] void failBinary(Operator op, const Expr& left, const Expr& right, Span span,
                             std::string_view source);

// `templateType` is the type in the call's template list, or null if the function takes none.
Signature resolveBuiltin(const Expr& call, const Type* templateType, TypeTable& types);
Signature resolveTextureBuiltin(const Expr& call, TypeTable& types);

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

}  // namespace skua::wgsl
