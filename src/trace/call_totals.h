// The number and the time of the API calls that get no event. For this folder's own use.
//
// Each thread adds to a table of its own, with no lock and no read-modify-write. Any thread may
// *report* all the tables, which writes what they have gained since the last report.
//
// Brief calls are counted, and timed only now and then. The first few of each function are all
// timed, and stand for themselves alone, since they find the caches cold. After those one in about
// 64 is a *sample*, at random so that no loop is in step with it, and the rest count as the mean of
// the samples.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/intrusive_list.h"
#include "trace/trace.h"

namespace skua::trace {

// The calls of one function on one thread.
class CallTotal {
 public:
  const char* name() const { return name_; }
  bool isBrief(Pace pace) const { return briefPaces_ >> static_cast<int>(pace) & 1; }

  // Counts a brief call and returns true, unless this one is to be timed.
  SKUA_INLINE bool skip() {
    if (toSkip_ == 0) {
      return false;
    }
    --toSkip_;
    add(skipped_, 1);
    return true;
  }

  void addTimed(Nanoseconds time, bool wasBrief);

 private:
  friend class CallTotals;

  // Only the table's own thread writes a Counter.
  using Counter = std::atomic<uint64_t>;
  SKUA_INLINE static void add(Counter& counter, uint64_t amount) {
    counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }

  const char* name_ = nullptr;
  uint8_t briefPaces_ = 0;  // A bit for each Pace.
  uint8_t toSkip_ = 0;
  uint8_t coldCalls_ = 0;
  uint32_t random_ = 0;
  Counter skipped_{0};
  Counter timed_{0};
  Counter time_{0};
  Counter meanOfSamples_{0};  // In 256ths of a nanosecond.
  uint64_t samples_ = 0;
  Nanoseconds timeOfSamples_ = 0;
  CallTotal* next_ = nullptr;  // The one that the table had before it.

  // What the last report had. The lock of the list of tables guards these.
  uint64_t reportedSkipped_ = 0;
  uint64_t reportedTimed_ = 0;
  Nanoseconds reportedTime_ = 0;
};

class CallTotals : public ListNode<CallTotals> {
 public:
  // For the calling thread. Null if there is no memory.
  static CallTotals* open(uint32_t track) noexcept;
  // Reports the table and deletes it.
  static void close(CallTotals* totals) noexcept;

  // Before the first call is timed.
  static void measureClock() noexcept;
  // What remains of a measured time without that of reading the clock.
  static Nanoseconds lessClock(Nanoseconds time) noexcept;

  static void reportAllIfDue(Nanoseconds time) noexcept;
  static void reportAll() noexcept;

  // A function is known by the address of its name. This finds nearly all that have been added.
  SKUA_INLINE CallTotal* findAtOnce(const char* call) {
    CallTotal& total = totals_[placeOf(call)];
    return total.name_ == call ? &total : nullptr;
  }
  // Null if the table is full.
  CallTotal* findOrAdd(const char* call);

 private:
  static constexpr int kPlaceBits = 10;

  static size_t placeOf(const char* call) {
    return uint64_t{reinterpret_cast<uintptr_t>(call)} * 0x9E3779B97F4A7C15 >> (64 - kPlaceBits);
  }

  void report(Nanoseconds time);

  uint32_t track_ = 0;
  std::atomic<CallTotal*> newest_{nullptr};
  std::array<CallTotal, size_t{1} << kPlaceBits> totals_;
};

}  // namespace skua::trace
