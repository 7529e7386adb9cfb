/* A scene that the GPU drives: 4,096 towers, each with a texture of its own in one binding array. A
 * compute pass writes a draw for each tower that the camera sees, and one multi-draw does them all.
 * The picture must equal one that is drawn with no culling. Usage: bindless [PICTURE.png] */

#include <skua/skua.h>
#include <stb_image_write.h>
#include <string.h>

#include "setup.h"

enum { kTowers = 64 * 64, kSide = 8, kWidth = 1024, kHeight = 576, kRowBytes = 4 * kWidth };

/* A tower's number is its instance index, and the index of its texture. */
static const char kShader[] =
    "struct Draw { vertexCount: u32, instanceCount: u32, firstVertex: u32, firstInstance: u32 }\n"
    "@group(0) @binding(0) var<storage, read_write> draws: array<Draw>;\n"
    "@group(0) @binding(1) var<storage, read_write> drawCount: atomic<u32>;\n"
    "@group(0) @binding(0) var facades: binding_array<texture_2d<f32>, 4096>;\n"
    "@group(0) @binding(1) var nearest: sampler;\n"
    "\n"
    "fn cornerOf(tower: u32, unit: vec3f) -> vec3f {\n"
    "  let height = 1 + f32((tower * 2654435761u) >> 29) * 0.5;\n"
    "  return vec3f(f32(tower % 64), 0, f32(tower / 64)) * 2 + unit * vec3(1.2, height, 1.2);\n"
    "}\n"
    "fn project(point: vec3f) -> vec4f {\n"
    "  let ahead = normalize(vec3f(0.55, -0.42, 1));\n"
    "  let right = normalize(cross(vec3f(0, 1, 0), ahead));\n"
    "  let seen = (point - vec3(14, 15, 4)) * mat3x3f(right, cross(ahead, right), ahead);\n"
    "  return vec4(seen.x * 1.125, seen.y * 2, seen.z - 1, seen.z);\n"
    "}\n"
    "\n"
    "// A tower is hidden if all of its corners are outside the same side of the view.\n"
    "@compute @workgroup_size(64) fn cull(@builtin(global_invocation_id) id: vec3u) {\n"
    "  var outside = vec4(true);\n"
    "  for (var i = 0u; i < 8; i++) {\n"
    "    let p = project(cornerOf(id.x, vec3f(vec3(i, i >> 1, i >> 2) & vec3(1))));\n"
    "    outside &= vec4(p.xy, -p.xy) > vec4(p.w);\n"
    "  }\n"
    "  if !any(outside) { draws[atomicAdd(&drawCount, 1)] = Draw(18, 1, 0, id.x); }\n"
    "}\n"
    "\n"
    "struct Vertex {\n"
    "  @builtin(position) position: vec4f,\n"
    "  @location(0) uv: vec2f,\n"
    "  @location(1) light: f32,\n"
    "  @location(2) @interpolate(flat) tower: u32,\n"
    "}\n"
    "// The roof, the front, and the side that faces the camera.\n"
    "@vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) tower: u32) -> "
    "Vertex {\n"
    "  let uv = vec2f((vec2(0x32u, 0x2cu) >> vec2(i % 6)) & vec2(1));\n"
    "  let side = f32(tower % 64 < 7);\n"
    "  let unit = array(vec3(uv.x, 1, uv.y), vec3(uv, 0), vec3(side, uv.yx))[i / 6];\n"
    "  return Vertex(project(cornerOf(tower, unit)), uv, array(1, 0.75, 0.5)[i / 6], tower);\n"
    "}\n"
    "@fragment fn paint(in: Vertex) -> @location(0) vec4f {\n"
    "  let color = textureSample(facades[in.tower], nearest, in.uv).rgb * in.light;\n"
    "  return vec4(mix(vec3(0.75, 0.85, 0.95), color, exp(-0.006 / in.position.w)), 1);\n"
    "}\n";

typedef struct Scene {
  WGPUInstance instance;
  WGPUDevice device;
  WGPUQueue queue;
  WGPUComputePipeline cull;
  WGPURenderPipeline draw;
  WGPUBindGroup cullGroup, drawGroup;
  WGPUBuffer draws, drawCount;
} Scene;

static WGPUTexture createTexture(const Scene* scene, WGPUExtent3D size, WGPUTextureFormat format,
                                 WGPUTextureUsage usage) {
  WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
  descriptor.size = size;
  descriptor.format = format;
  descriptor.usage = usage;
  return wgpuDeviceCreateTexture(scene->device, &descriptor);
}

/* Two colours, in a mirrored pattern, all from the tower's number. */
static WGPUTextureView createFacade(const Scene* scene, uint32_t tower) {
  uint32_t bits = (tower + 1) * 0x9E3779B1U;
  bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
  bits ^= bits >> 13;
  uint32_t texels[kSide * kSide];
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const uint32_t x = i % kSide < kSide / 2 ? i % kSide : kSide - 1 - i % kSide;
    texels[i] = bits >> (i / kSide * 4 + x) & 1 ? bits | 0xFF808080U
                                                : (bits >> 8 & 0x7F7F7FU) | 0xFF000000U;
  }
  const WGPUExtent3D size = {kSide, kSide, 1};
  const WGPUTexelCopyTextureInfo to = {
      .texture = createTexture(scene, size, WGPUTextureFormat_RGBA8Unorm,
                               WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst)};
  const WGPUTexelCopyBufferLayout rows = {0, 4 * kSide, kSide};
  wgpuQueueWriteTexture(scene->queue, &to, texels, sizeof texels, &rows, &size);
  WGPUTextureView view = wgpuTextureCreateView(to.texture, NULL);
  wgpuTextureRelease(to.texture);
  return view;
}

/* Takes over the layout. */
static WGPUBindGroup createGroup(const Scene* scene, WGPUBindGroupLayout layout,
                                 const WGPUBindGroupEntry entries[2]) {
  const WGPUBindGroupDescriptor descriptor = {
      .layout = layout, .entryCount = 2, .entries = entries};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(scene->device, &descriptor);
  wgpuBindGroupLayoutRelease(layout);
  return group;
}

static void createGroups(Scene* scene) {
  const WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect;
  scene->draws = createBuffer(scene->device, "draws", sizeof(uint32_t[kTowers][4]), usage);
  scene->drawCount = createBuffer(scene->device, "count", 4,
                                  usage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
  const WGPUBindGroupEntry buffers[] = {
      {.binding = 0, .buffer = scene->draws, .size = WGPU_WHOLE_SIZE},
      {.binding = 1, .buffer = scene->drawCount, .size = 4}};
  scene->cullGroup =
      createGroup(scene, wgpuComputePipelineGetBindGroupLayout(scene->cull, 0), buffers);

  static WGPUTextureView views[kTowers];
  for (uint32_t i = 0; i < kTowers; ++i) views[i] = createFacade(scene, i);
  WGPUSkuaBindingArray facades = WGPU_SKUA_BINDING_ARRAY_INIT;
  facades.textureViewCount = kTowers;
  facades.textureViews = views;
  const WGPUBindGroupEntry textures[] = {
      {.nextInChain = &facades.chain, .binding = 0},
      {.binding = 1, .sampler = wgpuDeviceCreateSampler(scene->device, NULL)}};
  scene->drawGroup =
      createGroup(scene, wgpuRenderPipelineGetBindGroupLayout(scene->draw, 0), textures);
  wgpuSamplerRelease(textures[1].sampler);
  for (uint32_t i = 0; i < kTowers; ++i) wgpuTextureViewRelease(views[i]);
}

static void createPipelines(Scene* scene) {
  WGPUShaderModule module = createShader(scene->device, kShader);
  const WGPUComputePipelineDescriptor cull = {
      .compute = {.module = module, .entryPoint = text("cull")}};
  scene->cull = wgpuDeviceCreateComputePipeline(scene->device, &cull);

  const WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA8Unorm,
                                       .writeMask = WGPUColorWriteMask_All};
  const WGPUFragmentState fragment = {
      .module = module, .entryPoint = text("paint"), .targetCount = 1, .targets = &target};
  WGPUDepthStencilState depth = WGPU_DEPTH_STENCIL_STATE_INIT;
  depth.format = WGPUTextureFormat_Depth32Float;
  depth.depthWriteEnabled = WGPUOptionalBool_True;
  depth.depthCompare = WGPUCompareFunction_Less;
  WGPURenderPipelineDescriptor draw = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  draw.vertex.module = module;
  draw.depthStencil = &depth;
  draw.fragment = &fragment;
  scene->draw = wgpuDeviceCreateRenderPipeline(scene->device, &draw);
  wgpuShaderModuleRelease(module);
}

static void encodeCulling(const Scene* scene, WGPUCommandEncoder encoder) {
  wgpuCommandEncoderClearBuffer(encoder, scene->drawCount, 0, 4);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, scene->cull);
  wgpuComputePassEncoderSetBindGroup(pass, 0, scene->cullGroup, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, kTowers / 64, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
}

/* Returns a buffer that gets the picture, and after it the number of draws. */
static WGPUBuffer render(const Scene* scene, int culls) {
  const WGPUExtent3D size = {kWidth, kHeight, 1};
  WGPUTexture picture = createTexture(scene, size, WGPUTextureFormat_RGBA8Unorm,
                                      WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
  WGPUTexture depths =
      createTexture(scene, size, WGPUTextureFormat_Depth32Float, WGPUTextureUsage_RenderAttachment);
  const WGPURenderPassColorAttachment color = {.view = wgpuTextureCreateView(picture, NULL),
                                               .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                               .loadOp = WGPULoadOp_Clear,
                                               .storeOp = WGPUStoreOp_Store,
                                               .clearValue = {0.75, 0.85, 0.95, 1}};
  const WGPURenderPassDepthStencilAttachment depth = {.view = wgpuTextureCreateView(depths, NULL),
                                                      .depthLoadOp = WGPULoadOp_Clear,
                                                      .depthStoreOp = WGPUStoreOp_Discard,
                                                      .depthClearValue = 1};
  const WGPURenderPassDescriptor descriptor = {
      .colorAttachmentCount = 1, .colorAttachments = &color, .depthStencilAttachment = &depth};

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(scene->device, NULL);
  if (culls) encodeCulling(scene, encoder);
  WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
  wgpuRenderPassEncoderSetPipeline(pass, scene->draw);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, scene->drawGroup, 0, NULL);
  if (culls) {
    wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, scene->draws, 0, kTowers, scene->drawCount, 0);
  } else {
    wgpuRenderPassEncoderDraw(pass, 18, kTowers, 0, 0);
  }
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);

  const uint64_t bytes = (uint64_t)kRowBytes * kHeight;
  const WGPUTexelCopyTextureInfo from = {.texture = picture};
  const WGPUTexelCopyBufferInfo to = {
      {0, kRowBytes, kHeight},
      createBuffer(scene->device, "pixels", bytes + 4,
                   WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)};
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, scene->drawCount, 0, to.buffer, bytes, 4);
  submit(scene->queue, encoder);
  wgpuTextureViewRelease(color.view);
  wgpuTextureViewRelease(depth.view);
  wgpuTextureRelease(picture);
  wgpuTextureRelease(depths);
  return to.buffer;
}

static void saveAndCheck(const Scene* scene, const char* path) {
  WGPUBuffer culled = render(scene, 1);
  WGPUBuffer whole = render(scene, 0);
  const uint32_t* pixels = mapForReading(scene->instance, culled);
  const uint32_t* expected = mapForReading(scene->instance, whole);
  const size_t pixelCount = (size_t)kWidth * kHeight;
  const uint32_t drawn = pixels[pixelCount];
  require(stbi_write_png(path, kWidth, kHeight, 4, pixels, kRowBytes), "cannot write the picture");
  printf("One multi-draw drew %u of %d towers, each with its own texture, to %s\n", drawn, kTowers,
         path);
  require(drawn > 2000 && drawn < kTowers, "the culling kept too few or too many");
  require(memcmp(pixels, expected, 4 * pixelCount) == 0, "the culling changed the picture");
  wgpuBufferRelease(culled);
  wgpuBufferRelease(whole);
}

int main(int argc, char** argv) {
  Scene scene = {.instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny)};
  const WGPUFeatureName features[] = {WGPUFeatureName_SkuaBindingArrays,
                                      WGPUFeatureName_SkuaMultiDrawIndirect,
                                      WGPUFeatureName_IndirectFirstInstance};
  WGPUAdapter adapter = requestAdapter(scene.instance, NULL);
  for (size_t i = 0; i < 3; ++i) {
    require((int)wgpuAdapterHasFeature(adapter, features[i]),
            "the adapter lacks binding arrays or multi-draws");
  }
  const WGPUDeviceDescriptor descriptor = {.requiredFeatureCount = 3, .requiredFeatures = features};
  scene.device = requestDeviceWith(scene.instance, adapter, descriptor);
  scene.queue = wgpuDeviceGetQueue(scene.device);
  createPipelines(&scene);
  createGroups(&scene);
  saveAndCheck(&scene, argc > 1 ? argv[1] : "bindless.png");

  wgpuBindGroupRelease(scene.cullGroup);
  wgpuBindGroupRelease(scene.drawGroup);
  wgpuBufferRelease(scene.draws);
  wgpuBufferRelease(scene.drawCount);
  wgpuComputePipelineRelease(scene.cull);
  wgpuRenderPipelineRelease(scene.draw);
  wgpuQueueRelease(scene.queue);
  wgpuDeviceRelease(scene.device);
  wgpuAdapterRelease(adapter);
  wgpuInstanceRelease(scene.instance);
  return 0;
}
