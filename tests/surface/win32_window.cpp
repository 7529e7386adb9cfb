#include <windows.h>

#include <stdexcept>
#include <utility>

#include "native_window.h"

namespace skua::test {
namespace {

class Win32Window final : public NativeWindow {
 public:
  Win32Window()
      : window_(CreateWindowExW(WS_EX_TOPMOST, L"STATIC", L"", WS_POPUP | WS_VISIBLE, 0, 0, 1, 1,
                                nullptr, nullptr, nullptr, nullptr)) {
    if (!window_) throw std::runtime_error("cannot open a window");
    source_.hwnd = window_;  // Many programs leave out the HINSTANCE, as this does.
    handleMessages();
  }

  ~Win32Window() override { close(); }

  void close() override {
    if (window_) DestroyWindow(std::exchange(window_, nullptr));
    handleMessages();
  }

  WGPUChainedStruct* source() override { return &source_.chain; }

  void resize(uint32_t width, uint32_t height) override {
    SetWindowPos(window_, nullptr, 0, 0, static_cast<int>(width), static_cast<int>(height),
                 SWP_NOZORDER | SWP_NOREDRAW);
    handleMessages();
    x_ = static_cast<int>(width / 2);
    y_ = static_cast<int>(height / 2);
  }

  uint32_t pixelAt(int right, int down) override {
    const HDC screen = GetDC(nullptr);
    const COLORREF color = GetPixel(screen, x_ + right, y_ + down);
    ReleaseDC(nullptr, screen);
    return GetRValue(color) << 16 | GetGValue(color) << 8 | GetBValue(color);
  }

 private:
  static void handleMessages() {
    for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);) DispatchMessageW(&message);
  }

  HWND window_;
  int x_ = 0;
  int y_ = 0;
  WGPUSurfaceSourceWindowsHWND source_ = WGPU_SURFACE_SOURCE_WINDOWS_HWND_INIT;
};

}  // namespace

std::unique_ptr<NativeWindow> openWin32Window() { return std::make_unique<Win32Window>(); }

}  // namespace skua::test
