#include "device/cache.h"

namespace skua {

namespace {

// A value with a longer key, such as a huge shader, is too large to keep just in case.
constexpr size_t kMaxKeptKeySize = size_t{64} << 10;

}  // namespace

Cached::~Cached() {
  if (!table_) return;
  const Lock lock(table_->mutex_);
  const auto found = table_->values_.find(key_);
  if (found != table_->values_.end() && found->second == this) table_->values_.erase(found);
}

Cached* CacheTable::findAndAddRef(std::string_view key) {
  const Lock lock(mutex_);
  const auto found = values_.find(key);
  return found != values_.end() && found->second->tryAddRef() ? found->second : nullptr;
}

void CacheTable::add(std::string key, Cached& value) {
  value.key_ = std::move(key);
  value.table_ = this;

  Ref<Cached> evicted;  // Its destructor takes the lock.
  const Lock lock(mutex_);
  values_.erase(value.key_);  // The map's key points into the value that it came with.
  values_.emplace(value.key_, &value);
  if (value.key_.size() <= kMaxKeptKeySize) {
    evicted = std::exchange(latest_[addedCount_++ % latest_.size()], &value);
  }
}

}  // namespace skua
