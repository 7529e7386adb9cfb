// A record as one line of text, for `skua replay --list`.

#pragma once

#include <string>

#include "replay/reader.h"

namespace skua::replay {

// Text from a file, in quotes and safe for a terminal. What is past `maxSize` bytes is left out.
std::string quoted(std::string_view text, size_t maxSize = 256);

class Listing {
 public:
  // With `isFull`, no string or array is cut short.
  explicit Listing(bool isFull) : isFull_(isFull) {}

  // The text that follows that of the record before. It starts with a line end unless it is the
  // first, or goes on the same line, as the result of a call does.
  std::string textOf(const Record& record);

 private:
  std::string fieldsText(const Definition& definition, const std::vector<Value>& values,
                         bool areOutputs) const;
  std::string fieldText(const FieldDefinition& field, const Value& value) const;
  std::string itemText(const FieldDefinition& field, const Value& value) const;

  const bool isFull_;
  bool isFirst_ = true;
  uint64_t thread_ = 1;
  uint64_t openCall_ = 0;  // The call whose line is the last.
};

}  // namespace skua::replay
