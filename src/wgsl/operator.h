// The table of operators.

#pragma once

#include <cstdint>
#include <string_view>

#include "wgsl/enum_table.h"

namespace skua::wgsl {

enum class Operator : uint8_t {
  // clang-format off
  None,
  Negate, Not, Complement,
  Add, Subtract, Multiply, Divide, Remainder,
  And, Or, Xor, ShiftLeft, ShiftRight,  // And and Or also take bools, with no short circuit.
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  LogicalAnd, LogicalOr,
  // clang-format on
};

// The operators of one group take the same types, and mix with others by the same rules.
enum class OperatorGroup : uint8_t {
  None,
  Unary,
  Arithmetic,
  Bitwise,
  Shift,
  Equality,
  Ordering,
  ShortCircuit,
};

struct OperatorRow {
  std::string_view spelling;
  OperatorGroup group;
  // How tightly it binds as a binary operator, or 0 if it is not one. The order is that of C,
  // except that all comparisons bind alike. WGSL agrees wherever it lets two operators meet without
  // parentheses.
  uint8_t strength = 0;
};

constexpr OperatorRow declareRow(Operator value) {
  using Group = OperatorGroup;
  switch (value) {
    case Operator::None: return {"=", Group::None};
    case Operator::Negate: return {"-", Group::Unary};
    case Operator::Not: return {"!", Group::Unary};
    case Operator::Complement: return {"~", Group::Unary};
    case Operator::Add: return {"+", Group::Arithmetic, 8};
    case Operator::Subtract: return {"-", Group::Arithmetic, 8};
    case Operator::Multiply: return {"*", Group::Arithmetic, 9};
    case Operator::Divide: return {"/", Group::Arithmetic, 9};
    case Operator::Remainder: return {"%", Group::Arithmetic, 9};
    case Operator::And: return {"&", Group::Bitwise, 5};
    case Operator::Or: return {"|", Group::Bitwise, 3};
    case Operator::Xor: return {"^", Group::Bitwise, 4};
    case Operator::ShiftLeft: return {"<<", Group::Shift, 7};
    case Operator::ShiftRight: return {">>", Group::Shift, 7};
    case Operator::Equal: return {"==", Group::Equality, 6};
    case Operator::NotEqual: return {"!=", Group::Equality, 6};
    case Operator::Less: return {"<", Group::Ordering, 6};
    case Operator::LessEqual: return {"<=", Group::Ordering, 6};
    case Operator::Greater: return {">", Group::Ordering, 6};
    case Operator::GreaterEqual: return {">=", Group::Ordering, 6};
    case Operator::LogicalAnd: return {"&&", Group::ShortCircuit, 2};
    case Operator::LogicalOr: return {"||", Group::ShortCircuit, 1};
  }
  return {};
}

constexpr bool isDivision(Operator op) {
  return op == Operator::Divide || op == Operator::Remainder;
}
constexpr bool isShift(Operator op) { return rowOf(op).group == OperatorGroup::Shift; }
constexpr bool isOrdering(Operator op) { return rowOf(op).group == OperatorGroup::Ordering; }
constexpr bool isComparison(Operator op) {
  return rowOf(op).group == OperatorGroup::Equality || isOrdering(op);
}
constexpr bool isShortCircuit(Operator op) {
  return rowOf(op).group == OperatorGroup::ShortCircuit;
}

}  // namespace skua::wgsl
