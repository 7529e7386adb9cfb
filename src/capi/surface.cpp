// The exported functions of surfaces. No surface can be made, so each reports an error.

#include "capi/entry.h"

using namespace skua;

namespace {

WGPUStatus refuse(const char* call) {
  log(LogLevel::Error, "{}: this version of Skua renders off screen only, and has no surfaces",
      call);
  return WGPUStatus_Error;
}

}  // namespace

WGPUSurface wgpuInstanceCreateSurface(WGPUInstance, const WGPUSurfaceDescriptor*) {
  refuse(__func__);
  return nullptr;
}

void wgpuSurfaceAddRef(WGPUSurface) { refuse(__func__); }
void wgpuSurfaceRelease(WGPUSurface) { refuse(__func__); }
void wgpuSurfaceSetLabel(WGPUSurface, WGPUStringView) { refuse(__func__); }
void wgpuSurfaceConfigure(WGPUSurface, const WGPUSurfaceConfiguration*) { refuse(__func__); }
void wgpuSurfaceUnconfigure(WGPUSurface) { refuse(__func__); }
WGPUStatus wgpuSurfacePresent(WGPUSurface) { return refuse(__func__); }
void wgpuSurfaceCapabilitiesFreeMembers(WGPUSurfaceCapabilities) {}

WGPUStatus wgpuSurfaceGetCapabilities(WGPUSurface, WGPUAdapter, WGPUSurfaceCapabilities*) {
  return refuse(__func__);
}

void wgpuSurfaceGetCurrentTexture(WGPUSurface, WGPUSurfaceTexture* surfaceTexture) {
  refuse(__func__);
  if (surfaceTexture) {
    surfaceTexture->texture = nullptr;
    surfaceTexture->status = WGPUSurfaceGetCurrentTextureStatus_Error;
  }
}
