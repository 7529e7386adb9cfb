// The simulation and its picture: two galaxies pass each other and draw out tails of stars.

#pragma once

#include "gpu.h"

namespace demo {

class Galaxies {
 public:
  // The whole encounter takes this many steps, however many frames show it.
  static constexpr uint32_t kSteps = 360;
  static constexpr WGPUTextureFormat kPictureFormat = WGPUTextureFormat_RGBA8UnormSrgb;

  // `starCount` is a multiple of 256.
  Galaxies(Gpu& gpu, uint32_t starCount, WGPUTextureView sky);

  // Moves the stars on by `steps` and draws them over the sky.
  void submitFrame(uint32_t steps, WGPUTextureView picture);

 private:
  Gpu& gpu_;
  uint32_t starCount_;
  uint32_t stepsTaken_ = 0;
  WGPUBuffer frame_;
  WGPUBuffer film_;
  Kernel advance_{};
  Kernel gather_{};
  Kernel blur_{};
  Quad develop_{};
};

}  // namespace demo
