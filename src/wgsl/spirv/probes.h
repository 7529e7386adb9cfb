// Emits the code by which probes report (wgsl/probes.h). What they look for is in bounds_probes.h,
// nan_probes.h and race_probes.h. No probe changes what the program asks the driver to compute, but
// a driver may fuse and reorder arithmetic on floats differently beside one.

#pragma once

#include <map>
#include <tuple>

#include "wgsl/probes.h"
#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

// A fault that has happened if the condition holds, with the values for its report.
struct Suspicion {
  // As an aggregate, it would make GCC 12 warn falsely of uninitialised memory in `probe`.
  Suspicion(Value condition, Probe probe, std::vector<Value> values)
      : condition(condition), probe(std::move(probe)), values(std::move(values)) {}

  Value condition;
  Probe probe;
  std::vector<Value> values;
};

class Probes {
 public:
  Probes(Code& code, Memory& memory, const Shader& shader, const Options& options);

  // The second also asks whether a diagnostic filter turns the fault off at an expression.
  bool looksFor(Fault fault) const { return options_.canReport && options_.faults.has(fault); }
  bool looksFor(Fault fault, const Expr& at) const { return looksFor(fault) && !at.ignores(fault); }

  // For the start of the function that Vulkan enters: see ReportHeader::invocation.
  void setInvocation(Value invocation);

  // Lists a probe that records `values`, unless it is listed already: a function may be emitted
  // more than once. Its slot has room for at least `leastWords` of them. The result lasts until the
  // next call.
  Probe& add(Probe probe, std::span<const Value> values, uint32_t leastWords = 0);
  // Counts a fault in the slot at an offset, and keeps the words if it is the first.
  void report(Value slot, std::span<const Value> words);
  // Both, where the report is made if the condition holds.
  void report(const Suspicion& suspicion);

  void print(const Expr& call, std::span<const Argument> arguments);

  // The components of the values, as u32s.
  std::vector<Value> wordsOf(std::span<const Value> values);
  // The word at `offset` in ProbeContext.
  Value contextWord(size_t offset);
  // A pointer to the word at an index from an address, which is a vec2<u32>.
  Id pointerTo(Value address, Value index);
  // A relaxed atomic instruction on such a word, which gives its old value.
  Value atomic(spv::Op op, Id pointer, Value operand);

  ProbeList& list() { return list_; }

 private:
  void write(Value start, std::span<const Value> words);
  std::vector<Value> withHeader(std::span<const Value> words);

  Code& code_;
  Memory& memory_;
  const Options& options_;
  ProbeList list_;
  std::map<std::tuple<uint32_t, uint32_t, Probe::Kind, const Variable*>, size_t> indices_;
  const Place* invocation_ = nullptr;
  Id wordsType_ = 0;
};

}  // namespace skua::wgsl::spirv
