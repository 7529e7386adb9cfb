// The errors for bind groups that do not suit their dynamic offsets, the pipeline or each other.
// BindingState and UsageScope find that something is wrong, and these work out what.

#pragma once

#include "commands/usage_scope.h"
#include "pipelines/pipeline.h"
#include "resources/bind_group.h"

namespace skua {

// `group` may be null.
SKUA_COLD Error wrongOffsetCount(const BindGroup* group, size_t count);

// For dynamicOffsets[index], which is `offset` and belongs to `binding`.
SKUA_COLD Error misalignedOffset(const BufferBinding& binding, size_t index, uint32_t offset);
SKUA_COLD Error offsetOutOfRange(const BufferBinding& binding, size_t index, uint32_t offset);

// For the group at `index`, which is null or whose layout is not the one that the pipeline has
// there.
SKUA_COLD Error unsuitableGroup(const Pipeline& pipeline, uint32_t index, const BindGroup* group);

SKUA_COLD Error conflictError(const ScopeConflict& conflict);

// The notes for that error: where `groups` bind the resource that is in conflict, and as what.
SKUA_COLD std::string bindingsOf(const ScopeConflict& conflict,
                                 std::span<const BindGroup* const> groups);

}  // namespace skua
