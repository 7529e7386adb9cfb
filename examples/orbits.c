/* Follows planets around a star in double precision, and checks where they end against the CPU.
 * The same shader in single precision shows what the feature is for. */

#include <math.h>
#include <skua/skua.h>

#include "setup.h"

enum { kPlanets = 256, kSteps = 4000 };
static const double kStep = 0.005; /* A year at distance 1 takes 2 pi. */

/* As in the shader, where a vec2<f64> takes 16 bytes. */
typedef struct Planet {
  double x, y, vx, vy;
} Planet;

/* With the feature, f64 needs no `enable`. The program puts an alias for Real before this. */
static const char* const kShader =
    "struct Planet { position: vec2<f64>, velocity: vec2<f64> }\n"
    "@group(0) @binding(0) var<storage, read_write> planets: array<Planet>;\n"
    "override steps: u32;\n"
    "override dt: Real;\n"
    "@compute @workgroup_size(64) fn advance(@builtin(global_invocation_id) id: vec3u) {\n"
    "  var position = vec2<Real>(planets[id.x].position);\n"
    "  var velocity = vec2<Real>(planets[id.x].velocity);\n"
    "  for (var i = 0u; i < steps; i++) {\n"
    "    position += velocity * (dt / 2);\n"
    "    let square = dot(position, position);\n"
    "    velocity -= position * (dt / (square * sqrt(square)));\n"
    "    position += velocity * (dt / 2);\n"
    "  }\n"
    "  planets[id.x] = Planet(vec2<f64>(position), vec2<f64>(velocity));\n"
    "}\n";

/* The same leapfrog steps. */
static Planet advanceOnCpu(Planet p) {
  for (int i = 0; i < kSteps; ++i) {
    p.x += p.vx * (kStep / 2);
    p.y += p.vy * (kStep / 2);
    const double square = p.x * p.x + p.y * p.y;
    const double pull = kStep / (square * sqrt(square));
    p.vx -= p.x * pull;
    p.vy -= p.y * pull;
    p.x += p.vx * (kStep / 2);
    p.y += p.vy * (kStep / 2);
  }
  return p;
}

static WGPUComputePipeline createPipeline(WGPUDevice device, const char* real) {
  char source[1024];
  snprintf(source, sizeof source, "alias Real = %s;\n%s", real, kShader);
  /* A pipeline constant is a double, so an f64 gets all of its digits. */
  const WGPUConstantEntry constants[] = {{NULL, text("steps"), kSteps}, {NULL, text("dt"), kStep}};
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, source);
  descriptor.compute.constantCount = 2;
  descriptor.compute.constants = constants;
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
  wgpuShaderModuleRelease(descriptor.compute.module);
  return pipeline;
}

/* Computes in the type `real`, and returns how far the worst planet ends from where it should. */
static double errorOnGpu(WGPUInstance instance, WGPUDevice device, const char* real,
                         const Planet* start, const Planet* expected) {
  const size_t size = kPlanets * sizeof(Planet);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  WGPUBuffer planets =
      createBuffer(device, "planets", size,
                   WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst | WGPUBufferUsage_CopySrc);
  WGPUBuffer results =
      createBuffer(device, "results", size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(queue, planets, 0, start, size);

  WGPUComputePipeline pipeline = createPipeline(device, real);
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const WGPUBindGroupEntry entry = {.binding = 0, .buffer = planets, .size = size};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, kPlanets / 64, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, planets, 0, results, 0, size);
  submit(queue, encoder);

  const Planet* end = mapForReading(instance, results);
  double worst = 0;
  for (int i = 0; i < kPlanets; ++i) {
    const double error = hypot(end[i].x - expected[i].x, end[i].y - expected[i].y);
    require(!isnan(error), "a planet is lost");
    worst = fmax(worst, error);
  }
  wgpuBufferUnmap(results);

  wgpuBindGroupRelease(group);
  wgpuBindGroupLayoutRelease(layout);
  wgpuComputePipelineRelease(pipeline);
  wgpuBufferRelease(results);
  wgpuBufferRelease(planets);
  wgpuQueueRelease(queue);
  return worst;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUAdapter adapter = requestAdapter(instance, NULL);
  const WGPUFeatureName feature = WGPUFeatureName_SkuaShaderF64;
  require(wgpuAdapterHasFeature(adapter, feature), "this GPU has no double precision");
  WGPUDeviceDescriptor descriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
  descriptor.requiredFeatureCount = 1;
  descriptor.requiredFeatures = &feature;
  WGPUDevice device = requestDeviceWith(instance, adapter, descriptor);

  /* All start at distance 1, some too slowly for a circle and some too fast. */
  static Planet start[kPlanets];
  static Planet expected[kPlanets];
  for (int i = 0; i < kPlanets; ++i) {
    start[i] = (Planet){.x = 1, .vy = 0.7 + 0.5 * i / kPlanets};
    expected[i] = advanceOnCpu(start[i]);
  }

  const double inDoubles = errorOnGpu(instance, device, "f64", start, expected);
  const double inFloats = errorOnGpu(instance, device, "f32", start, expected);
  printf("After %d steps, each of %d planets is this near to where the CPU has it:\n", kSteps,
         kPlanets);
  printf("  f64  %.1e\n  f32  %.1e\n", inDoubles, inFloats);
  require(inDoubles < 1e-10, "that is too far for double precision");

  wgpuDeviceRelease(device);
  wgpuAdapterRelease(adapter);
  wgpuInstanceRelease(instance);
  return 0;
}
