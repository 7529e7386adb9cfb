// What every part of the back end shares while it emits one shader.

#pragma once

#include "wgsl/spirv/calls.h"
#include "wgsl/spirv/code.h"
#include "wgsl/spirv/memory.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl::spirv {

struct Context {
  Context(const Shader& shader, const Options& options)
      : shader(shader),
        options(options),
        budget(shader.module->program->tokenCount),
        code(*shader.module->program, *shader.overrideValues, budget),
        memory(code, shader, options),
        calls(code, memory) {}

  const Shader& shader;
  const Options& options;
  Budget budget;
  Code code;
  Memory memory;
  Calls calls;
  // If not, the driver is told not to unroll the loops that it would nest: see Depth::unrolled.
  bool unrollingMayNest = true;
};

// Emits the function that Vulkan enters: it reads the stage's inputs, calls the WGSL entry point
// and writes the outputs.
Id emitEntryPoint(Context& context);

// Stores zeros in the entry point's workgroup variables, and waits until all are there.
// `invocation` is local_invocation_index, which is below `invocationCount`.
void storeWorkgroupZeros(Context& context, Value invocation, uint32_t invocationCount);
void emitBarrier(Code& code, spv::MemorySemanticsMask memory);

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

}  // namespace skua::wgsl::spirv
