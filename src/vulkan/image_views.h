// A device's VkImageViews. Equal views of an image are made once, and shared by the bind groups and
// command buffers that use them. One that has no user is spare. All go when their image does, so
// nothing has to list the dependants of an image. Thread-safe, and never locked in a driver call.

#pragma once

#include <array>
#include <map>

#include "base/result.h"
#include "base/spares.h"
#include "vulkan/device.h"

namespace skua {

// Everything that tells one VkImageView of an image from another.
struct ImageViewKey {
  VkImageViewType type;
  VkFormat format;
  VkImageUsageFlags usage;
  VkImageAspectFlags aspects;
  uint32_t baseLevel;
  uint32_t levelCount;
  uint32_t baseLayer;
  uint32_t layerCount;
  std::array<VkComponentSwizzle, 4> swizzle;

  auto operator<=>(const ImageViewKey&) const = default;
};

}  // namespace skua

namespace skua::vk {

class ImageViews final : private SparePool {
  struct View;

 public:
  // The views of one image. It must outlast their users, and be closed before it ends.
  class Table;

  // One user's share in a view. The handle is good until release(), or until the table is closed.
  struct Use {
    VkImageView handle = VK_NULL_HANDLE;
    Table* table = nullptr;
    View* view = nullptr;
  };

  ImageViews(const Device& device, Spares& spares)
      : SparePool(spares, SpareKind::ImageViews), device_(device) {}

  Result<Use> acquire(Table& table, VkImage image, const ImageViewKey& key);
  // The GPU must have finished with this use. An empty one is ignored.
  void release(const Use& use) noexcept;

  // Destroys the views of an image that the GPU has finished with. None may be acquired afterwards.
  void close(Table& table) noexcept;

 private:
  using Views = std::map<ImageViewKey, View>;

  struct View : skua::ListNode<View> {
    VkImageView handle = VK_NULL_HANDLE;
    Table* table = nullptr;
    const ImageViewKey* key = nullptr;
    uint32_t users = 0;
    SweepCount lastUse = 0;
  };

  Result<VkImageView> create(VkImage image, const ImageViewKey& key) const;
  bool sweep() noexcept override;

  // These need the lock. The second gives it up for a while.
  Use addUser(View& view);
  void destroyOldest(Lock& lock) noexcept;

  const Device& device_;
  Mutex mutex_{LockRank::Cache};  // Guards every table too.
  IntrusiveList<View> spare_;     // The longest unused comes first.
};

class ImageViews::Table {
  friend class ImageViews;

  Views views_;
  bool isClosed_ = false;
};

}  // namespace skua::vk
