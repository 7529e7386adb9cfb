#include "replay/report.h"

#include "base/format.h"
#include "trace/escape.h"

namespace skua::replay {

std::string Stopwatch::nameOfActivity(size_t activity) {
  if (activity == kCommands) return "commands of encoders";
  if (activity == kQueue) return "waiting for the queue";
  const std::string_view call = nameOf(static_cast<ShapeId>(activity % kWaits));
  return format("{}{}", activity < kWaits ? "" : "waiting for ", call);
}

void Report::warn(const std::string& text) {
  constexpr size_t kMostWarnings = 100;
  if (warnings_.size() < kMostWarnings && warnings_.insert(text).second) {
    print_("warning: " + text);
  }
}

void Report::raise(const std::string& text) { printFirstFew(++errors, text, "errors"); }

void Report::differ(const std::string& text) {
  printFirstFew(++differentReadBacks, text, "read-backs that differ");
}

void Report::printFirstFew(uint64_t count, const std::string& text, const char* others) {
  constexpr uint64_t kMostPrinted = 10;
  if (count <= kMostPrinted) {
    print_("error: " + text);
  } else if (count == kMostPrinted + 1) {
    print_(format("error: further {} are only counted", others));
  }
}

std::string messageText(std::string_view message) {
  constexpr std::string_view kKept = "\n\"\\";
  message = trace::shortened(message.substr(0, message.find_last_not_of('\n') + 1), 4096);
  std::string text;
  for (size_t end; (end = message.find_first_of(kKept)) != message.npos;) {
    text += trace::escaped(message.substr(0, end)) + message[end];
    message.remove_prefix(end + 1);
  }
  return indented(text + trace::escaped(message));
}

}  // namespace skua::replay
