#include "capture/contents.h"

#include <algorithm>

#include "capture/session.h"
#include "commands/copy_rules.h"
#include "queue/queue.h"
#include "resources/buffer.h"
#include "sync/parallel_copy.h"

namespace skua::capture {
namespace {

// No shader has more immediate data.
constexpr uint64_t kMostImmediateBytes = 4096;

// For the calls here, all of whose arguments are one word each.
template <typename T>
T argument(const Word* words, size_t index) {
  return load<T>(words + index);
}

bool fitsInBuffer(WGPUBuffer handle, uint64_t offset, uint64_t size) {
  const Buffer* buffer = fromApi(handle);
  return buffer && buffer->isValid() && fitsIn(offset, size, buffer->size());
}

struct Range {
  uint64_t offset, size;
};

// Returns whether any of its bytes is new.
bool addRange(Runs& runs, const Range& range) {
  uint64_t start = range.offset, end = range.offset + range.size;
  auto run = runs.upper_bound(start);
  if (run != runs.begin() && std::prev(run)->second >= start) {
    --run;
    if (run->second >= end) return false;
    start = run->first;
  }
  for (; run != runs.end() && run->first <= end; run = runs.erase(run)) {
    end = std::max(end, run->second);
  }
  runs[start] = end;
  return true;
}

// The mapping of a buffer, whose memory stays in place for as long as this exists.
class MappingView {
 public:
  explicit MappingView(Buffer& buffer) : guard_(buffer.device().snatchLock()) {
    const QueueStateLock lock(buffer.device().queue());
    if (buffer.mapState(lock) == WGPUBufferMapState_Mapped) {
      const Mapping& mapping = *buffer.mapping(lock);
      mode_ = mapping.mode;
      mapped_ = {mapping.offset, mapping.size};
      data_ = mapping.data;
      staging_ = mapping.staging;
    }
  }

  WGPUMapMode mode() const { return mode_; }

  void record(Session& session, ShapeId event, uint64_t call, WGPUBuffer buffer,
              const Range& range) const {
    if (range.size != 0 && range.offset >= mapped_.offset &&
        fitsIn(range.offset - mapped_.offset, range.size, mapped_.size)) {
      session.writeEvent(event, call, buffer, range.offset, data_ + range.offset,
                         static_cast<size_t>(range.size));
    }
  }

 private:
  const SnatchGuard guard_;
  WGPUMapMode mode_ = WGPUMapMode_None;
  Range mapped_ = {};
  const std::byte* data_ = nullptr;
  Ref<Staging> staging_;
};

// The program gets a range of a mapping. A read-back is recorded at once, and the rest at unmap.
void noteRange(WGPUBuffer buffer, uint64_t offset, uint64_t size, bool mayWrite,
               uint64_t call) noexcept {
  if (isExitingAlone()) return;
  const DefaultFloatScope floats;
  const Range range{offset, orRest(size, offset, fromApi(buffer)->size())};
  const MappingView view(*fromApi(buffer));
  if (view.mode() != WGPUMapMode_Read && !mayWrite) return;
  withSession([&](Session& session) {
    if (addRange(session.ranges[buffer], range) && view.mode() == WGPUMapMode_Read) {
      view.record(session, id::kReadBack, call, buffer, range);
      session.writer.flush();
    }
  });
}

void noteUnmap(WGPUBuffer buffer) noexcept {
  const DefaultFloatScope floats;
  const MappingView view(*fromApi(buffer));
  withSession([&](Session& session) {
    auto node = session.ranges.extract(buffer);
    if (!node || view.mode() != WGPUMapMode_Write) return;
    for (const auto& [start, end] : node.mapped()) {
      view.record(session, id::kWritten, 0, buffer, {start, end - start});
    }
  });
}

}  // namespace

void RecordedArguments::trim(ShapeId shape, const Word* words) {
  const auto edit = [&] {
    std::memcpy(copy_, words, kShapes[shape].size);
    words_ = copy_;
  };
  const auto keepDataIf = [&](size_t index, bool isKept) {
    edit();
    if (!isKept) copy_[index] = 0;
  };
  switch (shape) {
    case id::kQueueWriteBuffer:
    case id::kCommandEncoderWriteBuffer:
      return keepDataIf(
          3, fitsInBuffer(argument<WGPUBuffer>(words, 1), words[2], argument<size_t>(words, 4)));
    case id::kComputePassEncoderSetImmediates:
    case id::kRenderPassEncoderSetImmediates:
    case id::kRenderBundleEncoderSetImmediates:
      return keepDataIf(2, argument<size_t>(words, 3) <= kMostImmediateBytes);
    case id::kBufferWriteMappedRange:
      return keepDataIf(2, false);  // An event has the data, if the call succeeds.
    case id::kQueueWriteTexture: edit(); return packTexels();
    default: return;
  }
}

// The texels are recorded with nothing before, between or after their rows. A write that is not
// valid has none.
void RecordedArguments::packTexels() {
  const Queue* queue = fromApi(argument<WGPUQueue>(copy_, 0));
  const auto* destination = argument<const WGPUTexelCopyTextureInfo*>(copy_, 1);
  const auto* data = argument<const std::byte*>(copy_, 2);
  const auto dataSize = argument<size_t>(copy_, 3);
  const auto* given = argument<const WGPUTexelCopyBufferLayout*>(copy_, 4);
  const auto* size = argument<const WGPUExtent3D*>(copy_, 5);
  copy_[2] = 0;
  if (!queue || !destination || !data || !given || !size) return;

  const DefaultFloatScope floats;
  Result<TextureRegion> region =
      validateRegion(queue->device(), *destination, *size, WGPUTextureUsage_CopyDst);
  if (!region) return;
  Result<LinearLayout> layout =
      validateLinearCopy(*region, WGPUTextureUsage_CopyDst, *given, dataSize, *size, false);
  if (!layout) return;

  const Rows rows{data + layout->offset, layout->rowBytes,
                  layout->rowCount,      size->depthOrArrayLayers,
                  layout->bytesPerRow,   uint64_t{layout->bytesPerRow} * layout->rowsPerImage};
  const std::byte* texels = rows.data;
  const bool hasGaps =
      (rows.rowCount > 1 && layout->bytesPerRow != rows.rowBytes) ||
      (rows.imageCount > 1 &&
       uint64_t{layout->bytesPerRow} * layout->rowsPerImage != rows.rowBytes * rows.rowCount);
  layout_ = *given;
  layout_.offset = 0;
  if (hasGaps && rows.size() != 0) {
    texels_.reset(new std::byte[rows.size()]);
    rows.pack(texels_.get());
    texels = texels_.get();
  }
  if (hasGaps) {
    layout_.bytesPerRow = static_cast<uint32_t>(rows.rowBytes);
    layout_.rowsPerImage = static_cast<uint32_t>(rows.rowCount);
  }
  store(copy_ + 2, 0, texels);
  store(copy_ + 3, 0, static_cast<size_t>(rows.size()));
  store(copy_ + 4, 0, &layout_);
}

void noteContentsBefore(ShapeId shape, const Word* words) noexcept {
  if (shape != id::kBufferUnmap && shape != id::kBufferDestroy) return;
  const auto buffer = argument<WGPUBuffer>(words, 0);
  if (shape == id::kBufferUnmap && buffer && !isExitingAlone()) {
    noteUnmap(buffer);
  } else {
    withSession([&](Session& session) { session.ranges.erase(buffer); });
  }
}

void noteContentsAfter(ShapeId shape, const Word* words, uint64_t call) noexcept {
  const auto buffer = [&] { return argument<WGPUBuffer>(words, 0); };
  const auto sizeAt = [&](size_t index) { return argument<size_t>(words, index); };
  switch (shape) {
    case id::kDeviceCreateBuffer:  // One that had this address may have been released while mapped.
      return withSession(
          [&](Session& session) { session.ranges.erase(argument<WGPUBuffer>(words, 2)); });
    case id::kBufferGetMappedRange:
    case id::kBufferGetConstMappedRange:
      return noteRange(buffer(), sizeAt(1), sizeAt(2), shape == id::kBufferGetMappedRange, call);
    case id::kBufferReadMappedRange: return noteRange(buffer(), sizeAt(1), sizeAt(3), false, call);
    case id::kBufferWriteMappedRange:
      return withSession([&](Session& session) {
        session.writeEvent(id::kWritten, call, buffer(), uint64_t{sizeAt(1)},
                           argument<const void*>(words, 2), sizeAt(3));
      });
    default: return;
  }
}

}  // namespace skua::capture
