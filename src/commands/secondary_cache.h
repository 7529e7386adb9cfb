// A bundle's draws, translated once and kept as Vulkan secondary command buffers, or *secondaries*.
//
// A secondary inherits no dynamic state, so a bundle has one for each state that it keeps running
// under. One is made when a state comes for the second time: a bundle that runs once, or under a
// viewport that keeps changing, would pay for it and gain nothing. It goes when its state has
// stayed away for much longer than it ever did, and never to make room for another, since a cycle
// of states would then miss every time. Secondaries are spare memory: without one, the bundle's
// commands are translated in place.

#pragma once

#include <array>
#include <map>
#include <vector>

#include "base/spares.h"
#include "device/object.h"
#include "vulkan/command_pool.h"
#include "vulkan/limits.h"

namespace skua {

// The state of a render pass that a bundle neither sets nor resets.
struct DynamicState {
  VkViewport viewport;  // As WebGPU has it.
  VkRect2D scissor;
  std::array<float, 4> blendConstant;
  uint32_t stencilReference;
};

// The formats of the render passes in which a secondary may run. All the passes that a bundle is
// valid in have the same.
struct AttachmentFormats {
  std::array<VkFormat, kMaxColorAttachments> colors{};
  uint32_t colorCount = 0;
  VkFormat depth = VK_FORMAT_UNDEFINED;
  VkFormat stencil = VK_FORMAT_UNDEFINED;
  uint32_t samples = 1;
  uint32_t viewMask = 0;

  bool operator==(const AttachmentFormats&) const = default;
};

// A secondary goes stale when a resource of its bundle is destroyed. It is never executed after
// that, because a pass lists the bundle's resources as its own.
struct Secondary : RefCounted {
  Secondary(const vk::Device& device, const AttachmentFormats& formats, uint64_t bytes)
      : pool(device), formats(formats), bytes(bytes) {}

  vk::CommandPool pool;
  const AttachmentFormats formats;
  const uint64_t bytes;
};

// The secondaries of one bundle. Safe from any thread.
class SecondaryCache final : private SparePool {
 public:
  // A time or a distance, counted in executions of the bundle. It may wrap around.
  using Visits = uint32_t;

  struct Found {
    Ref<Secondary> secondary;
    Visits gap = 0;  // If the state deserves a secondary and has none, how long it was away.

    bool shouldRecord() const { return gap != 0; }
  };

  explicit SecondaryCache(const Object& bundle);
  ~SecondaryCache();

  // Notes that the bundle runs under this state. A secondary would take `bytes`.
  Found visit(const DynamicState& state, uint64_t bytes);
  // Adds what the caller has recorded, unless another thread has been quicker.
  void keep(const DynamicState& state, const Found& recorded);

 private:
  using Key = std::array<uint32_t, sizeof(DynamicState) / sizeof(uint32_t)>;

  struct Entry {
    Ref<Secondary> secondary;
    Visits lastVisit;
    Visits longestGap;
    SweepCount lastUse;
  };
  using Entries = std::map<Key, Entry>;

  // The last visit of a state that has no secondary.
  struct Sighting {
    uint32_t hash;
    Visits visit;
  };

  // These need the lock. The caller frees `dropped` after it, since that calls the driver.
  Visits sight(const Key& key, Visits visit);
  void dropOverdue(Entries& dropped);
  void drop(Entries::iterator entry, Entries& dropped);

  bool sweep() noexcept override;

  Mutex mutex_{LockRank::Leaf};
  Entries entries_;
  std::vector<Sighting> sightings_;
  Visits visits_ = 0;
  Visits lastLookForOverdue_ = 0;
};

}  // namespace skua
