#include "common/harness.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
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

std::map<std::string, void (*)()>& workloads() {
  static std::map<std::string, void (*)()> all;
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

int repeat(const std::function<void()>& work) {
  const int least = options().quick ? 1 : 5;
  const double end = now() + (options().quick ? 0 : 0.15);
  int count = 0;
  for (; count < least || now() < end; ++count) work();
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

std::vector<std::string> parse(const std::vector<std::string>& args) {
  std::vector<std::string> names;
  for (size_t i = 0; i < args.size(); ++i) {
    const bool hasValue = i + 1 < args.size();
    if (args[i] == "--quick") {
      parsedOptions.quick = true;
    } else if (args[i] == "--library" && hasValue) {
      parsedOptions.library = args[++i];
    } else if (args[i] == "--wgsl" && hasValue) {
      parsedOptions.wgslFiles.push_back(args[++i]);
    } else if (workloads().contains(args[i])) {
      names.push_back(args[i]);
    } else {
      return {};
    }
  }
  return names;
}

int run(const std::vector<std::string>& args) {
  const std::vector<std::string> names = parse(args);
  if (names.empty()) {
    std::fputs("arguments: [--quick] [--library FILE] [--wgsl FILE]... WORKLOAD...\n", stderr);
    for (const auto& entry : workloads()) std::fprintf(stderr, "  %s\n", entry.first.c_str());
    return 2;
  }
  for (const std::string& name : names) {
    try {
      workloads().at(name)();
    } catch (const std::exception& error) {
      print("failed", name, error.what());
      return 1;  // The device may be in any state, so the rest get a new process.
    }
    print("passed", name);
  }
  return 0;
}

}  // namespace

const Options& options() { return parsedOptions; }

Workload::Workload(const char* name, void (*run)()) { workloads()[name] = run; }

void check(bool ok, std::string_view message) {
  if (!ok) throw std::runtime_error(std::string(message));
}

void reportAdapter(std::string_view name) { print("adapter", name); }
void report(std::string_view row, double value) { print("value", row, std::to_string(value)); }
void reportMoreThan(std::string_view row, double value) {
  print("more-than", row, std::to_string(value));
}
void reportUnmeasurable(std::string_view row, std::string_view reason) {
  print("unmeasurable", row, reason);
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
  repeat([&] { samples.push_back(sample()); });
  return percentile(samples, 0.5);
}

double cpuTimeOf(const std::function<void()>& work) {
  warmUp(work);
  const double start = processCpuTime();
  const int count = repeat(work);
  return (processCpuTime() - start) / count;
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
  // Devices are shared between workloads and live to the end; tearing them down measures nothing.
  std::_Exit(bench::run({argv + 1, argv + argc}));
}
