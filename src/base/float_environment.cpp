#include "base/float_environment.h"

#include <cfenv>
#include <utility>

namespace skua {
namespace {

#ifdef __x86_64__

using detail::kDefaultSse;
using detail::kDefaultX87;
using detail::kFloatFlags;

// On x86-64, fegetenv and fesetenv move the whole state of the x87 unit, which takes longer than
// most API calls. This reads the three registers that matter, and writes only those that differ.
class FloatState {
 public:
  void saveAndReset() {
    read();
    if ((sse_ & ~kFloatFlags) != kDefaultSse) {
      writeSse(kDefaultSse);
    }
    if (x87Control_ != kDefaultX87) {
      writeX87(kDefaultX87, 0);
    }
  }

  void restore() const {
    FloatState current;
    current.read();
    if (current.sse_ != sse_) {
      writeSse(sse_);
    }
    if (current.x87Control_ != x87Control_ ||
        ((current.x87Status_ ^ x87Status_) & kFloatFlags) != 0) {
      writeX87(x87Control_, x87Status_);
    }
  }

 private:
  void read() {
    asm volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                 : "=m"(sse_), "=m"(x87Control_), "=m"(x87Status_));
  }

  static void writeSse(uint32_t value) { asm volatile("ldmxcsr %0" : : "m"(value)); }

  // The status word can be written only together with the rest.
  static void writeX87(uint16_t control, uint16_t status) {
    uint16_t words[14];
    asm volatile("fnstenv %0" : "=m"(words));
    words[0] = control;
    words[2] = static_cast<uint16_t>((words[2] & ~kFloatFlags) | (status & kFloatFlags));
    asm volatile("fldenv %0" : : "m"(words));
  }

  uint32_t sse_ = 0;
  uint16_t x87Control_ = 0;
  uint16_t x87Status_ = 0;
};

#else

class FloatState {
 public:
  void saveAndReset() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  void restore() const { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

#endif

// While the thread is switched to the default environment, this is the application's.
thread_local FloatState hostFloats;
thread_local bool isSwitched = false;

}  // namespace

bool detail::switchToDefaultFloats() noexcept {
  if (std::exchange(isSwitched, true)) {
    return false;
  }
  if (!hasSwitchedFloats.load(std::memory_order_relaxed)) {
    hasSwitchedFloats.store(true, std::memory_order_relaxed);
  }
  hostFloats.saveAndReset();
  return true;
}

bool detail::switchToHostFloats() noexcept {
  if (!std::exchange(isSwitched, false)) {
    return false;
  }
  hostFloats.restore();
  return true;
}

void resetFloatEnvironment() noexcept {
  if (detail::mayHaveOtherFloats()) {
    std::fesetenv(FE_DFL_ENV);
  }
}

}  // namespace skua
