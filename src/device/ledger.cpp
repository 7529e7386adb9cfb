#include "device/ledger.h"

#include <algorithm>

#include "base/math.h"
#include "device/resource.h"

namespace skua {
namespace {

bool isUnheld(Resource::Account account) {
  return account == Resource::Account::Released || account == Resource::Account::Queued;
}

}  // namespace

Result<> Ledger::reserve(uint64_t bytes) {
  const uint64_t budget = budget_;
  if (budget == WGPU_SKUA_NO_MEMORY_BUDGET) {
    reserved_ += bytes;
    return {};
  }
  const Lock lock(mutex_);
  const uint64_t used = held_ + unheld_ + destroyed_ + reserved_;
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
  SKUA_CHECK(resource.account_ == Account::None && reserved_ >= reserved);
  reserved_ -= reserved;
  transfer(resource, Account::Held);
}

void Ledger::update(Resource& resource, bool isQueued) noexcept {
  const Lock lock(mutex_);
  if (resource.account_ != Account::None) {
    const Account unheld = isQueued ? Account::Queued : Account::Released;
    transfer(resource, resource.isHeld() ? Account::Held : unheld);
  }
}

void Ledger::remove(Resource& resource) noexcept {
  const Lock lock(mutex_);
  resource.ListNode<Resource>::unlink();
  if (isUnheld(resource.account_)) {
    returned_ += resource.bytes_;
  }
  transfer(resource, Account::None);
}

void Ledger::retire(Resource& resource) noexcept {
  const Lock lock(mutex_);
  resource.ListNode<Resource>::unlink();
  destroyed_ += resource.bytes_;
  transfer(resource, Account::None);
}

void Ledger::transfer(Resource& resource, Account to) noexcept {
  const Account from = resource.account_.load(std::memory_order_relaxed);
  resource.account_.store(to, std::memory_order_relaxed);
  const auto change = [&](bool wasIn, bool isIn) { return resource.bytes_ * (isIn - wasIn); };
  held_ += change(from == Account::Held, to == Account::Held);
  if ((from == Account::Queued) != (to == Account::Queued)) {
    queued_ += change(from == Account::Queued, to == Account::Queued);
  }
  if (to != from && to != Account::None) {
    resource.ListNode<Resource>::unlink();
    listFor(to).pushBack(resource);
  }
  if (isUnheld(from) != isUnheld(to)) {
    unheld_ += change(isUnheld(from), isUnheld(to));
  }
  SKUA_CHECK(queued_ <= unheld_);
  traceTotals();
}

IntrusiveList<Resource>& Ledger::listFor(Account account) {
  if (account == Account::Queued) {
    return queuedResources_;
  }
  return account == Account::Released ? newlyReleased_ : live_;
}

void Ledger::reclaimed(uint64_t bytes) noexcept {
  SKUA_CHECK(destroyed_ >= bytes);
  returned_ += bytes;
  destroyed_ -= bytes;
  if (traceId_ != 0) {
    const Lock lock(mutex_);
    traceTotals();
  }
}

void Ledger::traceTotals() const noexcept {
  if (traceId_ != 0) {
    trace::countMemory(traceId_, held_ + unheld_ - queued_, queued_ + destroyed_);
  }
}

// A submit stamps a resource and reads its account with no lock. If the resource becomes Released
// at that moment, each thread may miss what the other wrote. So its stamp is read once more here.
Ledger::Totals Ledger::totals(Serial recycled) {
  const Lock lock(mutex_);
  while (Resource* released = newlyReleased_.popFront()) {
    live_.pushBack(*released);
    if (released->lastUse() > recycled) {
      transfer(*released, Account::Queued);
    }
  }
  for (Resource* oldest = queuedResources_.front(); oldest && oldest->lastUse() <= recycled;
       oldest = queuedResources_.front()) {
    transfer(*oldest, Account::Released);
  }
  return {held_ + unheld_ - queued_, queued_ + destroyed_, budget_};
}

std::vector<Ledger::Entry> Ledger::largest(size_t count) {
  if (count == 0) {
    return {};
  }
  // A resource in the list cannot get past the start of its destructor while the lock is held.
  const Lock lock(mutex_);
  std::vector<const Resource*> resources;
  for (const IntrusiveList<Resource>* list : {&live_, &newlyReleased_}) {
    for (const Resource* resource = list->front(); resource; resource = list->after(*resource)) {
      if (resource->bytes_ != 0) {
        resources.push_back(resource);
      }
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
  const auto takeAny = [&] {
    live_.splice(newlyReleased_);
    return live_.empty() ? queuedResources_.popFront() : live_.popFront();
  };
  Lock lock(mutex_);
  while (Resource* resource = takeAny()) {
    if (resource->tryAddRef()) {
      lock.unlock();
      Ref<Resource>::adopt(resource)->destroy();
      lock.lock();
    }
  }
}

}  // namespace skua
