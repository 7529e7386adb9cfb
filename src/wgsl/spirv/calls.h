// Calls of user functions.
// SPIR-V can pass only whole function variables by pointer, so a function is emitted once for each
// way that its pointer, texture and sampler arguments are rooted. Module-scope roots and structure
// members are fixed in that variant; function variables and indices are passed to it.
// A large value is passed as a pointer to where it lies.

#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

// One SPIR-V function that is made of a WGSL function.
struct Variant {
  struct Call {
    const Variant* callee;
    Depth depth;
  };

  Id id = 0;
  const Function* function = nullptr;
  std::vector<const Place*> places;  // The first caller's, by parameter; null for a value.
  std::vector<Call> calls = {};
  uint64_t words = 0;
  Depth depth = {};
};

class Calls {
 public:
  Calls(Code& code, Memory& memory) : code_(code), memory_(memory) {}

  Value call(const Function& function, std::span<const Argument> arguments);

  // A variant that has been called but not yet handed out, or null.
  Variant* nextPending();
  // Starts the variant's SPIR-V function, and returns its WGSL parameters.
  std::vector<Argument> begin(Variant& variant);
  void end();

  // Drivers inline every call, which can make a short shader exponentially large. This fails if
  // it does, and otherwise returns how deeply the result nests.
  Depth measureInlined();

 private:
  struct Passed {
    Words key;
    Words operands;  // Of OpFunctionCall, with 0 for the function.
  };

  Passed pass(const Function& function, std::span<const Argument> arguments);
  std::vector<Argument> withLocalCopies(const Function& function,
                                        std::span<const Argument> arguments);
  void pass(const Place& place, Words& key, Words& operands);
  void addParameterTypes(const Place& place, Words& types);
  const Place* receive(const Place& place, const Id*& parameter);

  Code& code_;
  Memory& memory_;
  std::map<Words, Variant*> byKey_;  // By the function and the shapes of its places.
  std::deque<Variant> variants_;
  std::unordered_map<const Function*, uint32_t> variantCounts_;
  size_t handedOut_ = 0;
  Variant* current_ = nullptr;  // Null in the function that Vulkan enters.
};

}  // namespace skua::wgsl::spirv
