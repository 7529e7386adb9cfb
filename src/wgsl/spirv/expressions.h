// Emits the expressions of one function. An expression becomes a Value, which is a SPIR-V result,
// or a Place, which says where something lies in memory (see memory.h). This class also holds the
// value or place that each local name stands for.

#pragma once

#include <functional>
#include <vector>

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/ranges.h"

namespace skua::wgsl::spirv {

class Expressions {
 public:
  Expressions(Context& context, const Function& function, const Ranges& ranges);

  // Gives a parameter or a `let` its value, or a `var` its place.
  void bind(const Variable& variable, Argument argument);
  // The same for a `let`, whose initializer this emits.
  void bindLet(const Variable& let);
  // Replaces each run-time value that a name depends on, the indices of a place included.
  using Replacement = std::function<Value(Value)>;
  void rebind(const Variable& variable, const Replacement& replace);

  // Emits an expression that is not a reference, pointer, texture or sampler.
  Value value(const Expr& expr);
  // Emits an expression that is one of those four.
  const Place* place(const Expr& expr);
  // A place that holds the value of `expr`, which is not a reference, for as long as it is used.
  const Place* inMemory(const Expr& expr);
  // Emits any expression, by whichever of `value`, `place` and `inMemory` suits its type.
  Argument evaluate(const Expr& expr);

  // The components of `vector` that a Swizzle selects.
  Value shuffle(Value vector, const Expr& swizzle);

  // `left op right` at `span`, for operands already evaluated from those expressions. The result
  // has the type of `whole`, which is a Binary or the target of an assignment.
  Value combine(Operator op, const Expr& whole, Span span, const Expr& leftExpr, Value left,
                const Expr& rightExpr, Value right);

 private:
  // The cases of `value`. They stay out of line so that its frame, which recurs, stays small.
  SKUA_NOINLINE Value member(const Expr& expr);
  SKUA_NOINLINE Value index(const Expr& expr);
  SKUA_NOINLINE Value swizzle(const Expr& expr);
  SKUA_NOINLINE Value binary(const Expr& expr);
  SKUA_NOINLINE Value shortCircuit(const Expr& expr);
  SKUA_NOINLINE Value construct(const Expr& expr);
  SKUA_NOINLINE Value call(const Expr& expr);
  SKUA_NOINLINE Value builtinCall(const Expr& call, std::span<const Argument> arguments);

  SKUA_NOINLINE const Place* loadedPlace(const Expr& load);
  SKUA_NOINLINE const Place* view(const Expr& call);
  const Place* partOf(const Place* parent, const Expr& access);
  // For an index or an offset on the way to a place.
  Value valueInPointer(const Expr& expr);
  SKUA_NOINLINE void probe(const std::optional<Suspicion>& suspicion);
  SKUA_NOINLINE void probeDeferred(const Variable& pointer);
  const Place* withIndices(const Place* place, const Replacement& replace);

  Context& context_;
  Code& code_;
  Memory& memory_;
  const Ranges& ranges_;
  std::vector<Argument> locals_;  // By Variable::index.

  // A `let` may hold a pointer that is out of bounds, and use it only if it is not. So the
  // suspicions on the way to such a pointer are *deferred*, and reported where the `let` is used.
  struct Deferred {
    const Place* condition;
    Probe probe;
    std::vector<const Place*> values;
  };
  std::map<const Variable*, std::vector<Deferred>> deferred_;
  const Variable* pointerLet_ = nullptr;  // The one whose initializer is being emitted.
};

}  // namespace skua::wgsl::spirv
