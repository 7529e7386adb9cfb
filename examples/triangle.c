/* Draws a triangle off screen and saves it as triangle.ppm. */

#include "setup.h"

enum { kSize = 256, kRowBytes = kSize * 4 }; /* A copy's rows must be a multiple of 256 bytes. */

static const WGPUTextureFormat kFormat = WGPUTextureFormat_RGBA8Unorm;

static const char* const kShader =
    "struct Corner { @builtin(position) position: vec4f, @location(0) color: vec3f }\n"
    "@vertex fn place(@builtin(vertex_index) i: u32) -> Corner {\n"
    "  let positions = array(vec2f(0, 0.8), vec2f(-0.8, -0.8), vec2f(0.8, -0.8));\n"
    "  let colors = array(vec3f(1, 0, 0), vec3f(0, 1, 0), vec3f(0, 0, 1));\n"
    "  return Corner(vec4f(positions[i], 0, 1), colors[i]);\n"
    "}\n"
    "@fragment fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1); }\n";

static WGPURenderPipeline createPipeline(WGPUDevice device) {
  WGPUShaderModule shader = createShader(device, kShader);
  const WGPUColorTargetState target = {.format = kFormat, .writeMask = WGPUColorWriteMask_All};
  const WGPUFragmentState fragment = {
      .module = shader, .entryPoint = text("paint"), .targetCount = 1, .targets = &target};
  WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  descriptor.vertex.module = shader;
  descriptor.fragment = &fragment;
  WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(device, &descriptor);
  wgpuShaderModuleRelease(shader);
  return pipeline;
}

static void draw(WGPUCommandEncoder encoder, WGPURenderPipeline pipeline, WGPUTexture texture) {
  WGPURenderPassColorAttachment attachment = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
  attachment.view = wgpuTextureCreateView(texture, NULL);
  attachment.loadOp = WGPULoadOp_Clear;
  attachment.storeOp = WGPUStoreOp_Store;
  WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
      encoder,
      &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);
  wgpuTextureViewRelease(attachment.view);
}

static void save(const uint8_t* pixels) {
  FILE* file = fopen("triangle.ppm", "wb");
  require(file != NULL, "cannot create triangle.ppm");
  fprintf(file, "P6 %d %d 255\n", kSize, kSize);
  for (int i = 0; i < kSize * kRowBytes; i += 4) fwrite(&pixels[i], 3, 1, file);
  require(fclose(file) == 0, "cannot write triangle.ppm");
  puts("Wrote triangle.ppm");
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  WGPURenderPipeline pipeline = createPipeline(device);

  WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
  descriptor.size = (WGPUExtent3D){kSize, kSize, 1};
  descriptor.format = kFormat;
  descriptor.usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc;
  WGPUTexture texture = wgpuDeviceCreateTexture(device, &descriptor);
  WGPUBuffer copy = createBuffer(device, "pixels", (uint64_t)kSize * kRowBytes,
                                 WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  draw(encoder, pipeline, texture);
  const WGPUTexelCopyTextureInfo from = {.texture = texture};
  const WGPUTexelCopyBufferInfo to = {.layout = {0, kRowBytes, kSize}, .buffer = copy};
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &descriptor.size);
  submit(queue, encoder);

  const uint8_t* pixels = mapForReading(instance, copy);
  require(pixels[0] == 0 && pixels[32 * kRowBytes + kRowBytes / 2] > 200,
          "the corner should be black and the triangle's tip red");
  save(pixels);
  wgpuBufferUnmap(copy);

  wgpuBufferRelease(copy);
  wgpuTextureRelease(texture);
  wgpuRenderPipelineRelease(pipeline);
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
