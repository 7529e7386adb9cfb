// What the generated webgpu_cpp.h is built from: the types that stand for C's strings, booleans and
// handles, and the means to hand a C++ callable to C. Include that file, not this one.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef WEBGPU_CPP_BASE_H_
#define WEBGPU_CPP_BASE_H_

#include <webgpu/webgpu.h>
#include <webgpu/webgpu_enum_class_bitmasks.h>

// Programs count on getting all of these from webgpu_cpp.h.
#include <array>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#if __cplusplus >= 202002L || (defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#include <span>
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define WGPU_DETAIL_IS_GCC
#endif

// Stands before an anonymous struct, which every compiler has and the language has not.
#ifdef __GNUC__
#define WGPU_DETAIL_ANONYMOUS __extension__
#else
#define WGPU_DETAIL_ANONYMOUS __pragma(warning(suppress : 4201))
#endif

namespace wgpu {

// A bool with the size of WGPUBool.
class Bool {
 public:
  constexpr Bool() = default;
  constexpr Bool(bool value) : value_(value) {}
  constexpr Bool(WGPUBool value) : value_(value) {}
  constexpr operator bool() const { return value_ != 0; }

 private:
  WGPUBool value_ = 0;
};

class OptionalBool {
 public:
  static const OptionalBool False;
  static const OptionalBool True;
  static const OptionalBool Undefined;

  constexpr OptionalBool() = default;
  constexpr OptionalBool(std::nullopt_t) {}
  constexpr OptionalBool(WGPUOptionalBool value) : value_(value) {}
  constexpr OptionalBool(bool value)
      : value_(value ? WGPUOptionalBool_True : WGPUOptionalBool_False) {}
  constexpr OptionalBool(std::optional<bool> value)
      : OptionalBool(value ? OptionalBool(*value) : OptionalBool()) {}

  constexpr operator WGPUOptionalBool() const { return value_; }
  constexpr operator std::optional<bool>() const {
    return value_ == WGPUOptionalBool_Undefined ? std::nullopt
                                                : std::optional(value_ == WGPUOptionalBool_True);
  }

 private:
  WGPUOptionalBool value_ = WGPUOptionalBool_Undefined;
};

inline constexpr OptionalBool OptionalBool::False{WGPUOptionalBool_False};
inline constexpr OptionalBool OptionalBool::True{WGPUOptionalBool_True};
inline constexpr OptionalBool OptionalBool::Undefined{WGPUOptionalBool_Undefined};

// Text that it does not own. By default it is absent, which is not the same as empty.
struct StringView {
  constexpr StringView() = default;
  constexpr StringView(std::nullptr_t) {}
  constexpr StringView(std::nullopt_t) {}
  constexpr StringView(const char* text) : data(text) {}
  constexpr StringView(const char* text, size_t size) : data(text), length(size) {}
  constexpr StringView(std::string_view text) : data(text.data()), length(text.size()) {}
  constexpr StringView(WGPUStringView text) : data(text.data), length(text.length) {}
  StringView(const std::string& text) : data(text.data()), length(text.size()) {}

  constexpr bool IsUndefined() const { return !data && length == WGPU_STRLEN; }

  constexpr operator WGPUStringView() const { return {data, length}; }
  constexpr operator std::string_view() const {
    if (!data) return {};
    return length == WGPU_STRLEN ? std::string_view(data) : std::string_view(data, length);
  }
  // To another library's view of text.
  template <typename View,
            typename = std::enable_if_t<std::is_constructible_v<View, const char*, size_t>>>
  explicit operator View() const {
    const std::string_view text = *this;
    return View(text.data(), text.size());
  }

  const char* data = nullptr;
  size_t length = WGPU_STRLEN;
};

// A handle that owns one reference, and has the layout of the C handle.
template <typename Derived, typename CType>
class ObjectBase {
 public:
  ObjectBase() = default;
  ObjectBase(std::nullptr_t) {}
  // Adds a reference. Acquire() takes over the caller's instead.
  ObjectBase(CType handle) : mHandle(handle) {
    if (mHandle) Derived::WGPUAddRef(mHandle);
  }
  ObjectBase(const ObjectBase& other) : ObjectBase(other.mHandle) {}
  ObjectBase(ObjectBase&& other) noexcept : mHandle(other.MoveToCHandle()) {}
  ObjectBase& operator=(const ObjectBase& other) { return *this = ObjectBase(other); }
  ObjectBase& operator=(ObjectBase&& other) noexcept {
    const CType old = std::exchange(mHandle, other.MoveToCHandle());
    if (old) Derived::WGPURelease(old);
    return *this;
  }
  ~ObjectBase() {
    if (mHandle) Derived::WGPURelease(mHandle);
  }

  static Derived Acquire(CType handle) {
    Derived object;
    object.mHandle = handle;
    return object;
  }

  CType Get() const { return mHandle; }
  // Hands the reference to the caller.
  CType MoveToCHandle() { return std::exchange(mHandle, nullptr); }

  explicit operator bool() const { return mHandle != nullptr; }
  bool operator==(std::nullptr_t) const { return mHandle == nullptr; }
  bool operator!=(std::nullptr_t) const { return mHandle != nullptr; }

 protected:
  CType mHandle = nullptr;  // A program's subclass knows it by this name.
};

namespace detail {

template <typename A, typename B>
inline constexpr size_t kLargerAlignment = alignof(A) < alignof(B) ? alignof(B) : alignof(A);

#ifdef __cpp_lib_span
template <typename T>
using Span = std::span<T>;
#else
template <typename T>
struct Span {
  T* data() const { return first; }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T* begin() const { return first; }
  T* end() const { return first + count; }

  T* first;
  size_t count;
};
#endif

// What names such as BufferMapCallback<T...> stand for. With no T it is a std::function. Otherwise
// it is the type of a plain function that takes a T last, unless that is void. A further
// std::true_type makes the function noexcept.
template <typename Signature, typename... T>
struct CallbackType {
  using Type = std::function<Signature>;
};
template <typename Result, typename... Args, typename T>
struct CallbackType<Result(Args...), T> {
  using Type = Result(Args..., T);
};
template <typename Result, typename... Args, typename T>
struct CallbackType<Result(Args...), T, std::true_type> {
  using Type = Result(Args..., T) noexcept;
};
template <typename Result, typename... Args>
struct CallbackType<Result(Args...), void> {
  using Type = Result(Args...);
};
template <typename Result, typename... Args>
struct CallbackType<Result(Args...), void, std::true_type> {
  using Type = Result(Args...) noexcept;
};
template <typename Result, typename... Args>
struct CallbackType<Result(Args...), std::true_type>
    : CallbackType<Result(Args...), void, std::true_type> {};

// A callable, in the two userdata pointers of a callback. A small one is copied into them, so only
// one that captures more than two pointers, or anything with a destructor, is allocated.
template <typename F>
struct Packed {
  static constexpr bool kIsInline = std::is_trivially_copyable_v<F> &&
                                    sizeof(F) <= 2 * sizeof(void*) && alignof(F) <= alignof(void*);

  explicit Packed(F function) {
    if constexpr (!kIsInline) {
      userdata[0] = new F(std::move(function));
    } else if constexpr (!std::is_empty_v<F>) {
      std::memcpy(userdata, &function, sizeof function);
    }
  }

  // One that was allocated is deleted, so it can be called only once.
  template <typename... Args>
  static auto Call(void* userdata1, void* userdata2, Args&&... args) {
    if constexpr (kIsInline) {
      void* const words[] = {userdata1, userdata2};
      alignas(void*) unsigned char bytes[sizeof words];
      std::memcpy(bytes, words, sizeof words);
      return Invoke(*std::launder(reinterpret_cast<F*>(bytes)), std::forward<Args>(args)...);
    } else {
      return Invoke(*std::unique_ptr<F>(static_cast<F*>(userdata1)), std::forward<Args>(args)...);
    }
  }

  void* userdata[2] = {};

 private:
  struct Terminated {
    operator const char*() const { return text.c_str(); }
    std::string text;
  };

  template <typename T>
  static decltype(auto) Terminate(T&& value) {
    if constexpr (std::is_same_v<T, StringView>) {
      return Terminated{std::string(std::string_view(value))};
    } else {
      return std::forward<T>(value);
    }
  }

  // A callable may take its message as a const char*.
  template <typename... Args>
  static auto Invoke(F& function, Args&&... args) {
    if constexpr (std::is_invocable_v<F&, Args...>) {
      return function(std::forward<Args>(args)...);
    } else {
      return function(Terminate(std::forward<Args>(args))...);
    }
  }
};

// Stands for the info struct of a callback that has none in C.
template <typename Callback>
struct BareCallbackInfo {
  Callback callback;
  void* userdata1;
  void* userdata2;
};

// A callable that gets `userdata` as its last argument.
template <typename F, typename T>
struct WithUserdata {
  template <typename... Args>
  auto operator()(Args&&... args) -> std::invoke_result_t<F&, Args..., T&> {
    return function(std::forward<Args>(args)..., userdata);
  }

  F function;
  T userdata;
};

template <typename F>
F Bind(F function) {
  return function;
}

template <typename F, typename T>
WithUserdata<F, T> Bind(F function, T userdata) {
  return {std::move(function), std::move(userdata)};
}

}  // namespace detail
}  // namespace wgpu

template <>
struct std::hash<wgpu::Bool> {
  size_t operator()(wgpu::Bool value) const { return std::hash<bool>()(value); }
};

template <>
struct std::hash<wgpu::OptionalBool> {
  size_t operator()(wgpu::OptionalBool value) const { return std::hash<WGPUOptionalBool>()(value); }
};

#endif  // WEBGPU_CPP_BASE_H_
