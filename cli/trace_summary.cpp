#include "trace_summary.h"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "trace/escape.h"
#include "trace_frames.h"

namespace skua::cli {
namespace {

using trace::escaped;

template <typename... Args>
void printLine(FormatString<Args...> pattern, const Args&... args) {
  std::puts(skua::format(pattern, args...).c_str());
}

// Rounding may leave a difference of times just below zero.
std::string decimal(double value) { return format("{:.3f}", value > 0 ? value : 0.0); }
std::string milliseconds(double microseconds) { return decimal(microseconds / 1000); }
std::string mean(double total, double count) { return decimal(count > 0 ? total / count : 0); }
std::string whole(double count) { return format("{:.0f}", count); }

std::string percent(double part, double all) {
  return format("{:.0f}%", part > 0 && all > 0 ? 100 * std::min(1.0, part / all) : 0.0);
}

std::string sizeText(double bytes) {
  return bytes < (1 << 20) ? format("{:.1f} KiB", bytes / (1 << 10))
                           : format("{:.1f} MiB", bytes / (1 << 20));
}

// Of a table. Its text is in columns already.
struct Row {
  double rank;
  std::string text;
};

void printHighest(std::vector<Row> rows, size_t top) {
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row& a, const Row& b) { return a.rank > b.rank; });
  for (size_t i = 0; i < std::min(top, rows.size()); ++i) printLine("{}", rows[i].text);
  if (rows.size() > top) printLine("  and {} more", rows.size() - top);
}

std::vector<Trace::Id> busiestDevices(const Trace& trace, size_t most) {
  std::vector<std::pair<double, Trace::Id>> ranked;
  for (const auto& [id, device] : trace.devices) {
    double time = 0;
    for (const Trace::Work& work : device.work) time += work.slice.end - work.slice.start;
    ranked.emplace_back(-time, id);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<Trace::Id> ids;
  for (size_t i = 0; i < std::min(most, ranked.size()); ++i) ids.push_back(ranked[i].second);
  return ids;
}

// How much of a stall each pass, copy or compile fills.
using Overlaps = std::map<Trace::Key, double>;

// Those of each stall, from one sweep through the trace.
std::vector<Overlaps> overlapsOf(const std::vector<Trace::Slice>& stalls, const Trace& trace) {
  std::vector<Trace::Slice> slices = trace.compileSlices;
  for (const auto& [id, device] : trace.devices) {
    for (const Trace::Work& work : device.work) slices.push_back(work.slice);
  }
  std::sort(slices.begin(), slices.end(),
            [](const Trace::Slice& a, const Trace::Slice& b) { return a.start < b.start; });
  std::vector<size_t> byStart(stalls.size());
  std::iota(byStart.begin(), byStart.end(), 0);
  std::sort(byStart.begin(), byStart.end(),
            [&](size_t a, size_t b) { return stalls[a].start < stalls[b].start; });

  std::vector<Overlaps> overlaps(stalls.size());
  std::vector<Trace::Slice> running;  // At the start of the stall.
  auto next = slices.begin();
  for (const size_t i : byStart) {
    const Trace::Slice& stall = stalls[i];
    const auto add = [&](const Trace::Slice& slice) {
      const double overlap = std::min(slice.end, stall.end) - std::max(slice.start, stall.start);
      if (overlap > 0) overlaps[i][*slice.key] += overlap;
    };
    for (; next != slices.end() && next->start < stall.start; ++next) running.push_back(*next);
    std::erase_if(running, [&](const Trace::Slice& slice) { return slice.end <= stall.start; });
    for (const Trace::Slice& slice : running) add(slice);
    for (auto later = next; later != slices.end() && later->start < stall.end; ++later) add(*later);
  }
  return overlaps;
}

class Summary {
 public:
  Summary(const Trace& trace, const TraceOptions& options)
      : trace_(trace),
        options_(options),
        isVersion1_(trace.version < 2),
        shownDevices_(busiestDevices(trace, options.top)) {
    for (const auto& [id, pipeline] : trace.pipelines) {
      labelCounts_[{pipeline.kind, pipeline.label}] += pipeline.timedUses + pipeline.sharedUses > 0;
    }
  }

  void print() const {
    printOverview();
    printTotals("Passes on the GPU", trace_.passes, isVersion1_ ? Extra::None : Extra::Barriers);
    printPipelines();
    if (!isVersion1_) {
      printTotals("Debug groups on the GPU", trace_.groups, Extra::Barriers);
      printTotals("Copies on the GPU", trace_.copies, Extra::Bytes);
    }
    printCalls();
    printFrames();
    printTotals("Compiles", trace_.compiles, Extra::None);
    printTotals("Stalls", trace_.waits, Extra::None);
    printLongestStalls();
  }

 private:
  enum class Extra : uint8_t { None, Barriers, Bytes };

  // ---- Names ----

  // A pipeline shows its number unless its label tells it from all the others that were used.
  std::string nameOfPipeline(Trace::Id id) const {
    const Trace::Pipeline& pipeline = trace_.pipelines.at(id);
    if (!pipeline.label.empty()) {
      const bool isUnique = labelCounts_.at({pipeline.kind, pipeline.label}) <= 1;
      return format("\"{}\"{}", escaped(pipeline.label), isUnique ? "" : format(" #{}", id));
    }
    if (pipeline.entryPoints.empty()) return format("#{}", id);
    return format("#{} ({}{})", id, escaped(pipeline.entryPoints),
                  pipeline.module.empty() ? "" : format(" in \"{}\"", escaped(pipeline.module)));
  }

  std::string describePipeline(Trace::Id id) const {
    return format("{} {}", escaped(trace_.pipelines.at(id).kind), nameOfPipeline(id));
  }

  std::string describe(const Trace::Key& key) const {
    if (key.onlyPipeline) {
      return format("{} of pipeline {}", escaped(key.kind), nameOfPipeline(*key.onlyPipeline));
    }
    if (key.hasSeveralPipelines) return escaped(key.kind) + " of several pipelines";
    const std::string name = key.kind.empty() || key.kind == key.name
                                 ? escaped(key.name)
                                 : format("{} \"{}\"", escaped(key.kind), escaped(key.name));
    return key.within.empty() ? name : format("{} in \"{}\"", name, escaped(key.within));
  }

  // ---- The parts, in order ----

  void printOverview() const {
    printLine("Trace of {}: {} ms", escaped(trace_.program), milliseconds(trace_.end));
    if (trace_.sizeReached) {
      printLine(
          "The trace was cut there, at its limit of {}; what the program did later is missing.\n"
          "SKUA_TRACE_MAX_SIZE raises the limit.",
          sizeText(*trace_.sizeReached));
    }
    double calls = 0;
    double barriers = 0;
    size_t submits = 0;
    for (const auto& [name, call] : trace_.calls) calls += call.count;
    for (const auto& [id, device] : trace_.devices) {
      submits += device.submits.size();
      for (const Trace::Work& work : device.work) barriers += work.barriers;
    }
    printLine("API calls: {}\nSubmits: {}", whole(calls), submits);
    if (!isVersion1_) printLine("Barriers: {}", whole(barriers));
    printLine("Peak memory in resources: {:.1f} MiB", trace_.peakResourceBytes / (1 << 20));

    for (const Trace::Id id : shownDevices_) {
      if (trace_.devices.at(id).work.empty()) continue;
      const Coverage busy = busyTimeOf(trace_.devices.at(id));
      const double span = busy.end() - busy.start();
      const double idle = span - busy.between(busy.start(), busy.end());
      printLine("GPU {}: idle for {}{} of the {} ms from its first work to its last", id,
                isVersion1_ ? "at most " : "", percent(idle, span), milliseconds(span));
    }
    if (const size_t rest = trace_.devices.size() - shownDevices_.size(); rest != 0) {
      printLine("  and {} more devices, which did less", rest);
    }
    if (isVersion1_) {
      printLine(
          "This trace is of version 1. It has no times of pipelines, debug groups, copies or\n"
          "encoders' commands, and no counts of barriers.");
    }
  }

  void printTotals(std::string_view title, const Trace::Totals& totals, Extra extra) const {
    if (totals.empty()) return printLine("\n{}: none", title);
    const auto column = [&](std::string_view barriers, std::string_view bytes) {
      return extra == Extra::None ? ""
                                  : format(" {:>11}", extra == Extra::Bytes ? bytes : barriers);
    };
    std::vector<Row> rows;
    Trace::Total all;
    for (const auto& [key, total] : totals) {
      all.count += total.count;
      all.time += key.within.empty() ? total.time : 0;  // The others are inside those.
      rows.push_back(
          {total.time,
           format("{:>12} {:>8} {:>11} {:>11}{}  {}", milliseconds(total.time), whole(total.count),
                  milliseconds(total.time / total.count), milliseconds(total.longest),
                  column(whole(total.barriers), decimal(total.bytes / (1 << 20))), describe(key))});
    }
    printLine("\n{}: {}, taking {} ms", title, whole(all.count), milliseconds(all.time));
    printLine("{:>12} {:>8} {:>11} {:>11}{}", "total ms", "count", "mean ms", "longest ms",
              column("barriers", "MiB"));
    printHighest(std::move(rows), options_.top);
  }

  // The passes that cannot be divided are rows too, so that the ranking shows how much is unknown.
  void printPipelines() const {
    const Trace::Total& compute = trace_.sharedComputePasses;
    const Trace::Total& render = trace_.sharedRenderPasses;
    double all = compute.time + render.time;
    for (const auto& [id, pipeline] : trace_.pipelines) all += pipeline.time;

    std::vector<Row> rows;
    const auto addRow = [&](double time, double count, const std::string& name) {
      rows.push_back({time, format("{:>12} {:>8} {:>11} {:>11}  {}", milliseconds(time),
                                   whole(count), mean(time, count), percent(time, all), name)});
    };
    for (const auto& [id, pipeline] : trace_.pipelines) {
      if (pipeline.timedUses == 0) continue;
      const std::string rest = format(", without its {} uses below", whole(pipeline.sharedUses));
      addRow(pipeline.time, pipeline.timedUses,
             describePipeline(id) + (pipeline.sharedUses > 0 ? rest : ""));
    }
    if (compute.count > 0) {
      addRow(compute.time, compute.count, "not known: compute passes of several pipelines");
    }
    if (render.count > 0) {
      addRow(render.time, render.count, "not known: render passes of several pipelines");
    }
    if (rows.empty()) return;

    printLine("\nGPU time by pipeline: {} ms", milliseconds(all));
    printLine("{:>12} {:>8} {:>11} {:>11}", "total ms", "count", "mean us", "share");
    printHighest(std::move(rows), options_.top);
    if (trace_.hasDispatchTimes) {
      printLine("Each dispatch ran alone, so passes took longer than they otherwise do.");
    }
    if (trace_.hasDrawTimes) {
      printLine("Draws overlap, so each has the time from the end of the one before to its own.");
    }
    printSharedUses(compute.count > 0, render.count > 0);
  }

  void printSharedUses(bool hasDispatches, bool hasDraws) const {
    if (!hasDispatches && !hasDraws) return;
    std::vector<Row> rows;
    for (const auto& [id, pipeline] : trace_.pipelines) {
      if (pipeline.sharedUses == 0) continue;
      rows.push_back({pipeline.sharedUses,
                      format("{:>12}  {}", whole(pipeline.sharedUses), describePipeline(id))});
    }
    printLine("\nPipelines in passes of several, by uses and not by time\n{:>12}", "uses");
    printHighest(std::move(rows), options_.top);
    const std::string_view words = !hasDraws       ? "dispatches"
                                   : hasDispatches ? "dispatches,draws"
                                                   : "draws";
    printLine("For the time of each, trace again with SKUA_TRACE_DETAIL={}.", words);
  }

  void printCalls() const {
    double all = 0;
    for (const auto& [name, call] : trace_.calls) all += call.time;
    std::vector<Row> rows;
    bool hasEstimate = false;
    for (const auto& [name, call] : trace_.calls) {
      const std::string_view sign = call.isEstimate ? "~" : "";
      hasEstimate |= call.isEstimate;
      rows.push_back(
          {call.time, format("{:>12} {:>8} {:>11} {:>11}  {}",
                             format("{}{}", sign, milliseconds(call.time)), whole(call.count),
                             mean(call.time, call.count), percent(call.time, all), escaped(name))});
    }
    if (rows.empty()) return;
    printLine("\nCPU time by call, without stalls and callbacks: {} ms", milliseconds(all));
    printLine("{:>12} {:>8} {:>11} {:>11}", "total ms", "count", "mean us", "share");
    printHighest(std::move(rows), options_.top);
    if (hasEstimate) printLine("A time with ~ is estimated from a sample. Every count is exact.");
  }

  void printFrames() const {
    const Coverage stalls(trace_.stalls);
    const Coverage compiles(trace_.compileSlices);
    for (const Trace::Id id : shownDevices_) {
      const auto [endedBy, frames] = framesOf(trace_.devices.at(id), stalls, compiles);
      if (frames.empty()) continue;
      printLine("\nFrames of GPU {}: {}, each ended by {}", id, frames.size(), endedBy);
      printLine("{:>12} {:>11} {:>9} {:>9} {:>5} {:>9} {:>10} {:>7} {:>6} {:>8} {:>8}", "frame",
                "at ms", "ms", "GPU ms", "idle", "stall ms", "compile ms", "submits", "passes",
                "commands", "barriers");
      if (options_.listsFrames) {
        for (const Frame& frame : frames) printFrame(frame, "");
      } else {
        printMedianAndLongest(frames);
      }
    }
  }

  void printMedianAndLongest(std::vector<Frame> frames) const {
    std::stable_sort(frames.begin(), frames.end(),
                     [](const Frame& a, const Frame& b) { return a.length > b.length; });
    const size_t median = frames.size() / 2;
    const size_t shown = std::min(options_.top, frames.size());
    for (size_t i = 0; i < frames.size(); ++i) {
      if (i < shown || i == median) printFrame(frames[i], i == median ? "  median" : "");
    }
    if (const size_t rest = frames.size() - shown - (median >= shown); rest != 0) {
      printLine("  and {} more, which --frames lists", rest);
    }
  }

  void printFrame(const Frame& frame, std::string_view note) const {
    printLine("{:>12} {:>11} {:>9} {:>9} {:>5} {:>9} {:>10} {:>7} {:>6} {:>8} {:>8}{}",
              frame.number, milliseconds(frame.start), milliseconds(frame.length),
              milliseconds(frame.gpuTime), percent(frame.idleTime, frame.length),
              milliseconds(frame.stallTime), milliseconds(frame.compileTime), whole(frame.submits),
              whole(frame.passes), isVersion1_ ? "?" : whole(frame.commands),
              isVersion1_ ? "?" : whole(frame.barriers), note);
  }

  // The pass, copy or compile that fills most of a stall, with its share, if that is worth saying.
  std::string busiestDuring(const Trace::Slice& stall, const Overlaps& overlaps) const {
    const auto most =
        std::max_element(overlaps.begin(), overlaps.end(),
                         [](const auto& a, const auto& b) { return a.second < b.second; });
    if (most == overlaps.end() || most->second < (stall.end - stall.start) / 100) return {};
    return format(", {} of it during {}", percent(most->second, stall.end - stall.start),
                  describe(most->first));
  }

  void printLongestStalls() const {
    std::vector<Trace::Slice> stalls = trace_.stalls;
    if (stalls.empty()) return;
    std::stable_sort(stalls.begin(), stalls.end(), [](const auto& a, const auto& b) {
      return a.end - a.start > b.end - b.start;
    });
    stalls.resize(std::min(options_.top, stalls.size()));
    const std::vector<Overlaps> overlaps = overlapsOf(stalls, trace_);
    printLine("\nLongest stalls\n{:>12} {:>11}", "ms", "at ms");
    for (size_t i = 0; i < stalls.size(); ++i) {
      const Trace::Slice& stall = stalls[i];
      printLine("{:>12} {:>11}  {}{}", milliseconds(stall.end - stall.start),
                milliseconds(stall.start), describe(*stall.key), busiestDuring(stall, overlaps[i]));
    }
  }

  const Trace& trace_;
  const TraceOptions& options_;
  const bool isVersion1_;
  const std::vector<Trace::Id> shownDevices_;
  // How many of the pipelines that were used have each kind and label.
  std::map<std::pair<std::string, std::string>, size_t> labelCounts_;
};

}  // namespace

void printSummary(const Trace& trace, const TraceOptions& options) {
  Summary(trace, options).print();
}

}  // namespace skua::cli
