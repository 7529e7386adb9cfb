// Calls of the four encoders. A command usually first puts its encoder in the state that it needs,
// so that it is out of order only when the input says so.

#include "world.h"

namespace skua::fuzz {

TexelCopy::TexelCopy(World& w, Input& in, size_t role)
    : texture{w.textures.argument(in, role),
              in.u32(0),
              {in.u32(0), in.u32(0), in.u32(0)},
              in.value(role == kDepth && in.flip() ? WGPUTextureAspect_StencilOnly
                                                   : WGPUTextureAspect_All,
                       WGPUTextureAspect_DepthOnly)} {
  const uint32_t block = role == kCompressed ? 4 : 1;
  const auto rest = [&](uint32_t side, uint32_t origin) {
    const uint32_t atLevel = std::max(side >> texture.mipLevel % 32, 1U);
    return in.u32((atLevel + block - 1) / block * block - origin);
  };
  size = {rest(wgpuTextureGetWidth(texture.texture), texture.origin.x),
          rest(wgpuTextureGetHeight(texture.texture), texture.origin.y), in.u32(1)};
  layout = {in.u64(0), in.u32(256), in.u32(12)};
}

namespace {

// ---- Encoders and passes ----

void createEncoder(World& w, Input& in) {
  const WGPUCommandEncoderDescriptor desc{in.chain(), in.label()};
  w.encoders[1] = w.encoders[0];
  w.encoders[0] = wgpuDeviceCreateCommandEncoder(w.device(in), &desc);
  w.isComputePassOpen = w.isRenderPassOpen = false;
}

void endPasses(World& w) {
  if (std::exchange(w.isComputePassOpen, false)) wgpuComputePassEncoderEnd(w.computePasses[0]);
  if (std::exchange(w.isRenderPassOpen, false)) wgpuRenderPassEncoderEnd(w.renderPasses[0]);
}

WGPUCommandEncoder encoder(World& w, Input& in) {
  if (in.flag(true)) endPasses(w);
  return w.encoders.argument(in, 0);
}

void finishInto(World& w, Input& in, size_t place) {
  WGPUSkuaCommandBufferReuse reuse{{in.chain(), WGPUSType_SkuaCommandBufferReuse}, in.flip()};
  const WGPUCommandBufferDescriptor desc{&reuse.chain, in.label()};
  w.commandBuffers[place] = wgpuCommandEncoderFinish(encoder(w, in), &desc);
  if (Input plain; in.flag(true)) createEncoder(w, plain);
}

void finish(World& w, Input& in) { finishInto(w, in, in.below(w.commandBuffers.size())); }

void finishAndSubmit(World& w, Input& in) {
  finishInto(w, in, 0);
  WGPUCommandBuffer commands = w.commandBuffers[0];
  wgpuQueueSubmit(w.queue(in), 1, &commands);
}

const WGPUPassTimestampWrites* timestampWrites(World& w, Input& in,
                                               WGPUPassTimestampWrites& writes) {
  if (!in.flip()) return nullptr;
  writes = {in.chain(), w.querySets.argument(in, kTimestamps), in.u32(0), in.u32(1)};
  return &writes;
}

// The commands that several kinds of encoder have, under one name.
#define SHARED_COMMANDS(X, Kind, Pipeline, pipelines)                       \
  [[maybe_unused]] void setPipeline(WGPU##Kind self, World& w, Input& in) { \
    wgpu##Kind##SetPipeline(self, w.pipelines.argument(in, 0));             \
  }                                                                         \
  X(Kind, setGroup, SetBindGroup)                                           \
  X(Kind, setImmediates, SetImmediates)                                     \
  DEBUG_COMMANDS(X, Kind)
#define DEBUG_COMMANDS(X, Kind)      \
  X(Kind, pushGroup, PushDebugGroup) \
  X(Kind, popGroup, PopDebugGroup)   \
  X(Kind, insertMarker, InsertDebugMarker)
#define DRAW_COMMANDS(X, Kind)                              \
  SHARED_COMMANDS(X, Kind, RenderPipeline, renderPipelines) \
  X(Kind, setVertices, SetVertexBuffer)                     \
  X(Kind, setIndices, SetIndexBuffer)                       \
  X(Kind, drawDirect, Draw)                                 \
  X(Kind, drawIndexed, DrawIndexed)                         \
  X(Kind, drawIndirect, DrawIndirect)                       \
  X(Kind, drawIndexedIndirect, DrawIndexedIndirect)
#define QUERY_COMMANDS(X, Kind)                      \
  X(Kind, writeTimestamp, SkuaWriteTimestamp)        \
  X(Kind, beginStatistics, SkuaBeginStatisticsQuery) \
  X(Kind, endStatistics, SkuaEndStatisticsQuery)
#define OVERLOAD(Kind, name, Name) \
  void name(WGPU##Kind self, auto... args) { wgpu##Kind##Name(self, args...); }
DEBUG_COMMANDS(OVERLOAD, CommandEncoder)
SHARED_COMMANDS(OVERLOAD, ComputePassEncoder, ComputePipeline, computePipelines)
QUERY_COMMANDS(OVERLOAD, ComputePassEncoder)
DRAW_COMMANDS(OVERLOAD, RenderPassEncoder)
QUERY_COMMANDS(OVERLOAD, RenderPassEncoder)
DRAW_COMMANDS(OVERLOAD, RenderBundleEncoder)

void bindGroup(auto self, World& w, Input& in, uint32_t role) {
  const uint32_t offsets[] = {in.u32(0), 256};
  const uint32_t index = in.u32(role);
  WGPUBindGroup group = w.groups.argument(in, role);
  const size_t count = in.count(role == kReadGroup, 2);
  setGroup(self, index, group, count, in.pointer(offsets));
}

void bindImmediates(auto self, Input& in) {
  static constexpr uint32_t kWords[64] = {};
  const uint32_t offset = in.u32(0);
  const uint64_t size = in.u64(4);
  setImmediates(self, offset, size > sizeof kWords ? nullptr : in.pointer(kWords), size);
}

// All that a draw or dispatch needs.
template <typename Self>
void bindAll(Self self, World& w, Input& in) {
  setPipeline(self, w, in);
  bindGroup(self, w, in, kReadGroup);
  bindGroup(self, w, in, kWriteGroup);
  bindImmediates(self, in);
  if constexpr (!std::is_same_v<Self, WGPUComputePassEncoder>) {
    const uint32_t slot = in.u32(0);
    WGPUBuffer vertices = w.buffers.argument(in, kInputs);
    const uint64_t range[] = {in.u64(0), in.u64(WGPU_WHOLE_SIZE), in.u64(0), in.u64(64)};
    setVertices(self, slot, vertices, range[0], range[1]);
    WGPUBuffer indices = w.buffers.argument(in, kInputs);
    setIndices(self, indices, in.value(WGPUIndexFormat_Uint16, WGPUIndexFormat_Uint32), range[2],
               range[3]);
  }
}

void beginComputePass(World& w, Input& in) {
  WGPUPassTimestampWrites writes;
  const WGPUComputePassDescriptor desc{in.chain(), in.label(), timestampWrites(w, in, writes)};
  WGPUCommandEncoder parent = encoder(w, in);
  w.computePasses[1] = w.computePasses[0];
  w.computePasses[0] = wgpuCommandEncoderBeginComputePass(parent, in.pointer(&desc));
  w.isComputePassOpen = true;
  if (Input plain; in.flag(true)) bindAll(w.computePasses[0].get(), w, plain);
}

WGPULoadOp loadOp(Input& in) {
  return in.value(in.flip() ? WGPULoadOp_Load : WGPULoadOp_Clear, WGPULoadOp_Clear);
}

WGPUStoreOp storeOp(Input& in) {
  return in.value(in.flip() ? WGPUStoreOp_Discard : WGPUStoreOp_Store, WGPUStoreOp_Discard);
}

WGPURenderPassDepthStencilAttachment depthStencilAttachment(World& w, Input& in) {
  WGPURenderPassDepthStencilAttachment attachment{.view = w.views.argument(in, kDepth),
                                                  .depthClearValue = in.f32(1),
                                                  .depthReadOnly = in.flag(false),
                                                  .stencilClearValue = in.u32(0),
                                                  .stencilReadOnly = in.flag(false)};
  if (!attachment.depthReadOnly) {
    attachment.depthLoadOp = loadOp(in);
    attachment.depthStoreOp = storeOp(in);
  }
  if (!attachment.stencilReadOnly) {
    attachment.stencilLoadOp = loadOp(in);
    attachment.stencilStoreOp = storeOp(in);
  }
  return attachment;
}

void openRenderPass(World& w, Input& in, bool binds) {
  const TextureRole role = in.oneOf({kColor, kColor, kVolume, kMultisampled});
  std::array<WGPURenderPassColorAttachment, 9> colors{};
  colors[0] = {
      .view = w.views.argument(in, role),
      .depthSlice = in.u32(role == kVolume ? 1 : WGPU_DEPTH_SLICE_UNDEFINED),
      .resolveTarget = w.views.argument(in, role == kMultisampled ? kColor : kTextureRoles),
      .loadOp = loadOp(in),
      .storeOp = storeOp(in),
      .clearValue = {in.f64(1), 0, 0, 1}};
  const size_t count = in.count(1, colors.size());
  colors[1] = Gpu::cleared(w.views.argument(in, kVolume));
  colors[1].depthSlice = in.u32(0);
  const WGPURenderPassDepthStencilAttachment depthStencil = depthStencilAttachment(w, in);
  WGPUPassTimestampWrites writes;
  const WGPURenderPassDescriptor desc{in.chain(),
                                      in.label(),
                                      count,
                                      in.pointer(colors.data()),
                                      role == kMultisampled ? nullptr : in.pointer(&depthStencil),
                                      w.querySets.argument(in, kOcclusion),
                                      timestampWrites(w, in, writes)};
  WGPUCommandEncoder parent = encoder(w, in);
  w.renderPasses[1] = w.renderPasses[0];
  w.renderPasses[0] = wgpuCommandEncoderBeginRenderPass(parent, in.pointer(&desc));
  w.isRenderPassOpen = true;
  if (Input plain; binds && role != kMultisampled) bindAll(w.renderPasses[0].get(), w, plain);
}

void beginRenderPass(World& w, Input& in) { openRenderPass(w, in, !in.flip()); }

void createBundleEncoder(World& w, Input& in) {
  const WGPUTextureFormat formats[9] = {in.format(wgpuTextureGetFormat(w.textures[kColor]))};
  const WGPURenderBundleEncoderDescriptor desc{in.chain(),
                                               in.label(),
                                               in.count(1, 9),
                                               in.pointer(formats),
                                               in.format(wgpuTextureGetFormat(w.textures[kDepth])),
                                               in.u32(1),
                                               in.flag(true),
                                               in.flag(true)};
  WGPUDevice device = w.device(in);
  w.bundleEncoders[0] = wgpuDeviceCreateRenderBundleEncoder(device, in.pointer(&desc));
  if (Input plain; in.flag(true)) bindAll(w.bundleEncoders[0].get(), w, plain);
}

void finishBundle(World& w, Input& in) {
  // Large bundles are translated in another way.
  for (uint32_t draws = in.oneOf({40, 1, 0}); draws > 0; --draws) {
    wgpuRenderBundleEncoderDraw(w.bundleEncoders[0], 3, 1, 0, 0);
  }
  const WGPURenderBundleDescriptor desc{in.chain(), in.label()};
  w.bundles[1] = w.bundles[0];
  w.bundles[0] = wgpuRenderBundleEncoderFinish(w.bundleEncoders[0], &desc);
  if (Input plain; in.flag(true)) createBundleEncoder(w, plain);
}

WGPUComputePassEncoder computePass(World& w, Input& in) {
  if (Input plain; in.flag(true) && !w.isComputePassOpen) beginComputePass(w, plain);
  return w.computePasses.argument(in, 0);
}

WGPURenderPassEncoder renderPass(World& w, Input& in) {
  if (Input plain; in.flag(true) && !w.isRenderPassOpen) beginRenderPass(w, plain);
  return w.renderPasses.argument(in, 0);
}

WGPURenderBundleEncoder bundleEncoder(World& w, Input&) { return w.bundleEncoders[0]; }

void endAPass(World& w, Input& in) {
  if (in.flag(true)) return endPasses(w);
  if (in.flip()) return wgpuComputePassEncoderEnd(w.computePasses.any(in));
  wgpuRenderPassEncoderEnd(w.renderPasses.any(in));
}

// ---- Commands of several encoders ----

template <auto kEncoder>
void rebind(World& w, Input& in) {
  bindAll(kEncoder(w, in), w, in);
}

template <auto kEncoder>
void rebindGroup(World& w, Input& in) {
  const auto self = kEncoder(w, in);
  bindGroup(self, w, in, in.below(kGroupRoles));
}

template <auto kEncoder>
void annotate(World& w, Input& in) {
  const auto self = kEncoder(w, in);
  if (in.flag(true)) pushGroup(self, in.label());
  insertMarker(self, in.label());
  if (in.flag(true)) popGroup(self);
}

template <auto kEncoder>
void draw(World& w, Input& in) {
  const auto self = kEncoder(w, in);
  const uint32_t kind = in.below(4);
  if (kind >= 2) {
    WGPUBuffer buffer = w.buffers.argument(in, kInputs);
    const uint64_t offset = in.u64(0);
    return kind == 2 ? drawIndirect(self, buffer, offset)
                     : drawIndexedIndirect(self, buffer, offset);
  }
  const uint32_t n[] = {in.u32(3), in.u32(1), in.u32(0), in.u32(0), in.u32(0)};
  if (kind == 0) return drawDirect(self, n[0], n[1], n[2], n[3]);
  drawIndexed(self, n[0], n[1], n[2], static_cast<int32_t>(n[4]), n[3]);
}

void dispatch(World& w, Input& in) {
  WGPUComputePassEncoder pass = computePass(w, in);
  if (in.flip()) {
    WGPUBuffer buffer = w.buffers.argument(in, kInputs);
    return wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, buffer, in.u64(0));
  }
  const uint32_t size[] = {in.u32(1), in.u32(1), in.u32(1)};
  wgpuComputePassEncoderDispatchWorkgroups(pass, size[0], size[1], size[2]);
}

template <auto kEncoder, Call kWork>
void measure(World& w, Input& in) {
  const auto self = kEncoder(w, in);
  const bool counts = in.flip();
  WGPUQuerySet set = w.querySets.argument(in, counts ? kStatistics : kTimestamps);
  const uint32_t index = in.u32(in.below(8));
  if (!counts) return writeTimestamp(self, set, index);
  if (in.flag(true)) beginStatistics(self, set, index);
  kWork(w, in);
  if (in.flag(true)) endStatistics(self);
}

// ---- Render passes ----

void setRenderState(World& w, Input& in) {
  WGPURenderPassEncoder pass = renderPass(w, in);
  switch (in.below(4)) {
    case 0: {
      const float v[] = {in.f32(0), in.f32(0), in.f32(8), in.f32(8), in.f32(0), in.f32(1)};
      return wgpuRenderPassEncoderSetViewport(pass, v[0], v[1], v[2], v[3], v[4], v[5]);
    }
    case 1: {
      const uint32_t v[] = {in.u32(0), in.u32(0), in.u32(4), in.u32(4)};
      return wgpuRenderPassEncoderSetScissorRect(pass, v[0], v[1], v[2], v[3]);
    }
    case 2: {
      const WGPUColor color{in.f64(0), in.f64(0), 0, 1};
      return wgpuRenderPassEncoderSetBlendConstant(pass, in.pointer(&color));
    }
    default: return wgpuRenderPassEncoderSetStencilReference(pass, in.u32(1));
  }
}

void countOcclusion(World& w, Input& in) {
  WGPURenderPassEncoder pass = renderPass(w, in);
  if (in.flag(true)) wgpuRenderPassEncoderBeginOcclusionQuery(pass, in.u32(in.below(8)));
  if (Input plain; in.flip()) bindAll(pass, w, plain);
  if (in.flip()) draw<renderPass>(w, in);
  if (in.flag(true)) wgpuRenderPassEncoderEndOcclusionQuery(pass);
}

void multiDraw(World& w, Input& in) {
  WGPURenderPassEncoder pass = renderPass(w, in);
  const auto function = in.flip() ? wgpuRenderPassEncoderSkuaMultiDrawIndirect
                                  : wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect;
  const WGPUBuffer buffers[] = {w.buffers.argument(in, kInputs), w.buffers.argument(in, kInputs)};
  const uint64_t offsets[] = {in.u64(0), in.u64(0)};
  function(pass, buffers[0], offsets[0], in.u32(2), buffers[1], offsets[1]);
}

void executeBundles(World& w, Input& in) {
  WGPURenderPassEncoder pass = renderPass(w, in);
  const WGPURenderBundle bundles[] = {w.bundles.argument(in, 0), w.bundles.argument(in, 1)};
  const size_t count = in.count(1, 2);
  wgpuRenderPassEncoderExecuteBundles(pass, count, in.pointer(bundles));
}

// Passes that do nothing but run a bundle, which is then translated once for all.
void replayBundle(World& w, Input& in) {
  for (int i = 0; i < 2; ++i) {
    Input plain;
    openRenderPass(w, plain, false);
    if (in.flip()) setRenderState(w, in);
    executeBundles(w, plain);
  }
}

// ---- Copies ----

void copyBuffers(World& w, Input& in) {
  const WGPUBuffer buffers[] = {w.buffers.argument(in, in.oneOf({kSource, kStorage, kWritable})),
                                w.buffers.argument(in, in.oneOf({kReadable, kInputs}))};
  const uint64_t n[] = {in.u64(0), in.u64(0), in.u64(WGPU_WHOLE_SIZE)};
  if (in.flip()) return wgpuCommandEncoderClearBuffer(encoder(w, in), buffers[1], n[1], n[2]);
  wgpuCommandEncoderCopyBufferToBuffer(encoder(w, in), buffers[0], n[0], buffers[1], n[1], n[2]);
}

void copyBufferTexture(World& w, Input& in) {
  const TexelCopy copy(w, in, in.below(kTextureRoles));
  const WGPUTexelCopyBufferInfo buffer{copy.layout, w.buffers.argument(in, kSource)};
  WGPUCommandEncoder self = encoder(w, in);
  const WGPUExtent3D* size = in.pointer(&copy.size);
  if (in.flip()) return wgpuCommandEncoderCopyBufferToTexture(self, &buffer, &copy.texture, size);
  wgpuCommandEncoderCopyTextureToBuffer(self, &copy.texture, in.pointer(&buffer), size);
}

void copyTextures(World& w, Input& in) {
  const size_t role = in.below(kTextureRoles);
  const TexelCopy from(w, in, role);
  const size_t otherRole = in.flip() ? role : in.below(kTextureRoles);
  const WGPUTexelCopyTextureInfo to{w.textures.argument(in, otherRole),
                                    in.u32(0),
                                    {in.u32(0), in.u32(0), in.u32(otherRole == role)},
                                    in.value({}, WGPUTextureAspect_DepthOnly)};
  WGPUCommandEncoder self = encoder(w, in);
  wgpuCommandEncoderCopyTextureToTexture(self, &from.texture, in.pointer(&to), &from.size);
}

void clearTexture(World& w, Input& in) {
  const WGPUSkuaSubresourceRange range{in.value({}, WGPUTextureAspect_DepthOnly), in.u32(0),
                                       in.u32(UINT32_MAX), in.u32(0), in.u32(UINT32_MAX)};
  WGPUCommandEncoder self = encoder(w, in);
  WGPUTexture texture = w.textures.any(in);
  wgpuCommandEncoderSkuaClearTexture(self, texture, in.pointer(&range));
}

void useQueries(World& w, Input& in) {
  WGPUQuerySet set = w.querySets.any(in);
  const uint32_t range[] = {in.u32(0), in.u32(8)};
  WGPUCommandEncoder self = encoder(w, in);
  if (in.flip()) return wgpuCommandEncoderWriteTimestamp(self, set, range[0]);
  WGPUBuffer buffer = w.buffers.argument(in, kDestination);
  wgpuCommandEncoderResolveQuerySet(self, set, range[0], range[1], buffer, in.u64(0));
}

}  // namespace

std::span<const Call> commandCalls() {
  static constexpr Call kCalls[] = {createEncoder,
                                    finish,
                                    finishAndSubmit,
                                    finishAndSubmit,
                                    beginComputePass,
                                    beginRenderPass,
                                    beginRenderPass,
                                    endAPass,
                                    createBundleEncoder,
                                    finishBundle,
                                    rebind<computePass>,
                                    rebind<renderPass>,
                                    rebind<bundleEncoder>,
                                    rebindGroup<computePass>,
                                    rebindGroup<renderPass>,
                                    annotate<encoder>,
                                    annotate<computePass>,
                                    annotate<renderPass>,
                                    annotate<bundleEncoder>,
                                    draw<renderPass>,
                                    draw<bundleEncoder>,
                                    dispatch,
                                    measure<computePass, dispatch>,
                                    measure<renderPass, draw<renderPass>>,
                                    setRenderState,
                                    countOcclusion,
                                    multiDraw,
                                    executeBundles,
                                    replayBundle,
                                    copyBuffers,
                                    copyBufferTexture,
                                    copyTextures,
                                    clearTexture,
                                    useQueries};
  return kCalls;
}

void createEncoders(World& world) {
  Input plain;
  createEncoder(world, plain);
  createBundleEncoder(world, plain);
  finishBundle(world, plain);
}

void submitEverything(World& world) {
  Input plain;
  finishAndSubmit(world, plain);
}

}  // namespace skua::fuzz
