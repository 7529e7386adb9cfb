#include "wgsl/tree.h"

#include <algorithm>

namespace skua::wgsl {

const Expr* textureArgument(const Expr& call, TextureArgument role) {
  const TextureArguments& roles = call.textureArguments();
  const TextureArgument* found = std::find(roles.begin(), roles.end(), role);
  return found == roles.end() ? nullptr : call.operandList[found - roles.begin()];
}

static Variable* findRoot(const Expr& expr) {
  const Expr* base = &expr;
  while (base->kind != ExprKind::Identifier) base = &base->operand(0);
  return base->variable()->root ? base->variable()->root : base->variable();
}

const Variable* rootOf(const Expr& expr) { return findRoot(expr); }
Variable* rootOf(Expr& expr) { return findRoot(expr); }

std::vector<const Function*> withCallees(const Program& program, std::vector<bool> chosen) {
  std::vector<const Function*> functions;
  for (size_t i = chosen.size(); i-- > 0;) {
    if (!chosen[i]) continue;
    functions.push_back(program.functions[i]);
    for (const Function* callee : program.functions[i]->callees) chosen[callee->index] = true;
  }
  std::reverse(functions.begin(), functions.end());
  return functions;
}

}  // namespace skua::wgsl
