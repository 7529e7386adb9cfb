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
  SKUA_NOINLINE void simpleStatement(const Stmt& stmt);

  // A loop that is being emitted.
  struct OpenLoop {
    Induction induction;
    const Place* counter = nullptr;   // Bounds the loop. Null if it needs no bound.
    const Place* hasEnded = nullptr;  // If not null, each iteration must first test this.
    uint32_t unrolled = 0;            // What it adds to Depth::unrolled.
    spv::LoopControlMask control = spv::LoopControlMaskNone;
    int64_t fixedCount = 0;  // At least the number of its iterations, if that never varies.
  };

  // Call after the loop's initializer.
  OpenLoop beginLoop(const LoopStmt& stmt);
  // Call at the end of an iteration. Returns whether the loop ends there; no value if it never
  // does.
  Value isLastIteration(const LoopStmt& stmt, const OpenLoop& loop);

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
  void discard();
  Value countIteration(const Place* counter);
};

}  // namespace skua::wgsl::spirv
