/* Spins a triangle in a window that can be resized. With --test it resizes itself, and stops. */

#include "window.h"

#include <string.h>

static const char* const kShader =
    "struct View { angle: f32, aspect: f32 }\n"
    "var<immediate> view: View;\n"
    "struct Corner { @builtin(position) position: vec4f, @location(0) color: vec3f }\n"
    "@vertex fn place(@builtin(vertex_index) i: u32) -> Corner {\n"
    "  let angle = view.angle + radians(120) * f32(i);\n"
    "  var color = vec3f(0.1);\n"
    "  color[i] = 1;\n"
    "  return Corner(vec4f(0.8 * sin(angle) / view.aspect, 0.8 * cos(angle), 0, 1), color);\n"
    "}\n"
    "@fragment fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1); }\n";

static WGPURenderPipeline createPipeline(WGPUDevice device, WGPUTextureFormat format) {
  WGPUShaderModule shader = createShader(device, kShader);
  const WGPUColorTargetState target = {.format = format, .writeMask = WGPUColorWriteMask_All};
  const WGPUFragmentState fragment = {
      .module = shader, .entryPoint = text("paint"), .targetCount = 1, .targets = &target};
  WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  descriptor.vertex.module = shader;
  descriptor.fragment = &fragment;
  WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(device, &descriptor);
  wgpuShaderModuleRelease(shader);
  return pipeline;
}

static void draw(const Window* window, WGPUQueue queue, WGPURenderPipeline pipeline) {
  WGPURenderPassColorAttachment attachment = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
  attachment.view = window->frame;
  attachment.loadOp = WGPULoadOp_Clear;
  attachment.storeOp = WGPUStoreOp_Store;
  attachment.clearValue.a = 1;
  const float view[] = {(float)seconds(),
                        (float)window->config.width / (float)window->config.height};

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(window->config.device, NULL);
  WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
      encoder,
      &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetImmediates(pass, 0, view, sizeof view);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);
  submit(queue, encoder);
}

int main(int argc, char** argv) {
  const int isTest = argc == 2 && strcmp(argv[1], "--test") == 0;
  require(argc == 1 || isTest, "the only option is --test");

  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  Window window = openWindow(instance, "Skua", 640, 480);
  WGPUQueue queue = wgpuDeviceGetQueue(window.config.device);
  WGPURenderPipeline pipeline = createPipeline(window.config.device, window.config.format);

  for (int frame = 0; beginFrame(&window); ++frame) {
    draw(&window, queue, pipeline);
    endFrame(&window);
    if (isTest && frame == 10) setSize(window.native, 400, 300);
    if (isTest && frame == 60) askToClose(window.native);
  }
  require(!isTest || window.config.width == 400, "the surface did not follow the window's size");

  wgpuRenderPipelineRelease(pipeline);
  wgpuQueueRelease(queue);
  closeWindow(&window);
  wgpuInstanceRelease(instance);
  return 0;
}
