#include "queue/batch.h"

#include "commands/command_buffer.h"
#include "commands/translator.h"
#include "resources/buffer.h"
#include "resources/query_set.h"

namespace skua {

Batch::~Batch() { queue_.stagedBytes() -= stagedBytes_; }

Result<> Batch::take(std::span<const WGPUCommandBuffer> commandBuffers) {
  steps_.reserve(commandBuffers.size());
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
      steps_.push_back({commandBuffer, std::move(recording)});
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
  for (Step& step : steps_) {
    TRY_WITHIN(checkNotDestroyed(*step.recording, guard), "{}", *step.commandBuffer);
    step.unsettledEnd = unsettled_.size();
  }
  return {};
}

Result<> Batch::checkNotDestroyed(Recording& recording, const SnatchGuard& guard) {
  const bool isWhole = recording.wholeAt == device_.snatchLock().epoch(guard);
  for (Buffer* buffer : isWhole ? recording.unsettledBuffers : recording.tracker.buffers()) {
    const vk::BufferRange* raw = buffer->raw(guard);
    if (!raw) {
      return destroyedError(*buffer);
    }
    if (!buffer->isAlwaysReady()) {
      unsettled_.push_back({buffer, raw});
    }
  }
  for (const Tracker::Tracked& tracked : recording.tracker.resources()) {
    bool alive = true;
    if (tracked.type == WGPUSkuaObjectType_Texture) {
      // If it is still there, it is what finish() read, which commit() will find in the recording.
      alive = static_cast<const Texture&>(*tracked.resource).raw(guard) != nullptr;
    } else if (tracked.type == WGPUSkuaObjectType_QuerySet) {
      const RawQuerySet* raw = static_cast<const QuerySet&>(*tracked.resource).raw(guard);
      alive = raw != nullptr;
      unsettled_.push_back({tracked.resource, raw ? &raw->shadow : nullptr});
    }
    if (!alive) {
      return destroyedError(*tracked.resource);
    }
  }
  return {};
}

Result<> Batch::checkUnmapped(const SnatchGuard& guard, const QueueStateLock& lock) const {
  for (const Unsettled& each : unsettled_) {
    if (each.resource->type() == WGPUSkuaObjectType_Buffer) {
      // A destroy since the first look has unmapped the buffer too, which must not let it through.
      TRY_WITHIN(availableRange(static_cast<const Buffer&>(*each.resource), guard, lock), "{}",
                 *std::find_if(steps_.begin(), steps_.end(), [&](const Step& step) {
                    return &each < unsettled_.data() + step.unsettledEnd;
                  })->commandBuffer);
    }
  }
  return {};
}

Serial Batch::commit(const QueueStateLock& lock) {
  QueueState& state = queue_.state(lock);
  if (steps_.empty()) {
    steps_.emplace_back();
  }
  const Serial serial = ++state.lastSerial;
  stagedBytes_ = std::exchange(state.pendingBytes, 0);
  if (presented_) {
    state.pending.present(*presented_, presentedImage_, presentation_, lock);
    presented_->stampSubmit(serial);
  }

  size_t unsettledStart = 0;
  for (Step& step : steps_) {
    if (step.recording) {
      initialise(*step.recording,
                 {unsettled_.data() + unsettledStart, step.unsettledEnd - unsettledStart}, lock);
      unsettledStart = step.unsettledEnd;
    }
    if (!state.pending.empty()) {
      step.before = std::make_unique<Transfers>();
      std::swap(*step.before, state.pending);
    }
  }
  // A map reads the stamp under this lock.
  for (const Unsettled& each : unsettled_) {
    each.resource->stampSubmit(serial);
  }
  return serial;
}

// Adds the clears that the recording needs to the pending transfers.
void Batch::initialise(const Recording& recording, std::span<const Unsettled> unsettled,
                       const QueueStateLock& lock) {
  Transfers& pending = queue_.state(lock).pending;
  for (const auto& [resource, range] : unsettled) {
    if (resource->type() == WGPUSkuaObjectType_Buffer) {
      auto& buffer = static_cast<Buffer&>(*resource);
      pending.initialise(buffer, *range, recording.tracker.overwrites(buffer) ? buffer.size() : 0,
                         lock);
    } else {
      pending.initialise(static_cast<QuerySet&>(*resource), *range, lock);
    }
  }
  for (const Tracker::ContentEvent& event : recording.tracker.contentEvents()) {
    auto& texture = static_cast<Texture&>(*recording.tracker.resources()[event.slot].resource);
    pending.prepare(texture, recording.handles[event.slot].texture->image(), event.subresources,
                    event.contents, lock);
  }
}

void Batch::stamp(Serial serial) const {
  for (const Step& step : steps_) {
    if (step.recording) {
      for (Buffer* buffer : step.recording->tracker.buffers()) {
        buffer->stampSubmit(serial);
      }
      for (const Tracker::Tracked& tracked : step.recording->tracker.resources()) {
        tracked.resource->stampSubmit(serial);
      }
    }
  }
}

Result<> Batch::record(SmallVector<VkCommandBufferSubmitInfo, 8>& list) {
  const auto add = [&](const Recording& recording) {
    list.push_back({.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                    .commandBuffer = recording.pool.commandBuffer()});
  };
  Recording* open = nullptr;
  for (Step& step : steps_) {
    const bool isUntranslated = step.recording && !step.recording->isTranslated;
    if ((step.before || isUntranslated) && !open) {
      step.carrier = Recording::take(device_);
      open = step.carrier.get();
      TRY(open->pool.begin());
      add(*open);
    }
    if (step.before) {
      TRY(step.before->record(device_, open->pool.commandBuffer()));
      open->translatedBytes += step.before->commandBytes();
    }
    if (isUntranslated) {
      TRY(Translator(device_, *step.recording, open->pool.commandBuffer()).run());
      open->translatedBytes += step.recording->commands.size();
    } else if (step.recording) {
      if (open) {
        TRY(std::exchange(open, nullptr)->pool.end());
      }
      add(*step.recording);
    }
  }
  return open ? open->pool.end() : Result<>();
}

}  // namespace skua
