// A frame of 100 draws that has many textures bound. The argument is their number. The time runs to
// the return of the submit.
//
// wgpu-native 27 allows a device no elements of binding arrays, and its C API cannot raise that
// limit. So a second case binds the same textures in the only way that it can, in ordinary groups.

#include "canvas.h"
#include "render_state.h"

namespace bench {
namespace {

constexpr uint32_t kDraws = 100;
constexpr uint32_t kTexturesPerGroup = 16;

// The one texel of texture i is i + 1.
struct Textures {
  Textures(const Gpu& gpu, uint32_t count) {
    constexpr WGPUExtent3D kTexel{1, 1, 1};
    constexpr WGPUTexelCopyBufferLayout kRow{0, 4, 1};
    for (uint32_t value = 1; value <= count; ++value) {
      textures.push_back(gpu.texture(kTexel, Canvas::kFormat,
                                     WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst));
      const WGPUTexelCopyTextureInfo to = texelsOf(textures.back());
      wgpuQueueWriteTexture(gpu.queue(), &to, &value, sizeof value, &kRow, &kTexel);
      views.emplace_back(wgpuTextureCreateView(textures.back(), nullptr));
    }
  }

  std::vector<Texture> textures;
  std::vector<TextureView> views;
};

WGPUBindGroupLayoutEntry slotAt(uint32_t binding) {
  return {.binding = binding,
          .visibility = WGPUShaderStage_Fragment,
          .texture = {nullptr, WGPUTextureSampleType_Uint, WGPUTextureViewDimension_2D}};
}

BindGroup groupOf(const Gpu& gpu, WGPUBindGroupLayout layout,
                  std::span<const WGPUBindGroupEntry> entries) {
  const WGPUBindGroupDescriptor descriptor{
      .layout = layout, .entryCount = entries.size(), .entries = entries.data()};
  return wgpuDeviceCreateBindGroup(gpu.device(), &descriptor);
}

// `declaration` has the variable of binding 0, and `texture` is the expression that a point reads.
// `draw` finds the pipeline set, and must put texture i * step in each pixel i below kDraws.
void measure(const Gpu& gpu, WGPUBindGroupLayout groupLayout, const std::string& declaration,
             const std::string& texture, uint32_t step,
             const std::function<void(WGPURenderPassEncoder)>& draw) {
  const ShaderModule module =
      gpu.shader(kPointShader + ("@group(0) @binding(0) " + declaration) +
                 "@fragment fn paint(point: Point) -> @location(0) u32 { return textureLoad(" +
                 texture + ", vec2(0), 0).x; }");
  const PipelineLayout layout = gpu.pipelineLayout(groupLayout);
  RenderState state(module, Canvas::kFormat);
  state.descriptor.layout = layout;
  state.descriptor.primitive.topology = WGPUPrimitiveTopology_PointList;
  const RenderPipeline pipeline = state.create(gpu);
  gpu.checkErrors();
  const Texture target = gpu.texture(Canvas::kExtent, Canvas::kFormat,
                                     WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  const TextureView view = wgpuTextureCreateView(target, nullptr);

  const auto encode = [&](WGPUCommandEncoder encoder) {
    const RenderPassEncoder pass = beginRenderPass(encoder, cleared(view));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    draw(pass);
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
}

const Case bindingArray("binding-array", [] {
#ifdef BENCH_WGPU_NATIVE
  reportUnmeasurable("its C API cannot raise the limit on array elements from 0");
#else
  const Gpu& gpu = Gpu::open(Needs::Arrays);
  if (!gpu.offers(WGPUFeatureName_SkuaBindingArrays))
    return reportUnmeasurable("it has no such arrays");
  const uint32_t count = options().quick ? kDraws : std::stoul(options().argument);
  const Textures textures(gpu, count);
  const std::vector<WGPUTextureView> views(textures.views.begin(), textures.views.end());
  WGPUBindGroupLayoutEntry slot = slotAt(0);
  slot.bindingArraySize = count;
  const BindGroupLayout layout = gpu.bindGroupLayout({slot});
  WGPUSkuaBindingArray elements = WGPU_SKUA_BINDING_ARRAY_INIT;
  elements.textureViewCount = count;
  elements.textureViews = views.data();
  const WGPUBindGroupEntry entry{.nextInChain = &elements.chain};
  const BindGroup group = groupOf(gpu, layout, {&entry, 1});

  const uint32_t step = count / kDraws;
  measure(gpu, layout, "var textures: binding_array<texture_2d<u32>>;", "textures[point.mark - 1u]",
          step, [&](WGPURenderPassEncoder pass) {
            wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
            for (uint32_t i = 0; i < kDraws; ++i)
              wgpuRenderPassEncoderDraw(pass, 1, 1, i, i * (step - 1));
          });
#endif
});

// Every group is set, and the first kDraws are drawn with.
const Case textureGroups("texture-groups", [] {
  const Gpu& gpu = Gpu::open();
  const uint32_t count =
      options().quick ? kDraws * kTexturesPerGroup : std::stoul(options().argument);
  const Textures textures(gpu, count);
  std::array<WGPUBindGroupLayoutEntry, kTexturesPerGroup> slots{};
  for (uint32_t i = 0; i < kTexturesPerGroup; ++i) slots[i] = slotAt(i);
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = slots.size(),
                                                 .entries = slots.data()};
  const BindGroupLayout layout = wgpuDeviceCreateBindGroupLayout(gpu.device(), &descriptor);
  std::vector<BindGroup> groups;
  for (uint32_t first = 0; first + kTexturesPerGroup <= count; first += kTexturesPerGroup) {
    std::array<WGPUBindGroupEntry, kTexturesPerGroup> entries{};
    for (uint32_t i = 0; i < kTexturesPerGroup; ++i)
      entries[i] = {.binding = i, .textureView = textures.views[first + i]};
    groups.push_back(groupOf(gpu, layout, entries));
  }
  measure(gpu, layout, "var first: texture_2d<u32>;", "first", kTexturesPerGroup,
          [&](WGPURenderPassEncoder pass) {
            for (uint32_t i = 0; i < groups.size(); ++i) {
              wgpuRenderPassEncoderSetBindGroup(pass, 0, groups[i], 0, nullptr);
              if (i < kDraws) Canvas::mark(pass, i);
            }
          });
});

}  // namespace
}  // namespace bench
