// Memory for objects that come and go by the thousand. Each thread keeps the blocks that it frees,
// up to a limit, and hands them out again with no lock. malloc's own cache holds only seven.

#pragma once

#include <cstddef>

namespace skua {

// As operator new, and as the operator delete that takes a size. Any thread may give a block back.
void* takeBlock(size_t size);
void giveBlock(void* block, size_t size) noexcept;

}  // namespace skua
