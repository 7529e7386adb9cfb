#include <X11/Xlib-xcb.h>
#include <X11/Xutil.h>

#include <stdexcept>
#include <utility>

#include "native_window.h"

namespace skua::test {
namespace {

// Mesa remembers a connection by its address, and would take a new one there for the old.
Display* sharedDisplay() {
  static Display* const display = XOpenDisplay(nullptr);
  return display;
}

class X11Window final : public NativeWindow {
 public:
  explicit X11Window(bool asXcb) : display_(sharedDisplay()), asXcb_(asXcb) {
    if (!display_) throw std::runtime_error("there is no X display");
    window_ =
        XCreateSimpleWindow(display_, DefaultRootWindow(display_), 0, 0, 1, 1, 0, 0, 0x808080);
    XMapWindow(display_, window_);
    XSync(display_, False);
    xlib_.display = display_;
    xlib_.window = window_;
    xcb_.connection = XGetXCBConnection(display_);
    xcb_.window = static_cast<uint32_t>(window_);
  }

  ~X11Window() override { close(); }

  void close() override {
    if (window_) XDestroyWindow(display_, std::exchange(window_, 0));
    XSync(display_, False);
  }

  WGPUChainedStruct* source() override { return asXcb_ ? &xcb_.chain : &xlib_.chain; }

  void resize(uint32_t width, uint32_t height) override {
    XResizeWindow(display_, window_, width, height);
    XSync(display_, False);
    x_ = static_cast<int>(width / 2);
    y_ = static_cast<int>(height / 2);
  }

  uint32_t pixelAt(int right, int down) override {
    XImage* image = XGetImage(display_, window_, x_ + right, y_ + down, 1, 1, AllPlanes, ZPixmap);
    const auto pixel = static_cast<uint32_t>(XGetPixel(image, 0, 0));
    XDestroyImage(image);
    return pixel & 0xFFFFFF;
  }

 private:
  Display* display_;
  bool asXcb_;
  Window window_ = 0;
  int x_ = 0;
  int y_ = 0;
  WGPUSurfaceSourceXlibWindow xlib_ = WGPU_SURFACE_SOURCE_XLIB_WINDOW_INIT;
  WGPUSurfaceSourceXCBWindow xcb_ = WGPU_SURFACE_SOURCE_XCB_WINDOW_INIT;
};

}  // namespace

std::unique_ptr<NativeWindow> openXlibWindow() { return std::make_unique<X11Window>(false); }
std::unique_ptr<NativeWindow> openXcbWindow() { return std::make_unique<X11Window>(true); }

}  // namespace skua::test
