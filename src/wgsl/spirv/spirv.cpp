#include "wgsl/spirv/spirv.h"

#include "base/format.h"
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
    while (const Variant* variant = context.calls.nextPending()) emitFunction(context, *variant);
    const spv::ExecutionModel model = executionModel(shader.entryPoint->stage);
    return {context.code.finish(model, entryPoint, kEntryPointName), {}};
  } catch (const TooLarge& limit) {
    return {{},
            format("entry point '{}' is too large for SPIR-V: it has too many {}",
                   shader.entryPoint->name, limit.what)};
  }
}

}  // namespace skua::wgsl::spirv
