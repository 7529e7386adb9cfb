#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUAdapter adapter = requestAdapter(instance, NULL);
#include "sample"
  require((list.configCount != 0) ==
              (wgpuAdapterHasFeature(adapter, WGPUFeatureName_SkuaSubgroupMatrix) != 0),
          "the list and the feature disagree");
  require(!half || half->sizeK != 0, "the chosen product has no size");
  wgpuAdapterRelease(adapter);
}
