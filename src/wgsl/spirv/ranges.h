// Range analysis: what is known about a function's integers, so that needless checks can be left
// out. It runs along with the emitter, which reports the start and the end of every statement. A
// range that it gives holds whenever control is at the point that is being emitted.
//
// It follows only `let`s, built-in inputs, and the local `var`s that nothing but assignments write
// (see Variable::hasHiddenWrites). So no expression or call can change what it knows, and of any
// other value it assumes the whole range of the type.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "wgsl/budget.h"
#include "wgsl/tree.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl::spirv {

// The integers from `min` to `max`, both included, whose lowest `zeros` bits are 0.
struct Range {
  // An end that lies at this distance from 0 is *open*: the integers beyond it belong to the range
  // too. That is how a range holds any i64 or u64, while no sum of two ends overflows.
  static constexpr int64_t kFar = int64_t{1} << 61;

  int64_t min = 0;
  int64_t max = 0;
  int zeros = 0;

  // Every value of a concrete integer kind.
  static Range of(ScalarKind kind);
  static Range exactly(int64_t value);
  // The range of a constant, which is more than the constant if that is far from 0.
  static Range around(Scalar value, ScalarKind kind);

  bool isOpen() const { return min == -kFar || max == kFar; }
  bool contains(int64_t value) const { return min <= value && value <= max; }
  bool isWithin(Range outer) const { return outer.min <= min && max <= outer.max; }

  // The numbers here are powers of two, and only a range with no negative values can be divided.
  bool isMultipleOf(uint32_t number) const { return zeros >= std::countr_zero(number); }
  Range dividedBy(uint32_t number) const;
  // The range of the same 32 bits as a u32.
  Range asUnsigned() const;
};

// The proof that a loop ends: a variable that every iteration moves towards a bound. The test is
// the comparison of the two that ends the loop.
struct Induction {
  const Variable* variable = nullptr;  // Null if there is no proof.
  Range range;                         // Of the variable, in an iteration that passed the test.
  const Stmt* test = nullptr;          // The first statement of the body, if the test is there.
  // At least the number of iterations, if the test is the loop's only condition, and the start, the
  // step and the bound are constant. Otherwise, or if it is above 2^32, it is 0.
  int64_t fixedCount = 0;
};

class Ranges {
 public:
  Ranges(const Shader& shader, const Function& function, uint32_t mostSubgroups, Budget& budget);

  // Returns a range that holds every component of an integer scalar or vector. For a reference, it
  // is the range of what the memory holds.
  Range of(const Expr& expr) const;

  // These two go around every statement. The second takes what the first returned.
  size_t beginStatement() const { return assigned_.size(); }
  void endStatement(const Stmt& stmt, size_t begin);

  // These two go around statements that may not run. What those assign is unknown afterwards.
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
  void declare(const Variable& variable);
  void assign(const AssignStmt& assignment);
  void set(const Variable& variable, Range range);
  Induction prove(const LoopTest& test, const AssignStmt& step, Range start) const;

  const Shader& shader_;
  const Function& function_;
  uint32_t mostSubgroups_;  // In a workgroup.
  Budget& budget_;
  std::vector<Fact> facts_;         // By Variable::index.
  std::vector<uint32_t> assigned_;  // The variables assigned in the open branches.
};

}  // namespace skua::wgsl::spirv
