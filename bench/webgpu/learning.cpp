// The kernels that a language model spends its time in: a large f16 product and attention for the
// prompt, and a product of quantised weights and one vector for each token after it.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "gpu.h"
#include "matmul/operands.h"

namespace bench {
namespace {

using matmul::valueOf;

std::vector<uint16_t> randomHalves(size_t count, uint32_t seed) {
  std::minstd_rand random(seed);
  std::vector<uint16_t> halves(count);
  for (uint16_t& half : halves) half = matmul::randomHalf(random());
  return halves;
}

std::vector<float> readFloats(const Gpu& gpu, const Buffer& buffer, size_t count) {
  const std::vector<uint32_t> words = gpu.read(buffer, count);
  std::vector<float> floats(count);
  std::memcpy(floats.data(), words.data(), count * sizeof(float));
  return floats;
}

using matmul::constant;

matmul::Size productSize(const Gpu& gpu) {
  return gpu.isSoftware() ? matmul::Size{150, 130, 70} : matmul::Size{4096, 4096, 4096};
}

void timeProduct(const Gpu& gpu, const matmul::Kernel& kernel) {
  const matmul::Operands operands(productSize(gpu), kernel.padded);
  const size_t entries = size_t{kernel.padded.rows} * kernel.padded.columns;
  const Buffer a = gpu.filled(WGPUBufferUsage_Storage, operands.a);
  const Buffer b = gpu.filled(WGPUBufferUsage_Storage, operands.b);
  const Buffer c = gpu.storage(entries * sizeof(float));
  const double seconds =
      timeDispatch(gpu, gpu.computePipeline(kernel.source), {a, b, c}, kernel.workgroups, 4);
  check(operands.haveProduct(readFloats(gpu, c, entries)), "the product is wrong");
  report(seconds * kMilli);
}

const Case productWithMatrices("f16-product-matrices", [] {
  const Gpu& gpu = Gpu::open(Needs::Matrices);
  for (const matmul::Hardware& hardware : gpu.matrixHardware()) {
    std::optional<matmul::Kernel> kernel = matmul::matrixKernel(productSize(gpu), hardware);
    if (!kernel) continue;
    if (gpu.isDawn()) {  // It has another name for the extension.
      kernel->source.insert(kernel->source.find("subgroup_matrix"), "chromium_experimental_");
    }
    return timeProduct(gpu, *kernel);
  }
  reportUnmeasurable("the adapter has no subgroup matrices that multiply f16 into f32");
});

const Case plainProduct("f16-product-plain", [] {
  const Gpu& gpu = Gpu::open();
  timeProduct(gpu, matmul::plainKernel(productSize(gpu)));
});

// Causal attention in one pass, with no matrix of scores in memory. An invocation has one query of
// one head. It goes through the keys four at a time, and rescales its sums as the greatest score
// grows. Four heads of queries share a head of keys and values.
constexpr const char* kAttentionShader = R"(
@group(0) @binding(0) var<storage> queries: array<vec4h>;
@group(0) @binding(1) var<storage> keys: array<vec4h>;
@group(0) @binding(2) var<storage> values: array<vec4h>;
@group(0) @binding(3) var<storage, read_write> output: array<vec4f>;

const WIDTH = HEAD_SIZE / 4;
const BLOCK = 64u;  // The queries of a workgroup, and the keys in workgroup memory.

// A matrix has the same four components of four tokens.
var<workgroup> blockKeys: array<array<mat4x4h, WIDTH>, BLOCK / 4>;
var<workgroup> blockValues: array<array<mat4x4h, WIDTH>, BLOCK / 4>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let token = group.x * BLOCK + index;
  let own = (group.y * TOKENS + token) * WIDTH;
  var query: array<vec4f, WIDTH>;
  for (var d = 0u; d < WIDTH; d++) { query[d] = vec4f(queries[own + d]) / sqrt(f32(HEAD_SIZE)); }

  var sums: array<vec4f, WIDTH>;
  var greatest = -1e30f;
  var total = 0.0;
  for (var block = 0u; block < group.x + 1; block++) {
    let first = (group.y / 4 * TOKENS + block * BLOCK) * WIDTH;
    workgroupBarrier();
    for (var i = index; i < BLOCK * WIDTH; i += BLOCK) {
      blockKeys[i / WIDTH / 4][i % WIDTH][i / WIDTH % 4] = keys[first + i];
      blockValues[i / WIDTH / 4][i % WIDTH][i / WIDTH % 4] = values[first + i];
    }
    workgroupBarrier();

    for (var four = 0u; four < BLOCK / 4; four++) {
      var scores = vec4f();
      for (var d = 0u; d < WIDTH; d++) { scores += query[d] * mat4x4f(blockKeys[four][d]); }
      let isLater = block * BLOCK + four * 4 + vec4u(0, 1, 2, 3) > vec4(token);
      scores = select(scores, vec4f(-1e30), isLater);

      let raised = max(greatest, max(max(scores.x, scores.y), max(scores.z, scores.w)));
      let scale = exp(greatest - raised);
      let weights = exp(scores - raised);
      greatest = raised;
      total = total * scale + dot(weights, vec4f(1));
      for (var d = 0u; d < WIDTH; d++) {
        sums[d] = sums[d] * scale + mat4x4f(blockValues[four][d]) * weights;
      }
    }
  }
  for (var d = 0u; d < WIDTH; d++) { output[own + d] = sums[d] / total; }
}
)";

struct Attention {
  // The output of one query, by the definition.
  std::vector<double> expected(size_t head, size_t token) const {
    const uint16_t* query = &queries[(head * tokens + token) * headSize];
    std::vector<double> sums(headSize);
    double total = 0;
    for (size_t earlier = 0; earlier <= token; ++earlier) {
      const size_t at = (head / 4 * tokens + earlier) * headSize;
      double score = 0;
      for (size_t d = 0; d < headSize; ++d) score += valueOf(query[d]) * valueOf(keys[at + d]);
      const double weight = std::exp(score / std::sqrt(headSize));
      total += weight;
      for (size_t d = 0; d < headSize; ++d) sums[d] += weight * valueOf(values[at + d]);
    }
    for (double& sum : sums) sum /= total;
    return sums;
  }

  uint32_t heads, tokens, headSize;
  std::vector<uint16_t> queries = randomHalves(size_t{headSize} * heads * tokens, 1);
  std::vector<uint16_t> keys = randomHalves(queries.size() / 4, 2);
  std::vector<uint16_t> values = randomHalves(queries.size() / 4, 3);
};

const Case attention("attention", [] {
  const Gpu& gpu = Gpu::open(Needs::Halves);
  if (!gpu.offers(WGPUFeatureName_ShaderF16)) return reportUnmeasurable("the adapter has no f16");
  const Attention job = gpu.isSoftware() ? Attention{8, 128, 8} : Attention{32, 2048, 64};
  const Buffer queries = gpu.filled(WGPUBufferUsage_Storage, job.queries);
  const Buffer keys = gpu.filled(WGPUBufferUsage_Storage, job.keys);
  const Buffer values = gpu.filled(WGPUBufferUsage_Storage, job.values);
  const Buffer output = gpu.storage(job.queries.size() * sizeof(float));
  const ComputePipeline pipeline =
      gpu.computePipeline("enable f16;" + constant("TOKENS", job.tokens) +
                          constant("HEAD_SIZE", job.headSize) + kAttentionShader);
  const double seconds = timeDispatch(gpu, pipeline, {queries, keys, values, output},
                                      {job.tokens / 64, job.heads, 1}, 4);

  // Some queries of every head.
  const std::vector<float> found = readFloats(gpu, output, job.queries.size());
  for (size_t sample = 0; sample < 128; ++sample) {
    const size_t head = sample % job.heads;
    const size_t token = sample * 101 % job.tokens;
    const float* next = &found[(head * job.tokens + token) * job.headSize];
    for (const double expected : job.expected(head, token)) {
      check(std::abs(*next++ - expected) < 1e-4, "an output is wrong");
    }
  }
  report(seconds * kMilli);
});

// A block is 32 weights of four bits, from -8 to 7, that share an f16 scale. A workgroup has eight
// rows, so that each part of the vector is read once for all of them.
constexpr const char* kQuantisedShader = R"(
@group(0) @binding(0) var<storage> blocks: array<vec4u>;
@group(0) @binding(1) var<storage> scales: array<u32>;
@group(0) @binding(2) var<storage> input: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;

var<workgroup> partial: array<array<f32, 8>, 64>;

fn weightsOf(bits: u32) -> vec4f {
  return vec4f((vec4(bits) >> vec4u(0, 4, 8, 12)) & vec4u(15)) - 8.0;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  var sums: array<f32, 8>;
  for (var block = index; block < BLOCKS; block += 64u) {
    var part: array<vec4f, 8>;
    for (var i = 0u; i < 8; i++) { part[i] = input[block * 8 + i]; }
    for (var row = 0u; row < 8; row++) {
      let at = (group.x * 8 + row) * BLOCKS + block;
      let words = blocks[at];
      var sum = 0.0;
      for (var i = 0u; i < 4; i++) {
        sum += dot(weightsOf(words[i]), part[2 * i]);
        sum += dot(weightsOf(words[i] >> 16), part[2 * i + 1]);
      }
      sums[row] += sum * unpack2x16float(scales[at / 2] >> (at % 2 * 16)).x;
    }
  }
  partial[index] = sums;
  workgroupBarrier();
  if index < 8 {
    var sum = 0.0;
    for (var i = 0u; i < 64; i++) { sum += partial[i][index]; }
    output[group.x * 8 + index] = sum;
  }
}
)";

const Case quantisedProduct("quantised-product", [] {
  const Gpu& gpu = Gpu::open();
  // As a model's weights do, these 96 MiB overflow the GPU's cache.
  const uint32_t rows = gpu.isSoftware() ? 64 : 49152;
  constexpr size_t kColumns = 4096;
  std::vector<uint32_t> words(rows * kColumns / 8);
  std::generate(words.begin(), words.end(), std::mt19937());
  const std::vector<uint16_t> scales = randomHalves(rows * kColumns / 32, 1);
  std::vector<float> input;
  for (const uint16_t half : randomHalves(kColumns, 2)) input.push_back(valueOf(half));
  const Buffer wordBuffer = gpu.filled(WGPUBufferUsage_Storage, words);
  const Buffer scaleBuffer = gpu.filled(WGPUBufferUsage_Storage, scales);
  const Buffer inputBuffer = gpu.filled(WGPUBufferUsage_Storage, input);
  const Buffer output = gpu.storage(rows * sizeof(float));
  const ComputePipeline pipeline =
      gpu.computePipeline(constant("BLOCKS", kColumns / 32) + kQuantisedShader);
  const double seconds =
      timeDispatch(gpu, pipeline, {wordBuffer, scaleBuffer, inputBuffer, output}, {rows / 8, 1, 1});

  // Every seventh row, which meets each of a workgroup's eight.
  const std::vector<float> found = readFloats(gpu, output, rows);
  for (size_t row = 0; row < rows; row += 7) {
    double sum = 0;
    for (size_t column = 0; column < kColumns; ++column) {
      const size_t at = row * kColumns + column;
      const double weight = (words[at / 8] >> (at % 8 * 4) & 15) - 8.0;
      sum += weight * valueOf(scales[at / 32]) * input[column];
    }
    check(std::abs(found[row] - sum) < 1e-2, "a row is wrong");
  }
  report(seconds * kMicro);
});

}  // namespace
}  // namespace bench
