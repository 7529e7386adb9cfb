#include "commands/secondary_cache.h"

#include <algorithm>
#include <bit>

#include "device/device.h"

namespace skua {
namespace {

// A bundle may have this many secondaries even if that passes the bound on spare memory, since
// doing without them would cost far more, and the program holds the bundle.
constexpr size_t kSecondariesPastTheBound = 4;

constexpr size_t kMostSightings = 128;

// A state is overdue once it has been away for longer than this, given its longest gap so far.
constexpr uint64_t patienceAfter(uint64_t gap) { return 4 * gap + 8; }

constexpr uint32_t scrambled(uint32_t value) {
  return static_cast<uint32_t>((value + uint64_t{1}) * 0x9E3779B97F4A7C15 >> 32);
}

uint32_t hashOfState(std::span<const uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return static_cast<uint32_t>(std::hash<std::string_view>()(bytes));
}

}  // namespace

SecondaryCache::SecondaryCache(const Object& bundle)
    : SparePool(bundle.device().spares(), SpareKind::Bundles, &bundle) {}

SecondaryCache::~SecondaryCache() {
  for (const auto& [key, entry] : entries_) {
    countOut(entry.secondary->bytes);
  }
}

SecondaryCache::Found SecondaryCache::visit(const DynamicState& state, uint64_t bytes) {
  const auto key = std::bit_cast<Key>(state);
  Entries dropped;
  const Lock lock(mutex_);
  ++visits_;
  if (const auto known = entries_.find(key); known != entries_.end()) {
    Entry& entry = known->second;
    entry.longestGap = std::max(entry.longestGap, visits_ - entry.lastVisit);
    entry.lastVisit = visits_;
    entry.lastUse = sweepCount();
    return {entry.secondary};
  }

  const Visits gap = sight(key, visits_);
  if (gap != 0 && visits_ - lastLookForOverdue_ >= entries_.size()) {
    lastLookForOverdue_ = visits_;
    dropOverdue(dropped);
  }
  const bool hasRoom = entries_.size() < kSecondariesPastTheBound || hasRoomFor(bytes);
  return {.gap = hasRoom ? gap : 0};
}

void SecondaryCache::keep(const DynamicState& state, const Found& recorded) {
  const auto key = std::bit_cast<Key>(state);
  Lock lock(mutex_);
  const Entry entry{recorded.secondary, visits_, recorded.gap, sweepCount()};
  if (entries_.try_emplace(key, entry).second) {
    countIn(recorded.secondary->bytes);
    const uint32_t hash = hashOfState(key);
    std::erase_if(sightings_, [&](const Sighting& each) { return each.hash == hash; });
    lock.unlock();
    requestSweep();
  }
}

// Returns how long before `visit` the state was sighted last, or 0 if that is not known. When the
// list is full a sighting takes the place of a random one. So some outlast a cycle of any length,
// and each state that gets its secondary leaves more room for the others.
SecondaryCache::Visits SecondaryCache::sight(const Key& key, Visits visit) {
  const uint32_t hash = hashOfState(key);
  for (Sighting& sighting : sightings_) {
    if (sighting.hash == hash) {
      return visit - std::exchange(sighting.visit, visit);
    }
  }
  if (sightings_.size() < kMostSightings) {
    sightings_.push_back({hash, visit});
  } else {
    sightings_[scrambled(hash ^ visit) % kMostSightings] = {hash, visit};
  }
  return 0;
}

// A state that does come back is then known to have a longer gap.
void SecondaryCache::dropOverdue(Entries& dropped) {
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (visits_ - entry->second.lastVisit > patienceAfter(entry->second.longestGap)) {
      sight(entry->first, entry->second.lastVisit);
      drop(entry, dropped);
    }
  }
}

void SecondaryCache::drop(Entries::iterator entry, Entries& dropped) {
  countOut(entry->second.secondary->bytes);
  dropped.insert(entries_.extract(entry));
}

// Past the bound on spare memory, a secondary goes as soon as a sweep finds it unused.
bool SecondaryCache::sweep() noexcept {
  Entries dropped;
  const Lock lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    const SweepCount lastUse = entry->second.lastUse;
    if (isStale(lastUse) || (!hasRoomFor(0) && lastUse + 1 < sweepCount())) {
      drop(entry, dropped);
    }
  }
  return !entries_.empty();
}

}  // namespace skua
