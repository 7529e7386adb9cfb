// A bump allocator for plain data that is freed all at once.
// Addresses are stable for the arena's life, and no destructor is ever run.

#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "base/compiler.h"

namespace skua {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    while (blocks_) ::operator delete(std::exchange(blocks_, blocks_->previous));
  }

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    return new (allocate<T>(1)) T{std::forward<Args>(args)...};
  }

  // `count` value-initialised elements.
  template <typename T>
  std::span<T> array(size_t count) {
    T* elements = allocate<T>(count);
    std::uninitialized_value_construct_n(elements, count);
    return {elements, count};
  }

  template <typename T>
  std::span<T> copy(const T* first, size_t count) {
    T* elements = allocate<T>(count);
    std::uninitialized_copy_n(first, count, elements);
    return {elements, count};
  }

  // Uninitialised room for `count` elements.
  template <typename T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    const size_t size = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (size > static_cast<size_t>(end_ - next_)) grow(size);
    return reinterpret_cast<T*>(std::exchange(next_, next_ + size));
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kFirstBlockSize = size_t{8} << 10;
  // Below the size at which malloc maps fresh pages, so that blocks are recycled warm.
  static constexpr size_t kLargestBlockSize = size_t{64} << 10;

  struct alignas(kAlignment) Block {
    Block* previous;
  };

  SKUA_NOINLINE void grow(size_t atLeast) {
    const size_t size = std::max(atLeast, blockSize_);
    blocks_ = new (::operator new(sizeof(Block) + size)) Block{blocks_};
    next_ = reinterpret_cast<std::byte*>(blocks_ + 1);
    end_ = next_ + size;
    blockSize_ = std::min(blockSize_ * 2, kLargestBlockSize);
  }

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  Block* blocks_ = nullptr;
  size_t blockSize_ = kFirstBlockSize;
};

}  // namespace skua
