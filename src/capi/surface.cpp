// The exported functions of surfaces.

#include "surface/surface.h"

#include "base/undo.h"
#include "capi/entry.h"

using namespace skua;
using namespace skua::capi;

SKUA_OBJECT_FUNCTIONS(Surface)

WGPUSurface wgpuInstanceCreateSurface(WGPUInstance instance, const WGPUSurfaceDescriptor* desc) {
  Result<Ref<Surface>> surface =
      logging(instance, __func__, [&](Instance& self) -> Result<Ref<Surface>> {
        return Surface::create(self, orDefaults(desc, {}));
      });
  return giveToProgram(std::move(*surface));
}

WGPUStatus wgpuSurfaceGetCapabilities(WGPUSurface surface, WGPUAdapter adapter,
                                      WGPUSurfaceCapabilities* capabilities) {
  return toStatus(logging(surface, __func__, [&](Surface& self) -> Result<> {
    REQUIRE(adapter && capabilities, "adapter or capabilities is null");
    TRY(validateChain(*capabilities));
    *capabilities = {};
    TRY_ASSIGN(const WindowCapabilities offered, self.capabilities(*fromApi(adapter)));
    WGPUSurfaceCapabilities copy = {.usages = offered.usages,
                                    .formatCount = offered.formats.size(),
                                    .presentModeCount = offered.presentModes.size(),
                                    .alphaModeCount = offered.alphaModes.size()};
    Undo undo([&] { wgpuSurfaceCapabilitiesFreeMembers(copy); });
    copy.formats = copyOut(offered.formats);
    copy.presentModes = copyOut(offered.presentModes);
    copy.alphaModes = copyOut(offered.alphaModes);
    undo.dismiss();
    *capabilities = copy;
    return {};
  }));
}

WGPUBool wgpuSurfaceSkuaHasColorMode(WGPUSurface surface, WGPUAdapter adapter,
                                     const WGPUSkuaSurfaceColorMode* mode) {
  bool hasMode = false;
  const Result<> asked = logging(surface, __func__, [&](Surface& self) -> Result<> {
    REQUIRE(adapter && mode, "adapter or mode is null");
    TRY(validateChain(*mode));
    TRY_ASSIGN(const WindowCapabilities offered, self.capabilities(*fromApi(adapter)));
    hasMode = offered.routeFor(fromApi(adapter)->physical(), *mode).has_value();
    return {};
  });
  return asked && hasMode;
}

void wgpuSurfaceCapabilitiesFreeMembers(WGPUSurfaceCapabilities capabilities) {
  delete[] capabilities.formats;
  delete[] capabilities.presentModes;
  delete[] capabilities.alphaModes;
}

void wgpuSurfaceConfigure(WGPUSurface surface, const WGPUSurfaceConfiguration* config) {
  query(surface, __func__, [&](Surface& self) { self.configure(orDefaults(config, {})); });
}

void wgpuSurfaceUnconfigure(WGPUSurface surface) {
  query(surface, __func__, [](Surface& self) { self.unconfigure(); });
}

void wgpuSurfaceGetCurrentTexture(WGPUSurface surface, WGPUSurfaceTexture* surfaceTexture) {
  Result<Swapchain::Frame> frame =
      logging(surface, __func__, [&](Surface& self) -> Result<Swapchain::Frame> {
        REQUIRE(surfaceTexture, "surfaceTexture is null");
        TRY(validateChain(*surfaceTexture));
        return self.getCurrentTexture();
      });
  if (surfaceTexture) {
    surfaceTexture->texture = giveToProgram(std::move(frame->texture));
    surfaceTexture->status = frame ? frame->status : WGPUSurfaceGetCurrentTextureStatus_Error;
  }
}

WGPUStatus wgpuSurfacePresent(WGPUSurface surface) {
  const bool presented = query(surface, __func__, [](Surface& self) { return self.present(); });
  return presented ? WGPUStatus_Success : WGPUStatus_Error;
}
