// Large copies in the CPU's memory, which worker threads share with the caller. One thread moves
// well under half of what the memory and the bus can take.
//
// A copy is cut into *slices*, which threads take in order. The caller takes them too, and waits
// only for those that a worker has begun. So a copy ends even if no worker ever comes to it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "sync/worker_pool.h"

namespace skua {

// Bytes in equal rows, in equal images. Rows and images may have gaps between them.
struct Rows {
  static Rows contiguous(const void* data, uint64_t size) {
    return {static_cast<const std::byte*>(data), size, 1, 1, size, size};
  }
  static Rows zeros(uint64_t size) { return contiguous(nullptr, size); }

  uint64_t size() const { return rowBytes * rowCount * imageCount; }
  // With the gaps left out, copies the bytes from `start` to `end` to the same offsets in `to`.
  void pack(std::byte* to, uint64_t start, uint64_t end) const;
  // The same for all of the bytes.
  void pack(std::byte* to) const {
    if (data && rowBytes == size()) {
      std::memcpy(to, data, rowBytes);
    } else if (size() != 0) {
      pack(to, 0, size());
    }
  }

  const std::byte* data;  // Null stands for zeros.
  uint64_t rowBytes;
  uint32_t rowCount;
  uint32_t imageCount;
  uint64_t bytesPerRow;  // From the start of one to that of the next, as is `bytesPerImage`.
  uint64_t bytesPerImage;
};

// A series of copies, of which two may be unfinished at a time. The workers can then go on with the
// second while the caller does something with the first. One thread uses it, with no lock held.
class ParallelCopy {
 public:
  // Does a single copy.
  static void run(WorkerPool& workers, std::byte* to, const Rows& from);

  // `totalBytes` is the size of the whole series, which decides how many workers take part.
  ParallelCopy(WorkerPool& workers, uint64_t totalBytes) noexcept;
  ParallelCopy(const ParallelCopy&) = delete;
  ParallelCopy& operator=(const ParallelCopy&) = delete;
  // Finishes the copies that were started, after which no worker touches their memory.
  ~ParallelCopy();

  void start(std::byte* to, const Rows& from) noexcept;
  // Finishes the oldest of the unfinished copies.
  void finish() noexcept;

 private:
  class Slices;
  class Helper;

  Slices* slices_ = nullptr;  // A reference, or null if start() does all the work.
  uint64_t startedCount_ = 0;
  uint64_t finishedCount_ = 0;
};

}  // namespace skua
