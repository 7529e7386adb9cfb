// Makes identical samplers, shader modules and pipelines once per device.
//
// A table finds a value by the exact bytes of its key for as long as anybody holds the value. It
// holds the latest few itself, so that making and releasing one thing in a loop is cheap too.

#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/mutex.h"
#include "base/ref.h"

namespace skua {

class CacheTable;

class Cached : public RefCounted {
 protected:
  ~Cached() override;

 private:
  friend class CacheTable;

  CacheTable* table_ = nullptr;
  std::string key_;
};

class CacheTable {
 public:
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

  Mutex mutex_{LockRank::Cache};
  std::unordered_map<std::string_view, Cached*> values_;
  std::array<Ref<Cached>, 16> latest_;  // Released first, while `values_` still exists.
  size_t addedCount_ = 0;
};

// Appends the bytes of a value that has no padding to a key.
template <typename T>
void appendToKey(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace skua
