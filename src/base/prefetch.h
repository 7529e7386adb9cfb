// Asks the processor to fetch memory that will be needed soon.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/compiler.h"

namespace skua {

// Fetches the cache lines of kSize bytes from `address` on. A prefetch reads nothing that a program
// can see and never faults, so the address may be stale, or none at all.
template <size_t kSize>
SKUA_INLINE void prefetch(const void* address) {
  constexpr size_t kLineSize = 64;
  const auto start = reinterpret_cast<uintptr_t>(address);
  for (size_t offset = 0; offset + 1 < kSize; offset += kLineSize) {
    prefetchLine(reinterpret_cast<const void*>(start + offset));
  }
  prefetchLine(reinterpret_cast<const void*>(start + kSize - 1));
}

// Calls `visit` for each item. Some turns earlier it prefetches kSize bytes from the address that
// `addressOf` gives for the item.
template <size_t kSize, typename Item, typename AddressOf, typename Visit>
void forEachPrefetched(std::span<Item> items, AddressOf addressOf, Visit visit) {
  constexpr size_t kDistance = 24;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i + kDistance < items.size()) {
      prefetch<kSize>(addressOf(items[i + kDistance]));
    }
    visit(items[i]);
  }
}

}  // namespace skua
