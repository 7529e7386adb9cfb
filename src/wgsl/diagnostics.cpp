#include "wgsl/diagnostics.h"

#include <algorithm>

#include "wgsl/syntax/unicode.h"

namespace skua::wgsl {
namespace {

// Of a long line, only this many bytes are shown on each side of the place.
constexpr size_t kContext = 100;

bool isContinuationByte(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

size_t countCharacters(std::string_view text) {
  return text.size() -
         static_cast<size_t>(std::count_if(text.begin(), text.end(), isContinuationByte));
}

struct Line {
  uint32_t number = 1;
  size_t start = 0;
  size_t end = 0;
};

Line findLine(std::string_view source, size_t offset) {
  Line line;
  while (line.end < source.size()) {
    const uint32_t lineBreak = lineBreakLength(source.data() + line.end);
    if (lineBreak == 0) {
      ++line.end;
    } else if (line.end + lineBreak > offset) {
      break;
    } else {
      line.start = line.end += lineBreak;
      ++line.number;
    }
  }
  return line;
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

// The line of source, and under it a caret.
std::string excerpt(std::string_view source, const Line& line, Span span) {
  const size_t place = std::min<size_t>(span.offset, line.end);
  size_t first = place - std::min(place - line.start, kContext);
  size_t last = std::min(line.end, place + kContext);
  while (first < place && isContinuationByte(source[first])) ++first;
  while (last < line.end && last < place + kContext + 3 && isContinuationByte(source[last])) ++last;
  const std::string before =
      (first > line.start ? "..." : "") + printable(source.substr(first, place - first));
  const std::string_view rest = source.substr(place, last - place);
  const size_t marked = std::max<size_t>(countCharacters(rest.substr(0, span.length)), 1);
  const std::string number = format("{:5}", line.number);
  return format("{} | {}{}{}\n{} | {}^{}\n", number, before, printable(rest),
                last < line.end ? "..." : "", std::string(number.size(), ' '),
                std::string(countCharacters(before), ' '), std::string(marked - 1, '~'));
}

// "name:line:column: label: text", then the excerpt. The column counts characters, as editors do.
std::string entry(std::string_view name, std::string_view source, Span span, std::string_view label,
                  std::string_view text) {
  if (span.offset == kNowhere.offset) return format("{}: {}: {}\n", name, label, text);
  const Line line = findLine(source, span.offset);
  const size_t column = countCharacters(source.substr(line.start, span.offset - line.start)) + 1;
  return format("{}:{}:{}: {}: {}\n{}", name, line.number, column, label, text,
                excerpt(source, line, span));
}

}  // namespace

void raise(Report&& report) { throw Report(std::move(report)); }

Diagnostic render(const Report& report, std::string_view name, std::string_view source) {
  std::string_view rest = report.message;
  const std::string_view headline = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(headline.size());

  Diagnostic diagnostic = {report.severity, std::string(headline)};
  diagnostic.text = entry(name, source, report.span, toText(report.severity), headline);
  for (const Note& note : report.notes) {
    diagnostic.text += entry(name, source, note.span, "note", note.text);
    diagnostic.message +=
        format("\nnote: line {}: {}", findLine(source, note.span.offset).number, note.text);
  }
  while (!rest.empty()) {
    const std::string_view hint = rest.substr(1, rest.find('\n', 1) - 1);
    rest.remove_prefix(hint.size() + 1);
    diagnostic.text += format("  note: {}\n", hint);
    diagnostic.message += format("\nnote: {}", hint);
  }
  if (report.span.offset != kNowhere.offset) {
    const Line line = findLine(source, report.span.offset);
    diagnostic.line = line.number;
    diagnostic.column = static_cast<uint32_t>(report.span.offset - line.start + 1);
    diagnostic.offset = report.span.offset;
    diagnostic.length = report.span.length;
  }
  return diagnostic;
}

}  // namespace skua::wgsl
