#include "commands/binding_state.h"

#include "commands/binding_errors.h"
#include "commands/commands.h"
#include "device/device.h"
#include "device/requirements.h"
#include "resources/buffer.h"

namespace skua {
namespace {

// WebGPU, "Bind Groups", setBindGroup().
Result<> validateOffsets(const WGPULimits& limits, const BindGroup& group,
                         const uint32_t* offsets) {
  const uint32_t* next = offsets;
  for (const BufferBinding& binding : group.buffers()) {
    if (!binding.hasDynamicOffset) {
      continue;
    }
    const uint32_t offset = *next++;
    const bool isUniform = binding.usage == kConstant;
    const uint32_t alignment =
        isUniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
    if ((offset & (alignment - 1)) != 0) [[unlikely]] {
      return misalignedOffset(binding, next - 1 - offsets, offset);
    }
    if (!fitsIn(binding.offset + offset, binding.size, binding.buffer->size())) [[unlikely]] {
      return offsetOutOfRange(binding, next - 1 - offsets, offset);
    }
  }
  return {};
}

// A writable storage binding, with its dynamic offset applied. Only these are compared for
// aliasing: any other binding of the same memory fails the validation of the usage scope.
struct StorageBinding {
  const Resource* resource;
  uint32_t group;
  uint32_t binding;
  uint8_t stages;
  uint64_t offset;
  uint64_t size;
  const Subresources* subresources;

  std::string text(const BindGroup& owner) const {
    const std::string part = subresources
                                 ? format("{} mip levels from {} and {} layers from {}",
                                          subresources->levelCount, subresources->baseMipLevel,
                                          subresources->layerCount, subresources->baseArrayLayer)
                                 : format("{} bytes at offset {}", size, offset);
    return format("binding {} of group {}, which is {}, has {}", binding, group, owner, part);
  }

  bool aliases(const StorageBinding& other) const {
    return resource == other.resource && (stages & other.stages) != 0 &&
           (subresources ? overlap(*subresources, *other.subresources)
                         : overlap(offset, size, other.offset, other.size));
  }
};

SKUA_COLD Error aliasing(const StorageBinding& a, const BindGroup& groupOfA,
                         const StorageBinding& b, const BindGroup& groupOfB) {
  return makeError(
             ErrorKind::Validation,
             "binding {} of group {} and binding {} of group {} are writable, and overlap in {}",
             a.binding, a.group, b.binding, b.group, *a.resource)
      .withNotes([&] { return format("{}\n{}", a.text(groupOfA), b.text(groupOfB)); });
}

}  // namespace

Result<bool> BindingState::setAnyGroup(const Device& device, CommandList& commands, uint32_t index,
                                       const BindGroup* group, size_t dynamicOffsetCount,
                                       const uint32_t* dynamicOffsets) {
  REQUIRE(index < device.limits().maxBindGroups, "groupIndex {} is not below {}", index,
          NamedLimit(device, &WGPULimits::maxBindGroups));
  if (group) {
    TRY(validateUse(device, group, "group"));
  }
  const uint32_t expected = group ? group->dynamicOffsetCount() : 0;
  if (dynamicOffsetCount != expected) [[unlikely]] {
    return wrongOffsetCount(group, dynamicOffsetCount);
  }

  const bool isOther = groups_[index] != group;
  auto& offsets = offsets_[index];
  if (expected != 0) {
    REQUIRE_ARRAY(dynamicOffsets, dynamicOffsetCount);
    if (!isOther && std::equal(offsets.begin(), offsets.end(), dynamicOffsets)) {
      return false;
    }
    TRY(validateOffsets(device.limits(), *group, dynamicOffsets));
  } else if (!isOther) {
    return false;
  }

  const bool swaps = group && canSwapIn(index, *group);
  groups_[index] = group;
  offsets.resize(expected);
  std::copy_n(dynamicOffsets, expected, offsets.data());
  if (swaps) {
    record(commands, index);
    return isOther;
  }

  const uint32_t bit = 1U << index;
  setGroups_ = group ? setGroups_ | bit : setGroups_ & ~bit;
  unvalidatedGroups_ |= isOther ? bit : 0;
  unrecordedGroups_ |= bit;
  swappableGroups_ &= ~bit;
  dirty_ = true;
  return isOther;
}

Result<> BindingState::setImmediates(const Device& device, uint32_t offset, const void* data,
                                     size_t size) {
  REQUIRE((offset | size) % 4 == 0, "offset {} and size {} must be multiples of 4", offset, size);
  REQUIRE(fitsIn(offset, size, device.limits().maxImmediateSize), "{} bytes at offset {} exceed {}",
          size, offset, NamedLimit(device, &WGPULimits::maxImmediateSize));
  REQUIRE_ARRAY(data, size);
  if (size != 0) {
    std::memcpy(immediates_.data() + offset / 4, data, size);
    immediateSlots_ |= ((uint64_t{1} << (size / 4)) - 1) << (offset / 4);
    unrecordedImmediates_ = dirty_ = true;
  }
  return {};
}

void BindingState::setPipeline(const Pipeline& pipeline) {
  if (pipeline_) {
    unrecordedGroups_ |=
        kAllGroups & (kAllGroups << layout_->compatibleGroupCount(pipeline.layout()));
  }
  pipeline_ = &pipeline;
  layout_ = &pipeline.layout();
  swappableGroups_ = 0;
  unvalidatedGroups_ = kAllGroups;
  dirty_ = true;
}

Result<> BindingState::validate() {
  REQUIRE(pipeline_, "no pipeline is set{}",
          wasReset_ ? "; executeBundles unsets the pipeline, the bind groups and the buffers" : "");
  const uint32_t needed = pipeline_->layout().groupMask();
  uint32_t writableGroups = 0;
  for (const uint32_t index : SetBits(needed)) {
    if (unvalidatedGroups_ & (1U << index)) {
      TRY(validateGroup(index));
    }
    writableGroups |= uint32_t{groups_[index]->hasWritable()} << index;
  }
  if (writableGroups & (unvalidatedGroups_ | unrecordedGroups_)) {
    TRY(validateNoAliasing());
  }
  const uint64_t missing = pipeline_->immediateSlots() & ~immediateSlots_;
  REQUIRE(missing == 0, "{} reads the immediate data at offset {}, which has not been set",
          *pipeline_, 4 * std::countr_zero(missing));
  const uint32_t arrayGroups = layout_->arrayGroupMask();
  if (arrayGroups != 0) [[unlikely]] {
    TRY(validateArrays());
  }
  unvalidatedGroups_ = 0;
  swappableGroups_ = needed & ~writableGroups & ~arrayGroups;
  dirty_ = false;
  return {};
}

Result<> BindingState::validateGroup(uint32_t index) const {
  const BindGroup* group = groups_[index];
  const LayoutKey& key = pipeline_->layout().key(index);
  if (!group || group->layoutKey() != key) [[unlikely]] {
    return unsuitableGroup(*pipeline_, index, group);
  }
  const Pipeline::LateSize* late = findTooSmall(index, *group);
  const BufferBinding* binding = late ? &group->buffers()[late->entry] : nullptr;
  REQUIRE(!late,
          "binding {} of {}, at index {}, has {} bytes of {}, but {} needs {}, which is the size "
          "of the shader's {} variable with its padding",
          binding->binding, *group, index, binding->size, *binding->buffer, *pipeline_,
          late->minSize, binding->usage == kConstant ? "uniform" : "storage");
  return {};
}

// WebGPU, "Bind Groups", "Encoder bind groups alias a writable resource".
Result<> BindingState::validateNoAliasing() const {
  SmallVector<StorageBinding, 16> writable;
  for (const uint32_t index : SetBits(pipeline_->layout().groupMask())) {
    const uint32_t* dynamicOffset = offsets_[index].data();
    for (const BufferBinding& each : groups_[index]->buffers()) {
      const uint64_t offset = each.offset + (each.hasDynamicOffset ? *dynamicOffset++ : 0);
      if (each.usage == kStorage) {
        writable.push_back({each.buffer, index, each.binding, each.stages, offset, each.size});
      }
    }
    for (const TextureBinding& each : groups_[index]->textures()) {
      if (each.usage & kWritableStorage) {
        writable.push_back(
            {each.texture, index, each.binding, each.stages, 0, 0, &each.subresources});
      }
    }
  }
  for (const StorageBinding* a = writable.begin(); a != writable.end(); ++a) {
    for (const StorageBinding* b = writable.begin(); b != a; ++b) {
      if (a->aliases(*b)) [[unlikely]] {
        return aliasing(*b, *groups_[b->group], *a, *groups_[a->group]);
      }
    }
  }
  return {};
}

std::vector<const BindGroup*> BindingState::usedGroups() const {
  std::vector<const BindGroup*> used;
  for (const uint32_t index : SetBits(layout_->groupMask())) {
    used.push_back(groups_[index]);
  }
  return used;
}

void BindingState::record(CommandList& commands, uint32_t index) const {
  const auto& offsets = offsets_[index];
  commands.append(bindCommand(index, *groups_[index], offsets.size()));
  commands.appendArray(std::span(offsets.data(), offsets.size()));
}

void BindingState::recordChanges(CommandList& commands) {
  const PipelineLayout& layout = pipeline_->layout();
  for (const uint32_t index : SetBits(unrecordedGroups_ & layout.groupMask())) {
    record(commands, index);
  }
  unrecordedGroups_ &= ~layout.groupMask();

  if (std::exchange(unrecordedImmediates_, false)) {
    const auto wordCount = static_cast<uint32_t>(std::bit_width(immediateSlots_));
    commands.append(command::PushImmediates{.wordCount = wordCount, .layout = layout.handle()});
    commands.appendArray(std::span<const uint32_t>(immediates_.data(), wordCount));
  }
}

void BindingState::forgetRecorded() {
  unrecordedGroups_ = kAllGroups;
  unrecordedImmediates_ = immediateSlots_ != 0;
}

void BindingState::reset() {
  pipeline_ = nullptr;
  dirty_ = wasReset_ = true;
  setGroups_ = swappableGroups_ = 0;
  groups_.fill(nullptr);
  immediateSlots_ = 0;
  forgetRecorded();
}

}  // namespace skua
