// The part of BindingState that validates binding arrays against the pipeline and the other groups.
// It costs a step for each array and each writable single binding, and none for an element.

#include "commands/array_conflicts.h"
#include "commands/binding_state.h"
#include "resources/buffer.h"

namespace skua {
namespace {

SKUA_COLD Error tooSmallElement(const Pipeline& pipeline, const BindGroup& group,
                                const Pipeline::LateArraySize& late) {
  const std::span<const BufferBinding> elements = group.arrays()->buffers();
  const auto element = std::find_if(elements.begin(), elements.end(), [&](const auto& each) {
    return each.binding == late.binding && each.size < late.minSize;
  });
  return makeError(
      ErrorKind::Validation,
      "an element of binding {} of {}, at index {}, has {} bytes of {}, but {} needs {}",
      late.binding, group, late.group, element->size, *element->buffer, pipeline, late.minSize);
}

}  // namespace

Result<> BindingState::validateArrays() const {
  for (const Pipeline::LateArraySize& late : pipeline_->lateArraySizes()) {
    for (const BindingArrays::Array& array : groups_[late.group]->arrays()->arrays()) {
      if (array.binding == late.binding && array.leastSize < late.minSize) {
        return tooSmallElement(*pipeline_, *groups_[late.group], late);
      }
    }
  }
  for (const uint32_t index : SetBits(layout_->arrayGroupMask())) {
    if (groups_[index]->arrays()->hasWritable()) {
      TRY(validateNoAliasingIn(index));
    }
  }
  return {};
}

// Compares the arrays of one group with every writable binding, their own elements included.
Result<> BindingState::validateNoAliasingIn(uint32_t index) const {
  const BindingArrays& arrays = *groups_[index]->arrays();
  for (const uint32_t other : SetBits(layout_->groupMask())) {
    const BindGroup& group = *groups_[other];
    const Resource* aliased = nullptr;
    const auto lookUp = [&](const BoundPart& part) {
      const auto* member = part.usage & kWritableStorage ? arrays.find(*part.resource) : nullptr;
      if (member && haveAlias(member->parts, {&part, 1})) aliased = part.resource;
    };
    const uint32_t* dynamicOffset = offsets_[other].data();
    for (const BufferBinding& each : group.buffers()) {
      lookUp(BoundPart::of(each, each.hasDynamicOffset ? *dynamicOffset++ : 0));
    }
    for (const TextureBinding& each : group.textures()) lookUp(BoundPart::of(each));

    if (!aliased && group.arrays() == &arrays && other != index) {
      aliased = arrays.visiblyWritable();  // One group is set at two indices.
    } else if (!aliased && group.arrays() && group.arrays()->hasWritable()) {
      aliased = compareArrays(arrays, *group.arrays()).aliased;
    }
    REQUIRE(!aliased,
            "an element of a binding array of group {} and another binding of group {} are "
            "writable, and overlap in {}\nthe groups are {} and {}; an element that the shader "
            "does not need can be left unbound",
            index, other, *aliased, *groups_[index], group);
  }
  return {};
}

}  // namespace skua
