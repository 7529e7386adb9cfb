#include "queue/batch.h"

#include "commands/command_buffer.h"
#include "resources/buffer.h"
#include "resources/query_set.h"

namespace skua {

Batch::~Batch() { state_.stagedBytes -= stagedBytes_; }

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
  for (Buffer* buffer : recording.tracker.buffers()) {
    const vk::BufferRange* raw = buffer->raw(guard);
    if (!raw) {
      return destroyedError(*buffer);
    }
    if (!buffer->isSettled()) {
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

Result<> Batch::checkUnmapped(const SnatchGuard& guard) const {
  for (const Unsettled& each : unsettled_) {
    if (each.resource->type() == WGPUSkuaObjectType_Buffer) {
      // A destroy since the first look has unmapped the buffer too, which must not let it through.
      TRY(availableRange(static_cast<const Buffer&>(*each.resource), guard));
    }
  }
  return {};
}

Serial Batch::commit() {
  if (steps_.empty()) {
    steps_.emplace_back();
  }
  const Serial serial = ++state_.lastSerial;
  stagedBytes_ = std::exchange(state_.pendingBytes, 0);
  steps_[0].before = std::exchange(state_.pending, {});
  if (presented_) {
    steps_[0].before.present(*presented_, presentedImage_);
    presented_->stampSubmit(serial);
  }

  size_t unsettledStart = 0;
  for (Step& step : steps_) {
    if (step.recording) {
      initialise(step, {unsettled_.data() + unsettledStart, step.unsettledEnd - unsettledStart});
      unsettledStart = step.unsettledEnd;
    }
  }
  // A map reads the stamp under this lock.
  for (const Unsettled& each : unsettled_) {
    each.resource->stampSubmit(serial);
  }
  return serial;
}

void Batch::initialise(Step& step, std::span<const Unsettled> unsettled) {
  const Recording& recording = *step.recording;
  for (const auto& [resource, range] : unsettled) {
    if (resource->type() == WGPUSkuaObjectType_Buffer) {
      auto& buffer = static_cast<Buffer&>(*resource);
      step.before.initialise(buffer, *range,
                             recording.tracker.overwrites(buffer) ? buffer.size() : 0);
    } else {
      step.before.initialise(static_cast<QuerySet&>(*resource), *range);
    }
  }
  for (const Tracker::ContentEvent& event : recording.tracker.contentEvents()) {
    auto& texture = static_cast<Texture&>(*recording.tracker.resources()[event.slot].resource);
    step.before.prepare(texture, recording.handles[event.slot].texture->image(), event.subresources,
                        event.contents);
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
  for (Step& step : steps_) {
    if (!step.before.empty()) {
      step.beforeRecording = Recording::take(device_);
      TRY(step.before.record(device_, *step.beforeRecording));
      add(*step.beforeRecording);
    }
    if (step.recording) {
      add(*step.recording);
    }
  }
  return {};
}

}  // namespace skua
