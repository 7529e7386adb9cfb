#include "base/float_environment.h"

#include <cfenv>
#include <utility>

namespace skua {
namespace {

#if SKUA_X86_64

// On x86-64, fegetenv and fesetenv move the whole state of the x87 unit, which takes longer than
// most API calls. This reads the three registers that matter, and writes only those that differ.
class FloatState {
 public:
  void saveAndReset() {
    sse_ = x86::readSse();
    x87Control_ = x86::readX87Control();
    x87Status_ = x86::readX87Status();
    if (!detail::isDefaultSse(sse_)) {
      x86::writeSse(x86::kDefaultSse);
    }
    if (!detail::isDefaultX87(x87Control_)) {
      x86::writeX87(x86::kDefaultX87, 0);
    }
  }

  void restore() const {
    if (x86::readSse() != sse_) {
      x86::writeSse(sse_);
    }
    if (x86::readX87Control() != x87Control_ ||
        ((x86::readX87Status() ^ x87Status_) & x86::kFloatFlags) != 0) {
      x86::writeX87(x87Control_, x87Status_);
    }
  }

 private:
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
    FloatState().saveAndReset();
  }
}

}  // namespace skua
