// A list of commands: plain structs, one after another in one block of memory that is reused.
// Each struct starts with its Op, and may be followed by an array.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace skua {

enum class Op : uint8_t;

class CommandList {
 public:
  // Where a command is. Unlike a pointer, it stays good while the list grows.
  template <typename Command>
  struct Position {
    size_t offset = 0;
  };

  template <typename Command>
  Position<Command> append(const Command& command) {
    static_assert(std::is_trivially_copyable_v<Command> && offsetof(Command, op) == 0);
    const size_t offset = size_;
    new (extend(sizeof(Command))) Command(command);
    return {offset};
  }

  // The command before it must say how many items there are.
  template <typename Item>
  void appendArray(std::span<const Item> items) {
    if (!items.empty()) {
      std::memcpy(extend(items.size_bytes()), items.data(), items.size_bytes());
    }
  }

  template <typename Command>
  Command& at(Position<Command> position) {
    return *reinterpret_cast<Command*>(data_.get() + position.offset);
  }

  size_t capacity() const { return capacity_; }
  void clear() { size_ = 0; }

  class Reader {
   public:
    explicit Reader(const CommandList& list)
        : next_(list.data_.get()), end_(list.data_.get() + list.size_) {}

    bool atEnd() const { return next_ == end_; }
    Op peek() const { return *reinterpret_cast<const Op*>(next_); }

    template <typename Command>
    const Command& read() {
      return readArray<Command>(1)[0];
    }

    template <typename Item>
    std::span<const Item> readArray(size_t count) {
      const auto* items = reinterpret_cast<const Item*>(next_);
      next_ += padded(count * sizeof(Item));
      return {items, count};
    }

   private:
    const std::byte* next_;
    const std::byte* end_;
  };

 private:
  static constexpr size_t padded(size_t size) { return (size + 7) & ~size_t{7}; }

  std::byte* extend(size_t size) {
    const size_t end = size_ + padded(size);
    if (end > capacity_) [[unlikely]] {
      grow(end);
    }
    std::byte* place = data_.get() + size_;
    size_ = end;
    return place;
  }

  [[gnu::noinline]] void grow(size_t needed) {
    const size_t capacity = 2 * needed + 1024;
    std::unique_ptr<std::byte[]> data(new std::byte[capacity]);
    if (size_ != 0) {
      std::memcpy(data.get(), data_.get(), size_);
    }
    data_ = std::move(data);
    capacity_ = capacity;
  }

  std::unique_ptr<std::byte[]> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace skua
