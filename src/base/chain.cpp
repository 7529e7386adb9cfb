#include "base/chain.h"

#include <algorithm>

#include "base/enums.h"

namespace skua {

Result<> validateLinks(const WGPUChainedStruct* chain, std::span<const WGPUSType> allowed) {
  uint32_t seen = 0;  // A bit for each of `allowed`.
  static_assert(kMostExtensions <= 32);
  for (; chain; chain = chain->next) {
    const auto type = std::find(allowed.begin(), allowed.end(), chain->sType);
    REQUIRE(type != allowed.end(), "the chained struct with sType {:#x} ({}) does not belong here",
            static_cast<uint32_t>(chain->sType), chain->sType);
    const uint32_t bit = 1U << (type - allowed.begin());
    REQUIRE(!(seen & bit), "the chain has more than one {}", chain->sType);
    seen |= bit;
  }
  return {};
}

}  // namespace skua
