#include "canvas.h"

#include "render_state.h"

namespace bench {
namespace {

constexpr const char* kMarkShader = R"(
struct Point { @builtin(position) position: vec4f, @location(0) @interpolate(flat) mark: u32 }

@vertex fn place(@builtin(vertex_index) i: u32) -> Point {
  let centre = (vec2f(vec2(i % 256u, i / 256u)) + 0.5) / vec2f(128, 64);
  return Point(vec4f(centre.x - 1.0, 1.0 - centre.y, 0, 1), i + 1u);
}
@fragment fn paint(point: Point) -> @location(0) u32 { return shade(point.mark); }
)";

}  // namespace

Canvas::Canvas(const Gpu& gpu, std::string_view shade)
    : gpu_(gpu),
      target_(gpu.texture(kExtent, kFormat,
                          WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc)),
      view_(wgpuTextureCreateView(target_, nullptr)) {
  const ShaderModule module = gpu.shader(std::string(shade) + kMarkShader);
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

RenderBundle Canvas::bundleThatMarks(uint32_t pixel) const {
  const WGPURenderBundleEncoderDescriptor descriptor{
      .colorFormatCount = 1, .colorFormats = &kFormat, .sampleCount = 1};
  const RenderBundleEncoder bundle =
      wgpuDeviceCreateRenderBundleEncoder(gpu_.device(), &descriptor);
  wgpuRenderBundleEncoderSetPipeline(bundle, pipeline_);
  wgpuRenderBundleEncoderDraw(bundle, 1, 1, pixel, 0);
  return wgpuRenderBundleEncoderFinish(bundle, nullptr);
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
