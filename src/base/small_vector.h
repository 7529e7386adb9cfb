// A vector of plain values that keeps its first N inside itself.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>

#include "base/compiler.h"

namespace skua {

template <typename T, uint32_t N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T> && N > 0);

 public:
  SmallVector() {}  // NOLINT(modernize-use-equals-default): "= default" would zero the storage
  SmallVector(std::initializer_list<T> values) { append(values.begin(), values.size()); }
  SmallVector(const SmallVector& other) { append(other.data_, other.size_); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other.data_, other.size_);
    }
    return *this;
  }
  ~SmallVector() { freeHeap(); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }

  T& push_back(T value) {
    reserve(size_t{size_} + 1);
    return *new (data_ + size_++) T(value);
  }

  void append(const T* values, size_t count) {
    if (count != 0) {
      reserve(size_ + count);
      std::memcpy(static_cast<void*>(data_ + size_), values, count * kItemSize);
      size_ += static_cast<uint32_t>(count);
    }
  }

  void resize(size_t size, T value = T{}) {
    reserve(size);
    for (size_t i = size_; i < size; ++i) {
      new (data_ + i) T(value);
    }
    size_ = static_cast<uint32_t>(size);
  }

  // Removes one value by moving the last into its place.
  void eraseUnordered(size_t index) { data_[index] = data_[--size_]; }

  void reserve(size_t capacity) {
    if (capacity > capacity_) [[unlikely]] {
      grow(capacity);
    }
  }

  void shrink_to_fit() {
    if (capacity_ > N) {
      reallocate(size_ > N ? size_ : N + 1);
    }
  }

 private:
  static constexpr size_t kItemSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  SKUA_NOINLINE void grow(size_t needed) {
    if (needed > UINT32_MAX / 2) {
      throw std::bad_alloc();
    }
    reallocate(needed > 2 * size_t{capacity_} ? needed : 2 * size_t{capacity_});
  }

  void reallocate(size_t capacity) {
    void* heap = ::operator new(capacity* kItemSize);
    std::memcpy(heap, data_, size_ * kItemSize);
    freeHeap();
    data_ = static_cast<T*>(heap);
    capacity_ = static_cast<uint32_t>(capacity);
  }

  void freeHeap() {
    if (capacity_ > N) {
      ::operator delete(data_);
    }
  }

  T* data_ = reinterpret_cast<T*>(inline_);
  uint32_t size_ = 0;
  uint32_t capacity_ = N;
  alignas(T) std::byte inline_[N * kItemSize];
};

}  // namespace skua
