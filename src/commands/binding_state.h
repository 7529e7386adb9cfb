// The bind groups and immediate data that are set on a pass or a bundle encoder.
//
// Setting them only notes what changed. A draw or dispatch then checks and records just that, and
// nothing at all when nothing did.

#pragma once

#include <array>
#include <span>

#include "commands/command_list.h"
#include "pipelines/pipeline.h"
#include "resources/bind_group.h"

namespace skua {

class BindingState {
 public:
  // Returns whether the group at `index` is now another.
  Result<bool> setGroup(const Device& device, uint32_t index, const BindGroup* group,
                        size_t dynamicOffsetCount, const uint32_t* dynamicOffsets);
  Result<> setImmediates(const Device& device, uint32_t offset, const void* data, size_t size);
  void setPipeline(const Pipeline& pipeline);

  const Pipeline* pipeline() const { return pipeline_; }
  const BindGroup& group(uint32_t index) const { return *groups_[index]; }
  // One past the last index that has a group.
  uint32_t groupSpace() const { return std::bit_width(setGroups_); }

  // Whether anything has changed since validate().
  bool isDirty() const { return dirty_; }

  // The specification's "validate encoder bind groups" and "validate immediate data".
  Result<> validate();

  // Records what Vulkan does not have yet, after validate().
  void flush(CommandList& commands, VkPipelineBindPoint bindPoint);

  // Vulkan's bindings have been disturbed, so flush() must record them all.
  void forgetFlushed();

  // As if nothing had been set.
  void reset();

 private:
  static constexpr uint32_t kAllGroups = (1U << kMaxBindGroups) - 1;

  Result<> validateGroup(uint32_t index) const;
  Result<> validateNoAliasing() const;

  const Pipeline* pipeline_ = nullptr;
  bool dirty_ = true;
  uint32_t setGroups_ = 0;
  uint32_t uncheckedGroups_ = kAllGroups;
  uint32_t unflushedGroups_ = kAllGroups;
  std::array<const BindGroup*, kMaxBindGroups> groups_{};
  std::array<SmallVector<uint32_t, 4>, kMaxBindGroups> offsets_;

  bool unflushedImmediates_ = false;
  uint64_t immediateSlots_ = 0;
  std::array<uint32_t, kMaxImmediateSize / 4> immediates_{};
};

}  // namespace skua
