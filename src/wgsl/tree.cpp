#include "wgsl/tree.h"

#include <algorithm>
#include <bit>

#include "wgsl/words.h"

namespace skua::wgsl {

Spellings spellings(Operator) {
  static constexpr auto kWords = words<22>("= - ! ~ + - * / % & | ^ << >> == != < <= > >= && ||");
  return kWords;
}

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
