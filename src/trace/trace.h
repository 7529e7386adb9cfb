// Tracing: what the rest of the library tells the file that SKUA_TRACE names. docs/tracing.md has
// the format, whose names are public and cannot change. The GPU's part is in gpu_events.h.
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

inline constexpr uint32_t kFormatVersion = 2;
inline constexpr size_t kMaxLabelSize = 256;

namespace detail {
inline std::atomic<bool> on{false};
inline std::atomic<uint8_t> details{0};
}  // namespace detail

// Turns tracing on if SKUA_TRACE is set and this process has not traced before.
void start() noexcept;

inline bool isOn() { return detail::on.load(std::memory_order_acquire); }

// The words of SKUA_TRACE_DETAIL. Each asks for an event for every one of its kind.
enum Detail : uint8_t { kEachCall = 1, kEachDispatch = 2, kEachDraw = 4 };

inline bool wants(Detail which) { return detail::details.load(std::memory_order_relaxed) & which; }

// Devices count from 1. It is 0 if tracing was off when the device was made.
using DeviceId = uint32_t;
DeviceId addDevice(std::string_view adapterName) noexcept;

// Pipelines count from 1 too, over all devices. It is 0 for one that the trace does not know.
using PipelineId = uint32_t;
inline constexpr int kPipelineIdBits = 24;

// The number of a submit on its device's queue.
struct SubmitId {
  DeviceId device = 0;
  uint64_t serial = 0;
};

enum class Category : uint8_t { Api, Compile, Wait, Submit, Callback };

// What the shape of an exported function says about how long it takes. A *brief* call takes about
// as long as reading the clock does, so only some are timed (call_totals.h).
enum class Pace : uint8_t {
  Any,
  Brief,
  // The call cannot fail, and is brief if it is a getter, an AddRef or a Release.
  ByName,
  // The same, but a Release may free its object.
  ByNameOfLastHandle,
};

// A slice of the calling thread's track, from its constructor to its destructor. `kind` is a
// literal: the name of the slice, unless it is a compile with a label. A short API call with
// nothing inside it only adds to the totals.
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
  // For an API call.
  explicit Span(const char* call) noexcept {
    if (isOn()) [[unlikely]] {
      slice_ = beginCall(call, Pace::Any);
    }
  }
  // For one that cannot fail, on an object that may be null.
  template <typename T>
  Span(const char* call, const T* object) noexcept {
    if (isOn()) [[unlikely]] {
      bool isShared = false;
      if constexpr (requires { object->mayBeFreedByRelease(); }) {
        isShared = object && !object->mayBeFreedByRelease();
      }
      slice_ = beginCall(call, isShared ? Pace::ByName : Pace::ByNameOfLastHandle);
      setLabelOf(object);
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
        setLabel(*slice_, object, labelOf<T>);
      }
    }
  }

  // The same for the object that a call has just made. The slice ends here, so the label is read
  // only if the call gets an event.
  template <typename T>
  void endWith(const T* made) const noexcept {
    if constexpr (requires { made->label(); }) {
      if (slice_ && made) [[unlikely]] {
        endWith(*slice_, made, labelOf<T>);
      }
    }
  }

  // For a call whose slice must be kept elsewhere. It is null if the call has only been counted,
  // and must otherwise be given to end().
  struct Slice;
  SKUA_COLD static Slice* beginCall(const char* call, Pace pace) noexcept;
  SKUA_COLD static void end(Slice* slice) noexcept;

 private:
  using LabelOf = std::string (*)(const void*);

  template <typename T>
  static std::string labelOf(const void* object) {
    return static_cast<const T*>(object)->label();
  }

  SKUA_COLD static Slice* begin(Category category, const char* kind, SubmitId submit) noexcept;
  SKUA_COLD static Slice* begin(Category category, std::string_view kind, SubmitId submit) noexcept;
  SKUA_COLD static void setLabel(Slice& slice, const void* object, LabelOf get) noexcept;
  SKUA_COLD static void endWith(Slice& slice, const void* made, LabelOf get) noexcept;

  Slice* slice_ = nullptr;
};

// Where and when a submit went to the driver, inside its Span. Its flows start there.
struct Submit {
  static Submit here(SubmitId id) noexcept { return id.device == 0 ? Submit{} : capture(id); }
  static Submit capture(SubmitId id) noexcept;

  SubmitId id;
  uint32_t thread = 0;
  Nanoseconds time = 0;
};

// The caller keeps the changes of one counter in order.
void countMemory(DeviceId device, uint64_t liveBytes, uint64_t awaitingGPUBytes) noexcept;
void countReservedMemory(DeviceId device, uint64_t bytes) noexcept;

}  // namespace skua::trace
