// How a layer reaches the library inside it. A function that the layer defines again is still there
// as core_<name> (see RenameWrapped.cmake); every other keeps its own name.

#pragma once

#include "capi/entry.h"

#define SKUA_WRAPS(function) extern "C" decltype(function) core_##function

namespace skua::compat {

// An enum value of another header's, as one of the standard enum that it extends.
template <typename Enum>
constexpr Enum as(uint32_t value) {
  return static_cast<Enum>(value);
}

// Delivers the callbacks that are ready, of the whole instance.
inline void processEvents(const Device& device) {
  wgpuInstanceProcessEvents(toApi(&device.adapter().instance()));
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
    state->tap(Callback<Info>(state->info), first, second, message);
  };
  if (!outer.userdata1) {
    outer.callback = nullptr;
  }
  return outer;
}

}  // namespace skua::compat
