// Memory for objects that come and go by the thousand; malloc's own cache holds only seven blocks.
//
// A thread that makes objects keeps up to a batch of the blocks that it frees, for each size, and
// hands them out again with no lock. Whole batches go to a depot that all threads share. The depot
// is spare memory of every device, and takes nothing unless one of them is due to sweep it.

#pragma once

#include <cstddef>

#include "base/spares.h"

namespace skua {

// As operator new, and as the operator delete that takes a size. Any thread may give a block back.
void* takeBlock(size_t size);
void giveBlock(void* block, size_t size) noexcept;

// One device's part in the depot.
class BlockDepot final : private SparePool, public ListNode<BlockDepot> {
 public:
  explicit BlockDepot(Spares& spares);
  ~BlockDepot();

  static uint64_t bytes();

  using SparePool::isDue;
  // Something of the device's is going to give its block back.
  using SparePool::requestSweep;

 private:
  bool sweep() noexcept override;
};

}  // namespace skua
