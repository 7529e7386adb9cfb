// The alias analysis of WGSL makes it enough to follow each root by itself: no function may read
// memory through one root and write it through another.

#include "wgsl/sema/stable_loads.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace skua::wgsl {

void StableLoads::beginFunction(const Function& function) {
  locals_.assign(function.localCount, {});
  loads_.clear();
  initializedVars_.clear();
}

StableLoads::Effects StableLoads::endFunction() {
  endExpressions();
  // Pointers hide the uses of a `var`, so it counts as being in use until here.
  for (const Variable* variable : initializedVars_) {
    if (!variable->isAssigned) check(locals_[variable->index].source);
  }
  return std::exchange(effects_, 0);
}

void StableLoads::beginLoop() { loops_.push_back({static_cast<LoadIndex>(loads_.size()), {}}); }

void StableLoads::endLoop() {
  for (const LoadIndex index : loops_.back().used) check(index);
  loops_.pop_back();
}

void StableLoads::load(Expr& load) {
  load.setStable(true);
  if (load.operand(0).access == Access::Read) return;
  inUse_.push_back(static_cast<LoadIndex>(loads_.size()));
  loads_.push_back({&load, rootOf(load), expressionsStart_});
}

void StableLoads::declare(const Variable& variable) {
  const Expr* origin = variable.initializer;
  if (!origin || origin->phase != Phase::Runtime) return;
  while (origin->kind == ExprKind::Index || origin->kind == ExprKind::Member) {
    origin = &origin->operand(0);
  }
  LoadIndex& source = locals_[variable.index].source;
  if (!loads_.empty() && loads_.back().expr == origin) {
    source = static_cast<LoadIndex>(loads_.size() - 1);
  } else if (origin->kind == ExprKind::Identifier && !origin->variable()->atModuleScope) {
    source = locals_[origin->variable()->index].source;
  }
  if (source != kNoLoad && variable.kind == VariableKind::Var) {
    initializedVars_.push_back(&variable);
  }
}

void StableLoads::use(const Variable& variable) {
  const LoadIndex source = locals_[variable.index].source;
  if (source == kNoLoad) return;
  inUse_.push_back(source);
  const auto outermost = std::partition_point(
      loops_.begin(), loops_.end(), [&](const Loop& loop) { return loop.firstLoad <= source; });
  if (outermost != loops_.end()) outermost->used.push_back(source);
}

void StableLoads::write(const Variable& root) {
  if (root.type->isBasic()) return;
  if (root.atModuleScope) return apply(Effects{1} << root.index % kClassCount);
  locals_[root.index].written = ++clock_;
}

void StableLoads::apply(Effects effects) {
  effects_ |= effects;
  ++clock_;
  for (; effects != 0; effects &= effects - 1) {
    lastEffects_[static_cast<size_t>(std::countr_zero(effects))] = clock_;
  }
}

void StableLoads::check(LoadIndex index) {
  const Load& load = loads_[index];
  Time changed = load.root->atModuleScope ? lastEffects_[load.root->index % kClassCount]
                                          : locals_[load.root->index].written;
  // After a barrier, other invocations may write the memory that they share with this one.
  if (rowOf(load.expr->operand(0).space).isSharedWritable) {
    changed = std::max(changed, lastEffects_[kClassCount]);
  }
  if (changed > load.time) load.expr->setStable(false);
}

void StableLoads::checkUses() {
  for (const LoadIndex index : inUse_) check(index);
  inUse_.clear();
}

}  // namespace skua::wgsl
