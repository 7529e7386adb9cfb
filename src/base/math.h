// Integer helpers for sizes, offsets and bit masks.

#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace skua {

template <typename T>
constexpr T divideRoundingUp(T value, std::type_identity_t<T> divisor) {
  return value / divisor + (value % divisor != 0);
}

// The caller makes sure that the result fits.
template <typename T>
constexpr T roundUp(T value, std::type_identity_t<T> multiple) {
  return divideRoundingUp(value, multiple) * multiple;
}

// Whether [offset, offset + size) lies in [0, total), without overflow.
constexpr bool fitsIn(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

// Whether two ranges, each of which fits in 64 bits, have a byte in common.
constexpr bool overlap(uint64_t offsetA, uint64_t sizeA, uint64_t offsetB, uint64_t sizeB) {
  return sizeA != 0 && sizeB != 0 && offsetA < offsetB + sizeB && offsetB < offsetA + sizeA;
}

constexpr uint64_t saturatingAdd(uint64_t a, uint64_t b) {
  return b > UINT64_MAX - a ? UINT64_MAX : a + b;
}

constexpr uint64_t saturatingMultiply(uint64_t a, uint64_t b) {
  return a != 0 && b > UINT64_MAX / a ? UINT64_MAX : a * b;
}

// Each gives the low 64 bits of the result, and returns whether they are not the whole of it.
constexpr bool addOverflows(int64_t a, int64_t b, int64_t& result) {
  result = static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  return b < 0 ? result > a : result < a;
}

constexpr bool subtractOverflows(int64_t a, int64_t b, int64_t& result) {
  result = static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
  return b < 0 ? result < a : result > a;
}

constexpr bool multiplyOverflows(int64_t a, int64_t b, int64_t& result) {
  result = static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  return a == -1 ? b == INT64_MIN : a != 0 && result / a != b;
}

// The positions of the bits that are set, lowest first: for (uint32_t bit : SetBits(mask)).
class SetBits {
 public:
  explicit constexpr SetBits(uint64_t mask) : mask_(mask) {}

  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }
  constexpr uint32_t operator*() const { return static_cast<uint32_t>(std::countr_zero(mask_)); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const SetBits&) const = default;

 private:
  uint64_t mask_;
};

}  // namespace skua
