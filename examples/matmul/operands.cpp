#include "operands.h"

#include <bit>
#include <random>

namespace matmul {

float valueOf(uint16_t half) {
  const float magnitude = std::bit_cast<float>(((half & 0x7FFFU) << 13) + ((127U - 15) << 23));
  return half & 0x8000 ? -magnitude : magnitude;
}

Operands::Operands(Size wanted, Size paddedTo) : size(wanted), padded(paddedTo) {
  std::minstd_rand random;
  const auto lines = [&](size_t count, size_t paddedCount) {
    std::vector<uint16_t> halves(paddedCount * padded.depth);
    for (size_t line = 0; line < count; ++line) {
      for (size_t k = 0; k < size.depth; ++k) {
        // These are multiples of 1/32, so f32 holds every sum of up to 16,384 products exactly.
        halves[line * padded.depth + k] = randomHalf(static_cast<uint32_t>(random())) & 0xFE00;
      }
    }
    return halves;
  };
  a = lines(size.rows, padded.rows);
  b = lines(size.columns, padded.columns);
}

// Multiplying again would take the CPU minutes. So this compares C × w with A × (B × w) for a
// random vector w, which costs one step for each entry of each matrix, and to which every entry
// matters. All of it is exact in doubles.
bool Operands::haveProduct(std::span<const float> c) const {
  std::minstd_rand random;
  std::vector<double> w(size.columns);
  std::vector<double> bw(size.depth);
  for (size_t column = 0; column < size.columns; ++column) {
    w[column] = std::uniform_int_distribution(1, 1000)(random);
    for (size_t k = 0; k < size.depth; ++k) {
      bw[k] += valueOf(b[column * padded.depth + k]) * w[column];
    }
  }

  for (size_t row = 0; row < size.rows; ++row) {
    double difference = 0;
    for (size_t column = 0; column < size.columns; ++column) {
      difference += c[row * padded.columns + column] * w[column];
    }
    for (size_t k = 0; k < size.depth; ++k)
      difference -= valueOf(a[row * padded.depth + k]) * bw[k];
    if (difference != 0) return false;
  }
  return true;
}

}  // namespace matmul
