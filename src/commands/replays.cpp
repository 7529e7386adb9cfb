#include "commands/replays.h"

#include <algorithm>
#include <bit>

#include "device/device.h"

namespace skua {

Replays::Replays(const Object& bundle)
    : SparePool(bundle.device().spares(), SpareKind::Bundles, &bundle) {}

Replays::~Replays() {
  for (Entry& entry : entries_) {
    takeReplay(entry);
  }
}

Replays::Found Replays::visit(const DynamicState& state) {
  Ref<Replay> dropped;  // Released after the lock, since that may call the driver.
  const Lock lock(mutex_);
  if (Entry* entry = find(state)) {
    entry->lastVisit = ++visits_;
    entry->lastUse = sweepCount();
    return {!entry->replay, entry->replay};
  }
  Entry& oldest = *std::min_element(entries_.begin(), entries_.end(),
                                    [](auto& a, auto& b) { return a.lastVisit < b.lastVisit; });
  dropped = takeReplay(oldest);
  oldest = {state, nullptr, ++visits_};
  return {false, nullptr};
}

void Replays::keep(const DynamicState& state, Ref<Replay> replay) {
  Lock lock(mutex_);
  if (Entry* entry = find(state); entry && !entry->replay) {
    countIn(replay->bytes);
    entry->replay = std::move(replay);
    lock.unlock();
    requestSweep();
  }
}

Replays::Entry* Replays::find(const DynamicState& state) {
  using Bits = std::array<uint32_t, sizeof state / sizeof(uint32_t)>;
  for (Entry& entry : entries_) {
    if (entry.lastVisit != 0 && std::bit_cast<Bits>(entry.state) == std::bit_cast<Bits>(state)) {
      return &entry;
    }
  }
  return nullptr;
}

Ref<Replay> Replays::takeReplay(Entry& entry) {
  countOut(entry.replay ? entry.replay->bytes : 0);
  return std::move(entry.replay);
}

// Replays that are in use may pass the bound, since doing without them would cost far more. The
// program holds their bundles. Past the bound, one goes as soon as a sweep finds it unused.
bool Replays::sweep() noexcept {
  std::array<Ref<Replay>, kStateCount> dropped;
  const Lock lock(mutex_);
  for (size_t i = 0; i < kStateCount; ++i) {
    const SweepCount lastUse = entries_[i].lastUse;
    if (isStale(lastUse) || (!hasRoomFor(0) && lastUse + 1 < sweepCount())) {
      dropped[i] = takeReplay(entries_[i]);
    }
  }
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return static_cast<bool>(entry.replay); });
}

}  // namespace skua
