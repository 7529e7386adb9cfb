#include "json.h"

#include "base/format.h"

namespace skua::cli::json {
namespace {

constexpr size_t kLongestLine = 88;

std::string enclose(char open, const std::vector<std::string>& items, char close) {
  std::string line;
  for (const std::string& item : items) line += (line.empty() ? "" : ", ") + item;
  if (line.size() <= kLongestLine && line.find('\n') == std::string::npos)
    return open + line + close;
  std::string text(1, open);
  for (const std::string& item : items) {
    text += &item == items.data() ? "\n  " : ",\n  ";
    for (const char c : item) text += c == '\n' ? "\n  " : std::string_view(&c, 1);
  }
  return text + '\n' + close;
}

}  // namespace

std::string string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool escape = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    quoted += escape ? format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

std::string array(const std::vector<std::string>& items) { return enclose('[', items, ']'); }

std::string object(const std::vector<Member>& members) {
  std::vector<std::string> items;
  for (const Member& member : members) {
    if (!member.value.empty()) items.push_back(format("{}: {}", string(member.name), member.value));
  }
  return enclose('{', items, '}');
}

}  // namespace skua::cli::json
