// Makes identical samplers, shader modules and pipelines once per device.
//
// A table finds a value by the exact bytes of its key for as long as anybody holds the value. It
// holds the few that were last asked for itself, as spare memory, so that making and releasing one
// thing in a loop is cheap too.

#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "base/spares.h"

namespace skua {

class CacheTable;

class Cached : public RefCounted, private ListNode<Cached> {
 protected:
  ~Cached() override;

 private:
  friend class CacheTable;
  friend class IntrusiveList<Cached>;

  CacheTable* table_ = nullptr;
  std::string key_;
  SweepCount lastUse_ = 0;
};

class CacheTable final : private SparePool {
 public:
  // How much memory a value is taken to hold.
  struct Estimate {
    uint64_t fixedBytes = 0;
    uint64_t bytesPerKeyByte = 1;
  };

  CacheTable(Spares& spares, Estimate estimate)
      : SparePool(spares, SpareKind::Compiled), estimate_(estimate) {}
  ~CacheTable();

  // T is the one type that this table holds.
  template <typename T>
  Ref<T> find(std::string_view key) {
    return Ref<T>::adopt(static_cast<T*>(findAndAddRef(key)));
  }

  // Takes the place of an equal value that another thread may have added meanwhile.
  void add(std::string key, Cached& value);

 private:
  friend class Cached;

  Cached* findAndAddRef(std::string_view key);
  uint64_t bytesOf(const Cached& value) const;
  bool sweep() noexcept override;

  // These need the lock. The first gives it up, and the second does for a while.
  void keep(Cached& value, Lock& lock);
  void dropOldest(Lock& lock);

  const Estimate estimate_;
  Mutex mutex_{LockRank::Cache};
  std::unordered_map<std::string_view, Cached*> values_;
  IntrusiveList<Cached> kept_;  // Each with a reference. The longest unused comes first.
  size_t keptCount_ = 0;
};

// Appends the bytes of a value that has no padding to a key.
template <typename T>
void appendToKey(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace skua
