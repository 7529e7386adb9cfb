#include "replay_command.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <numeric>

#include "base/api.h"
#include "base/file.h"
#include "base/mapped_file.h"
#include "base/plug_in.h"
#include "base/undo.h"
#include "png_file.h"
#include "portable_wgsl.h"
#include "replay/listing.h"
#include "replay/player.h"
#include "trace/escape.h"

#ifdef __linux__
// Dawn's Node addon takes the address of these two as it loads, and never calls them here.
extern "C" [[gnu::visibility("default")]] void napi_create_error() {}
extern "C" [[gnu::visibility("default")]] void napi_create_type_error() {}
#endif

namespace skua::cli {
namespace {

using namespace replay;

void print(std::FILE* stream, const std::string& line) {
  if (stream == stderr) std::fflush(stdout);
  std::fprintf(stream, "%s\n", line.c_str());
}

std::string counted(uint64_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

double inMilliseconds(Nanoseconds time) { return static_cast<double>(time) / kMillisecond; }

void warnIfCut(const ReplayOptions& options, bool isWhole, uint64_t callCount) {
  if (isWhole) return;
  print(stderr, format("warning: {} is cut short after {}, as by a crash, a kill or a full disk",
                       trace::escaped(options.file), counted(callCount, "call")));
}

void list(const ReplayOptions& options, std::string_view file) {
  Reader reader(file, true);
  Listing listing(options.full);
  bool hasLines = false;
  {
    const Undo endLine([&] { std::fputs(hasLines ? "\n" : "", stdout); });
    for (Record record; !std::ferror(stdout) && reader.next(record); hasLines = true) {
      std::fputs(listing.textOf(record).c_str(), stdout);
    }
  }
  warnIfCut(options, reader.isWhole() || std::ferror(stdout), reader.callCount());
}

Library loadLibrary(const std::string& path) {
  if (path.empty()) {
    return Library([](const char* name) { return wgpuGetProcAddress({name, WGPU_STRLEN}); });
  }
  try {
    PlugIn plugIn;
    if (const Result<> opened = plugIn.open(path); !opened) {
      throw Failure(messageText(opened.error().message()));
    }
    // Dawn's Node addon has the whole C API, and exports none of it.
    const auto getProc = reinterpret_cast<decltype(&wgpuGetProcAddress)>(
        plugIn.find("wgpuCreateInstance")
            ? nullptr
            : plugIn.findUnexported("_ZN4dawn6native20NativeGetProcAddressE14WGPUStringView"));
    return Library([&](const char* name) {
      return getProc ? getProc(toApi(name)) : reinterpret_cast<WGPUProc>(plugIn.find(name));
    });
  } catch (const Failure& failure) {
    throw std::runtime_error(format("cannot use {}: {}", trace::escaped(path), failure.what()));
  }
}

// Writes FOLDER/KIND-00001.png and so on.
class PictureSaver {
 public:
  explicit PictureSaver(std::string folder) : folder_(std::move(folder)) {
    if (const std::error_code error = createFolders(folder_)) {
      throw std::runtime_error(
          format("cannot make {}: {}", trace::escaped(folder_), error.message()));
    }
  }

  void save(std::string_view kind, const Picture& picture) {
    const std::string path = format("{}/{}-{:05}.png", folder_, kind, ++counts_[kind]);
    ++total_;
    if (!writePng(path, picture.width, picture.height, picture.channelCount,
                  picture.bytes.data())) {
      throw std::runtime_error(
          format("cannot write {}: {}", trace::escaped(path), std::strerror(errno)));
    }
  }

  uint64_t total() const { return total_; }

 private:
  const std::string folder_;
  std::map<std::string_view, uint64_t> counts_;
  uint64_t total_ = 0;
};

// The first of them has the program's start too, so it stands apart.
void printIntervals(std::string_view title, const std::vector<Nanoseconds>& ends) {
  if (ends.empty()) return;
  std::string line =
      format("{}: {}; the first {:.3f} ms", title, ends.size(), inMilliseconds(ends[0]));
  std::vector<std::pair<Nanoseconds, size_t>> rest;
  for (size_t i = 1; i < ends.size(); ++i) rest.emplace_back(ends[i] - ends[i - 1], i + 1);
  std::sort(rest.begin(), rest.end());
  if (!rest.empty()) {
    line += format(
        ", then median {:.3f} ms, mean {:.3f} ms, shortest {:.3f} ms, longest {:.3f} ms (number "
        "{})",
        inMilliseconds(rest[rest.size() / 2].first),
        inMilliseconds(ends.back() - ends[0]) / static_cast<double>(rest.size()),
        inMilliseconds(rest.front().first), inMilliseconds(rest.back().first), rest.back().second);
  }
  print(stdout, line);
}

void printTimes(const Stopwatch& stopwatch, Nanoseconds whole, bool listsEach) {
  constexpr size_t kMostRows = 12;
  print(stdout, format("\nTime in the library: {:.3f} ms, and outside it {:.3f} ms",
                       inMilliseconds(stopwatch.total), inMilliseconds(whole - stopwatch.total)));
  const bool presents = !stopwatch.frameEnds.empty();
  const std::vector<Nanoseconds>& ends = presents ? stopwatch.frameEnds : stopwatch.readBackEnds;
  printIntervals(presents ? "Frames" : "Rounds that end in a read-back", ends);
  for (size_t i = 0; listsEach && i < ends.size(); ++i) {
    print(stdout, format("{:12.3f} ms  {} {}", inMilliseconds(ends[i] - (i ? ends[i - 1] : 0)),
                         presents ? "frame" : "round", i + 1));
  }

  const auto& totals = stopwatch.activities;
  std::vector<size_t> order(totals.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return totals[a].time > totals[b].time; });
  print(stdout, "    total ms     count");
  for (const size_t i : std::span(order).first(listsEach ? order.size() : kMostRows)) {
    if (totals[i].count == 0) continue;
    print(stdout, format("{:12.3f}{:10}  {}", inMilliseconds(totals[i].time), totals[i].count,
                         Stopwatch::nameOfActivity(i)));
  }
}

void printSummary(const Report& report) {
  const auto ifAny = [](uint64_t count, const char* text) {
    return count ? format(", {} {}", count, text) : "";
  };
  std::string line = format("Replayed {}", counted(report.calls, "call"));
  if (!report.adapter.empty()) line += " on " + report.adapter;
  if (report.capturedAdapter != report.adapter && !report.capturedAdapter.empty()) {
    line += ", captured on " + report.capturedAdapter;
  }
  print(stdout, line + ifAny(report.skippedCalls, "of them skipped"));
  const uint64_t equal = report.readBacks - report.differentReadBacks - report.toleratedReadBacks -
                         report.ignoredReadBacks;
  print(stdout, format("Read-backs: {} equal{}{}, {} different{}", equal,
                       ifAny(report.toleratedReadBacks, "within the tolerance"),
                       ifAny(report.ignoredReadBacks, "ignored"), report.differentReadBacks,
                       ifAny(report.timestampBytes, "bytes of timestamps not compared")));
  if (!report.stopwatch.frameEnds.empty()) {
    print(stdout, format("Frames presented: {}", report.stopwatch.frameEnds.size()));
  }
  if (report.errors != 0) {
    print(stdout, format("Errors that the program did not get: {}", report.errors));
  }
}

// Returns whether the replay did as the program had.
bool replay(const ReplayOptions& options, std::string_view file) {
  const Survey survey = Survey::of(file);
  warnIfCut(options, survey.isWhole, survey.callCount);
  const Library library = loadLibrary(options.library);
  Settings settings{.tolerance = {options.tolerance, findNumberType(options.type)},
                    .ignoredLabels = options.ignored,
                    .dawnToggles = options.dawnToggles,
                    .isTrusted = options.trust,
                    .makePortable = makePortable};
  std::optional<PictureSaver> saver;
  if (!options.framesDir.empty()) {
    saver.emplace(options.framesDir);
    settings.save = [&](auto kind, const Picture& picture) { saver->save(kind, picture); };
  }

  Report report([](const std::string& line) { print(stderr, line); });
  if (!options.dawnToggles.empty() && !library.isDawn()) {
    report.warn("--dawn-toggle has no effect, since the library is not Dawn");
  }
  const Nanoseconds start = now();
  play(file, survey, library, settings, report);
  const Nanoseconds taken = now() - start;
  printSummary(report);
  if (saver) {
    print(stdout, format("Saved {} in {}", counted(saver->total(), "picture"),
                         trace::escaped(options.framesDir)));
  }
  if (options.time) printTimes(report.stopwatch, taken, options.full);
  return report.differentReadBacks == 0 && report.errors == 0;
}

}  // namespace

std::vector<std::string> numberTypeNames() {
  std::vector<std::string> names;
  for (const NumberType& type : kNumberTypes) names.emplace_back(type.name);
  return names;
}

int runReplay(const ReplayOptions& options) {
  try {
    MappedFile file;
    if (const Result<> opened = file.open(options.file); !opened) {
      throw Failure(std::string(opened.error().message()));
    }
    if (!options.list) return replay(options, file.bytes()) ? 0 : 1;
    list(options, file.bytes());
    return 0;
  } catch (const Failure& failure) {
    print(stderr, format("error: cannot {} {}: {}", options.list ? "read" : "replay",
                         trace::escaped(options.file), failure.what()));
    return 1;
  }
}

}  // namespace skua::cli
