#include "objects.h"

#include <algorithm>
#include <utility>

namespace skua::node {
namespace {

// A new object looks at one slot for this much of its weight, so heavy garbage is found sooner.
constexpr int64_t kWeightPerLook = 1024;
constexpr size_t kFewestLooks = 3;

}  // namespace

uint32_t Objects::own(napi_value owner, void* handle, Release release, int64_t weight) {
  sweep(kFewestLooks + static_cast<size_t>(weight / kWeightPerLook));
  if (freeSlots_.empty()) {
    slots_.emplace_back();
    freeSlots_.reserve(slots_.capacity());  // So that free() never allocates.
    freeSlots_.push_back(static_cast<uint32_t>(slots_.size() - 1));
  }
  const uint32_t index = freeSlots_.back();
  freeSlots_.pop_back();

  Slot& slot = slots_[index];
  slot.handle = handle;
  slot.release = release;
  const uintptr_t token = uintptr_t{slot.generation} << 32 | index;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  napi_add_finalizer(env_, owner, reinterpret_cast<void*>(token), finalize, this, &slot.owner);
  reweigh(index, weight);
  return index;
}

void Objects::reweigh(uint32_t index, int64_t weight) {
  const int64_t change = weight - std::exchange(slots_[index].weight, weight);
  int64_t total = 0;
  napi_adjust_external_memory(env_, change, &total);
}

void Objects::releaseAll() {
  for (uint32_t index = 0; index < slots_.size(); ++index) {
    if (slots_[index].handle != nullptr) free(index);
  }
}

void Objects::finalize(napi_env /*env*/, void* token, void* self) {
  Objects& objects = *static_cast<Objects*>(self);
  const auto bits = reinterpret_cast<uintptr_t>(token);
  const auto index = static_cast<uint32_t>(bits);
  if (objects.slots_[index].generation == bits >> 32) objects.free(index);
}

void Objects::sweep(size_t count) {
  // Looking at an owner keeps it alive to the end of the scope, and own() may go on to collect.
  napi_handle_scope scope = nullptr;
  napi_open_handle_scope(env_, &scope);
  for (count = std::min(count, slots_.size()); count > 0; --count) {
    if (++cursor_ >= slots_.size()) cursor_ = 0;
    const Slot& slot = slots_[cursor_];
    if (slot.handle == nullptr) continue;
    napi_value owner = nullptr;
    const napi_status status = napi_get_reference_value(env_, slot.owner, &owner);
    if (status == napi_ok && owner == nullptr) free(cursor_);
  }
  napi_close_handle_scope(env_, scope);
}

void Objects::free(uint32_t index) {
  Slot& slot = slots_[index];
  ++slot.generation;
  napi_delete_reference(env_, slot.owner);
  slot.release(std::exchange(slot.handle, nullptr));
  reweigh(index, 0);
  freeSlots_.push_back(index);
}

}  // namespace skua::node
