// A bundle's draws, translated once and kept as secondary command buffers.
//
// Those inherit no dynamic state, so a bundle has one for each of the last few states that it ran
// under. One is made when a state comes for the second time: a bundle that runs once, or under a
// viewport that keeps changing, would pay for it and gain nothing.

#pragma once

#include <array>

#include "base/mutex.h"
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
  explicit Replay(const vk::Device& device) : pool(device) {}
  vk::CommandPool pool;
};

// Safe from any thread.
class Replays {
 public:
  struct Found {
    bool isRepeat;
    Ref<Replay> replay;
  };

  // Notes that the bundle runs under this state.
  Found visit(const DynamicState& state);
  void keep(const DynamicState& state, Ref<Replay> replay);

 private:
  struct Entry {
    DynamicState state;
    Ref<Replay> replay;
    uint64_t lastVisit = 0;
  };

  Entry* find(const DynamicState& state);

  Mutex mutex_{LockRank::Leaf};
  std::array<Entry, 4> entries_{};
  uint64_t visits_ = 0;
};

}  // namespace skua
