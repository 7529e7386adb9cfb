#include "commands/command_encoder.h"

#include "commands/copy_rules.h"
#include "commands/translator.h"
#include "resources/buffer.h"
#include "resources/query_set.h"

namespace skua {

Result<Ref<CommandEncoder>> CommandEncoder::create(Device& device,
                                                   const WGPUCommandEncoderDescriptor& desc) {
  TRY(validateChain(desc));
  auto encoder = makeRef<CommandEncoder>(device, desc);
  encoder->owned_ = Recording::take(device);
  encoder->open(*encoder->owned_);
  return encoder;
}

// Vulkan has no empty copies, so an empty copy records nothing. Its submit must still fail if one
// of its resources is destroyed or mapped, so each method lists the resources before it looks at
// the size.

// WebGPU, "Buffer Copy Commands", has the rules of this method and the next.
Result<> CommandEncoder::copyBufferToBuffer(Buffer* source, uint64_t sourceOffset,
                                            Buffer* destination, uint64_t destinationOffset,
                                            uint64_t size) {
  TRY(validateUse(device(), source, "source", WGPUBufferUsage_CopySrc));
  TRY(validateUse(device(), destination, "destination", WGPUBufferUsage_CopyDst));
  size = orRest(size, sourceOffset, source->size());
  REQUIRE((size | sourceOffset | destinationOffset) % 4 == 0,
          "size {}, sourceOffset {} and destinationOffset {} must be multiples of 4", size,
          sourceOffset, destinationOffset);
  TRY_WITHIN(validateRange(*source, sourceOffset, size), "source");
  TRY_WITHIN(validateRange(*destination, destinationOffset, size), "destination");
  REQUIRE(source != destination, "{} is both source and destination", *source);

  const BufferNumber from = tracker().list(*source);
  const BufferNumber to = tracker().list(*destination);
  if (size != 0) {
    beginTransfer();
    tracker().copyFrom(*source, sourceOffset, size);
    tracker().copyTo(*destination, destinationOffset, size);
    commands().append(
        command::CopyBuffer{.entry = recording().schedule.addBufferCopy(recording(), size),
                            .source = from,
                            .destination = to,
                            .region = {sourceOffset, destinationOffset, size}});
  }
  return {};
}

Result<> CommandEncoder::writeBuffer(Buffer* buffer, uint64_t offset, const void* data,
                                     size_t size) {
  TRY(validateUse(device(), buffer, "buffer", WGPUBufferUsage_CopyDst));
  REQUIRE((size | offset) % 4 == 0, "size {} and offset {} must be multiples of 4", size, offset);
  TRY(validateRange(*buffer, offset, size));
  REQUIRE_ARRAY(data, size);
  REQUIRE(!device().isLost(), "the device is lost");

  const WGPUBufferDescriptor desc = {.label = toApi("the data of a command"),
                                     .usage = WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc,
                                     .size = size,
                                     .mappedAtCreation = true};
  TRY_ASSIGN(const Ref<Buffer> source, Buffer::create(device(), desc));
  TRY(writeMappedRange(*source, 0, data, size));
  TRY(unmap(*source));
  return copyBufferToBuffer(source.get(), 0, buffer, offset, size);
}

Result<> CommandEncoder::clearBuffer(Buffer* buffer, uint64_t offset, uint64_t size) {
  TRY(validateUse(device(), buffer, "buffer", WGPUBufferUsage_CopyDst));
  size = orRest(size, offset, buffer->size());
  REQUIRE((size | offset) % 4 == 0, "size {} and offset {} must be multiples of 4", size, offset);
  TRY(validateRange(*buffer, offset, size));

  const BufferNumber number = tracker().list(*buffer);
  if (size != 0) {
    beginTransfer();
    tracker().copyTo(*buffer, offset, size);
    commands().append(
        command::FillBuffer{.entry = endCopy(), .buffer = number, .offset = offset, .size = size});
  }
  return {};
}

// Discarded subresources read as zero, so discarding them clears them, with no command.
Result<> CommandEncoder::clearTexture(Texture* texture, const WGPUSkuaSubresourceRange& range) {
  TRY(validateUse(device(), texture, "texture"));
  REQUIRE_KNOWN(range.aspect);
  const VkImageAspectFlags aspects = texture->format().select(range.aspect);
  REQUIRE(aspects != 0, "{} has no aspect {}", *texture, range.aspect);
  const auto resolve = [&](uint32_t base, uint32_t count, uint32_t total,
                           const char* what) -> Result<uint32_t> {
    count = count == UINT32_MAX && base <= total ? total - base : count;
    REQUIRE(fitsIn(base, count, total), "{} {} from {} are not among the {} of {}", count, what,
            base, total, *texture);
    return count;
  };
  const Subresources whole = texture->whole();
  TRY_ASSIGN(const uint32_t levels,
             resolve(range.baseMipLevel, range.mipLevelCount, whole.levelCount, "mip levels"));
  TRY_ASSIGN(const uint32_t layers,
             resolve(range.baseArrayLayer, range.arrayLayerCount, whole.layerCount, "layers"));

  const TextureNumber number = tracker().list(*texture);
  if (levels != 0 && layers != 0) {
    tracker().discard(
        {number, {aspects, range.baseMipLevel, levels, range.baseArrayLayer, layers}});
  }
  return {};
}

// WebGPU, "Texel Copy Commands", has the rules of this method and the next.
Result<> CommandEncoder::copyBufferTexture(const WGPUTexelCopyBufferInfo* linear,
                                           const WGPUTexelCopyTextureInfo* image,
                                           const WGPUExtent3D* size, Usage textureUsage) {
  REQUIRE(linear && image && size, "source, destination or copySize is null");
  const bool toTexture = textureUsage == kCopyDestination;
  const WGPUTextureUsage usage = toTexture ? WGPUTextureUsage_CopyDst : WGPUTextureUsage_CopySrc;
  Buffer* buffer = fromApi(linear->buffer);
  TRY(validateUse(device(), buffer, "buffer",
                  toTexture ? WGPUBufferUsage_CopySrc : WGPUBufferUsage_CopyDst));
  TRY_ASSIGN(TextureRegion region, validateRegion(device(), *image, *size, usage));
  TRY_ASSIGN(const LinearLayout bytes,
             validateLinearCopy(region, usage, linear->layout, buffer->size(), *size, true));

  const BufferNumber bufferNumber = tracker().list(*buffer);
  const TextureNumber textureNumber = tracker().list(*region.texture);
  if (!isEmpty(*size)) {
    beginTransfer();
    toTexture ? tracker().copyFrom(*buffer, bytes.offset, bytes.size)
              : tracker().copyTo(*buffer, bytes.offset, bytes.size, false);
    use(textureNumber, region, textureUsage);
    commands().append(command::CopyBufferTexture{.entry = endCopy(),
                                                 .textureUsage = textureUsage,
                                                 .buffer = bufferNumber,
                                                 .texture = textureNumber,
                                                 .region = region.copy});
  }
  return {};
}

Result<> CommandEncoder::copyTextureToTexture(const WGPUTexelCopyTextureInfo* source,
                                              const WGPUTexelCopyTextureInfo* destination,
                                              const WGPUExtent3D* size) {
  REQUIRE(source && destination && size, "source, destination or copySize is null");
  const auto validateSide = [&](const char* role, const WGPUTexelCopyTextureInfo& info,
                                WGPUTextureUsage usage) -> Result<TextureRegion> {
    Result<TextureRegion> region = validateRegion(device(), info, *size, usage);
    return region ? std::move(region) : region.takeError().within(role);
  };
  TRY_ASSIGN(const TextureRegion from, validateSide("source", *source, WGPUTextureUsage_CopySrc));
  TRY_ASSIGN(const TextureRegion to,
             validateSide("destination", *destination, WGPUTextureUsage_CopyDst));
  TRY(validateTextureCopy(from, to));

  const TextureNumber fromNumber = tracker().list(*from.texture);
  const TextureNumber toNumber = tracker().list(*to.texture);
  if (!isEmpty(*size)) {
    beginTransfer();
    use(fromNumber, from, kCopySource);
    use(toNumber, to, kCopyDestination);
    commands().append(command::CopyTexture{.entry = endCopy(),
                                           .source = fromNumber,
                                           .destination = toNumber,
                                           .from = from.copy,
                                           .to = to.copy});
  }
  return {};
}

// WebGPU, "Command Encoding", "Queries".
Result<> CommandEncoder::resolveQuerySet(QuerySet* querySet, uint32_t firstQuery,
                                         uint32_t queryCount, Buffer* destination,
                                         uint64_t destinationOffset) {
  TRY(validateUse(device(), querySet, "querySet"));
  TRY(validateUse(device(), destination, "destination", WGPUBufferUsage_QueryResolve));
  REQUIRE(firstQuery < querySet->count() && fitsIn(firstQuery, queryCount, querySet->count()),
          "{} queries from {} are not among the {} of {}", queryCount, firstQuery,
          querySet->count(), *querySet);
  REQUIRE(destinationOffset % 256 == 0, "destinationOffset {} is no multiple of 256",
          destinationOffset);
  const uint64_t size = queryCount * querySet->resultSize();
  TRY(validateRange(*destination, destinationOffset, size));

  const QuerySetNumber from = tracker().list(*querySet);
  const BufferNumber to = tracker().list(*destination);
  if (queryCount == 0) {
    return {};
  }
  recording().fence();
  beginTransfer();
  tracker().copyTo(*destination, destinationOffset, size);
  const ScopeEntry entry = tracker().endScope();
  const command::QueryResults results{from, firstQuery, queryCount, to, destinationOffset};

  const uint32_t scale = ArgumentKernel::timestampScale(device());
  if (querySet->queryType() != WGPUQueryType_Timestamp || scale == 0) {
    commands().append(command::ResolveQueries{.entry = entry, .results = results});
    return {};
  }
  const uint32_t check = recording().addCheck({.kind = ArgumentCheck::Timestamp,
                                               .limit = scale,
                                               .source = from,
                                               .offset = firstQuery * QuerySet::kValueSize,
                                               .count = queryCount});
  commands().append(command::ResolveTimestamps{.entry = entry, .results = results, .check = check});
  return {};
}

Result<> CommandEncoder::writeTimestamp(QuerySet* querySet, uint32_t index) {
  TRY(validateQuery(device(), querySet, "querySet", WGPUQueryType_Timestamp, index));
  recordQuery(recording(), QueryStep::Timestamp, *querySet, index);
  return {};
}

void recordQuery(Recording& recording, QueryStep::Kind kind, QuerySet& querySet, uint32_t index) {
  recording.activities |= kTransfers;
  recording.fence();
  recording.tracker.beginTransferScope();
  const QuerySetNumber number = recording.tracker.list(querySet);
  recording.queries.add(number, querySet.count(), index);
  if (kind == QueryStep::FirstTimestamp) {
    recording.tracker.use(number, kCopyDestination);
  }
  recording.commands.append(
      command::ScopedQuery{.entry = recording.tracker.endScope(), .step = {kind, number, index}});
}

void CommandEncoder::beginTransfer() {
  recording().activities |= kTransfers;
  tracker().beginTransferScope();
}

void CommandEncoder::use(TextureNumber texture, const TextureRegion& region, Usage usage) {
  const TextureUse use{{texture, subresourcesOf(region.copy)}, usage};
  if (region.coversSubresources) {
    tracker().use(use, usage == kCopyDestination ? Contents::Overwritten : Contents::Needed);
  } else {
    tracker().use(use, Contents::Needed, areaOf(region.copy));
  }
}

Recording* CommandEncoder::lock(const char* call, ObjectType passType) noexcept {
  const bool accepting = admit();
  if (state() == State::Open) {
    setState(State::Locked);
    passType_ = passType;
    passLabel_.clear();
  } else {
    refuse(call, "");
  }
  return accepting ? owned_.get() : nullptr;
}

void CommandEncoder::unlock(Result<> outcomeOfPass) noexcept {
  if (!outcomeOfPass) {
    fail(outcomeOfPass.takeError());
  }
  setState(State::Open);
}

// WebGPU, "Command Encoding", "Finalization". After an error the recording stays with the encoder,
// since a pass may still be writing to it.
Result<Ref<CommandBuffer>> CommandEncoder::finish(const WGPUCommandBufferDescriptor& desc) {
  TRY(close());
  TRY(validateChain(desc));
  REQUIRE(!device().isLost(), "the device is lost");
  const auto* reuse = findInChain<WGPUSkuaCommandBufferReuse>(desc);
  owned_->isReusable = reuse && reuse->reusable;
  owned_->fence();
  owned_->shrinkIfOversized();
  TRY(translateAtFinish(device(), *owned_));
  if (device().vulkan().wantsLabels && owned_->isTranslated()) {
    const std::string name(fromApi(desc.label));
    device().vulkan().setName(VK_OBJECT_TYPE_COMMAND_BUFFER, owned_->pool->commandBuffer(),
                              name.empty() ? label() : name);
  }
  return makeRef<CommandBuffer>(*this, desc, std::move(owned_));
}

}  // namespace skua
