// The steps of render passes, bundles and occlusion queries.

#include "model/attachments.h"
#include "model/draws.h"
#include "model/operands.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

RenderPassModel& passOf(World& world) { return *world.encoder->renderPass; }

// Often those of an older bundle, so that the pass can use that.
const Targets& chooseTargets(World& world) {
  const std::span<const Targets> all = allTargets();
  if (world.bundles.empty() || world.random.oneIn(2)) return world.random.among(all);
  return *world.random.among(world.bundles)->targets;
}

bool beginSomeRenderPass(World& world) {
  beginRenderPass(world, chooseTargets(world));
  return true;
}

// ---- Draws and their state ----

template <void (*kDraw)(World&, Drawing&, bool), bool kArgument>
bool drawInPass(World& world) {
  kDraw(world, passOf(world), kArgument);
  return true;
}

Rectangle chooseRectangle(Random& random, const Framebuffer& framebuffer) {
  return {random.rangeIn(framebuffer.width), random.rangeIn(framebuffer.height)};
}

bool setScissorRect(World& world) {
  RenderPassModel& pass = passOf(world);
  const Rectangle area = chooseRectangle(world.random, pass.framebuffer);
  world.list("{}: setScissorRect x {} y {}", pass.name, area.x, area.y);
  wgpuRenderPassEncoderSetScissorRect(pass.pass, area.x.first, area.y.first, area.x.count,
                                      area.y.count);
  pass.effects.emplace_back([=](Raster& raster) { raster.scissor = area; });
  return true;
}

// No point may lie on the edge of a pixel, or cover only some of its samples.
bool setViewport(World& world) {
  RenderPassModel& pass = passOf(world);
  const Rectangle area = chooseRectangle(world.random, pass.framebuffer);
  const auto hitsEdges = [](Range side) { return side.count == 2 * kGridSize; };
  if (pass.targets->sampleCount > 1 || hitsEdges(area.x) || hitsEdges(area.y)) return false;
  world.list("{}: setViewport x {} y {}", pass.name, area.x, area.y);
  wgpuRenderPassEncoderSetViewport(pass.pass, area.x.first, area.y.first, area.x.count,
                                   area.y.count, 0, 1);
  pass.effects.emplace_back([=](Raster& raster) { raster.viewport = area; });
  return true;
}

bool setStencilReference(World& world) {
  RenderPassModel& pass = passOf(world);
  if (!pass.targets->hasStencil()) return false;
  const uint32_t reference = world.random.below(256);
  world.list("{}: setStencilReference {}", pass.name, reference);
  wgpuRenderPassEncoderSetStencilReference(pass.pass, reference);
  pass.effects.emplace_back([=](Raster& raster) { raster.stencilReference = reference; });
  return true;
}

// ---- Bundles ----

void execute(World& world, const std::vector<BundlePtr>& bundles) {
  RenderPassModel& pass = passOf(world);
  std::vector<WGPURenderBundle> handles;
  std::string names;
  for (const BundlePtr& bundle : bundles) {
    handles.push_back(bundle->handle);
    names += " " + bundle->name;
    pass.scope.add(bundle->scope);
    pass.effects.insert(pass.effects.end(), bundle->effects.begin(), bundle->effects.end());
  }
  world.list("{}: executeBundles{}", pass.name, names);
  wgpuRenderPassEncoderExecuteBundles(pass.pass, handles.size(), handles.data());
  pass.bindings = {};
}

bool executeBundles(World& world) {
  const RenderPassModel& pass = passOf(world);
  Scope scope = pass.scope;
  std::vector<BundlePtr> bundles(world.random.between(1, 2));
  for (BundlePtr& bundle : bundles) {
    bundle = chooseBundle(world, *pass.targets, scope, world.random.oneIn(8));
    scope.add(bundle->scope);
  }
  execute(world, bundles);
  return true;
}

// Passes of one size that do nothing but run a large bundle, which then gets a secondary.
bool repeatLargeBundle(World& world) {
  const Targets& targets = chooseTargets(world);
  const BundlePtr bundle = chooseBundle(world, targets, {}, true);
  Framebuffer like;
  for (uint32_t left = world.random.between(1, 3); left > 0; --left) {
    beginRenderPass(world, targets, bundle->scope, like);
    like = passOf(world).framebuffer;
    if (world.random.oneIn(6)) world.random.among({setScissorRect, setStencilReference})(world);
    execute(world, {bundle});
    endRenderPass(world);
  }
  return true;
}

// ---- Queries ----

bool endQuery(World& world) {
  RenderPassModel& pass = passOf(world);
  if (!std::exchange(pass.isQueryOpen, false)) return false;
  world.list("{}: endOcclusionQuery", pass.name);
  wgpuRenderPassEncoderEndOcclusionQuery(pass.pass);
  pass.effects.emplace_back(&Raster::endQuery);
  return true;
}

bool beginQuery(World& world) {
  RenderPassModel& pass = passOf(world);
  if (pass.unusedQueries.empty()) return false;
  endQuery(world);
  const uint32_t index = world.random.among(pass.unusedQueries);
  std::erase(pass.unusedQueries, index);
  pass.isQueryOpen = true;
  world.list("{}: beginOcclusionQuery {}", pass.name, index);
  wgpuRenderPassEncoderBeginOcclusionQuery(pass.pass, index);
  pass.effects.emplace_back([=](Raster& raster) { raster.beginQuery(index); });
  return true;
}

// WebGPU says only whether a result is zero, so a dispatch then turns each into 0 or 1.
bool resolveQuerySet(World& world) {
  const QuerySetPtr set = chooseQuerySet(world);
  const Range queries = world.random.rangeIn(static_cast<uint32_t>(set->sawSamples.size()));
  Scope scope;
  const Slice slice =
      chooseSlice(world, scope,
                  {WGPUBufferUsage_QueryResolve | WGPUBufferUsage_Storage, Access::Write,
                   Holding::Anything, 8 * queries.count, 8 * queries.count, kAlignment});
  EncoderModel& encoder = *world.encoder;
  world.list("{}: resolveQuerySet {}[{}] to {}, and a pass that turns each result into 0 or 1",
             encoder.name, set->name, queries, slice);
  wgpuCommandEncoderResolveQuerySet(encoder.handle, set->handle, queries.first, queries.count,
                                    slice.buffer->handle, slice.range.first);
  world.pipelines.encodeNormalise(encoder.handle, slice);
  encoder.uses.push_back(set);
  encoder.add(scope, [=] {
    const Cells words(slice);
    for (uint32_t i = 0; i < queries.count; ++i) {
      words.store(2 * i, set->sawSamples[queries.first + i]);
      words.store(2 * i + 1, 0);
    }
  });
  return true;
}

const Step kSteps[] = {
    {"beginRenderPass", Place::Encoder, 18, beginSomeRenderPass},
    {"passes that only run a large bundle", Place::Encoder, 1, repeatLargeBundle},
    {"resolveQuerySet", Place::Encoder, 4, resolveQuerySet},
    {"draw", Place::RenderPass, 8, drawInPass<draw, false>},
    {"drawIndexed", Place::RenderPass, 4, drawInPass<drawIndexed, false>},
    {"drawIndirect", Place::RenderPass, 2, drawInPass<drawIndirect, false>},
    {"drawIndexedIndirect", Place::RenderPass, 2, drawInPass<drawIndirect, true>},
    {"executeBundles", Place::RenderPass, 3, executeBundles},
    {"setScissorRect", Place::RenderPass, 2, setScissorRect},
    {"setViewport", Place::RenderPass, 1, setViewport},
    {"setStencilReference", Place::RenderPass, 4, setStencilReference},
    {"beginOcclusionQuery", Place::RenderPass, 8, beginQuery},
    {"endOcclusionQuery", Place::RenderPass, 3, endQuery},
    {"the end of a render pass", Place::RenderPass, 8, endRenderPass},
};

}  // namespace

bool endRenderPass(World& world) {
  endQuery(world);
  EncoderModel& encoder = *world.encoder;
  RenderPassModel& pass = *encoder.renderPass;
  world.list("{}: end", pass.name);
  wgpuRenderPassEncoderEnd(pass.pass);
  encoder.add(pass.scope, [targets = pass.targets, framebuffer = pass.framebuffer,
                           effects = std::move(pass.effects)] {
    Raster raster(*targets, framebuffer);
    for (const auto& effect : effects) effect(raster);
    raster.end();
  });
  encoder.renderPass.reset();
  return true;
}

std::span<const Step> renderSteps() { return kSteps; }

}  // namespace skua::test::model
