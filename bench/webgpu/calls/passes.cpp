// Passes: many small ones and single large ones, with each kind of attachment.

#include <bit>

#include "webgpu/fixtures.h"
#include "webgpu/render_state.h"

namespace bench {
namespace {

constexpr WGPUTextureFormat kColorFormat = WGPUTextureFormat_RGBA8Unorm;
constexpr WGPUTextureFormat kDepthFormat = WGPUTextureFormat_Depth32Float;

struct Shape {
  uint32_t passes = 200;
  uint32_t side = 64;
  uint32_t colors = 1;
  bool hasDepth = false;
  uint32_t samples = 1;  // With more than one, the colours are resolved and then discarded.
  uint32_t sets = 1;     // The passes cycle through this many sets of attachments.
};

// It covers each of its targets with the number of the instance, in red, at a depth of 0.5.
RenderPipeline createCoverPipeline(const Gpu& gpu, const Shape& shape) {
  std::string outputs;
  std::string values;
  for (uint32_t i = 0; i < std::max(shape.colors, 1u); ++i) {
    outputs += "@location(" + std::to_string(i) + ") color" + std::to_string(i) + ": vec4f,";
    values += "unpack4x8unorm(corner.instance),";
  }
  const ShaderModule module = gpu.shader(
      kCoverShader + ("struct Colors {" + outputs) +
      "} @fragment fn paint(corner: Corner) -> Colors { return Colors(" + values + "); }");
  RenderState state(module, kColorFormat);
  const WGPUDepthStencilState depth = depthState(kDepthFormat);
  state.fragment.targetCount = shape.colors;
  state.descriptor.multisample.count = shape.samples;
  if (shape.colors == 0) state.descriptor.fragment = nullptr;
  if (shape.hasDepth) state.descriptor.depthStencil = &depth;
  return state.create(gpu);
}

// The attachments of a pass, which clears them all.
class Attachments {
 public:
  Attachments(const Gpu& gpu, const Shape& shape) : gpu_(gpu), extent_{shape.side, shape.side, 1} {
    for (uint32_t i = 0; i < shape.colors; ++i) {
      WGPURenderPassColorAttachment& color =
          colors_.emplace_back(cleared(add(kColorFormat, shape.samples)));
      if (shape.samples == 1) continue;
      color.resolveTarget = add(kColorFormat, 1);
      color.storeOp = WGPUStoreOp_Discard;
    }
    if (shape.hasDepth) depth_ = clearedDepth(add(kDepthFormat, shape.samples));
    if (shape.samples > 1) depth_.depthStoreOp = WGPUStoreOp_Discard;
  }

  RenderPassEncoder begin(WGPUCommandEncoder encoder) const {
    const WGPURenderPassDescriptor descriptor{
        .colorAttachmentCount = colors_.size(),
        .colorAttachments = colors_.data(),
        .depthStencilAttachment = depth_.view ? &depth_ : nullptr};
    return wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
  }

  void checkCovered(uint32_t red) const {
    for (size_t i = 0; i < readable_.size(); ++i) {
      const uint32_t expected = i < colors_.size() ? red : std::bit_cast<uint32_t>(0.5F);
      for (const uint32_t texel : gpu_.read(readable_[i], extent_)) {
        check(texel == expected, "an attachment is wrong");
      }
    }
  }

 private:
  WGPUTextureView add(WGPUTextureFormat format, uint32_t samples) {
    const WGPUTextureUsage reads =
        samples == 1 ? WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc : 0;
    Texture texture =
        gpu_.texture(extent_, format, WGPUTextureUsage_RenderAttachment | reads, 1, samples);
    views_.emplace_back(wgpuTextureCreateView(texture, nullptr));
    if (reads) readable_.push_back(std::move(texture));
    return views_.back();
  }

  const Gpu& gpu_;
  WGPUExtent3D extent_;
  std::vector<Texture> readable_;  // The colours, and then the depth.
  std::vector<TextureView> views_;
  std::vector<WGPURenderPassColorAttachment> colors_;
  WGPURenderPassDepthStencilAttachment depth_{};
};

// Pass i has one draw, of instance i.
void measureRenderPasses(Shape shape) {
  const Gpu& gpu = Gpu::open();
  if (gpu.isSoftware()) shape.side = std::min(shape.side, 256u);
  const RenderPipeline pipeline = createCoverPipeline(gpu, shape);
  std::vector<Attachments> sets;
  for (uint32_t i = 0; i < shape.sets; ++i) sets.emplace_back(gpu, shape);
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 1; i <= shape.passes; ++i) {
      const RenderPassEncoder pass = sets[i % shape.sets].begin(encoder);
      wgpuRenderPassEncoderSetPipeline(pass, pipeline);
      wgpuRenderPassEncoderDraw(pass, 3, 1, 0, i);
      wgpuRenderPassEncoderEnd(pass);
    }
  });
  for (uint32_t i = shape.passes; i > shape.passes - shape.sets; --i) {
    sets[i % shape.sets].checkCovered(i);
  }
  report(seconds * kMicro / shape.passes);
}

enum class Markers { Without, With };

// Each pass has one dispatch, and they cycle through `buffers` counters.
void measureComputePasses(uint32_t buffers, Markers markers) {
  constexpr uint32_t kPasses = 500;
  constexpr WGPUStringView kName{"simulation", WGPU_STRLEN};
  const Gpu& gpu = Gpu::open();
  const Counters counters(gpu, buffers);
  const WGPUComputePassDescriptor labelled{.label = kName};
  const bool isMarked = markers == Markers::With;
  uint32_t expected = 0;
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    for (uint32_t i = 0; i < kPasses; ++i) {
      if (isMarked) wgpuCommandEncoderPushDebugGroup(encoder, kName);
      if (isMarked) wgpuCommandEncoderInsertDebugMarker(encoder, kName);
      ComputePass(encoder, counters.pipeline(), isMarked ? &labelled : nullptr)
          .dispatch(counters.groups()[i % buffers]);
      if (isMarked) wgpuCommandEncoderPopDebugGroup(encoder);
    }
    expected += kPasses / buffers;
  });
  check(gpu.read(counters.buffers(), 1) == std::vector(buffers, expected),
        "a pass was lost or ran twice");
  report(seconds * kMicro / kPasses);
}

Case renderPasses(const std::string& name, const Shape& shape) {
  return {name, [=] { measureRenderPasses(shape); }};
}

const Case passCases[] = {
    renderPasses("render-passes", {}),
    renderPasses("render-passes-apart", {.sets = 20}),
    renderPasses("depth-passes", {.colors = 0, .hasDepth = true, .sets = 20}),
    renderPasses("mrt-passes", {.colors = 4, .hasDepth = true}),
    renderPasses("mrt-pass-large", {.passes = 1, .side = 2048, .colors = 4, .hasDepth = true}),
    renderPasses("resolves", {.hasDepth = true, .samples = 4}),
    renderPasses("resolve-large", {.passes = 1, .side = 2048, .hasDepth = true, .samples = 4}),
    {"compute-passes", [] { measureComputePasses(1, Markers::Without); }},
    {"compute-passes-apart", [] { measureComputePasses(100, Markers::Without); }},
    {"compute-passes-marked", [] { measureComputePasses(100, Markers::With); }},
};

}  // namespace
}  // namespace bench
