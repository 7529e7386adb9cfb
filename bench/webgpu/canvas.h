// A render target on which the cheapest possible draw leaves a trace. A draw of the one vertex i
// "marks" pixel i: it is a point there, whose fragment writes i + 1.

#pragma once

#include <functional>
#include <string_view>

#include "gpu.h"

namespace bench {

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
