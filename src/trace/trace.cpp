#include "trace/trace.h"

#include <array>
#include <cstdio>
#include <memory>
#include <mutex>

#include "base/environment.h"
#include "base/process.h"
#include "base/system.h"
#include "trace/output.h"

namespace skua::trace {
namespace {

constexpr std::string_view kCategoryNames[] = {"api", "compile", "wait", "submit", "callback"};

// A device's GPU track is a thread with a number that no real one has.
constexpr uint32_t kGpuTracks = 1'000'000'000;

// The submits that finished last, for the flows of callbacks that are still to come.
SKUA_NEVER_DESTROYED SystemMutex finishedMutex;
std::array<Submit, 4096> finishedSubmits;

Submit& finishedSlot(SubmitId id) {
  return finishedSubmits[(id.serial + uint64_t{id.device} * 1021) % finishedSubmits.size()];
}

// When this thread last ended an urgent slice. The slices around that one are urgent too.
thread_local Nanoseconds lastUrgentEnd = 0;

uint32_t threadTrack() {
  thread_local uint32_t track = 0;
  if (track == 0) {
    track = systemThreadId();
    Event('M', {}, "thread_name", track).argument("name", systemThreadName().data()).write();
  }
  return track;
}

// An arrow from a submit to the slice that starts at `time`.
void addFlow(std::string_view name, const Submit& submit, uint32_t track, Nanoseconds time) {
  static std::atomic<uint64_t> lastFlow{0};
  const uint64_t flow = ++lastFlow;
  Event('s', "flow", name, submit.thread).at(submit.time).id(flow).write();
  Event('f', "flow", name, track).at(time).id(flow).bindToEnclosing().write();
}

void addCallbackFlow(SubmitId id, Nanoseconds time) {
  std::unique_lock lock(finishedMutex);
  const Submit submit = finishedSlot(id);
  lock.unlock();
  if (submit.id.device == id.device && submit.id.serial == id.serial) {
    addFlow("completes", submit, threadTrack(), time);
  }
}

}  // namespace

void start() noexcept {
  if (const std::string_view path = environmentVariable("SKUA_TRACE"); !path.empty()) {
    openOutput(path.data());
  }
}

DeviceId addDevice(std::string_view adapterName) noexcept {
  if (!isOn()) {
    return 0;
  }
  static std::atomic<DeviceId> lastDevice{0};
  const DeviceId device = ++lastDevice;
  char name[kMaxLabelSize];
  std::snprintf(name, sizeof name, "GPU %u: %.*s", device, static_cast<int>(adapterName.size()),
                adapterName.data());
  Event('M', {}, "thread_name", kGpuTracks + device).argument("name", name).write();
  return device;
}

struct Span::Slice {
  Category category;
  std::string_view kind;
  SubmitId submit;
  Nanoseconds start;
  std::string label;
};

Span::Slice* Span::begin(Category category, const char* kind, SubmitId submit) noexcept {
  return begin(category, std::string_view(kind), submit);
}

Span::Slice* Span::begin(Category category, std::string_view kind, SubmitId submit) noexcept {
  try {
    return new Slice{category, kind, submit, now()};
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void Span::setLabel(Slice& slice, const void* object,
                    std::string (*labelOf)(const void*)) noexcept {
  try {
    slice.label = labelOf(object);
  } catch (const std::bad_alloc&) {
    slice.label.clear();
  }
}

void Span::end(Slice* slice) noexcept {
  const std::unique_ptr<Slice> owned(slice);
  if (!isOn()) {
    return;
  }
  const Nanoseconds time = now();
  const auto& [category, kind, submit, start, label] = *slice;
  const bool isCompile = category == Category::Compile;
  Event event('X', kCategoryNames[static_cast<size_t>(category)],
              isCompile && !label.empty() ? std::string_view(label) : kind, threadTrack());
  event.between(start, time);
  if (isCompile) {
    event.argument("kind", kind);
  } else if (!label.empty()) {
    event.argument("label", label);
  }
  if (submit.device != 0) {
    event.argument("device", submit.device).argument("serial", submit.serial);
  }
  event.write();

  if (category == Category::Callback && submit.device != 0) {
    addCallbackFlow(submit, start);
  }
  if (category != Category::Api || lastUrgentEnd >= start) {
    lastUrgentEnd = time;
    flush();
  }
}

void addCommand(const char* call) noexcept {
  const Nanoseconds time = now();
  Event('X', "api", call, threadTrack()).between(time, time).write();
}

Submit Submit::capture(SubmitId id) noexcept {
  return isOn() ? Submit{id, threadTrack(), now()} : Submit{};
}

void addPass(const Submit& submit, const Pass& pass, bool isFirst) noexcept {
  const uint32_t track = kGpuTracks + submit.id.device;
  Event event('X', "gpu", pass.label.empty() ? pass.kind : pass.label, track);
  event.between(pass.start, pass.end)
      .argument("kind", pass.kind)
      .argument("device", submit.id.device)
      .argument("serial", submit.id.serial);
  if (!pass.lastPipeline.empty()) {
    event.argument("lastPipeline", pass.lastPipeline);
  }
  event.write();
  if (isFirst) {
    addFlow("runs", submit, track, pass.start);
  }
}

void finish(const Submit& submit) noexcept {
  {
    const std::lock_guard lock(finishedMutex);
    finishedSlot(submit.id) = submit;
  }
  flush();
}

void countMemory(DeviceId device, uint64_t liveBytes, uint64_t awaitingGPUBytes) noexcept {
  Event('C', "memory", "resources", threadTrack())
      .at(now())
      .id(device)
      .argument("liveBytes", liveBytes)
      .argument("awaitingGPUBytes", awaitingGPUBytes)
      .write();
}

void countReservedMemory(DeviceId device, uint64_t bytes) noexcept {
  Event('C', "memory", "driver", threadTrack())
      .at(now())
      .id(device)
      .argument("reservedBytes", bytes)
      .write();
}

}  // namespace skua::trace
