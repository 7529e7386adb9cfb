// Reaching the memory of a buffer that is mapped. These fail with no device error.

#pragma once

#include "resources/buffer.h"

namespace skua {

Result<std::byte*> getMappedRange(Buffer& buffer, uint64_t offset, uint64_t size, bool isConst);
Result<> readMappedRange(Buffer& buffer, uint64_t offset, void* data, size_t size);
Result<> writeMappedRange(Buffer& buffer, uint64_t offset, const void* data, size_t size);

}  // namespace skua
