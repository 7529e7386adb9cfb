// Releases each WebGPU handle once the JavaScript object that owns it has been collected.
// Node runs finalizers only between tasks, so a long loop would pile up dead objects. Each new
// object therefore also looks at a few others, and releases those that the collector has cleared.
#pragma once

#include <node_api.h>

#include <cstdint>
#include <vector>

namespace skua::node {

using Release = void (*)(void* handle);

class Objects {
 public:
  explicit Objects(napi_env env) : env_(env) {}

  // Ties `handle` to `owner`, and returns its slot. The collector is told that the owner keeps
  // `weight` bytes alive.
  uint32_t own(napi_value owner, void* handle, Release release, int64_t weight);

  // Tells the collector that the owner in a slot now keeps `weight` bytes alive.
  void reweigh(uint32_t index, int64_t weight);

  void releaseAll();

 private:
  struct Slot {
    void* handle = nullptr;  // Null while the slot is free.
    Release release = nullptr;
    napi_ref owner = nullptr;
    int64_t weight = 0;
    uint32_t generation = 0;  // Lets a late finalizer see that its object has been dealt with.
  };

  static void finalize(napi_env env, void* token, void* self);
  void sweep(size_t count);
  void free(uint32_t index);

  napi_env env_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> freeSlots_;
  uint32_t cursor_ = 0;
};

}  // namespace skua::node
