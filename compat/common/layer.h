// What every file of a layer includes: the core, and helpers for translating to it.

#pragma once

#include <memory>
#include <new>

#include "common/core.h"
#include "common/replaced.h"

namespace skua::compat {

// An enum value of another header's, as one of the standard enum that it extends.
template <typename Enum>
constexpr Enum as(uint32_t value) {
  return static_cast<Enum>(value);
}

// A copy of a struct that the application may leave out.
template <typename Struct>
Struct copyOr(const Struct* given, const Struct& defaults = {}) {
  return given ? *given : defaults;
}

inline void logOutOfMemory(const char* call) {
  core::log(WGPUSkuaLogLevel_Error, {call, ": out of host memory"});
}

// Delivers the callbacks that are ready, of the whole instance.
inline void processEvents(WGPUDevice device) {
  wgpuInstanceProcessEvents(core::instanceOf(core::adapterOf(device)));
}

// Calls the application's callback, if it gave one.
template <typename Info, typename... Arguments>
void passOn(const Info& info, Arguments... arguments) {
  if (info.callback) {
    info.callback(arguments..., info.userdata1, info.userdata2);
  }
}

// Puts `tap` before a callback: tap(info, arguments...) is called once in its place, and may pass
// the call on. With no memory for that, the result has no callback.
template <typename Info, typename Tap>
Info tapped(const Info& info, Tap tap) noexcept {
  struct State {
    Info info;
    Tap tap;
  };
  Info outer = info;
  outer.userdata1 = new (std::nothrow) State{info, std::move(tap)};
  outer.callback = [](auto first, auto second, WGPUStringView message, void* userdata, void*) {
    const std::unique_ptr<State> state(static_cast<State*>(userdata));
    state->tap(state->info, first, second, message);
  };
  if (!outer.userdata1) {
    outer.callback = nullptr;
  }
  return outer;
}

}  // namespace skua::compat
