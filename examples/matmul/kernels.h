// Fits the two shaders to an adapter and to the size of a product. Nothing here calls WebGPU.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace matmul {

// C has `rows` × `columns` entries, and each is a sum of `depth` products.
struct Size {
  uint32_t rows, columns, depth;
};

// What an adapter says of itself, with one of its shapes that multiply f16 into f32.
struct Hardware {
  Size shape;
  uint32_t minSubgroup, maxSubgroup;
  uint32_t maxInvocations, maxWorkgroupBytes;
};

// How matrices.wgsl divides the work. With a shape of 16 × 16 × 16, the defaults give each subgroup
// 64 × 64 sums, and each workgroup a tile of 128 × 128 with slices that are 64 deep. These are the
// numbers to tune: larger parts read less memory for each product, but need more registers.
struct Tiling {
  uint32_t partRows = 4, partColumns = 4;   // The matrices in a subgroup's part.
  uint32_t partsDown = 2, partsAcross = 2;  // The parts in a workgroup's tile.
  uint32_t steps = 4;                       // The matrices along a slice, if that many fit.
  uint32_t band = 8;                        // The most rows of tiles in a band.
};

struct Kernel {
  std::string source;
  Size padded;  // Whole tiles and slices. The buffers have this size, so no shader tests for edges.
  // Workgroups start roughly in order: down a band of tiles (x), across it (y), then to the next
  // band (z). Those that run together thus share rows of A and columns of B in the cache.
  std::array<uint32_t, 3> workgroups;
};

// Declares a u32 in WGSL. The shapes of matrices and the sizes of local arrays cannot be overrides.
std::string constant(const char* name, uint32_t value);

// Gives nothing if the tiling does not suit the hardware.
std::optional<Kernel> matrixKernel(Size size, const Hardware& hardware, const Tiling& tiling = {});
Kernel plainKernel(Size size);

}  // namespace matmul
