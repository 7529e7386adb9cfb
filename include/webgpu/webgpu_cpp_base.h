// What the generated webgpu_cpp.h is built from: the types that stand for C's strings, booleans and
// handles, and the means to hand a C++ callable to C. Include that file, not this one.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef WEBGPU_CPP_BASE_H_
#define WEBGPU_CPP_BASE_H_

#include <webgpu/webgpu.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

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
  ObjectBase(CType handle) : handle_(handle) {
    if (handle_) Derived::WGPUAddRef(handle_);
  }
  ObjectBase(const ObjectBase& other) : ObjectBase(other.handle_) {}
  ObjectBase(ObjectBase&& other) noexcept : handle_(other.MoveToCHandle()) {}
  ObjectBase& operator=(const ObjectBase& other) { return *this = ObjectBase(other); }
  ObjectBase& operator=(ObjectBase&& other) noexcept {
    const CType old = std::exchange(handle_, other.MoveToCHandle());
    if (old) Derived::WGPURelease(old);
    return *this;
  }
  ~ObjectBase() {
    if (handle_) Derived::WGPURelease(handle_);
  }

  static Derived Acquire(CType handle) {
    Derived object;
    object.handle_ = handle;
    return object;
  }

  CType Get() const { return handle_; }
  // Hands the reference to the caller.
  CType MoveToCHandle() { return std::exchange(handle_, nullptr); }

  explicit operator bool() const { return handle_ != nullptr; }
  bool operator==(std::nullptr_t) const { return handle_ == nullptr; }
  bool operator!=(std::nullptr_t) const { return handle_ != nullptr; }

 private:
  CType handle_ = nullptr;
};

namespace detail {

// The result of & on flags, which is both flags and a truth value.
template <typename Flags>
struct Masked {
  constexpr operator Flags() const { return flags; }
  constexpr operator bool() const { return flags != Flags{}; }
  friend constexpr bool operator==(Masked a, Masked b) { return a.flags == b.flags; }
  friend constexpr bool operator!=(Masked a, Masked b) { return a.flags != b.flags; }

  Flags flags;
};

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
  static void Call(void* userdata1, void* userdata2, Args&&... args) {
    if constexpr (kIsInline) {
      void* const words[] = {userdata1, userdata2};
      alignas(void*) unsigned char bytes[sizeof words];
      std::memcpy(bytes, words, sizeof words);
      Invoke(*std::launder(reinterpret_cast<F*>(bytes)), std::forward<Args>(args)...);
    } else {
      Invoke(*std::unique_ptr<F>(static_cast<F*>(userdata1)), std::forward<Args>(args)...);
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
  static void Invoke(F& function, Args&&... args) {
    if constexpr (std::is_invocable_v<F&, Args...>) {
      function(std::forward<Args>(args)...);
    } else {
      function(Terminate(std::forward<Args>(args))...);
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

// clang-format off
#define WGPU_DETAIL_FLAG_OPERATORS(T) \
  constexpr T operator|(T a, T b) { return T(WGPUFlags(a) | WGPUFlags(b)); } \
  constexpr T operator^(T a, T b) { return T(WGPUFlags(a) ^ WGPUFlags(b)); } \
  constexpr T operator~(T a) { return T(~WGPUFlags(a)); } \
  constexpr detail::Masked<T> operator&(T a, T b) { return {T(WGPUFlags(a) & WGPUFlags(b))}; } \
  constexpr T& operator|=(T& a, T b) { return a = a | b; } \
  constexpr T& operator^=(T& a, T b) { return a = a ^ b; } \
  constexpr T& operator&=(T& a, T b) { return a = a & b; }
// clang-format on

#endif  // WEBGPU_CPP_BASE_H_
