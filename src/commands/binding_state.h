// The bind groups and immediate data that are set on a pass or a bundle encoder (WebGPU, "Bind
// Groups" and "Immediate Data").
//
// Setting them only notes what has changed. A draw or dispatch then validates and records just
// that, and nothing at all when nothing has. The commonest change is a *swap*: a group takes the
// place of one that has been validated against the pipeline, and fits just as well. A swap is
// recorded at once, and leaves the draw nothing to do.

#pragma once

#include <array>
#include <span>

#include "commands/commands.h"
#include "pipelines/pipeline.h"
#include "resources/bind_group.h"

namespace skua {

class BindingState {
 public:
  explicit BindingState(VkPipelineBindPoint bindPoint) : bindPoint_(bindPoint) {}

  // Returns whether `group` differs from the group that was at `index`. A swap with no dynamic
  // offsets is done here, inline, and every other case in setAnyGroup().
  SKUA_INLINE Result<bool> setGroup(const Device& device, CommandList& commands, uint32_t index,
                                    const BindGroup* group, size_t dynamicOffsetCount,
                                    const uint32_t* dynamicOffsets) {
    // A swap needs no validateUse(): only a valid group of this device has the pipeline's layout.
    if (!group || (dynamicOffsetCount | group->dynamicOffsetCount()) != 0 ||
        index >= kMaxBindGroups || !canSwapIn(index, *group)) {
      return setAnyGroup(device, commands, index, group, dynamicOffsetCount, dynamicOffsets);
    }
    if (std::exchange(groups_[index], group) == group) {
      return false;
    }
    SKUA_CHECK(group->isValidFor(device) && !group->hasWritable() && offsets_[index].empty());
    commands.append(bindCommand(index, *group, 0));
    return true;
  }
  Result<> setImmediates(const Device& device, uint32_t offset, const void* data, size_t size);
  void setPipeline(const Pipeline& pipeline);

  const Pipeline* pipeline() const { return pipeline_; }
  const BindGroup& group(uint32_t index) const { return *groups_[index]; }
  const uint32_t* dynamicOffsets(uint32_t index) const { return offsets_[index].data(); }
  // The groups that the pipeline's layout has, after validate().
  std::vector<const BindGroup*> usedGroups() const;
  // One past the last index that has a group.
  uint32_t groupSpace() const { return std::bit_width(setGroups_); }

  // Whether anything has changed since validate().
  bool isDirty() const { return dirty_; }
  // For a change to the encoder's other state, which a draw validates at the same time.
  void markDirty() { dirty_ = true; }

  // The specification's "Validate encoder bind groups" and "Validate immediate data".
  Result<> validate();

  // Records the groups and the immediate data that Vulkan does not have yet, after validate().
  void recordChanges(CommandList& commands);

  // Vulkan's bindings have been disturbed, so recordChanges() must record them all.
  void forgetRecorded();

  // As if nothing had been set.
  void reset();

 private:
  static constexpr uint32_t kAllGroups = (1U << kMaxBindGroups) - 1;

  Result<bool> setAnyGroup(const Device& device, CommandList& commands, uint32_t index,
                           const BindGroup* group, size_t dynamicOffsetCount,
                           const uint32_t* dynamicOffsets);

  // Whether validate() would still pass with this group at `index`.
  bool canSwapIn(uint32_t index, const BindGroup& group) const {
    return (swappableGroups_ >> index & 1) && group.layoutKey() == layout_->key(index) &&
           !findTooSmall(index, group);
  }

  const Pipeline::LateSize* findTooSmall(uint32_t index, const BindGroup& group) const {
    for (const Pipeline::LateSize& late : pipeline_->lateSizes()) {
      if (late.group == index && group.buffers()[late.entry].size < late.minSize) {
        return &late;
      }
    }
    return nullptr;
  }

  command::BindSet bindCommand(uint32_t index, const BindGroup& group, uint32_t offsetCount) const {
    return {.index = static_cast<uint8_t>(index),
            .offsetCount = static_cast<uint8_t>(offsetCount),
            .bindPoint = bindPoint_,
            .layout = layout_->handle(),
            .set = group.set()};
  }

  void record(CommandList& commands, uint32_t index) const;
  Result<> validateGroup(uint32_t index) const;
  Result<> validateNoAliasing() const;
  // These are in binding_state_arrays.cpp.
  Result<> validateArrays() const;
  Result<> validateNoAliasingIn(uint32_t index) const;

  const VkPipelineBindPoint bindPoint_;
  const Pipeline* pipeline_ = nullptr;
  const PipelineLayout* layout_ = nullptr;  // The layout of `pipeline_`.
  bool dirty_ = true;
  bool wasReset_ = false;  // Lets an error say that executeBundles has unset the state.

  // These four have a bit for each group index.
  uint32_t setGroups_ = 0;
  uint32_t swappableGroups_ = 0;  // Validated, and with no writable binding and no array.
  uint32_t unvalidatedGroups_ = kAllGroups;
  uint32_t unrecordedGroups_ = kAllGroups;
  std::array<const BindGroup*, kMaxBindGroups> groups_{};
  std::array<SmallVector<uint32_t, 4>, kMaxBindGroups> offsets_;

  bool unrecordedImmediates_ = false;
  uint64_t immediateSlots_ = 0;  // A bit for each word of immediate data that has been set.
  std::array<uint32_t, kMaxImmediateSize / 4> immediates_{};
};

}  // namespace skua
