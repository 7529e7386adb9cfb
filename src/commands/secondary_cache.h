// A bundle's draws, translated once and kept as Vulkan secondary command buffers, or *secondaries*.
//
// A secondary inherits no dynamic state, so a bundle has one for each of the last few states that
// it ran under. One is made when a state comes for the second time: a bundle that runs once, or
// under a viewport that keeps changing, would pay for it and gain nothing. Secondaries are spare
// memory: without one, the bundle's commands are translated in place.

#pragma once

#include <array>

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
  struct Found {
    bool shouldRecord;  // The state has come before, and has no secondary.
    Ref<Secondary> secondary;
  };

  explicit SecondaryCache(const Object& bundle);
  ~SecondaryCache();

  // Notes that the bundle runs under this state.
  Found visit(const DynamicState& state);
  // Adds what the caller has recorded, unless another thread has been quicker.
  void keep(const DynamicState& state, Ref<Secondary> secondary);

 private:
  static constexpr size_t kStateCount = 4;

  struct Entry {
    DynamicState state;
    Ref<Secondary> secondary;
    uint64_t lastVisit = 0;
    SweepCount lastUse = 0;
  };

  Entry* find(const DynamicState& state);
  Ref<Secondary> takeSecondary(Entry& entry);
  bool sweep() noexcept override;

  Mutex mutex_{LockRank::Leaf};
  std::array<Entry, kStateCount> entries_{};
  uint64_t visits_ = 0;
};

}  // namespace skua
