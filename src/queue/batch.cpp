#include "queue/batch.h"

#include "commands/command_buffer.h"
#include "commands/translator.h"
#include "resources/buffer.h"
#include "resources/query_set.h"

namespace skua {

Batch::~Batch() {
  queue_.stagedBytes() -= stagedBytes_;
  if (awaited_) {
    queue_.fenceWaits().prune();
  }
}

Result<> Batch::take(std::span<const WGPUCommandBuffer> commandBuffers) {
  entries_.reserve(commandBuffers.size());
  Error error;
  for (size_t i = 0; i < commandBuffers.size(); ++i) {
    CommandBuffer* commandBuffer = fromApi(commandBuffers[i]);
    Recording::Pointer recording = commandBuffer ? commandBuffer->take() : nullptr;
    if (error) {
      continue;
    }
    if (Result<> usable = validateUse(device_, commandBuffer, "the command buffer"); !usable) {
      error = usable.takeError().within(format("commands[{}]", i));
    } else if (!recording) {
      error = makeError(ErrorKind::Validation, "commands[{}]: {} has been submitted already", i,
                        *commandBuffer);
    } else {
      const GpuTimer* timer = recording->isReusable ? recording->timer.get() : nullptr;
      entries_.push_back({commandBuffer, std::move(recording)});
      if (timer) {
        addTimesOfReuse(*commandBuffer, *timer);
      }
    }
  }
  return error;
}

Result<> Batch::checkNotDestroyed(const SnatchGuard& guard) {
  if (presented_) {
    const RawTexture* raw = presented_->raw(guard);
    if (!raw) {
      return destroyedError(*presented_);
    }
    presentedImage_ = raw->image();
  }
  for (Entry& entry : entries_) {
    TRY_WITHIN(checkNotDestroyed(*entry.recording, guard), "{}", *entry.commandBuffer);
    if (const ProbeMemory* probes = entry.recording->probes.get()) [[unlikely]] {
      TRY_ASSIGN(entry.reportCopy, ReportCopy::create(device_, *probes));
    }
    entry.unreadyEnd = unready_.size();
  }
  return {};
}

Result<> Batch::checkNotDestroyed(Recording& recording, const SnatchGuard& guard) {
  const ResourceList& resources = recording.tracker.resources();
  TRY(recording.handles.confirm(resources, device_.snatchLock(), guard));
  usesArrays_ |= !resources.arrays().empty();
  if (device_.ledger().withoutAccessCount().load(std::memory_order_relaxed) != 0) [[unlikely]] {
    const Resource* without = nullptr;
    resources.forEach([&](const Resource& each) { without = each.hasAccess() ? without : &each; });
    TRY(without ? validateAccess(*without) : Result<>());
  }

  // Collects the resources that need the queue-state lock. Another thread may have destroyed a
  // buffer since confirm().
  for (Buffer* buffer : recording.handles.unreadyBuffers()) {
    const vk::BufferRange* raw = buffer->raw(guard);
    if (!raw) {
      return destroyedError(*buffer);
    }
    if (!buffer->isAlwaysReady()) {
      unready_.push_back({buffer, raw});
      usesMappable_ |= buffer->isMappable();
    }
  }
  for (uint32_t i = 0; i < resources.querySets().size(); ++i) {
    const QuerySetNumber number{i};
    unready_.push_back(
        {resources.at(number).resource, &recording.handles.at(number, guard).shadow});
  }
  return {};
}

Result<> Batch::claimHandOver(const SnatchGuard& guard) {
  if (!handOver_) [[likely]] {
    return {};
  }
  TRY(handOver_->claim(guard));
  if (awaited_) {
    *awaited_ = handOver_->claimed();
  }
  return {};
}

Result<> Batch::checkUnmapped(const SnatchGuard& guard, const QueueStateLock& lock) const {
  for (const Unready& each : unready_) {
    if (each.resource->type() == WGPUSkuaObjectType_Buffer) {
      // A destroy() since checkNotDestroyed() has also unmapped the buffer, so this looks for both.
      TRY_WITHIN(availableRange(static_cast<const Buffer&>(*each.resource), guard, lock), "{}",
                 *std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
                    return &each < unready_.data() + entry.unreadyEnd;
                  })->commandBuffer);
    }
  }
  return usesArrays_ ? checkArrays(guard, lock) : Result<>();
}

Serial Batch::commit(const SnatchGuard& guard, const QueueStateLock& lock) {
  QueueState& state = queue_.state(lock);
  if (entries_.empty()) {
    entries_.emplace_back();
  }
  const Serial serial = serial_ = ++state.lastSerial;
  stagedBytes_ = std::exchange(state.pendingBytes, 0);
  if (presented_) {
    state.pending.present(*presented_, presentedImage_, presentation_, lock);
    presented_->stampSubmit(serial);
  }

  if (handOver_) {
    handOver_->commit(state.pending, serial, lock);
  }

  size_t unreadyStart = 0;
  for (Entry& entry : entries_) {
    if (usesArrays_ && entry.recording) [[unlikely]] {
      commitArrays(*entry.recording, lock);
    }
    if (entry.recording) {
      initialise(*entry.recording,
                 {unready_.data() + unreadyStart, entry.unreadyEnd - unreadyStart}, guard, lock);
      unreadyStart = entry.unreadyEnd;
    }
    if (!state.pending.empty()) {
      usesMappable_ |= state.pending.writesMappable();
      entry.before = std::make_unique<Transfers>();
      std::swap(*entry.before, state.pending);
    }
  }
  queue_.noteSubmit(entries_.front().before && entries_.front().recording, lock);
  // mapAsync() reads the stamp under the queue-state lock, so these cannot wait for stamp().
  for (const Unready& each : unready_) {
    each.resource->stampSubmit(serial);
  }
  return serial;
}

// Adds the clears that the recording needs to the pending transfers.
void Batch::initialise(const Recording& recording, std::span<const Unready> unready,
                       const SnatchGuard& guard, const QueueStateLock& lock) {
  Transfers& pending = queue_.state(lock).pending;
  for (const auto& [resource, range] : unready) {
    if (resource->type() == WGPUSkuaObjectType_Buffer) {
      auto& buffer = static_cast<Buffer&>(*resource);
      pending.initialise(buffer, *range, recording.tracker.overwrites(buffer) ? buffer.size() : 0,
                         lock);
    } else {
      pending.initialise(static_cast<QuerySet&>(*resource), *range, lock);
    }
  }
  const ResourceList& resources = recording.tracker.resources();
  for (const ContentLog::Event& event : recording.tracker.contents().events()) {
    pending.prepare(*resources.at(event.texture).resource,
                    recording.handles.at(event.texture, guard).image(), event.subresources,
                    event.contents, lock);
  }

  // Every listed buffer is initialised and unmapped, including those skipped as always ready.
  if constexpr (SKUA_CHECKS) {
    for (const Buffer* buffer : resources.buffers()) {
      SKUA_CHECK(buffer->isInitialised(lock));
      SKUA_CHECK(buffer->mapState(lock) == WGPUBufferMapState_Unmapped);
    }
  }
}

void Batch::stamp(Serial serial) const {
  for (const Entry& entry : entries_) {
    if (entry.recording) {
      entry.recording->tracker.resources().forEach(
          [&](Resource& each) { each.stampSubmit(serial); });
    }
  }
}

VkSemaphoreSubmitInfo Batch::wait() const {
  const bool isIn = handOver_ && handOver_->direction() == HandOver::Direction::In;
  return isIn ? toSubmitInfo(handOver_->claimed()) : VkSemaphoreSubmitInfo{};
}

VkSemaphoreSubmitInfo Batch::signal() const {
  const bool isOut = handOver_ && handOver_->direction() == HandOver::Direction::Out;
  return isOut ? toSubmitInfo(handOver_->claimed()) : vk::toSubmitInfo(presentation_.rendered, 0);
}

bool Batch::isSmall() const {
  constexpr uint64_t kMostCommandBytes = 4096;
  uint64_t bytes = 0;
  for (const Entry& entry : entries_) {
    bytes += entry.before ? entry.before->commandBytes() : 0;
    bytes += entry.recording ? entry.recording->commands.size() + entry.recording->bundleBytes : 0;
  }
  return bytes <= kMostCommandBytes && stagedBytes_ < QueueState::kNegligibleBytes && !presented_ &&
         !handOver_;
}

bool Batch::isAwaitedSoon() const { return !entries_.front().recording || usesMappable_; }

// The size of what record() will put into a shared pool that it begins at `first`.
uint64_t Batch::untranslatedBytes(const Entry* first) const {
  uint64_t bytes = 0;
  for (const Entry& entry : std::span(first, entries_.data() + entries_.size())) {
    bytes += entry.before ? entry.before->commandBytes() : 0;
    if (!entry.recording || entry.recording->isTranslated()) {
      break;
    }
    bytes += entry.recording->commands.size();
  }
  return bytes;
}

Result<> Batch::record(SmallVector<VkCommandBufferSubmitInfo, 8>& list, const SnatchGuard& guard) {
  const auto add = [&](const PrimaryPool& pool) {
    list.push_back({.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                    .commandBuffer = pool.commandBuffer()});
  };
  PrimaryPool* open = nullptr;  // The shared pool whose VkCommandBuffer has not ended.
  Neighbours neighbours;
  for (Entry& entry : entries_) {
    const bool isUntranslated = entry.recording && !entry.recording->isTranslated();
    const bool handsOver = handOver_ && handOver_->hasCommands();
    if ((entry.before || isUntranslated || handsOver) && !open) {
      const uint64_t bytes = untranslatedBytes(&entry);
      entry.sharedPool = PrimaryPool::take(device_, bytes);
      open = entry.sharedPool.get();
      open->translatedBytes = bytes;
      TRY(open->begin());
      add(*open);
    }
    if (entry.before) {
      TRY(entry.before->record(device_, open->commandBuffer()));
    }
    if (handsOver) {
      handOver_->record(device_.vulkan(), open->commandBuffer());
    }
    if (entry.before || !isUntranslated) {
      neighbours.interrupt();
    }
    if (isUntranslated) {
      TRY(translateAtSubmit(device_, *entry.recording, open->commandBuffer(), neighbours, guard));
    } else if (entry.recording) {
      if (open) {
        TRY(std::exchange(open, nullptr)->end());
      }
      add(*entry.recording->pool);
    }
    if (entry.reportCopy) [[unlikely]] {
      add(entry.reportCopy->pool());
      queue_.shaderReports().add(std::move(entry.reportCopy), serial_);
    }
  }
  return open ? open->end() : Result<>();
}

}  // namespace skua
