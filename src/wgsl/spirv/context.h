// What every part of the back end shares while it emits one shader.

#pragma once

#include "base/math.h"
#include "wgsl/spirv/calls.h"
#include "wgsl/spirv/code.h"
#include "wgsl/spirv/memory.h"
#include "wgsl/spirv/nan_probes.h"
#include "wgsl/spirv/race_probes.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl::spirv {

// Variables with built-in inputs, which a shader that has subgroup matrices fills at its start.
struct SubgroupPosition {
  const Place* subgroup = nullptr;
  const Place* invocation = nullptr;
  const Place* size = nullptr;
};

inline uint32_t invocationCount(const Shader& shader) {
  return shader.workgroupSize[0] * shader.workgroupSize[1] * shader.workgroupSize[2];
}

// Only subgroup matrices make sure that subgroups are full.
inline uint32_t leastSubgroupSizeOf(const Shader& shader, const Options& options) {
  if (!shader.entryPoint->usesSubgroupMatrices) return 1;
  return shader.subgroupSize != 0 ? shader.subgroupSize : options.subgroupMinSize;
}

struct Context {
  Context(const Shader& shader, const Options& options)
      : shader(shader),
        options(options),
        budget(shader.module->program->tokenCount),
        code(*shader.module->program, *shader.overrideValues, budget),
        memory(code, shader, options),
        calls(code, memory),
        probes(code, memory, shader, options),
        nans(code, memory, probes),
        races(code, memory, probes, shader),
        leastSubgroupSize(leastSubgroupSizeOf(shader, options)),
        mostSubgroups(std::max(divideRoundingUp(invocationCount(shader), leastSubgroupSize), 1U)) {}

  const Shader& shader;
  const Options& options;
  Budget budget;
  Code code;
  Memory memory;
  Calls calls;
  Probes probes;
  NanProbes nans;
  RaceProbes races;
  const uint32_t leastSubgroupSize;
  const uint32_t mostSubgroups;  // In a workgroup.
  SubgroupPosition subgroupPosition;
  // A subgroup matrix may be misaligned, and there is no room to relay it: see matrix_access.cpp.
  bool lacksRelay = false;
  // If not, the driver is told not to unroll the loops that it would nest: see Depth::unrolled.
  bool unrollingMayNest = true;
};

// Emits the function that Vulkan enters: it reads the stage's inputs, calls the WGSL entry point
// and writes the outputs.
Id emitEntryPoint(Context& context);

// Stores zeros in the entry point's workgroup variables, and waits until all are there.
// `invocation` is local_invocation_index, which is below `invocationCount`.
void storeWorkgroupZeros(Context& context, Value invocation, uint32_t invocationCount);
// The memory semantics of a barrier that orders the accesses to `memory`.
uint32_t barrierSemantics(spv::MemorySemanticsMask memory);
void emitBarrier(Code& code, spv::MemorySemanticsMask memory);
void emitSubgroupBarrier(Context& context, spv::MemorySemanticsMask memory);

// Either emits a variant, up to Calls::end: see statements.h.
void emitStructuredFunction(Context& context, Variant& variant);
void emitFlatFunction(Context& context, Variant& variant);

// Each of these emits the functions of one BuiltinFamily. It takes a BuiltinCall and its evaluated
// operands.
Value callNumericBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments);
Value callTextureBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments);
Value callAtomicBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments);
Value callSynchronizationBuiltin(Context& context, const Expr& call,
                                 std::span<const Argument> arguments);
Value callSubgroupBuiltin(Code& code, const Expr& call, std::span<const Argument> arguments);
Value callMatrixBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments,
                        const Ranges& ranges);
// For those of the last that load or store.
Value accessMatrix(Context& context, const Expr& call, std::span<const Argument> arguments,
                   const Ranges& ranges);

}  // namespace skua::wgsl::spirv
