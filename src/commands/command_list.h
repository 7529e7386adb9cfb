// A list of commands: plain structs, one after another in one block of memory that is reused.
//
// Each struct starts with its Op and declares its Properties. One that has a method array() is
// followed in the list by that array. The structs are in commands.h.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "base/check.h"
#include "base/compiler.h"

namespace skua {

enum class Op : uint8_t;

namespace command {

enum class Role : uint8_t {
  BeginsScope,   // It begins a usage scope, and has that scope's ScopeEntry as its member `entry`.
  BindOrDraw,    // It may be in a bundle, and the translator's inner loop handles it.
  DynamicState,  // It sets state of a render pass that bundles run under.
  Other,
};

// Whether translating a command may allocate memory, the host's or the GPU's, and so may fail. Only
// commands that cannot fail are left for a submit to translate. The Translator checks the claim.
enum class Memory : uint8_t { None, Needed };

struct Properties {
  constexpr Properties(Role role, Memory memory) : role(role), memory(memory) {}

  Role role;
  Memory memory;
};

}  // namespace command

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
    if constexpr (Command::kProperties.memory == command::Memory::Needed) {
      needsMemory_ = true;
    }
    return {static_cast<size_t>(place - data_.get())};
  }

  // Appends the array() of the last command.
  template <typename Item>
  void appendArray(std::span<const Item> items) {
    if (!items.empty()) {
      std::memcpy(extend(items.size_bytes()), items.data(), items.size_bytes());
    }
  }

  // Puts the commands of `others` in place of those from `offset` on. If it runs out of memory,
  // nothing changes.
  void replaceEnd(size_t offset, const CommandList& others) {
    if (offset + others.size() > static_cast<size_t>(limit_ - data_.get())) {
      grow(others.size());
    }
    end_ = data_.get() + offset;
    appendArray(std::span<const std::byte>(others.data_.get(), others.size()));
    needsMemory_ |= others.needsMemory_;
  }

  template <typename Command>
  Command& at(Position<Command> position) {
    return *reinterpret_cast<Command*>(data_.get() + position.offset);
  }

  // For the array() of a command that is in a list.
  template <typename Item, typename Command>
  static std::span<const Item> arrayAfter(const Command& command, size_t count) {
    const std::byte* end = reinterpret_cast<const std::byte*>(&command) + padded(sizeof command);
    return {reinterpret_cast<const Item*>(end), count};
  }

  // Whether any of the commands declares Memory::Needed.
  bool needsMemory() const { return needsMemory_; }
  size_t size() const { return end_ - data_.get(); }
  void clear() {
    end_ = data_.get();
    needsMemory_ = false;
  }
  void shrink_to_fit() { grow(0); }  // With the usual room to spare.

  class Reader {
   public:
    Reader() = default;  // At the end of no list.
    explicit Reader(const CommandList& list, size_t offset = 0)
        : next_(list.data_.get() + offset), end_(list.end_) {}

    bool operator==(const Reader&) const = default;
    bool atEnd() const { return next_ == end_; }
    size_t bytesLeft() const { return end_ - next_; }
    const void* address() const { return next_; }
    Op peek() const { return *reinterpret_cast<const Op*>(next_); }

    // Moves past the next command and its array.
    template <typename Command>
    const Command& read() {
      const auto& command = *reinterpret_cast<const Command*>(next_);
      next_ += padded(sizeof command);
      if constexpr (requires { command.array(); }) {
        next_ += padded(command.array().size_bytes());
      }
      SKUA_CHECK(next_ <= end_);
      return command;
    }

   private:
    const std::byte* next_ = nullptr;
    const std::byte* end_ = nullptr;
  };

 private:
  static constexpr size_t padded(size_t size) { return (size + 7) & ~size_t{7}; }

  std::byte* extend(size_t size) {
    if (padded(size) > static_cast<size_t>(limit_ - end_)) [[unlikely]] {
      grow(size);
    }
    return std::exchange(end_, end_ + padded(size));
  }

  SKUA_COLD SKUA_NOINLINE void grow(size_t more) {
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
  bool needsMemory_ = false;
};

}  // namespace skua
