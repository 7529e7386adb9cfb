#include "device/roster.h"

#include "device/device.h"

namespace skua {

Roster::~Roster() {
  SKUA_CHECK(holds_.load() == 0);
  for (Member& member : std::span(members_.get(), count_)) {
    member.resource->device().ledger().rosters().remove(member);
    member.resource->release();
  }
}

void Roster::enrol(std::span<Resource* const> resources) {
  members_ = std::make_unique<Member[]>(resources.size());
  for (Resource* resource : resources) {
    Member& member = members_[count_];
    member.resource = resource;
    member.roster = this;
    member.nextUnsettled = std::exchange(firstUnsettled_, &member);
    resource->device().ledger().rosters().add(member);
    resource->addRef();
    ++count_;
  }
  if (!resources.empty()) {
    number_ = ++resources[0]->device().ledger().rosters().count_;
  }
  addHold();
}

// A thread that gives the first hold may overtake one that takes the last away. Each member's own
// count then comes right in either order.
void Roster::addHold() noexcept {
  if (holds_.fetch_add(1) == 0) {
    for (const Member& member : members()) member.resource->addHold();
  }
}

void Roster::releaseHold() noexcept {
  if (holds_.fetch_sub(1) == 1) {
    for (const Member& member : members()) member.resource->releaseHold();
  }
}

void Roster::settleAll(const QueueStateLock&) {
  while (Member* member = firstUnsettled_) {
    firstUnsettled_ = member->nextUnsettled;
    member->isSettled = true;
  }
}

// Without a hold, the members may be released ones, which the ledger must now count as queued.
void Roster::stampSubmit(Serial serial, const QueueStateLock&) {
  lastSubmit_.store(serial, std::memory_order_relaxed);
  if (holds_.load() == 0) {
    for (const Member& member : members()) member.resource->stampSubmit(serial);
  }
}

// destroy() snatches and then reads `isInRoster_`. This sets that, and the roster's owner then
// reads the handle. So at least one of the two marks the roster.
void Rosters::add(Roster::Member& member) {
  const Lock lock(mutex_);
  IntrusiveList<Roster::Member>& list = members_[member.resource];
  if (const Roster::Member* first = list.front()) {  // Any others have been told already.
    first->roster->mayShareMembers_.store(true, std::memory_order_relaxed);
    member.roster->mayShareMembers_.store(true, std::memory_order_relaxed);
  }
  list.pushBack(member);
  member.resource->isInRoster_.store(true);
}

// The recordings that used the roster have kept it until the GPU was done, so its stamp can go.
void Rosters::remove(Roster::Member& member) noexcept {
  const Lock lock(mutex_);
  member.unlink();
  if (const auto found = members_.find(member.resource); found->second.empty()) {
    members_.erase(found);
    member.resource->isInRoster_.store(false);
  }
}

template <typename Function>
void Rosters::forEachMember(const Resource& resource, Function function) {
  const Lock lock(mutex_);
  if (const auto found = members_.find(&resource); found != members_.end()) {
    const IntrusiveList<Roster::Member>& list = found->second;
    for (Roster::Member* member = list.front(); member; member = list.after(*member)) {
      function(*member);
    }
  }
}

void Rosters::markDestroyed(const Resource& resource) noexcept {
  forEachMember(resource, [&](Roster::Member& member) { member.roster->markDestroyed(resource); });
}

void Rosters::unsettle(const Resource& resource, const QueueStateLock&) noexcept {
  forEachMember(resource, [](Roster::Member& member) {
    if (std::exchange(member.isSettled, false)) {
      member.nextUnsettled = std::exchange(member.roster->firstUnsettled_, &member);
    }
  });
}

Serial Rosters::lastSubmit(const Resource& resource) noexcept {
  Serial last = 0;
  forEachMember(resource, [&](const Roster::Member& member) {
    last = std::max(last, member.roster->lastSubmit_.load(std::memory_order_relaxed));
  });
  return last;
}

}  // namespace skua
