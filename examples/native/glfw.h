/* A window from GLFW, on X11, Wayland or macOS. window.h says what the functions do. */

#pragma once

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <webgpu/webgpu_glfw.h>

#include "../setup.h"

typedef GLFWwindow* NativeWindow;

static inline NativeWindow openNativeWindow(const char* title, int width, int height) {
  require(glfwInit(), "there is no display to open a window on");
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  return glfwCreateWindow(width, height, title, NULL, NULL);
}

static inline WGPUSurface createSurface(WGPUInstance instance, NativeWindow window) {
  return wgpuGlfwCreateSurfaceForWindow(instance, window);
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
