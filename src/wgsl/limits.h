// How large a WGSL program may be. Past any of these comes a diagnostic.
// The depths bound every recursion over the tree, which must fit a 256 KiB stack.

#pragma once

#include <cstdint>

namespace skua::wgsl {

inline constexpr uint32_t kMaxSourceBytes = 64U << 20;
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
inline constexpr uint32_t kMaxTypeBytes = UINT32_MAX;
// The size of a value, and of a variable in the function or private address space.
inline constexpr uint32_t kMaxValueBytes = 1U << 20;
// Analyses whose cost can outgrow the source (many entry points over one large call graph, say)
// share a budget of steps: this many, and kStepsPerSourceByte for each byte.
inline constexpr uint64_t kBaseSteps = 1U << 24;
inline constexpr uint64_t kStepsPerSourceByte = 64;
inline constexpr uint32_t kMaxWarnings = 32;

}  // namespace skua::wgsl
