#include "wgsl/spirv/spirv.h"

#include <functional>

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

// The levels that a driver's optimiser may add besides those of unrolling: to leave a loop, or to
// choose an element.
constexpr uint32_t kLevelsAdded = 12;
// Control flow stays structured only if it leaves room for those, and for a loop to be unrolled.
constexpr uint32_t kRoomForStructured = kLevelsAdded + kMaxUnrolledIterations;

using EmitFunction = void (*)(Context&, Variant&);

struct Emitted {
  Words words;
  Depth depth;
  bool lacksRelay;
  bool missesRaces;
  ProbeList probes;
};

spv::ExecutionModel executionModel(Stage stage) {
  switch (stage) {
    case Stage::Vertex: return spv::ExecutionModelVertex;
    case Stage::Fragment: return spv::ExecutionModelFragment;
    case Stage::Compute: return spv::ExecutionModelGLCompute;
  }
  failUnreachable();
}

// After the last function, when it is known whether the shader has f16 or f64.
void keepSpecialFloats(Context& context, Id entryPoint) {
  const auto keep = [&](uint32_t bits) {
    context.code.require(spv::CapabilitySignedZeroInfNanPreserve);
    context.code.executionMode(entryPoint, spv::ExecutionModeSignedZeroInfNanPreserve, {bits});
  };
  if (context.options.keepsSpecialF32) keep(32);
  if (context.options.keepsSpecialF16 && context.code.has(spv::CapabilityFloat16)) keep(16);
  if (context.options.keepsSpecialF64 && context.code.has(spv::CapabilityFloat64)) keep(64);
}

// After the last function too. Nothing that the shader does can change what the tests find.
void testEarlyIfHarmless(Context& context, Id function) {
  const EntryPoint& entryPoint = *context.shader.entryPoint;
  const auto& resources = entryPoint.resources;
  if (entryPoint.stage == Stage::Fragment && entryPoint.builtinOutputs.empty() &&
      !entryPoint.function->earlyDepthTest &&
      !context.code.has(spv::CapabilityDemoteToHelperInvocation) &&
      std::none_of(resources.begin(), resources.end(), std::mem_fn(&Resource::mayBeWritten))) {
    context.code.executionMode(function, spv::ExecutionModeEarlyFragmentTests);
  }
}

Emitted emitWith(EmitFunction emitFunction, const Shader& shader, const Options& options,
                 bool unrollingMayNest = true) {
  Context context(shader, options);
  context.unrollingMayNest = unrollingMayNest;
  if (options.strictMath) context.code.forbidContraction();
  const Id entryPoint = emitEntryPoint(context);
  while (Variant* variant = context.calls.nextPending()) {
    context.budget.spend(variant->function->localCount);  // For the tables of its locals.
    emitFunction(context, *variant);
    context.calls.end();
  }
  if (options.strictMath) keepSpecialFloats(context, entryPoint);
  ProbeList& probes = context.probes.list();
  if (options.mayTestEarly && !probes.probes.empty()) testEarlyIfHarmless(context, entryPoint);
  const Depth depth = context.calls.measureInlined();
  const spv::ExecutionModel model = executionModel(shader.entryPoint->stage);
  return {context.code.finish(model, entryPoint, kEntryPointName), depth, context.lacksRelay,
          context.races.isIncomplete(), std::move(probes)};
}

// Forbids unrolling only where it must, since it makes shaders faster.
Binary withSafeUnrolling(Emitted emitted, EmitFunction emitFunction, const Shader& shader,
                         const Options& options) {
  const Depth depth = emitted.depth;
  if (depth.unrolled != 0 && options.maxNesting != kAnyNesting &&
      depth.branches + depth.unrolled + kLevelsAdded > options.maxNesting) {
    emitted = emitWith(emitFunction, shader, options, false);
  }
  return {.words = std::move(emitted.words), .probes = std::move(emitted.probes)};
}

std::string renderAtEntryPoint(const Shader& shader, Report report) {
  report.span = shader.entryPoint->function->span;
  const Program& program = *shader.module->program;
  return render(report, program.name, program.source).text;
}

Binary emitFlat(const Shader& shader, const Options& options) {
  Emitted flat = emitWith(emitFlatFunction, shader, options);
  const Depth depth = flat.depth;
  Binary binary = withSafeUnrolling(std::move(flat), emitFlatFunction, shader, options);
  const uint32_t levels = std::max(depth.branches, depth.loops);
  if (levels + kLevelsAdded <= options.maxNesting) return binary;

  const bool isTooDeep = levels > options.maxNesting;
  Report report = {
      kNowhere,
      format("{} nest {} deep once calls are inlined; this driver's limit is {} levels of nesting, "
             "{} it computes wrong values\n{}",
             levels == depth.loops ? "loops" : "branches", levels, options.maxNesting,
             isTooDeep ? "past which" : "to which it may add a few of its own, and past the limit",
             "a level is a loop, a call or loop that depends on a condition, or the right side of "
             "'&&' or '||'")};
  if (isTooDeep) raise(std::move(report));
  report.severity = Severity::Warning;
  binary.warning = renderAtEntryPoint(shader, std::move(report));
  return binary;
}

Binary withinNesting(Emitted structured, const Shader& shader, const Options& options) {
  if (structured.depth.branches + kRoomForStructured > options.maxNesting) {
    return emitFlat(shader, options);
  }
  return withSafeUnrolling(std::move(structured), emitStructuredFunction, shader, options);
}

constexpr char kLacksRelay[] =
    "a subgroup matrix whose rows or columns do not start at multiples of 16 bytes will load as "
    "zeros, and will not be stored\n"
    "moving such a matrix takes workgroup memory, and this shader leaves too little";
constexpr char kMissesRaces[] =
    "some or all races in this shader will not be found\n"
    "finding them takes 16 bytes of workgroup memory, and covers 2048 accesses and 2048 "
    "invocations, in a shader that does not call subgroupBarrier";
constexpr char kTooLargeForProbes[] =
    "faults in this shader will not be found\n"
    "with the code that looks for them it would be past a limit on its size or its nesting";

Binary warned(Binary binary, const Shader& shader, const char* message) {
  binary.warning += renderAtEntryPoint(shader, {.message = message, .severity = Severity::Warning});
  return binary;
}

Binary attempt(const Shader& shader, const Options& options) {
  try {
    Emitted structured = emitWith(emitStructuredFunction, shader, options);
    const bool lacksRelay = structured.lacksRelay;
    const bool missesRaces = structured.missesRaces;
    // Both need spare workgroup memory, and the relay comes first.
    if (lacksRelay && structured.probes.shadows.count != 0) {
      Options fewer = options;
      fewer.faults.remove(Fault::Race);
      return warned(attempt(shader, fewer), shader, kMissesRaces);
    }
    Binary binary = withinNesting(std::move(structured), shader, options);
    if (lacksRelay) binary = warned(std::move(binary), shader, kLacksRelay);
    if (missesRaces) binary = warned(std::move(binary), shader, kMissesRaces);
    return binary;
  } catch (Report& error) {
    return {.error = renderAtEntryPoint(shader, std::move(error))};
  }
}

}  // namespace

// Looking for faults never makes a pipeline fail.
Binary emit(const Shader& shader, const Options& options) {
  Binary binary = attempt(shader, options);
  if (binary.error.empty() || options.faults.empty()) return binary;
  Options plain = options;
  plain.faults = {};
  binary = attempt(shader, plain);
  return binary.error.empty() ? warned(std::move(binary), shader, kTooLargeForProbes) : binary;
}

}  // namespace skua::wgsl::spirv
