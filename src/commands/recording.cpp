#include "commands/recording.h"

#include "base/compiler.h"
#include "base/lists.h"
#include "device/device.h"

namespace skua {
namespace {

// A recording that needed less than this share of its memory is too large to keep for that need.
constexpr uint64_t kLeastUsefulShare = 4;

// A program may keep its command buffers for long. Together they may hold kMostOversizedBytes, or
// one recording, that is too large for them. Recordings below kLargeRecordingBytes do not count.
// A reusable command buffer is made to be kept, so it never holds one.
constexpr uint64_t kMostOversizedBytes = 8 << 20;
constexpr uint64_t kLargeRecordingBytes = 512 << 10;

struct SpareRecordings final : DevicePart {
  static constexpr Kind kKind = Recordings;
  explicit SpareRecordings(Device& device) : stack(device.spares(), SpareKind::Commands) {}

  SpareStack stack;
  std::atomic<uint64_t> oversizedBytes{0};  // In command buffers.
  std::atomic<uint64_t> unsubmittedCount{0};
};

// AddressSanitizer cannot see the use of a spare recording, so under it every other one is freed.
// Poisoning the spares instead would make their lists look leaked.
bool isFreedForSanitizer() {
  if constexpr (kAddressSanitizer) {
    thread_local bool isFreed = false;
    return isFreed = !isFreed;
  }
  return false;
}

}  // namespace

Recording::Recording(Device& device)
    : schedule(device.vulkan().workarounds.scatterSmallCopies),
      checked(device),
      resolveStandIns(device),
      attachmentClears(device),
      device_(device) {}

Recording::Pointer Recording::take(Device& device) {
  std::unique_ptr<Recording> spare = device.part<SpareRecordings>().stack.take<Recording>();
  return Pointer(spare ? spare.release() : new Recording(device));
}

std::atomic<uint64_t>& Recording::unsubmittedCount(Device& device) {
  return device.part<SpareRecordings>().unsubmittedCount;
}

void Recording::Recycle::operator()(Recording* recording) const noexcept {
  if (recording->isReusable && recording->owners_.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  const uint64_t bytes = recording->bytesInUse();
  const uint64_t peak = recording->peakBytes_ = std::max(recording->peakBytes_, bytes);
  recording->reset();
  SpareRecordings& spares = recording->device_.part<SpareRecordings>();
  if (recording->oversizedBytes_ != 0) {
    spares.oversizedBytes -= std::exchange(recording->oversizedBytes_, 0);
  }
  std::unique_ptr<Recording> spare(recording);
  if (!isFreedForSanitizer()) {
    spares.stack.give(std::move(spare), peak, bytes * kLeastUsefulShare >= peak);
  }
}

void Recording::shrinkIfOversized() {
  if (peakBytes_ < kLargeRecordingBytes || bytesInUse() * kLeastUsefulShare >= peakBytes_) {
    return;
  }
  std::atomic<uint64_t>& total = device_.part<SpareRecordings>().oversizedBytes;
  const uint64_t others = total;
  if (!isReusable && (others == 0 || others + peakBytes_ <= kMostOversizedBytes)) {
    total += oversizedBytes_ = peakBytes_;
    return;
  }
  shrinkLists(commands, tracker, schedule, checks, checked, checkedBundles, occlusionQueries,
              renderQueries, queries, secondaries, imageViews_);
  handles = {};
  peakBytes_ = 0;
}

// A list that grows by doubling has room for up to twice what it holds.
uint64_t Recording::bytesInUse() const {
  const uint64_t listBytes = commands.size() + tracker.bytes() + schedule.bytes() +
                             handles.bytesFor(tracker.resources()) + checked.bytes() +
                             queries.bytes() +
                             bytesOfLists(checks, checkedBundles, occlusionQueries, renderQueries,
                                          secondaries, imageViews_);
  return sizeof(Recording) + 2 * listBytes;
}

Recording::~Recording() { reset(); }

void Recording::reset() noexcept {
  pool = nullptr;
  commands.clear();
  secondaries.clear();
  attachmentClears.reset();
  for (const vk::ImageViews::Use& view : imageViews_) {
    device_.imageViews().release(view);
  }
  imageViews_.clear();
  scatters.clear();
  resolveStandIns.clear();
  tracker.reset();
  schedule.reset();
  activities = 0;
  isReusable = false;
  owners_.store(1, std::memory_order_relaxed);
  bundleBytes = 0;
  handles.reset();
  zeros = nullptr;
  probes = nullptr;
  checks.clear();
  checked.reset();
  checkedBundles.clear();
  occlusionQueries.clear();
  renderQueries.clear();
  queries.reset();
  for (const vk::BufferRange& range : temporaries_) {
    device_.free(range);
  }
  temporaries_.clear();
  timer = nullptr;
}

uint32_t Recording::addCheck(const ArgumentCheck& check) {
  activities |= kDispatches | kIndirect;
  checks.push_back(check);
  return static_cast<uint32_t>(checks.size() - 1);
}

void Recording::addLabel(command::DebugLabel::Kind kind, std::string_view text) {
  if (device_.vulkan().wantsLabels) {
    fence();
    const std::string terminated = vk::toDebugName(text);
    const auto size = static_cast<uint32_t>(terminated.size() + 1);
    commands.append(command::DebugLabel{.kind = kind, .size = size});
    commands.appendArray(std::span(terminated.c_str(), size));
  }
}

Result<vk::BufferRange> Recording::temporaryBuffer(uint64_t size) {
  SKUA_CHECK(commands.needsMemory());
  if (temporaries_.size() == temporaries_.capacity()) {
    temporaries_.reserve(2 * temporaries_.size() + 1);
  }
  TRY_ASSIGN(const vk::BufferRange range,
             device_.allocator().createBuffer(size, vk::MemoryUse::Device, vk::Sharing::Shared));
  return temporaries_.emplace_back(range);
}

Result<VkImageView> Recording::imageView(TextureNumber texture, const ImageViewKey& key,
                                         const SnatchGuard& guard) {
  SKUA_CHECK(commands.needsMemory());
  vk::ImageViews::Use& view = imageViews_.push_back({});
  TRY_ASSIGN(
      view, tracker.resources().at(texture).resource->acquireView(handles.at(texture, guard), key));
  return view.handle;
}

}  // namespace skua
