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
#include <utility>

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
    std::byte* place = extend(sizeof(Command));
    new (place) Command(command);
    return {static_cast<size_t>(place - data_.get())};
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

  size_t size() const { return end_ - data_.get(); }
  size_t capacity() const { return limit_ - data_.get(); }
  void clear() { end_ = data_.get(); }
  void shrink_to_fit() { grow(0); }  // With the usual room to spare.

  class Reader {
   public:
    explicit Reader(const CommandList& list) : next_(list.data_.get()), end_(list.end_) {}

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
    if (padded(size) > static_cast<size_t>(limit_ - end_)) [[unlikely]] {
      grow(size);
    }
    return std::exchange(end_, end_ + padded(size));
  }

  [[gnu::cold, gnu::noinline]] void grow(size_t more) {
    const size_t size = this->size();
    const size_t capacity = 2 * (size + padded(more)) + 1024;
    std::unique_ptr<std::byte[]> data(new std::byte[capacity]);
    if (size != 0) {
      std::memcpy(data.get(), data_.get(), size);
    }
    data_ = std::move(data);
    end_ = data_.get() + size;
    limit_ = data_.get() + capacity;
  }

  std::unique_ptr<std::byte[]> data_;
  std::byte* end_ = nullptr;
  std::byte* limit_ = nullptr;
};

}  // namespace skua
