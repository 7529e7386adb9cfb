// Capture: recording every call in the file that SKUA_CAPTURE names (docs/capture.md).
//
// With capture off, a call costs the test of one flag. With it on, nothing here throws or changes
// what a call does: if the capture cannot go on, it ends, and the program carries on.
//
// A call is recorded before it runs, so the file has the call that crashes, and has each call
// before its callbacks. What the call returns is a second record. An object gets its number there,
// before the program has its handle, and loses it before the last release can free its address.
// The callback of a future is replaced by a *tap*, which records it and then calls the program's.

#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <string_view>

#include "capture/shapes.h"
#include "capture/words.h"

namespace skua::capture {

namespace detail {
// It is never cleared, since a gate must find it set to clear a handle's bypass bit.
inline std::atomic<bool> on{false};
}  // namespace detail

// Turns capture on if SKUA_CAPTURE is set and this process has not captured before.
void start() noexcept;

inline bool isOn() { return detail::on.load(std::memory_order_relaxed); }

// A capture runs a call by entering its gate a second time (capi/gates.cpp). It then sets the
// lowest bit of the call's handle, the *bypass bit*, so that the gate does not record the call
// again.
inline constexpr uintptr_t kBypassBit = 1;

// Clears the bit, and returns whether it was set.
template <typename Handle>
SKUA_INLINE bool takeBypassBit(Handle& handle) {
  const auto address = reinterpret_cast<uintptr_t>(handle);
  handle = reinterpret_cast<Handle>(address & ~kBypassBit);
  return address & kBypassBit;
}

// Runs one call with the arguments in the words, and stores its result there.
using Body = void (*)(Word* words);

// Records a call, and runs it by `body`. If it starts a future, `tap` stands in for its callback.
void runCall(ShapeId shape, Word* words, Body body, bool setsBypassBit, WGPUProc tap) noexcept;

// Records a callback, whose last two arguments are userdata. Puts the program's userdata there, and
// returns its callback, which may be null.
WGPUProc noteCallback(Word* words, size_t size) noexcept;

template <typename... Args>
void tap(Args... args) {
  Words words(args...);
  if (const WGPUProc theirs = noteCallback(words.data(), kRoom<Args...>)) {
    Words<Args...>::apply(reinterpret_cast<void (*)(Args...)>(theirs), words.data());
  }
}

template <typename... Args>
WGPUProc tapLike(void (*)(Args...)) {
  return reinterpret_cast<WGPUProc>(&tap<Args...>);
}

template <typename Argument>
SKUA_INLINE WGPUProc tapFor([[maybe_unused]] const Argument& argument) {
  if constexpr (requires { argument.mode; }) {
    return tapLike(argument.callback);
  } else {
    return nullptr;
  }
}

// All pointers count as one type and all enums as another, so that many calls share one Recorder.
template <typename T>
using Erased = std::conditional_t<std::is_pointer_v<T>, const void*,
                                  std::conditional_t<std::is_enum_v<T>, uint32_t, T>>;

template <typename Value, bool kSetsBypassBit, typename... Args>
struct Recorder {
  SKUA_COLD SKUA_NOINLINE static Value run(Args... args, ShapeId shape, Body body) noexcept {
    Words words(args...);
    WGPUProc tap = nullptr;
    ((tap = tapFor(args)), ...);
    runCall(shape, words.data(), body, kSetsBypassBit, tap);
    if constexpr (!std::is_void_v<Value>) {
      return load<Value>(words.data(), kRoom<Args...>);
    }
  }
};

// Calls a `Function`, which has no state, as the call `kShape`.
template <ShapeId kShape, bool kSetsBypassBit, typename Function, typename... Args>
SKUA_INLINE auto record(Args... args) noexcept {
  using Value = std::invoke_result_t<Function, Args...>;
  const Body body = [](Word* words) { Words<Args...>::apply(Function(), words); };
  constexpr auto shared = &Recorder<Erased<Value>, kSetsBypassBit, Erased<Args>...>::run;
  if constexpr (std::is_void_v<Value>) {
    shared(std::bit_cast<Erased<Args>>(args)..., kShape, body);
  } else {
    return std::bit_cast<Value>(shared(std::bit_cast<Erased<Args>>(args)..., kShape, body));
  }
}

// For what does the work of a call without passing its gate: returns function(args...).
template <ShapeId kShape, typename Function, typename... Args>
auto recorded(const Function& function, Args... args) noexcept {
  if (!isOn()) [[likely]] {
    return function(args...);
  }
  // It is read before the function runs, and so before any callback can come here again.
  static thread_local constinit const Function* current = nullptr;
  current = &function;
  const auto call = [](Args... all) { return (*current)(all...); };
  return record<kShape, false, std::remove_const_t<decltype(call)>>(args...);
}

// Only records a call, which has no callback. Any result follows the arguments.
template <ShapeId kShape, typename... Args>
void note(Args... args) noexcept {
  if (isOn()) [[unlikely]] {
    runCall(
        kShape, Words(args...).data(), [](Word*) {}, false, nullptr);
  }
}

// The program is about to get a range of a mapping, which it may write to. That is listed as the
// call that it stands for, whose result only has to be no null pointer.
inline void noteMappedRange(WGPUBuffer buffer, size_t offset, size_t size) noexcept {
  note<id::kBufferGetMappedRange>(buffer, offset, size, buffer);
}

// The function `call` of a drop-in library does something that a replay will lack.
void noteUnrecorded(std::string_view call) noexcept;

}  // namespace skua::capture
