// The references by which a recording keeps objects alive.
//
// A draw must not search for the objects that it names. So they are recognised by a small cache
// with one place for each address and no probing, which stays close to the processor however many
// objects there are. The cache may miss an object that is there, which then just gets a second
// entry. It never gives the entry of another object.
//
// With thousands of objects, most of the cost of a draw is the wait for their memory. A frame names
// much the same objects as the last one, in much the same order, and a recording is used again. So
// the entries that its last use left behind say which objects to prefetch.

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/prefetch.h"
#include "commands/tracked.h"
#include "device/object.h"

namespace skua {

class References {
 public:
  struct Entry {
    const Object* object;
    BufferNumber firstBuffer;  // Where the object's buffers start in the ResourceList.
    ScopeNumber scope;         // The latest usage scope that has this bind group or bundle in it.
  };

  References() = default;
  References(const References&) = delete;
  References& operator=(const References&) = delete;
  ~References() { clear(); }

  std::span<const Entry> entries() const { return {entries_.data(), size_}; }

  // The object's entry, if the cache has it.
  Entry* find(const Object& object) {
    const uint32_t index = recent_[placeOf(object)];
    return index < size_ && entries_[index].object == &object ? &entries_[index] : nullptr;
  }

  // Takes a reference to the object. The entry is good until the next add().
  Entry& add(const Object& object, BufferNumber firstBuffer) {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    SKUA_CHECK(size_ < entries_.size() && placeOf(object) < recent_.size());
    if (size_ + kPrefetchDistance < capacity_) {
      prefetch<kPrefetchedBytes>(entries_[size_ + kPrefetchDistance].object);
    }
    object.addRef();
    recent_[placeOf(object)] = size_;
    return entries_[size_++] = {&object, firstBuffer, ScopeNumber::None};
  }

  // The cache needs no clearing, since find() checks the entry that it names.
  void clear() noexcept {
    forEachPrefetched<sizeof(RefCounted)>(
        entries(), [](const Entry& entry) { return entry.object; },
        [](const Entry& entry) { entry.object->release(); });
    size_ = 0;
  }

  void shrink_to_fit() {
    capacity_ = size_;
    grow();
    entries_.shrink_to_fit();
  }

 private:
  static constexpr size_t kLargestCache = 4096;
  static constexpr uint32_t kPrefetchDistance = 12;
  // What encoders read of a buffer or a bind group.
  static constexpr size_t kPrefetchedBytes = 152;

  size_t placeOf(const Object& object) const {
    return (reinterpret_cast<uintptr_t>(&object) * 0x9E3779B97F4A7C15 >> 40) & cacheMask_;
  }

  SKUA_NOINLINE void grow() {
    if (capacity_ > UINT32_MAX / 2) {
      throw std::bad_alloc();
    }
    entries_.resize(std::max(2 * capacity_, 16U));
    const size_t cacheSize = std::min(16 * entries_.size(), kLargestCache);
    if (cacheSize != recent_.size()) {
      recent_.resize(cacheSize);
      cacheMask_ = cacheSize - 1;
      for (uint32_t i = 0; i < size_; ++i) {
        recent_[placeOf(*entries_[i].object)] = i;
      }
    }
    capacity_ = static_cast<uint32_t>(entries_.size());
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> recent_ = {0};  // By placeOf(): the entry that was last added there.
  size_t cacheMask_ = 0;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace skua
