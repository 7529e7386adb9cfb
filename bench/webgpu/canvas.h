// A render target on which the cheapest possible draw leaves a trace. A draw of the one vertex i
// "marks" pixel i: it is a point there, whose fragment writes i + 1.

#pragma once

#include <functional>
#include <string_view>

#include "gpu.h"

namespace bench {

// The vertex stage that marks. The instance is added to the mark.
constexpr const char* kPointShader = R"(
struct Point { @builtin(position) position: vec4f, @location(0) @interpolate(flat) mark: u32 }

fn pointAt(i: u32, mark: u32) -> Point {
  let centre = (vec2f(vec2(i % 256u, i / 256u)) + 0.5) / vec2f(128, 64);
  return Point(vec4f(centre.x - 1.0, 1.0 - centre.y, 0, 1), mark);
}
@vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Point {
  return pointAt(i, i + 1u + instance);
}
)";

class Canvas {
 public:
  static constexpr WGPUTextureFormat kFormat = WGPUTextureFormat_R32Uint;
  static constexpr WGPUExtent3D kExtent{256, 128, 1};
  static constexpr uint32_t kPixels = kExtent.width * kExtent.height;

  // `shade` is WGSL with a function of that name, which is given i + 1 and returns the pixel.
  explicit Canvas(const Gpu& gpu,
                  std::string_view shade = "fn shade(mark: u32) -> u32 { return mark; }");

  // A pass that keeps the earlier marks. `draw` finds the pipeline set.
  void pass(WGPUCommandEncoder encoder, const std::function<void(WGPURenderPassEncoder)>& draw,
            WGPUQuerySet occlusionQueries = nullptr) const;
  static void mark(WGPURenderPassEncoder pass, uint32_t pixel) {
    wgpuRenderPassEncoderDraw(pass, 1, 1, pixel, 0);
  }
  // `draw` finds the pipeline set.
  RenderBundle bundle(const std::function<void(WGPURenderBundleEncoder)>& draw) const;
  RenderBundle bundleThatMarks(uint32_t pixel) const;

  // Checks that the first `count` pixels are marked and no others, and then erases the marks.
  void checkMarks(uint32_t count) const;

  WGPURenderPipeline pipeline() const { return pipeline_; }

 private:
  const Gpu& gpu_;
  RenderPipeline pipeline_;
  Texture target_;
  TextureView view_;
};

}  // namespace bench
