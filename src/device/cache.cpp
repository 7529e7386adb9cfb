#include "device/cache.h"

namespace skua {

namespace {

// What a table keeps just in case. A huge shader would leave no room for anything else.
constexpr size_t kMaxKeptValues = 16;
constexpr uint64_t kMaxKeptValueBytes = 2 << 20;

}  // namespace

Cached::~Cached() {
  if (!table_) return;
  const Lock lock(table_->mutex_);
  const auto found = table_->values_.find(key_);
  if (found != table_->values_.end() && found->second == this) table_->values_.erase(found);
}

CacheTable::~CacheTable() {
  Lock lock(mutex_);
  while (!kept_.empty()) dropOldest(lock);
}

Cached* CacheTable::findAndAddRef(std::string_view key) {
  Lock lock(mutex_);
  const auto found = values_.find(key);
  if (found == values_.end() || !found->second->tryAddRef()) return nullptr;
  Cached& value = *found->second;
  keep(value, lock);
  return &value;
}

void CacheTable::add(std::string key, Cached& value) {
  value.key_ = std::move(key);
  value.table_ = this;

  Lock lock(mutex_);
  values_.erase(value.key_);  // The map's key points into the value that it came with.
  values_.emplace(value.key_, &value);
  keep(value, lock);
}

uint64_t CacheTable::bytesOf(const Cached& value) const {
  return estimate_.fixedBytes + estimate_.bytesPerKeyByte * value.key_.size();
}

void CacheTable::keep(Cached& value, Lock& lock) {
  if (bytesOf(value) > kMaxKeptValueBytes) return;
  if (!value.isLinked()) {
    value.addRef();
    countIn(bytesOf(value));
    ++keptCount_;
  }
  value.unlink();
  value.lastUse_ = sweepCount();
  kept_.pushBack(value);
  while (keptCount_ > kMaxKeptValues || (keptCount_ > 0 && !hasRoomFor(0))) dropOldest(lock);
  lock.unlock();
  requestSweep();
}

void CacheTable::dropOldest(Lock& lock) {
  const Cached& value = *kept_.popFront();
  countOut(bytesOf(value));
  --keptCount_;
  lock.unlock();  // The value's destructor takes it.
  value.release();
  lock.lock();
}

bool CacheTable::sweep() noexcept {
  Lock lock(mutex_);
  while (!kept_.empty() && isStale(kept_.front()->lastUse_)) dropOldest(lock);
  return !kept_.empty();
}

}  // namespace skua
