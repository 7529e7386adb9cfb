#include "common/chain.h"

#include <algorithm>

namespace skua::compat {

Chain::Chain(const WGPUChainedStruct* given, std::initializer_list<uint32_t> foreign)
    : given_(given) {
  for (size_t i = 0; given && i < kLongest; ++i, given = given->next) {
    const bool isForeign = std::find(foreign.begin(), foreign.end(), given->sType) != foreign.end();
    if (!isForeign || findLink(given->sType) != given || i + 1 == kLongest) {
      add(*given, sizeOfExtension(given->sType));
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
  links_[size_].chain.next = nullptr;
  if (size_ != 0) {
    links_[size_ - 1].chain.next = &links_[size_].chain;
  }
  ++size_;
}

}  // namespace skua::compat
