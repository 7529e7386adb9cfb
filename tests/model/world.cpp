#include "model/world.h"

#include <algorithm>
#include "support/gpu.h"

namespace skua::test::model {

bool EncoderModel::isUsing(const Resource& resource) const {
  const auto isIt = [&](const ResourcePtr& each) { return each.get() == &resource; };
  const auto claimsIt = [&](const Claim& each) { return isIt(each.resource); };
  return std::any_of(uses.begin(), uses.end(), isIt) ||
         (renderPass &&
          std::any_of(renderPass->scope.claims.begin(), renderPass->scope.claims.end(), claimsIt));
}

World::World(Pipelines& pipelines, uint32_t seed, const Options& options)
    : random(seed),
      pipelines(pipelines),
      device(pipelines.gpu().device),
      queue(pipelines.gpu().queue),
      options(options) {}

// A future that settles too early does so while the GPU is still held, and its results are wrong.
void World::wait(WGPUFuture future) {
  WGPUFutureWaitInfo info{future};
  if (wgpuInstanceWaitAny(pipelines.gpu().instance, 1, &info, 0) == WGPUWaitStatus_Success) return;
  hold.reset();
  pipelines.gpu().wait(future);
}

}  // namespace skua::test::model
