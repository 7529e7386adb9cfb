// How large a WGSL program may be. Past any of these comes a diagnostic.
// The depths bound every recursion over the tree, which must fit a 256 KiB stack.

#pragma once

#include <cstdint>

namespace skua::wgsl {

inline constexpr uint32_t kMaxSourceBytes = 16U << 20;
// The tokens after a `<` that may yet turn out to start a template list, which are all held.
inline constexpr uint32_t kMaxUndecidedTokens = 1U << 22;
// Of one name or number. Diagnostics quote them.
inline constexpr uint32_t kMaxTokenBytes = 4096;
// Brackets, parentheses, template lists, unary operators and right operands inside one another.
inline constexpr uint32_t kMaxExpressionNesting = 256;
// The height of an expression's tree: also counts chains such as a + b + c and a.b.c.
inline constexpr uint32_t kMaxExpressionHeight = 512;
// Braces inside a function's body.
inline constexpr uint32_t kMaxStatementNesting = 127;
// The `else if` clauses that lead to any one statement.
inline constexpr uint32_t kMaxElseIfClauses = 512;
inline constexpr uint32_t kMaxTypeNesting = 64;
inline constexpr uint32_t kMaxStructMembers = 16383;
inline constexpr uint32_t kMaxParameters = 255;
inline constexpr uint32_t kMaxCaseSelectors = 16383;
// The rows, and the columns, of a subgroup matrix.
inline constexpr uint32_t kMaxMatrixSide = 1024;
inline constexpr uint32_t kMaxTypeBytes = UINT32_MAX;
// The size of a value, of all the variables of a function, and of all a shader's private ones.
inline constexpr uint32_t kMaxValueBytes = 1U << 20;
// The size of a constant that is built from its parts, which is more than a source can spell out.
// What is needed of it at run time is a value.
inline constexpr uint32_t kMaxConstantBytes = 4 * kMaxSourceBytes;
// For checking a module, and again for emitting a shader: see budget.h.
inline constexpr uint64_t kBaseSteps = 1U << 24;
inline constexpr uint64_t kStepsPerToken = 4;
// The size of a shader's SPIR-V once every call is inlined, which is what drivers compile.
inline constexpr uint64_t kMaxInlinedWords = 1U << 24;
// In all the arguments of one print.
inline constexpr uint32_t kMaxPrintedComponents = 32;
inline constexpr uint32_t kMaxWarnings = 32;

}  // namespace skua::wgsl
