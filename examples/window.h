/* A window with a WebGPU surface that follows its size. It uses no extension of Skua's. */

#pragma once

#include "setup.h"

/* Each of these opens and closes a NativeWindow, makes a surface for it, gives and sets its size,
 * and handles its events, after a short wait for one if it is asked to wait. */
#ifdef _WIN32
#include "native/win32.h"
#else
#include "native/glfw.h"
#endif

typedef struct Window {
  NativeWindow native;
  WGPUSurface surface;
  WGPUSurfaceConfiguration config;
  WGPUTextureView frame;
} Window;

/* Opens a window, and makes a device that can draw to it: `config.device`, in `config.format`. */
static inline Window openWindow(WGPUInstance instance, const char* title, int width, int height) {
  Window window = {openNativeWindow(title, width, height), NULL, WGPU_SURFACE_CONFIGURATION_INIT,
                   NULL};
  require(window.native != NULL, "cannot open a window");
  window.surface = createSurface(instance, window.native);

  WGPURequestAdapterOptions options = WGPU_REQUEST_ADAPTER_OPTIONS_INIT;
  options.compatibleSurface = window.surface;
  WGPUAdapter adapter = requestAdapter(instance, &options);
  WGPUSurfaceCapabilities capabilities = WGPU_SURFACE_CAPABILITIES_INIT;
  require(wgpuSurfaceGetCapabilities(window.surface, adapter, &capabilities) == WGPUStatus_Success,
          "the surface has no capabilities");
  window.config.format = capabilities.formats[0];
  window.config.device = requestDevice(instance, adapter);
  wgpuSurfaceCapabilitiesFreeMembers(capabilities);
  wgpuAdapterRelease(adapter);
  return window;
}

/* Handles events, and gives the view to draw the next frame to; NULL once the window is closed. */
static inline WGPUTextureView beginFrame(Window* window) {
  int isOutdated = 0;
  for (handleEvents(0); !shouldClose(window->native); handleEvents(1)) {
    int width = 0;
    int height = 0;
    getPixelSize(window->native, &width, &height);
    if (width == 0 || height == 0) continue; /* It is minimised. */
    if (isOutdated || window->config.width != (uint32_t)width ||
        window->config.height != (uint32_t)height) {
      window->config.width = (uint32_t)width;
      window->config.height = (uint32_t)height;
      wgpuSurfaceConfigure(window->surface, &window->config);
    }

    WGPUSurfaceTexture current = WGPU_SURFACE_TEXTURE_INIT;
    wgpuSurfaceGetCurrentTexture(window->surface, &current);
    if (current.texture) {
      window->frame = wgpuTextureCreateView(current.texture, NULL);
      wgpuTextureRelease(current.texture);
      return window->frame;
    }
    isOutdated = current.status == WGPUSurfaceGetCurrentTextureStatus_Outdated;
    require(isOutdated || current.status == WGPUSurfaceGetCurrentTextureStatus_Timeout,
            "the surface is lost");
  }
  return NULL;
}

static inline void endFrame(Window* window) {
  require(wgpuSurfacePresent(window->surface) == WGPUStatus_Success, "cannot present");
  wgpuTextureViewRelease(window->frame);
}

static inline void closeWindow(Window* window) {
  wgpuSurfaceRelease(window->surface); /* Before the window that it draws to. */
  wgpuDeviceRelease(window->config.device);
  closeNativeWindow(window->native);
}
