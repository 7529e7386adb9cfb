// A program for Dawn that is only built. It includes GLFW's own declarations of the functions that
// webgpu_glfw.h calls, which must not clash with that header's.

#include <webgpu/webgpu.h>
#include <webgpu/webgpu_cpp_print.h>
#include <webgpu/webgpu_glfw.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

extern "C" struct _XDisplay* glfwGetX11Display();  // As in <GLFW/glfw3native.h>.

static_assert(wgpu::MapMode::Read | wgpu::MapMode::None, "As in Dawn, this is a truth value.");

int main() {
  glfwInit();
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  GLFWwindow* window = glfwCreateWindow(64, 64, "", nullptr, nullptr);
  wgpu::DawnTogglesDescriptor toggles;  // The headers are the drop-in's.
  const wgpu::InstanceDescriptor descriptor = {.nextInChain = &toggles};
  const wgpu::Instance instance = wgpu::CreateInstance(&descriptor);
  return wgpu::glfw::CreateSurfaceForWindow(instance, window) && glfwGetX11Display() ? 0 : 1;
}
