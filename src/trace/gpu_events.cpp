#include "trace/gpu_events.h"

#include <cstdio>
#include <mutex>
#include <vector>

#include "base/format.h"
#include "base/system.h"
#include "trace/output.h"
#include "trace/thread_track.h"

namespace skua::trace {
namespace {

constexpr std::string_view kWorkCategories[] = {"gpu", "gpu.group", "gpu.copy", "gpu.dispatch",
                                                "gpu.draw"};

// A device's GPU track is a thread with a number that no real one has.
constexpr uint32_t kGpuTracks = 1'000'000'000;

// The submits that finished last, for the flows of callbacks that are still to come.
SKUA_NEVER_DESTROYED SystemMutex finishedMutex;
std::array<Submit, 4096> finishedSubmits;

Submit& finishedSlot(SubmitId id) {
  return finishedSubmits[(id.serial + uint64_t{id.device} * 1021) % finishedSubmits.size()];
}

// What events call each pipeline: "blur #3". Each has had an event, so the bound on the file's size
// bounds this too. It is never destroyed, since work may finish during exit.
SKUA_NEVER_DESTROYED SystemMutex pipelinesMutex;
std::vector<std::string>* pipelineNames = nullptr;

// Needs the lock.
std::string_view nameOfPipeline(PipelineId id) {
  return id == 0 ? "#0" : std::string_view((*pipelineNames)[id - 1]);
}

// An arrow from a submit to the slice that starts at `time`.
void addFlow(std::string_view name, const Submit& submit, uint32_t track, Nanoseconds time) {
  static std::atomic<uint64_t> lastFlow{0};
  const uint64_t flow = ++lastFlow;
  Event('s', "flow", name, submit.thread).at(submit.time).id(flow).write();
  Event('f', "flow", name, track).at(time).id(flow).bindToEnclosing().write();
}

}  // namespace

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

PipelineId describePipeline(PipelineId id, const PipelineNames& names) noexcept {
  try {
    constexpr size_t kRoomForId = 12;
    const std::string_view name = shortened(names.label.empty() ? names.entryPoints : names.label,
                                            kMaxLabelSize - kRoomForId);
    const std::lock_guard lock(pipelinesMutex);
    pipelineNames = pipelineNames ? pipelineNames : new std::vector<std::string>;
    const auto known = id != 0 ? id : static_cast<PipelineId>(pipelineNames->size() + 1);
    if (known >> kPipelineIdBits != 0) {
      return 0;
    }
    std::string text = format("{} #{}", name, known);
    (id != 0 ? (*pipelineNames)[id - 1] : pipelineNames->emplace_back()) = std::move(text);
    id = known;
  } catch (const std::bad_alloc&) {
    return id;
  }
  Event('M', {}, "skua_pipeline", useThreadTrack())
      .at(now())
      .argument("pipeline", id)
      .argument("kind", names.kind)
      .argument("label", names.label)
      .argument("entryPoints", names.entryPoints)
      .argument("module", names.module)
      .write();
  return id;
}

void addWork(const Submit& submit, const GpuWork& work, Nanoseconds start, Nanoseconds end,
             uint32_t barriers) noexcept {
  using enum GpuWork::Category;
  const bool isOneCommand = work.category == Dispatch || work.category == Draw;
  std::unique_lock lock = lockUnlessAlone(pipelinesMutex);
  if (!lock) {
    return;
  }
  const std::string_view name = work.label.empty() ? work.kind : work.label;
  Event event('X', kWorkCategories[static_cast<size_t>(work.category)],
              isOneCommand ? nameOfPipeline(work.pipeline) : name, kGpuTracks + submit.id.device);
  event.between(start, end)
      .argument("kind", work.kind)
      .argument("device", submit.id.device)
      .argument("serial", submit.id.serial)
      .argument(isOneCommand ? "pipeline" : "barriers", isOneCommand ? work.pipeline : barriers);
  for (const auto& [figure, value] : work.figures) {
    if (figure) {
      event.argument(figure, value);
    }
  }
  if (!work.within.empty()) {
    event.argument("within", work.within);
  }
  if (work.isItemised) {
    event.argument("itemised", 1);
  }
  if (work.category == Pass) {
    event.beginObject("pipelines");
    for (const auto& [pipeline, count] : work.uses) {
      event.member(nameOfPipeline(pipeline), count);
    }
    event.endObject();
  }
  lock.unlock();
  event.write();
}

void addFlowToWork(const Submit& submit, Nanoseconds start) noexcept {
  addFlow("runs", submit, kGpuTracks + submit.id.device, start);
}

void finish(const Submit& submit) noexcept {
  {
    const std::lock_guard lock(finishedMutex);
    finishedSlot(submit.id) = submit;
  }
  flushAfterCall();
}

void addCallbackFlow(SubmitId id, uint32_t track, Nanoseconds start) noexcept {
  std::unique_lock lock(finishedMutex);
  const Submit submit = finishedSlot(id);
  lock.unlock();
  if (submit.id.device == id.device && submit.id.serial == id.serial) {
    addFlow("completes", submit, track, start);
  }
}

}  // namespace skua::trace
