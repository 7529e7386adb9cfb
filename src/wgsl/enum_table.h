// Tables that give each value of an enumeration a row of properties.
//
// An enumeration gets a table from a function `constexpr Row declareRow(Enum)` beside it. That
// function is one switch with a case for each enumerator, followed by `return {};`, and each row
// has a `spelling` that is not empty. The switch has no `default`, so an enumerator without a row
// does not compile. `rowOf` then finds a row by one indexed load.
//
// No code compares enumerators by their order or computes with them, so one can be added anywhere
// in its list. The order decides only how a diagnostic lists the choices, and which of two
// errors is found first. scripts/check_enums.py reports any `default`, and any such comparison or
// computation that names an enumerator or `numberOf`. It cannot see one between two variables.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/check.h"

namespace skua::wgsl {

// The row of an enumeration whose values have no other property.
struct SpellingRow {
  std::string_view spelling;
};

template <typename Enum>
concept HasRows = requires(Enum value) {
  declareRow(value);
};

// A number that differs for each value, to use as an index or in a key. It has no other meaning.
template <typename Enum>
constexpr uint32_t numberOf(Enum value) {
  return static_cast<uint32_t>(value);
}

// How many values the enumeration has.
template <HasRows Enum>
inline constexpr uint32_t kCount = [] {
  uint32_t count = 0;
  while (!declareRow(static_cast<Enum>(count)).spelling.empty()) ++count;
  return count;
}();

// The result of `function` for each value of the enumeration, by `numberOf` the value.
template <HasRows Enum, typename Function>
constexpr auto tabulate(Function function) {
  std::array<decltype(function(Enum{})), kCount<Enum>> results = {};
  for (uint32_t i = 0; i < results.size(); ++i) results[i] = function(static_cast<Enum>(i));
  return results;
}

// All the values of the enumeration: `kAll<Enum>[numberOf(value)]` is `value`.
template <HasRows Enum>
inline constexpr auto kAll = tabulate<Enum>([](Enum value) { return value; });

template <HasRows Enum>
inline constexpr auto kDeclaredRows = tabulate<Enum>([](Enum value) { return declareRow(value); });

template <HasRows Enum>
constexpr const auto& rowOf(Enum value) {
  SKUA_CHECK(numberOf(value) < kCount<Enum>);
  return kDeclaredRows<Enum>[numberOf(value)];
}

template <HasRows Enum>
constexpr std::string_view toText(Enum value) {
  return rowOf(value).spelling;
}

using Spellings = std::span<const std::string_view>;

// The spelling of each value, at the same index as in `kAll`.
template <HasRows Enum>
inline constexpr auto kSpellings = tabulate<Enum>([](Enum value) { return toText(value); });

template <HasRows Enum>
constexpr std::optional<Enum> findSpelling(std::string_view text) {
  for (const Enum value : kAll<Enum>) {
    if (toText(value) == text) return value;
  }
  return std::nullopt;
}

// The same for an enumeration whose rows also have a `dawnSpelling`. `text` is not empty.
template <typename Enum>
constexpr std::optional<Enum> findEitherSpelling(std::string_view text) {
  for (const Enum value : kAll<Enum>) {
    if (toText(value) == text || rowOf(value).dawnSpelling == text) return value;
  }
  return std::nullopt;
}

// One T for each value of an enumeration.
template <HasRows Enum, typename T>
class EnumMap {
 public:
  constexpr EnumMap() = default;
  explicit constexpr EnumMap(const T& each) { items_.fill(each); }

  constexpr T& operator[](Enum value) { return items_[numberOf(value)]; }
  constexpr const T& operator[](Enum value) const { return items_[numberOf(value)]; }

 private:
  std::array<T, kCount<Enum>> items_ = {};
};

inline constexpr uint32_t kMostValuesInSet = 32;

// A set of the values of an enumeration that has at most kMostValuesInSet.
template <typename Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) add(value);
  }
  static constexpr EnumSet all() { return EnumSet(~0U); }

  constexpr bool has(Enum value) const { return (bits_ & bit(value)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Enum value) { bits_ |= bit(value); }
  constexpr void remove(Enum value) { bits_ &= ~bit(value); }
  constexpr EnumSet operator|(EnumSet other) const { return EnumSet(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return EnumSet(bits_ & other.bits_); }
  constexpr bool operator==(const EnumSet&) const = default;

 private:
  explicit constexpr EnumSet(uint32_t bits) : bits_(bits) {}
  static constexpr uint32_t bit(Enum value) {
    if constexpr (HasRows<Enum>) static_assert(kCount<Enum> <= kMostValuesInSet);
    SKUA_CHECK(numberOf(value) < kMostValuesInSet);
    return 1U << numberOf(value);
  }

  uint32_t bits_ = 0;
};

// A list that a row can hold. A constant row with more than `Capacity` items does not compile.
template <typename T, size_t Capacity>
class ShortList {
 public:
  constexpr ShortList() = default;
  constexpr ShortList(std::initializer_list<T> items) {
    for (const T& item : items) add(item);
  }

  constexpr void add(const T& item) {
    SKUA_CHECK(size_ < Capacity);
    items_[size_++] = item;
  }
  constexpr uint32_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr bool has(const T& item) const { return std::find(begin(), end(), item) != end(); }
  constexpr const T& operator[](size_t index) const {
    SKUA_CHECK(index < size_);
    return items_[index];
  }
  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return items_.data() + size_; }

 private:
  std::array<T, Capacity> items_ = {};
  uint8_t size_ = 0;
};

// A table for only some values of an enumeration, such as the built-in functions that one file
// emits. `Rows` is an array of structs whose member `key` is the value. It does not compile unless
// each value for which `NeedsRow(value)` is true has between one and `MostRows` rows, which are
// neighbours, and the other values have none. The compiler's error names the value at fault.
template <const auto& Rows, auto NeedsRow, uint32_t MostRows = 1>
class PartialTable {
 public:
  using Enum = std::remove_cvref_t<decltype(Rows[0].key)>;

  static constexpr auto all(Enum value) {
    static_assert(kHasItsRows<firstAtFault()>, "this value lacks a row here, or has one too many");
    const Place place = kPlaces[numberOf(value)];
    return std::span(Rows).subspan(place.first, place.count);
  }

  static constexpr const auto& find(Enum value) {
    SKUA_CHECK(NeedsRow(value));
    return all(value).front();
  }

 private:
  struct Place {
    size_t first;
    size_t count;
  };

  static constexpr auto kPlaces = [] {
    std::array<Place, kCount<Enum>> places = {};
    for (size_t i = 0; i < std::size(Rows); ++i) {
      Place& place = places[numberOf(Rows[i].key)];
      if (place.count++ == 0) place.first = i;
    }
    return places;
  }();

  // Returns a value past the last enumerator if all is well.
  static constexpr Enum firstAtFault() {
    for (const Enum value : kAll<Enum>) {
      const Place place = kPlaces[numberOf(value)];
      if (NeedsRow(value) != (place.count > 0) || place.count > MostRows) return value;
      for (const auto& row : std::span(Rows).subspan(place.first, place.count)) {
        if (row.key != value) return value;
      }
    }
    return static_cast<Enum>(kCount<Enum>);
  }

  template <Enum Value>
  static constexpr bool kHasItsRows = numberOf(Value) == kCount<Enum>;
};

}  // namespace skua::wgsl
