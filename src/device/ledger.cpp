#include "device/ledger.h"

#include <algorithm>

#include "base/math.h"
#include "device/resource.h"

namespace skua {

Result<> Ledger::reserve(uint64_t bytes) {
  const uint64_t budget = budget_;
  if (budget == WGPU_SKUA_NO_MEMORY_BUDGET) {
    reserved_ += bytes;
    return {};
  }
  const Lock lock(mutex_);
  const uint64_t used = liveBytes_ + released_ + destroyed_ + reserved_;
  if (!fitsIn(used, bytes, budget)) {
    return makeError(
        ErrorKind::OutOfMemory,
        "{} bytes do not fit in the device's memory budget of {}, of which {} are used", bytes,
        budget, used);
  }
  reserved_ += bytes;
  return {};
}

void Ledger::enter(Resource& resource, uint64_t reserved) noexcept {
  const Lock lock(mutex_);
  live_.pushBack(resource);
  resource.account_ = Resource::Account::Live;
  liveBytes_ += resource.bytes_;
  reserved_ -= reserved;
  traceTotals();
}

void Ledger::noteHeld(Resource& resource) noexcept {
  const Lock lock(mutex_);
  if (resource.account_ == Resource::Account::None) {
    return;
  }
  takeOffAccount(resource);
  if (resource.isHeld()) {
    resource.account_ = Resource::Account::Live;
    liveBytes_ += resource.bytes_;
  } else {
    resource.account_ = Resource::Account::Released;
    released_ += resource.bytes_;
  }
  traceTotals();
}

void Ledger::remove(Resource& resource) noexcept {
  const Lock lock(mutex_);
  resource.ListNode<Resource>::unlink();
  if (resource.account_ == Resource::Account::Released) {
    returned_ += resource.bytes_;
  }
  takeOffAccount(resource);
  traceTotals();
}

void Ledger::retire(Resource& resource) noexcept {
  const Lock lock(mutex_);
  resource.ListNode<Resource>::unlink();
  destroyed_ += resource.bytes_;
  takeOffAccount(resource);
  traceTotals();
}

void Ledger::takeOffAccount(Resource& resource) noexcept {
  switch (std::exchange(resource.account_, Resource::Account::None)) {
    case Resource::Account::None: break;
    case Resource::Account::Live: liveBytes_ -= resource.bytes_; break;
    case Resource::Account::Released: released_ -= resource.bytes_; break;
  }
}

void Ledger::reclaimed(uint64_t bytes) noexcept {
  const Lock lock(mutex_);
  returned_ += bytes;
  destroyed_ -= bytes;
  traceTotals();
}

void Ledger::traceTotals() const noexcept {
  if (traceId_ != 0) {
    trace::countMemory(traceId_, liveBytes_, released_ + destroyed_);
  }
}

Ledger::Totals Ledger::totals() {
  const Lock lock(mutex_);
  return {liveBytes_, released_ + destroyed_, budget_};
}

std::vector<Ledger::Entry> Ledger::largest(size_t count) {
  if (count == 0) {
    return {};
  }
  // A resource in the list cannot get past the start of its destructor while the lock is held.
  const Lock lock(mutex_);
  std::vector<const Resource*> resources;
  for (const Resource* resource = live_.front(); resource; resource = live_.after(*resource)) {
    if (resource->account_ == Resource::Account::Live && resource->bytes_ != 0) {
      resources.push_back(resource);
    }
  }
  const auto end = resources.begin() + static_cast<ptrdiff_t>(std::min(count, resources.size()));
  std::partial_sort(resources.begin(), end, resources.end(),
                    [](const Resource* a, const Resource* b) { return a->bytes_ > b->bytes_; });
  std::vector<Entry> entries;
  std::for_each(resources.begin(), end, [&](const Resource* resource) {
    entries.push_back({resource->type(), resource->label(), resource->bytes_});
  });
  return entries;
}

void Ledger::destroyAll() noexcept {
  Lock lock(mutex_);
  while (Resource* resource = live_.popFront()) {
    if (resource->tryAddRef()) {
      lock.unlock();
      Ref<Resource>::adopt(resource)->destroy();
      lock.lock();
    }
  }
}

}  // namespace skua
