#include "base/api.h"

#include <algorithm>

std::string toText(const WGPUExtent3D& extent) {
  return skua::format("{}x{}x{}", extent.width, extent.height, extent.depthOrArrayLayers);
}

namespace skua {

Result<> validateLinks(const WGPUChainedStruct* chain, std::initializer_list<WGPUSType> allowed) {
  uint32_t seen = 0;
  for (; chain; chain = chain->next) {
    const WGPUSType* type = std::find(allowed.begin(), allowed.end(), chain->sType);
    REQUIRE(type != allowed.end(), "the chained struct with sType {:#x} ({}) does not belong here",
            static_cast<uint32_t>(chain->sType), chain->sType);
    const uint32_t bit = 1U << (type - allowed.begin());
    REQUIRE(!(seen & bit), "the chain has more than one {}", chain->sType);
    seen |= bit;
  }
  return {};
}

}  // namespace skua
