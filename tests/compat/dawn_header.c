/* What a C program may do with Dawn's additions. This is only compiled. */

#ifdef STANDARD_HEADER_FIRST
#include <dawn/webgpu_standard.h>
#endif
#include <dawn/dawn_proc.h>

_Static_assert(WGPUFeatureName_TransientAttachments == 0x50006, "");
_Static_assert(WGPUTextureFormat_External == 0x50007, "a second name has the value of the first");

const WGPUDawnTogglesDescriptor kToggles = WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT;

void reset(WGPUDawnCacheDeviceDescriptor* cache) {
  *cache = WGPU_DAWN_CACHE_DEVICE_DESCRIPTOR_INIT;
}

#ifndef STANDARD_HEADER_FIRST
/* A value that is not in its enum would be a warning here. */
int isPlane(WGPUTextureAspect aspect) {
  switch (aspect) {
    case WGPUTextureAspect_Plane0Only: return 1;
    default: return 0;
  }
}
#endif
