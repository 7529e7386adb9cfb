/* What the test of webgpu_glfw.h can ask of the imitation of GLFW. */

#pragma once

#include <webgpu/webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

struct GLFWwindow {
  int clientApi;
  uint32_t handle;
};

extern char imitationDisplay;

/* Puts the imitation on the window system that `source` is for, or on none if it is 0. Returns 0 if
 * this kind of library cannot do that. */
int imitationChoose(WGPUSType source);

#ifdef __cplusplus
}
#endif
