// A window on the display that the environment names.

#pragma once

#include <webgpu/webgpu.h>

#include <cstdint>
#include <memory>
#include <utility>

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

// These throw if there is no display. Windows has the last, and other systems have the rest.
std::unique_ptr<NativeWindow> openXlibWindow();
std::unique_ptr<NativeWindow> openXcbWindow();
std::unique_ptr<NativeWindow> openWaylandWindow();
std::unique_ptr<NativeWindow> openWin32Window();

using Opener = std::pair<const char*, std::unique_ptr<NativeWindow> (*)()>;

// The first is for the tests that do not depend on the window system.
#ifdef _WIN32
inline constexpr Opener kUsualOpener = {"Win32", openWin32Window};
inline constexpr Opener kOpeners[] = {kUsualOpener};
#else
inline constexpr Opener kUsualOpener = {"Xcb", openXcbWindow};
inline constexpr Opener kOpeners[] = {
    {"Xlib", openXlibWindow}, kUsualOpener, {"Wayland", openWaylandWindow}};
#endif

}  // namespace skua::test
