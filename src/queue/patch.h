// Many small writes to one mip level of a texture, done together. It is the workaround
// patch_textures, for a GPU that runs the regions of a vkCmdCopyBufferToImage one after another.
//
// A *patch* copies the box of texels that holds them all to a scratch buffer, puts the writes into
// that with a dispatch for each round, and copies the box back. It only moves bytes, so it suits
// every colour format, and the texture needs no storage usage.

#pragma once

#include <memory>
#include <span>

#include "commands/barriers.h"
#include "pipelines/own_kernel.h"
#include "queue/write_rounds.h"
#include "resources/staging.h"

namespace skua {

// One pending copy from staging memory, where its rows and images have no gaps.
struct TextureWrite {
  TexelBox box() const;

  const Texture* texture;
  VkImage image;
  VkBuffer source;
  VkBufferImageCopy copy;
  uint32_t round = 0;  // See write_rounds.h.
};

// It must last until the GPU has run it.
class Patch {
 public:
  // The writes are for one mip level, and are sorted by round and then by source. Null if plain
  // copies are as quick, or there is no memory to spare, in which case those will do too.
  static std::unique_ptr<Patch> createIfQuicker(std::span<const TextureWrite> writes) noexcept;

  static OwnKernel& kernelOf(Device& device);

  Patch(const Patch&) = delete;
  Patch& operator=(const Patch&) = delete;
  ~Patch();

  // Records two scopes, the first of which waits for all earlier work.
  void record(VkCommandBuffer commands, Barriers& barriers) const;

 private:
  class Layout;

  // The writes of one round that have one source.
  struct Dispatch {
    vk::DescriptorSet set;
    uint32_t firstBand;
    uint32_t bandCount;
  };

  Patch(const TextureWrite& first, const Layout& layout);
  Result<> prepare(std::span<const TextureWrite> writes, const Layout& layout);

  Device& device_;
  OwnKernel& kernel_;
  const Texture& texture_;
  VkImage const image_;
  VkBufferImageCopy box_;  // Between the image and `scratch_`.
  const uint32_t bytesPerRow_;
  vk::BufferRange scratch_;
  Ref<Staging> table_;
  std::vector<Dispatch> dispatches_;
};

}  // namespace skua
