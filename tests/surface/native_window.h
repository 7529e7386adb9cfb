// A window on the display that the environment names.

#pragma once

#include <webgpu/webgpu.h>

#include <cstdint>
#include <memory>

namespace skua::test {

class NativeWindow {
 public:
  virtual ~NativeWindow() = default;

  virtual WGPUChainedStruct* source() = 0;
  virtual void resize(uint32_t width, uint32_t height) = 0;
  // Takes the window away, as its user or a dying compositor may at any moment.
  virtual void close() = 0;
  // What the display shows at this distance from the middle of the window, as 0xRRGGBB.
  virtual uint32_t pixelAt(int right, int down) = 0;
};

// These throw if there is no display.
std::unique_ptr<NativeWindow> openXlibWindow();
std::unique_ptr<NativeWindow> openXcbWindow();
std::unique_ptr<NativeWindow> openWaylandWindow();

}  // namespace skua::test
