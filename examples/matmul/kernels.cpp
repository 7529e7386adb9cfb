#include "kernels.h"

#include <numeric>

namespace matmul {
namespace {

constexpr const char* kMatricesShader =
#include "matrices.wgsl.inc"
    ;
constexpr const char* kPlainShader =
#include "plain.wgsl.inc"
    ;

// The shaders move f16 numbers in vectors of 16 bytes.
constexpr uint32_t kVectorHalves = 8;

uint32_t roundUp(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit * unit; }

Kernel tiled(Size size, Size tile, uint32_t widestBand, const std::string& shader) {
  const Size padded{roundUp(size.rows, tile.rows), roundUp(size.columns, tile.columns),
                    roundUp(size.depth, tile.depth)};
  const uint32_t tilesDown = padded.rows / tile.rows;
  const uint32_t band = std::gcd(tilesDown, widestBand);
  return {constant("COLUMNS", padded.columns) + constant("DEPTH", padded.depth) + shader,
          padded,
          {band, padded.columns / tile.columns, tilesDown / band}};
}

// Whether every invocation can copy the same number of a slice's vectors.
bool copiesEvenly(Size tile, uint32_t invocations) {
  const uint32_t sliceWidth = tile.depth / kVectorHalves;
  if (invocations % sliceWidth != 0) return false;
  const uint32_t lines = invocations / sliceWidth;
  return tile.rows % lines == 0 && tile.columns % lines == 0;
}

}  // namespace

std::string constant(const char* name, uint32_t value) {
  return std::string("const ") + name + " = " + std::to_string(value) + "u;\n";
}

std::optional<Kernel> matrixKernel(Size size, const Hardware& hardware, const Tiling& tiling) {
  const auto [m, n, k] = hardware.shape;
  Size tile{tiling.partsDown * tiling.partRows * m, tiling.partsAcross * tiling.partColumns * n,
            tiling.steps * k};
  const auto fits = [&] {
    return (tile.rows + tile.columns) * (tile.depth + kVectorHalves) * 2 <=
           hardware.maxWorkgroupBytes;
  };
  while (!fits() && tile.depth % (2 * k) == 0) tile.depth /= 2;
  const uint32_t invocations = tiling.partsDown * tiling.partsAcross * hardware.maxSubgroup;
  if (!fits() || invocations > hardware.maxInvocations) return std::nullopt;
  if (k % kVectorHalves != 0 || !copiesEvenly(tile, invocations)) return std::nullopt;

  const std::string constants =
      constant("M", m) + constant("N", n) + constant("K", k) +
      constant("MIN_SUBGROUP", hardware.minSubgroup) +
      constant("MAX_SUBGROUP", hardware.maxSubgroup) + constant("PART_ROWS", tiling.partRows) +
      constant("PART_COLUMNS", tiling.partColumns) + constant("PARTS_DOWN", tiling.partsDown) +
      constant("PARTS_ACROSS", tiling.partsAcross) + constant("STEPS", tile.depth / k);
  Kernel kernel = tiled(size, tile, tiling.band, constants + kMatricesShader);
  kernel.source.insert(0, "enable f16, subgroup_matrix;\n");
  return kernel;
}

Kernel plainKernel(Size size) { return tiled(size, {128, 128, 16}, Tiling{}.band, kPlainShader); }

}  // namespace matmul
