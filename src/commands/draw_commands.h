// The DrawEncoder's commands that come with nearly every draw (WebGPU, "Drawing"). They are in a
// header so that they are compiled into the exported functions, which saves a third of their cost.

#pragma once

#include "commands/draw_encoder.h"
#include "device/requirements.h"

namespace skua {

SKUA_INLINE Result<> DrawEncoder::setBindGroup(uint32_t index, const BindGroup* group,
                                               size_t offsetCount, const uint32_t* offsets) {
  TRY_ASSIGN(const bool isOther,
             bindings_.setGroup(device(), commands(), index, group, offsetCount, offsets));
  if (isOther && group) {
    tracker().listAndUse(*group);
  }
  return {};
}

SKUA_INLINE Result<> DrawEncoder::setVertexBuffer(uint32_t slot, Buffer* buffer, uint64_t offset,
                                                  uint64_t size) {
  REQUIRE(slot < device().limits().maxVertexBuffers, "slot {} is not below {}", slot,
          NamedLimit(device(), &WGPULimits::maxVertexBuffers));
  REQUIRE(offset % 4 == 0, "offset {} is no multiple of 4", offset);
  if (!buffer) [[unlikely]] {
    return unsetVertexBuffer(slot, offset, size);
  }
  TRY(validateUse(device(), buffer, "buffer", WGPUBufferUsage_Vertex));
  size = orRest(size, offset, buffer->size());
  TRY(validateRange(*buffer, offset, size));

  const BoundBuffer old = std::exchange(vertexBuffers_[slot], {buffer, offset, size});
  // Filling an empty slot changes what "valid to draw" looks at. Replacing a buffer does not, since
  // every draw checks the sizes of its vertex buffers.
  if (!old.buffer) [[unlikely]] {
    setVertexSlots_ |= 1U << slot;
    bindings_.markDirty();
  }
  if (old.buffer != buffer || old.offset != offset) {
    // Vulkan is given the rest of the buffer, so a new size needs no bind.
    commands().append(command::BindVertexBuffer{.slot = static_cast<uint8_t>(slot),
                                                .buffer = tracker().listAndUseAsInput(*buffer),
                                                .offset = offset,
                                                .size = buffer->paddedSize() - offset});
  }
  return {};
}

SKUA_INLINE Result<> DrawEncoder::prepareDraw() {
  ++drawCount_;
  return bindings_.isDirty() ? validateAndRecordState() : Result<>();
}

// What the specification's "valid to draw indexed" adds to "valid to draw".
SKUA_INLINE Result<> DrawEncoder::validateIndexBuffer() const {
  REQUIRE(indexBuffer_.buffer, "no index buffer is set");
  if (pipeline().isStrip() && pipeline().stripIndexFormat() != indexFormat_) [[unlikely]] {
    return mismatchedIndexFormat();
  }
  return {};
}

// `slots` has a bit for each vertex buffer slot from which the draw reads `strideCount` elements.
SKUA_INLINE Result<> DrawEncoder::validateVertexRange(uint32_t slots, uint64_t strideCount) const {
  for (const uint32_t slot : SetBits(strideCount == 0 ? 0 : slots)) {
    if (pipeline().vertexSlot(slot).bytesFor(strideCount) > vertexBuffers_[slot].size)
        [[unlikely]] {
      return vertexBufferTooSmall(slot, strideCount);
    }
  }
  return {};
}

SKUA_INLINE Result<> DrawEncoder::draw(uint32_t vertexCount, uint32_t instanceCount,
                                       uint32_t firstVertex, uint32_t firstInstance) {
  TRY(prepareDraw());
  const uint32_t perInstance = pipeline().instanceSlotMask();
  TRY(validateVertexRange(pipeline().vertexSlotMask() & ~perInstance,
                          uint64_t{firstVertex} + vertexCount));
  TRY(validateVertexRange(perInstance, uint64_t{firstInstance} + instanceCount));
  commands().append(
      command::Draw{.arguments = {vertexCount, instanceCount, firstVertex, firstInstance}});
  return {};
}

SKUA_INLINE Result<> DrawEncoder::drawIndexed(uint32_t indexCount, uint32_t instanceCount,
                                              uint32_t firstIndex, int32_t baseVertex,
                                              uint32_t firstInstance) {
  TRY(prepareDraw());
  TRY(validateIndexBuffer());
  if (!fitsIn(firstIndex, indexCount, indexCount_)) [[unlikely]] {
    return indexBufferTooSmall(firstIndex, indexCount);
  }
  TRY(validateVertexRange(pipeline().instanceSlotMask(), uint64_t{firstInstance} + instanceCount));
  commands().append(
      command::DrawIndexed{.arguments = {indexCount, instanceCount, firstIndex + indexBase_,
                                         baseVertex, firstInstance}});
  return {};
}

}  // namespace skua
