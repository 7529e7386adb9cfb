#include "common/chain.h"

#include <algorithm>

namespace skua::compat {
namespace {

bool has(std::initializer_list<uint32_t> types, uint32_t type) {
  return std::find(types.begin(), types.end(), type) != types.end();
}

}  // namespace

Chain::Chain(const WGPUChainedStruct* given, std::initializer_list<uint32_t> foreign)
    : given_(given) {
  for (size_t i = 0; given && i < kLongest; ++i, given = given->next) {
    if (!has(foreign, given->sType) || findLink(given->sType) != given || i + 1 == kLongest) {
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

// The second struct of a type stays in the chain, for the core to refuse.
OutputChain::OutputChain(WGPUChainedStruct*& head, std::initializer_list<uint32_t> foreign) {
  WGPUChainedStruct** from = &head;
  for (size_t i = 0; *from && i < kLongest; ++i) {
    WGPUChainedStruct* link = *from;
    if (has(foreign, link->sType) && !findLink(link->sType)) {
      taken_[size_++] = {from, link};
      *from = link->next;
    } else {
      from = &link->next;
    }
  }
}

OutputChain::~OutputChain() {
  while (size_-- > 0) {
    *taken_[size_].from = taken_[size_].link;
  }
}

WGPUChainedStruct* OutputChain::findLink(uint32_t type) const {
  for (const Taken& taken : std::span(taken_.data(), size_)) {
    if (taken.link->sType == type) {
      return taken.link;
    }
  }
  return nullptr;
}

}  // namespace skua::compat
