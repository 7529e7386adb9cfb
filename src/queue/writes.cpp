#include "queue/writes.h"

#include <cstring>

#include "base/patience.h"
#include "commands/copy_rules.h"
#include "device/memory_wait.h"
#include "resources/buffer.h"

namespace skua {
namespace {

// A write up to this size is copied under the lock, into a chunk that it shares with others.
constexpr uint64_t kSmallWrite = 8 << 10;

// A larger one is copied with no lock, in pieces that are flushed as they come, so that the GPU
// moves one while the CPU fills the next.
constexpr uint64_t kPieceSize = QueueState::kMaxPendingBytes;

// With more staging memory than this in use, a write that needs more first waits for the GPU.
constexpr uint64_t kStagingCap = 256 << 20;

Result<Ref<Staging>> takeStaging(Queue& queue, uint64_t size) {
  Device& device = queue.device();
  const Serial overdue = queue.state(QueueStateLock(queue)).overdueSerial();
  if (overdue != 0) {
    queue.tryFlush(overdue);
    device.timeline().poll();
  }
  if (queue.stagedBytes() > kStagingCap) {
    const trace::Span span(trace::Category::Wait, "wait for uploads");
    const Nanoseconds deadline = deadlineAfter(patience::kUploads);
    while (queue.stagedBytes() > kStagingCap && now() < deadline && !device.isLost()) {
      device.timeline().makeProgress();
    }
  }
  return MemoryWait(device, size).retry([&] { return Staging::create(device, size); });
}

// Returns false if the chunk has no room.
Result<bool> writeToChunk(Queue& queue, Buffer& buffer, uint64_t offset, const void* data,
                          uint64_t size) {
  const SnatchGuard guard(queue.device().snatchLock());
  const QueueStateLock lock(queue);
  QueueState& state = queue.state(lock);
  TRY_ASSIGN(const vk::BufferRange* raw, availableRange(buffer, guard, lock));
  if (size == 0 || state.closed) {
    return true;
  }
  if (!state.chunk || state.chunkUsed + size > QueueState::kChunkSize) {
    return false;
  }
  const uint64_t start = std::exchange(state.chunkUsed, state.chunkUsed + size);
  std::memcpy(state.chunk->data() + start, data, size);
  state.addWrite(buffer, *raw, offset, *state.chunk, start, size, lock);
  return true;
}

Result<> writeSmall(Queue& queue, Buffer& buffer, uint64_t offset, const void* data,
                    uint64_t size) {
  while (true) {
    TRY_ASSIGN(const bool written, writeToChunk(queue, buffer, offset, data, size));
    if (written) {
      return {};
    }
    TRY_ASSIGN(Ref<Staging> chunk, takeStaging(queue, QueueState::kChunkSize));
    queue.setChunk(std::move(chunk));
  }
}

Result<> writePiece(Queue& queue, Buffer& buffer, uint64_t offset, const void* data,
                    uint64_t size) {
  TRY_ASSIGN(const Ref<Staging> staging, takeStaging(queue, size));
  std::memcpy(staging->data(), data, size);

  const SnatchGuard guard(queue.device().snatchLock());
  const QueueStateLock lock(queue);
  QueueState& state = queue.state(lock);
  TRY_ASSIGN(const vk::BufferRange* raw, availableRange(buffer, guard, lock));
  if (!state.closed) {
    state.addWrite(buffer, *raw, offset, *staging, 0, size, lock);
  }
  return {};
}

// Copies texels so that their rows and images touch.
void pack(std::byte* to, const std::byte* data, const LinearLayout& layout, uint32_t imageCount) {
  const uint64_t imageBytes = uint64_t{layout.rowBytes} * layout.rowCount;
  for (uint32_t image = 0; image < imageCount; ++image, to += imageBytes) {
    const std::byte* from =
        data + layout.offset + uint64_t{layout.bytesPerRow} * layout.rowsPerImage * image;
    if (layout.bytesPerRow == layout.rowBytes) {
      std::memcpy(to, from, imageBytes);
      continue;
    }
    for (uint64_t row = 0; row < layout.rowCount; ++row) {
      std::memcpy(to + row * layout.rowBytes, from + row * layout.bytesPerRow, layout.rowBytes);
    }
  }
}

}  // namespace

// WebGPU, "Queues", has the rules of this function and the next.
Result<> writeBuffer(Queue& queue, Buffer* buffer, uint64_t bufferOffset, const void* data,
                     size_t size) {
  TRY(validateUse(queue.device(), buffer, "buffer", WGPUBufferUsage_CopyDst));
  REQUIRE((bufferOffset | size) % 4 == 0,
          "bufferOffset {} and size {} must be multiples of 4, to write to {}", bufferOffset, size,
          *buffer);
  TRY(validateRange(*buffer, bufferOffset, size));
  REQUIRE_ARRAY(data, size);
  if (size <= kSmallWrite) {
    return writeSmall(queue, *buffer, bufferOffset, data, size);
  }
  for (uint64_t done = 0; done < size; done += kPieceSize) {
    TRY(writePiece(queue, *buffer, bufferOffset + done, static_cast<const std::byte*>(data) + done,
                   std::min(kPieceSize, size - done)));
  }
  return {};
}

Result<> writeTexture(Queue& queue, const WGPUTexelCopyTextureInfo* destination, const void* data,
                      size_t dataSize, const WGPUTexelCopyBufferLayout* dataLayout,
                      const WGPUExtent3D* writeSize) {
  REQUIRE(destination && dataLayout && writeSize, "destination, dataLayout or writeSize is null");
  REQUIRE_ARRAY(data, dataSize);
  TRY_ASSIGN(TextureRegion region,
             validateRegion(queue.device(), *destination, *writeSize, WGPUTextureUsage_CopyDst));
  TRY_ASSIGN(const LinearLayout layout,
             validateLinearCopy(region, WGPUTextureUsage_CopyDst, *dataLayout, dataSize, *writeSize,
                                false));
  const uint64_t size = uint64_t{layout.rowBytes} * layout.rowCount * writeSize->depthOrArrayLayers;
  Ref<Staging> staging;
  if (size != 0) {
    TRY_ASSIGN(staging, takeStaging(queue, size));
    pack(staging->data(), static_cast<const std::byte*>(data), layout,
         writeSize->depthOrArrayLayers);
    region.copy.bufferOffset = staging->range().offset;
  }

  Texture& texture = *region.texture;
  const SnatchGuard guard(queue.device().snatchLock());
  const RawTexture* raw = texture.raw(guard);
  if (!raw) {
    return destroyedError(texture);
  }
  const QueueStateLock lock(queue);
  QueueState& state = queue.state(lock);
  if (staging && !state.closed) {
    state.usePending(texture, lock);
    state.useStaging(*staging, size);
    state.pending.write(texture, raw->image(), staging->range().buffer, region.copy,
                        region.coversSubresources, lock);
  }
  return {};
}

}  // namespace skua
