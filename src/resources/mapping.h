// Buffer mapping (WebGPU, "Buffer Mapping"). After a buffer's creation, every change of its map
// state is in this file's functions, under the queue-state lock.
//
//     Unmapped --mapAsync--> Pending --its future is delivered--> Mapped
//
// unmap and destroy lead back to Unmapped from either of the others, and abort a pending map.
//
// A buffer with the usage MapRead or MapWrite lies in memory that the CPU can reach, so a map is
// only a wait for the buffer's last use. A buffer that is mapped at creation starts as Mapped. If
// the CPU cannot reach that one's memory, the program gets staging memory, which unmap uploads.
//
// A binding to a language that cannot take a pointer back has large buffers *lend* their mappings:
// the memory then lasts as long as a reference to it, even past destroy(). Such a language may not
// have const memory either, yet what it writes to a mapping for reading must be discarded. So a
// lender with the usage MapRead lies in the GPU's memory, and the program gets its *mirror*, to
// which each map has the GPU copy the mapped part. A lender that has MapWrite as well has no
// mirror: it lends its own memory for writing, and a copy of each range for reading.

#pragma once

#include "base/result.h"
#include "resources/mapped_ranges.h"
#include "resources/staging.h"
#include "sync/future.h"

namespace skua {

// The map state of a buffer that can be mapped, or was at creation.
struct Mapping {
  // The first state of a buffer of `size` bytes that is mapped at creation, to `data`.
  static Mapping atCreation(uint64_t size, std::byte* data, Ref<Staging> staging);

  WGPUBufferMapState state = WGPUBufferMapState_Unmapped;
  WGPUMapMode mode = WGPUMapMode_None;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::byte* data = nullptr;  // The buffer's first byte, while it is mapped.
  Ref<Staging> staging;       // Where `data` is, if not in the buffer itself.
  Future* pending = nullptr;  // While the state is Pending. The future table keeps it alive.
  MappedRanges handedOut;
};

WGPUFuture mapAsync(Buffer& buffer, WGPUMapMode mode, uint64_t offset, uint64_t size,
                    const WGPUBufferMapCallbackInfo& info);

WGPUBufferMapState mapState(const Buffer& buffer);

// These reach the memory of a buffer that is mapped. Their errors reach no error scope.
Result<std::byte*> getMappedRange(Buffer& buffer, uint64_t offset, uint64_t size, bool isConst);
Result<> readMappedRange(Buffer& buffer, uint64_t offset, void* data, size_t size);
Result<> writeMappedRange(Buffer& buffer, uint64_t offset, const void* data, size_t size);

struct LentRange {
  Ref<Device> device;
  Ref<Staging> memory;  // It is released before the device.
  std::byte* data = nullptr;
};

// The range may be written to, whatever the mode. The caller sees to it that no two overlap.
Result<LentRange> lendMappedRange(Buffer& buffer, uint64_t offset, uint64_t size);

Result<> unmap(Buffer& buffer);

// Unmaps a buffer that is being destroyed, whose contents no longer matter.
void unmapForDestroy(Buffer& buffer) noexcept;

}  // namespace skua
