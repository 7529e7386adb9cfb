// A bundle's draws, translated once and kept as secondary command buffers.
//
// Those inherit no dynamic state, so a bundle has one for each of the last few states that it ran
// under. One is made when a state comes for the second time: a bundle that runs once, or under a
// viewport that keeps changing, would pay for it and gain nothing. They are spare memory: without
// one, the bundle's commands are translated in place.

#pragma once

#include <array>

#include "base/spares.h"
#include "device/object.h"
#include "vulkan/command_pool.h"

namespace skua {

// The state of a render pass that a bundle neither sets nor resets.
struct DynamicState {
  VkViewport viewport;  // As WebGPU has it.
  VkRect2D scissor;
  std::array<float, 4> blendConstant;
  uint32_t stencilReference;
};

// It goes stale when a resource of its bundle is destroyed, and is then never executed again.
struct Replay : RefCounted {
  Replay(const vk::Device& device, uint64_t bytes) : pool(device), bytes(bytes) {}

  vk::CommandPool pool;
  const uint64_t bytes;
};

// Safe from any thread.
class Replays final : private SparePool {
 public:
  struct Found {
    bool shouldRecord;  // The state has come before, and has no replay.
    Ref<Replay> replay;
  };

  explicit Replays(const Object& bundle);
  ~Replays();

  // Notes that the bundle runs under this state.
  Found visit(const DynamicState& state);
  void keep(const DynamicState& state, Ref<Replay> replay);

 private:
  static constexpr size_t kStateCount = 4;

  struct Entry {
    DynamicState state;
    Ref<Replay> replay;
    uint64_t lastVisit = 0;
    SweepCount lastUse = 0;
  };

  Entry* find(const DynamicState& state);
  Ref<Replay> takeReplay(Entry& entry);
  bool sweep() noexcept override;

  Mutex mutex_{LockRank::Leaf};
  std::array<Entry, kStateCount> entries_{};
  uint64_t visits_ = 0;
};

}  // namespace skua
