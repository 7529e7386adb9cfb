#include "wgsl/spirv/spirv.h"

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

spv::ExecutionModel executionModel(Stage stage) {
  if (stage == Stage::Compute) return spv::ExecutionModelGLCompute;
  return stage == Stage::Vertex ? spv::ExecutionModelVertex : spv::ExecutionModelFragment;
}

}  // namespace

Binary emit(const Shader& shader, const Options& options) {
  try {
    Context context(shader, options);
    const Id entryPoint = emitEntryPoint(context);
    while (Variant* variant = context.calls.nextPending()) emitFunction(context, *variant);
    context.calls.checkInlinedSize();
    const spv::ExecutionModel model = executionModel(shader.entryPoint->stage);
    return {context.code.finish(model, entryPoint, kEntryPointName), {}};
  } catch (Report& error) {
    error.span = shader.entryPoint->function->span;
    const Program& program = *shader.module->program;
    return {{}, render(error, program.name, program.source).text};
  }
}

}  // namespace skua::wgsl::spirv
