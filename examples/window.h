/* A GLFW window with a WebGPU surface that follows its size. Standard webgpu.h only. */

#pragma once

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "setup.h"

/* A GLFW library has the functions of X11, of Wayland or of both; a weak one that it lacks is NULL.
 * <GLFW/glfw3native.h> declares them too, but needs the headers of both window systems. */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) void* glfwGetWaylandDisplay(void);
__attribute__((weak)) void* glfwGetWaylandWindow(GLFWwindow* window);
__attribute__((weak)) void* glfwGetX11Display(void);
__attribute__((weak)) unsigned long glfwGetX11Window(GLFWwindow* window);
#ifdef __cplusplus
}
#endif

typedef struct Window {
  GLFWwindow* glfw;
  WGPUSurface surface;
  WGPUSurfaceConfiguration config;
  WGPUTextureView frame;
} Window;

static inline WGPUSurface createSurface(WGPUInstance instance, GLFWwindow* window) {
  WGPUSurfaceSourceWaylandSurface wayland = WGPU_SURFACE_SOURCE_WAYLAND_SURFACE_INIT;
  WGPUSurfaceSourceXlibWindow xlib = WGPU_SURFACE_SOURCE_XLIB_WINDOW_INIT;
  WGPUSurfaceDescriptor descriptor = WGPU_SURFACE_DESCRIPTOR_INIT;
  wayland.display = glfwGetWaylandDisplay ? glfwGetWaylandDisplay() : NULL;
  if (wayland.display) {
    wayland.surface = glfwGetWaylandWindow(window);
    descriptor.nextInChain = &wayland.chain;
  } else {
    xlib.display = glfwGetX11Display();
    xlib.window = glfwGetX11Window(window);
    descriptor.nextInChain = &xlib.chain;
  }
  return wgpuInstanceCreateSurface(instance, &descriptor);
}

/* Opens a window, and makes a device that can draw to it: `config.device`, in `config.format`. */
static inline Window openWindow(WGPUInstance instance, const char* title, int width, int height) {
  require(glfwInit(), "there is no display to open a window on");
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  Window window = {glfwCreateWindow(width, height, title, NULL, NULL), NULL,
                   WGPU_SURFACE_CONFIGURATION_INIT, NULL};
  require(window.glfw != NULL, "cannot open a window");
  window.surface = createSurface(instance, window.glfw);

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
  for (glfwPollEvents(); !glfwWindowShouldClose(window->glfw); glfwWaitEventsTimeout(0.01)) {
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window->glfw, &width, &height);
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
  glfwDestroyWindow(window->glfw);
  glfwTerminate();
}
