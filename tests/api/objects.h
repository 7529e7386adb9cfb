// A fixture that makes each kind of object from the few fields that a test varies, and that keeps
// one render pass open.

#pragma once

#include <optional>

#include "observe.h"

// Expects that the statement, in a new default pass, makes its encoder invalid.
#define EXPECT_INVALID_IN_PASS(part, ...) EXPECT_INVALID(part, begin(); __VA_ARGS__; end())

namespace skua::test {

struct TextureOptions {
  std::string_view label;
  WGPUTextureUsage usage = Gpu::kTarget | WGPUTextureUsage_TextureBinding;
  WGPUTextureDimension dimension = WGPUTextureDimension_2D;
  WGPUExtent3D size = {4, 4, 1};
  WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
  uint32_t mipLevelCount = 1;
  uint32_t sampleCount = 1;
  std::vector<WGPUTextureFormat> viewFormats;
};

struct ViewOptions {
  WGPUTextureFormat format = WGPUTextureFormat_Undefined;
  WGPUTextureViewDimension dimension = WGPUTextureViewDimension_Undefined;
  uint32_t baseMipLevel = 0;
  uint32_t mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED;
  uint32_t baseArrayLayer = 0;
  uint32_t arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED;
  WGPUTextureAspect aspect = WGPUTextureAspect_All;
  WGPUTextureUsage usage = WGPUTextureUsage_None;
  std::optional<WGPUTextureComponentSwizzle> swizzle;
};

struct BundleOptions {
  std::vector<WGPUTextureFormat> colorFormats = {WGPUTextureFormat_RGBA8Unorm};
  WGPUTextureFormat depthStencilFormat = WGPUTextureFormat_Undefined;
  uint32_t sampleCount = 1;
  bool depthReadOnly = false;
  bool stencilReadOnly = false;
};

class ObjectTest : public GpuTest {
 protected:
  static constexpr WGPUTextureUsage kSampled = kCopyable | WGPUTextureUsage_TextureBinding;
  static constexpr WGPUTextureUsage kTransient =
      WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TransientAttachment;
  static constexpr WGPUTextureComponentSwizzle kReversed = {
      WGPUComponentSwizzle_A, WGPUComponentSwizzle_B, WGPUComponentSwizzle_G,
      WGPUComponentSwizzle_R};

  explicit ObjectTest(const Gpu& gpu = shared()) : GpuTest(gpu) {}

  Texture newTexture(const TextureOptions& options = {}) const;
  static TextureView newView(WGPUTexture texture, const ViewOptions& options);
  TextureView newView(const TextureOptions& options = {}) const;
  Sampler newSampler(const WGPUSamplerDescriptor& desc = WGPU_SAMPLER_DESCRIPTOR_INIT) const;
  QuerySet newQuerySet(WGPUQueryType type, uint32_t count, std::string_view label = {}) const;
  BindGroupLayout newGroupLayout(const std::vector<WGPUBindGroupLayoutEntry>& entries) const;
  PipelineLayout newLayout(const std::vector<WGPUBindGroupLayout>& groups,
                           uint32_t immediateSize = 0) const;
  RenderBundleEncoder newBundleEncoder(const BundleOptions& options = {}) const;
  static RenderBundle finishBundle(WGPURenderBundleEncoder bundleEncoder);

  // The value of a WGSL expression of the type vec4f, vec4u or vec4i, converted to floats. The
  // bindings are numbered from 1.
  std::vector<float> evaluate(const std::string& declarations, const std::string& expression,
                              std::vector<Binding> bindings) const;

  // These set `encoder` and `pass`. The default pass clears `target`, a row of four RGBA8 pixels.
  void begin();
  void begin(const std::vector<WGPURenderPassColorAttachment>& colors,
             const WGPURenderPassDepthStencilAttachment* depthStencil = nullptr,
             WGPUQuerySet occlusionQueries = nullptr);
  void begin(const WGPURenderPassDescriptor& desc);
  // Ends the pass and submits its encoder.
  void end();
  Words pixels() const { return as<uint32_t>(readTexture(target)); }

  const Texture target = createTexture({4, 1, 1});
  const TextureView targetView = viewOf(target);
  CommandEncoder encoder;
  RenderPassEncoder pass;
};

// On the device with every feature and the best limits of the adapter.
class AllFeaturesObjectTest : public ObjectTest {
 protected:
  AllFeaturesObjectTest() : ObjectTest(shared(true)) {}
};

// Paints the whole target white.
inline const std::string kPaintWhite =
    kCoverTarget + "@fragment fn white() -> @location(0) vec4f { return vec4f(1); }";
constexpr uint32_t kWhite = 0xFFFFFFFF;

}  // namespace skua::test
