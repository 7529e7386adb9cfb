// The webgpu.h library that a capture is replayed on.

#pragma once

#include <skua/skua.h>

#include <array>
#include <functional>

#include "capture/words.h"
#include "replay/definitions.h"

namespace skua::replay {

// Whose additions to the standard the library has. A drop-in library counts as its peer.
enum class Dialect : uint8_t { Skua, Dawn, WgpuNative, Standard };

class Library {
 public:
  // Gives the function of that name, or null.
  using Finder = std::function<WGPUProc(const char* name)>;

  // Throws a Failure if it lacks a function of the standard.
  explicit Library(const Finder& find);

  Dialect dialect() const { return dialect_; }
  bool isSkua() const { return dialect_ == Dialect::Skua; }
  bool isDawn() const { return dialect_ == Dialect::Dawn; }
  bool isWgpuNative() const { return dialect_ == Dialect::WgpuNative; }

  // Whether it has the function, or another that does the same.
  bool has(ShapeId call) const { return entries_[call].function != nullptr; }
  void call(ShapeId call, Word* words) const {
    entries_[call].invoke(entries_[call].function, words);
  }
  void release(uint16_t objectType, void* handle) const;

#define SKUA_FUNCTION(Name) decltype(&wgpu##Name) Name = nullptr;
#include "replay/lists.inc"

  decltype(&wgpuAdapterInfoFreeMembers) AdapterInfoFreeMembers = nullptr;
  // Only wgpu-native has it, in place of waits for futures.
  WGPUBool (*DevicePoll)(WGPUDevice, WGPUBool wait, const uint64_t* submission) = nullptr;

 private:
  struct Entry {
    WGPUProc function = nullptr;
    void (*invoke)(WGPUProc function, Word* words) = nullptr;
  };

  WGPUProc findEntry(const Finder& find, ShapeId call);

  Dialect dialect_ = Dialect::Standard;
  std::array<Entry, kShapeCount> entries_;
};

}  // namespace skua::replay
