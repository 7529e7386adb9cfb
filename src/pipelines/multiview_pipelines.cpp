#include "pipelines/multiview_pipelines.h"

#include "base/float_environment.h"
#include "trace/trace.h"

namespace skua {

Result<VkPipeline> MultiviewPipelines::handleFor(uint32_t viewMask, Device& device,
                                                 PipelineLayout& layout) {
  Lock lock(mutex_);
  if (const auto found = compiled_.find(viewMask); found != compiled_.end()) {
    return found->second->handle();
  }
  lock.unlock();

  const DefaultFloatScope floats;  // An encoder's commands run in the program's environment.
  const trace::Span span(trace::Category::Compile, "multiview pipeline");
  Recipe recipe = recipe_;
  recipe.render->viewMask = viewMask;
  TRY_ASSIGN(const Ref<DriverPipeline> made, DriverPipeline::findOrCompile(device, recipe, layout));
  const Lock again(mutex_);
  return compiled_.try_emplace(viewMask, made).first->second->handle();
}

}  // namespace skua
