// The errors for bind groups that do not suit their dynamic offsets, the pipeline or each other.
// BindingState and Tracker find that something is wrong, and these work out what.

#pragma once

#include "device/resource.h"
#include "pipelines/pipeline.h"
#include "resources/bind_group.h"

namespace skua {

// `group` may be null.
[[gnu::cold]] Error wrongOffsetCount(const BindGroup* group, size_t count);

// For dynamicOffsets[index], which is `offset` and belongs to `binding`.
[[gnu::cold]] Error misalignedOffset(const BufferBinding& binding, size_t index, uint32_t offset);
[[gnu::cold]] Error offsetOutOfRange(const BufferBinding& binding, size_t index, uint32_t offset);

// For the group at `index`, which is null or whose layout is not the one that the pipeline has
// there.
[[gnu::cold]] Error unsuitableGroup(const Pipeline& pipeline, uint32_t index,
                                    const BindGroup* group);

// Where `groups` bind a resource, and as what. Of a texture, only `part` counts.
[[gnu::cold]] std::string bindingsOf(const Resource& resource, const Subresources& part,
                                     std::span<const BindGroup* const> groups);

}  // namespace skua
