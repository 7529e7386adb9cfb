#include "common/harness.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

Options parsedOptions;
std::string currentCase;

std::map<std::string, std::function<void()>>& cases() {
  static std::map<std::string, std::function<void()>> all;
  return all;
}

void print(std::string_view event, std::string_view subject, std::string_view detail = {}) {
  std::string line = std::string(event).append("\t").append(subject).append("\t").append(detail);
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::puts(line.c_str());
  std::fflush(stdout);
}

double read(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / kNano;
}

void warmUp(const std::function<void()>& work) {
  for (int i = 0; i < (options().quick ? 1 : 2); ++i) work();
}

// After `plenty` runs, a third of the time is enough.
int repeat(const std::function<void()>& work, int plenty = INT_MAX) {
  const int least = options().quick ? 1 : 5;
  const double seconds = options().quick ? 0 : 0.15;
  const double start = now();
  int count = 0;
  for (; count < least || now() < start + (count < plenty ? seconds : seconds / 3); ++count) work();
  return count;
}

// NVIDIA's driver has threads of its own that run on timers, with names such as "[vkps] Update".
long contextSwitchesOfOtherThreads() {
  long total = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (task.path().filename() == std::to_string(gettid())) continue;
    std::ifstream status(task.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.find("ctxt_switches:") == std::string::npos) continue;
      total += std::stol(line.substr(line.find(':') + 1));
    }
  }
  return total;
}

std::string nameOf(const std::string& chosen) { return chosen.substr(0, chosen.find(':')); }

// Returns the cases to run, each with its argument, or none if one of them does not exist.
std::vector<std::string> parse(const std::vector<std::string>& args) {
  std::vector<std::string> chosen;
  for (size_t i = 0; i < args.size(); ++i) {
    if (args[i] == "--quick") {
      parsedOptions.quick = true;
    } else if (args[i] == "--library" && i + 1 < args.size()) {
      parsedOptions.library = args[++i];
    } else if (cases().contains(nameOf(args[i]))) {
      chosen.push_back(args[i]);
    } else {
      return {};
    }
  }
  return chosen;
}

int run(const std::vector<std::string>& args) {
  const std::vector<std::string> chosen = parse(args);
  if (chosen.empty()) {
    std::fputs("arguments: [--quick] [--library FILE] CASE[:ARGUMENT]...\n", stderr);
    for (const auto& entry : cases()) std::fprintf(stderr, "  %s\n", entry.first.c_str());
    return 2;
  }
  for (const std::string& each : chosen) {
    const std::string name = nameOf(each);
    currentCase = each;
    parsedOptions.argument = name == each ? "" : each.substr(name.size() + 1);
    try {
      cases()[name]();
    } catch (const std::exception& error) {
      print("failed", currentCase, error.what());
      return 1;
    }
    print("passed", currentCase);
  }
  return 0;
}

}  // namespace

const Options& options() { return parsedOptions; }
const std::string& runningCase() { return currentCase; }

Case::Case(const std::string& name, std::function<void()> run) { cases()[name] = std::move(run); }

void check(bool ok, std::string_view message) {
  if (!ok) throw std::runtime_error(std::string(message));
}

void reportAdapter(std::string_view name) { print("adapter", name); }
void reportCall(std::string_view function) { print("called", function); }
void report(std::string_view row, double value) { print("value", row, std::to_string(value)); }
void report(double value) { report(currentCase, value); }
void reportUnmeasurable(std::string_view reason) { reportUnmeasurable(currentCase, reason); }
void reportMoreThan(std::string_view row, double value) {
  print("more-than", row, std::to_string(value));
}
void reportUnmeasurable(std::string_view row, std::string_view reason) {
  print("unmeasurable", row, reason);
}

void giveUp(double value) {
  reportMoreThan(currentCase, value);
  print("passed", currentCase);
  std::_Exit(0);
}

double now() { return read(CLOCK_MONOTONIC); }
double processCpuTime() { return read(CLOCK_PROCESS_CPUTIME_ID); }
double threadCpuTime() { return read(CLOCK_THREAD_CPUTIME_ID); }

void sleepFor(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

void spinFor(double seconds) {
  for (const double end = now() + seconds; now() < end;) {
  }
}

double percentile(std::vector<double> samples, double fraction) {
  check(!samples.empty(), "no samples were taken");
  std::sort(samples.begin(), samples.end());
  const auto rank = static_cast<size_t>(fraction * static_cast<double>(samples.size()));
  return samples[std::min(rank, samples.size() - 1)];
}

double medianOf(const std::function<double()>& sample) {
  warmUp(sample);
  std::vector<double> samples;
  repeat([&] { samples.push_back(sample()); }, 25);
  return percentile(samples, 0.5);
}

double cpuTimeOf(const std::function<void()>& work) {
  warmUp(work);
  const double start = processCpuTime();
  const int count = repeat(work);
  return (processCpuTime() - start) / count;
}

bool FewSamples::wantsMore() const {
  if (samples_.empty()) return true;
  if (options().quick || now() > start_ + 1) return false;
  return samples_.size() < 4 || now() < warmedUp_ + 0.05;
}

void FewSamples::add(double sample) {
  if (samples_.empty()) warmedUp_ = now();
  samples_.push_back(sample);
}

double FewSamples::median() const {
  return percentile({samples_.begin() + (samples_.size() > 1 ? 1 : 0), samples_.end()}, 0.5);
}

double idleWakeUps() {
  const double seconds = options().quick ? 0.05 : 1;
  sleepFor(seconds / 5);  // Threads that have just finished work are still on their way to sleep.
  const long before = contextSwitchesOfOtherThreads();
  sleepFor(seconds);
  return static_cast<double>(std::max(0L, contextSwitchesOfOtherThreads() - before)) / seconds;
}

}  // namespace bench

int main(int argc, char** argv) {
  // The device lives to the end, because tearing it down measures nothing.
  std::_Exit(bench::run({argv + 1, argv + argc}));
}
