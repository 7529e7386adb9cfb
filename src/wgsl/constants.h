// The values of const- and override-expressions.

#pragma once

#include <cstdint>

#include "wgsl/types.h"

namespace skua::wgsl {

// One component of a constant. A float of any kind is in `f`, already rounded to its kind; an
// integer is in `i`, and so is a bool, as 0 or 1. A u32 is never negative there, but a u64 is from
// 2^63 on: see `bitsOf`.
union Scalar {
  int64_t i;
  double f;
};

// The 64 bits of an integer, which are also the value of a u64.
constexpr uint64_t bitsOf(Scalar integer) { return static_cast<uint64_t>(integer.i); }

struct Constant {
  const Type* type = nullptr;
  union {
    // A scalar, vector or matrix: `type->components()` of them, column after column.
    const Scalar* components = nullptr;
    // An array's elements or a structure's members; null if all of them are zero.
    const Constant* const* elements;
  };
  // For the checker alone: a list of the conversions made of an abstract value.
  mutable const Constant* converted = nullptr;
};

constexpr double largestFloat(ScalarKind kind) { return rowOf(kind).largest; }

// The nearest value of a floating-point kind (ties go to even), which may be infinite.
double roundTo(ScalarKind kind, double value);

// The bits that stand for a value of a concrete numeric kind in memory.
uint64_t encode(ScalarKind kind, Scalar value);

// Where a conversion of a float to an integer kind saturates: at the last integer that the float's
// own kind can also hold (WGSL, "Floating Point Conversion"). No finite f16 comes so far.
double greatestConverted(ScalarKind from, ScalarKind to);

// The binary16 encoding of a value that f16 holds exactly, and the reverse.
uint16_t f16Bits(double value);
double f16Value(uint16_t bits);

}  // namespace skua::wgsl
