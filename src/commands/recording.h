// Everything that one encoder produces, from its commands to the VkCommandBuffer they become. It
// passes from the encoder to the command buffer to the submission, and then becomes spare with
// its memory, so that encoding allocates nothing in the steady state.

#pragma once

#include <memory>

#include "commands/argument_kernel.h"
#include "commands/barriers.h"
#include "commands/commands.h"
#include "commands/multi_draw.h"
#include "commands/pass_timer.h"
#include "commands/replays.h"
#include "commands/resolve_stand_ins.h"
#include "resources/staging.h"

namespace skua {

struct RawQuerySet;

class Recording final : public Spare {
 public:
  struct Recycle {
    void operator()(Recording* recording) const noexcept;
  };
  // Whoever holds one must keep the device alive.
  using Pointer = std::unique_ptr<Recording, Recycle>;

  static Pointer take(Device& device);

  explicit Recording(Device& device)
      : pool(device.vulkan()), resolveStandIns(device), device_(device) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() override;

  // For one that is complete but not translated. It may have the memory of a far larger one.
  void shrinkIfOversized();

  // Adds a check, and returns its index.
  uint32_t addCheck(const ArgumentCheck& check);

  // Does nothing unless a tool is there to see it.
  void addLabel(command::DebugLabel::Kind kind, std::string_view text);

  // GPU memory that lasts until the commands have run.
  Result<vk::BufferRange> temporaryBuffer(uint64_t size);

  // A view of a texture whose handle has been read. It lasts until the commands have run.
  Result<VkImageView> imageView(Slot texture, const ImageViewKey& key);

  CommandList commands;
  Tracker tracker;
  Activities activities = 0;
  uint64_t bundleBytes = 0;  // The commands of the bundles that it executes.
  std::vector<ArgumentCheck> checks;
  std::vector<MultiDraw> multiDraws;
  std::vector<uint32_t> occlusionQueries;
  std::vector<QueryStep> renderQueries;  // The first step of each.
  ArgumentKernel::Chunks chunks;         // Enough for `checks`, once translated.

  // What the translator read from each resource's Snatchable, by slot. It is good under that guard,
  // and under a later one that still finds the resource whole.
  union Handle {
    const RawTexture* texture;
    const RawQuerySet* querySet;
  };
  std::vector<Handle> handles;
  std::vector<BufferPlace> places;
  // The snatch lock's epoch before those were read, or 0 if a resource was destroyed by then.
  SnatchLock::Ticket wholeAt = 0;
  std::vector<Buffer*> unsettledBuffers;  // At that time.

  std::unique_ptr<PassTimer> timer;  // Only while tracing.

  bool isTranslated = false;  // Into the pool's command buffer.
  vk::CommandPool pool;
  uint64_t translatedBytes = 0;      // Of all the commands that have gone into it.
  Ref<Staging> zeros;                // What it clears compressed textures from.
  std::vector<Ref<Replay>> replays;  // What the pool's command buffer executes.
  ResolveStandIns resolveStandIns;

 private:
  uint64_t bytesInUse(uint64_t bytesInPool) const;
  void reset() noexcept;

  Device& device_;
  std::vector<vk::BufferRange> temporaries_;
  SmallVector<vk::ImageViews::Use, 4> imageViews_;
  uint64_t peakBytes_ = 0;       // What the lists and the pool have grown to.
  uint64_t oversizedBytes_ = 0;  // That, if it is counted as too large for the present commands.
};

}  // namespace skua
