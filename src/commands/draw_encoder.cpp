#include "commands/draw_encoder.h"

#include "commands/binding_errors.h"
#include "commands/draw_commands.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

uint16_t argumentSize(bool indexed) {
  return indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
}

uint32_t mostDrawsPerCommand(const vk::PhysicalDevice& device) {
  return device.capabilities.multiDrawIndirect ? device.properties.limits.maxDrawIndirectCount : 1;
}

// Adds a draw to some that need no check, if its arguments, at `offset` in the same buffer, keep
// the distance that theirs have.
bool extendsEvenly(command::DrawIndirect& draws, uint64_t offset) {
  const uint64_t distance = offset - draws.offset;
  if (draws.count == 1 && distance >= draws.stride && distance <= UINT16_MAX) {
    draws.stride = static_cast<uint16_t>(distance);
  }
  const bool isEven = distance == uint64_t{draws.count} * draws.stride;
  draws.count += isEven;
  return isEven;
}

}  // namespace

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
  pipelineHandle_ = pipeline->handle();
  if (pipeline->attachments() != targets_.layout) [[unlikely]] {
    TRY_ASSIGN(pipelineHandle_, handleForViews(*pipeline));
  }
  REQUIRE(!pipeline->writesDepth() || !targets_.depthReadOnly,
          "{} writes depth, but depthReadOnly is set", *pipeline);
  REQUIRE(!pipeline->writesStencil() || !targets_.stencilReadOnly,
          "{} writes stencil, but stencilReadOnly is set", *pipeline);

  tracker().keep(*pipeline);
  bindings_.setPipeline(*pipeline);
  bindPipeline();
  return {};
}

Result<VkPipeline> DrawEncoder::handleForViews(const RenderPipeline& pipeline) const {
  AttachmentLayout withoutViews = targets_.layout;
  withoutViews.viewMask = 0;
  if (pipeline.attachments() != withoutViews) {
    return mismatchedAttachments(pipeline, pipeline.attachments(), *this, targets_.layout);
  }
  return pipeline.handleFor(targets_.layout.viewMask);
}

SKUA_INLINE void DrawEncoder::bindPipeline() {
  const RenderPipeline& bound = pipeline();
  commands().append(command::BindPipeline{
      .traceId = bound.traceId(),
      .probeContext = probeContextOf(bound),
      .pipeline = pipelineHandle_,
      .variantState = &bound.variantState(),
      .depthRangeLayout = bound.readsDepthRange() ? bound.layout().handle() : nullptr});
}

void DrawEncoder::rebindPipeline() {
  if (bindings_.pipeline()) {
    bindPipeline();
  }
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
          "format is {}, not {} or {}", format, WGPUIndexFormat_Uint16, WGPUIndexFormat_Uint32);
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
  TRY(validateIndirect(device(), buffer, offset, argumentSize(indexed)));
  recordIndirectDraws(tracker().listAndUseAsInput(*buffer), offset, 1, indexed);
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
  TRY(validateIndirect(device(), buffer, offset, uint64_t{maxCount} * argumentSize(indexed)));
  const BufferNumber number = tracker().listAndUseAsInput(*buffer);
  if (!countBuffer) {
    if (maxCount != 0) {
      recordIndirectDraws(number, offset, maxCount, indexed);
    }
    return {};
  }

  TRY_WITHIN(validateIndirect(device(), countBuffer, countOffset, 4), "the count");
  const BufferNumber count = tracker().listAndUseAsInput(*countBuffer);
  if (maxCount == 0) {
    return {};
  }
  command::MultiDraw draw{
      .countCheck = recording().addCheck({ArgumentCheck::DrawCount, maxCount, count, countOffset}),
      .draws = indirectDraws(number, offset, maxCount, indexed)};
  commands().append(draw);
  if (device().vulkan().workarounds.resetDrawCount) {
    const uint32_t most = mostDrawsPerCommand(device().vulkan().physical);
    draw.countCheck =
        recording().addCheck({ArgumentCheck::DrawCount, most, count, countOffset, most});
    draw.draws.count = 0;
    commands().append(draw);
  }
  return {};
}

// Nothing can be wrong with a draw that has no indices, if it may have any firstInstance.
bool DrawEncoder::needsCheck(bool indexed) const {
  return indexed || !device().has(WGPUFeatureName_IndirectFirstInstance);
}

ArgumentCheck DrawEncoder::checkOf(BufferNumber buffer, uint64_t offset, uint32_t count,
                                   bool indexed) const {
  if (!indexed) {
    return {ArgumentCheck::Draw, 0, buffer, offset, 0, count};
  }
  const auto limit = static_cast<uint32_t>(std::min<uint64_t>(indexCount_, UINT32_MAX));
  return {ArgumentCheck::DrawIndexed, limit, buffer, offset, indexBase_, count};
}

// Makes the command for some draws, and adds their check if they need one.
command::DrawIndirect DrawEncoder::indirectDraws(BufferNumber buffer, uint64_t offset,
                                                 uint32_t count, bool indexed) {
  recording().activities |= needsCheck(indexed) ? 0 : kUncheckedDraws;
  return {.indexed = indexed,
          .stride = argumentSize(indexed),
          .count = count,
          .check = needsCheck(indexed)
                       ? recording().addCheck(checkOf(buffer, offset, count, indexed))
                       : kNoIndex,
          .buffer = buffer,
          .offset = offset};
}

// Draws join those of the last command if Vulkan can do them all as one multi-draw, unless a
// trace is to time each, or the shader would see that in its draw_index.
void DrawEncoder::recordIndirectDraws(BufferNumber buffer, uint64_t offset, uint32_t count,
                                      bool indexed) {
  command::DrawIndirect* last =
      commands().size() == endOfIndirectDraws_ ? &commands().at(indirectDraws_) : nullptr;
  if (last && last->indexed == indexed &&
      count <= mostDrawsPerCommand(device().vulkan().physical) - last->count) {
    if (last->check != kNoIndex) {
      addToLastCheck(checkOf(buffer, offset, count, indexed));
      last->count += count;
      return;
    }
    if (count == 1 && last->buffer == buffer && extendsEvenly(*last, offset)) {
      return;
    }
  }
  indirectDraws_ = commands().append(indirectDraws(buffer, offset, count, indexed));
  const bool staysApart = pipeline().readsDrawIndex() || trace::wants(trace::kEachDraw);
  endOfIndirectDraws_ = staysApart ? SIZE_MAX : commands().size();
}

// The checked values of `next` follow those of the last check, whether or not the two become one.
void DrawEncoder::addToLastCheck(const ArgumentCheck& next) {
  ArgumentCheck& last = recording().checks.back();
  SKUA_CHECK(last.kind == next.kind);
  const uint64_t distance = next.offset - last.offset;
  const uint64_t gap = last.count == 1 ? distance - last.valueSize() : last.gap;
  if (last.source == next.source && last.limit == next.limit && last.operand == next.operand &&
      gap <= ArgumentCheck::kLongestGap && distance == last.count * (last.valueSize() + gap) &&
      (next.count == 1 || gap == 0)) {
    last.gap = static_cast<uint32_t>(gap);
    last.count += next.count;
  } else {
    recording().addCheck(next);
  }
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
