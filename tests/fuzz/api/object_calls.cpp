// Calls that make, label, destroy and release resources and bind groups.

#include "world.h"

namespace skua::fuzz {
namespace {

void createBuffer(World& w, Input& in, size_t role) {
  static constexpr WGPUBufferUsage kCopies = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
  static constexpr WGPUBufferUsage kUsages[kBufferRoles] = {
      kCopies | WGPUBufferUsage_Vertex | WGPUBufferUsage_Index | WGPUBufferUsage_Uniform |
          WGPUBufferUsage_Indirect,
      kCopies | WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect,
      kCopies,
      kCopies | WGPUBufferUsage_QueryResolve,
      WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
      WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc};
  const WGPUBufferDescriptor desc{in.chain(), in.label(), in.flags(kUsages[role]), in.u64(16384),
                                  in.flag(false)};
  // The host's memory stands in for an invalid buffer, and the sanitizer's would be really used.
  if (desc.mappedAtCreation && desc.size > 1 << 24 && desc.size < uint64_t{1} << 40) return;
  WGPUDevice device = w.device(in);
  w.buffers[role] = wgpuDeviceCreateBuffer(device, in.pointer(&desc));
}

void createView(World& w, Input& in, size_t role) {
  const bool isWhole = role == kSampled || role == kCompressed;
  const auto component = [&] {
    return in.value(WGPUComponentSwizzle_Undefined, WGPUComponentSwizzle_A);
  };
  WGPUTextureViewDescriptor desc{
      .format = in.format(WGPUTextureFormat_Undefined),
      .dimension = in.value(role == kVolume || role == kRow ? WGPUTextureViewDimension_Undefined
                                                            : WGPUTextureViewDimension_2D,
                            WGPUTextureViewDimension_3D),
      .baseMipLevel = in.u32(0),
      .mipLevelCount = in.u32(isWhole ? WGPU_MIP_LEVEL_COUNT_UNDEFINED : 1),
      .baseArrayLayer = in.u32(0),
      .arrayLayerCount = in.u32(WGPU_ARRAY_LAYER_COUNT_UNDEFINED),
      .aspect = in.value(WGPUTextureAspect_All, WGPUTextureAspect_DepthOnly),
      .usage = in.flags(0)};
  WGPUTexture texture = w.textures.argument(in, role);
  WGPUTextureComponentSwizzleDescriptor swizzle{
      {nullptr, WGPUSType_TextureComponentSwizzleDescriptor},
      {component(), component(), component(), component()}};
  desc.nextInChain = in.chain(&swizzle.chain);
  desc.label = in.label();
  w.views[role] = wgpuTextureCreateView(texture, in.pointer(&desc));
}

void createTexture(World& w, Input& in, size_t role) {
  static constexpr WGPUTextureUsage kBound = Gpu::kCopyable | WGPUTextureUsage_TextureBinding;
  static constexpr WGPUTextureUsage kDrawn = kBound | WGPUTextureUsage_RenderAttachment;
  static constexpr auto kRgba = WGPUTextureFormat_RGBA8Unorm;
  static constexpr struct {
    WGPUTextureUsage usage;
    WGPUTextureFormat format;
    WGPUExtent3D size;
    uint32_t levels = 1;
    uint32_t samples = 1;
    WGPUTextureDimension dimension = WGPUTextureDimension_2D;
  } kUsual[kTextureRoles] = {{kDrawn, kRgba, {8, 8, 2}, 2},
                             {kDrawn, WGPUTextureFormat_Depth24PlusStencil8, {8, 8, 2}, 2},
                             {kDrawn, kRgba, {8, 8, 1}, 1, 4},
                             {kDrawn, kRgba, {8, 8, 6}, 3},
                             {kDrawn | WGPUTextureUsage_StorageBinding, kRgba, {8, 8, 2}},
                             {kDrawn, kRgba, {8, 8, 4}, 2, 1, WGPUTextureDimension_3D},
                             {kBound, WGPUTextureFormat_BC1RGBAUnorm, {12, 12, 2}, 3},
                             {kBound, kRgba, {8, 1, 1}, 1, 1, WGPUTextureDimension_1D}};
  const auto& usual = kUsual[role];
  WGPUTextureDescriptor desc{.format = in.format(usual.format)};
  desc.usage = in.flags(usual.usage);
  desc.size = {in.u32(usual.size.width), in.u32(usual.size.height),
               in.u32(usual.size.depthOrArrayLayers)};
  desc.mipLevelCount = in.u32(usual.levels);
  desc.sampleCount = in.u32(usual.samples);
  desc.dimension = in.value(usual.dimension, WGPUTextureDimension_3D);
  desc.viewFormatCount = in.count(0, 2);
  const WGPUTextureFormat viewFormats[] = {
      in.format(static_cast<WGPUTextureFormat>(desc.format + 1U)), desc.format};
  desc.viewFormats = in.pointer(viewFormats);
  desc.nextInChain = in.chain();
  desc.label = in.label();
  WGPUDevice device = w.device(in);
  w.textures[role] = wgpuDeviceCreateTexture(device, in.pointer(&desc));
  Input plain;
  createView(w, plain, role);
}

void createSampler(World& w, Input& in, size_t place) {
  const auto address = [&] { return in.value({}, WGPUAddressMode_MirrorRepeat); };
  const auto filter = [&] { return in.value(WGPUFilterMode_Linear, WGPUFilterMode_Linear); };
  const WGPUSamplerDescriptor desc{
      in.chain(),
      in.label(),
      address(),
      address(),
      address(),
      filter(),
      filter(),
      in.value(WGPUMipmapFilterMode_Linear, WGPUMipmapFilterMode_Linear),
      in.f32(0),
      in.f32(32),
      in.value({}, WGPUCompareFunction_Always),
      static_cast<uint16_t>(in.u32(1))};
  WGPUDevice device = w.device(in);
  w.samplers[place] = wgpuDeviceCreateSampler(device, in.pointer(&desc));
}

void createQuerySet(World& w, Input& in, size_t role) {
  static constexpr WGPUQueryType kTypes[] = {WGPUQueryType_Occlusion, WGPUQueryType_Timestamp,
                                             WGPUQueryType_SkuaPipelineStatistics};
  WGPUSkuaQuerySetStatistics statistics{{nullptr, WGPUSType_SkuaQuerySetStatistics}, in.flags(17)};
  const WGPUQuerySetDescriptor desc{in.chain(role == kStatistics ? &statistics.chain : nullptr),
                                    in.label(), in.value(kTypes[role], WGPUQueryType_Timestamp),
                                    in.u32(8)};
  WGPUDevice device = w.device(in);
  w.querySets[role] = wgpuDeviceCreateQuerySet(device, in.pointer(&desc));
}

// The groups are as the shader of pipeline_calls.cpp wants them.
void createGroupLayout(World& w, Input& in, size_t role) {
  const bool writes = role == kWriteGroup;
  const auto dimension = [&] {
    return in.value(WGPUTextureViewDimension_2D, WGPUTextureViewDimension_3D);
  };
  // The shader's variables are then the first elements.
  const bool hasArrays =
      in.flip() && wgpuDeviceHasFeature(w.devices[0], WGPUFeatureName_SkuaBindingArrays);
  std::array<WGPUBindGroupLayoutEntry, 3> entries{};
  entries[0].buffer = {
      .type = in.value(writes ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_Uniform,
                       WGPUBufferBindingType_ReadOnlyStorage),
      .hasDynamicOffset = in.flag(!writes),
      .minBindingSize = in.u64(0)};
  if (writes) {
    entries[1].storageTexture = {
        in.chain(),
        in.value(WGPUStorageTextureAccess_WriteOnly, WGPUStorageTextureAccess_ReadWrite),
        in.format(WGPUTextureFormat_RGBA8Unorm), dimension()};
    entries[2].buffer.type =
        in.value(WGPUBufferBindingType_Storage, WGPUBufferBindingType_ReadOnlyStorage);
  } else {
    entries[1].texture = {in.chain(),
                          in.value(WGPUTextureSampleType_Float, WGPUTextureSampleType_Uint),
                          dimension(), in.flag(false)};
    entries[2].sampler.type =
        in.value(WGPUSamplerBindingType_Filtering, WGPUSamplerBindingType_Comparison);
  }
  for (uint32_t i = 0; i < entries.size(); ++i) {
    entries[i].binding = in.u32(i);
    entries[i].visibility = in.flags(WGPUShaderStage_Fragment | WGPUShaderStage_Compute);
    entries[i].bindingArraySize = in.u32(hasArrays && !entries[i].buffer.hasDynamicOffset ? 3 : 0);
    entries[i].nextInChain = in.chain();
  }
  const WGPUBindGroupLayoutDescriptor desc{in.chain(), in.label(), in.count(3, 3),
                                           in.pointer(entries.data())};
  WGPUDevice device = w.device(in);
  w.groupLayouts[role] = wgpuDeviceCreateBindGroupLayout(device, in.pointer(&desc));
}

// An entry's resource as the first element of an array, with any others after it.
struct Elements {
  WGPUChainedStruct* takeFrom(WGPUBindGroupEntry& entry, World& w, Input& in) {
    buffers[0] = {entry.buffer, entry.offset, entry.size};
    samplers[0] = entry.sampler;
    views[0] = entry.textureView;
    for (size_t i = 1; i < kMost; ++i) {
      buffers[i] = {w.buffers.argument(in, kBufferRoles), in.u64(512), in.u64(256)};
      samplers[i] = w.samplers.argument(in, 2);
      views[i] = w.views.argument(in, kTextureRoles);
    }
    const size_t count = 1 + in.below(kMost);
    array = {{nullptr, WGPUSType_SkuaBindingArray},
             in.count(entry.buffer ? count : 0, kMost),
             in.pointer(buffers.data()),
             in.count(entry.sampler ? count : 0, kMost),
             in.pointer(samplers.data()),
             in.count(entry.textureView ? count : 0, kMost),
             in.pointer(views.data())};
    entry = {.binding = entry.binding};
    return &array.chain;
  }

  static constexpr size_t kMost = 3;
  std::array<WGPUSkuaBufferBinding, kMost> buffers;
  std::array<WGPUSampler, kMost> samplers;
  std::array<WGPUTextureView, kMost> views;
  WGPUSkuaBindingArray array;
};

void createGroup(World& w, Input& in, size_t role) {
  const bool writes = role == kWriteGroup;
  std::array<WGPUBindGroupEntry, 3> entries{};
  std::array<Elements, 3> elements{};
  entries[0] = {.buffer = w.buffers.argument(in, writes ? kStorage : kInputs),
                .offset = in.u64(0),
                .size = in.u64(256)};
  entries[1].textureView = w.views.argument(in, writes ? kStorageTexture : kSampled);
  entries[2] = {.buffer = w.buffers.argument(in, writes ? kStorage : kBufferRoles),
                .offset = in.u64(256),
                .size = in.u64(WGPU_WHOLE_SIZE),
                .sampler = w.samplers.argument(in, writes ? 2 : 0)};
  for (uint32_t i = 0; i < entries.size(); ++i) {
    entries[i].binding = in.u32(i);
    WGPUChainedStruct* array = in.below(8) == 7 ? elements[i].takeFrom(entries[i], w, in) : nullptr;
    entries[i].nextInChain = in.chain(array);
  }
  const WGPUBindGroupDescriptor desc{in.chain(), in.label(), w.groupLayouts.argument(in, role),
                                     in.count(3, 3), in.pointer(entries.data())};
  WGPUDevice device = w.device(in);
  w.groups[role] = wgpuDeviceCreateBindGroup(device, in.pointer(&desc));
}

template <void (*kCreate)(World&, Input&, size_t), size_t kRoles>
void createAny(World& w, Input& in) {
  kCreate(w, in, in.below(kRoles));
}

template <void (*kCreate)(World&, Input&, size_t), size_t kRoles>
void createAll(World& w) {
  Input plain;
  for (size_t role = 0; role < kRoles; ++role) kCreate(w, plain, role);
}

void destroyResource(World& w, Input& in) {
  switch (in.below(3)) {
    case 0: return wgpuBufferDestroy(w.buffers.any(in));
    case 1: return wgpuTextureDestroy(w.textures.any(in));
    default: return wgpuQuerySetDestroy(w.querySets.any(in));
  }
}

#define PLACES(X)                        \
  X(Buffer, buffers)                     \
  X(Texture, textures)                   \
  X(TextureView, views)                  \
  X(Sampler, samplers)                   \
  X(QuerySet, querySets)                 \
  X(BindGroupLayout, groupLayouts)       \
  X(BindGroup, groups)                   \
  X(PipelineLayout, layouts)             \
  X(ShaderModule, modules)               \
  X(ComputePipeline, computePipelines)   \
  X(RenderPipeline, renderPipelines)     \
  X(CommandEncoder, encoders)            \
  X(ComputePassEncoder, computePasses)   \
  X(RenderPassEncoder, renderPasses)     \
  X(RenderBundleEncoder, bundleEncoders) \
  X(RenderBundle, bundles)               \
  X(CommandBuffer, commandBuffers)

void releaseObject(World& w, Input& in) {
#define RELEASE(Type, places) [](World& w, Input& in) { w.places.any(in).reset(); },
  in.oneOf<Call>({PLACES(RELEASE)})(w, in);
#undef RELEASE
}

void labelObject(World& w, Input& in) {
#define LABEL(Type, places)                        \
  [](World& w, Input& in) {                        \
    const WGPUStringView label = in.label();       \
    wgpu##Type##SetLabel(w.places.any(in), label); \
  },
  in.oneOf<Call>({PLACES(LABEL) LABEL(Device, devices) LABEL(Queue, queues)})(w, in);
#undef LABEL
}

}  // namespace

std::span<const Call> objectCalls() {
  static constexpr Call kCalls[] = {createAny<createBuffer, kBufferRoles>,
                                    createAny<createTexture, kTextureRoles>,
                                    createAny<createTexture, kTextureRoles>,
                                    createAny<createView, kTextureRoles>,
                                    createAny<createSampler, 2>,
                                    createAny<createQuerySet, kQueryRoles>,
                                    createAny<createGroupLayout, kGroupRoles>,
                                    createAny<createGroup, kGroupRoles>,
                                    createAny<createGroup, kGroupRoles>,
                                    destroyResource,
                                    releaseObject,
                                    labelObject};
  return kCalls;
}

void createResources(World& world) {
  createAll<createBuffer, kBufferRoles>(world);
  createAll<createTexture, kTextureRoles>(world);
  createAll<createSampler, 1>(world);
  createAll<createQuerySet, kQueryRoles>(world);
  createAll<createGroupLayout, kGroupRoles>(world);
  createAll<createGroup, kGroupRoles>(world);
}

}  // namespace skua::fuzz
