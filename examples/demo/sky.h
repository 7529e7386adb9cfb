// The sky behind the galaxies, painted from a stream of textures while the simulation runs.

#pragma once

#include "gpu.h"

namespace demo {

constexpr uint32_t kSkyTextures = 48;
constexpr uint32_t kSkyTextureSize = 1024;
constexpr uint64_t kSkyTextureBytes = uint64_t{4} * kSkyTextureSize * kSkyTextureSize;

// Uploads each texture, paints a patch of `sky` from it, and destroys it straight after the submit,
// with the GPU still to use it. `gpu` keeps every texture, view and bind group handle.
void streamSky(Gpu& gpu, WGPUTextureView sky);

}  // namespace demo
