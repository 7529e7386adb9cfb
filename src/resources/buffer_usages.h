// What each buffer usage flag lets a compute or render pass do with the buffer. Every flag needs a
// row here, or the library does not compile: a pass that could write a buffer in a way that this
// table lacks would get no barrier for it.

#pragma once

#include "base/enums.h"
#include "resources/usage.h"

namespace skua {

struct BufferUsageRow {
  WGPUBufferUsage flag;
  Usages inPasses;
};

// WebGPU, "Resource Usages".
inline constexpr BufferUsageRow kBufferUsageRows[] = {
    {WGPUBufferUsage_MapRead, 0},         {WGPUBufferUsage_MapWrite, 0},
    {WGPUBufferUsage_CopySrc, 0},         {WGPUBufferUsage_CopyDst, 0},
    {WGPUBufferUsage_Index, kInput},      {WGPUBufferUsage_Vertex, kInput},
    {WGPUBufferUsage_Uniform, kConstant}, {WGPUBufferUsage_Storage, kStorageRead | kStorage},
    {WGPUBufferUsage_Indirect, kInput},   {WGPUBufferUsage_QueryResolve, 0},
};

// The flags that let a pass use a buffer in at least one of the ways in `usages`.
constexpr WGPUBufferUsage flagsThatAllow(Usages usages) {
  WGPUBufferUsage flags = 0;
  for (const BufferUsageRow& row : kBufferUsageRows) {
    flags |= (row.inPasses & usages) ? row.flag : 0;
  }
  return flags;
}

inline constexpr WGPUBufferUsage kReadByPasses = flagsThatAllow(Usages{0xffff} ^ kWritingUsages);
inline constexpr WGPUBufferUsage kWrittenByPasses = flagsThatAllow(kWritingUsages);

static_assert(
    [] {
      WGPUBufferUsage flags = 0;
      for (const BufferUsageRow& row : kBufferUsageRows) {
        flags |= row.flag;
      }
      return flags == kAllBufferUsage;
    }(),
    "every buffer usage flag needs a row in kBufferUsageRows");

}  // namespace skua
