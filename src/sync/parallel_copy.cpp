#include "sync/parallel_copy.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/check.h"
#include "base/process.h"

namespace skua {
namespace {

constexpr uint64_t kSliceBytes = 128 << 10;

// Waking a worker takes about as long as copying half of this.
constexpr uint64_t kBytesPerThread = 512 << 10;
// More threads than this only compete for the memory.
constexpr uint32_t kMostCopyThreads = 8;

uint32_t workersFor(uint64_t bytes) {
  if (bytes < 2 * kBytesPerThread) {
    return 0;
  }
  const uint64_t most = std::min(processorCount(), kMostCopyThreads);
  return static_cast<uint32_t>(std::min(bytes / kBytesPerThread, most) - 1);
}

}  // namespace

void Rows::pack(std::byte* to, uint64_t start, uint64_t end) const {
  SKUA_CHECK(start < end && end <= size());
  if (!data) {
    std::memset(to + start, 0, end - start);
    return;
  }
  // A run is a row, or an image whose rows have no gaps.
  const bool rowsTouch = bytesPerRow == rowBytes;
  const uint64_t runBytes = rowsTouch ? rowBytes * rowCount : rowBytes;
  const uint64_t runsPerImage = rowsTouch ? 1 : rowCount;
  uint64_t image = start / runBytes / runsPerImage;
  uint64_t run = start / runBytes % runsPerImage;
  for (uint64_t skipped = start % runBytes; start < end; skipped = 0) {
    const uint64_t size = std::min(runBytes - skipped, end - start);
    std::memcpy(to + start, data + image * bytesPerImage + run * bytesPerRow + skipped, size);
    start += size;
    if (++run == runsPerImage) {
      run = 0;
      ++image;
    }
  }
}

// What the caller shares with the workers, which may come to it long after the copies have ended.
class ParallelCopy::Slices final : public RefCounted {
 public:
  Slices(WorkerPool& workers, uint32_t helperCount)
      : workers_(workers), helperCount_(helperCount), missing_(helperCount) {}

  void add(uint64_t number, std::byte* to, const Rows& from) {
    const Lock lock(mutex_);
    SKUA_CHECK(isFinished(number));
    Copy& copy = copies_[number % 2];
    copy.to = to;
    copy.from = from;
    copy.takenBytes = 0;
    copy.unfinishedBytes.store(from.size(), std::memory_order_relaxed);
    newest_ = number;
  }

  bool isFinished(uint64_t number) const {
    return copies_[number % 2].unfinishedBytes.load(std::memory_order_acquire) == 0;
  }

  // Returns false if no slice is left to take.
  bool copyOne() {
    Lock lock(mutex_);
    Copy* copy = next();
    if (!copy) {
      return false;
    }
    const uint64_t start = copy->takenBytes;
    const uint64_t end = copy->takenBytes = std::min(start + kSliceBytes, copy->from.size());
    lock.unlock();
    copy->from.pack(copy->to, start, end);
    // This releases the slice to isFinished(), and so to whoever submits. On x86 it must also be a
    // locked instruction, since a plain release does not cover stores to write-combined memory.
    copy->unfinishedBytes.fetch_sub(end - start);
    return true;
  }

  // Calls in one more worker, if one is missing and there is something for it to do.
  void recruit() noexcept;
  void noteHelperMissing() {
    const Lock lock(mutex_);
    ++missing_;
  }

 private:
  struct Copy {
    std::byte* to = nullptr;
    Rows from{};
    uint64_t takenBytes = 0;
    std::atomic<uint64_t> unfinishedBytes{0};
  };

  Copy* next() {
    for (const uint64_t number : {newest_ + 1, newest_}) {
      if (Copy& copy = copies_[number % 2]; copy.takenBytes < copy.from.size()) {
        return &copy;
      }
    }
    return nullptr;
  }

  WorkerPool& workers_;
  const uint32_t helperCount_;
  Mutex mutex_{LockRank::Leaf};
  std::array<Copy, 2> copies_;
  uint64_t newest_ = 0;
  uint32_t missing_;  // How many more workers are wanted.
};

// Each helper calls in two more, so that the caller pays for waking only the first.
class ParallelCopy::Helper final : public Job {
 public:
  explicit Helper(Slices& slices) : slices_(&slices) {}

  void run() noexcept override {
    slices_->recruit();
    slices_->recruit();
    while (slices_->copyOne()) {
    }
    slices_->noteHelperMissing();
  }
  void finish() noexcept override {}

 private:
  const Ref<Slices> slices_;
};

void ParallelCopy::Slices::recruit() noexcept {
  if (const Lock lock(mutex_); missing_ != 0 && next()) {
    --missing_;
  } else {
    return;
  }
  Result<bool> isTaken = catchingOutOfMemory([&]() -> Result<bool> {
    return workers_.offer(std::make_unique<Helper>(*this), helperCount_);
  });
  if (!isTaken || !*isTaken) {
    noteHelperMissing();
  }
}

void ParallelCopy::run(WorkerPool& workers, std::byte* to, const Rows& from) {
  ParallelCopy(workers, from.size()).start(to, from);
}

ParallelCopy::ParallelCopy(WorkerPool& workers, uint64_t totalBytes) noexcept {
  if (const uint32_t helperCount = workersFor(totalBytes); helperCount != 0) {
    (void)catchingOutOfMemory([&] {
      slices_ = new Slices(workers, helperCount);
      return Result<>();
    });
  }
}

ParallelCopy::~ParallelCopy() {
  while (finishedCount_ < startedCount_) {
    finish();
  }
  if (slices_) {
    slices_->release();
  }
}

void ParallelCopy::start(std::byte* to, const Rows& from) noexcept {
  SKUA_CHECK(startedCount_ < finishedCount_ + 2);
  if (slices_) {
    slices_->add(startedCount_, to, from);
    slices_->recruit();
  } else {
    from.pack(to);
  }
  ++startedCount_;
}

void ParallelCopy::finish() noexcept {
  SKUA_CHECK(finishedCount_ < startedCount_);
  while (slices_ && !slices_->isFinished(finishedCount_)) {
    if (!slices_->copyOne()) {
      std::this_thread::yield();
    }
  }
  ++finishedCount_;
}

}  // namespace skua
