// Emits calls of the program's own functions.
//
// A pointer, a texture, a sampler or a large value is passed as a Place: a variable and a path into
// it. SPIR-V can pass a pointer only if it points to an entire variable of a function. So a WGSL
// function becomes several SPIR-V functions, called variants, according to the places that it gets.
// A variant has the module-scope variables and the structure members of those places built in. It
// takes their function variables, their indices and the extents of their views as parameters.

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
  // For each parameter, the place that the first caller passed, or null if it passed a value.
  std::vector<const Place*> places;
  std::vector<Call> calls = {};  // The calls that its body makes.
  // The size and the nesting of its code. `measureInlined` adds those of its callees.
  uint64_t words = 0;
  Depth depth = {};
};

class Calls {
 public:
  Calls(Code& code, Memory& memory) : code_(code), memory_(memory) {}

  // Emits a call. The body of a new variant is emitted later: see `nextPending`.
  Value call(const Function& function, std::span<const Argument> arguments);

  // Returns a variant whose body has yet to be emitted, or null. It returns each variant once.
  Variant* nextPending();
  // Starts the variant's SPIR-V function, and returns its WGSL parameters.
  std::vector<Argument> begin(Variant& variant);
  void end();

  // Drivers inline every call, which can make a short shader exponentially large. This fails if
  // it does, and otherwise returns how deeply the result nests.
  Depth measureInlined();

 private:
  // The arguments of a call, divided into what is built into a variant and what is passed to it.
  struct Passed {
    Words key;       // The function's index, and what is built in. Equal keys share a variant.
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
  std::map<Words, Variant*> byKey_;  // By Passed::key.
  std::deque<Variant> variants_;
  std::unordered_map<const Function*, uint32_t> variantCounts_;
  size_t handedOut_ = 0;
  Variant* current_ = nullptr;  // Null in the function that Vulkan enters.
};

}  // namespace skua::wgsl::spirv
