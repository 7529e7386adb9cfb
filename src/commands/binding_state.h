// The bind groups and immediate data that are set on a pass or a bundle encoder.
//
// Setting them only notes what changed. A draw or dispatch then checks and records just that, and
// nothing at all when nothing did. The commonest change, a group that takes the place of one that
// has been checked and fits just as well, is recorded at once and leaves the draw nothing to do.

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

  // Returns whether the group at `index` is now another.
  SKUA_INLINE Result<bool> setGroup(const Device& device, CommandList& commands, uint32_t index,
                                    const BindGroup* group, size_t dynamicOffsetCount,
                                    const uint32_t* dynamicOffsets) {
    // Only a valid group of this device can have a layout of the pipeline's.
    if (!group || (dynamicOffsetCount | group->dynamicOffsetCount()) != 0 ||
        index >= kMaxBindGroups || !canSwapIn(index, *group)) {
      return setAnyGroup(device, commands, index, group, dynamicOffsetCount, dynamicOffsets);
    }
    if (std::exchange(groups_[index], group) == group) {
      return false;
    }
    commands.append(bindCommand(index, *group, 0));
    return true;
  }
  Result<> setImmediates(const Device& device, uint32_t offset, const void* data, size_t size);
  void setPipeline(const Pipeline& pipeline);

  const Pipeline* pipeline() const { return pipeline_; }
  const BindGroup& group(uint32_t index) const { return *groups_[index]; }
  std::span<const BindGroup* const> groups() const { return groups_; }  // Null where none is set.
  // One past the last index that has a group.
  uint32_t groupSpace() const { return std::bit_width(setGroups_); }

  // Whether anything has changed since validate().
  bool isDirty() const { return dirty_; }
  // For the owner's own state, which it checks at the same time.
  void markDirty() { dirty_ = true; }

  // The specification's "validate encoder bind groups" and "validate immediate data".
  Result<> validate();

  // Records what Vulkan does not have yet, after validate().
  void flush(CommandList& commands);

  // Vulkan's bindings have been disturbed, so flush() must record them all.
  void forgetFlushed();

  // As if nothing had been set.
  void reset();

 private:
  static constexpr uint32_t kAllGroups = (1U << kMaxBindGroups) - 1;

  Result<bool> setAnyGroup(const Device& device, CommandList& commands, uint32_t index,
                           const BindGroup* group, size_t dynamicOffsetCount,
                           const uint32_t* dynamicOffsets);

  // Whether validate() would still hold with this group.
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

  const VkPipelineBindPoint bindPoint_;
  const Pipeline* pipeline_ = nullptr;
  const PipelineLayout* layout_ = nullptr;  // The pipeline's.
  bool dirty_ = true;
  bool wasReset_ = false;  // Only for messages.
  uint32_t setGroups_ = 0;
  uint32_t swappableGroups_ = 0;  // Checked against the pipeline, and with nothing that can alias.
  uint32_t uncheckedGroups_ = kAllGroups;
  uint32_t unflushedGroups_ = kAllGroups;
  std::array<const BindGroup*, kMaxBindGroups> groups_{};
  std::array<SmallVector<uint32_t, 4>, kMaxBindGroups> offsets_;

  bool unflushedImmediates_ = false;
  uint64_t immediateSlots_ = 0;
  std::array<uint32_t, kMaxImmediateSize / 4> immediates_{};
};

}  // namespace skua
