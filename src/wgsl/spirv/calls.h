// Calls of user functions.
// SPIR-V can pass only whole function variables by pointer, so a function is emitted once for each
// way that its pointer, texture and sampler arguments are rooted. Module-scope roots and structure
// members are fixed in that instance; function variables and indices are passed to it.

#pragma once

#include <deque>
#include <map>
#include <vector>

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

struct Instance {
  Id id = 0;
  const Function* function = nullptr;
  std::vector<const Place*> places;  // The first caller's, by parameter; null for a value.
};

class Calls {
 public:
  Calls(Code& code, Memory& memory) : code_(code), memory_(memory) {}

  Value call(const Function& function, std::span<const Argument> arguments);

  // An instance that has been called but not yet handed out, or null.
  const Instance* nextPending();
  // Starts the instance's SPIR-V function, and returns its WGSL parameters.
  std::vector<Argument> begin(const Instance& instance);

 private:
  void pass(const Place& place, Words& key, Words& operands);
  void addParameterTypes(const Place& place, Words& types);
  const Place* receive(const Place& place, const Id*& parameter);

  Code& code_;
  Memory& memory_;
  std::map<Words, Id> ids_;  // By the function and the shapes of its places.
  std::deque<Instance> instances_;
  size_t handedOut_ = 0;
};

}  // namespace skua::wgsl::spirv
