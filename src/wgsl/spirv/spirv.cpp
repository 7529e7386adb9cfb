#include "wgsl/spirv/spirv.h"

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

// The levels that a driver's optimiser may add to structured control flow. Most of them come from
// unrolling, which puts each iteration of a loop that has a `break` inside the one before.
constexpr uint32_t kLevelsAddedToStructured = 48;
// The levels that it may add to flat control flow: to leave a loop, or to choose an element.
constexpr uint32_t kLevelsAddedToFlat = 12;

struct Emitted {
  Words words;
  Depth depth;
};

spv::ExecutionModel executionModel(Stage stage) {
  if (stage == Stage::Compute) return spv::ExecutionModelGLCompute;
  return stage == Stage::Vertex ? spv::ExecutionModelVertex : spv::ExecutionModelFragment;
}

Emitted emitWith(void (*emitFunction)(Context&, Variant&), const Shader& shader,
                 const Options& options) {
  Context context(shader, options);
  const Id entryPoint = emitEntryPoint(context);
  while (Variant* variant = context.calls.nextPending()) {
    context.budget.spend(variant->function->localCount);  // For the tables of its locals.
    emitFunction(context, *variant);
    context.calls.end();
  }
  const Depth depth = context.calls.measureInlined();
  const spv::ExecutionModel model = executionModel(shader.entryPoint->stage);
  return {context.code.finish(model, entryPoint, kEntryPointName), depth};
}

std::string renderAtEntryPoint(const Shader& shader, Report report) {
  report.span = shader.entryPoint->function->span;
  const Program& program = *shader.module->program;
  return render(report, program.name, program.source).text;
}

Binary emitFlat(const Shader& shader, const Options& options) {
  Emitted flat = emitWith(emitFlatFunction, shader, options);
  const uint32_t levels = std::max(flat.depth.branches, flat.depth.loops);
  if (levels + kLevelsAddedToFlat <= options.maxNesting) return {std::move(flat.words)};

  const bool isTooDeep = levels > options.maxNesting;
  Report report = {
      kNowhere,
      format("{} nest {} deep once calls are inlined; this driver's limit is {} levels of nesting, "
             "{} it computes wrong values\n{}",
             levels == flat.depth.loops ? "loops" : "branches", levels, options.maxNesting,
             isTooDeep ? "past which" : "to which it may add a few of its own, and past the limit",
             "a level is a loop, a call or loop that depends on a condition, or the right side of "
             "'&&' or '||'")};
  if (isTooDeep) raise(std::move(report));
  report.severity = Severity::Warning;
  return {.words = std::move(flat.words), .warning = renderAtEntryPoint(shader, std::move(report))};
}

}  // namespace

Binary emit(const Shader& shader, const Options& options) {
  try {
    Emitted structured = emitWith(emitStructuredFunction, shader, options);
    const bool fits = options.maxNesting == kAnyNesting ||
                      structured.depth.branches + kLevelsAddedToStructured <= options.maxNesting;
    return fits ? Binary{std::move(structured.words)} : emitFlat(shader, options);
  } catch (Report& error) {
    return {.error = renderAtEntryPoint(shader, std::move(error))};
  }
}

}  // namespace skua::wgsl::spirv
