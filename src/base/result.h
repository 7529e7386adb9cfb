// Errors as values. A function that can fail returns Result<T>; success costs a null pointer,
// and a message is built only on the failing path.

#pragma once

#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/compiler.h"
#include "base/format.h"

namespace skua {

enum class ErrorKind : uint8_t { Validation, OutOfMemory, Internal, DeviceLost };

// What went wrong, or nothing when default-constructed.
class [[nodiscard]] Error {
 public:
  Error() = default;
  Error(ErrorKind kind, std::string message);
  Error(Error&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  Error& operator=(Error&& other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~Error() {
    if (data_) [[unlikely]] {
      discard(data_);
    }
  }

  // The error that stands for std::bad_alloc. Making it allocates nothing.
  static Error outOfHostMemory() noexcept;

  explicit operator bool() const { return data_ != nullptr; }
  ErrorKind kind() const;
  std::string_view message() const;

  // Stands for running out of memory, if there is none for a copy.
  Error copy() const noexcept;

  // The same message, as another kind of error.
  Error as(ErrorKind kind) && noexcept;

  // Puts "context: " before the message, if there is memory for that.
  Error within(std::string_view context) && noexcept;

  // Adds what `makeNotes()` returns below the message, indented, if there is memory for that. It
  // may be several lines, or none.
  template <typename MakeNotes>
  Error withNotes(MakeNotes makeNotes) && noexcept {
    try {
      return noted(makeNotes());
    } catch (const std::bad_alloc&) {
      return std::move(*this);
    }
  }

 private:
  struct Data;
  static void discard(Data* data) noexcept;
  Error noted(std::string_view notes) const;

  Data* data_ = nullptr;
};

// A value or an error. T needs a default constructor.
template <typename T = void>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const Error& error() const { return error_; }
  Error takeError() { return std::move(error_); }
  T& operator*() { return value_; }
  T* operator->() { return &value_; }

 private:
  T value_{};
  Error error_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const Error& error() const { return error_; }
  Error takeError() { return std::move(error_); }

 private:
  Error error_;
};

namespace detail {

// A reference to a number would force it out of its register on the path that succeeds, too.
template <typename T>
using Passed = std::conditional_t<std::is_scalar_v<T>, T, const T&>;

template <typename... Args>
SKUA_COLD SKUA_NOINLINE Error formatError(ErrorKind kind, FormatString<Args...> pattern,
                                          Passed<Args>... args) {
  return {kind, skua::format(pattern, args...)};
}

}  // namespace detail

template <typename... Args>
SKUA_INLINE Error makeError(ErrorKind kind, FormatString<Args...> pattern, const Args&... args) {
  return detail::formatError<Args...>(kind, pattern, args...);
}

// Calls a function that returns a Result, and turns std::bad_alloc into its error.
template <typename Function>
auto catchingOutOfMemory(Function&& function) noexcept -> decltype(function()) {
  try {
    return function();
  } catch (const std::bad_alloc&) {
    return Error::outOfHostMemory();
  } catch (const std::length_error&) {
    return Error::outOfHostMemory();
  }
}

}  // namespace skua

// One validation rule: unless the condition holds, returns an error with the formatted message.
#define REQUIRE(condition, ...)                                             \
  do {                                                                      \
    if (!(condition)) [[unlikely]] {                                        \
      return ::skua::makeError(::skua::ErrorKind::Validation, __VA_ARGS__); \
    }                                                                       \
  } while (false)

// Returns the error of a Result, if it has one.
#define TRY(...)                                           \
  do {                                                     \
    if (auto tried = (__VA_ARGS__); !tried) [[unlikely]] { \
      return tried.takeError();                            \
    }                                                      \
  } while (false)

// TRY, saying where the error arose: TRY_WITHIN(validate(entry), "entries[{}]", i).
#define TRY_WITHIN(expression, ...)                                 \
  do {                                                              \
    if (auto tried = (expression); !tried) [[unlikely]] {           \
      return tried.takeError().within(::skua::format(__VA_ARGS__)); \
    }                                                               \
  } while (false)

// TRY, keeping the value: TRY_ASSIGN(auto range, allocate(size)).
#define TRY_ASSIGN(target, ...) SKUA_TRY_ASSIGN(SKUA_JOIN(tried, __LINE__), target, __VA_ARGS__)
#define SKUA_TRY_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);               \
  if (!result) [[unlikely]] {                \
    return result.takeError();               \
  }                                          \
  target = std::move(*result)
#define SKUA_JOIN(a, b) SKUA_JOIN_TOKENS(a, b)
#define SKUA_JOIN_TOKENS(a, b) a##b
