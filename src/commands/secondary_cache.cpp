#include "commands/secondary_cache.h"

#include <algorithm>
#include <bit>

#include "device/device.h"

namespace skua {

SecondaryCache::SecondaryCache(const Object& bundle)
    : SparePool(bundle.device().spares(), SpareKind::Bundles, &bundle) {}

SecondaryCache::~SecondaryCache() {
  for (Entry& entry : entries_) {
    takeSecondary(entry);
  }
}

SecondaryCache::Found SecondaryCache::visit(const DynamicState& state) {
  Ref<Secondary> dropped;  // Released after the lock, since that may call the driver.
  const Lock lock(mutex_);
  if (Entry* entry = find(state)) {
    entry->lastVisit = ++visits_;
    entry->lastUse = sweepCount();
    return {!entry->secondary, entry->secondary};
  }
  Entry& oldest = *std::min_element(entries_.begin(), entries_.end(),
                                    [](auto& a, auto& b) { return a.lastVisit < b.lastVisit; });
  dropped = takeSecondary(oldest);
  oldest = {state, nullptr, ++visits_};
  return {false, nullptr};
}

void SecondaryCache::keep(const DynamicState& state, Ref<Secondary> secondary) {
  Lock lock(mutex_);
  if (Entry* entry = find(state); entry && !entry->secondary) {
    countIn(secondary->bytes);
    entry->secondary = std::move(secondary);
    lock.unlock();
    requestSweep();
  }
}

SecondaryCache::Entry* SecondaryCache::find(const DynamicState& state) {
  using Bits = std::array<uint32_t, sizeof state / sizeof(uint32_t)>;
  for (Entry& entry : entries_) {
    if (entry.lastVisit != 0 && std::bit_cast<Bits>(entry.state) == std::bit_cast<Bits>(state)) {
      return &entry;
    }
  }
  return nullptr;
}

Ref<Secondary> SecondaryCache::takeSecondary(Entry& entry) {
  countOut(entry.secondary ? entry.secondary->bytes : 0);
  return std::move(entry.secondary);
}

// Secondaries that are in use may pass the bound on spare memory, since doing without them would
// cost far more, and the program holds their bundles. Past the bound, one goes as soon as a sweep
// finds it unused.
bool SecondaryCache::sweep() noexcept {
  std::array<Ref<Secondary>, kStateCount> dropped;
  const Lock lock(mutex_);
  for (size_t i = 0; i < kStateCount; ++i) {
    const SweepCount lastUse = entries_[i].lastUse;
    if (isStale(lastUse) || (!hasRoomFor(0) && lastUse + 1 < sweepCount())) {
      dropped[i] = takeSecondary(entries_[i]);
    }
  }
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return static_cast<bool>(entry.secondary); });
}

}  // namespace skua
