// Buffer mapping. A mappable buffer lies in host-visible memory, so a map is only a wait for its
// last use. It becomes mapped when the callback is delivered; until then unmap and destroy abort
// it.

#pragma once

#include "resources/buffer.h"

namespace skua {

// The rules that a map and a part of it share.
Result<> validateMapAlignment(uint64_t offset, uint64_t size);

WGPUFuture mapAsync(Buffer& buffer, WGPUMapMode mode, uint64_t offset, uint64_t size,
                    const WGPUBufferMapCallbackInfo& info);

WGPUBufferMapState mapState(const Buffer& buffer);

Result<> unmap(Buffer& buffer);

// Unmaps a buffer that is being destroyed, whose contents no longer matter.
void unmapForDestroy(Buffer& buffer) noexcept;

}  // namespace skua
