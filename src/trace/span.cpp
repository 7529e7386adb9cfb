// The slices of the threads' tracks, and which API calls get one.

#include <new>
#include <utility>

#include "base/process.h"
#include "base/system.h"
#include "trace/call_totals.h"
#include "trace/gpu_events.h"
#include "trace/output.h"
#include "trace/thread_track.h"

namespace skua::trace {

struct Span::Slice {
  Category category;
  bool isBrief;
  uint32_t callsAround;  // The thread's `openCalls` before the slice.
  uint64_t usesBefore;   // The same for `trackUses`.
  CallTotal* total;      // Null unless the slice is a call that may do without an event.
  std::string_view kind;
  SubmitId submit;
  Nanoseconds start;
  Nanoseconds end;  // Zero until it is known.
  std::string label;
};

namespace {

using Slice = Span::Slice;

constexpr std::string_view kCategoryNames[] = {"api", "compile", "wait", "submit", "callback"};

// Writing the event of a call this long adds about a fiftieth to it.
constexpr Nanoseconds kShortestCallWithEvent = 10'000;

struct ThreadState {
  uint32_t track;
  uint32_t openCalls;  // Inside the innermost callback.
  uint64_t trackUses;
  bool owesFlush;
};
thread_local constinit ThreadState thisThread{};

// A thread that is ending has none, and then each of its calls gets an event.
struct ThreadMemory {
  CallTotals* totals;
  Slice* spare;

  void close() {
    CallTotals::close(totals);
    delete spare;
  }
};

uint32_t namedTrack() {
  if (thisThread.track == 0) {
    thisThread.track = systemThreadId();
    Event('M', {}, "thread_name", thisThread.track)
        .argument("name", systemThreadName().data())
        .write();
  }
  return thisThread.track;
}

void payFlush() {
  if (std::exchange(thisThread.owesFlush, false)) {
    flush();
  }
}

Slice* openSlice(Category category, std::string_view kind, SubmitId submit) {
  ThreadMemory* memory = PerThread<ThreadMemory>::find();
  Slice* slice = memory ? std::exchange(memory->spare, nullptr) : nullptr;
  slice = slice ? slice : new (std::nothrow) Slice;
  if (!slice) {
    return nullptr;
  }
  ThreadState& thread = thisThread;
  slice->category = category;
  slice->callsAround = thread.openCalls;
  slice->usesBefore = thread.trackUses;
  slice->total = nullptr;
  slice->kind = kind;
  slice->submit = submit;
  slice->end = 0;
  slice->label.clear();
  if (category == Category::Api) {
    ++thread.openCalls;
  } else if (category == Category::Callback) {  // It may never return.
    thread.openCalls = 0;
    payFlush();
  }
  return slice;
}

SKUA_NOINLINE Slice* countOrTimeCall(const char* call, Pace pace) {
  ThreadMemory* memory = PerThread<ThreadMemory>::find();
  memory = memory ? memory : PerThread<ThreadMemory>::open();
  if (memory && !memory->totals) {
    memory->totals = CallTotals::open(namedTrack());
  }
  const bool hasTotals = memory && memory->totals && !wants(kEachCall);
  CallTotal* total = hasTotals ? memory->totals->findOrAdd(call) : nullptr;
  const bool isBrief = total && total->isBrief(pace);
  if (isBrief && total->skip()) {
    return nullptr;
  }
  Slice* slice = openSlice(Category::Api, total ? std::string_view() : call, {});
  if (slice) {
    slice->total = total;
    slice->isBrief = isBrief;
    slice->start = now();
  }
  return slice;
}

bool getsEvent(const Slice& slice) {
  return !slice.total || slice.end - slice.start >= kShortestCallWithEvent ||
         slice.usesBefore != thisThread.trackUses;
}

SKUA_NOINLINE void writeEvent(const Slice& slice) {
  const std::string_view kind = slice.total ? slice.total->name() : slice.kind;
  const bool isCompile = slice.category == Category::Compile;
  const uint32_t track = useThreadTrack();
  Event event('X', kCategoryNames[static_cast<size_t>(slice.category)],
              isCompile && !slice.label.empty() ? std::string_view(slice.label) : kind, track);
  event.between(slice.start, slice.end);
  if (isCompile) {
    event.argument("kind", kind);
  } else if (!slice.label.empty()) {
    event.argument("label", slice.label);
  }
  if (slice.submit.device != 0) {
    event.argument("device", slice.submit.device).argument("serial", slice.submit.serial);
  }
  event.write();
  if (slice.category == Category::Callback && slice.submit.device != 0) {
    addCallbackFlow(slice.submit, track, slice.start);
  }
}

}  // namespace

uint32_t useThreadTrack() noexcept {
  ++thisThread.trackUses;
  return namedTrack();
}

void flushAfterCall() noexcept {
  thisThread.owesFlush = true;
  if (thisThread.openCalls == 0) {
    payFlush();
  }
}

Slice* Span::begin(Category category, const char* kind, SubmitId submit) noexcept {
  return begin(category, std::string_view(kind), submit);
}

Slice* Span::begin(Category category, std::string_view kind, SubmitId submit) noexcept {
  Slice* slice = openSlice(category, kind, submit);
  if (slice) {
    slice->start = now();
  }
  return slice;
}

// Most calls of most programs end in the first return.
Slice* Span::beginCall(const char* call, Pace pace) noexcept {
  const ThreadMemory* memory = PerThread<ThreadMemory>::find();
  CallTotal* total = memory && memory->totals ? memory->totals->findAtOnce(call) : nullptr;
  if (total && total->isBrief(pace) && !wants(kEachCall) && total->skip()) {
    return nullptr;
  }
  return countOrTimeCall(call, pace);
}

// Reading the label is no part of a sample, which stands for calls that read none.
void Span::setLabel(Slice& slice, const void* object, LabelOf get) noexcept {
  if (slice.total && slice.isBrief) {
    return;
  }
  try {
    slice.label = get(object);
  } catch (const std::bad_alloc&) {
    slice.label.clear();
  }
}

void Span::endWith(Slice& slice, const void* made, LabelOf get) noexcept {
  slice.end = now();
  if (getsEvent(slice)) {
    setLabel(slice, made, get);
  }
}

void Span::end(Slice* slice) noexcept {
  const Nanoseconds time = slice->end = slice->end != 0 ? slice->end : now();
  ThreadState& thread = thisThread;
  thread.openCalls = slice->callsAround;
  if (isOn()) {
    if (getsEvent(*slice)) {
      writeEvent(*slice);
    } else {
      slice->total->addTimed(CallTotals::lessClock(time - slice->start), slice->isBrief);
    }
    thread.owesFlush |= slice->category != Category::Api;
    CallTotals::reportAllIfDue(time);
    if (thread.openCalls == 0) {
      payFlush();
    }
  }
  if (ThreadMemory* memory = PerThread<ThreadMemory>::find(); memory && !memory->spare) {
    memory->spare = slice;
  } else {
    delete slice;
  }
}

}  // namespace skua::trace
