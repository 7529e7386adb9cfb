// The barriers of one VkCommandBuffer.
//
// It opens with one that orders it after everything submitted before. Between two usage scopes
// there is at most one more: a global memory barrier, merged with the layout changes of the
// textures that leave their resting layout for the next scope, or return to it after the last.
// Every barrier covers just the stages that this command buffer uses.

#pragma once

#include "base/small_vector.h"
#include "resources/texture.h"

namespace skua {

// The kinds of work in a command buffer.
using Activities = uint8_t;
inline constexpr Activities kTransfers = 1 << 0;
inline constexpr Activities kDispatches = 1 << 1;
inline constexpr Activities kIndirect = 1 << 2;
inline constexpr Activities kRendering = 1 << 3;
inline constexpr Activities kWritesMappable = 1 << 4;

class Barriers {
 public:
  // Records the opening barrier.
  Barriers(const vk::DeviceFunctions& fn, VkCommandBuffer commandBuffer, Activities activities);

  // Takes a whole image from VK_IMAGE_LAYOUT_UNDEFINED to its resting layout, at the next scope.
  void giveFirstLayout(const Texture& texture, VkImage image);

  // Says how the next scope uses some subresources. Returns the layout that they will be in.
  VkImageLayout require(const Texture& texture, VkImage image, Subresources subresources,
                        Usage usage);

  // `dependent`: the scope must wait for the work before it.
  void enterScope(bool dependent) {
    if (dependent || !away_.empty() || !required_.empty() || !transitions_.empty()) {
      recordScopeEntry(dependent);
    }
  }

  // A memory barrier within a scope.
  void wait() { record(true); }

  // Returns every texture to its resting layout, and makes writes visible to the host.
  void close();

 private:
  struct Part {
    VkImage image;
    Subresources subresources;
    VkImageLayout layout;
    VkImageLayout restingLayout;
  };

  void recordScopeEntry(bool dependent);
  void transition(const Part& part, VkImageLayout from, VkImageLayout to);
  void record(bool withMemoryBarrier);
  void record(const VkMemoryBarrier2* memory);

  const vk::DeviceFunctions& fn_;
  VkCommandBuffer commandBuffer_;
  const Activities activities_;
  VkMemoryBarrier2 memory_;
  SmallVector<Part, 4> away_;  // Not in their resting layout now.
  SmallVector<Part, 4> required_;
  SmallVector<VkImageMemoryBarrier2, 8> transitions_;
};

}  // namespace skua
