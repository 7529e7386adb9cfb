// The copies that writeTexture has asked for since the last flush. Those for one aspect of one mip
// level are a *group*, which changes its layout once. Barriers separate only writes that overlap.

#pragma once

#include <memory>
#include <vector>

#include "commands/barriers.h"
#include "queue/patch.h"

namespace skua {

class TextureWrites {
 public:
  bool empty() const { return writes_.empty(); }
  uint64_t bytes() const;
  size_t copyCount() const { return writes_.size(); }

  // The rows and images of `copy` have no gaps in `source`.
  void add(const Texture& texture, VkImage image, VkBuffer source, const VkBufferImageCopy& copy) {
    writes_.push_back({&texture, image, source, copy});
  }
  void removeLast() { writes_.pop_back(); }

  // After the last add(). Returns what record() will do besides transfers.
  Activities plan();
  // `isDependent` says whether earlier commands of the command buffer write the same textures.
  void record(VkCommandBuffer commands, Barriers& barriers, bool isDependent) const;

 private:
  struct Group {
    std::span<const TextureWrite> writes;  // By round, and then by source.
    Subresources subresources;             // Those that the writes touch, and any layers between.
    std::unique_ptr<Patch> patch;          // If set, it does the writes.

    const Texture& texture() const { return *writes.front().texture; }
    VkImage image() const { return writes.front().image; }
  };

  void addGroup(std::span<TextureWrite> writes);
  static void recordCopies(VkCommandBuffer commands, Barriers& barriers, const Group& group);

  std::vector<TextureWrite> writes_;
  std::vector<Group> groups_;
};

}  // namespace skua
