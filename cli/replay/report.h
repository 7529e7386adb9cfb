// What a replay has to tell: its warnings and errors as they come, and its counts and times.

#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "replay/definitions.h"

namespace skua::replay {

// The time that the library takes, which leaves out reading the file, comparing and saving.
class Stopwatch {
 public:
  // What the time goes to: a call, the wait for a call's callback, or one of these.
  static constexpr size_t kWaits = kShapeCount;  // Add the call.
  static constexpr size_t kCommands = 2 * kWaits, kQueue = kCommands + 1;

  struct Total {
    Nanoseconds time = 0;
    uint64_t count = 0;
  };

  template <typename Function>
  void time(size_t activity, Function function, uint64_t count = 1) {
    const Nanoseconds start = now();
    function();
    const Nanoseconds taken = now() - start;
    if (isPaused) return;
    total += taken;
    activities[activity].time += taken;
    activities[activity].count += count;
  }

  static std::string nameOfActivity(size_t activity);

  bool isPaused = false;
  Nanoseconds total = 0;
  std::vector<Total> activities{kQueue + 1};
  // The total at the end of each frame, and at each read-back that follows a submit.
  std::vector<Nanoseconds> frameEnds, readBackEnds;
};

class Report {
 public:
  explicit Report(std::function<void(const std::string& line)> print) : print_(std::move(print)) {}

  // The replay is not quite what the program did. The same text is printed once.
  void warn(const std::string& text);
  // These two fail the replay. Only the first few of each are printed.
  void raise(const std::string& text);
  void differ(const std::string& text);

  std::string capturedAdapter, adapter;
  uint64_t calls = 0, skippedCalls = 0;
  uint64_t errors = 0;
  uint64_t readBacks = 0, differentReadBacks = 0, toleratedReadBacks = 0, ignoredReadBacks = 0;
  uint64_t timestampBytes = 0;
  Stopwatch stopwatch;

 private:
  void printFirstFew(uint64_t count, const std::string& text, const char* others);

  const std::function<void(const std::string& line)> print_;
  std::set<std::string> warnings_;
};

// A library's message, safe for a terminal, with its further lines indented.
std::string messageText(std::string_view message);

}  // namespace skua::replay
