// The WGSL compiler: how long it takes, and how fast the code is that it emits.

#include <bit>
#include <fstream>
#include <sstream>

#include "gpu.h"

namespace bench {
namespace {

// C = A × B for square matrices of side N. A workgroup computes a 64 × 64 tile of C from slices of
// A and B held in workgroup memory, and each invocation keeps 4 × 4 sums in a local array.
constexpr const char* kMatrixShader = R"(
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

var<workgroup> sliceA: array<array<f32, 16>, 64>;
var<workgroup> sliceB: array<array<f32, 64>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) id: vec3u) {
  let origin = tile.xy * 64u;
  var sums: array<array<f32, 4>, 4>;
  for (var start = 0u; start < N; start += 16u) {
    for (var i = 0u; i < 4u; i++) {
      let row = id.y + i * 16u;
      let column = id.x + i * 16u;
      sliceA[row][id.x] = a[(origin.y + row) * N + start + id.x];
      sliceB[id.y][column] = b[(start + id.y) * N + origin.x + column];
    }
    workgroupBarrier();
    for (var k = 0u; k < 16u; k++) {
      for (var i = 0u; i < 4u; i++) {
        for (var j = 0u; j < 4u; j++) {
          sums[i][j] += sliceA[id.y + i * 16u][k] * sliceB[k][id.x + j * 16u];
        }
      }
    }
    workgroupBarrier();
  }
  for (var i = 0u; i < 4u; i++) {
    for (var j = 0u; j < 4u; j++) {
      c[(origin.y + id.y + i * 16u) * N + origin.x + id.x + j * 16u] = sums[i][j];
    }
  }
}
)";

// Small integers, so that every sum is exact in any order.
std::vector<float> makeMatrix(size_t side, uint32_t seed) {
  std::vector<float> matrix(side * side);
  for (float& value : matrix) {
    seed = seed * 1664525 + 1013904223;
    value = static_cast<float>(seed >> 29) - 4;
  }
  return matrix;
}

const Case matrixProduct("matrix-product", [] {
  const Gpu& gpu = Gpu::open();
  const size_t side = gpu.isSoftware() ? 192 : 3072;
  const std::vector<float> a = makeMatrix(side, 1);
  const std::vector<float> b = makeMatrix(side, 2);
  const size_t bytes = side * side * sizeof(float);
  const Buffer bufferA = gpu.storage(bytes);
  const Buffer bufferB = gpu.storage(bytes);
  const Buffer bufferC = gpu.storage(bytes);
  wgpuQueueWriteBuffer(gpu.queue(), bufferA, 0, a.data(), bytes);
  wgpuQueueWriteBuffer(gpu.queue(), bufferB, 0, b.data(), bytes);

  const ComputePipeline pipeline =
      gpu.computePipeline("const N = " + std::to_string(side) + "u;" + kMatrixShader);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const BindGroup group = gpu.bindGroup(layout, {bufferA, bufferB, bufferC});
  const double seconds = medianOf([&] {
    return timed([&] {
      gpu.submit(gpu.record([&](WGPUCommandEncoder encoder) {
        ComputePass(encoder, pipeline).dispatch(group, side / 64, side / 64);
      }));
      gpu.waitIdle();
    });
  });

  // One element of every row and every column.
  const std::vector<uint32_t> c = gpu.read(bufferC, side * side);
  for (size_t row = 0; row < side; ++row) {
    const size_t column = (row * 101 + 7) % side;
    float sum = 0;
    for (size_t k = 0; k < side; ++k) sum += a[row * side + k] * b[k * side + column];
    check(std::bit_cast<float>(c[row * side + column]) == sum, "the product is wrong");
  }
  report("matrix-product", seconds * kMilli);
});

// The argument is a WGSL file.
const Case shaderModule("shader-module", [] {
  const Gpu& gpu = Gpu::open();
  const std::string& path = options().argument;
  std::ostringstream text;
  check(static_cast<bool>(text << std::ifstream(path).rdbuf()), "cannot read " + path);
  int version = 0;
  const double seconds = medianOf([&] {
    // A new comment each time keeps the module out of any cache.
    const std::string source = text.str() + "\n// " + std::to_string(++version);
    return timed([&] { gpu.shader(source); });
  });
  gpu.checkErrors();
  report(seconds * kMilli);
});

}  // namespace
}  // namespace bench
