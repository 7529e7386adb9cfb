// A frame that draws with a binding array of textures. The argument is the array's length, and
// nothing else in the frame depends on it. The time runs to the return of the submit.

#include "canvas.h"
#include "render_state.h"

namespace bench {
namespace {

constexpr uint32_t kDraws = 100;

constexpr const char* kPaint = R"(
@group(0) @binding(0) var textures: binding_array<texture_2d<u32>>;
@fragment fn paint(point: Point) -> @location(0) u32 {
  return textureLoad(textures[point.mark - 1u], vec2(0), 0).x;
}
)";

struct TextureArray {
  // The one texel of texture i is i + 1.
  TextureArray(const Gpu& gpu, uint32_t count) {
    constexpr WGPUExtent3D kTexel{1, 1, 1};
    constexpr WGPUTexelCopyBufferLayout kRow{0, 4, 1};
    for (uint32_t value = 1; value <= count; ++value) {
      textures.push_back(gpu.texture(kTexel, Canvas::kFormat,
                                     WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst));
      const WGPUTexelCopyTextureInfo to = texelsOf(textures.back());
      wgpuQueueWriteTexture(gpu.queue(), &to, &value, sizeof value, &kRow, &kTexel);
      views.emplace_back(wgpuTextureCreateView(textures.back(), nullptr));
    }
    const std::vector<WGPUTextureView> handles(views.begin(), views.end());
    WGPUBindGroupLayoutEntry slot{
        .visibility = WGPUShaderStage_Fragment,
        .texture = {nullptr, WGPUTextureSampleType_Uint, WGPUTextureViewDimension_2D}};
#ifdef BENCH_WGPU_NATIVE
    const WGPUBindGroupLayoutEntryExtras length{
        {nullptr, static_cast<WGPUSType>(WGPUSType_BindGroupLayoutEntryExtras)}, count};
    slot.nextInChain = &length.chain;
    WGPUBindGroupEntryExtras elements{
        {nullptr, static_cast<WGPUSType>(WGPUSType_BindGroupEntryExtras)}};
#else
    slot.bindingArraySize = count;
    WGPUSkuaBindingArray elements = WGPU_SKUA_BINDING_ARRAY_INIT;
#endif
    elements.textureViewCount = count;
    elements.textureViews = handles.data();
    layout = gpu.bindGroupLayout({slot});
    const WGPUBindGroupEntry entry{.nextInChain = &elements.chain};
    const WGPUBindGroupDescriptor descriptor{.layout = layout, .entryCount = 1, .entries = &entry};
    group = wgpuDeviceCreateBindGroup(gpu.device(), &descriptor);
  }

  std::vector<Texture> textures;
  std::vector<TextureView> views;
  BindGroupLayout layout;
  BindGroup group;
};

const Case bindingArray("binding-array", [] {
  const Gpu& gpu = Gpu::open(Needs::Arrays);
  if (!gpu.offers(bindingArrayFeatures()[0])) return reportUnmeasurable("it has no such arrays");
  const uint32_t count = options().quick ? kDraws : std::stoul(options().argument);
  const TextureArray array(gpu, count);
  const ShaderModule module = gpu.shader(std::string(kPointShader) + kPaint);
  const PipelineLayout layout = gpu.pipelineLayout(array.layout);
  RenderState state(module, Canvas::kFormat);
  state.descriptor.layout = layout;
  state.descriptor.primitive.topology = WGPUPrimitiveTopology_PointList;
  const RenderPipeline pipeline = state.create(gpu);
  const Texture target = gpu.texture(Canvas::kExtent, Canvas::kFormat,
                                     WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  const TextureView view = wgpuTextureCreateView(target, nullptr);

  // Draw i puts texture i * step in pixel i.
  const uint32_t step = count / kDraws;
  const auto encode = [&](WGPUCommandEncoder encoder) {
    const RenderPassEncoder pass = beginRenderPass(encoder, cleared(view));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, array.group, 0, nullptr);
    for (uint32_t i = 0; i < kDraws; ++i) wgpuRenderPassEncoderDraw(pass, 1, 1, i, i * (step - 1));
    wgpuRenderPassEncoderEnd(pass);
  };
  const double seconds = medianOf([&] {
    const double elapsed = timed([&] { gpu.run(encode); });
    gpu.waitIdle();
    return elapsed;
  });
  const std::vector<uint32_t> pixels = gpu.read(target, Canvas::kExtent);
  for (uint32_t i = 0; i < kDraws; ++i)
    check(pixels[i] == i * step + 1, "a wrong texture was drawn");
  report(seconds * kMicro);
});

}  // namespace
}  // namespace bench
