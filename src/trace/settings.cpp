#include "trace/settings.h"

#include <charconv>

#include "base/environment.h"
#include "base/log.h"
#include "trace/trace.h"

namespace skua::trace {
namespace {

uint8_t detailsNamed(std::string_view word) {
  constexpr std::pair<std::string_view, uint8_t> kWords[] = {
      {"calls", kEachCall},
      {"dispatches", kEachDispatch},
      {"draws", kEachDraw},
      {"all", kEachCall | kEachDispatch | kEachDraw}};
  for (const auto& [name, details] : kWords) {
    if (equalIgnoringCase(word, name)) {
      return details;
    }
  }
  log(LogLevel::Warning,
      "SKUA_TRACE_DETAIL: \"{}\" is ignored; the words are calls, dispatches, draws and all", word);
  return 0;
}

// The power of two for "M", "MB", "MiB" and their like, or -1.
int shiftOfUnit(std::string_view unit) {
  constexpr std::string_view kLetters = "kmg";
  const size_t letter =
      unit.empty() ? kLetters.npos : kLetters.find(static_cast<char>(unit[0] | 32));
  if (letter == kLetters.npos) {
    return unit.empty() || equalIgnoringCase(unit, "b") ? 0 : -1;
  }
  unit.remove_prefix(1);
  const bool isKnown =
      unit.empty() || equalIgnoringCase(unit, "b") || equalIgnoringCase(unit, "ib");
  return isKnown ? 10 * static_cast<int>(letter + 1) : -1;
}

}  // namespace

uint8_t parseDetails(std::string_view list) noexcept {
  uint8_t details = 0;
  for (std::string_view word; !(word = takeListItem(list)).empty();) {
    details |= detailsNamed(word);
  }
  return details;
}

uint64_t parseMaxSize(std::string_view text) noexcept {
  text = trimmed(text);
  if (text.empty()) {
    return kDefaultMaxSize;
  }
  if (equalIgnoringCase(text, "unlimited")) {
    return UINT64_MAX;
  }
  uint64_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const int shift = shiftOfUnit(trimmed(text.substr(end - text.data())));
  if (shift >= 0 && number <= UINT64_MAX >> shift && number << shift >= kLeastMaxSize) {
    return number << shift;
  }
  log(LogLevel::Warning,
      "SKUA_TRACE_MAX_SIZE: \"{}\" is ignored; give a whole number of at least 4K, such as 500M or "
      "2G, or \"unlimited\"",
      text);
  return kDefaultMaxSize;
}

}  // namespace skua::trace
