#include "common/chain.h"

#include <algorithm>

namespace skua::compat {
namespace {

// Of the structs that the core takes in the descriptors that layers rewrite. Of any other it reads
// only the type, to reject it.
size_t sizeOf(uint32_t type) {
  switch (type) {
    case WGPUSType_CompatibilityModeLimits: return sizeof(WGPUCompatibilityModeLimits);
    case WGPUSType_RequestAdapterWebXROptions: return sizeof(WGPURequestAdapterWebXROptions);
    case WGPUSType_ShaderSourceSPIRV: return sizeof(WGPUShaderSourceSPIRV);
    case WGPUSType_ShaderSourceWGSL: return sizeof(WGPUShaderSourceWGSL);
    case WGPUSType_SurfaceColorManagement: return sizeof(WGPUSurfaceColorManagement);
    case WGPUSType_SkuaLenienceOptions: return sizeof(WGPUSkuaLenienceOptions);
    case WGPUSType_SkuaPipelineCacheOptions: return sizeof(WGPUSkuaPipelineCacheOptions);
    case WGPUSType_SkuaPolygonState: return sizeof(WGPUSkuaPolygonState);
    case WGPUSType_SkuaQuerySetStatistics: return sizeof(WGPUSkuaQuerySetStatistics);
    case WGPUSType_SkuaSamplerBorder: return sizeof(WGPUSkuaSamplerBorder);
    case WGPUSType_SkuaShaderCheckOptions: return sizeof(WGPUSkuaShaderCheckOptions);
    default: return sizeof(WGPUChainedStruct);
  }
}

}  // namespace

Chain::Chain(const WGPUChainedStruct* given, std::initializer_list<uint32_t> foreign)
    : given_(given) {
  for (size_t i = 0; given && i < kLongest; ++i, given = given->next) {
    const bool isForeign = std::find(foreign.begin(), foreign.end(), given->sType) != foreign.end();
    if (!isForeign || findLink(given->sType) != given || i + 1 == kLongest) {
      add(*given, sizeOf(given->sType));
    }
  }
}

const WGPUChainedStruct* Chain::findLink(uint32_t type) const {
  const WGPUChainedStruct* link = given_;
  for (size_t i = 0; link && i < kLongest; ++i, link = link->next) {
    if (link->sType == type) {
      return link;
    }
  }
  return nullptr;
}

void Chain::add(const WGPUChainedStruct& link, size_t size) {
  std::memcpy(&links_[size_], &link, size);
  links_[size_].header.next = nullptr;
  if (size_ != 0) {
    links_[size_ - 1].header.next = &links_[size_].header;
  }
  ++size_;
}

}  // namespace skua::compat
