// The bit operators of the flags in webgpu_cpp.h. A program's own scoped enum gets them too, if it
// specialises wgpu::IsWGPUBitmask and puts WGPU_IMPORT_BITMASK_OPERATORS in the enum's namespace.
//
// `a & b` is both flags and a truth value. For WebGPU's own flags, `a | b`, `a ^ b` and `~a` are
// plain flags, so that `auto` and templates see their type. Define SKUA_FLAGS_AS_CONDITIONS to make
// those truth values too, for a program that writes `if (a | b)`.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef WEBGPU_ENUM_CLASS_BITMASKS_H_
#define WEBGPU_ENUM_CLASS_BITMASKS_H_

#include <type_traits>

namespace wgpu {

template <typename T>
struct IsWGPUBitmask {
  static constexpr bool enable = false;
};

namespace detail {

// Flags that are also a truth value.
template <typename Flags>
struct Masked {
  using Integral = std::underlying_type_t<Flags>;

  Masked() = default;
  constexpr explicit Masked(Integral bits) : value(bits) {}
  constexpr explicit Masked(Flags flags) : value(Integral(flags)) {}

  constexpr operator Flags() const { return Flags(value); }
  constexpr operator bool() const { return value != 0; }
  constexpr Masked& operator=(Flags other) { return value = Integral(other), *this; }
  friend constexpr bool operator==(Masked a, Masked b) { return a.value == b.value; }
  friend constexpr bool operator!=(Masked a, Masked b) { return a.value != b.value; }

  Integral value;
};

template <typename T>
struct Operand : std::enable_if<IsWGPUBitmask<T>::enable, T> {};
template <typename Flags>
struct Operand<Masked<Flags>> : Operand<Flags> {};

// The type of flags that both operands have. There is none if they differ, or are no flags.
template <typename A, typename B = A>
using FlagsOf =
    std::enable_if_t<std::is_same_v<typename Operand<A>::type, typename Operand<B>::type>,
                     typename Operand<A>::type>;

template <typename T>
constexpr auto BitsOf(T operand) {
  const FlagsOf<T> flags = operand;
  return static_cast<std::underlying_type_t<FlagsOf<T>>>(flags);
}

}  // namespace detail

template <typename Flags>
using BoolConvertible = detail::Masked<Flags>;

// Whether the operators take a T, and if so the type of its flags.
template <typename T, typename = void>
struct LowerBitmask {
  static constexpr bool enable = false;
};
template <typename T>
struct LowerBitmask<T, std::void_t<detail::FlagsOf<T>>> {
  using type = detail::FlagsOf<T>;
  static constexpr bool enable = true;
  static constexpr type Lower(T operand) { return operand; }
};

template <typename A, typename B, typename Flags = detail::FlagsOf<A, B>>
constexpr detail::Masked<Flags> operator|(A a, B b) {
  return detail::Masked<Flags>(Flags(detail::BitsOf(a) | detail::BitsOf(b)));
}

template <typename A, typename B, typename Flags = detail::FlagsOf<A, B>>
constexpr detail::Masked<Flags> operator&(A a, B b) {
  return detail::Masked<Flags>(Flags(detail::BitsOf(a) & detail::BitsOf(b)));
}

template <typename A, typename B, typename Flags = detail::FlagsOf<A, B>>
constexpr detail::Masked<Flags> operator^(A a, B b) {
  return detail::Masked<Flags>(Flags(detail::BitsOf(a) ^ detail::BitsOf(b)));
}

template <typename A, typename Flags = detail::FlagsOf<A>>
constexpr detail::Masked<Flags> operator~(A a) {
  return detail::Masked<Flags>(Flags(~detail::BitsOf(a)));
}

template <typename A, typename = detail::FlagsOf<A>>
constexpr bool operator!(A a) {
  return detail::BitsOf(a) == 0;
}

template <typename A, typename B, typename = detail::FlagsOf<A, B>>
constexpr A& operator|=(A& a, B b) {
  return a = a | b;
}

template <typename A, typename B, typename = detail::FlagsOf<A, B>>
constexpr A& operator&=(A& a, B b) {
  return a = a & b;
}

template <typename A, typename B, typename = detail::FlagsOf<A, B>>
constexpr A& operator^=(A& a, B b) {
  return a = a ^ b;
}

// It takes any enum or unsigned number.
template <typename T>
constexpr bool HasZeroOrOneBits(T value) {
  const auto bits = static_cast<unsigned long long>(value);
  return (bits & (bits - 1)) == 0;
}

template <typename Flags>
constexpr bool HasZeroOrOneBits(detail::Masked<Flags> value) {
  return HasZeroOrOneBits(value.value);
}

}  // namespace wgpu

// clang-format off
#define WGPU_IMPORT_BITMASK_OPERATORS \
  using wgpu::operator|; using wgpu::operator&; using wgpu::operator^; using wgpu::operator~; \
  using wgpu::operator|=; using wgpu::operator&=; using wgpu::operator^=; using wgpu::operator!; \
  using wgpu::HasZeroOrOneBits;

// These overloads win over the templates above.
#ifdef SKUA_FLAGS_AS_CONDITIONS
#define WGPU_DETAIL_PLAIN_OPERATORS(T)
#else
#define WGPU_DETAIL_PLAIN_OPERATOR(T, op) \
  constexpr T operator op(T a, T b) { return T(detail::BitsOf(a) op detail::BitsOf(b)); } \
  constexpr T operator op(detail::Masked<T> a, T b) { return T(a.value) op b; } \
  constexpr T operator op(T a, detail::Masked<T> b) { return a op T(b.value); } \
  constexpr T& operator op##=(T& a, T b) { return a = a op b; }
#define WGPU_DETAIL_PLAIN_OPERATORS(T) \
  WGPU_DETAIL_PLAIN_OPERATOR(T, |) \
  WGPU_DETAIL_PLAIN_OPERATOR(T, ^) \
  constexpr T operator~(T a) { return T(~detail::BitsOf(a)); } \
  constexpr detail::Masked<T> operator&(T a, T b) { return detail::Masked<T>(detail::BitsOf(a) & detail::BitsOf(b)); } \
  constexpr T& operator&=(T& a, T b) { return a = a & b; }
#endif

#define WGPU_DETAIL_FLAG_OPERATORS(T) \
  template <> struct IsWGPUBitmask<T> { static constexpr bool enable = true; }; \
  WGPU_DETAIL_PLAIN_OPERATORS(T)
// clang-format on

#endif  // WEBGPU_ENUM_CLASS_BITMASKS_H_
