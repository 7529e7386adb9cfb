// The compute kernel that looks at values which only the GPU knows, before they are used. It zeroes
// the arguments of an indirect draw or dispatch that WebGPU says must do nothing, and turns
// timestamps into nanoseconds.
//
// The values are copied to a numbered record in a chunk of scratch memory and changed there, so the
// application's buffers are never bound or written.

#pragma once

#include <vector>

#include "commands/commands.h"
#include "device/device.h"
#include "pipelines/own_kernel.h"

namespace skua {

class Barriers;

class ArgumentKernel final : public DevicePart {
 public:
  static constexpr Slot kSlot = Arguments;
  static constexpr uint32_t kRecordsPerChunk = 1024;

  struct Chunk {
    vk::BufferRange memory;
    VkDescriptorSet set;
  };

  // ArgumentCheck::limit of a timestamp, or 0 if the device's ticks are nanoseconds already.
  static uint32_t timestampScale(const Device& device);

  // Where the checked values of record `index` are.
  static BufferPlace placeOf(std::span<const Chunk> chunks, uint32_t index);

  explicit ArgumentKernel(Device& device);
  ~ArgumentKernel() override;

  // Compiles the kernel, the first time.
  Result<Chunk> takeChunk();
  void recycle(const Chunk& chunk) noexcept;

  // Fills the records from `first` on, one for each check, from the same place in `sources`. It
  // disturbs the bound compute state, and ends with a barrier.
  void record(VkCommandBuffer commandBuffer, Barriers& barriers, std::span<const Chunk> chunks,
              uint32_t first, std::span<const ArgumentCheck> checks,
              std::span<const BufferPlace> sources) const;

 private:
  Device& device_;
  OwnKernel kernel_;
  Mutex mutex_{LockRank::Leaf};
  std::vector<Chunk> spareChunks_;
};

}  // namespace skua
