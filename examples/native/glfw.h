/* A window from GLFW, on X11 or Wayland. window.h says what the functions do. */

#pragma once

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "../setup.h"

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

typedef GLFWwindow* NativeWindow;

static inline NativeWindow openNativeWindow(const char* title, int width, int height) {
  require(glfwInit(), "there is no display to open a window on");
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  return glfwCreateWindow(width, height, title, NULL, NULL);
}

static inline WGPUSurface createSurface(WGPUInstance instance, NativeWindow window) {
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

static inline void handleEvents(int waits) {
  if (waits) {
    glfwWaitEventsTimeout(0.01);
  } else {
    glfwPollEvents();
  }
}

static inline void getPixelSize(NativeWindow window, int* width, int* height) {
  glfwGetFramebufferSize(window, width, height);
}

static inline void setSize(NativeWindow window, int width, int height) {
  glfwSetWindowSize(window, width, height);
}

static inline void askToClose(NativeWindow window) { glfwSetWindowShouldClose(window, GLFW_TRUE); }
static inline int shouldClose(NativeWindow window) { return glfwWindowShouldClose(window); }
static inline double seconds(void) { return glfwGetTime(); }

static inline void closeNativeWindow(NativeWindow window) {
  glfwDestroyWindow(window);
  glfwTerminate();
}
