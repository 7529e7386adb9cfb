#include "commands/draw_encoder.h"

#include "commands/binding_errors.h"
#include "commands/draw_commands.h"
#include "vulkan/enums.h"

namespace skua {

Result<> validate(const Device& device, const AttachmentLayout& layout) {
  uint32_t bytesPerSample = 0;
  for (const WGPUTextureFormat format : layout.colorFormats) {
    if (format != WGPUTextureFormat_Undefined) {
      bytesPerSample = vk::addRenderTargetCost(bytesPerSample, device.formats()[format]);
    }
  }
  REQUIRE(bytesPerSample != 0 || layout.depthStencilFormat != WGPUTextureFormat_Undefined,
          "there is no attachment");
  REQUIRE(bytesPerSample <= device.limits().maxColorAttachmentBytesPerSample,
          "the colour attachments take {} bytes a sample, over {}; their formats are {}",
          bytesPerSample, NamedLimit(device, &WGPULimits::maxColorAttachmentBytesPerSample),
          formatsText(layout.colorFormats));
  return {};
}

Result<> DrawEncoder::setPipeline(const RenderPipeline* pipeline) {
  TRY(validateUse(device(), pipeline, "pipeline"));
  if (pipeline == bindings_.pipeline()) {
    return {};
  }
  if (pipeline->attachments() != targets_.layout) [[unlikely]] {
    return mismatchedAttachments(*pipeline, pipeline->attachments(), *this, targets_.layout);
  }
  REQUIRE(!pipeline->writesDepth() || !targets_.depthReadOnly,
          "{} writes depth, but depthReadOnly is set", *pipeline);
  REQUIRE(!pipeline->writesStencil() || !targets_.stencilReadOnly,
          "{} writes stencil, but stencilReadOnly is set", *pipeline);

  tracker().keep(*pipeline);
  bindings_.setPipeline(*pipeline);
  commands().append(command::BindPipeline{
      .bindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
      .pipeline = pipeline->handle(),
      .depthRangeLayout = pipeline->readsDepthRange() ? pipeline->layout().handle() : nullptr});
  return {};
}

Result<> DrawEncoder::unsetVertexBuffer(uint32_t slot, uint64_t offset, uint64_t size) {
  REQUIRE(offset == 0 && orRest(size, 0, 0) == 0, "with no buffer, offset and size must be 0");
  vertexBuffers_[slot] = {};
  setVertexSlots_ &= ~(1U << slot);
  bindings_.markDirty();
  return {};
}

Result<> DrawEncoder::setIndexBuffer(Buffer* buffer, WGPUIndexFormat format, uint64_t offset,
                                     uint64_t size) {
  TRY(validateUse(device(), buffer, "buffer", WGPUBufferUsage_Index));
  REQUIRE(format == WGPUIndexFormat_Uint16 || format == WGPUIndexFormat_Uint32,
          "format is {}, not Uint16 or Uint32", format);
  const uint32_t indexSize = format == WGPUIndexFormat_Uint16 ? 2 : 4;
  REQUIRE(offset % indexSize == 0, "offset {} is no multiple of the index size {}", offset,
          indexSize);
  size = orRest(size, offset, buffer->size());
  TRY(validateRange(*buffer, offset, size));

  // A workaround binds the buffer at offset 0, and adds the offset to each draw's firstIndex. That
  // is possible only where 32 bits reach every index.
  const bool addsOffset =
      device().vulkan().workarounds.addIndexOffsetToDraws && buffer->size() <= UINT32_MAX;
  const uint64_t bound = addsOffset ? 0 : offset;
  if (indexBuffer_.buffer != buffer || indexBuffer_.offset != bound || indexFormat_ != format) {
    commands().append(command::BindIndexBuffer{.type = vk::toVulkan(format),
                                               .buffer = tracker().listAndUseAsInput(*buffer),
                                               .offset = bound});
  }
  indexBuffer_ = {buffer, bound, size};
  indexBase_ = static_cast<uint32_t>(offset - bound) / indexSize;
  indexFormat_ = format;
  indexCount_ = indexSize == 2 ? size / 2 : size / 4;
  return {};
}

// The specification's "valid to draw". It also records the bind groups that have changed.
Result<> DrawEncoder::validateAndRecordState() {
  TRY(bindings_.validate());
  bindings_.recordChanges(commands());
  const uint32_t missing = pipeline().vertexSlotMask() & ~setVertexSlots_;
  if (missing != 0) [[unlikely]] {
    return missingVertexBuffer(std::countr_zero(missing));
  }
  const uint32_t space = bindings_.groupSpace() + std::bit_width(setVertexSlots_);
  REQUIRE(space <= device().limits().maxBindGroupsPlusVertexBuffers,
          "bind groups and vertex buffers take {} slots, over {}", space,
          NamedLimit(device(), &WGPULimits::maxBindGroupsPlusVertexBuffers));
  return {};
}

Error DrawEncoder::missingVertexBuffer(uint32_t slot) const {
  std::vector<uint32_t> set;
  for (const uint32_t each : SetBits(setVertexSlots_)) {
    set.push_back(each);
  }
  return makeError(ErrorKind::Validation,
                   "{} needs a vertex buffer in slot {}, but the slots that have one are [{}]",
                   pipeline(), slot, listText(set.size(), [&](size_t i) { return set[i]; }));
}

Error DrawEncoder::vertexBufferTooSmall(uint32_t slot, uint64_t strideCount) const {
  const RenderPipeline::VertexSlot& layout = pipeline().vertexSlot(slot);
  const BoundBuffer& bound = vertexBuffers_[slot];
  Error error = makeError(
      ErrorKind::Validation,
      "the draw reads {} bytes of vertex buffer slot {}, which has {} bytes of {}, from offset {}",
      layout.bytesFor(strideCount), slot, bound.size, *bound.buffer, bound.offset);
  return std::move(error).withNotes([&] {
    return format("the draw reaches {} {} (counting from 0), and {} has the arrayStride {} there",
                  pipeline().instanceSlotMask() >> slot & 1 ? "instance" : "vertex",
                  strideCount - 1, pipeline(), layout.arrayStride);
  });
}

Error DrawEncoder::indexBufferTooSmall(uint32_t firstIndex, uint32_t indexCount) const {
  const uint64_t indexSize = indexFormat_ == WGPUIndexFormat_Uint16 ? 2 : 4;
  return makeError(ErrorKind::Validation,
                   "{} indices from {} are not among the {} that are bound of {}: as {} they need "
                   "{} bytes, and {} are bound",
                   indexCount, firstIndex, indexCount_, *indexBuffer_.buffer, indexFormat_,
                   (uint64_t{firstIndex} + indexCount) * indexSize, indexBuffer_.size);
}

Error DrawEncoder::mismatchedIndexFormat() const {
  return makeError(ErrorKind::Validation,
                   "the index format is {}, but the stripIndexFormat of {} is {}; for an indexed "
                   "{} they must be equal",
                   indexFormat_, pipeline(), pipeline().stripIndexFormat(), pipeline().topology());
}

Result<> DrawEncoder::drawIndirect(Buffer* buffer, uint64_t offset, bool indexed) {
  TRY(prepareDraw());
  if (indexed) {
    TRY(validateIndexBuffer());
  }
  TRY(validateIndirect(
      device(), buffer, offset,
      indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand)));

  const BufferNumber number = tracker().listAndUseAsInput(*buffer);
  const bool anyInstance = device().has(WGPUFeatureName_IndirectFirstInstance);
  uint32_t check = kNoIndex;
  if (indexed) {
    const auto limit = static_cast<uint32_t>(std::min<uint64_t>(indexCount_, UINT32_MAX));
    check = recording().addCheck(
        {anyInstance ? ArgumentCheck::DrawIndexedAnyInstance : ArgumentCheck::DrawIndexed, limit,
         number, offset, indexBase_});
  } else if (!anyInstance) {
    check = recording().addCheck({ArgumentCheck::Draw, 0, number, offset});
  }
  commands().append(command::DrawIndirect{
      .indexed = indexed, .check = check, .buffer = number, .offset = offset});
  return {};
}

Result<> DrawEncoder::multiDraw(Buffer* buffer, uint64_t offset, uint32_t maxCount,
                                Buffer* countBuffer, uint64_t countOffset, bool indexed) {
  REQUIRE_FEATURE(device(), true, SkuaMultiDrawIndirect, "multi-draws need");
  REQUIRE(maxCount <= kMaxMultiDrawCount, "maxDrawCount {} exceeds {}", maxCount,
          kMaxMultiDrawCount);
  TRY(prepareDraw());
  drawCount_ += uint64_t{maxCount} - 1;
  if (indexed) {
    TRY(validateIndexBuffer());
  }
  MultiDraw draw{.indexed = indexed,
                 .maxCount = maxCount,
                 .argumentsOffset = offset,
                 .countOffset = countOffset,
                 .indexCount = static_cast<uint32_t>(std::min<uint64_t>(indexCount_, UINT32_MAX)),
                 .indexBase = indexBase_};
  TRY(validateIndirect(device(), buffer, offset, uint64_t{maxCount} * draw.stride()));
  draw.arguments = tracker().listAndUseAsInput(*buffer);
  if (countBuffer) {
    TRY_WITHIN(validateIndirect(device(), countBuffer, countOffset, 4), "the count");
    draw.count = tracker().listAndUseAsInput(*countBuffer);
  }

  if (maxCount != 0) {
    recording().activities |= kTransfers | kDispatches | kIndirect;
    commands().append(
        command::MultiDraw{.index = static_cast<uint32_t>(recording().multiDraws.size())});
    recording().multiDraws.push_back(draw);
  }
  return {};
}

Result<> DrawEncoder::validateScope() const {
  if (const std::optional<ScopeConflict> conflict = tracker().findConflict()) [[unlikely]] {
    return conflictError(*conflict).withNotes(
        [&] { return bindingsOf(*conflict, tracker().groupsOfScope()); });
  }
  return {};
}

void DrawEncoder::resetBindings() {
  bindings_.reset();
  for (const uint32_t slot : SetBits(std::exchange(setVertexSlots_, 0))) {
    vertexBuffers_[slot] = {};
  }
  indexBuffer_ = {};
}

}  // namespace skua
