// The steps that map and unmap buffers. A mapping lasts while other steps are taken, and ends at
// the latest when a write or a submit needs its buffer.

#include <cstring>

#include "model/operands.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

const Case kRead("a buffer that is mapped for reading is compared");
const Case kWritten("a buffer that is mapped for writing is written");

void beginMapping(World& world, const Slice& slice) {
  BufferModel& buffer = *slice.buffer;
  const bool reads = buffer.has(WGPUBufferUsage_MapRead);
  world.list("mapAsync {} for {}", slice, reads ? "reading" : "writing");
  const WGPUFuture future = wgpuBufferMapAsync(
      buffer.handle, reads ? WGPUMapMode_Read : WGPUMapMode_Write, slice.range.first,
      slice.range.count, {nullptr, WGPUCallbackMode_WaitAnyOnly});
  buffer.mapping = {slice.range, future};
}

// Writes all of the mapped slice, or a few of its words.
void writeMapped(World& world, const Slice& mapped, uint8_t* data) {
  const Range words = world.random.rangeIn(mapped.range.count / 4);
  const Slice slice{mapped.buffer, {mapped.range.first + 4 * words.first, 4 * words.count}};
  world.list("write to the mapped {}", slice);
  const std::span<const uint8_t> bytes = scramble(world.random, slice);
  std::memcpy(data + size_t{4} * words.first, bytes.data(), bytes.size());
}

template <WGPUBufferUsage kUsage>
bool mapAsync(World& world) {
  Scope scope;
  const Slice slice =
      chooseSlice(world, scope, {.usage = kUsage, .access = Access::Write, .alignment = 8});
  endMapping(world, slice.buffer);
  beginMapping(world, slice);
  if (world.random.oneIn(3)) endMapping(world, slice.buffer);
  return true;
}

bool endSomeMapping(World& world) {
  const auto isMapped = [](const BufferModel& each) { return each.mapping.has_value(); };
  const BufferPtr buffer = chooseRecent(world.random, world.buffers, isMapped);
  if (buffer) endMapping(world, buffer);
  return buffer != nullptr;
}

bool cancelMapping(World& world) {
  const auto isPending = [](const BufferModel& each) {
    return each.mapping && each.mapping->future;
  };
  const BufferPtr buffer = chooseRecent(world.random, world.buffers, isPending);
  if (!buffer) return false;
  world.list("unmap {} while its map is pending", buffer->name);
  wgpuBufferUnmap(buffer->handle);
  world.wait(*buffer->mapping->future);
  buffer->mapping.reset();
  return true;
}

const Step kSteps[] = {
    {"mapAsync for reading", Place::Queue, 3, mapAsync<WGPUBufferUsage_MapRead>},
    {"mapAsync for writing", Place::Queue, 3, mapAsync<WGPUBufferUsage_MapWrite>},
    {"unmap", Place::Queue, 3, endSomeMapping},
    {"unmap of a pending map", Place::Queue, 1, cancelMapping},
};

}  // namespace

void endMapping(World& world, const BufferPtr& buffer) {
  if (!buffer->mapping) return;
  const auto [range, future] = *std::exchange(buffer->mapping, std::nullopt);
  const Slice slice{buffer, range};
  world.list("{}compare the mapped {}", future ? "wait for and " : "", slice);
  if (future) world.wait(*future);
  const bool reads = future && buffer->has(WGPUBufferUsage_MapRead);
  // A writable range may overlap no other, so it serves for the comparison too.
  void* writable =
      reads ? nullptr : wgpuBufferGetMappedRange(buffer->handle, range.first, range.count);
  compare(
      buffer->name, {slice.data(), range.count},
      reads ? wgpuBufferGetConstMappedRange(buffer->handle, range.first, range.count) : writable,
      [&](size_t offset) { return format("byte {}", slice.range.first + offset); });
  if (future) (reads ? kRead : kWritten).count();
  if (writable) writeMapped(world, slice, static_cast<uint8_t*>(writable));
  world.list("unmap {}", buffer->name);
  wgpuBufferUnmap(buffer->handle);
}

void checkByMapping(World& world, const BufferPtr& buffer) {
  endMapping(world, buffer);
  beginMapping(world, {buffer, {0, buffer->size}});
  endMapping(world, buffer);
}

std::span<const Step> mappingSteps() { return kSteps; }

}  // namespace skua::test::model
