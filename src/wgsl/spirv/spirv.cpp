#include "wgsl/spirv/spirv.h"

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
};

spv::ExecutionModel executionModel(Stage stage) {
  switch (stage) {
    case Stage::Vertex: return spv::ExecutionModelVertex;
    case Stage::Fragment: return spv::ExecutionModelFragment;
    case Stage::Compute: return spv::ExecutionModelGLCompute;
  }
  failUnreachable();
}

// After the last function, when it is known whether the shader has f16.
void keepSpecialFloats(Context& context, Id entryPoint) {
  const auto keep = [&](uint32_t bits) {
    context.code.require(spv::CapabilitySignedZeroInfNanPreserve);
    context.code.executionMode(entryPoint, spv::ExecutionModeSignedZeroInfNanPreserve, {bits});
  };
  if (context.options.keepsSpecialF32) keep(32);
  if (context.options.keepsSpecialF16 && context.code.has(spv::CapabilityFloat16)) keep(16);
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
  const Depth depth = context.calls.measureInlined();
  const spv::ExecutionModel model = executionModel(shader.entryPoint->stage);
  return {context.code.finish(model, entryPoint, kEntryPointName), depth, context.lacksRelay};
}

// Forbids unrolling only where it must, since it makes shaders faster.
Words withSafeUnrolling(Emitted emitted, EmitFunction emitFunction, const Shader& shader,
                        const Options& options) {
  const Depth depth = emitted.depth;
  if (depth.unrolled == 0 || depth.branches + depth.unrolled + kLevelsAdded <= options.maxNesting) {
    return std::move(emitted.words);
  }
  return emitWith(emitFunction, shader, options, false).words;
}

std::string renderAtEntryPoint(const Shader& shader, Report report) {
  report.span = shader.entryPoint->function->span;
  const Program& program = *shader.module->program;
  return render(report, program.name, program.source).text;
}

Binary emitFlat(const Shader& shader, const Options& options) {
  Emitted flat = emitWith(emitFlatFunction, shader, options);
  const Depth depth = flat.depth;
  Words words = withSafeUnrolling(std::move(flat), emitFlatFunction, shader, options);
  const uint32_t levels = std::max(depth.branches, depth.loops);
  if (levels + kLevelsAdded <= options.maxNesting) return {std::move(words)};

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
  return {.words = std::move(words), .warning = renderAtEntryPoint(shader, std::move(report))};
}

Binary withinNesting(Emitted structured, const Shader& shader, const Options& options) {
  if (options.maxNesting == kAnyNesting) return {std::move(structured.words)};
  if (structured.depth.branches + kRoomForStructured > options.maxNesting) {
    return emitFlat(shader, options);
  }
  return {withSafeUnrolling(std::move(structured), emitStructuredFunction, shader, options)};
}

std::string relayWarning(const Shader& shader) {
  return renderAtEntryPoint(
      shader,
      {.message = "a subgroup matrix whose rows or columns do not start at multiples of 16 bytes "
                  "will load as zeros, and will not be stored\n"
                  "moving such a matrix takes workgroup memory, and this shader leaves too little",
       .severity = Severity::Warning});
}

}  // namespace

Binary emit(const Shader& shader, const Options& options) {
  try {
    Emitted structured = emitWith(emitStructuredFunction, shader, options);
    const bool lacksRelay = structured.lacksRelay;
    Binary binary = withinNesting(std::move(structured), shader, options);
    if (lacksRelay) binary.warning += relayWarning(shader);
    return binary;
  } catch (Report& error) {
    return {.error = renderAtEntryPoint(shader, std::move(error))};
  }
}

}  // namespace skua::wgsl::spirv
