// What every benchmark program shares: its command line, clocks, statistics and output.
// A process runs the cases that it is given in order, up to the first that fails, and prints one
// line per event for run.py to read.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct Options {
  std::string library;   // The WebGPU implementation to load.
  std::string argument;  // What follows the colon in CASE:ARGUMENT, such as a size or a file.
  bool quick = false;    // Check results with as little work as possible.
};
const Options& options();
// Its name, with its argument.
const std::string& runningCase();

// A static instance makes `run` available under `name`.
struct Case {
  Case(const std::string& name, std::function<void()> run);
};

// Fails the case, by an exception, unless `ok`.
void check(bool ok, std::string_view message);

void reportAdapter(std::string_view name);
void reportCall(std::string_view function);
void report(std::string_view row, double value);
// Reports for the row that has the name of the running case.
void report(double value);
void reportUnmeasurable(std::string_view reason);
// The event measured had still not happened at `value`.
void reportMoreThan(std::string_view row, double value);
void reportUnmeasurable(std::string_view row, std::string_view reason);
// Ends the process from any thread. The running case, which must be its last, passes and took more
// than `value`.
[[noreturn]] void giveUp(double value);

// Clocks and durations are in seconds; these convert a duration for a report.
constexpr double kMilli = 1e3;
constexpr double kMicro = 1e6;
constexpr double kNano = 1e9;

double now();
double processCpuTime();
double threadCpuTime();
void sleepFor(double seconds);
// Passes time without leaving the processor, so that the next call is not timed on a cold core.
void spinFor(double seconds);

template <typename Work>
double timed(const Work& work) {
  const double start = now();
  work();
  return now() - start;
}

double percentile(std::vector<double> samples, double fraction);

// Both warm up, then repeat for 0.15 s and at least five times.
// The first gives the median of what `sample` returns, and stops after 0.05 s if it has 25 samples.
// The second gives the mean CPU time of all threads, so that work handed to another is counted.
double medianOf(const std::function<double()>& sample);
double cpuTimeOf(const std::function<void()>& work);

// The samples of work that may be very slow on some implementation. The first run is a warm-up,
// and at least three runs and 0.05 s follow it. But no run starts after the first second, so the
// warm-up may be the only sample.
class FewSamples {
 public:
  bool wantsMore() const;
  void add(double sample);
  double median() const;

 private:
  double start_ = now();
  double warmedUp_ = 0;
  std::vector<double> samples_;
};

// How often per second the process's other threads run while this one sleeps.
double idleWakeUps();

}  // namespace bench
