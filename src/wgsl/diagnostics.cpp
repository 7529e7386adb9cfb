#include "wgsl/diagnostics.h"

#include <algorithm>

#include "wgsl/renderer.h"
#include "wgsl/syntax/unicode.h"

namespace skua::wgsl {
namespace {

// Of a long line, only this many bytes are shown on each side of the place.
constexpr size_t kContext = 100;
constexpr size_t kLongestQuote = 100;

bool isContinuationByte(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

size_t countCharacters(std::string_view text) {
  return text.size() -
         static_cast<size_t>(std::count_if(text.begin(), text.end(), isContinuationByte));
}

// Valid UTF-8 that takes one column for each character.
std::string printable(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size();) {
    const CodePoint point = decodeUtf8(text.data() + i);
    if (point.length == 0) {
      result += '?';
    } else if (point.value < ' ' || point.value == 0x7F) {
      result += ' ';
    } else {
      result += text.substr(i, point.length);
    }
    i += std::max(point.length, 1U);
  }
  return result;
}

}  // namespace

// Stops short of `offset` if that is inside a line break.
Renderer::Position Renderer::advance(Position position, size_t offset) const {
  while (position.offset < offset) {
    const uint32_t lineBreak = lineBreakLength(source_.data() + position.offset);
    const size_t next = position.offset + lineBreak;
    if (next > offset) break;
    if (lineBreak != 0) {
      position = {next, next, position.line + 1};
    } else if (!isContinuationByte(source_[position.offset++])) {
      ++position.column;
    }
  }
  return position;
}

Renderer::Position Renderer::locate(size_t offset) {
  while (milestones_.size() * kMilestoneBytes <= offset) {
    milestones_.push_back(advance(milestones_.back(), milestones_.size() * kMilestoneBytes));
  }
  return advance(milestones_[offset / kMilestoneBytes], offset);
}

// The line of source, and under it a caret.
std::string Renderer::excerpt(const Position& position, size_t length) const {
  const size_t place = position.offset;
  const auto endsLine = [&](size_t at) {
    return at == source_.size() || lineBreakLength(source_.data() + at) != 0;
  };
  size_t first = place - std::min(place - position.lineStart, kContext);
  while (first < place && isContinuationByte(source_[first])) ++first;
  size_t last = place;
  while (!endsLine(last) && last < place + kContext) ++last;
  while (last < place + kContext + 3 && !endsLine(last) && isContinuationByte(source_[last]))
    ++last;
  const std::string before =
      (first > position.lineStart ? "..." : "") + printable(source_.substr(first, place - first));
  const std::string_view rest = source_.substr(place, last - place);
  const size_t marked = std::max<size_t>(countCharacters(rest.substr(0, length)), 1);
  const std::string number = format("{:5}", position.line);
  return format("{} | {}{}{}\n{} | {}^{}\n", number, before, printable(rest),
                endsLine(last) ? "" : "...", std::string(number.size(), ' '),
                std::string(countCharacters(before), ' '), std::string(marked - 1, '~'));
}

Location Renderer::locationOf(Span span) {
  const Position position = locate(span.offset);
  return {position.line, static_cast<uint32_t>(span.offset - position.lineStart + 1), span};
}

std::string Renderer::heading(Span span, std::string_view label) {
  if (span.offset == kNowhere.offset) return format("{}: {}: ", name_, label);
  const Position position = locate(span.offset);
  return format("{}:{}:{}: {}: ", name_, position.line, position.column, label);
}

std::string Renderer::entry(Span span, std::string_view label, std::string_view text) {
  return format("{}{}\n{}", heading(span, label), text,
                span.offset == kNowhere.offset ? "" : excerpt(locate(span.offset), span.length));
}

Diagnostic Renderer::render(const Report& report) {
  std::string_view rest = report.message;
  const std::string_view headline = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(headline.size());

  Diagnostic diagnostic = {report.severity, std::string(headline)};
  diagnostic.text = entry(report.span, toText(report.severity), headline);
  for (const Note& note : report.notes) {
    diagnostic.text += entry(note.span, "note", note.text);
    diagnostic.message += format("\nnote: line {}: {}", locate(note.span.offset).line, note.text);
  }
  while (!rest.empty()) {
    const std::string_view hint = rest.substr(1, rest.find('\n', 1) - 1);
    rest.remove_prefix(hint.size() + 1);
    diagnostic.text += format("  note: {}\n", hint);
    diagnostic.message += format("\nnote: {}", hint);
  }
  if (report.span.offset != kNowhere.offset) {
    const Location location = locationOf(report.span);
    diagnostic.line = location.line;
    diagnostic.column = location.column;
    diagnostic.offset = report.span.offset;
    diagnostic.length = report.span.length;
  }
  return diagnostic;
}

void raise(Report&& report) { throw Report(std::move(report)); }

void failUnreachable(const char* file, int line) {
  if constexpr (SKUA_CHECKS) checkFailed("this place is never reached", file, line);
  fail(kNowhere, "internal error in the compiler, at {}:{}", file, line);
}

std::string quote(std::string_view source, Span span) {
  if (span.length <= kLongestQuote) return printable(source.substr(span.offset, span.length));
  size_t length = kLongestQuote;
  while (isContinuationByte(source[span.offset + length])) --length;
  return printable(source.substr(span.offset, length)) + "...";
}

std::vector<Diagnostic> render(std::span<const Report> reports, std::string_view name,
                               std::string_view source) {
  std::vector<Diagnostic> diagnostics;
  if (reports.empty()) return diagnostics;
  Renderer renderer(name, source);
  for (const Report& report : reports) diagnostics.push_back(renderer.render(report));
  return diagnostics;
}

Diagnostic render(const Report& report, std::string_view name, std::string_view source) {
  return Renderer(name, source).render(report);
}

}  // namespace skua::wgsl
