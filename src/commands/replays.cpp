#include "commands/replays.h"

#include <algorithm>
#include <bit>

namespace skua {

Replays::Found Replays::visit(const DynamicState& state) {
  Ref<Replay> dropped;  // Released after the lock, since that may call the driver.
  const Lock lock(mutex_);
  if (Entry* entry = find(state)) {
    entry->lastVisit = ++visits_;
    return {true, entry->replay};
  }
  Entry& oldest = *std::min_element(entries_.begin(), entries_.end(),
                                    [](auto& a, auto& b) { return a.lastVisit < b.lastVisit; });
  dropped = std::exchange(oldest, {state, nullptr, ++visits_}).replay;
  return {false, nullptr};
}

void Replays::keep(const DynamicState& state, Ref<Replay> replay) {
  const Lock lock(mutex_);
  if (Entry* entry = find(state)) {
    std::swap(entry->replay, replay);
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

}  // namespace skua
