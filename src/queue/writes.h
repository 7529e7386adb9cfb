// writeBuffer and writeTexture: the data is copied to staging memory now, and on to the resource
// with the next submission.

#pragma once

#include "queue/queue.h"

namespace skua {

Result<> writeBuffer(Queue& queue, Buffer* buffer, uint64_t bufferOffset, const void* data,
                     size_t size);

Result<> writeTexture(Queue& queue, const WGPUTexelCopyTextureInfo* destination, const void* data,
                      size_t dataSize, const WGPUTexelCopyBufferLayout* dataLayout,
                      const WGPUExtent3D* writeSize);

}  // namespace skua
