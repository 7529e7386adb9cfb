#include "wgsl/tree.h"

#include <bit>

namespace skua::wgsl {

const Expr* textureArgument(const Expr& call, TextureArgument role) {
  const uint32_t bit = 1U << static_cast<uint32_t>(role);
  if ((call.textureArguments & bit) == 0) return nullptr;
  return call.operandList[std::popcount(call.textureArguments & (bit - 1))];
}

static Variable* findRoot(const Expr& expr) {
  const Expr* base = &expr;
  while (base->kind != ExprKind::Identifier) base = &base->operand(0);
  return base->variable->root ? base->variable->root : base->variable;
}

const Variable* rootOf(const Expr& expr) { return findRoot(expr); }
Variable* rootOf(Expr& expr) { return findRoot(expr); }

}  // namespace skua::wgsl
