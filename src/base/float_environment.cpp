#include "base/float_environment.h"

#include <cfenv>
#include <cstdint>

namespace skua {
namespace {

#ifdef __x86_64__

// On x86-64, fegetenv and fesetenv move the whole state of the x87 unit, which takes longer than
// most API calls. This reads the three registers that matter, and writes only those that differ.
class FloatState {
 public:
  void saveAndReset() {
    read();
    if ((sse_ & ~kFlags) != kDefaultSse) {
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
    if (current.x87Control_ != x87Control_ || ((current.x87Status_ ^ x87Status_) & kFlags) != 0) {
      writeX87(x87Control_, x87Status_);
    }
  }

 private:
  static constexpr uint32_t kFlags = 0x3F;  // The exceptions that have occurred, in either unit.
  static constexpr uint32_t kDefaultSse = 0x1F80;
  static constexpr uint16_t kDefaultX87 = 0x037F;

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
    words[2] = static_cast<uint16_t>((words[2] & ~kFlags) | (status & kFlags));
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

}  // namespace

// Which of its two environments a thread is in.
struct FloatSwitch {
  void toDefault() {
    host.saveAndReset();
    isDefault = true;
  }

  void toHost() {
    host.restore();
    isDefault = false;
  }

  FloatState host;
  bool isDefault = false;
};

namespace {

thread_local FloatSwitch floatSwitch;

}  // namespace

DefaultFloatScope::DefaultFloatScope() noexcept : entered_(&floatSwitch) {
  if (entered_->isDefault) {
    entered_ = nullptr;
  } else {
    entered_->toDefault();
  }
}

DefaultFloatScope::~DefaultFloatScope() {
  if (entered_) {
    entered_->toHost();
  }
}

HostFloatScope::HostFloatScope() noexcept : left_(&floatSwitch) {
  if (left_->isDefault) {
    left_->toHost();
  } else {
    left_ = nullptr;
  }
}

HostFloatScope::~HostFloatScope() {
  if (left_) {
    left_->toDefault();
  }
}

}  // namespace skua
