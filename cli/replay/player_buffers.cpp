// The part of the player that maps buffers, writes what the program wrote to them, and compares
// what it read. It asks the library once for the whole of a mapping, whatever ranges the program
// took.

#include <algorithm>
#include <cmath>

#include "base/api.h"
#include "base/format.h"
#include "base/math.h"
#include "replay/player.h"

namespace skua::replay {
namespace {

// Two digits of it, rounded up so that they would do.
std::string roundedUp(double value) {
  if (value >= 10) return format("{:.0f}", std::ceil(value));
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return format("{:.2g}", std::ceil(value / unit) * unit);
}

std::string differenceText(const Comparison& comparison) {
  const double needed = comparison.neededTolerance;
  const std::string advice = !std::isfinite(needed) ? "no tolerance would do"
                             : needed == 0          ? "any tolerance would do"
                                           : "the tolerance would have to be " + roundedUp(needed);
  const std::string others = comparison.different == 1
                                 ? "Nothing else differs"
                                 : format("{} numbers differ", comparison.different);
  return format("at offset {}: {}. {}, and {}", comparison.firstOffset, comparison.firstText,
                others, advice);
}

}  // namespace

void Player::mapBuffer(const Arguments& arguments, const ObjectPointer& buffer) {
  const PreparedCall call = arguments.call();
  BufferState& state = *buffer->buffer;
  const auto offset = arguments.get<size_t>(2);
  const size_t size = orRest(arguments.get<size_t>(3), offset, state.size);
  Pending& pending = pending_[call.number] = start(call.shape, call.words, buffer);
  pending.unmapCount = state.unmapCount;
  if (fitsIn(offset, size, state.size))
    pending.mapping = {arguments.get<WGPUMapMode>(1), offset, size};
  if (state.pendingMap == 0) state.pendingMap = call.number;
}

// Null unless all of the range is mapped in that mode.
char* Player::mappedBytes(const ObjectPointer& buffer, WGPUMapMode mode, uint64_t offset,
                          uint64_t size) {
  if (!buffer || buffer->isMissing()) return nullptr;
  flushCommands();
  // A thread that polls the buffer's state can see it mapped before the callback is recorded.
  if (const auto found = pending_.find(buffer->buffer->pendingMap); found != pending_.end()) {
    settle(found->second);
  }
  BufferState::Mapping& mapping = buffer->buffer->mapping;
  if (mapping.mode != mode || offset < mapping.offset ||
      !fitsIn(offset - mapping.offset, size, mapping.size)) {
    return nullptr;
  }
  // The end of a device takes mappings away, though not those that are made after it.
  if (!mapping.data || !buffer->device->isWorking()) {
    const auto handle = buffer->as<WGPUBuffer>();
    const bool isForReading = mode == WGPUMapMode_Read;
    if (mapping.data && (library_.isWgpuNative() ||
                         library_.BufferGetMapState(handle) != WGPUBufferMapState_Mapped)) {
      return nullptr;
    }
    const auto ask = [&] {
      const void* data =
          isForReading ? library_.BufferGetConstMappedRange(handle, mapping.offset, mapping.size)
                       : library_.BufferGetMappedRange(handle, mapping.offset, mapping.size);
      mapping.data = static_cast<char*>(const_cast<void*>(data));
    };
    if (!mapping.data) {
      stopwatch_.time(isForReading ? id::kBufferGetConstMappedRange : id::kBufferGetMappedRange,
                      ask);
    }
  }
  return mapping.data ? mapping.data + (offset - mapping.offset) : nullptr;
}

// If the buffer is not mapped, the call that failed to make or map it has been reported.
void Player::playWritten(const Record& record) {
  const ObjectPointer buffer = objects_.find(record[0].number, object::kBuffer);
  const uint64_t offset = record[1].number;
  const std::string_view data = record[2].bytes;
  if (char* mapped = mappedBytes(buffer, WGPUMapMode_Write, offset, data.size())) {
    data.copy(mapped, data.size());
    buffer->buffer->origins.set(offset, data.size(), {});
  }
}

void Player::playReadBack(const Record& record) {
  const ObjectPointer buffer = objects_.find(record[0].number, object::kBuffer);
  const uint64_t offset = record[1].number;
  const std::string_view captured = record[2].bytes;
  if (captured.empty()) return;
  const char* replayed = mappedBytes(buffer, WGPUMapMode_Read, offset, captured.size());
  if (std::exchange(hasSubmitted_, false)) stopwatch_.readBackEnds.push_back(stopwatch_.total);
  ++report_.readBacks;
  const auto differ = [&](const std::string& how) {
    report_.differ(format("call {} reads back {}, which {}", record.call,
                          buffer ? buffer->name() : "a buffer", how));
  };
  if (!replayed) return differ("the replay could not map");

  const BufferState& state = *buffer->buffer;
  const ImageLayout& image = state.image;
  if (settings_.save && image.offset >= offset &&
      fitsIn(image.offset - offset, image.size(), captured.size())) {
    if (const auto picture = toPicture(image, replayed + (image.offset - offset), true)) {
      settings_.save("readback", *picture);
    }
  }
  const auto& ignored = settings_.ignoredLabels;
  if (std::find(ignored.begin(), ignored.end(), buffer->label) != ignored.end() ||
      std::find(ignored.begin(), ignored.end(), format("Buffer#{}", buffer->number)) !=
          ignored.end()) {
    ++report_.ignoredReadBacks;
    return;
  }
  const Comparison comparison =
      compare(captured, replayed, offset, state.origins, settings_.tolerance);
  report_.timestampBytes += comparison.timestampBytes;
  if (comparison.different != 0) {
    differ("differs " + differenceText(comparison));
  } else if (comparison.tolerated != 0) {
    ++report_.toleratedReadBacks;
  }
}

}  // namespace skua::replay
