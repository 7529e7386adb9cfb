#include "wgsl/constants.h"

#include <bit>
#include <cmath>

#include "wgsl/diagnostics.h"

namespace skua::wgsl {

uint16_t f16Bits(double value) {
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value))
    return static_cast<uint16_t>(std::isnan(value) ? 0x7E00 : sign | 0x7C00);
  // Subnormals share the smallest exponent; a normal's leading bit carries into the exponent field.
  const double magnitude = std::abs(value);
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  const auto significand = static_cast<uint32_t>(std::ldexp(magnitude, 10 - exponent));
  return static_cast<uint16_t>(sign | ((static_cast<uint32_t>(exponent + 14) << 10) + significand));
}

double f16Value(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  double magnitude = std::ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  if (exponent == 0x1F) magnitude = fraction != 0 ? NAN : INFINITY;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t encode(ScalarKind kind, Scalar value) {
  switch (kind) {
    case ScalarKind::I32:
    case ScalarKind::U32: return static_cast<uint32_t>(value.i);
    case ScalarKind::F32: return std::bit_cast<uint32_t>(static_cast<float>(value.f));
    case ScalarKind::F16: return f16Bits(value.f);
    case ScalarKind::I64:
    case ScalarKind::U64: return bitsOf(value);
    case ScalarKind::F64: return std::bit_cast<uint64_t>(value.f);
    case ScalarKind::Bool:
    case ScalarKind::AbstractInt:
    case ScalarKind::AbstractFloat: break;
  }
  failUnreachable();
}

// A limit that the float cannot hold is rounded up to a power of two.
double greatestConverted(ScalarKind from, ScalarKind to) {
  const auto limit = static_cast<double>(rowOf(to).highest);
  if (from == ScalarKind::F32) return std::nextafter(static_cast<float>(limit), 0.0F);
  return is64Bit(to) ? std::nextafter(limit, 0.0) : limit;
}

// From halfway between a kind's largest finite value and the next power of two, a value rounds to
// infinity.
double roundTo(ScalarKind kind, double value) {
  if (!std::isfinite(value)) return value;
  switch (kind) {
    case ScalarKind::AbstractFloat:
    case ScalarKind::F64: return value;
    case ScalarKind::F32:
      if (std::abs(value) >= 0x1.FFFFFFp127) return std::copysign(INFINITY, value);
      return static_cast<float>(value);
    case ScalarKind::F16: {
      if (std::abs(value) >= 65520) return std::copysign(INFINITY, value);
      const int unit = (std::abs(value) < 0x1p-14 ? -14 : std::ilogb(value)) - 10;
      return std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
    }
    case ScalarKind::Bool:
    case ScalarKind::AbstractInt:
    case ScalarKind::I32:
    case ScalarKind::U32:
    case ScalarKind::I64:
    case ScalarKind::U64: break;
  }
  failUnreachable();
}

}  // namespace skua::wgsl
