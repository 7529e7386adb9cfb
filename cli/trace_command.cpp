#include "trace_command.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/file.h"
#include "trace/escape.h"
#include "trace_reader.h"

namespace skua::cli {
namespace {

using Slice = TraceSummary::Slice;

template <typename... Args>
void printLine(FormatString<Args...> pattern, const Args&... args) {
  std::puts(skua::format(pattern, args...).c_str());
}

std::string milliseconds(double microseconds) { return format("{:.3f}", microseconds / 1000); }

// Everything from the file is escaped, so it cannot drive the terminal.
std::string describe(const TraceSummary::Key& key) {
  if (!key.lastPipeline.empty()) {
    return format("{} with pipeline \"{}\"", trace::escaped(key.kind),
                  trace::escaped(key.lastPipeline));
  }
  if (key.kind.empty() || key.kind == key.name) return trace::escaped(key.name);
  return format("{} \"{}\"", trace::escaped(key.kind), trace::escaped(key.name));
}

void printTotals(std::string_view title, const TraceSummary::Totals& totals, size_t top) {
  std::vector<const TraceSummary::Totals::value_type*> rows;
  TraceSummary::Total all;
  for (const auto& row : totals) {
    rows.push_back(&row);
    all.count += row.second.count;
    all.time += row.second.time;
  }
  if (rows.empty()) return printLine("\n{}: none", title);
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto* a, const auto* b) { return a->second.time > b->second.time; });

  printLine("\n{}: {}, taking {} ms", title, all.count, milliseconds(all.time));
  printLine("{:>12} {:>8} {:>11} {:>11}", "total ms", "count", "mean ms", "longest ms");
  for (size_t i = 0; i < std::min(top, rows.size()); ++i) {
    const auto& [key, total] = *rows[i];
    printLine("{:>12} {:>8} {:>11} {:>11}  {}", milliseconds(total.time), total.count,
              milliseconds(total.time / static_cast<double>(total.count)),
              milliseconds(total.longest), describe(key));
  }
  if (rows.size() > top) printLine("  and {} more", rows.size() - top);
}

// The pass or compile that fills most of a stall, with the share that it fills.
std::string busiestDuring(const Slice& stall, const std::vector<Slice>& work) {
  std::map<TraceSummary::Key, double> overlaps;
  for (const Slice& slice : work) {
    const double overlap = std::min(slice.end, stall.end) - std::max(slice.start, stall.start);
    if (overlap > 0) overlaps[*slice.key] += overlap;
  }
  const auto most =
      std::max_element(overlaps.begin(), overlaps.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  if (most == overlaps.end()) return {};
  return format(", {:.0f}% of it during {}",
                100 * std::min(1.0, most->second / (stall.end - stall.start)),
                describe(most->first));
}

void printLongestStalls(TraceSummary& summary, size_t top) {
  std::vector<Slice>& stalls = summary.stalls;
  if (stalls.empty()) return;
  std::stable_sort(stalls.begin(), stalls.end(), [](const Slice& a, const Slice& b) {
    return a.end - a.start > b.end - b.start;
  });
  printLine("\nLongest stalls\n{:>12} {:>11}", "ms", "at ms");
  for (size_t i = 0; i < std::min(top, stalls.size()); ++i) {
    const Slice& stall = stalls[i];
    printLine("{:>12} {:>11}  {}{}", milliseconds(stall.end - stall.start),
              milliseconds(stall.start), describe(*stall.key), busiestDuring(stall, summary.work));
  }
}

Result<> read(const std::string& path, TraceSummary& summary) {
  if (path == "-") return readTrace(std::cin, summary);
  std::error_code ignored;
  REQUIRE(!std::filesystem::is_directory(toPath(path), ignored), "it is a directory");
  std::ifstream file(toPath(path), std::ios::binary);
  REQUIRE(file, "{}", std::strerror(errno));
  return readTrace(file, summary);
}

}  // namespace

int runTrace(const TraceOptions& options) {
  TraceSummary summary;
  const std::string path = trace::escaped(options.file);
  if (const Result<> outcome = read(options.file, summary); !outcome) {
    std::fputs(format("error: cannot read {}: {}\n", path, outcome.error().message()).c_str(),
               stderr);
    return 1;
  }
  if (summary.isCutShort) {
    std::fprintf(stderr, "warning: %s is cut short; this is of the part that it has\n",
                 path.c_str());
  }

  printLine("Trace of {}: {} ms", trace::escaped(summary.program), milliseconds(summary.end));
  printLine("API calls: {}\nSubmits: {}\nPeak memory in resources: {:.1f} MiB", summary.calls,
            summary.submits, summary.peakResourceBytes / (1 << 20));
  printTotals("Passes on the GPU", summary.passes, options.top);
  printTotals("Compiles", summary.compiles, options.top);
  printTotals("Stalls", summary.waits, options.top);
  printLongestStalls(summary, options.top);
  if (std::fflush(stdout) != 0) {
    std::fprintf(stderr, "error: cannot write the summary: %s\n", std::strerror(errno));
    return 1;
  }
  return 0;
}

}  // namespace skua::cli
