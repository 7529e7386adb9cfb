// webgpu_glfw.h describes a window on whichever window systems the GLFW library has.

#include <gtest/gtest.h>
#include <webgpu/webgpu_glfw.h>

#include "imitation_glfw.h"

namespace {

using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

template <typename Source>
const Source& as(const wgpu::ChainedStruct& chain) {
  return reinterpret_cast<const Source&>(chain);
}

void expectToDescribe(const wgpu::ChainedStruct& source, GLFWwindow& window) {
  if (source.sType == wgpu::SType::SurfaceSourceXlibWindow) {
    EXPECT_EQ(as<WGPUSurfaceSourceXlibWindow>(source).display, &imitationDisplay);
    EXPECT_EQ(as<WGPUSurfaceSourceXlibWindow>(source).window, window.handle);
  } else if (source.sType == wgpu::SType::SurfaceSourceWaylandSurface) {
    EXPECT_EQ(as<WGPUSurfaceSourceWaylandSurface>(source).display, &imitationDisplay);
    EXPECT_EQ(as<WGPUSurfaceSourceWaylandSurface>(source).surface, &window.handle);
  } else {
    EXPECT_EQ(as<WGPUSurfaceSourceWindowsHWND>(source).hwnd, &window.handle);
  }
}

void expectRefusal(GLFWwindow* window, const char* reason) {
  CaptureStderr();
  EXPECT_FALSE(wgpu::glfw::CreateSurfaceForWindow(wgpu::Instance(), window));
  EXPECT_NE(GetCapturedStderr().find(reason), std::string::npos) << reason;
  EXPECT_FALSE(wgpu::glfw::SetupWindowAndGetSurfaceDescriptor(window));
}

TEST(Glfw, TheSourceIsForTheWindowSystemInUse) {
  GLFWwindow window = {.handle = 77};
  int systems = 0;
  for (const WGPUSType type :
       {WGPUSType_SurfaceSourceXlibWindow, WGPUSType_SurfaceSourceWindowsHWND,
        WGPUSType_SurfaceSourceWaylandSurface}) {
    if (!imitationChoose(type)) continue;
    ++systems;
    const auto source = wgpu::glfw::SetupWindowAndGetSurfaceDescriptor(&window);
    ASSERT_TRUE(source);
    ASSERT_EQ(static_cast<WGPUSType>(source->sType), type);
    EXPECT_EQ(source->nextInChain, nullptr);
    expectToDescribe(*source, window);
  }
  EXPECT_GT(systems, 0);
}

TEST(Glfw, AnUnsuitableWindowGivesNoSurfaceAndTheReason) {
  expectRefusal(nullptr, "it is null");
  GLFWwindow withContext = {.clientApi = 0x00030001};  // GLFW_OPENGL_API
  expectRefusal(&withContext, "GLFW_NO_API");
  GLFWwindow plain = {};
  if (imitationChoose(WGPUSType{})) expectRefusal(&plain, "it is not a window of");
}

}  // namespace
