// Chains: the lists of extension structs that hang from a struct's nextInChain.
// The `extends=` of each struct in the API table says which chains it belongs in. This is the only
// place where the library casts a link to its struct, and it does so by the link's sType.

#pragma once

#include <span>
#include <type_traits>

#include "base/chain_table.h"
#include "base/result.h"

namespace skua {

// Fails if the chain has a struct that is not `allowed`, or has one twice.
Result<> validateLinks(const WGPUChainedStruct* chain, std::span<const WGPUSType> allowed);

// Fails if the chain of `base` has a struct that does not extend it, or has one twice.
template <typename Base>
Result<> validateChain(const Base& base) {
  return base.nextInChain ? validateLinks(base.nextInChain, kExtensionsOf<Base>) : Result<>();
}

template <typename Extension, typename Base>
constexpr bool isExtensionOf() {
  for (const WGPUSType type : kExtensionsOf<Base>) {
    if (type == kSTypeOf<Extension>) return true;
  }
  return false;
}

// The struct of that type in the chain of `base`, or null. It is const if `base` is. The chain must
// be known to end, as a validated one does.
template <typename Extension, typename Base>
auto* findInChain(Base& base) {
  static_assert(isExtensionOf<Extension, std::remove_const_t<Base>>(),
                "the API table does not say that this struct extends that one");
  WGPUChainedStruct* link = base.nextInChain;
  while (link && link->sType != kSTypeOf<Extension>) link = link->next;
  using Found = std::conditional_t<std::is_const_v<Base>, const Extension, Extension>;
  return reinterpret_cast<Found*>(link);
}

// The same, for a chain that may be faulty, or a circle.
template <typename Extension>
const Extension* findInUncheckedChain(const WGPUChainedStruct* link) {
  constexpr int kLongestSearch = 64;
  for (int i = 0; link && i < kLongestSearch; ++i, link = link->next) {
    if (link->sType == kSTypeOf<Extension>) return reinterpret_cast<const Extension*>(link);
  }
  return nullptr;
}

}  // namespace skua
