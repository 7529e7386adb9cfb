// The definitions of shapes, which a capture has for each call, struct and event that it uses. They
// say how to read its records, and by their names tie it to this release's table of shapes.

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "capture/shapes.h"

namespace skua::replay {

using namespace capture;

// Why a file cannot be read, or a replay cannot go on.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};
// The kind of failure that is a file's fault.
struct Damage : Failure {
  using Failure::Failure;
};

inline constexpr uint16_t kNoObjectType = UINT16_MAX;

// The kinds of field, by the letters that a file has for them.
enum class Letter : char {
  Unsigned = 'u',
  Signed = 'i',
  Float = 'f',
  Double = 'd',
  String = 's',
  Handle = 'h',
  Struct = 't',
  Chain = 'c',
  Bytes = 'b',
  Address = 'p',
};

struct Definition;

struct FieldDefinition {
  std::string_view name;
  std::string_view type;  // Of an enum, flags, a handle or a struct.
  Letter letter = Letter::Unsigned;
  Form form = Form::Value;  // Never Fixed.
  bool isOutput = false;
  uint16_t objectType = kNoObjectType;
  const Definition* structure = nullptr;  // The reader sets it.
};

struct Definition {
  std::string_view name;
  std::vector<FieldDefinition> fields;
  ShapeId shape = kNoShape;  // This release's shape of that name.
  // For each field of that shape, its place in `fields`, or -1 if the file has none.
  std::vector<int> places;
};

// The result points into `text`. Throws Damage.
Definition parseDefinition(std::string_view text);

// This release's own.
const Definition& definitionOf(ShapeId shape);
inline std::string_view nameOf(ShapeId shape) { return definitionOf(shape).name; }

std::string_view objectTypeName(uint16_t type);

// The name of a value of an enum or of flags, or else the number.
std::string numberText(std::string_view type, uint64_t number);

}  // namespace skua::replay
