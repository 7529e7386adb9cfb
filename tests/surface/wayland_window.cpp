#include <stb_image.h>
#include <sys/socket.h>
#include <wayland-client.h>
#include <xdg-shell.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "native_window.h"

namespace skua::test {
namespace {

// It is full screen, so that Weston shows it in the middle.
class WaylandWindow final : public NativeWindow {
 public:
  WaylandWindow() : display_(wl_display_connect(nullptr)) {
    if (!display_) throw std::runtime_error("there is no Wayland display");
    static const wl_registry_listener kOnGlobal = {bindGlobal,
                                                   [](void*, wl_registry*, uint32_t) {}};
    registry_ = wl_display_get_registry(display_);
    wl_registry_add_listener(registry_, &kOnGlobal, this);
    wl_display_roundtrip(display_);

    static const xdg_surface_listener kOnConfigure = {
        [](void* self, xdg_surface* role, uint32_t serial) {
          xdg_surface_ack_configure(role, serial);
          static_cast<WaylandWindow*>(self)->isConfigured_ = true;
        }};
    surface_ = wl_compositor_create_surface(compositor_);
    role_ = xdg_wm_base_get_xdg_surface(shell_, surface_);
    xdg_surface_add_listener(role_, &kOnConfigure, this);
    toplevel_ = xdg_surface_get_toplevel(role_);
    xdg_toplevel_set_fullscreen(toplevel_, nullptr);
    wl_surface_commit(surface_);
    while (!isConfigured_ && wl_display_dispatch(display_) >= 0) {
    }
    source_.display = display_;
    source_.surface = surface_;
  }

  ~WaylandWindow() override {
    xdg_toplevel_destroy(toplevel_);
    xdg_surface_destroy(role_);
    wl_surface_destroy(surface_);
    xdg_wm_base_destroy(shell_);
    wl_compositor_destroy(compositor_);
    wl_registry_destroy(registry_);
    wl_display_disconnect(display_);
  }

  WGPUChainedStruct* source() override { return &source_.chain; }

  // A Wayland window has the size of whatever is presented to it.
  void resize(uint32_t, uint32_t) override {}

  // A Wayland window goes only when its program says so, or with the connection.
  void close() override { shutdown(wl_display_get_fd(display_), SHUT_RDWR); }

  uint32_t pixelAt(int right, int down) override {
    wl_display_roundtrip(display_);
    FILE* png =
        popen("cd \"$XDG_RUNTIME_DIR\" && weston-screenshooter && cat ./*.png && rm ./*.png", "r");
    std::string bytes;
    for (int byte = 0; (byte = fgetc(png)) != EOF;) bytes += static_cast<char>(byte);
    pclose(png);

    int width = 0;
    int height = 0;
    stbi_uc* pixels =
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                              static_cast<int>(bytes.size()), &width, &height, nullptr, 3);
    if (!pixels) throw std::runtime_error("Weston gave no screenshot");
    const stbi_uc* rgb = pixels + ptrdiff_t{3} * ((height / 2 + down) * width + width / 2 + right);
    const uint32_t pixel = rgb[0] << 16 | rgb[1] << 8 | rgb[2];
    stbi_image_free(pixels);
    return pixel;
  }

 private:
  static void bindGlobal(void* data, wl_registry* registry, uint32_t name, const char* interface,
                         uint32_t) {
    auto& self = *static_cast<WaylandWindow*>(data);
    if (interface == std::string(wl_compositor_interface.name)) {
      self.compositor_ = static_cast<wl_compositor*>(
          wl_registry_bind(registry, name, &wl_compositor_interface, 4));
    } else if (interface == std::string(xdg_wm_base_interface.name)) {
      self.shell_ =
          static_cast<xdg_wm_base*>(wl_registry_bind(registry, name, &xdg_wm_base_interface, 1));
    }
  }

  wl_display* display_;
  wl_registry* registry_ = nullptr;
  wl_compositor* compositor_ = nullptr;
  xdg_wm_base* shell_ = nullptr;
  wl_surface* surface_ = nullptr;
  xdg_surface* role_ = nullptr;
  xdg_toplevel* toplevel_ = nullptr;
  bool isConfigured_ = false;
  WGPUSurfaceSourceWaylandSurface source_ = WGPU_SURFACE_SOURCE_WAYLAND_SURFACE_INIT;
};

}  // namespace

std::unique_ptr<NativeWindow> openWaylandWindow() { return std::make_unique<WaylandWindow>(); }

}  // namespace skua::test
