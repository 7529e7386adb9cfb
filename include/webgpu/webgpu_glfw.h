/* Makes a surface for a window of GLFW 3.3 or later, on X11, Wayland, Windows and macOS. The names
 * and signatures are those of Dawn's header of this name.
 *
 * All the code is here, so it uses whichever GLFW the program links. It includes neither GLFW's
 * headers nor the window system's, and may come before or after them. Names that begin with
 * skuaGlfw, SkuaGlfw or SKUA_GLFW are private.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef SKUA_WEBGPU_GLFW_H_
#define SKUA_WEBGPU_GLFW_H_

#include <stdio.h>
#include <webgpu/webgpu.h>

#ifdef __cplusplus
#include <webgpu/webgpu_cpp.h>

#include <memory>

#define SKUA_GLFW_INLINE inline
extern "C" {
#else
#define SKUA_GLFW_INLINE static inline
#endif

struct GLFWwindow;

/* Returns a new surface for a window that was made with the hint GLFW_CLIENT_API set to
 * GLFW_NO_API. For any other window it prints the reason to stderr, and returns NULL. Call it on
 * the main thread, and release the surface before the window is destroyed. */
SKUA_GLFW_INLINE WGPUSurface wgpuGlfwCreateSurfaceForWindow(WGPUInstance instance,
                                                            struct GLFWwindow* window);

/* ---- The implementation -------------------------------------------------------------------- */

typedef union SkuaGlfwSource {
  WGPUChainedStruct chain;
  WGPUSurfaceSourceMetalLayer metal;
  WGPUSurfaceSourceWaylandSurface wayland;
  WGPUSurfaceSourceWindowsHWND win32;
  WGPUSurfaceSourceXlibWindow xlib;
} SkuaGlfwSource;

/* Each system has a skuaGlfwFindSource(), which fills `source` but for `chain.next`. It returns 0
 * if the window is on no window system that it knows. */

#if defined(_WIN32)

#ifdef GLFW_DLL
#define SKUA_GLFW_IMPORT __declspec(dllimport)
#else
#define SKUA_GLFW_IMPORT
#endif

struct HWND__;
SKUA_GLFW_IMPORT int glfwGetWindowAttrib(struct GLFWwindow* window, int attribute);
SKUA_GLFW_IMPORT struct HWND__* glfwGetWin32Window(struct GLFWwindow* window);

SKUA_GLFW_INLINE int skuaGlfwFindSource(struct GLFWwindow* window, SkuaGlfwSource* source) {
  source->win32.chain.sType = WGPUSType_SurfaceSourceWindowsHWND;
  source->win32.hinstance = NULL; /* Skua takes this for the program's own. */
  source->win32.hwnd = glfwGetWin32Window(window);
  return source->win32.hwnd != NULL;
}

#elif defined(__APPLE__)

int glfwGetWindowAttrib(struct GLFWwindow* window, int attribute);

/* Objective-C's run-time library, so that the program may be plain C. The private names keep these
 * from clashing with the declarations in the system's headers. */
void* skuaGlfwCocoaWindow(struct GLFWwindow* window) __asm__("_glfwGetCocoaWindow");
void* skuaGlfwClass(const char* name) __asm__("_objc_getClass");
void* skuaGlfwSelector(const char* name) __asm__("_sel_registerName");
void skuaGlfwSend(void) __asm__("_objc_msgSend");

/* A message is sent by calling objc_msgSend as if it had the method's type. */
#define SKUA_GLFW_SEND(Result, ...) ((Result(*)(void*, void*, __VA_ARGS__))skuaGlfwSend)

SKUA_GLFW_INLINE void* skuaGlfwGet(void* object, const char* name) {
  return ((void* (*)(void*, void*))skuaGlfwSend)(object, skuaGlfwSelector(name));
}

SKUA_GLFW_INLINE int skuaGlfwFindSource(struct GLFWwindow* window, SkuaGlfwSource* source) {
  void* cocoa = skuaGlfwCocoaWindow(window);
  void* view = skuaGlfwGet(cocoa, "contentView");
  if (!view) return 0;
  void* layer = skuaGlfwGet(skuaGlfwClass("CAMetalLayer"), "new");
  if (!layer) return 0;
  const double scale =
      ((double (*)(void*, void*))skuaGlfwSend)(cocoa, skuaGlfwSelector("backingScaleFactor"));
  SKUA_GLFW_SEND(void, double)(layer, skuaGlfwSelector("setContentsScale:"), scale);
  SKUA_GLFW_SEND(void, void*)(view, skuaGlfwSelector("setLayer:"), layer);
  SKUA_GLFW_SEND(void, signed char)(view, skuaGlfwSelector("setWantsLayer:"), 1);
  skuaGlfwGet(layer, "release"); /* The view holds it now. */
  source->metal.chain.sType = WGPUSType_SurfaceSourceMetalLayer;
  source->metal.layer = layer;
  return 1;
}

#else

int glfwGetWindowAttrib(struct GLFWwindow* window, int attribute);

/* GLFW 3.3 has the functions of either X11 or Wayland. Later versions may have both, and say which
 * is in use. The references are weak, so a function that the library lacks is NULL. The private
 * names keep these from clashing with the declarations in <GLFW/glfw3native.h>. */
#define SKUA_GLFW_WEAK(name) __asm__(#name) __attribute__((weak))
int skuaGlfwPlatform(void) SKUA_GLFW_WEAK(glfwGetPlatform);
void* skuaGlfwWaylandDisplay(void) SKUA_GLFW_WEAK(glfwGetWaylandDisplay);
void* skuaGlfwWaylandWindow(struct GLFWwindow* window) SKUA_GLFW_WEAK(glfwGetWaylandWindow);
void* skuaGlfwX11Display(void) SKUA_GLFW_WEAK(glfwGetX11Display);
unsigned long skuaGlfwX11Window(struct GLFWwindow* window) SKUA_GLFW_WEAK(glfwGetX11Window);

SKUA_GLFW_INLINE int skuaGlfwFindSource(struct GLFWwindow* window, SkuaGlfwSource* source) {
  const int wayland = 0x00060003; /* GLFW_PLATFORM_WAYLAND */
  const int x11 = 0x00060004;     /* GLFW_PLATFORM_X11 */
  const int platform = skuaGlfwPlatform ? skuaGlfwPlatform() : skuaGlfwX11Window ? x11 : wayland;
  if (platform == x11 && skuaGlfwX11Window) {
    source->xlib.chain.sType = WGPUSType_SurfaceSourceXlibWindow;
    source->xlib.display = skuaGlfwX11Display();
    source->xlib.window = skuaGlfwX11Window(window);
    return 1;
  }
  if (platform == wayland && skuaGlfwWaylandWindow) {
    source->wayland.chain.sType = WGPUSType_SurfaceSourceWaylandSurface;
    source->wayland.display = skuaGlfwWaylandDisplay();
    source->wayland.surface = skuaGlfwWaylandWindow(window);
    return 1;
  }
  return 0;
}

#endif

/* Fills `source`, or prints why it cannot and returns 0. */
SKUA_GLFW_INLINE int skuaGlfwDescribe(struct GLFWwindow* window, SkuaGlfwSource* source) {
  const int clientApi = 0x00022001; /* GLFW_CLIENT_API, whose value GLFW_NO_API is 0 */
  const char* fault = NULL;
  if (!window) {
    fault = "it is null";
  } else if (glfwGetWindowAttrib(window, clientApi) != 0) {
    fault = "it has an OpenGL context; call glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API) first";
  } else if (!skuaGlfwFindSource(window, source)) {
    fault = "it is not a window of X11, Wayland, Windows or macOS";
  }
  if (fault) fprintf(stderr, "skua: cannot make a surface for the GLFW window: %s\n", fault);
  source->chain.next = NULL;
  return fault == NULL;
}

SKUA_GLFW_INLINE WGPUSurface wgpuGlfwCreateSurfaceForWindow(WGPUInstance instance,
                                                            struct GLFWwindow* window) {
  SkuaGlfwSource source;
  if (!skuaGlfwDescribe(window, &source)) return NULL;
  WGPUSurfaceDescriptor descriptor = WGPU_SURFACE_DESCRIPTOR_INIT;
  descriptor.nextInChain = &source.chain;
  return wgpuInstanceCreateSurface(instance, &descriptor);
}

#ifdef __cplusplus
}

namespace wgpu::glfw {

// The same as wgpuGlfwCreateSurfaceForWindow.
inline Surface CreateSurfaceForWindow(const Instance& instance, GLFWwindow* window) {
  return Surface::Acquire(wgpuGlfwCreateSurfaceForWindow(instance.Get(), window));
}

// Returns the struct that CreateSurfaceForWindow would chain to its SurfaceDescriptor, or null.
inline std::unique_ptr<ChainedStruct, void (*)(ChainedStruct*)> SetupWindowAndGetSurfaceDescriptor(
    GLFWwindow* window) {
  auto source = std::make_unique<SkuaGlfwSource>();
  if (!skuaGlfwDescribe(window, source.get())) source.reset();
  return {reinterpret_cast<ChainedStruct*>(source.release()),
          [](ChainedStruct* chain) { delete reinterpret_cast<SkuaGlfwSource*>(chain); }};
}

}  // namespace wgpu::glfw

#endif

#endif
