// Why this is safe: a reader publishes its epoch and then reads `present_`; a snatcher clears
// `present_` and then reads the epochs. All four steps are sequentially consistent, so either the
// reader finds nothing, or the snatcher finds the reader, with an epoch no later than its ticket.
// The same holds for `everUsed` and `next`, through which the snatcher finds the reader's record.
//
// A guard ends with a release, and the next guard in that record begins with a read-modify-write.
// So whoever finds the record vacant, or with a later epoch, also sees all that the guard did. That
// is why a resource's stamps can be relaxed.

#include "sync/snatch.h"

#include <algorithm>

#include "base/math.h"
#include "base/thread.h"

namespace skua {

SnatchLock::Reader& SnatchLock::enter() {
  const Ticket epoch = epoch_.load();
  const uint64_t home = currentThreadId();
  for (ReaderBlock* block = &first_;; block = block->next.load()) {
    for (uint32_t step = 0; step < ReaderBlock::kSize; ++step) {
      const uint32_t index = (home + step) % ReaderBlock::kSize;
      if (!(block->everUsed.load() & (1U << index))) [[unlikely]] {
        block->everUsed.fetch_or(1U << index);
      }
      Ticket vacant = 0;
      if (block->readers[index].epoch.compare_exchange_strong(vacant, epoch)) [[likely]] {
        return block->readers[index];
      }
    }
    if (ReaderBlock* none = nullptr; !block->next.load()) {
      auto* added = new ReaderBlock;
      if (!block->next.compare_exchange_strong(none, added)) {
        delete added;
      }
    }
  }
}

SnatchLock::Ticket SnatchLock::firstBlockedTicket() const {
  Ticket oldest = epoch_.load();
  for (const ReaderBlock* block = &first_; block; block = block->next.load()) {
    for (const uint32_t index : SetBits(block->everUsed.load())) {
      if (const Ticket epoch = block->readers[index].epoch.load(); epoch != 0) {
        oldest = std::min(oldest, epoch);
      }
    }
  }
  return oldest;
}

}  // namespace skua
