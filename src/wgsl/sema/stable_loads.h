// Finds the loads of large values that need no copy, and sets their Expr::isStable.
// A load is stable if nothing can change its memory while the value is in use: until the end of
// its statement, or until the last use of the `let` or unwritten `var` that it initialises.
// The checker reports what a function does in source order. That is also the order of execution,
// except in loops, so a use inside a loop counts as lasting until the end of the loop.

#pragma once

#include <array>
#include <vector>

#include "wgsl/tree.h"

namespace skua::wgsl {

class StableLoads {
 public:
  // What a call may do to module-scope variables: one bit for a barrier, and one for a write to
  // each class of variable. Variables that share a class only cost one another a copy.
  using Effects = uint64_t;
  static constexpr uint32_t kClassCount = 63;
  static constexpr Effects kBarrier = Effects{1} << kClassCount;

  void beginFunction(const Function& function);
  // Returns the effects of calling the function.
  Effects endFunction();
  void beginLoop();
  void endLoop();
  // Every expression that has been checked so far has been evaluated.
  void endExpressions() {
    if (!inUse_.empty()) checkUses();
    expressionsStart_ = clock_;
  }

  // The checker reports each Load of a large type, and each declaration and use of a local `let` or
  // `var` of such a type.
  void load(Expr& load);
  void declare(const Variable& variable);
  void use(const Variable& variable);

  // `root` is as `rootOf` gives it.
  void write(const Variable& root);
  void apply(Effects effects);

 private:
  using Time = uint32_t;       // The number of writes, calls and barriers so far.
  using LoadIndex = uint32_t;  // Into `loads_`.
  static constexpr LoadIndex kNoLoad = UINT32_MAX;

  struct Load {
    Expr* expr;
    const Variable* root;
    Time time;  // No later than the load itself.
  };
  struct Local {
    Time written = 0;
    LoadIndex source = kNoLoad;  // The load that its value is, or is a part of.
  };
  struct Loop {
    LoadIndex firstLoad;
    std::vector<LoadIndex> used;  // Loads before this loop, and inside any that encloses it.
  };

  void check(LoadIndex index);
  void checkUses();

  Time clock_ = 0;
  Time expressionsStart_ = 0;
  std::array<Time, kClassCount + 1> lastEffects_ = {};  // By the bit of Effects.
  Effects effects_ = 0;
  std::vector<Local> locals_;  // By Variable::index.
  std::vector<Load> loads_;
  std::vector<LoadIndex> inUse_;                  // By the expressions that are not yet evaluated.
  std::vector<Loop> loops_;                       // The open ones, innermost last.
  std::vector<const Variable*> initializedVars_;  // The `var`s that have a `source`.
};

}  // namespace skua::wgsl
