#include "commands/recording.h"

#include "device/device.h"

namespace skua {
namespace {

// What the free list keeps: enough for many command buffers a frame, and none that grew huge.
constexpr size_t kMaxSpareRecordings = 256;
constexpr size_t kMaxSpareCommandBytes = size_t{16} << 20;

struct SpareRecordings final : DevicePart {
  static constexpr Slot kSlot = Recordings;
  explicit SpareRecordings(Device&) { spares.reserve(kMaxSpareRecordings); }

  Mutex mutex{LockRank::Leaf};
  std::vector<std::unique_ptr<Recording>> spares;
};

}  // namespace

Recording::Pointer Recording::take(Device& device) {
  SpareRecordings& list = device.part<SpareRecordings>();
  Lock lock(list.mutex);
  if (list.spares.empty()) {
    lock.unlock();
    return Pointer(new Recording(device));
  }
  Pointer recording(list.spares.back().release());
  list.spares.pop_back();
  return recording;
}

void Recording::Recycle::operator()(Recording* recording) const noexcept {
  std::unique_ptr<Recording> owned(recording);
  owned->reset();
  SpareRecordings& list = owned->device_.part<SpareRecordings>();
  const Lock lock(list.mutex);
  if (list.spares.size() < kMaxSpareRecordings &&
      owned->commands.capacity() <= kMaxSpareCommandBytes) {
    list.spares.push_back(std::move(owned));
  }
}

Recording::~Recording() { reset(); }

void Recording::reset() noexcept {
  commands.clear();
  replays.clear();
  tracker.reset();
  activities = 0;
  wholeAt = 0;
  unsettledBuffers.clear();
  isTranslated = false;
  checks.clear();
  for (const MultiDraw& draw : multiDraws) {
    if (draw.set) {
      device_.part<MultiDrawKernel>().recycle(draw);
    }
  }
  multiDraws.clear();
  occlusionQueries.clear();
  renderQueries.clear();
  for (const ArgumentKernel::Chunk& chunk : chunks) {
    device_.part<ArgumentKernel>().recycle(chunk);
  }
  chunks.clear();
  for (const vk::BufferRange& range : temporaries_) {
    device_.free(range);
  }
  temporaries_.clear();
  if (timer) {
    timer->reset();
  }
}

uint32_t Recording::addCheck(const ArgumentCheck& check) {
  activities |= kTransfers | kDispatches | kIndirect;
  checks.push_back(check);
  return static_cast<uint32_t>(checks.size() - 1);
}

void Recording::addLabel(command::DebugLabel::Kind kind, std::string_view text) {
  if (device_.vulkan().wantsLabels) {
    const std::string terminated = vk::toDebugName(text);
    const auto size = static_cast<uint32_t>(terminated.size() + 1);
    commands.append(command::DebugLabel{.kind = kind, .size = size});
    commands.appendArray(std::span(terminated.c_str(), size));
  }
}

Result<vk::BufferRange> Recording::temporaryBuffer(uint64_t size) {
  if (temporaries_.size() == temporaries_.capacity()) {
    temporaries_.reserve(2 * temporaries_.size() + 1);
  }
  TRY_ASSIGN(const vk::BufferRange range,
             device_.allocator().createBuffer(size, vk::MemoryUse::Device, vk::Sharing::Shared));
  return temporaries_.emplace_back(range);
}

}  // namespace skua
