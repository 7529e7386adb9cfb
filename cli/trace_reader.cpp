#include "trace_reader.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "trace/trace.h"

namespace skua::cli {
namespace {

using Json = nlohmann::json;

const Json& member(const Json& object, const char* name) {
  static const Json kAbsent;
  const auto found = object.find(name);
  return found == object.end() ? kAbsent : *found;
}

Result<double> amount(const Json& object, const char* name) {
  const Json& value = member(object, name);
  REQUIRE(value.is_number() && value.get<double>() >= 0, "\"{}\" must be a number, 0 or more",
          name);
  return value.get<double>();
}

Result<std::string> text(const Json& object, const char* name) {
  const Json& value = member(object, name);
  REQUIRE(value.is_string(), "\"{}\" must be a string", name);
  return value.get<std::string>();
}

class Reader {
 public:
  explicit Reader(TraceSummary& summary) : summary_(summary) {}

  bool hasHeader() const { return hasHeader_; }

  // Returns whether the parser should keep the value. The events are the items of the outer array,
  // or of "traceEvents" in a file that a viewer has saved.
  bool visit(int depth, Json::parse_event_t step, const Json& value) {
    if (depth == 0 && step == Json::parse_event_t::array_start) {
      eventDepth_ = 1;
    } else if (depth == 1 && step == Json::parse_event_t::key) {
      eventDepth_ = value == "traceEvents" ? 2 : kNoDepth;
    } else if (depth == eventDepth_ && step == Json::parse_event_t::object_end) {
      ++eventCount_;
      if (Result<> added = add(value); !added && !firstFault_) {
        firstFault_ = added.takeError().within(format("event {}", eventCount_));
      }
      return false;
    }
    return depth <= kDeepestValue;
  }

  // A fault in an event means nothing until the file is known to be a trace that we can read.
  Result<> outcome() {
    REQUIRE(hasHeader_, "it is not a trace that Skua wrote: it has no \"skua_trace\" event");
    REQUIRE(version_ <= trace::kFormatVersion,
            "its format is version {}, and this skua reads up to version {}; use a newer one",
            version_, trace::kFormatVersion);
    return std::move(firstFault_);
  }

 private:
  static constexpr int kNoDepth = -1;
  static constexpr int kDeepestValue = 4;

  Result<> add(const Json& event) {
    const Json& phase = member(event, "ph");
    const Json& name = member(event, "name");
    const Json& arguments = member(event, "args");
    if (phase == "X") return addSlice(event, arguments);
    if (phase == "M" && name == "skua_trace") {
      hasHeader_ = true;
      TRY_ASSIGN(version_, amount(arguments, "version"));
    } else if (phase == "M" && name == "process_name") {
      TRY_ASSIGN(summary_.program, text(arguments, "name"));
    } else if (phase == "C" && name == "resources") {
      TRY_ASSIGN(const double live, amount(arguments, "liveBytes"));
      TRY_ASSIGN(const double awaiting, amount(arguments, "awaitingGPUBytes"));
      summary_.peakResourceBytes = std::max(summary_.peakResourceBytes, live + awaiting);
    }
    return {};
  }

  Result<> addSlice(const Json& event, const Json& arguments) {
    TRY_ASSIGN(const double start, amount(event, "ts"));
    TRY_ASSIGN(const double duration, amount(event, "dur"));
    summary_.end = std::max(summary_.end, start + duration);
    const Json& category = member(event, "cat");
    if (!category.is_string()) return {};
    const auto& which = category.get_ref<const std::string&>();
    summary_.calls += which == "api";
    summary_.submits += which == "submit";
    if (which != "gpu" && which != "compile" && which != "wait") return {};

    TraceSummary::Key key;
    TRY_ASSIGN(key.name, text(event, "name"));
    if (which != "wait") {
      TRY_ASSIGN(key.kind, text(arguments, "kind"));
    }
    if (key.name == key.kind && arguments.contains("lastPipeline")) {
      TRY_ASSIGN(key.lastPipeline, text(arguments, "lastPipeline"));
    }
    auto& totals = which == "gpu"       ? summary_.passes
                   : which == "compile" ? summary_.compiles
                                        : summary_.waits;
    auto& [stored, total] = *totals.try_emplace(std::move(key)).first;
    total = {total.count + 1, total.time + duration, std::max(total.longest, duration)};
    (which == "wait" ? summary_.stalls : summary_.work)
        .push_back({start, start + duration, &stored});
    return {};
  }

  TraceSummary& summary_;
  int eventDepth_ = kNoDepth;
  uint64_t eventCount_ = 0;
  bool hasHeader_ = false;
  double version_ = 0;
  Error firstFault_;
};

}  // namespace

Result<> readTrace(std::istream& input, TraceSummary& summary) {
  REQUIRE(input.peek() != std::istream::traits_type::eof(), "it is empty");
  Reader reader(summary);
  try {
    std::ignore = Json::parse(input, [&](int depth, Json::parse_event_t step, Json& value) {
      return reader.visit(depth, step, value);
    });
  } catch (const Json::parse_error& error) {
    summary.isCutShort = input.eof() && reader.hasHeader();
    REQUIRE(summary.isCutShort, "it is not JSON in UTF-8: the first fault is at byte {}",
            error.byte);
  } catch (const Json::out_of_range&) {
    return Error(ErrorKind::Validation, "it has a number that is too large");
  }
  return reader.outcome();
}

}  // namespace skua::cli
