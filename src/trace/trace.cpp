#include "trace/trace.h"

#include "base/environment.h"
#include "trace/call_totals.h"
#include "trace/output.h"
#include "trace/thread_track.h"

namespace skua::trace {
namespace {

// No report is sure to come after this one, so each later call gets an event.
struct FlushAtExit {
  ~FlushAtExit() {
    if (isOn()) {
      detail::details |= kEachCall;
      flushEachEventOfThisThread();
      CallTotals::reportAll();
    }
  }
} flushAtExit;

}  // namespace

void start() noexcept {
  const std::string_view path = environmentVariable("SKUA_TRACE");
  if (!path.empty() && openOutput(path.data())) {
    CallTotals::measureClock();
  }
}

Submit Submit::capture(SubmitId id) noexcept {
  return isOn() ? Submit{id, useThreadTrack(), now()} : Submit{};
}

void countMemory(DeviceId device, uint64_t liveBytes, uint64_t awaitingGPUBytes) noexcept {
  Event('C', "memory", "resources", useThreadTrack())
      .at(now())
      .id(device)
      .argument("liveBytes", liveBytes)
      .argument("awaitingGPUBytes", awaitingGPUBytes)
      .write();
}

void countReservedMemory(DeviceId device, uint64_t bytes) noexcept {
  Event('C', "memory", "driver", useThreadTrack())
      .at(now())
      .id(device)
      .argument("reservedBytes", bytes)
      .write();
}

}  // namespace skua::trace
