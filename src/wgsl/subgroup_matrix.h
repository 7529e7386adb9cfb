// The vocabulary of subgroup matrices (the gpuweb proposal "Subgroup Matrix"): small matrices that
// the invocations of a subgroup hold together, and that tensor cores multiply.

#pragma once

#include <cstdint>

#include "wgsl/language.h"

namespace skua::wgsl {

// The part that a matrix can play in a product.
enum class MatrixRole : uint8_t { Left, Right, Result };

constexpr SpellingRow declareRow(MatrixRole value) {
  using enum MatrixRole;
  switch (value) {
    case Left: return {"subgroup_matrix_left"};
    case Right: return {"subgroup_matrix_right"};
    case Result: return {"subgroup_matrix_result"};
  }
  return {};
}

enum class MatrixComponent : uint8_t { F32, F16, U32, I32, U8, I8 };

struct MatrixComponentRow {
  std::string_view spelling;
  ScalarKind scalar;  // What stands for a component outside a matrix: the "shader scalar type".
  uint8_t size;       // In bytes.
};

constexpr MatrixComponentRow declareRow(MatrixComponent value) {
  using enum MatrixComponent;
  switch (value) {
    case F32: return {"f32", ScalarKind::F32, 4};
    case F16: return {"f16", ScalarKind::F16, 2};
    case U32: return {"u32", ScalarKind::U32, 4};
    case I32: return {"i32", ScalarKind::I32, 4};
    case U8: return {"u8", ScalarKind::U32, 1};
    case I8: return {"i8", ScalarKind::I32, 1};
  }
  return {};
}

constexpr bool isByte(MatrixComponent component) { return rowOf(component).size == 1; }

// Whether a matrix lies in memory row after row, or column after column. Either is called a *line*.
enum class Majorness : uint8_t { Row, Column };

constexpr SpellingRow declareRow(Majorness value) {
  switch (value) {
    case Majorness::Row: return {"row_major"};
    case Majorness::Column: return {"col_major"};
  }
  return {};
}

// What a subgroup matrix type is made of.
struct MatrixShape {
  MatrixRole role = MatrixRole::Left;
  MatrixComponent component = MatrixComponent::F32;
  uint32_t columns = 0;
  uint32_t rows = 0;

  constexpr uint32_t bytes() const { return columns * rows * rowOf(component).size; }
  constexpr uint32_t lines(Majorness order) const {
    return order == Majorness::Row ? rows : columns;
  }
  constexpr uint32_t bytesPerLine(Majorness order) const { return bytes() / lines(order); }
  constexpr bool operator==(const MatrixShape&) const = default;
};

// How a call of subgroupMatrixLoad or subgroupMatrixStore finds the matrix in its array.
struct MatrixLayout {
  Majorness order;
  // The call has the older spelling, with the order as an argument. Its offset and stride count
  // components of the matrix, and not elements of the array.
  bool countsComponents;
};

// A product that a device can compute: M × K components times K × N.
struct MatrixConfig {
  MatrixComponent component;
  MatrixComponent resultComponent;
  uint32_t m;
  uint32_t n;
  uint32_t k;

  constexpr MatrixShape shapeOf(MatrixRole role) const {
    return {role, role == MatrixRole::Result ? resultComponent : component,
            role == MatrixRole::Left ? k : n, role == MatrixRole::Right ? k : m};
  }
};

}  // namespace skua::wgsl
