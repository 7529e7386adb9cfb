// The commands that set state between draws. In each case one of them comes before every draw, and
// the picture shows that it took effect.

#include "common/scene.h"
#include "data.h"
#include "render_calls.h"
#include "webgpu/canvas.h"
#include "webgpu/render_state.h"

namespace bench {
namespace {

constexpr uint32_t kWidth = Canvas::kExtent.width;
constexpr WGPUTextureFormat kFormat = WGPUTextureFormat_RGBA8Unorm;

using Expected = uint32_t (*)(uint32_t pixel);
uint32_t ownMark(uint32_t pixel) { return pixel + 1; }
uint32_t oddMarks(uint32_t pixel) { return pixel % 2 * (pixel + 1); }
uint32_t twiceTheMark(uint32_t pixel) { return 2 * (pixel + 1); }

// A pass of points, as on a canvas, whose pipeline and attachments a case may change first.
struct Board {
  // `pixel` is a WGSL expression for the four bytes of a pixel, which may use `declarations`.
  explicit Board(const std::string& pixel = "point.mark", const std::string& declarations = "",
                 Needs needs = Needs::Nothing)
      : gpu(Gpu::open(needs)),
        module(gpu.shader(declarations + kPointShader +
                          "@fragment fn paint(point: Point) -> @location(0) vec4f {"
                          "return unpack4x8unorm(" +
                          pixel + "); }")),
        state(module, kFormat) {
    state.descriptor.primitive.topology = WGPUPrimitiveTopology_PointList;
  }

  // `draw` is given the encoder and each pixel in turn.
  void measure(Expected expected, const auto& draw) const {
    const RenderPipeline pipeline = state.create(gpu);
    measurePass(expected, [&](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderSetPipeline(pass, pipeline);
      for (uint32_t i = 0; i < kDraws; ++i) draw(pass, i);
    });
  }

  // The same, with a bundle that is recorded for each pass.
  void measureBundle(Expected expected, const auto& draw) const {
    const RenderPipeline pipeline = state.create(gpu);
    const WGPURenderBundleEncoderDescriptor descriptor{
        .colorFormatCount = 1, .colorFormats = &kFormat, .sampleCount = 1};
    measurePass(expected, [&](WGPURenderPassEncoder pass) {
      const RenderBundleEncoder encoder =
          wgpuDeviceCreateRenderBundleEncoder(gpu.device(), &descriptor);
      wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
      for (uint32_t i = 0; i < kDraws; ++i) draw(WGPURenderBundleEncoder{encoder}, i);
      const RenderBundle bundle = wgpuRenderBundleEncoderFinish(encoder, nullptr);
      WGPURenderBundle handle = bundle;
      wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
    });
  }

  void measurePass(Expected expected,
                   const std::function<void(WGPURenderPassEncoder)>& fill) const {
    const Texture target = gpu.texture(
        Canvas::kExtent, kFormat, WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
    const TextureView view = wgpuTextureCreateView(target, nullptr);
    const WGPURenderPassColorAttachment color = cleared(view);
    const WGPURenderPassDescriptor descriptor{
        .colorAttachmentCount = 1, .colorAttachments = &color, .depthStencilAttachment = stencil};
    const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
      const RenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
      fill(pass);
      wgpuRenderPassEncoderEnd(pass);
    });
    const std::vector<uint32_t> pixels = gpu.read(target, Canvas::kExtent);
    for (uint32_t i = 0; i < Canvas::kPixels; ++i) {
      check(pixels[i] == (i < kDraws ? expected(i) : 0), "a draw had the wrong state");
    }
    report(seconds * kNano / kDraws);
  }

  const Gpu& gpu;
  ShaderModule module;
  RenderState state;
  const WGPURenderPassDepthStencilAttachment* stencil = nullptr;
};

// Every draw is of the vertex in the middle, and the viewport is the one pixel that it should mark.
void setViewports() {
  constexpr uint32_t kMiddle = Canvas::kPixels / 2 + kWidth / 2;
  Board().measure([](uint32_t i) { return kMiddle + 1 + i; },
                  [](WGPURenderPassEncoder pass, uint32_t i) {
                    const uint32_t row = i / kWidth;
                    wgpuRenderPassEncoderSetViewport(pass, i % kWidth, row, 1, 1, 0, 1);
                    wgpuRenderPassEncoderDraw(pass, 1, 1, kMiddle, i);
                  });
}

void setScissors() {
  Board().measure(oddMarks, [](WGPURenderPassEncoder pass, uint32_t i) {
    wgpuRenderPassEncoderSetScissorRect(pass, (i | 1) % kWidth, i / kWidth, 1, 1 + i % 2);
    Canvas::mark(pass, i);
  });
}

void setBlendConstants() {
  Board board("0xffffffffu");
  const WGPUBlendComponent scale{WGPUBlendOperation_Add, WGPUBlendFactor_Constant,
                                 WGPUBlendFactor_Zero};
  const WGPUBlendState blend{scale, scale};
  board.state.targets[0].blend = &blend;
  board.measure([](uint32_t i) { return 0xffu << i % 2 * 8; },
                [](WGPURenderPassEncoder pass, uint32_t i) {
                  const WGPUColor color{i % 2 ? 0.0 : 1.0, i % 2 ? 1.0 : 0.0};
                  wgpuRenderPassEncoderSetBlendConstant(pass, &color);
                  Canvas::mark(pass, i);
                });
}

// The stencil holds 1, and a draw passes if its reference is the same.
void setStencilReferences() {
  constexpr WGPUTextureFormat kStencilFormat = WGPUTextureFormat_Depth24PlusStencil8;
  Board board;
  const Texture texture =
      board.gpu.texture(Canvas::kExtent, kStencilFormat, WGPUTextureUsage_RenderAttachment);
  const TextureView view = wgpuTextureCreateView(texture, nullptr);
  WGPURenderPassDepthStencilAttachment attachment = clearedDepth(view);
  attachment.stencilLoadOp = WGPULoadOp_Clear;
  attachment.stencilStoreOp = WGPUStoreOp_Store;
  attachment.stencilClearValue = 1;
  WGPUDepthStencilState test = depthState(kStencilFormat);
  test.stencilFront.compare = test.stencilBack.compare = WGPUCompareFunction_Equal;
  test.stencilReadMask = 0xff;
  board.stencil = &attachment;
  board.state.descriptor.depthStencil = &test;
  board.measure(oddMarks, [](WGPURenderPassEncoder pass, uint32_t i) {
    wgpuRenderPassEncoderSetStencilReference(pass, i % 2);
    Canvas::mark(pass, i);
  });
}

void switchPipelines() {
  constexpr uint32_t kPipelines = 8;
  Board board("point.mark | (kind << 24u)", "override kind: u32;");
  WGPUConstantEntry constant{.key = {"kind", WGPU_STRLEN}};
  board.state.fragment.constantCount = 1;
  board.state.fragment.constants = &constant;
  std::vector<RenderPipeline> pipelines;
  for (uint32_t i = 0; i < kPipelines; ++i) {
    constant.value = i;
    pipelines.push_back(board.state.create(board.gpu));
  }
  board.measure([](uint32_t i) { return ownMark(i) | i % kPipelines << 24; },
                [&](WGPURenderPassEncoder pass, uint32_t i) {
                  wgpuRenderPassEncoderSetPipeline(pass, pipelines[i % kPipelines]);
                  Canvas::mark(pass, i);
                });
}

// Every draw is of vertex 0, at another offset in one vertex buffer.
void setVertexOffsets() {
  Board board("point.mark",
              "@vertex fn fetch(@location(0) i: u32) -> Point { return pointAt(i - 1u, i); }");
  const WGPUVertexAttribute number{.format = WGPUVertexFormat_Uint32};
  const WGPUVertexBufferLayout layout{.stepMode = WGPUVertexStepMode_Vertex,
                                      .arrayStride = 4,
                                      .attributeCount = 1,
                                      .attributes = &number};
  board.state.descriptor.vertex = {.module = board.module,
                                   .entryPoint = {"fetch", WGPU_STRLEN},
                                   .bufferCount = 1,
                                   .buffers = &layout};
  const Buffer vertices = board.gpu.filled(WGPUBufferUsage_Vertex, countingWords(kDraws));
  board.measure(ownMark, [&](WGPURenderPassEncoder pass, uint32_t i) {
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices, uint64_t{i} * 4, 4);
    Canvas::mark(pass, 0);
  });
}

void setIndexOffsets() {
  const Board board;
  const Buffer indices = board.gpu.filled(WGPUBufferUsage_Index, countingWords(kDraws));
  board.measure(ownMark, [&](WGPURenderPassEncoder pass, uint32_t i) {
    wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, uint64_t{i} * 4, 4);
    wgpuRenderPassEncoderDrawIndexed(pass, 1, 1, 0, -1, 0);
  });
}

enum class Into { Pass, Bundle };

void measureInto(Into into, const Board& board, Expected expected, const auto& draw) {
  into == Into::Pass ? board.measure(expected, draw) : board.measureBundle(expected, draw);
}

void setDynamicOffsets(Into into) {
  Board board("point.mark + extra", "@group(0) @binding(0) var<uniform> extra: u32;");
  const Gpu& gpu = board.gpu;
  const BindGroupLayout groupLayout = gpu.bindGroupLayout(
      {{.visibility = WGPUShaderStage_Fragment,
        .buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = true}}});
  const PipelineLayout layout = gpu.pipelineLayout(groupLayout);
  board.state.descriptor.layout = layout;
  const Buffer extras = gpu.filled(WGPUBufferUsage_Uniform, spacedWords(kDraws));
  const BindGroup group = gpu.bindGroupOf(groupLayout, {{.buffer = extras, .size = 16}});
  measureInto(into, board, twiceTheMark, [&](auto encoder, uint32_t i) {
    const uint32_t offset = i * kSpacing;
    callSetBindGroup(encoder, 0, WGPUBindGroup{group}, 1, &offset);
    callDraw(encoder, 1, 1, i, 0);
  });
}

void setImmediates(Into into) {
  Board board("point.mark + extra", std::string(kImmediateVariable) + " extra: u32;",
              Needs::Immediates);
  const PipelineLayout layout = board.gpu.pipelineLayout(nullptr, WGPUShaderStage_Fragment);
  board.state.descriptor.layout = layout;
  measureInto(into, board, twiceTheMark, [](auto encoder, uint32_t i) {
    const uint32_t extra = ownMark(i);
    callSetImmediates(encoder, 0, &extra, sizeof extra);
    callDraw(encoder, 1, 1, i, 0);
  });
}

// Each draw has a debug group and a marker, which change no picture.
void markDraws(Into into) {
  measureInto(into, Board(), ownMark, [](auto encoder, uint32_t i) {
    callPushDebugGroup(encoder, WGPUStringView{"object", WGPU_STRLEN});
    callInsertDebugMarker(encoder, WGPUStringView{"material", WGPU_STRLEN});
    callDraw(encoder, 1, 1, i, 0);
    callPopDebugGroup(encoder);
  });
}

const Case drawStateCases[] = {
    {"draw-viewports", setViewports},
    {"draw-scissors", setScissors},
    {"draw-blend-constants", setBlendConstants},
    {"draw-stencil-references", setStencilReferences},
    {"draw-pipelines", switchPipelines},
    {"draw-vertex-offsets", setVertexOffsets},
    {"draw-index-offsets", setIndexOffsets},
    {"draw-dynamic-offsets", [] { setDynamicOffsets(Into::Pass); }},
    {"bundle-dynamic-offsets", [] { setDynamicOffsets(Into::Bundle); }},
    {"draw-immediates", [] { setImmediates(Into::Pass); }},
    {"bundle-immediates", [] { setImmediates(Into::Bundle); }},
    {"draw-markers", [] { markDraws(Into::Pass); }},
    {"bundle-markers", [] { markDraws(Into::Bundle); }},
};

}  // namespace
}  // namespace bench
