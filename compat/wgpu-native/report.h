// The references that the application holds, by type, for wgpuGenerateReport. The core counts
// objects, whoever holds them, so this layer sees every handle go out and come back.

#pragma once

#include <atomic>
#include <cstddef>

#include "common/layer.h"

namespace skua::compat {

template <typename Handle>
inline std::atomic<ptrdiff_t> heldCount = 0;

// For a handle, or null, on its way to the application.
template <typename Handle>
Handle counted(Handle handle) {
  if (handle) {
    heldCount<Handle>.fetch_add(1, std::memory_order_relaxed);
  }
  return handle;
}

WGPUQuerySet counted(WGPUQuerySet set);

// For a request whose result is a handle. wgpu-native answers these inside the call, whatever the
// mode, and programs count on that.
template <auto release, typename Info>
Info countedAtOnce(const Info& info) {
  Info outer = tapped(info, [](const auto& theirs, auto status, auto handle, auto message) {
    counted(handle);
    if (theirs.callback) {
      passOn(theirs, status, handle, message);
    } else if (handle) {
      release(handle);
    }
  });
  outer = outer.callback ? outer : info;
  outer.mode = WGPUCallbackMode_AllowSpontaneous;
  return outer;
}

}  // namespace skua::compat
