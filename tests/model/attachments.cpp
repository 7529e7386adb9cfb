#include "model/attachments.h"

#include <bit>
#include <numeric>

#include "model/operands.h"

namespace skua::test::model {
namespace {

// One layer, which has the size of the framebuffer or gives it one. Only a colour attachment can be
// a slice of a 3D texture.
Part chooseLayer(World& world, Scope& scope, Framebuffer& framebuffer, WGPUTextureFormat format,
                 uint32_t sampleCount, bool allowsSlice) {
  const auto suits = [&](const Candidate& each) {
    const TextureShape& texture = each.texture;
    const bool hasSize = framebuffer.width == 0 || (each.size.width == framebuffer.width &&
                                                    each.size.height == framebuffer.height);
    return texture.format->name == format && &each.plane == texture.format->planes.data() &&
           texture.sampleCount == sampleCount && (allowsSlice || !texture.is3D) && hasSize;
  };
  Part part =
      choosePart(world, scope, {WGPUTextureUsage_RenderAttachment, Access::Write, suits, 1});
  framebuffer.width = part.size().width;
  framebuffer.height = part.size().height;
  return part;
}

Attachment chooseOperations(Random& random, const Part& part, uint32_t clearValue) {
  Attachment attachment{part};
  if (random.oneIn(3)) attachment.clearValue = clearValue;
  attachment.discards = random.oneIn(4);
  return attachment;
}

void chooseColors(World& world, RenderPassModel& pass) {
  Framebuffer& framebuffer = pass.framebuffer;
  const uint32_t sampleCount = pass.targets->sampleCount;
  for (const WGPUTextureFormat format : pass.targets->colors) {
    const Part part = chooseLayer(world, pass.scope, framebuffer, format, sampleCount, true);
    Attachment& color =
        framebuffer.colors.emplace_back(chooseOperations(world.random, part, world.random.bits()));
    if (sampleCount > 1 && !world.random.oneIn(4)) {
      color.resolveTarget = chooseLayer(world, pass.scope, framebuffer, format, 1, false);
    }
  }
}

void chooseDepthStencil(World& world, RenderPassModel& pass) {
  const Targets& targets = *pass.targets;
  Framebuffer& framebuffer = pass.framebuffer;
  // Each plane is claimed below, for what the pass does with it.
  Scope trial = pass.scope;
  const Part depth = chooseLayer(world, trial, framebuffer, targets.depthStencil, 1, false);
  const Part stencil{depth.texture, 1, depth.mips, depth.layers};

  const auto attach = [&](const Part& part, bool isReadOnly, uint32_t clearValue) {
    pass.scope.claims.emplace_back(part, isReadOnly ? Access::Read : Access::Write);
    return isReadOnly ? Attachment{part} : chooseOperations(world.random, part, clearValue);
  };
  const float clearDepth = static_cast<float>(2 * world.random.below(64)) / 256;
  framebuffer.depth = attach(depth, targets.depthReadOnly, std::bit_cast<uint32_t>(clearDepth));
  if (targets.hasStencil()) {
    framebuffer.stencil = attach(stencil, targets.stencilReadOnly, world.random.below(256));
  }
}

// ---- The descriptor ----

WGPULoadOp loadOpOf(const Attachment& attachment) {
  return attachment.clearValue ? WGPULoadOp_Clear : WGPULoadOp_Load;
}

WGPUStoreOp storeOpOf(const Attachment& attachment) {
  return attachment.discards ? WGPUStoreOp_Discard : WGPUStoreOp_Store;
}

// Keeps the views of a descriptor alive.
class Views {
 public:
  explicit Views(World& world) : world_(world) {}

  WGPUTextureView add(const Part& part) {
    const auto dimension =
        part.texture->is3D ? WGPUTextureViewDimension_3D : WGPUTextureViewDimension_2D;
    return views_.emplace_back(chooseView(world_, part, dimension, WGPUTextureAspect_All));
  }

 private:
  World& world_;
  std::vector<TextureView> views_;
};

WGPURenderPassColorAttachment describeColor(Views& views, const Attachment& color) {
  const TextureModel& texture = *color.part.texture;
  const uint32_t bits = color.clearValue.value_or(0);
  const auto channel = [&](uint32_t index) { return (bits >> 8 * index & 255) / 255.0; };
  return {.view = views.add(color.part),
          .depthSlice = texture.is3D ? color.part.layers.first : WGPU_DEPTH_SLICE_UNDEFINED,
          .resolveTarget = color.resolveTarget ? views.add(*color.resolveTarget) : nullptr,
          .loadOp = loadOpOf(color),
          .storeOp = storeOpOf(color),
          .clearValue = texture.format->name == WGPUTextureFormat_R32Uint
                            ? WGPUColor{static_cast<double>(bits)}
                            : WGPUColor{channel(0), channel(1), channel(2), channel(3)}};
}

WGPURenderPassDepthStencilAttachment describeDepthStencil(Views& views,
                                                          const RenderPassModel& pass) {
  const Attachment& depth = *pass.framebuffer.depth;
  const std::optional<Attachment>& stencil = pass.framebuffer.stencil;
  WGPURenderPassDepthStencilAttachment desc{.view = views.add(depth.part),
                                            .depthReadOnly = pass.targets->depthReadOnly,
                                            .stencilReadOnly = pass.targets->stencilReadOnly};
  if (!desc.depthReadOnly) {
    desc.depthLoadOp = loadOpOf(depth);
    desc.depthStoreOp = storeOpOf(depth);
    desc.depthClearValue = std::bit_cast<float>(depth.clearValue.value_or(0));
  }
  if (stencil && !desc.stencilReadOnly) {
    desc.stencilLoadOp = loadOpOf(*stencil);
    desc.stencilStoreOp = storeOpOf(*stencil);
    desc.stencilClearValue = stencil->clearValue.value_or(0);
  }
  return desc;
}

void listPass(World& world, const RenderPassModel& pass) {
  const Framebuffer& framebuffer = pass.framebuffer;
  world.list("{}: beginRenderPass{}", pass.name,
             framebuffer.querySet ? " with " + framebuffer.querySet->name : "");
  const auto list = [&](const Attachment& each, bool isReadOnly) {
    if (isReadOnly) return world.list("    {}: read-only", each.part);
    world.list("    {}: {}, {}{}", each.part,
               each.clearValue ? format("clear to {:#x}", *each.clearValue) : "load",
               each.resolveTarget ? format("resolve to {}, ", *each.resolveTarget) : "",
               each.discards ? "discard" : "store");
  };
  for (const Attachment& color : framebuffer.colors) list(color, false);
  if (framebuffer.depth) list(*framebuffer.depth, pass.targets->depthReadOnly);
  if (framebuffer.stencil) list(*framebuffer.stencil, pass.targets->stencilReadOnly);
}

RenderPassEncoder encodeBeginning(World& world, const RenderPassModel& pass) {
  const Framebuffer& framebuffer = pass.framebuffer;
  Views views(world);
  std::vector<WGPURenderPassColorAttachment> colors;
  for (const Attachment& color : framebuffer.colors) colors.push_back(describeColor(views, color));
  WGPURenderPassDescriptor desc{.colorAttachmentCount = colors.size(),
                                .colorAttachments = colors.data()};
  WGPURenderPassDepthStencilAttachment depthStencil;
  if (framebuffer.depth) {
    depthStencil = describeDepthStencil(views, pass);
    desc.depthStencilAttachment = &depthStencil;
  }
  if (framebuffer.querySet) desc.occlusionQuerySet = framebuffer.querySet->handle;
  return wgpuCommandEncoderBeginRenderPass(world.encoder->handle, &desc);
}

}  // namespace

void beginRenderPass(World& world, const Targets& targets, const Scope& avoided,
                     const Framebuffer& like) {
  EncoderModel& encoder = *world.encoder;
  RenderPassModel pass{{.name = encoder.name, .targets = &targets, .scope = avoided},
                       {like.width, like.height}};
  chooseColors(world, pass);
  if (targets.depthStencil) chooseDepthStencil(world, pass);
  std::vector<Claim>& claims = pass.scope.claims;
  claims.erase(claims.begin(), claims.begin() + avoided.claims.size());

  if (world.random.oneIn(2)) {
    const QuerySetPtr set = pass.framebuffer.querySet = chooseQuerySet(world);
    encoder.uses.push_back(set);
    pass.unusedQueries.resize(set->sawSamples.size());
    std::iota(pass.unusedQueries.begin(), pass.unusedQueries.end(), 0);
  }
  listPass(world, pass);
  pass.pass = encodeBeginning(world, pass);
  encoder.renderPass = std::move(pass);
}

}  // namespace skua::test::model
