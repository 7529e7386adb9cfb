// The barriers of one command buffer, or of the queue's own transfers.
//
// The first barrier orders the work after everything that was submitted before. Between two levels
// of usage scopes there is one memory barrier, which is global. It is merged with the layout
// changes of the textures that leave their resting layout (resources/texture.h) for the next scope,
// or return to it after the last. Every barrier covers just the stages of the Activities that it
// was given.

#pragma once

#include "base/small_vector.h"
#include "resources/texture.h"

namespace skua {

// The kinds of work in a command buffer, as a set of bits.
using Activities = uint8_t;
inline constexpr Activities kTransfers = 1 << 0;
inline constexpr Activities kDispatches = 1 << 1;
inline constexpr Activities kIndirect = 1 << 2;
inline constexpr Activities kRendering = 1 << 3;
inline constexpr Activities kWritesMappable = 1 << 4;  // It writes memory that the host may read.

class Barriers {
 public:
  // Records the opening barrier, which holds back the work of `heldBack`, unless that is none.
  Barriers(const vk::DeviceFunctions& fn, VkCommandBuffer commandBuffer, Activities activities,
           Activities heldBack);
  Barriers(const vk::DeviceFunctions& fn, VkCommandBuffer commandBuffer, Activities activities)
      : Barriers(fn, commandBuffer, activities, activities) {}

  // Takes a whole image from VK_IMAGE_LAYOUT_UNDEFINED to its resting layout, at the next scope.
  void giveFirstLayout(const Texture& texture, VkImage image);

  // Says how the next scope uses some subresources. Returns the layout that they will be in.
  VkImageLayout require(const Texture& texture, VkImage image, Subresources subresources,
                        Usage usage);

  // Records the barrier before a scope, if it needs one: for a layout change, or because it is
  // `dependent` on the work before it.
  void enterScope(bool dependent) {
    if (dependent || !away_.empty() || !required_.empty() || !transitions_.empty()) {
      recordScopeEntry(dependent);
    }
  }

  // A memory barrier between two steps of one scope.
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
  VkMemoryBarrier2 memory_;        // From every stage of `activities_` to every such stage.
  SmallVector<Part, 4> away_;      // The parts that are out of their resting layouts.
  SmallVector<Part, 4> required_;  // The parts that the next scope needs in another layout.
  SmallVector<VkImageMemoryBarrier2, 8> transitions_;  // For the next barrier.
};

}  // namespace skua
