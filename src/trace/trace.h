// Tracing: what the rest of the library tells the file that SKUA_TRACE names. docs/tracing.md has
// the format, whose names are public and cannot change.
//
// With tracing off, each use costs the test of one flag. With it on, nothing here throws or fails,
// and any of it may be used under any lock.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/compiler.h"

namespace skua::trace {

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr size_t kMaxLabelSize = 256;

namespace detail {
inline std::atomic<bool> on{false};
}

// Turns tracing on if SKUA_TRACE is set and this process has not traced before.
void start() noexcept;

inline bool isOn() { return detail::on.load(std::memory_order_acquire); }

// Devices count from 1. It is 0 if tracing was off when the device was made.
using DeviceId = uint32_t;
DeviceId addDevice(std::string_view adapterName) noexcept;

// The number of a submit on its device's queue.
struct SubmitId {
  DeviceId device = 0;
  uint64_t serial = 0;
};

enum class Category : uint8_t { Api, Compile, Wait, Submit, Callback };

// A slice of the calling thread's track, from its constructor to its destructor. `kind` is a
// literal: the name of the slice, unless it is a compile with a label.
//
// It is one pointer, whose address nothing takes. So it stays in a register, and does not keep the
// function around it from being inlined. A slice for which there is no memory is left out.
class Span {
 public:
  template <typename Text>
  Span(Category category, Text kind, SubmitId submit = {}) noexcept {
    if (isOn()) [[unlikely]] {
      slice_ = begin(category, kind, submit);
    }
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (slice_) [[unlikely]] {
      end(slice_);
    }
  }

  // Takes the label of the object, if it is not null and of a type that has one.
  template <typename T>
  void setLabelOf(const T* object) const noexcept {
    if constexpr (requires { object->label(); }) {
      if (slice_ && object) [[unlikely]] {
        setLabel(*slice_, object,
                 [](const void* self) { return static_cast<const T*>(self)->label(); });
      }
    }
  }

 private:
  struct Slice;

  SKUA_COLD static Slice* begin(Category category, const char* kind, SubmitId submit) noexcept;
  SKUA_COLD static Slice* begin(Category category, std::string_view kind, SubmitId submit) noexcept;
  SKUA_COLD static void setLabel(Slice& slice, const void* object,
                                 std::string (*labelOf)(const void*)) noexcept;
  SKUA_COLD static void end(Slice* slice) noexcept;

  Slice* slice_ = nullptr;
};

// In place of a Span, for an encoder's command. One takes less time than reading the clock does, so
// it gets no duration.
SKUA_COLD void addCommand(const char* call) noexcept;

// Where and when a submit went to the driver, inside its Span. Its flows start there.
struct Submit {
  static Submit here(SubmitId id) noexcept { return id.device == 0 ? Submit{} : capture(id); }
  static Submit capture(SubmitId id) noexcept;

  SubmitId id;
  uint32_t thread = 0;
  Nanoseconds time = 0;
};

struct Pass {
  std::string_view kind;
  std::string_view label;
  std::string_view lastPipeline;
  Nanoseconds start;
  Nanoseconds end;
};

// The GPU has finished a submit: first its passes, in order, and then the submit itself. Callbacks
// that name it get a flow from then on.
void addPass(const Submit& submit, const Pass& pass, bool isFirst) noexcept;
void finish(const Submit& submit) noexcept;

// The caller keeps the changes of one counter in order.
void countMemory(DeviceId device, uint64_t liveBytes, uint64_t awaitingGPUBytes) noexcept;
void countReservedMemory(DeviceId device, uint64_t bytes) noexcept;

}  // namespace skua::trace
