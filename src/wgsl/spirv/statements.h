// What the two ways of emitting a function's body share: all but the shape of its control flow.
// structured_flow.cpp nests it as the source does, and flat_flow.cpp nests as little as it can.

#pragma once

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/expressions.h"

namespace skua::wgsl::spirv {

class Statements {
 protected:
  // Starts the variant's SPIR-V function.
  Statements(Context& context, Variant& variant);

  // A statement that neither holds others nor jumps.
  // Out of line, so that a level of nesting costs the stack only what its own statement needs.
  [[gnu::noinline]] void simpleStatement(const Stmt& stmt);

  // Call before a loop. Returns the variable that bounds the loop, or null if it needs none.
  const Place* newCounter(const Induction& induction);
  // Call at the end of an iteration. Returns whether the loop ends there; no value if it never
  // does.
  Value isLastIteration(const LoopStmt& loop, const Place* counter);

  Context& context_;
  Code& code_;
  Memory& memory_;
  Nesting& nesting_;
  const Function& function_;
  Ranges ranges_;
  Expressions expressions_;

 private:
  void declare(const Variable& variable);
  void assign(const AssignStmt& stmt);
  void evaluate(const Expr& expr);
  Value countIteration(const Place* counter);
};

}  // namespace skua::wgsl::spirv
