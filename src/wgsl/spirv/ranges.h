// What is known about a function's integers, so that needless checks can be left out.
// The emitter reports each statement as it goes; a range then holds whenever control is at that
// point. Only `let`s, built-in inputs and `var`s whose address is never taken are followed, so no
// expression or call can change a fact.

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "wgsl/budget.h"
#include "wgsl/tree.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl::spirv {

// The integers from `min` to `max`, both included.
struct Range {
  int64_t min = 0;
  int64_t max = 0;

  static Range of(ScalarKind kind) {
    return kind == ScalarKind::I32 ? Range{INT32_MIN, INT32_MAX} : Range{0, UINT32_MAX};
  }
  bool contains(int64_t value) const { return min <= value && value <= max; }
  bool isWithin(Range outer) const { return outer.min <= min && max <= outer.max; }
};

// The proof that a loop ends: a variable that every iteration moves towards a bound.
struct Induction {
  const Variable* variable = nullptr;  // Null if there is no proof.
  Range range;                         // Of the variable, in an iteration that passed the test.
  const Stmt* test = nullptr;          // The first statement of the body, if the test is there.
  bool hasFixedCount = false;  // The test is the loop's whole condition, and all in it is constant.
};

class Ranges {
 public:
  Ranges(const Shader& shader, const Function& function, Budget& budget);

  // Covers every component of an integer scalar or vector, or of the memory it refers to.
  Range of(const Expr& expr) const;

  void declare(const Variable& variable);
  void assign(const AssignStmt& assignment);

  // Brackets code that may not run: what it assigned is unknown afterwards.
  size_t beginBranch() const { return assigned_.size(); }
  void endBranch(size_t begin);

  // Call after the loop's initializer. Forgets whatever the loop assigns.
  Induction beginLoop(const LoopStmt& loop);
  // Call, inside a branch, where an iteration has passed the test.
  void assume(const Induction& induction);

 private:
  struct Fact {
    bool isDeclared = false;
    bool isKnown = false;
    std::array<Range, 4> components;
  };
  struct LoopTest;

  Range of(const Expr& expr, uint32_t component, int depth) const;
  Range ofVariable(const Variable& variable, uint32_t component) const;
  Range ofInput(const IoAttributes& io, ScalarKind kind, uint32_t component) const;
  Range ofConstruct(const Expr& expr, uint32_t component, int depth) const;
  Range ofBuiltinCall(const Expr& call, uint32_t component, int depth) const;
  void set(const Variable& variable, Range range);
  Induction prove(const LoopTest& test, const AssignStmt& step, Range start) const;

  const Shader& shader_;
  const Function& function_;
  Budget& budget_;
  std::vector<Fact> facts_;         // By Variable::index.
  std::vector<uint32_t> assigned_;  // The variables assigned in the open branches.
};

}  // namespace skua::wgsl::spirv
