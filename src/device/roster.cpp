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
  if (!firstUnsettled_) return;
  const Lock lock(firstUnsettled_->resource->device().ledger().rosters().mutex_);
  while (Member* member = firstUnsettled_) {
    firstUnsettled_ = member->nextUnsettled;
    member->unlink();
    member->memberships->settled.pushBack(*member);
  }
}

// Without a hold, the members may be released ones, which the ledger must now count as queued.
void Roster::stampSubmit(Serial serial, const QueueStateLock&) {
  if (lastSubmit_.load(std::memory_order_relaxed) == serial) return;
  lastSubmit_.store(serial, std::memory_order_relaxed);
  if (holds_.load() == 0) {
    for (const Member& member : members()) member.resource->stampSubmit(serial);
  }
}

// destroy() snatches and then reads `isInRoster_`. This sets that, and the roster's owner then
// reads the handle. So at least one of the two marks the roster.
void Rosters::add(Roster::Member& member) {
  const Lock lock(mutex_);
  member.memberships = &members_[member.resource];
  auto& [settled, unsettled] = *member.memberships;
  // If the resource is in several rosters already, each of them knows that it shares a member.
  if (const Roster::Member* other = settled.empty() ? unsettled.front() : settled.front()) {
    other->roster->mayShareMembers_.store(true, std::memory_order_relaxed);
    member.roster->mayShareMembers_.store(true, std::memory_order_relaxed);
  }
  unsettled.pushBack(member);
  member.resource->isInRoster_.store(true);
}

// The recordings that used the roster have kept it until the GPU was done, so its stamp can go.
void Rosters::remove(Roster::Member& member) noexcept {
  const Lock lock(mutex_);
  member.unlink();
  if (member.memberships->settled.empty() && member.memberships->unsettled.empty()) {
    members_.erase(member.resource);
    member.resource->isInRoster_.store(false);
  }
}

template <typename Function>
void Rosters::forEachMember(const Resource& resource, Function function) {
  const Lock lock(mutex_);
  if (const auto found = members_.find(&resource); found != members_.end()) {
    for (const auto* list : {&found->second.settled, &found->second.unsettled}) {
      for (Roster::Member* member = list->front(); member; member = list->after(*member)) {
        function(*member);
      }
    }
  }
}

void Rosters::markDestroyed(const Resource& resource) noexcept {
  forEachMember(resource, [&](Roster::Member& member) { member.roster->markDestroyed(resource); });
}

void Rosters::unsettle(const Resource& resource, const QueueStateLock&) noexcept {
  const Lock lock(mutex_);
  if (const auto found = members_.find(&resource); found != members_.end()) {
    while (Roster::Member* member = found->second.settled.popFront()) {
      found->second.unsettled.pushBack(*member);
      member->nextUnsettled = std::exchange(member->roster->firstUnsettled_, member);
    }
  }
}

Serial Rosters::lastSubmit(const Resource& resource) noexcept {
  Serial last = 0;
  forEachMember(resource, [&](const Roster::Member& member) {
    last = std::max(last, member.roster->lastSubmit_.load(std::memory_order_relaxed));
  });
  return last;
}

}  // namespace skua
