# shellcheck shell=bash
cat >frame.c <<'END'
#include "window.h"

static int drawn = 0;

static int windowIsOpen(void) { return drawn < 3; }

static void draw(WGPUDevice device, WGPUTexture texture) {
  WGPURenderPassColorAttachment attachment = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
  attachment.view = wgpuTextureCreateView(texture, NULL);
  attachment.loadOp = WGPULoadOp_Clear;
  attachment.storeOp = WGPUStoreOp_Store;
  const WGPURenderPassDescriptor pass = {.colorAttachmentCount = 1, .colorAttachments = &attachment};
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  wgpuRenderPassEncoderEnd(wgpuCommandEncoderBeginRenderPass(encoder, &pass));
  submit(wgpuDeviceGetQueue(device), encoder);
  ++drawn;
}

int main(void) {
  Window window = openWindow(createInstance(WGPUInstanceFeatureName_TimedWaitAny), "", 640, 480);
  WGPUSurface surface = window.surface;
  WGPUDevice device = window.config.device;
  const WGPUTextureFormat format = window.config.format;
#include "sample"
  require(drawn == 3, "the loop ended early");
  closeWindow(&window);
}
END
cc -std=gnu99 -Wall -Werror -Iexamples frame.c -lskua -lglfw -o program
scripts/with_display.sh x11 ./program
