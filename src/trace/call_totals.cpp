#include "trace/call_totals.h"

#include <algorithm>
#include <mutex>
#include <new>

#include "base/system.h"
#include "trace/output.h"

namespace skua::trace {
namespace {

constexpr uint8_t kColdCalls = 16;
constexpr int kMeanBits = 8;

SKUA_NEVER_DESTROYED SystemMutex tablesMutex;
constinit IntrusiveList<CallTotals> tables;
std::atomic<Nanoseconds> nextReport{0};
std::atomic<Nanoseconds> clockTime{0};

constexpr uint8_t bitOf(Pace pace) { return 1 << static_cast<int>(pace); }

uint8_t briefPacesOf(std::string_view call) {
  if (call.ends_with("GetBindGroupLayout")) {  // Some programs call it for every dispatch.
    return UINT8_MAX;
  }
  if (call.ends_with("Release")) {
    return bitOf(Pace::Brief) | bitOf(Pace::ByName);
  }
  const bool isGetter = call.find("Get") != call.npos || call.find("Has") != call.npos;
  return isGetter || call.ends_with("AddRef") ? ~bitOf(Pace::Any) : bitOf(Pace::Brief);
}

}  // namespace

void CallTotal::addTimed(Nanoseconds time, bool wasBrief) {
  if (wasBrief && coldCalls_ < kColdCalls) {
    ++coldCalls_;
  } else if (wasBrief) {
    timeOfSamples_ += time;
    meanOfSamples_.store((timeOfSamples_ << kMeanBits) / ++samples_, std::memory_order_relaxed);
    random_ = random_ * 1664525 + 1013904223;
    // The gaps start short, so that no one sample stands for many calls.
    toSkip_ = static_cast<uint8_t>((random_ >> 25) * std::min<uint64_t>(samples_, 32) / 32);
  }
  add(time_, time);
  add(timed_, 1);
}

CallTotals* CallTotals::open(uint32_t track) noexcept {
  auto* totals = new (std::nothrow) CallTotals;
  if (totals) {
    totals->track_ = track;
    if (const std::unique_lock lock = lockUnlessAlone(tablesMutex)) {
      tables.pushBack(*totals);
    }
  }
  return totals;
}

void CallTotals::close(CallTotals* totals) noexcept {
  // Tracing is off in the child of a fork(), where the lock may be that of a thread that is gone.
  const std::unique_lock lock =
      isOn() ? lockUnlessAlone(tablesMutex) : std::unique_lock(tablesMutex, std::try_to_lock);
  if (totals && lock) {
    totals->report(now());
    totals->unlink();
    delete totals;
  }
}

// The median, which a thread that is put aside does not disturb.
void CallTotals::measureClock() noexcept {
  std::array<uint32_t, 256> counts{};
  constexpr uint32_t kReadings = 500;
  for (uint32_t i = 0; i < kReadings; ++i) {
    const Nanoseconds start = now();
    ++counts[std::min<Nanoseconds>(now() - start, counts.size() - 1)];
  }
  Nanoseconds median = 0;
  for (uint32_t below = counts[0]; below < kReadings / 2;) {
    below += counts[++median];
  }
  clockTime = median;
}

Nanoseconds CallTotals::lessClock(Nanoseconds time) noexcept {
  return time - std::min(time, clockTime.load(std::memory_order_relaxed));
}

void CallTotals::reportAllIfDue(Nanoseconds time) noexcept {
  Nanoseconds due = nextReport.load(std::memory_order_relaxed);
  if (time >= due && nextReport.compare_exchange_strong(due, time + kFlushInterval)) {
    reportAll();
  }
}

void CallTotals::reportAll() noexcept {
  if (const std::unique_lock lock = lockUnlessAlone(tablesMutex)) {
    const Nanoseconds time = now();
    for (CallTotals* each = tables.front(); each; each = tables.after(*each)) {
      each->report(time);
    }
  }
  flush();
}

CallTotal* CallTotals::findOrAdd(const char* call) {
  for (size_t i = 0; i < totals_.size(); ++i) {
    CallTotal& total = totals_[(placeOf(call) + i) % totals_.size()];
    if (!total.name_) {
      total.name_ = call;
      total.briefPaces_ = briefPacesOf(call);
      total.random_ = static_cast<uint32_t>(placeOf(call));
      total.next_ = newest_.load(std::memory_order_relaxed);
      newest_.store(&total, std::memory_order_release);
    }
    if (total.name_ == call) {
      return &total;
    }
  }
  return nullptr;
}

void CallTotals::report(Nanoseconds time) {
  const auto takeGain = [](const CallTotal::Counter& counter, uint64_t& reported) {
    const uint64_t value = counter.load(std::memory_order_relaxed);
    return value - std::exchange(reported, value);
  };
  Event event('i', "api", "short calls", track_);
  event.at(time);
  bool hasCalls = false;
  for (CallTotal* each = newest_.load(std::memory_order_acquire); each; each = each->next_) {
    const uint64_t skipped = takeGain(each->skipped_, each->reportedSkipped_);
    const uint64_t timed = takeGain(each->timed_, each->reportedTimed_);
    if (skipped + timed != 0) {
      const Nanoseconds estimate =
          skipped * each->meanOfSamples_.load(std::memory_order_relaxed) >> kMeanBits;
      const uint64_t values[] = {skipped + timed,
                                 takeGain(each->time_, each->reportedTime_) + estimate, timed};
      event.argument(each->name_, values);
      hasCalls = true;
    }
  }
  if (hasCalls) {
    event.write();
  }
}

}  // namespace skua::trace
