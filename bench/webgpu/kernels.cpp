// Two everyday compute shaders: how fast they run, and how long one takes to become a pipeline.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "gpu.h"

namespace bench {
namespace {

// Each workgroup strides over the input, then adds up its invocations' sums in a tree.
constexpr const char* kReductionShader = R"(
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

var<workgroup> partial: array<u32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32,
        @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var sum = 0u;
  for (var i = id.x; i < arrayLength(&values); i += groups.x * 256u) {
    sum += values[i];
  }
  partial[index] = sum;
  for (var half = 128u; half > 0u; half /= 2u) {
    workgroupBarrier();
    if index < half {
      partial[index] += partial[index + half];
    }
  }
  if index == 0u {
    sums[group.x] = partial[0];
  }
}
)";

const Case reduction("reduction", [] {
  const Gpu& gpu = Gpu::open();
  std::vector<uint32_t> values(gpu.isSoftware() ? 1 << 18 : 1 << 25);
  std::generate(values.begin(), values.end(), std::minstd_rand());
  const auto groups = static_cast<uint32_t>(values.size() >> 12);
  const Buffer input = gpu.filled(WGPUBufferUsage_Storage, values);
  const Buffer output = gpu.storage(groups * sizeof(uint32_t));
  const double seconds =
      timeDispatch(gpu, gpu.computePipeline(kReductionShader), {input, output}, {groups, 1, 1});

  const std::vector<uint32_t> sums = gpu.read(output, groups);
  check(std::accumulate(sums.begin(), sums.end(), 0U) ==
            std::accumulate(values.begin(), values.end(), 0U),
        "the sum is wrong");
  report("reduction", seconds * kMicro);
});

// Lights a floor, the unit square at z = 0 seen from straight above, with a GGX material.
constexpr const char* kLightingShader = R"(
struct Light { position: vec3f, power: f32 }
struct Surface { position: vec3f, normal: vec3f, toEye: vec3f, roughness: f32 }

@group(0) @binding(0) var<storage> lights: array<Light>;
@group(0) @binding(1) var<storage, read_write> image: array<f32>;

fn distribution(cosine: f32, roughness: f32) -> f32 {
  let r2 = roughness * roughness;
  let d = cosine * cosine * (r2 - 1.0) + 1.0;
  return r2 / (3.14159265 * d * d);
}

fn shade(surface: Surface, light: Light) -> f32 {
  let toLight = light.position - surface.position;
  let direction = normalize(toLight);
  let halfway = normalize(direction + surface.toEye);
  let fresnel = mix(0.04, 1.0, pow(1.001 - saturate(dot(halfway, surface.toEye)), 5.0));
  let specular = distribution(saturate(dot(surface.normal, halfway)), surface.roughness);
  let incoming = light.power * max(dot(surface.normal, direction), 0.0) / dot(toLight, toLight);
  return incoming * mix(0.25, specular, fresnel);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let size = groups.xy * 8u;
  let up = vec3f(0, 0, 1);
  let surface = Surface(vec3(vec2f(id.xy) / vec2f(size), 0), up, up, ROUGHNESS);
  var sum = 0.0;
  for (var i = 0u; i < arrayLength(&lights); i++) {
    sum += shade(surface, lights[i]);
  }
  image[id.y * size.x + id.x] = sum;
}
)";

std::string lightingShader(double roughness) {
  return "const ROUGHNESS = " + std::to_string(roughness) + ";" + kLightingShader;
}

struct Light {
  float x, y, z, power;
};

// The same on the CPU. The normal and the eye are both along z.
double shade(double x, double y, const Light& light, double roughness) {
  const double distance = std::hypot(light.x - x, light.y - y, double{light.z});
  const double cosine = light.z / distance;
  const double halfwayCosine = std::sqrt((1 + cosine) / 2);
  const double fresnel = std::lerp(0.04, 1.0, std::pow(1.001 - halfwayCosine, 5));
  const double r2 = roughness * roughness;
  const double specular = r2 / (M_PI * std::pow(halfwayCosine * halfwayCosine * (r2 - 1) + 1, 2));
  return light.power * cosine / (distance * distance) * std::lerp(0.25, specular, fresnel);
}

const Case lighting("lighting", [] {
  constexpr double kRoughness = 0.5;
  const Gpu& gpu = Gpu::open();
  const uint32_t side = gpu.isSoftware() ? 64 : 2048;
  std::minstd_rand random;
  std::uniform_real_distribution<float> unit(0.1F, 1);
  std::vector<Light> lights(128);
  for (Light& light : lights) light = {unit(random), unit(random), unit(random), unit(random)};
  const Buffer input = gpu.filled(WGPUBufferUsage_Storage, lights);
  const Buffer output = gpu.storage(uint64_t{side} * side * sizeof(float));
  const double seconds = timeDispatch(gpu, gpu.computePipeline(lightingShader(kRoughness)),
                                      {input, output}, {side / 8, side / 8, 1});

  // One pixel of every row and every column.
  const std::vector<uint32_t> image = gpu.read(output, uint64_t{side} * side);
  for (uint32_t row = 0; row < side; ++row) {
    const uint32_t column = (row * 101 + 7) % side;
    double sum = 0;
    for (const Light& light : lights) {
      sum += shade(1.0 * column / side, 1.0 * row / side, light, kRoughness);
    }
    check(std::abs(std::bit_cast<float>(image[row * side + column]) / sum - 1) < 1e-3,
          "a pixel is wrong");
  }
  report("lighting", seconds * kMicro);
});

const Case pipelineCreation("pipeline-creation", [] {
  const Gpu& gpu = Gpu::open();
  // A constant that is new each time, in any run, keeps the code out of the driver's caches too.
  std::random_device random;
  const double seconds = medianOf([&] {
    const std::string source = lightingShader(std::uniform_real_distribution(0.1, 0.9)(random));
    return timed([&] { gpu.computePipeline(source); });
  });
  gpu.checkErrors();
  report("pipeline-creation", seconds * kMilli);
});

}  // namespace
}  // namespace bench
