// Evaluates checked expressions one node at a time: const-expressions while a module is checked,
// and override-expressions when a shader is specialised. It fails if a value breaks a rule.

#pragma once

#include "wgsl/sema/arithmetic.h"
#include "wgsl/tree.h"

namespace skua::wgsl {

class Evaluator {
 public:
  // Results go in `arena`. Without `overrides`, only const-expressions count as known.
  Evaluator(Arena& arena, bool lenient, const OverrideValues* overrides = nullptr)
      : arena_(arena), lenient_(lenient), overrides_(overrides) {}

  const Constant* known(const Expr& expr) const {
    return overrides_ ? overrides_->find(expr) : expr.value;
  }

  // The rules that hold for known operands even if others are not known: a divisor is not zero,
  // an index is in bounds, and so on. This must pass before `evaluate`.
  void checkKnownOperands(const Expr& expr) const;
  void checkRightOperand(Operator op, const Type& left, const Expr& right) const;
  // The same for an entry point's @workgroup_size and @subgroup_size.
  void checkSizes(const Function& function) const;
  // The value of a known element count, which must be positive.
  uint32_t arrayLength(const Expr& count) const;
  // The same for the size of a buffer, in a program that enables `extensions`.
  uint32_t bufferSize(const Expr& bytes, EnumSet<Extension> extensions) const;

  // The value of an expression whose operands are all known.
  const Constant* evaluate(const Expr& expr);
  // For `&&` and `||`: the result if the left operand is known and decides it, or else null.
  const Constant* shortCircuit(const Expr& expr) const;

  // `type` has the same shape as the value.
  const Constant* convert(const Constant& value, const Type& type, Span span);
  const Constant* scalar(const Type& type, Scalar value);
  // The indices that a Swizzle selects, as a vector of u32.
  const Constant* indicesOf(const Expr& swizzle);

 private:
  // A new scalar, vector or matrix, whose components the caller fills in.
  struct BasicConstant {
    Constant* constant;
    Scalar* components;
  };

  BasicConstant makeBasic(const Type& type);
  Constant* makeComposite(const Type& type, const Constant* const* elements);
  Constant* convertComponents(const Constant& value, const Type& type, Span span);
  Constant* convertParts(const Constant& value, const Type& type, Span span);
  const Constant* zero(const Type& type);
  const Constant* element(const Constant& composite, uint32_t index, const Type& type);
  const Constant* construct(const Expr& expr);
  const Constant* swizzle(const Expr& expr);
  const Constant* unary(const Expr& expr);
  const Constant* binary(const Expr& expr);
  void checkIndex(const Expr& expr) const;
  Arithmetic arithmetic(const Type& type, Span span) const { return {type.scalar, span, lenient_}; }

  // check_sizes.cpp
  std::optional<uint64_t> knownCount(const Expr& argument, const char* what) const;
  std::optional<uint64_t> knownBytes(const Expr& pointer) const;
  void checkViewArguments(const Expr& call) const;
  void checkMatrixArguments(const Expr& call) const;

  // evaluate_builtins.cpp
  void checkBuiltinArguments(const Expr& call) const;
  const Constant* builtin(const Expr& call);
  // The value of the call, or of member number `member` if the call returns a structure.
  const Constant* builtinResult(const Expr& call, const Type& type, uint32_t member);

  Arena& arena_;
  bool lenient_;
  const OverrideValues* overrides_;
};

}  // namespace skua::wgsl
