// Asks the processor to fetch memory that will be needed soon.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace skua {

// Fetches the cache lines of `address` and of the `lineCount - 1` that follow. A prefetch reads
// nothing that a program can see and never faults, so the address may be stale, or none at all.
[[gnu::always_inline]] inline void prefetch(const void* address, size_t lineCount = 1) {
  constexpr size_t kLineSize = 64;
  for (size_t i = 0; i < lineCount; ++i) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + i * kLineSize));
  }
}

// Calls `visit` for each item. Some turns earlier it prefetches `lineCount` lines from the address
// that `addressOf` gives for the item.
template <typename Item, typename AddressOf, typename Visit>
void forEachPrefetched(std::span<Item> items, size_t lineCount, AddressOf addressOf, Visit visit) {
  constexpr size_t kDistance = 24;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i + kDistance < items.size()) {
      prefetch(addressOf(items[i + kDistance]), lineCount);
    }
    visit(items[i]);
  }
}

}  // namespace skua
