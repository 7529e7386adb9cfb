// The compute kernel that looks at values which only the GPU knows, before they are used. It zeroes
// the arguments of an indirect draw or dispatch that WebGPU says must do nothing, and turns
// timestamps into nanoseconds.
//
// Each ArgumentCheck of a recording has a *record* in scratch memory, which comes in *chunks*. The
// values are copied to the record and changed there, so the application's buffers are never bound
// or written.

#pragma once

#include <vector>

#include "commands/commands.h"
#include "device/device.h"
#include "pipelines/own_kernel.h"

namespace skua {

class Barriers;

class ArgumentKernel final : public DevicePart {
 public:
  static constexpr Kind kKind = Arguments;
  static constexpr uint32_t kRecordsPerChunk = 1024;

  struct Chunk final : Spare {
    explicit Chunk(ArgumentKernel& owner) : owner(owner) {}
    ~Chunk() override;

    ArgumentKernel& owner;
    vk::BufferRange memory;
    vk::DescriptorSet set;
  };
  using Chunks = std::vector<std::unique_ptr<Chunk>>;

  // ArgumentCheck::limit of a timestamp, or 0 if the device's ticks are nanoseconds already.
  static uint32_t timestampScale(const Device& device);

  // Where the checked values of record `index` are.
  static BufferPlace placeOf(const Chunks& chunks, uint32_t index);

  explicit ArgumentKernel(Device& device);

  // Compiles the kernel, the first time.
  Result<std::unique_ptr<Chunk>> takeChunk();
  void recycle(std::unique_ptr<Chunk> chunk) noexcept;

  // Fills the records from `first` on, one for each of `checks`, whose sources are at `sources`. It
  // disturbs the bound compute state, and ends with a barrier.
  void record(VkCommandBuffer commandBuffer, Barriers& barriers, const Chunks& chunks,
              uint32_t first, std::span<const ArgumentCheck> checks,
              std::span<const BufferPlace> sources) const;

 private:
  Device& device_;
  OwnKernel kernel_;
  SpareStack spareChunks_;
};

}  // namespace skua
