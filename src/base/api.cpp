#include "base/api.h"

std::string toText(const WGPUExtent3D& extent) {
  return skua::format("{}x{}x{}", extent.width, extent.height, extent.depthOrArrayLayers);
}
