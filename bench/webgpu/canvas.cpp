#include "canvas.h"

#include "render_state.h"

namespace bench {
namespace {

constexpr const char* kPaintShader =
    "@fragment fn paint(point: Point) -> @location(0) u32 { return shade(point.mark); }";

}  // namespace

Canvas::Canvas(const Gpu& gpu, std::string_view shade)
    : gpu_(gpu),
      target_(gpu.texture(kExtent, kFormat,
                          WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc)),
      view_(wgpuTextureCreateView(target_, nullptr)) {
  const ShaderModule module = gpu.shader(std::string(shade) + kPointShader + kPaintShader);
  RenderState state(module, kFormat);
  state.descriptor.primitive.topology = WGPUPrimitiveTopology_PointList;
  pipeline_ = state.create(gpu);
  gpu.checkErrors();
}

void Canvas::pass(WGPUCommandEncoder encoder,
                  const std::function<void(WGPURenderPassEncoder)>& draw,
                  WGPUQuerySet occlusionQueries) const {
  const RenderPassEncoder pass = beginRenderPass(
      encoder, {.view = view_, .loadOp = WGPULoadOp_Load, .storeOp = WGPUStoreOp_Store},
      occlusionQueries);
  wgpuRenderPassEncoderSetPipeline(pass, pipeline_);
  draw(pass);
  wgpuRenderPassEncoderEnd(pass);
}

RenderBundle Canvas::bundle(const std::function<void(WGPURenderBundleEncoder)>& draw) const {
  const WGPURenderBundleEncoderDescriptor descriptor{
      .colorFormatCount = 1, .colorFormats = &kFormat, .sampleCount = 1};
  const RenderBundleEncoder bundle =
      wgpuDeviceCreateRenderBundleEncoder(gpu_.device(), &descriptor);
  wgpuRenderBundleEncoderSetPipeline(bundle, pipeline_);
  draw(bundle);
  return wgpuRenderBundleEncoderFinish(bundle, nullptr);
}

RenderBundle Canvas::bundleThatMarks(uint32_t pixel) const {
  return bundle([&](WGPURenderBundleEncoder encoder) {
    wgpuRenderBundleEncoderDraw(encoder, 1, 1, pixel, 0);
  });
}

void Canvas::checkMarks(uint32_t count) const {
  const std::vector<uint32_t> pixels = gpu_.read(target_, kExtent);
  for (uint32_t i = 0; i < kPixels; ++i) {
    check(pixels[i] == (i < count ? i + 1 : 0), "a marked pixel is wrong");
  }
  gpu_.submit(gpu_.record([&](WGPUCommandEncoder encoder) {
    wgpuRenderPassEncoderEnd(beginRenderPass(
        encoder, {.view = view_, .loadOp = WGPULoadOp_Clear, .storeOp = WGPUStoreOp_Store}));
  }));
}

}  // namespace bench
