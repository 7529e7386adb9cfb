#include "commands/binding_errors.h"

#include "device/requirements.h"
#include "resources/binding_arrays.h"
#include "resources/binding_text.h"
#include "resources/buffer.h"
#include "resources/texture.h"

namespace skua {
namespace {

const char* aspectText(VkImageAspectFlags aspect) {
  if (aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
    return "";
  }
  return aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? "the depth aspect of " : "the stencil aspect of ";
}

}  // namespace

Error wrongOffsetCount(const BindGroup* group, size_t count) {
  if (!group) {
    return makeError(ErrorKind::Validation,
                     "there are {} dynamic offsets, but the group takes 0, since it is null",
                     count);
  }
  std::vector<uint32_t> dynamic;
  for (const BufferBinding& binding : group->buffers()) {
    if (binding.hasDynamicOffset) {
      dynamic.push_back(binding.binding);
    }
  }
  return makeError(ErrorKind::Validation,
                   "there are {} dynamic offsets, but the group takes {}: in {}, the bindings with "
                   "hasDynamicOffset are [{}]",
                   count, dynamic.size(), group->layout(),
                   listText(dynamic.size(), [&](size_t i) { return dynamic[i]; }));
}

Error misalignedOffset(const BufferBinding& binding, size_t index, uint32_t offset) {
  const NamedLimit alignment(binding.buffer->device(),
                             binding.usage == kConstant
                                 ? &WGPULimits::minUniformBufferOffsetAlignment
                                 : &WGPULimits::minStorageBufferOffsetAlignment);
  return makeError(
      ErrorKind::Validation,
      "dynamicOffsets[{}]: the dynamic offset {} of binding {}, in {}, is no multiple of {}", index,
      offset, binding.binding, *binding.buffer, alignment);
}

Error offsetOutOfRange(const BufferBinding& binding, size_t index, uint32_t offset) {
  const uint64_t room = binding.buffer->size() - binding.offset - binding.size;
  return validateRange(*binding.buffer, binding.offset + offset, binding.size)
      .takeError()
      .within(format("dynamicOffsets[{}]: binding {} with the dynamic offset {}", index,
                     binding.binding, offset))
      .withNotes([&] {
        return format(
            "the bind group's entry has the offset {} and the size {}, which leaves {} bytes to "
            "move in{}",
            binding.offset, binding.size, room,
            room == 0 ? "; give the entry the size of one element, since by default it reaches the "
                        "end of the buffer"
                      : "");
      });
}

Error unsuitableGroup(const Pipeline& pipeline, uint32_t index, const BindGroup* group) {
  const PipelineLayout& layout = pipeline.layout();
  const std::span<const Binding> needed = layout.group(index)->bindings();
  if (!group) {
    return makeError(ErrorKind::Validation,
                     "{} needs a bind group at index {}, with the bindings [{}]", pipeline, index,
                     listText(needed.size(), [&](size_t i) { return needed[i].binding; }));
  }

  const LayoutKey& given = group->layoutKey();
  const bool entriesDiffer = given.setLayout != layout.key(index).setLayout;
  Error error = makeError(
      ErrorKind::Validation, "{}, at index {}, does not suit {}: {}", *group, index, pipeline,
      entriesDiffer ? "their layouts' entries differ"
                    : "an automatic layout serves only its own pipeline, and no other");
  return std::move(error).withNotes([&] {
    std::string notes = format("the group's layout is {}\nthe pipeline's is {}", group->layout(),
                               layout.nameOfGroup(index));
    if (entriesDiffer) {
      notes += "\n" + differencesText(group->layout().bindings(), needed);
    }
    if (given.exclusivePipeline != layout.key(index).exclusivePipeline) {
      notes += format(
          "\nmake the group with this pipeline's getBindGroupLayout({}); pipelines can share a "
          "group only through an explicit layout, never an automatic one",
          index);
    }
    return notes;
  });
}

Error conflictError(const ScopeConflict& conflict) {
  const auto& [resource, place, usages] = conflict;
  const std::string part =
      resource->type() == WGPUSkuaObjectType_Texture
          ? format("{}mip level {}, layer {} of ", aspectText(place.aspectMask), place.baseMipLevel,
                   place.baseArrayLayer)
          : "";
  return makeError(ErrorKind::Validation, "{}{} is used as {} in one usage scope", part, *resource,
                   usagesText(usages));
}

std::string bindingsOf(const ScopeConflict& conflict, std::span<const BindGroup* const> groups) {
  // One of each usage is enough to show a conflict.
  Usages named = 0;
  std::string text;
  const auto add = [&](const BindGroup& group, const Resource* bound, const auto& binding) {
    if (bound == conflict.resource && !(named & binding.usage)) {
      named |= binding.usage;
      text += format("{}{} has it at binding {}, as {}", text.empty() ? "" : "\n", group,
                     binding.binding, usagesText(binding.usage));
    }
  };
  for (const BindGroup* group : groups) {
    const auto addAll = [&](std::span<const BufferBinding> buffers,
                            std::span<const TextureBinding> textures) {
      for (const BufferBinding& binding : buffers) add(*group, binding.buffer, binding);
      for (const TextureBinding& binding : textures) {
        if (overlap(binding.subresources, conflict.place)) add(*group, binding.texture, binding);
      }
    };
    addAll(group->buffers(), group->textures());
    if (const BindingArrays* arrays = group->arrays()) {
      addAll(arrays->buffers(), arrays->textures());
    }
  }
  return text;
}

}  // namespace skua
