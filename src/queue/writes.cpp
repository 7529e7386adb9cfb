#include "queue/writes.h"

#include "base/patience.h"
#include "commands/copy_rules.h"
#include "device/memory_wait.h"
#include "resources/buffer.h"
#include "sync/parallel_copy.h"

namespace skua {
namespace {

// A write up to this size is copied under the lock, into a chunk that it shares with others.
constexpr uint64_t kSmallWrite = 8 << 10;

// A larger one is copied with no lock, in pieces that are flushed as they come, so that the GPU
// moves one while the CPU fills the next.
constexpr uint64_t kPieceSize = QueueState::kMaxPendingBytes;

// New staging memory takes the driver far longer than the GPU needs to copy from it. So a write of
// many pieces stays only this far ahead of the GPU, as long as the GPU is not busy with other work.
constexpr uint64_t kUsefulLead = 5 * kPieceSize / 2;

// Staging memory is for bulk once more than the CPU's cache is in use, unless the writes are so
// small that each would wait for the bus.
constexpr uint64_t kBulkBytes = 1 << 20;
constexpr uint64_t kSmallestBulkWrite = 2 << 10;

// With more staging memory than this in use, a write that needs more first waits for the GPU.
constexpr uint64_t kStagingCap = 256 << 20;

// ---- The two kinds of write, which cut their data into pieces and say where each piece goes ----

struct BufferUpload {
  static constexpr uint64_t kAlignment = 4;

  uint64_t pieceCount() const { return divideRoundingUp(size, kPieceSize); }
  Rows piece(uint64_t index) const {
    const uint64_t start = index * kPieceSize;
    return Rows::contiguous(data + start, std::min(kPieceSize, size - start));
  }

  Result<const vk::BufferRange*> destination(const SnatchGuard& guard,
                                             const QueueStateLock& lock) const {
    return availableRange(buffer, guard, lock);
  }
  void add(QueueState& state, const vk::BufferRange& raw, uint64_t index, Staging& staging,
           uint64_t start, const QueueStateLock& lock) const {
    state.addWrite(buffer, raw, offset + index * kPieceSize, staging, start, piece(index).size(),
                   lock);
  }

  Buffer& buffer;
  uint64_t offset;
  const std::byte* data;
  uint64_t size;
};

// A piece is some whole images, or else a band of the rows of one.
class TextureUpload {
 public:
  // VUID-vkCmdCopyBufferToImage-dstImage-07975 and -07978: the largest texel block has this size.
  static constexpr uint64_t kAlignment = 16;

  TextureUpload(const TextureRegion& region, const Rows& all)
      : size(all.size()), region_(region), all_(all), rows_(all.rowCount), images_(all.imageCount) {
    if (size <= kPieceSize) {
      return;
    }
    images_ = std::max<uint64_t>(kPieceSize / (all.rowBytes * all.rowCount), 1);
    // Before a band is written, the rest of a new image must be cleared. For a compressed format
    // that costs as much as the write. Depth and stencil are only ever written whole.
    const vk::Format& format = region.texture->format();
    if (format.isColor() && !(format.isCompressed() && region.coversSubresources)) {
      rows_ = std::min<uint64_t>(divideRoundingUp(kPieceSize, all.rowBytes), rows_);
    }
    bandCount_ = divideRoundingUp(all.rowCount, rows_);
  }

  uint64_t pieceCount() const {
    return uint64_t{bandCount_} * divideRoundingUp(all_.imageCount, images_);
  }
  Rows piece(uint64_t index) const {
    const auto [row, image] = startOf(index);
    Rows rows = all_;
    rows.data += image * all_.bytesPerImage + row * all_.bytesPerRow;
    rows.rowCount = std::min(rows_, all_.rowCount - row);
    rows.imageCount = std::min(images_, all_.imageCount - image);
    return rows;
  }

  Result<const RawTexture*> destination(const SnatchGuard& guard, const QueueStateLock&) const {
    const RawTexture* raw = region_.texture->raw(guard);
    if (!raw) {
      return destroyedError(*region_.texture);
    }
    TRY(validateAccess(*region_.texture));
    return raw;
  }
  void add(QueueState& state, const RawTexture& raw, uint64_t index, Staging& staging,
           uint64_t start, const QueueStateLock& lock) const {
    Texture& texture = *region_.texture;
    VkBufferImageCopy copy = copyOf(index);
    copy.bufferOffset = staging.range().offset + start;
    const bool covers = region_.coversSubresources && bandCount_ == 1 &&
                        copy.imageExtent.depth == region_.copy.imageExtent.depth;
    state.usePending(texture, lock);
    state.useStaging(staging, piece(index).size());
    state.pending.write(texture, raw.image(), staging.range().buffer, copy, covers, lock);
  }

  const uint64_t size;

 private:
  // The first row and the first image of a piece.
  std::pair<uint32_t, uint32_t> startOf(uint64_t index) const {
    return {index % bandCount_ * rows_, index / bandCount_ * images_};
  }

  VkBufferImageCopy copyOf(uint64_t index) const {
    const auto [row, image] = startOf(index);
    const uint32_t blockHeight = region_.texture->format().blockHeight;
    const uint32_t imageCount = std::min(images_, all_.imageCount - image);
    VkBufferImageCopy copy = region_.copy;
    copy.imageOffset.y += static_cast<int32_t>(row * blockHeight);
    copy.imageExtent.height =
        std::min(rows_ * blockHeight, copy.imageExtent.height - row * blockHeight);
    if (region_.texture->is3D()) {
      copy.imageOffset.z += static_cast<int32_t>(image);
      copy.imageExtent.depth = imageCount;
    } else {
      copy.imageSubresource.baseArrayLayer += image;
      copy.imageSubresource.layerCount = imageCount;
    }
    return copy;
  }

  const TextureRegion& region_;
  const Rows all_;
  uint32_t rows_;  // The most that a piece has, as is `images_`.
  uint32_t images_;
  uint32_t bandCount_ = 1;  // In each image.
};

// ---- Staging ----

void flushIfOverdue(Queue& queue) {
  const Serial overdue = queue.state(QueueStateLock(queue)).overdueSerial();
  if (overdue != 0) {
    queue.tryFlush(overdue);
    queue.device().timeline().poll();
  }
}

// Returns false if the GPU has finished nothing for a millisecond.
bool letGpuCatchUp(Queue& queue) {
  Timeline& timeline = queue.device().timeline();
  while (queue.stagedBytes() > kUsefulLead) {
    const Serial before = timeline.completed();
    timeline.makeProgress();
    if (timeline.completed() == before) {
      return false;
    }
  }
  return true;
}

// `size` bytes, for all or part of a write of `writeSize` bytes.
Result<Ref<Staging>> takeStaging(Queue& queue, uint64_t size, uint64_t writeSize) {
  Device& device = queue.device();
  const bool isBulk =
      writeSize >= kSmallestBulkWrite && queue.stagedBytes() + writeSize >= kBulkBytes;
  const vk::MemoryUse use = isBulk ? vk::MemoryUse::BulkUpload : vk::MemoryUse::CachedUpload;
  flushIfOverdue(queue);
  if (queue.stagedBytes() > kStagingCap && !queue.fenceWaits().isStuck()) {
    const trace::Span span(trace::Category::Wait, "wait for uploads");
    const Nanoseconds deadline = deadlineAfter(patience::kUploads);
    while (queue.stagedBytes() > kStagingCap && now() < deadline && !device.isLost()) {
      device.timeline().makeProgress();
    }
    if (now() >= deadline) {
      queue.fenceWaits().noteNoProgress();
    }
  }
  return MemoryWait(device, size).retry([&] { return Staging::create(device, size, use); });
}

// Returns false if the chunk has no room.
template <typename Upload>
Result<bool> writeToChunk(Queue& queue, const Upload& upload) {
  const SnatchGuard guard(queue.device().snatchLock());
  const QueueStateLock lock(queue);
  QueueState& state = queue.state(lock);
  TRY_ASSIGN(const auto* raw, upload.destination(guard, lock));
  if (upload.size == 0 || state.closed) {
    return true;
  }
  const uint64_t start = roundUp(state.chunkUsed, Upload::kAlignment);
  if (!state.chunk || start + upload.size > QueueState::kChunkSize) {
    return false;
  }
  state.chunkUsed = start + upload.size;
  upload.piece(0).pack(state.chunk->data() + start);
  upload.add(state, *raw, 0, *state.chunk, start, lock);
  return true;
}

template <typename Upload>
Result<> writeSmall(Queue& queue, const Upload& upload) {
  while (true) {
    TRY_ASSIGN(const bool written, writeToChunk(queue, upload));
    if (written) {
      return {};
    }
    TRY_ASSIGN(Ref<Staging> chunk, takeStaging(queue, QueueState::kChunkSize, upload.size));
    queue.setChunk(std::move(chunk));
  }
}

template <typename Upload>
Result<> addPiece(Queue& queue, const Upload& upload, uint64_t index, Staging& staging) {
  const SnatchGuard guard(queue.device().snatchLock());
  const QueueStateLock lock(queue);
  QueueState& state = queue.state(lock);
  TRY_ASSIGN(const auto* raw, upload.destination(guard, lock));
  if (!state.closed) {
    upload.add(state, *raw, index, staging, 0, lock);
  }
  return {};
}

// The workers fill the next piece while this thread hands one to the GPU.
template <typename Upload>
Result<> writeInPieces(Queue& queue, const Upload& upload) {
  Ref<Staging> filling[2];  // These outlast `copy`, which writes to them.
  ParallelCopy copy(queue.device().workers(), upload.size);
  const uint64_t count = upload.pieceCount();
  const auto start = [&](uint64_t index) -> Result<> {
    if (index < count) {
      const Rows piece = upload.piece(index);
      TRY_ASSIGN(filling[index % 2], takeStaging(queue, piece.size(), upload.size));
      copy.start(filling[index % 2]->data(), piece);
    }
    return {};
  };

  TRY(start(0));
  bool gpuKeepsUp = true;
  for (uint64_t index = 0; index < count; ++index) {
    TRY(start(index + 1));
    copy.finish();
    TRY(addPiece(queue, upload, index, *std::exchange(filling[index % 2], nullptr)));
    if (index + 1 < count) {
      flushIfOverdue(queue);
    }
    if (gpuKeepsUp && index >= 2 && index + 2 < count) {
      gpuKeepsUp = letGpuCatchUp(queue);
    }
  }
  return {};
}

template <typename Upload>
Result<> perform(Queue& queue, const Upload& upload) {
  return upload.size <= kSmallWrite ? writeSmall(queue, upload) : writeInPieces(queue, upload);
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
  return perform(queue,
                 BufferUpload{*buffer, bufferOffset, static_cast<const std::byte*>(data), size});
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
  const Rows rows{static_cast<const std::byte*>(data) + layout.offset,
                  layout.rowBytes,
                  layout.rowCount,
                  writeSize->depthOrArrayLayers,
                  layout.bytesPerRow,
                  uint64_t{layout.bytesPerRow} * layout.rowsPerImage};
  return perform(queue, TextureUpload(region, rows));
}

}  // namespace skua
