// The probes for the first operation of an invocation that makes a NaN or an infinity from finite
// values.
//
// A shader may have thousands of such operations. So they do not branch, and touch no memory: each
// selects its slot and its operands into private variables if it is the first, and the invocation
// reports what those hold when it ends.

#pragma once

#include "wgsl/spirv/probes.h"

namespace skua::wgsl::spirv {

class NanProbes {
 public:
  NanProbes(Code& code, Memory& memory, Probes& probes)
      : code_(code), memory_(memory), probes_(probes) {}

  // For an operator, or a conversion, at `span`. The filters at `at` apply.
  void probe(const Expr& at, Span span, Value result, std::span<const Value> given);
  // For a call of a numeric built-in function.
  void probeCall(const Expr& call, Value result, std::span<const Argument> arguments);
  // Reports the first, if there has been one. Call wherever the invocation can write no more.
  void report();

 private:
  void declare();
  Value unknownZero();
  Value observe(Value value);
  Value magnitudeOf(Value value);

  Code& code_;
  Memory& memory_;
  Probes& probes_;
  const Place* slot_ = nullptr;
  std::vector<const Place*> words_;  // For the result's magnitude, and three vectors.
};

}  // namespace skua::wgsl::spirv
