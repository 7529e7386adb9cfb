/* The few functions of GLFW that webgpu_glfw.h calls. With HAS_X11 or HAS_WAYLAND they are those of
 * a GLFW 3.3, and with HAS_BOTH those of a later one, which chooses its window system when it runs.
 */

#include "imitation_glfw.h"

char imitationDisplay;
static WGPUSType chosen;

int glfwGetWindowAttrib(struct GLFWwindow* window, int attribute) {
  return attribute == 0x00022001 ? window->clientApi : -1;
}

int imitationChoose(WGPUSType source) {
  chosen = source;
#if defined(HAS_X11)
  return source == WGPUSType_SurfaceSourceXlibWindow;
#elif defined(HAS_WAYLAND)
  return source == WGPUSType_SurfaceSourceWaylandSurface;
#elif defined(HAS_WIN32)
  return source == WGPUSType_SurfaceSourceWindowsHWND || source == 0;
#else
  return source != WGPUSType_SurfaceSourceWindowsHWND;
#endif
}

#ifdef HAS_BOTH
int glfwGetPlatform(void) {
  if (chosen == WGPUSType_SurfaceSourceWaylandSurface) return 0x00060003;
  return chosen == WGPUSType_SurfaceSourceXlibWindow ? 0x00060004 : 0x00060005;
}
#endif

#if defined(HAS_X11) || defined(HAS_BOTH)
void* glfwGetX11Display(void) { return &imitationDisplay; }
unsigned long glfwGetX11Window(struct GLFWwindow* window) { return window->handle; }
#endif

#if defined(HAS_WAYLAND) || defined(HAS_BOTH)
void* glfwGetWaylandDisplay(void) { return &imitationDisplay; }
void* glfwGetWaylandWindow(struct GLFWwindow* window) { return &window->handle; }
#endif

#ifdef HAS_WIN32
void* glfwGetWin32Window(struct GLFWwindow* window) { return chosen ? &window->handle : NULL; }
#endif
