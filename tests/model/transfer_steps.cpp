// The steps that write, copy and clear buffers and textures.

#include <cstring>

#include "model/operands.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

constexpr SliceNeed kDestination{WGPUBufferUsage_CopyDst, Access::Write};

// ---- Buffers ----

bool writeSomeBytes(World& world) {
  Scope scope;
  SliceNeed need = kDestination;
  need.mostSize = UINT32_MAX;
  writeBuffer(world, chooseSlice(world, scope, need));
  return true;
}

// Enough of them stay apart that the queue has a kernel do them.
bool writeManyPieces(World& world) {
  Scope scope;
  SliceNeed need = kDestination;
  need.leastSize = 1024;
  const BufferPtr buffer = chooseSlice(world, scope, need).buffer;
  need.leastSize = 4;
  need.mostSize = world.random.among({8, 24, 64});
  for (uint32_t left = world.random.between(40, 100); left > 0; --left) {
    writeBuffer(world, {buffer, chooseRange(world.random, *buffer, need)});
  }
  return true;
}

// ---- Textures ----

// The same rectangle of each layer of a part.
struct Box {
  Part part;
  Rectangle area;

  WGPUExtent3D size() const { return {area.x.count, area.y.count, part.layers.count}; }
  uint32_t rowBytes() const { return area.x.count * part.plane().texelBytes; }
  uint8_t* row(uint32_t y, uint32_t layer) const {
    return part.texel(area.x.first, area.y.first + y, layer);
  }
  WGPUTexelCopyTextureInfo info() const {
    return {part.texture->handle,
            part.mips.first,
            {area.x.first, area.y.first, part.layers.first},
            part.plane().aspect};
  }

  template <typename Function>
  void forEachRow(Function function) const {
    for (uint32_t layer = 0; layer < part.layers.count; ++layer) {
      for (uint32_t y = 0; y < area.y.count; ++y) function(y, layer);
    }
  }
};

std::string toText(const Box& box) {
  return format("{} x {} y {}", box.part, box.area.x, box.area.y);
}

Box wholeOf(const Part& part) { return {part, {{0, part.size().width}, {0, part.size().height}}}; }

// Depth and stencil can be copied only in whole layers.
Box chooseBox(Random& random, const Part& part) {
  if (!part.texture->format->isColor() || random.oneIn(3)) return wholeOf(part);
  return {part, {random.rangeIn(part.size().width), random.rangeIn(part.size().height)}};
}

// `usage` is CopySrc or CopyDst.
Box chooseLinearCopy(World& world, Scope& scope, WGPUTextureUsage usage) {
  const Access access = usage == WGPUTextureUsage_CopyDst ? Access::Write : Access::Read;
  const auto suits = [=](const Candidate& each) { return each.plane.linearCopies & usage; };
  return chooseBox(world.random, choosePart(world, scope, {usage, access, suits}));
}

// Where the rows of a box lie in a buffer or in the program's memory.
struct Rows {
  Rows(Random& random, const Box& box, uint32_t rowAlignment)
      : bytesPerRow(alignUp(box.rowBytes(), rowAlignment) + (random.oneIn(4) ? rowAlignment : 0)),
        rowsPerImage(box.area.y.count + random.oneIn(4)),
        size(offsetOf(box.area.y.count - 1, box.part.layers.count - 1) + box.rowBytes()) {}

  uint32_t offsetOf(uint32_t y, uint32_t layer) const {
    return (layer * rowsPerImage + y) * bytesPerRow;
  }

  uint32_t bytesPerRow;
  uint32_t rowsPerImage;
  uint32_t size;
};

std::string toText(const Rows& rows) {
  return format("{} bytes a row, {} rows an image", rows.bytesPerRow, rows.rowsPerImage);
}

void copyToBox(const Box& box, const uint8_t* data, const Rows& rows) {
  box.forEachRow([&](uint32_t y, uint32_t layer) {
    std::memcpy(box.row(y, layer), data + rows.offsetOf(y, layer), box.rowBytes());
  });
}

void writeBox(World& world, const Box& box) {
  const Rows rows(world.random, box, 1);
  const uint32_t offset = world.random.below(8);
  const Bytes data = randomBytes(world.random, offset + rows.size);
  world.list("writeTexture {}, {}", box, rows);
  const WGPUTexelCopyTextureInfo info = box.info();
  const WGPUTexelCopyBufferLayout layout{offset, rows.bytesPerRow, rows.rowsPerImage};
  const WGPUExtent3D size = box.size();
  wgpuQueueWriteTexture(world.queue, &info, data.data(), data.size(), &layout, &size);
  copyToBox(box, data.data() + offset, rows);
}

bool writeSomeTexels(World& world) {
  Scope scope;
  writeBox(world, chooseLinearCopy(world, scope, WGPUTextureUsage_CopyDst));
  return true;
}

Slice chooseSliceFor(World& world, Scope& scope, SliceNeed need, const Box& box, const Rows& rows) {
  need.leastSize = need.mostSize = rows.size;
  need.alignment = box.part.texture->format->isColor() ? box.part.plane().texelBytes : 4;
  return chooseSlice(world, scope, need);
}

WGPUTexelCopyBufferInfo infoOf(const Slice& slice, const Rows& rows) {
  return {{slice.range.first, rows.bytesPerRow, rows.rowsPerImage}, slice.buffer->handle};
}

bool copyBufferToTexture(World& world) {
  Scope scope;
  const Box to = chooseLinearCopy(world, scope, WGPUTextureUsage_CopyDst);
  const Rows rows(world.random, to, kAlignment);
  const Slice from =
      chooseSliceFor(world, scope, {WGPUBufferUsage_CopySrc, Access::Read}, to, rows);
  EncoderModel& encoder = *world.encoder;
  world.list("{}: copyBufferToTexture {} to {}, {}", encoder.name, from, to, rows);
  const WGPUTexelCopyBufferInfo source = infoOf(from, rows);
  const WGPUTexelCopyTextureInfo destination = to.info();
  const WGPUExtent3D size = to.size();
  wgpuCommandEncoderCopyBufferToTexture(encoder.handle, &source, &destination, &size);
  encoder.add(scope, [=] { copyToBox(to, from.data(), rows); });
  return true;
}

bool copyTextureToBuffer(World& world) {
  Scope scope;
  const Box from = chooseLinearCopy(world, scope, WGPUTextureUsage_CopySrc);
  const Rows rows(world.random, from, kAlignment);
  const Slice to = chooseSliceFor(
      world, scope, {WGPUBufferUsage_CopyDst, Access::Write, Holding::NoCounts}, from, rows);
  EncoderModel& encoder = *world.encoder;
  world.list("{}: copyTextureToBuffer {} to {}, {}", encoder.name, from, to, rows);
  const WGPUTexelCopyTextureInfo source = from.info();
  const WGPUTexelCopyBufferInfo destination = infoOf(to, rows);
  const WGPUExtent3D size = from.size();
  wgpuCommandEncoderCopyTextureToBuffer(encoder.handle, &source, &destination, &size);
  encoder.add(scope, [=] {
    from.forEachRow([&](uint32_t y, uint32_t layer) {
      std::memcpy(to.data() + rows.offsetOf(y, layer), from.row(y, layer), from.rowBytes());
    });
  });
  return true;
}

// A box of the same format and size as `from`. Both must be in the first plane.
Box chooseDestinationFor(World& world, Scope& scope, const Box& from) {
  const Format* format = from.part.texture->format;
  const WGPUExtent3D size = from.size();
  const auto suits = [&](const Candidate& each) {
    const auto fits = [&](uint32_t side, uint32_t room) {
      return format->isColor() ? side <= room : side == room;
    };
    return &each.plane == &from.part.plane() && fits(size.width, each.size.width) &&
           fits(size.height, each.size.height);
  };
  const Part part = choosePart(
      world, scope, {WGPUTextureUsage_CopyDst, Access::Write, suits, size.depthOrArrayLayers});
  return {part,
          {{world.random.between(0, part.size().width - size.width), size.width},
           {world.random.between(0, part.size().height - size.height), size.height}}};
}

// It copies every plane.
bool copyTextureToTexture(World& world) {
  Scope scope;
  const auto isFirstPlane = [](const Candidate& each) {
    return &each.plane == each.texture.format->planes.data();
  };
  const Box from =
      chooseBox(world.random,
                choosePart(world, scope, {WGPUTextureUsage_CopySrc, Access::Read, isFirstPlane}));
  const Box to = chooseDestinationFor(world, scope, from);
  EncoderModel& encoder = *world.encoder;
  world.list("{}: copyTextureToTexture {} to {}", encoder.name, from, to);
  WGPUTexelCopyTextureInfo source = from.info();
  WGPUTexelCopyTextureInfo destination = to.info();
  source.aspect = destination.aspect = WGPUTextureAspect_All;
  const WGPUExtent3D size = from.size();
  wgpuCommandEncoderCopyTextureToTexture(encoder.handle, &source, &destination, &size);
  for (uint32_t plane = 0; plane < from.part.texture->format->planes.size(); ++plane) {
    Box fromPlane = from;
    Box toPlane = to;
    fromPlane.part.planeIndex = toPlane.part.planeIndex = plane;
    encoder.add(scope, [=] {
      toPlane.forEachRow([&](uint32_t y, uint32_t layer) {
        std::memcpy(toPlane.row(y, layer), fromPlane.row(y, layer), toPlane.rowBytes());
      });
    });
  }
  return true;
}

const Step kSteps[] = {
    {"writeBuffer", Place::Queue, 24, writeSomeBytes},
    {"many small writeBuffers", Place::Queue, 3, writeManyPieces},
    {"writeTexture", Place::Queue, 12, writeSomeTexels},
    {"copyBufferToBuffer", Place::Encoder, 16, copyBufferToBuffer},
    {"clearBuffer", Place::Encoder, 4, clearBuffer},
    {"copyBufferToTexture", Place::Encoder, 6, copyBufferToTexture},
    {"copyTextureToBuffer", Place::Encoder, 8, copyTextureToBuffer},
    {"copyTextureToTexture", Place::Encoder, 8, copyTextureToTexture},
};

}  // namespace

void encodeCopy(World& world, const Scope& scope, const Slice& from, const Slice& to) {
  const uint32_t size = to.range.count;
  EncoderModel& encoder = *world.encoder;
  world.list("{}: copyBufferToBuffer {} to {}", encoder.name, from, to);
  wgpuCommandEncoderCopyBufferToBuffer(encoder.handle, from.buffer->handle, from.range.first,
                                       to.buffer->handle, to.range.first, size);
  encoder.add(scope, [=] { std::memcpy(to.data(), from.data(), size); });
}

bool copyBufferToBuffer(World& world) {
  Scope scope;
  const Slice to = chooseSlice(world, scope, kDestination);
  const uint32_t size = to.range.count;
  const Holding holding = to.buffer->holdsCounts ? Holding::Counts : Holding::Anything;
  const Slice from =
      chooseSlice(world, scope, {WGPUBufferUsage_CopySrc, Access::Read, holding, size, size});
  encodeCopy(world, scope, from, to);
  return true;
}

bool clearBuffer(World& world) {
  Scope scope;
  const Slice slice = chooseSlice(world, scope, kDestination);
  EncoderModel& encoder = *world.encoder;
  world.list("{}: clearBuffer {}", encoder.name, slice);
  wgpuCommandEncoderClearBuffer(encoder.handle, slice.buffer->handle, slice.range.first,
                                slice.range.count);
  encoder.add(scope, [=] { std::memset(slice.data(), 0, slice.range.count); });
  return true;
}

void writeBuffer(World& world, const Slice& slice) {
  endMapping(world, slice.buffer);
  world.list("writeBuffer {}", slice);
  const std::span<const uint8_t> data = scramble(world.random, slice);
  wgpuQueueWriteBuffer(world.queue, slice.buffer->handle, slice.range.first, data.data(),
                       data.size());
}

void writeTexture(World& world, const Part& part) { writeBox(world, wholeOf(part)); }

std::span<const Step> transferSteps() { return kSteps; }

}  // namespace skua::test::model
