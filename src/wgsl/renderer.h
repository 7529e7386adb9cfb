// Shows places in a source: their lines and columns, and their text with a caret under it.
// diagnostics.cpp has the code.

#pragma once

#include "wgsl/diagnostics.h"

namespace skua::wgsl {

// As in Diagnostic.
struct Location {
  uint32_t line = 0;
  uint32_t column = 0;
  Span span;
};

class Renderer {
 public:
  // `source` must be followed by a null byte.
  Renderer(std::string_view name, std::string_view source) : name_(name), source_(source) {}

  Diagnostic render(const Report& report);
  Location locationOf(Span span);
  // "name:line:column: label: ".
  std::string heading(Span span, std::string_view label);
  // That heading and the text, and then the line of source with a caret.
  std::string entry(Span span, std::string_view label, std::string_view text);

 private:
  struct Position {
    size_t offset = 0;
    size_t lineStart = 0;
    uint32_t line = 1;
    uint32_t column = 1;  // In characters, as editors count.
  };

  // So that many reports read a long source only once, a position is kept at this interval.
  static constexpr size_t kMilestoneBytes = 4096;

  Position advance(Position position, size_t offset) const;
  Position locate(size_t offset);
  std::string excerpt(const Position& position, size_t length) const;

  std::string_view name_;
  std::string_view source_;
  std::vector<Position> milestones_ = {Position{0, 0, 1, 1}};
};

}  // namespace skua::wgsl
