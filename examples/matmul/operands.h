// Random f16 matrices to multiply, and the check of their product on the CPU.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels.h"

namespace matmul {

// The bits of an f16 of either sign, from 1/16 up to 1, taken from a random word.
inline uint16_t randomHalf(uint32_t random) {
  return static_cast<uint16_t>((random & 0x8000) | (0x2C00 + (random & 0xFFF)));
}

// The value of an f16 that is normal: not zero, tiny, infinite or NaN.
float valueOf(uint16_t half);

struct Operands {
  Operands(Size wanted, Size paddedTo);

  // Whether `c`, which is padded too, is the product.
  bool haveProduct(std::span<const float> c) const;

  Size size, padded;
  // The rows of A, and the columns of B, as a layer's weights are kept. The padding is zero.
  std::vector<uint16_t> a, b;
};

}  // namespace matmul
