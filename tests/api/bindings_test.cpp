// Samplers, bind group layouts and bind groups, and views that are bound as external textures.

#include <cmath>

#include "objects.h"

namespace skua::test {
namespace {

using Floats = std::vector<float>;
using Entry = WGPUBindGroupLayoutEntry;
using Samplers = ObjectTest;
using GroupLayouts = ObjectTest;
using Groups = ObjectTest;
using ExternalTextures = ObjectTest;

constexpr auto kCompute = WGPUShaderStage_Compute;
constexpr auto kLinear = WGPUFilterMode_Linear;
constexpr WGPUBufferBindingLayout kUniform = {.type = WGPUBufferBindingType_Uniform};
constexpr WGPUBufferBindingLayout kWritable = {.type = WGPUBufferBindingType_Storage};
constexpr WGPUSamplerBindingLayout kFiltering = {.type = WGPUSamplerBindingType_Filtering};
constexpr WGPUTextureBindingLayout kFloat = {.sampleType = WGPUTextureSampleType_Float};
constexpr WGPUStorageTextureBindingLayout kWriteOnly = {
    .access = WGPUStorageTextureAccess_WriteOnly, .format = WGPUTextureFormat_RGBA8Unorm};

WGPUExternalTextureBindingLayout external = WGPU_EXTERNAL_TEXTURE_BINDING_LAYOUT_INIT;

std::vector<Entry> repeated(uint32_t count, Entry entry) {
  std::vector<Entry> entries;
  for (entry.binding = 0; entry.binding < count; ++entry.binding) entries.push_back(entry);
  return entries;
}

// ---- Samplers ----

TEST_F(Samplers, EachBrokenRuleIsNamed) {
  const std::pair<const char*, WGPUSamplerDescriptor> cases[] = {
      {"addressModeW has the unknown", {.addressModeW = static_cast<WGPUAddressMode>(9)}},
      {"minFilter has the unknown", {.minFilter = static_cast<WGPUFilterMode>(9)}},
      {"mipmapFilter has the unknown", {.mipmapFilter = static_cast<WGPUMipmapFilterMode>(9)}},
      {"compare has the unknown", {.compare = static_cast<WGPUCompareFunction>(99)}},
      {"lodMinClamp is -1", {.lodMinClamp = -1}},
      {"lodMaxClamp is inf", {.lodMaxClamp = INFINITY}},
      {"at least lodMinClamp 2", {.lodMinClamp = 2, .lodMaxClamp = 1}},
      {"maxAnisotropy is 0", {}},
      {"must all be Linear", {.magFilter = kLinear, .minFilter = kLinear, .maxAnisotropy = 2}},
  };
  for (const auto& [error, desc] : cases) EXPECT_INVALID(error, newSampler(desc));
}

TEST_F(Samplers, EachFieldChangesWhatIsSampled) {
  // Four texels whose reds are 0, 40, 80 and 120, over a level in which both are 200.
  const Texture texture = newTexture({.size = {4, 1, 1}, .mipLevelCount = 2});
  writeTexture(texture, Words{0, 40, 80, 120}.data());
  writeTexture(texture, Words{200, 200}.data(), {.mip = 1});
  constexpr auto kBlend = WGPUMipmapFilterMode_Linear;
  const struct {
    WGPUSamplerDescriptor desc;
    float u, level, red;
  } cases[] = {
      {{.addressModeU = WGPUAddressMode_ClampToEdge}, 1.375, 0, 120},
      {{.addressModeU = WGPUAddressMode_Repeat}, 1.375, 0, 40},
      {{.addressModeU = WGPUAddressMode_MirrorRepeat}, 1.375, 0, 80},
      {{.magFilter = kLinear}, 0.5, 0, 60},
      {{.minFilter = kLinear, .lodMaxClamp = 32}, 0.5, 0.25, 60},
      {{.lodMaxClamp = 32}, 0.125, 1, 200},
      {{.mipmapFilter = kBlend, .lodMaxClamp = 32}, 0.125, 0.5, 100},
      {{.mipmapFilter = kBlend, .lodMaxClamp = 0.25}, 0.125, 1, 50},
      {{.lodMinClamp = 1, .lodMaxClamp = 32}, 0.125, 0, 200},
  };
  for (auto each : cases) {
    each.desc.maxAnisotropy = 1;
    const Floats color = evaluate(
        R"(@group(0) @binding(1) var t: texture_2d<f32>;
           @group(0) @binding(2) var s: sampler;
           @group(0) @binding(3) var<storage> at: vec2f;)",
        "255 * textureSampleLevel(t, s, vec2(at.x, 0.5), at.y)",
        {viewOf(texture), newSampler(each.desc), bufferWith<float>({each.u, each.level})});
    EXPECT_NEAR(color[0], each.red, 2) << "at " << each.u << ", level " << each.level;
  }
}

TEST_F(Samplers, AnisotropyBeyondTheDriversIsClamped) {
  const Texture texture = newTexture();
  writeTexture(texture, Words(16, 0xFF0000FF).data());
  const Sampler sampler = newSampler({.magFilter = kLinear,
                                      .minFilter = kLinear,
                                      .mipmapFilter = WGPUMipmapFilterMode_Linear,
                                      .maxAnisotropy = 1000});
  EXPECT_EQ(evaluate(R"(@group(0) @binding(1) var t: texture_2d<f32>;
                        @group(0) @binding(2) var s: sampler;)",
                     "round(textureSampleGrad(t, s, vec2(0.5), vec2(0.5, 0), vec2(0, 0.1)))",
                     {viewOf(texture), sampler}),
            (Floats{1, 0, 0, 1}));
}

TEST_F(Samplers, EachCompareFunctionCompares) {
  const Texture depths = newTexture({.size = {1, 1, 1}, .format = WGPUTextureFormat_Depth32Float});
  const TextureView view = viewOf(depths);
  const WGPURenderPassDepthStencilAttachment attachment{.view = view,
                                                        .depthLoadOp = WGPULoadOp_Clear,
                                                        .depthStoreOp = WGPUStoreOp_Store,
                                                        .depthClearValue = 0.5};
  begin({}, &attachment);
  end();
  // For references below, at and above the texel.
  const std::pair<WGPUCompareFunction, Floats> cases[] = {
      {WGPUCompareFunction_Never, {0, 0, 0, 0}},
      {WGPUCompareFunction_Less, {1, 0, 0, 0}},
      {WGPUCompareFunction_Equal, {0, 1, 0, 0}},
      {WGPUCompareFunction_LessEqual, {1, 1, 0, 0}},
      {WGPUCompareFunction_Greater, {0, 0, 1, 0}},
      {WGPUCompareFunction_NotEqual, {1, 0, 1, 0}},
      {WGPUCompareFunction_GreaterEqual, {0, 1, 1, 0}},
      {WGPUCompareFunction_Always, {1, 1, 1, 0}}};
  for (const auto& [compare, expected] : cases) {
    EXPECT_EQ(evaluate(R"(
                @group(0) @binding(1) var t: texture_depth_2d;
                @group(0) @binding(2) var s: sampler_comparison;
                fn test(z: f32) -> f32 { return textureSampleCompareLevel(t, s, vec2(0.5), z); })",
                       "test(0.25), test(0.5), test(0.75), 0",
                       {view, newSampler({.compare = compare, .maxAnisotropy = 1})}),
              expected)
        << compare;
  }
}

// ---- Layouts ----

TEST_F(GroupLayouts, EachBrokenRuleIsNamed) {
  const std::pair<const char*, Entry> cases[] = {
      {"but 0 are", {}},
      {"but 2 are", {.buffer = kUniform, .sampler = kFiltering}},
      {"but 2 are", {.nextInChain = &external.chain, .texture = kFloat}},
      {"maxBindingsPerBindGroup 1000", {.binding = 1000, .buffer = kUniform}},
      {"visibility 0x8 has unknown bits", {.visibility = 8, .buffer = kUniform}},
      {"bindingArraySize is 2", {.bindingArraySize = 2, .texture = kFloat}},
      {"buffer.type has the unknown", {.buffer = {.type = static_cast<WGPUBufferBindingType>(9)}}},
      {"vertex stage", {.visibility = WGPUShaderStage_Vertex, .buffer = kWritable}},
      {"vertex stage", {.visibility = WGPUShaderStage_Vertex, .storageTexture = kWriteOnly}},
      {"cannot be filtered",
       {.texture = {.sampleType = WGPUTextureSampleType_Float, .multisampled = true}}},
      {"multisampled texture must be 2D",
       {.texture = {nullptr, WGPUTextureSampleType_Uint, WGPUTextureViewDimension_2DArray, true}}},
      {"cannot have the viewDimension Cube",
       {.storageTexture = {nullptr, kWriteOnly.access, kWriteOnly.format,
                           WGPUTextureViewDimension_Cube}}},
      {"is no texture format", {.storageTexture = {.access = kWriteOnly.access}}},
      {"RGBA8Unorm does not allow ReadWrite",
       {.storageTexture = {nullptr, WGPUStorageTextureAccess_ReadWrite, kWriteOnly.format}}},
      {"R8Unorm does not allow ReadOnly",
       {.storageTexture = {nullptr, WGPUStorageTextureAccess_ReadOnly, WGPUTextureFormat_R8Unorm}}},
  };
  for (const auto& [error, entry] : cases) EXPECT_INVALID(error, newGroupLayout({entry}));
  EXPECT_INVALID("binding 3 appears twice", newGroupLayout({{.binding = 3, .buffer = kUniform},
                                                            {.binding = 1, .buffer = kUniform},
                                                            {.binding = 3, .texture = kFloat}}));
}

TEST_F(GroupLayouts, EachLimitIsReachedAndCountsAcrossAPipelineLayout) {
  const struct {
    const char* limit;
    uint32_t count;
    Entry entry;
  } cases[] = {
      {"maxUniformBuffersPerShaderStage 12", 12, {.visibility = kCompute, .buffer = kUniform}},
      {"maxStorageBuffersPerShaderStage 8", 8, {.visibility = kCompute, .buffer = kWritable}},
      {"maxSamplersPerShaderStage 16", 16, {.visibility = kCompute, .sampler = kFiltering}},
      {"maxSampledTexturesPerShaderStage 16", 16, {.visibility = kCompute, .texture = kFloat}},
      {"maxSampledTexturesPerShaderStage 16",
       4,
       {.nextInChain = &external.chain, .visibility = kCompute}},
      {"maxStorageTexturesPerShaderStage 4",
       4,
       {.visibility = kCompute, .storageTexture = kWriteOnly}},
      {"maxDynamicUniformBuffersPerPipelineLayout 8", 8, {.buffer = {nullptr, kUniform.type, 1}}},
      {"maxDynamicStorageBuffersPerPipelineLayout 4", 4, {.buffer = {nullptr, kWritable.type, 1}}},
  };
  for (const auto& [limit, count, entry] : cases) {
    const BindGroupLayout full = newGroupLayout(repeated(count, entry));
    const BindGroupLayout one = newGroupLayout({entry});
    newLayout({full});
    EXPECT_INVALID(limit, newGroupLayout(repeated(count + 1, entry)));
    EXPECT_INVALID(limit, newLayout({full, one}));
  }
}

// ---- Groups ----

TEST_F(Groups, EntriesMustMatchTheLayoutOneForOne) {
  const BindGroupLayout layout = newGroupLayout(repeated(2, {.sampler = kFiltering}));
  const Sampler sampler = newSampler();
  const auto create = [&](const WGPUBindGroupEntry& second) {
    const WGPUBindGroupEntry entries[] = {{.sampler = sampler}, second};
    const WGPUBindGroupDescriptor desc{.layout = layout, .entryCount = 2, .entries = entries};
    return BindGroup(wgpuDeviceCreateBindGroup(device, &desc));
  };
  WGPUExternalTextureBindingEntry object = WGPU_EXTERNAL_TEXTURE_BINDING_ENTRY_INIT;
  EXPECT_INVALID("entryCount is 1", bindGroup(layout, {sampler}));
  EXPECT_INVALID("layout is null", bindGroup(BindGroupLayout(), {}));
  EXPECT_INVALID("has no binding 2", create({.binding = 2, .sampler = sampler}));
  EXPECT_INVALID("binding 0 appears twice", create({.sampler = sampler}));
  EXPECT_INVALID("binding 1: sampler is null", create({.binding = 1, .textureView = targetView}));
  EXPECT_INVALID("only one of",
                 create({.binding = 1, .sampler = sampler, .textureView = targetView}));
  EXPECT_INVALID("bind a texture view instead", create({&object.chain, 1}));
}

TEST_F(Groups, EachBrokenRuleOfAResourceIsNamed) {
  const Buffer buffer = createBuffer(1 << 17, WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage);
  const Buffer huge = createBuffer(128 * kMiB + 4, WGPUBufferUsage_Storage);
  const Sampler plain = newSampler();
  const Sampler linear = newSampler({.magFilter = kLinear, .maxAnisotropy = 1});
  const Sampler comparing = newSampler({.compare = WGPUCompareFunction_Less, .maxAnisotropy = 1});
  constexpr auto kStorageBinding = WGPUTextureUsage_StorageBinding;
  const TextureView color = newView();
  const TextureView layers = newView({.size = {4, 4, 2}});
  const TextureView samples = newView({.sampleCount = 4});
  const TextureView integers = newView({.format = WGPUTextureFormat_R8Uint});
  const TextureView depth = newView({.format = WGPUTextureFormat_Depth16Unorm});
  const TextureView both = newView({.format = WGPUTextureFormat_Depth24PlusStencil8});
  const TextureView levels = newView({.usage = kSampled | kStorageBinding, .mipLevelCount = 2});
  const TextureView words =
      newView({.usage = kStorageBinding, .format = WGPUTextureFormat_R32Uint});
  const struct {
    const char* error;
    Entry entry;
    Binding binding;
  } cases[] = {
      {"buffer is null", {.buffer = kUniform}, plain},
      {"needs the usage Uniform", {.buffer = kUniform}, {huge, 0, 16}},
      {"8 bytes at offset 131072 do not fit", {.buffer = kUniform}, {buffer, 1 << 17, 8}},
      {"is empty", {.buffer = kUniform}, {buffer, 1 << 17}},
      {"minBindingSize 32", {.buffer = {nullptr, kUniform.type, false, 32}}, {buffer, 0, 28}},
      {"maxUniformBufferBindingSize 65536", {.buffer = kUniform}, {buffer, 0, 65537}},
      {"maxStorageBufferBindingSize 134217728", {.buffer = kWritable}, huge},
      {"minUniformBufferOffsetAlignment 256", {.buffer = kUniform}, {buffer, 128, 16}},
      {"minStorageBufferOffsetAlignment 256", {.buffer = kWritable}, {buffer, 128, 16}},
      {"size 6 is no multiple of 4", {.buffer = kWritable}, {buffer, 0, 6}},
      {"has a compare function", {.sampler = kFiltering}, comparing},
      {"lacks a compare", {.sampler = {.type = WGPUSamplerBindingType_Comparison}}, plain},
      {"has a Linear filter", {.sampler = {.type = WGPUSamplerBindingType_NonFiltering}}, linear},
      {"textureView is null", {.texture = kFloat}, buffer},
      {"needs the usage TextureBinding", {.texture = kFloat}, targetView},
      {"viewDimension is 2D, but", {.texture = kFloat}, layers},
      {"has the sampleCount 4", {.texture = kFloat}, samples},
      {"which is Uint", {.texture = kFloat}, integers},
      {"which is Depth", {.texture = kFloat}, depth},
      {"sampleType is Depth", {.texture = {.sampleType = WGPUTextureSampleType_Depth}}, color},
      {"both depth and stencil", {.texture = {.sampleType = WGPUTextureSampleType_Depth}}, both},
      {"needs the usage StorageBinding", {.storageTexture = kWriteOnly}, color},
      {"has 2 mip levels", {.storageTexture = kWriteOnly}, levels},
      {"format is RGBA8Unorm, but", {.storageTexture = kWriteOnly}, words},
      {"but an external texture is", {.nextInChain = &external.chain}, integers},
      {"has 2 mip levels", {.nextInChain = &external.chain}, levels},
      {"viewDimension is 2D, but", {.nextInChain = &external.chain}, layers},
      {"has the sampleCount 4", {.nextInChain = &external.chain}, samples},
  };
  for (const auto& [error, entry, binding] : cases) {
    const BindGroupLayout layout = newGroupLayout({entry});
    EXPECT_INVALID(error, bindGroup(layout, {binding}));
  }
}

TEST_F(Groups, SettingOneChecksItsIndexAndDynamicOffsets) {
  const BindGroup group = bindGroup(newGroupLayout({{.buffer = {nullptr, kUniform.type, true}}}),
                                    {{createBuffer(512, WGPUBufferUsage_Uniform), 0, 256}});
  const auto set = [&](uint32_t index, WGPUBindGroup bound, const Words& offsets) {
    wgpuRenderPassEncoderSetBindGroup(pass, index, bound, offsets.size(), offsets.data());
  };
  EXPECT_INVALID_IN_PASS("maxBindGroups 4", set(4, group, {0}));
  EXPECT_INVALID_IN_PASS("0 dynamic offsets, but the group takes 1", set(0, group, {}));
  EXPECT_INVALID_IN_PASS("1 dynamic offsets, but the group takes 0", set(0, nullptr, {0}));
  EXPECT_INVALID_IN_PASS("minUniformBufferOffsetAlignment 256", set(0, group, {128}));
  EXPECT_INVALID_IN_PASS("with the dynamic offset 512", set(0, group, {256}); set(0, group, {512}));
  EXPECT_INVALID_IN_PASS("dynamicOffsets is null",
                         wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 1, nullptr));
}

TEST_F(Groups, EqualLayoutsAreInterchangeableButAutomaticOnesAreNot) {
  const Entry entry{.visibility = kCompute, .buffer = kWritable};
  const ComputePipeline explicitly =
      computePipeline(kIncrement, newLayout({newGroupLayout({entry})}));
  const ComputePipeline automatic = computePipeline(kIncrement);
  const Buffer buffer = bufferWith({41});
  const auto run = [&](WGPUComputePipeline pipeline, WGPUBindGroup group) {
    encoder = createEncoder();
    dispatch(encoder, pipeline, group);
    submit(encoder);
  };
  run(explicitly, bindGroup(newGroupLayout({entry}), {buffer}));
  EXPECT_INVALID("entries differ",
                 run(explicitly, bindGroup(newGroupLayout({{.buffer = kWritable}}), {buffer})));
  EXPECT_INVALID("only its own pipeline",
                 run(automatic, bindGroup(computePipeline(kIncrement), {buffer})));
  EXPECT_EQ(read(buffer), Words{42});
}

// ---- External textures ----

TEST_F(ExternalTextures, AViewOfEachAllowedFormatIsLoadedAndSampledWithinItsEdges) {
  // A red texel, then a green one.
  const std::pair<WGPUTextureFormat, Words> cases[] = {
      {WGPUTextureFormat_RGBA8Unorm, {0xFF0000FF, 0xFF00FF00}},
      {WGPUTextureFormat_BGRA8Unorm, {0xFFFF0000, 0xFF00FF00}},
      {WGPUTextureFormat_RGBA16Float, {0x3C00, 0x3C000000, 0x3C000000, 0x3C000000}}};
  const Sampler repeating = newSampler(
      {.addressModeU = WGPUAddressMode_Repeat, .magFilter = kLinear, .maxAnisotropy = 1});
  for (const auto& [format, texels] : cases) {
    const Texture texture = newTexture({.size = {2, 1, 1}, .format = format});
    writeTexture(texture, texels.data(), {.blockBytes = static_cast<uint32_t>(2 * texels.size())});
    const Floats found = evaluate(
        R"(@group(0) @binding(1) var t: texture_external;
           @group(0) @binding(2) var s: sampler;
           fn red(u: f32) -> f32 { return textureSampleBaseClampToEdge(t, s, vec2(u, 0.5)).r; })",
        "f32(textureDimensions(t).x), textureLoad(t, vec2(1, 0)).g, red(0), red(0.5)",
        {viewOf(texture), repeating});
    const Floats expected = {2, 1, 1, 0.5};
    for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(found[i], expected[i], 0.01) << format << ", " << i;
  }
}

}  // namespace
}  // namespace skua::test
