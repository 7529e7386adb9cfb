// A *roster* is the resources in one bind group's binding arrays, as one thing. A submit checks and
// stamps the roster, and looks at none of its *members* unless something has happened to them.
//
// So a member tells its rosters what a submit would otherwise have to ask it:
//  - destroy() marks them before it takes its ticket. A guard that finds a roster unmarked is
//    therefore older than the ticket of any member, and may use the handles of all.
//  - A member is *settled* while it is initialised, unmapped and has access. Whatever may end that
//    *unsettles* it, under the queue-state lock, and the next submit looks at it again.
// In return a resource's last use is the latest of its own stamps and those of its rosters.

#pragma once

#include <memory>
#include <span>
#include <unordered_map>

#include "device/resource.h"

namespace skua {

class Roster {
 public:
  struct Memberships;

  struct Member : ListNode<Member> {
    Resource* resource = nullptr;
    Roster* roster = nullptr;
    Member* nextUnsettled = nullptr;
    Memberships* memberships = nullptr;  // Those of the resource. One of their lists has this.
  };

  // One resource as a member of each of its rosters. The lock of the Rosters guards it.
  struct Memberships {
    IntrusiveList<Member> settled;
    IntrusiveList<Member> unsettled;
  };

  Roster() = default;
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;
  ~Roster();

  // Called once, with resources that differ. They start unsettled, and the roster starts with one
  // hold. The caller must then mark the roster if one of them is destroyed already.
  void enrol(std::span<Resource* const> resources);
  std::span<const Member> members() const { return {members_.get(), count_}; }
  // Rosters are numbered from 1 as their enrol() ends: see Rosters::count().
  uint64_t number() const { return number_; }
  // False if no member has ever been in another roster at the same time.
  bool mayShareMembers() const { return mayShareMembers_.load(std::memory_order_relaxed); }

  // While the roster has a hold, it has one on each member (held_object.h).
  void addHold() noexcept;
  void releaseHold() noexcept;

  void markDestroyed(const Resource& member) { destroyed_.store(&member); }
  // A member that is destroyed, or null.
  const Resource* destroyed(const SnatchGuard&) const { return destroyed_.load(); }

  // The unsettled members are a list through `nextUnsettled`.
  const Member* firstUnsettled(const QueueStateLock&) const { return firstUnsettled_; }
  void settleAll(const QueueStateLock&);

  // As Resource::stampSubmit(). A map reads the stamp under the queue-state lock.
  void stampSubmit(Serial serial, const QueueStateLock&);

 private:
  friend class Rosters;

  std::unique_ptr<Member[]> members_;
  size_t count_ = 0;
  uint64_t number_ = 0;
  Member* firstUnsettled_ = nullptr;
  std::atomic<const Resource*> destroyed_{nullptr};
  std::atomic<Serial> lastSubmit_{0};
  std::atomic<uint32_t> holds_{0};
  std::atomic<bool> mayShareMembers_{false};
};

// A device's way from a resource to the rosters that have it. Each of its functions costs a step
// for each of those, but unsettle() only for those in which the resource is settled. They are
// called only for a resource that says that it is in a roster.
class Rosters {
 public:
  // Whoever reads a count here then finds isInRoster() true of the members of the rosters up to
  // that number.
  uint64_t count() const { return count_.load(); }

  void markDestroyed(const Resource& resource) noexcept;
  void unsettle(const Resource& resource, const QueueStateLock&) noexcept;
  Serial lastSubmit(const Resource& resource) noexcept;

 private:
  friend class Roster;

  void add(Roster::Member& member);
  void remove(Roster::Member& member) noexcept;
  template <typename Function>
  void forEachMember(const Resource& resource, Function function);

  std::atomic<uint64_t> count_{0};
  Mutex mutex_{LockRank::Leaf};
  std::unordered_map<const Resource*, Roster::Memberships> members_;
};

}  // namespace skua
