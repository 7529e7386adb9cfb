// Why this is safe: a reader publishes its slot and then reads `present_`; a snatcher clears
// `present_` and then reads the slots. All four steps are sequentially consistent, so either the
// reader finds nothing, or the snatcher finds the reader, with an epoch no later than its ticket.

#include "sync/snatch.h"

#include <algorithm>

#include "base/math.h"
#include "base/thread.h"

namespace skua {

SnatchLock::Slot& SnatchLock::enter() {
  const Ticket epoch = epoch_.load();
  const uint64_t home = currentThreadId();
  for (SlotBlock* block = &first_;; block = block->next.load()) {
    for (uint32_t step = 0; step < SlotBlock::kSize; ++step) {
      const uint32_t index = (home + step) % SlotBlock::kSize;
      if (!(block->everUsed.load() & (1U << index))) [[unlikely]] {
        block->everUsed.fetch_or(1U << index);
      }
      Ticket vacant = 0;
      if (block->slots[index].epoch.compare_exchange_strong(vacant, epoch)) [[likely]] {
        return block->slots[index];
      }
    }
    if (SlotBlock* none = nullptr; !block->next.load()) {
      auto* added = new SlotBlock;
      if (!block->next.compare_exchange_strong(none, added)) {
        delete added;
      }
    }
  }
}

SnatchLock::Ticket SnatchLock::firstBlockedTicket() const {
  Ticket oldest = epoch_.load();
  for (const SlotBlock* block = &first_; block; block = block->next.load()) {
    for (const uint32_t index : SetBits(block->everUsed.load())) {
      if (const Ticket epoch = block->slots[index].epoch.load(); epoch != 0) {
        oldest = std::min(oldest, epoch);
      }
    }
  }
  return oldest;
}

}  // namespace skua
