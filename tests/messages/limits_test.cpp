// An error about a limit or a feature says whether the adapter has more, and how to ask for it.

#include "messages.h"

namespace skua::test {
namespace {

class Requirements : public MessageTest {
 protected:
  Requirements() {
    wgpuDeviceGetLimits(device, &granted);
    wgpuAdapterGetLimits(adapter, &best);
  }

  template <typename Number>
  std::string limitText(const std::string& name, Number WGPULimits::*limit) const {
    const std::string text = name + " " + std::to_string(granted.*limit);
    return best.*limit == granted.*limit
               ? text + " (the adapter's own limit)"
               : text + " (the adapter allows " + std::to_string(best.*limit) +
                     ", if requiredLimits asks for it)";
  }

  std::string featureText(const std::string& name, WGPUFeatureName feature) const {
    return "the feature " + name +
           (wgpuAdapterHasFeature(adapter, feature)
                ? " (the adapter has it, if requiredFeatures asks for it)"
                : " (the adapter lacks it)");
  }

  WGPULimits granted = WGPU_LIMITS_INIT;
  WGPULimits best = WGPU_LIMITS_INIT;
};

#define LIMIT(name) limitText(#name, &WGPULimits::name)
#define FEATURE(name) featureText(#name, WGPUFeatureName_##name)

TEST_F(Requirements, LimitsOfResources) {
  EXPECT_INVALID(LIMIT(maxBufferSize), createBuffer(granted.maxBufferSize + 4));
  EXPECT_INVALID(LIMIT(maxTextureDimension1D),
                 newTexture({.dimension = WGPUTextureDimension_1D, .size = {8193, 1, 1}}));
  EXPECT_INVALID(LIMIT(maxTextureDimension2D), newTexture({.size = {8193, 1, 1}}));
  EXPECT_INVALID(LIMIT(maxTextureDimension3D),
                 newTexture({.dimension = WGPUTextureDimension_3D, .size = {2049, 1, 1}}));
  EXPECT_INVALID(LIMIT(maxTextureArrayLayers), newTexture({.size = {1, 1, 257}}));
}

TEST_F(Requirements, LimitsOfBindings) {
  const auto layoutOf = [&](uint32_t count, WGPUBindGroupLayoutEntry entry) {
    std::vector<WGPUBindGroupLayoutEntry> entries;
    for (; entry.binding < count; ++entry.binding) entries.push_back(entry);
    return newGroupLayout(entries);
  };
  WGPUBindGroupLayoutEntry uniform = bufferEntry(0, WGPUBufferBindingType_Uniform);
  const BindGroupLayout layout = layoutOf(1, uniform);
  const Buffer buffer = createBuffer(1 << 17, WGPUBufferUsage_Uniform);
  EXPECT_INVALID(LIMIT(maxUniformBufferBindingSize), bindGroup(layout, {buffer}));
  EXPECT_INVALID(LIMIT(minUniformBufferOffsetAlignment), bindGroup(layout, {{buffer, 4, 4}}));
  EXPECT_INVALID(LIMIT(maxBindGroups), newLayout({5, layout}));
  EXPECT_INVALID(LIMIT(maxImmediateSize), newLayout({}, 68));
  EXPECT_INVALID(LIMIT(maxBindingsPerBindGroup), newGroupLayout({bufferEntry(1000)}));
  EXPECT_INVALID("9 storage buffers, over " + LIMIT(maxStorageBuffersPerShaderStage),
                 layoutOf(9, bufferEntry(0)));
  EXPECT_INVALID(LIMIT(maxUniformBuffersPerShaderStage), layoutOf(13, uniform));
  uniform.buffer.hasDynamicOffset = true;
  EXPECT_INVALID(LIMIT(maxDynamicUniformBuffersPerPipelineLayout), layoutOf(9, uniform));
}

TEST_F(Requirements, LimitsOfPipelines) {
  EXPECT_INVALID(LIMIT(maxComputeWorkgroupSizeZ),
                 computePipeline("@compute @workgroup_size(1, 1, 65) fn main() {}"));
  EXPECT_INVALID(LIMIT(maxComputeInvocationsPerWorkgroup),
                 computePipeline("@compute @workgroup_size(32, 32) fn main() {}"));
  EXPECT_INVALID(LIMIT(maxComputeWorkgroupStorageSize),
                 computePipeline("var<workgroup> w: array<u32, 5000>; @compute @workgroup_size(1) "
                                 "fn main() { w[0] = 1; }"));
  const WGPUColorTargetState wide{.format = WGPUTextureFormat_RGBA32Float};
  EXPECT_INVALID(LIMIT(maxColorAttachmentBytesPerSample) + "; their formats are [RGBA32Float, ",
                 renderPipeline(kPaintWhite, {.targets = {wide, wide, wide}}));
  const WGPUVertexBufferLayout sparse{.stepMode = WGPUVertexStepMode_Vertex, .arrayStride = 2052};
  EXPECT_INVALID(LIMIT(maxVertexBufferArrayStride),
                 renderPipeline(kPaintWhite, {.buffers = {sparse}}));
}

TEST_F(Requirements, LimitsOfCommands) {
  EXPECT_INVALID_IN_PASS(LIMIT(maxVertexBuffers),
                         wgpuRenderPassEncoderSetVertexBuffer(pass, 8, nullptr, 0, 0));
  EXPECT_INVALID_IN_PASS(LIMIT(maxBindGroups),
                         wgpuRenderPassEncoderSetBindGroup(pass, 4, nullptr, 0, nullptr));
  EXPECT_INVALID_IN_PASS(LIMIT(maxTextureDimension2D),
                         wgpuRenderPassEncoderSetViewport(pass, 0, 0, 9000, 1, 0, 1));
  encoder = createEncoder();
  dispatch(encoder, computePipeline(kIncrement), nullptr, {65536, 1, 1});
  EXPECT_INVALID(LIMIT(maxComputeWorkgroupsPerDimension), finish(encoder));
}

TEST_F(Requirements, ALimitThatCannotBeRaisedSaysSo) {
  const Gpu& generous = shared(true);
  wgpuDevicePushErrorScope(generous.device, WGPUErrorFilter_Validation);
  generous.createTexture({best.maxTextureDimension2D + 1, 1, 1});
  EXPECT_TRUE(says(generous.popError(),
                   {std::to_string(best.maxTextureDimension2D) + " (the adapter's own limit)"}));
}

TEST_F(Requirements, Features) {
  EXPECT_INVALID(FEATURE(TimestampQuery), newQuerySet(WGPUQueryType_Timestamp, 1));
  EXPECT_INVALID(FEATURE(TextureCompressionBC),
                 newTexture({.usage = kSampled, .format = WGPUTextureFormat_BC1RGBAUnorm}));
  EXPECT_INVALID(FEATURE(TextureCompressionASTC),
                 newTexture({.usage = kSampled, .format = WGPUTextureFormat_ASTC4x4Unorm}));
  EXPECT_INVALID(FEATURE(DepthClipControl),
                 renderPipeline(kPaintWhite, {.primitive = {.unclippedDepth = true}}));
  EXPECT_INVALID(FEATURE(ShaderF16), createShader("enable f16;"));
}

TEST_F(Requirements, AFeatureThatWouldGiveAFormatTheAbilityIsNamed) {
  const auto offers = [](const std::string& message, const std::string& feature) {
    return static_cast<bool>(says(message, {" without " + feature}));
  };
  const BindGroupLayout filtered =
      newGroupLayout({{.visibility = WGPUShaderStage_Compute,
                       .texture = {.sampleType = WGPUTextureSampleType_Float}}});
  const auto errorOfSampling = [&](WGPUTextureFormat format) {
    return errorOf([&] { bindGroup(filtered, {newView({.format = format})}); });
  };
  EXPECT_EQ(offers(errorOfSampling(WGPUTextureFormat_R32Float), FEATURE(Float32Filterable)),
            wgpuAdapterHasFeature(adapter, WGPUFeatureName_Float32Filterable) != 0);
  EXPECT_TRUE(omits(errorOfSampling(WGPUTextureFormat_R32Uint), "feature"));
  EXPECT_EQ(offers(errorOf([&] { newTexture({.format = WGPUTextureFormat_RG11B10Ufloat}); }),
                   FEATURE(RG11B10UfloatRenderable)),
            wgpuAdapterHasFeature(adapter, WGPUFeatureName_RG11B10UfloatRenderable) != 0);
}

}  // namespace
}  // namespace skua::test
