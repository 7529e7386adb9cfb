// The passes from a parsed module to a valid one, and what they pass to one another.

#pragma once

#include <bitset>
#include <vector>

#include "wgsl/budget.h"
#include "wgsl/limits.h"
#include "wgsl/sema/stable_loads.h"
#include "wgsl/syntax/syntax.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl {

// A texture and a sampler that are used together: each a module-scope variable or a parameter.
struct SampledPair {
  const Variable* texture;
  const Variable* sampler;
  bool operator==(const SampledPair&) const = default;
};

struct GlobalAccess {
  const Variable* variable;
  bool isWrite;
};

// A statement or a call that some stage cannot run.
struct StageViolation {
  Span span;
  const char* reason = nullptr;  // Null if there is no such statement or call.
};

// What checking a function finds out about it.
struct FunctionFacts {
  // Its own accesses to module-scope variables, counting those that callees make through pointers.
  std::span<const GlobalAccess> accesses;
  // The pointer parameters through which it or a callee reads, and those through which one writes.
  std::bitset<kMaxParameters> readsThrough;
  std::bitset<kMaxParameters> writesThrough;
  // The textures and samplers that it uses together. A callee's pair counts too, if the callee gets
  // either of the two as an argument.
  std::span<const SampledPair> pairs;
  EnumMap<Stage, StageViolation> notAllowedIn;  // The first one in the function itself.
  // The scopes in which it or a callee has a call that needs uniform control flow.
  EnumSet<UniformityScope> needsUniformity;
  StableLoads::Effects effects = 0;  // Its own and those of its callees.
};

// A pointer to a module-scope variable, passed to a function that reads or writes through it.
struct GlobalArgument {
  const Variable* variable;
  const Function* callee;
  bool isWritten;
  Span span;
};

struct Analysis {
  Program& program;
  Syntax& syntax;
  std::vector<Report>& warnings;
  Budget& budget;
  std::vector<FunctionFacts> facts = {};  // By Function::index.
  std::vector<GlobalArgument> globalArguments = {};
};

// The passes, in the order that they run. Each fails at the first error.

// The declarations, each after those that it uses. Fails on an unknown name or a cycle.
std::vector<Declaration*> orderDeclarations(Syntax& syntax);
// Resolves, types and evaluates everything, which completes the tree.
void checkDeclarations(Analysis& analysis, std::span<Declaration* const> ordered);
void checkGlobalAliasing(Analysis& analysis);
// Checks each entry point's interface and what it uses, and describes them in `module`.
void checkEntryPoints(Analysis& analysis, Module& module);
void checkUniformity(Analysis& analysis);

}  // namespace skua::wgsl
