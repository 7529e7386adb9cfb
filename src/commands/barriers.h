// The barriers of one command buffer, or of the queue's own transfers.
//
// The first barrier orders the work after everything that was submitted before. Between two levels
// of usage scopes there is one memory barrier, which is global. It is merged with the layout
// changes of the textures that leave their resting layout (resources/texture.h) for the next scope,
// or return to it after the last.
//
// A barrier waits for the stages of all the Activities that it was given. It *holds back* copies
// and dispatches, but other work only where that comes next: on NVIDIA's GPUs a barrier takes twice
// as long if it holds back rendering or the reading of indirect arguments.
//
// A GPU may have a cache for uniforms alone, which a driver must empty at a barrier that names
// uniform reads. So only the first barrier names them, unless the work may itself change a uniform.

#pragma once

#include <algorithm>
#include <span>

#include "base/small_vector.h"
#include "resources/texture.h"

namespace skua {

// The kinds of work in a command buffer, as a set of bits.
using Activities = uint8_t;
inline constexpr Activities kTransfers = 1 << 0;
inline constexpr Activities kDispatches = 1 << 1;
inline constexpr Activities kIndirect = 1 << 2;  // It reads the results of argument checks.
inline constexpr Activities kRendering = 1 << 3;
inline constexpr Activities kWritesMappable = 1 << 4;  // It writes memory that the host may read.
inline constexpr Activities kUncheckedDraws = 1 << 5;  // It reads the program's indirect arguments.
inline constexpr Activities kWritesUniforms = 1 << 6;  // It writes a buffer with the usage Uniform.
// A part of kRendering, which only barriers name.
inline constexpr Activities kAttachments = 1 << 7;

// Takes from the start of `left` the independent transfers that are to share one scope: a single
// one that needs its own, or else as many others as Barriers can compare quickly.
template <typename Transfer, typename Predicate>
std::span<Transfer> takeScope(std::span<Transfer>& left, Predicate needsOwnScope) {
  constexpr size_t kMostTransfers = 32;
  const std::span<Transfer> most = left.first(std::min(left.size(), kMostTransfers));
  const size_t sharing = std::find_if(most.begin(), most.end(), needsOwnScope) - most.begin();
  const std::span<Transfer> scope = most.first(std::max<size_t>(sharing, 1));
  left = left.subspan(scope.size());
  return scope;
}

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

  // Says whether the scopes from here on are render passes.
  void setRendering(bool isRendering) {
    needed_ =
        activities_ & (kTransfers | kDispatches | (isRendering ? kRendering | kUncheckedDraws : 0));
  }

  // Records the barrier before a scope, if it needs one: for a layout change, because it is
  // `dependent` on the work before it, or because the last barrier does not hold it back. Returns
  // whether there is a memory barrier.
  bool enterScope(bool dependent) {
    dependent |= !isScopeHeldBack();
    if (dependent || !away_.empty() || !required_.empty() || !transitions_.empty()) {
      recordScopeEntry(dependent);
    }
    return dependent;
  }

  // Whether the last barrier holds back the kind of work that the next scope has.
  bool isScopeHeldBack() const { return (needed_ & ~heldBack_) == 0; }
  // In place of enterScope(true), for a render pass that is held back and whose shaders depend on
  // nothing since the last full barrier. This one lets the shaders of later passes through as well.
  void waitForAttachments();

  // A memory barrier between two steps of one scope.
  void wait() { record(true); }
  // The same, between argument checks and the commands that read their results.
  void waitForChecks() { recordHoldingBack(needed_ | kIndirect); }
  // The next scope, if there is one, gets a memory barrier.
  void waitBeforeNextScope() { heldBack_ = 0; }

  // Returns every texture to its resting layout, and makes writes visible to the host.
  void close();

  uint32_t count() const { return count_; }  // Of the barriers that have been recorded.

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
  void recordHoldingBack(Activities activities);
  void record(const VkMemoryBarrier2* memory);

  const vk::DeviceFunctions& fn_;
  VkCommandBuffer commandBuffer_;
  const Activities activities_;
  Activities needed_ = 0;  // What barriers must hold back for the present scope.
  Activities heldBack_;    // What the last memory barrier holds back.
  uint32_t count_ = 0;
  // From every stage of `activities_` to every such stage that can use a texture.
  const VkMemoryBarrier2 memory_;
  SmallVector<Part, 4> away_;      // The parts that are out of their resting layouts.
  SmallVector<Part, 4> required_;  // The parts that the next scope needs in another layout.
  SmallVector<VkImageMemoryBarrier2, 8> transitions_;  // For the next barrier.
};

}  // namespace skua
