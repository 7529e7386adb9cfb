// The memory of several contiguous lists at once.

#pragma once

#include <cstddef>
#include <span>

namespace skua {

// What their elements take, without the room that they have for more.
template <typename... Lists>
size_t bytesOfLists(const Lists&... lists) {
  return (std::span(lists).size_bytes() + ...);
}

template <typename... Lists>
void shrinkLists(Lists&... lists) {
  (lists.shrink_to_fit(), ...);
}

}  // namespace skua
