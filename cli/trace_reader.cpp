#include "trace_reader.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "trace/escape.h"
#include "trace/trace.h"

namespace skua::cli {
namespace {

using Json = nlohmann::json;

const Json& member(const Json& object, const char* name) {
  static const Json kAbsent;
  const auto found = object.find(name);
  return found == object.end() ? kAbsent : *found;
}

Result<double> toAmount(const Json& value, std::string_view name) {
  REQUIRE(value.is_number() && value.get<double>() >= 0, "\"{}\" must be a number, 0 or more",
          trace::escaped(name));
  return value.get<double>();
}

Result<double> amount(const Json& object, const char* name) {
  return toAmount(member(object, name), name);
}

// For an argument that some events, or some versions, do not have.
Result<double> amountOrZero(const Json& object, const char* name) {
  return object.contains(name) ? amount(object, name) : 0.0;
}

Result<Trace::Id> idOrZero(const Json& object, const char* name) {
  TRY_ASSIGN(const double value, amountOrZero(object, name));
  REQUIRE(value < 0x1p63, "\"{}\" is too large", name);
  return static_cast<Trace::Id>(value);
}

// The number in "blur #3".
Result<Trace::Id> idOfPipeline(std::string_view name) {
  Trace::Id id = 0;
  const char* end = name.data() + name.size();
  const std::from_chars_result read = std::from_chars(name.data() + (name.rfind('#') + 1), end, id);
  REQUIRE(read.ec == std::errc() && read.ptr == end, "the pipeline \"{}\" has no number",
          trace::escaped(name));
  return id;
}

// Takes from each call the time of what lies directly inside it.
void addOwnTimes(std::vector<Trace::ThreadSlice>& slices) {
  // A file has nanoseconds, so this is more than any rounding.
  constexpr double kRounding = 0.0004;
  std::sort(slices.begin(), slices.end(), [](const auto& a, const auto& b) {
    return std::tuple(a.thread, a.start, b.end, !a.call) <
           std::tuple(b.thread, b.start, a.end, !b.call);
  });
  std::vector<const Trace::ThreadSlice*> open;
  for (const Trace::ThreadSlice& slice : slices) {
    while (!open.empty() &&
           (open.back()->thread != slice.thread || open.back()->end + kRounding < slice.end)) {
      open.pop_back();
    }
    if (!open.empty() && open.back()->call) open.back()->call->time -= slice.end - slice.start;
    if (slice.call) slice.call->time += slice.end - slice.start;
    open.push_back(&slice);
  }
}

Result<std::string> text(const Json& object, const char* name) {
  const Json& value = member(object, name);
  REQUIRE(value.is_string(), "\"{}\" must be a string", name);
  return value.get<std::string>();
}

class Reader {
 public:
  explicit Reader(Trace& trace) : trace_(trace) {}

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
    REQUIRE(trace_.version <= trace::kFormatVersion,
            "its format is version {}, and this skua reads up to version {}; use a newer one",
            trace_.version, trace::kFormatVersion);
    addOwnTimes(threadSlices_);
    return std::move(firstFault_);
  }

 private:
  static constexpr int kNoDepth = -1;
  static constexpr int kDeepestValue = 5;

  // What every slice has.
  struct Slice {
    const Json& event;
    const Json& arguments;
    double start;
    double duration;
    Trace::Id device;
    Trace::Id serial;

    double end() const { return start + duration; }
  };

  Result<> add(const Json& event) {
    const Json& phase = member(event, "ph");
    const Json& name = member(event, "name");
    const Json& arguments = member(event, "args");
    if (phase == "X") return addSlice(event, arguments);
    if (phase == "M" && name == "skua_pipeline") return addPipeline(event, arguments);
    if (phase == "i" && name == "short calls") return addShortCalls(event, arguments);
    if (phase == "M" && name == "skua_trace") {
      hasHeader_ = true;
      TRY_ASSIGN(trace_.version, amount(arguments, "version"));
    } else if (phase == "i" && name == "skua_trace_cut") {
      TRY_ASSIGN(trace_.sizeReached, amount(arguments, "maxSize"));
    } else if (phase == "M" && name == "process_name") {
      TRY_ASSIGN(trace_.program, text(arguments, "name"));
    } else if (phase == "C" && name == "resources") {
      TRY_ASSIGN(const double live, amount(arguments, "liveBytes"));
      TRY_ASSIGN(const double awaiting, amount(arguments, "awaitingGPUBytes"));
      trace_.peakResourceBytes = std::max(trace_.peakResourceBytes, live + awaiting);
    }
    return {};
  }

  // A pipeline goes by the last label that it was given.
  Result<> addPipeline(const Json& event, const Json& arguments) {
    TRY_ASSIGN(const Trace::Id id, idOrZero(arguments, "pipeline"));
    TRY_ASSIGN(const double time, amountOrZero(event, "ts"));
    if (Trace::Pipeline& pipeline = trace_.pipelines[id]; time >= pipeline.namedAt) {
      pipeline.namedAt = time;
      TRY_ASSIGN(pipeline.kind, text(arguments, "kind"));
      TRY_ASSIGN(pipeline.label, text(arguments, "label"));
      TRY_ASSIGN(pipeline.entryPoints, text(arguments, "entryPoints"));
      TRY_ASSIGN(pipeline.module, text(arguments, "module"));
    }
    return {};
  }

  Result<> addShortCalls(const Json& event, const Json& arguments) {
    TRY_ASSIGN(const double time, amount(event, "ts"));
    trace_.end = std::max(trace_.end, time);
    REQUIRE(arguments.is_object(), "\"args\" must be an object");
    for (const auto& [name, values] : arguments.get_ref<const Json::object_t&>()) {
      REQUIRE(values.is_array() && values.size() >= 3, "\"{}\" must be three numbers",
              trace::escaped(name));
      TRY_ASSIGN(const double count, toAmount(values[0], name));
      TRY_ASSIGN(const double nanoseconds, toAmount(values[1], name));
      TRY_ASSIGN(const double timedCount, toAmount(values[2], name));
      Trace::Call& call = trace_.calls[name];
      call.count += count;
      call.time += nanoseconds / 1000;
      call.isEstimate |= timedCount < count;
    }
    return {};
  }

  Result<> addSlice(const Json& event, const Json& arguments) {
    Slice slice{event, arguments};
    TRY_ASSIGN(slice.start, amount(event, "ts"));
    TRY_ASSIGN(slice.duration, amount(event, "dur"));
    trace_.end = std::max(trace_.end, slice.end());

    using Add = Result<> (Reader::*)(const Slice&);
    static const std::map<Json, Add> kCategories = {
        {"api", &Reader::addCall},        {"callback", &Reader::addCallback},
        {"wait", &Reader::addWait},       {"compile", &Reader::addCompile},
        {"submit", &Reader::addSubmit},   {"gpu", &Reader::addPass},
        {"gpu.copy", &Reader::addCopies}, {"gpu.group", &Reader::addGroup},
        {"gpu.draw", &Reader::addDraw},   {"gpu.dispatch", &Reader::addDispatch}};
    const auto known = kCategories.find(member(event, "cat"));
    if (known == kCategories.end()) return {};
    TRY_ASSIGN(slice.device, idOrZero(arguments, "device"));
    TRY_ASSIGN(slice.serial, idOrZero(arguments, "serial"));
    slice.device = std::max<Trace::Id>(slice.device, 1);
    return (this->*known->second)(slice);
  }

  static Result<Trace::Key> keyOf(const Slice& slice) {
    Trace::Key key;
    TRY_ASSIGN(key.name, text(slice.event, "name"));
    TRY_ASSIGN(key.kind, text(slice.arguments, "kind"));
    return key;
  }

  static Result<Trace::Slice> addTo(Trace::Totals& totals, Trace::Key key, const Slice& slice) {
    TRY_ASSIGN(const double barriers, amountOrZero(slice.arguments, "barriers"));
    TRY_ASSIGN(const double bytes, amountOrZero(slice.arguments, "bytes"));
    auto& [stored, total] = *totals.try_emplace(std::move(key)).first;
    total.add(slice.duration);
    total.barriers += barriers;
    total.bytes += bytes;
    return Trace::Slice{slice.start, slice.end(), &stored};
  }

  // ---- The threads ----

  Result<> addToThread(const Slice& slice, Trace::Call* call) {
    TRY_ASSIGN(const Trace::Id thread, idOrZero(slice.event, "tid"));
    threadSlices_.push_back({thread, slice.start, slice.end(), call});
    return {};
  }

  Result<> addCall(const Slice& slice) {
    TRY_ASSIGN(const std::string name, text(slice.event, "name"));
    Trace::Call& call = trace_.calls[name];
    ++call.count;
    return addToThread(slice, &call);
  }

  Result<> addCallback(const Slice& slice) {
    if (slice.serial != 0) {
      trace_.devices[slice.device].results.push_back({slice.start, slice.serial});
    }
    return addToThread(slice, nullptr);
  }

  Result<> addWait(const Slice& slice) {
    Trace::Key key;
    TRY_ASSIGN(key.name, text(slice.event, "name"));
    if (key.name == "wait for present") {
      trace_.devices[slice.device].presents.push_back({slice.end(), slice.serial});
    }
    TRY_ASSIGN(const Trace::Slice stall, addTo(trace_.waits, std::move(key), slice));
    trace_.stalls.push_back(stall);
    return addToThread(slice, nullptr);
  }

  Result<> addCompile(const Slice& slice) {
    TRY_ASSIGN(Trace::Key key, keyOf(slice));
    TRY_ASSIGN(const Trace::Slice compile, addTo(trace_.compiles, std::move(key), slice));
    trace_.compileSlices.push_back(compile);
    return {};
  }

  Result<> addSubmit(const Slice& slice) {
    trace_.devices[slice.device].submits.push_back({slice.end(), slice.serial});
    return {};
  }

  // ---- The GPU ----

  Result<> addWork(Trace::Totals& totals, Trace::Key key, const Slice& slice, double commands) {
    TRY_ASSIGN(const Trace::Slice added, addTo(totals, std::move(key), slice));
    TRY_ASSIGN(const double barriers, amountOrZero(slice.arguments, "barriers"));
    trace_.devices[slice.device].work.push_back(
        {added, slice.serial, &totals == &trace_.passes, barriers, commands});
    return {};
  }

  // Version 1 has only a pass's last pipeline, which says nothing of its time and is ignored.
  Result<> addPass(const Slice& slice) {
    TRY_ASSIGN(Trace::Key key, keyOf(slice));
    const Json& uses = member(slice.arguments, "pipelines");
    REQUIRE(uses.is_null() || uses.is_object(), "\"pipelines\" must be an object");
    const bool isItemised = slice.arguments.contains("itemised");
    const bool isUnlabelled = key.name == key.kind;
    double commands = 0;
    for (auto use = uses.begin(); use != uses.end(); ++use) {
      TRY_ASSIGN(const Trace::Id id, idOfPipeline(use.key()));
      TRY_ASSIGN(const double count, toAmount(*use, use.key()));
      commands += count;
      Trace::Pipeline& pipeline = trace_.pipelines[id];
      if (uses.size() == 1 && isUnlabelled) key.onlyPipeline = id;
      if (isItemised) continue;
      (uses.size() == 1 ? pipeline.timedUses : pipeline.sharedUses) += count;
      pipeline.time += uses.size() == 1 ? slice.duration : 0;
    }
    key.hasSeveralPipelines = uses.size() > 1 && isUnlabelled;
    if (uses.size() > 1 && !isItemised) {
      (key.kind == "render pass" ? trace_.sharedRenderPasses : trace_.sharedComputePasses)
          .add(slice.duration);
    }
    return addWork(trace_.passes, std::move(key), slice, commands);
  }

  Result<> addCopies(const Slice& slice) {
    TRY_ASSIGN(Trace::Key key, keyOf(slice));
    return addWork(trace_.copies, std::move(key), slice, 0);
  }

  Result<> addGroup(const Slice& slice) {
    TRY_ASSIGN(Trace::Key key, keyOf(slice));
    if (slice.arguments.contains("within")) {
      TRY_ASSIGN(key.within, text(slice.arguments, "within"));
    }
    TRY(addTo(trace_.groups, std::move(key), slice));
    return {};
  }

  Result<> addCommands(const Slice& slice, double count) {
    TRY_ASSIGN(const Trace::Id id, idOrZero(slice.arguments, "pipeline"));
    Trace::Pipeline& pipeline = trace_.pipelines[id];
    pipeline.time += slice.duration;
    pipeline.timedUses += count;
    return {};
  }

  Result<> addDispatch(const Slice& slice) {
    trace_.hasDispatchTimes = true;
    return addCommands(slice, 1);
  }

  Result<> addDraw(const Slice& slice) {
    trace_.hasDrawTimes = true;
    TRY_ASSIGN(const double count, amountOrZero(slice.arguments, "draws"));
    return addCommands(slice, std::max(count, 1.0));
  }

  Trace& trace_;
  std::vector<Trace::ThreadSlice> threadSlices_;
  int eventDepth_ = kNoDepth;
  uint64_t eventCount_ = 0;
  bool hasHeader_ = false;
  Error firstFault_;
};

}  // namespace

Result<> readTrace(std::istream& input, Trace& trace) {
  REQUIRE(input.peek() != std::istream::traits_type::eof(), "it is empty");
  Reader reader(trace);
  try {
    std::ignore = Json::parse(input, [&](int depth, Json::parse_event_t step, Json& value) {
      return reader.visit(depth, step, value);
    });
  } catch (const Json::parse_error& error) {
    trace.isCutShort = input.eof() && reader.hasHeader();
    REQUIRE(trace.isCutShort, "it is not JSON in UTF-8: the first fault is at byte {}", error.byte);
  } catch (const Json::out_of_range&) {
    return Error(ErrorKind::Validation, "it has a number that is too large");
  }
  return reader.outcome();
}

}  // namespace skua::cli
