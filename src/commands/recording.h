// A *recording* is everything that one encoder produces, from its commands to the VkCommandBuffer
// that they become. It passes from the encoder to the command buffer to the submit's batch, and
// then becomes spare with all its memory, so that encoding allocates nothing in the steady state.
// One thread at a time uses it.
//
// A *reusable* recording stays with its command buffer, which shares it with each batch that
// submits it. It is translated once, and after that only a submit changes it, under the VkQueue's
// lock. So whatever its VkCommandBuffer does must also be right when it runs again.

#pragma once

#include <memory>

#include "commands/attachment_clears.h"
#include "commands/barriers.h"
#include "commands/checked_arguments.h"
#include "commands/commands.h"
#include "commands/gpu_timer.h"
#include "commands/primary_pool.h"
#include "commands/probe_memory.h"
#include "commands/resolve_stand_ins.h"
#include "commands/resource_handles.h"
#include "commands/scatter.h"
#include "commands/schedule.h"
#include "commands/secondary_cache.h"
#include "commands/written_queries.h"
#include "resources/staging.h"

namespace skua {

class Recording final : public Spare {
 public:
  struct Recycle {
    void operator()(Recording* recording) const noexcept;
  };
  // Whoever holds one must keep the device alive.
  using Pointer = std::unique_ptr<Recording, Recycle>;

  // A spare recording, or else a new one.
  static Pointer take(Device& device);

  // One more owner of a reusable recording, from any thread. The last owner recycles it.
  Pointer share() {
    SKUA_CHECK(isReusable);
    owners_.fetch_add(1, std::memory_order_relaxed);
    return Pointer(this);
  }

  // How many of the device's recordings are in command buffers, which have yet to be submitted or
  // released, and which are not reusable. CommandBuffer keeps the count.
  static std::atomic<uint64_t>& unsubmittedCount(Device& device);

  explicit Recording(Device& device);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() override;

  // A spare recording may have the memory of a far larger one, and a program may keep its command
  // buffer for long. This gives such memory back, when the commands are complete but not
  // translated.
  void shrinkIfOversized();

  // See Schedule::fence().
  void fence() { schedule.fence(*this); }

  bool isTranslated() const { return pool != nullptr; }

  // Adds an argument check, and returns its index.
  uint32_t addCheck(const ArgumentCheck& check);

  // Adds a debug label to the commands, if a tool is there to see it.
  void addLabel(command::DebugLabel::Kind kind, std::string_view text);

  // GPU memory that lasts until the commands have run.
  Result<vk::BufferRange> temporaryBuffer(uint64_t size);

  // A view of a listed texture, which lasts until the commands have run.
  Result<VkImageView> imageView(TextureNumber texture, const ImageViewKey& key,
                                const SnatchGuard& guard);

  // ---- What the encoders fill in ----

  CommandList commands;
  Tracker tracker;
  Schedule schedule;
  Activities activities = 0;
  uint64_t bundleBytes = 0;  // The size of the commands of the bundles that it executes.
  std::vector<ArgumentCheck> checks;
  // For each render pass, the bundles in it that run their own argument checks, each once.
  std::vector<const RenderBundle*> checkedBundles;
  std::vector<uint32_t> occlusionQueries;  // The indices that each render pass writes.
  std::vector<QueryStep> renderQueries;    // The first step of each other query in a render pass.
  WrittenQueries queries;
  std::unique_ptr<GpuTimer> timer;  // Only while tracing.
  Ref<ProbeMemory> probes;          // Only if a pipeline has probes.
  bool isReusable = false;

  // ---- What translation fills in ----

  ResourceHandles handles;
  CheckedArguments checked;
  // It has the translated commands. Null if they are left for the submit.
  PrimaryPool::Pointer pool;
  Ref<Staging> zeros;                       // What late clears of compressed textures copy from.
  std::vector<Ref<Secondary>> secondaries;  // Those that the commands execute.
  std::vector<std::unique_ptr<Scatter>> scatters;
  ResolveStandIns resolveStandIns;
  AttachmentClears attachmentClears;

 private:
  uint64_t bytesInUse() const;
  void reset() noexcept;

  Device& device_;
  std::atomic<uint32_t> owners_{1};
  std::vector<vk::BufferRange> temporaries_;
  SmallVector<vk::ImageViews::Use, 4> imageViews_;
  uint64_t peakBytes_ = 0;  // What the lists have grown to.
  // `peakBytes_`, if that is too large for the present commands and counts against the bound on
  // such memory. Otherwise 0.
  uint64_t oversizedBytes_ = 0;
};

}  // namespace skua
