// The part of the player that encodes commands and submits them. It follows where the bytes of each
// buffer come from, and stands in for what only Skua or only Dawn can do.

#include <algorithm>

#include "base/api.h"
#include "base/math.h"
#include "replay/player.h"

namespace skua::replay {
namespace {

constexpr size_t kLongestBatch = 4096;

bool isPass(const Object& object) {
  return object.type == object::kComputePassEncoder || object.type == object::kRenderPassEncoder;
}

Transfer textureCopy(const Arguments& arguments) {
  const auto* source = arguments.get<const WGPUTexelCopyTextureInfo*>(1);
  const auto* destination = arguments.get<const WGPUTexelCopyBufferInfo*>(2);
  const auto* size = arguments.get<const WGPUExtent3D*>(3);
  const ObjectPointer texture = source ? arguments.objectOf(source->texture) : nullptr;
  const ObjectPointer buffer = destination ? arguments.objectOf(destination->buffer) : nullptr;
  if (!texture || !buffer || !size || size->height == 0 || size->depthOrArrayLayers == 0) return {};

  const WGPUTexelCopyBufferLayout& layout = destination->layout;
  ImageLayout image{TexelType::of(texture->format, source->aspect), layout.offset, size->width,
                    size->height, layout.bytesPerRow};
  // Of a compressed format, this may cover more rows than there are.
  uint64_t bytes = image.texel.size ? image.size() : uint64_t{image.bytesPerRow} * image.height;
  bytes += uint64_t{size->depthOrArrayLayers - 1} * layout.rowsPerImage * layout.bytesPerRow;
  bytes = std::min(bytes, orRest(WGPU_WHOLE_SIZE, layout.offset, buffer->buffer->size));
  return {buffer, layout.offset, bytes, {Origin::Kind::Texels, image.texel.channel}, {}, 0, image};
}

// It has no buffer if the command writes to none.
Transfer transferOf(const Arguments& arguments) {
  const auto objectAt = [&](size_t word) { return arguments.objectOf(arguments.get<void*>(word)); };
  const Word* words = arguments.call().words;
  switch (arguments.call().shape) {
    case id::kCommandEncoderCopyBufferToBuffer: {
      const ObjectPointer from = objectAt(1);
      if (!from) return {};
      const uint64_t size = orRest(words[5], words[2], from->buffer->size);
      if (!fitsIn(words[2], size, from->buffer->size)) return {};
      return {objectAt(3), words[4], size, {}, from, words[2]};
    }
    case id::kCommandEncoderClearBuffer: {
      const ObjectPointer to = objectAt(1);
      return {to, words[2], to ? orRest(words[3], words[2], to->buffer->size) : 0};
    }
    case id::kCommandEncoderResolveQuerySet: {
      const ObjectPointer set = objectAt(1);
      const Origin origin{set && set->hasTimestamps ? Origin::Kind::Timestamps
                                                    : Origin::Kind::Unknown};
      return {objectAt(4), words[5], sizeof(uint64_t) * arguments.get<uint32_t>(3), origin};
    }
    case id::kCommandEncoderCopyTextureToBuffer: return textureCopy(arguments);
    default: return {};
  }
}

void addTransfer(Commands& commands, Transfer transfer) {
  if (transfer.to && fitsIn(transfer.offset, transfer.size, transfer.to->buffer->size)) {
    commands.transfers.push_back(std::move(transfer));
  }
}

void applyTransfer(const Transfer& transfer) {
  BufferState& to = *transfer.to->buffer;
  to.image = transfer.image;
  if (!transfer.from) return to.origins.set(transfer.offset, transfer.size, transfer.origin);
  const BufferState& from = *transfer.from->buffer;
  to.origins.copy(from.origins, transfer.fromOffset, transfer.offset, transfer.size);
  if (from.image.offset >= transfer.fromOffset &&
      fitsIn(from.image.offset - transfer.fromOffset, from.image.size(), transfer.size)) {
    to.image = from.image;
    to.image.offset += transfer.offset - transfer.fromOffset;
  }
}

// A replay does not follow what shaders write, so it would take that for timestamps too.
void warnIfShadersMayOverwrite(const Transfer& applied, Report& report) {
  const BufferState& to = *applied.to->buffer;
  if (!to.isStorage) return;
  const std::vector<Origins::Span> spans = to.origins.within(applied.offset, applied.size);
  const auto isTimestamps = [](const Origins::Span& span) {
    return span.origin.kind == Origin::Kind::Timestamps;
  };
  if (std::any_of(spans.begin(), spans.end(), isTimestamps)) {
    report.warn(
        "timestamps are put in a storage buffer, and what a shader writes over them is not "
        "compared");
  }
}

}  // namespace

void Player::encode(const Arguments& arguments, const ObjectPointer& self) {
  if (self->commands) {  // A bundle's encoder has none.
    addTransfer(*self->commands, transferOf(arguments));
    if (keepsScripts_) addToScript(arguments.call(), arguments.objects(), *self->commands);
  }
  batch_.push_back(arguments.call());
  if (batch_.size() == kLongestBatch) flushCommands();
}

// Dawn's wgpuCommandEncoderWriteBuffer, as a copy from a buffer that is made for it.
void Player::encodeWrite(const Arguments& arguments, const ObjectPointer& encoder) {
  flushCommands();
  callNumber_ = arguments.call().number;
  callShape_ = id::kCommandEncoderWriteBuffer;
  const ObjectPointer to = arguments.objectOf(arguments.get<WGPUBuffer>(1));
  const auto offset = arguments.get<uint64_t>(2);
  const auto* data = arguments.get<const char*>(3);
  const auto size = arguments.get<size_t>(4);
  if (!to || !encoder->device->handle) return;

  // A write that is not valid has no data or an odd size, and so its copy is not valid either.
  const WGPUBufferDescriptor desc{
      .usage = WGPUBufferUsage_CopySrc, .size = data ? size / 4 * 4 : 0, .mappedAtCreation = true};
  WGPUBuffer handle = nullptr;
  stopwatch_.time(id::kCommandEncoderWriteBuffer, [&] {
    handle = library_.DeviceCreateBuffer(encoder->device->as<WGPUDevice>(), &desc);
    if (!handle) return;
    void* mapped = library_.BufferGetMappedRange(handle, 0, desc.size);
    if (mapped && data) std::memcpy(mapped, data, desc.size);
    library_.BufferUnmap(handle);
    library_.CommandEncoderCopyBufferToBuffer(encoder->as<WGPUCommandEncoder>(), handle, 0,
                                              to->as<WGPUBuffer>(), offset, size);
  });
  const ObjectPointer from = makeObject(object::kBuffer, handle, encoder);
  Commands& commands = *encoder->commands;
  addTransfer(commands, {to, offset, size});
  if (keepsScripts_ && handle) {
    Words words(encoder->handle, handle, uint64_t{0}, to->handle, offset, uint64_t{size});
    Word* kept = commands.arena.copy(words.data(), sizeof words / sizeof(Word)).data();
    addToScript({id::kCommandEncoderCopyBufferToBuffer, kept, callNumber_}, {encoder, from, to},
                commands);
  }
}

// The call's own object is the first of `used`, and is not kept.
void Player::addToScript(const PreparedCall& call, const std::vector<ObjectPointer>& used,
                         Commands& commands) {
  commands.script.push_back(call);
  commands.used.insert(commands.used.end(), used.begin() + 1, used.end());
}

void Player::flushCommands() {
  if (batch_.empty()) return;
  const auto callAll = [&] {
    for (const PreparedCall& call : batch_) {
      callNumber_.store(call.number, std::memory_order_relaxed);
      callShape_.store(call.shape, std::memory_order_relaxed);
      library_.call(call.shape, call.words);
    }
  };
  stopwatch_.time(Stopwatch::kCommands, callAll, batch_.size());
  batch_.clear();
}

void Player::submit(const Arguments& arguments, const ObjectPointer& queue) {
  const auto count = arguments.get<size_t>(1);
  auto* handles = arguments.get<WGPUCommandBuffer*>(2);
  const bool isRefused = survey_.callsWithErrors.contains(arguments.call().number);
  std::vector<ObjectPointer> encodedAgain;
  // The objects after the queue are those of the array, less any null handles.
  auto next = arguments.objects().begin() + 1;
  for (WGPUCommandBuffer& handle : std::span(handles, handles ? count : 0)) {
    if (!handle) continue;
    const Object& commandBuffer = **next++;
    if (!commandBuffer.commands) continue;
    Commands& commands = *commandBuffer.commands;
    for (const Transfer& transfer : commands.transfers) {
      if (isRefused) break;
      applyTransfer(transfer);
      warnIfShadersMayOverwrite(transfer, report_);
    }
    if (std::exchange(commands.wasSubmitted, true) && commands.isReusable) {
      if (ObjectPointer again = encodeAgain(commandBuffer)) {
        handle = again->as<WGPUCommandBuffer>();
        encodedAgain.push_back(std::move(again));
      }
    }
  }
  hasSubmitted_ = true;
  callPlainly(arguments, queue);
}

// Runs the script of a command buffer on a new encoder. Null if that gives none.
ObjectPointer Player::encodeAgain(const Object& commandBuffer) {
  report_.warn(
      "the library has no reusable command buffers, so each is encoded again for each submit");
  const ObjectPointer& device = commandBuffer.device;
  if (!device->handle) return nullptr;
  const std::vector<PreparedCall>& script = commandBuffer.commands->script;
  ObjectPointer made;  // The pass that is open, and in the end the command buffer.
  const auto callAll = [&] {
    const ObjectPointer encoder =
        makeObject(object::kCommandEncoder,
                   library_.DeviceCreateCommandEncoder(device->as<WGPUDevice>(), nullptr), device);
    for (const PreparedCall& call : script) {
      const std::span<const Field> fields = kShapes[call.shape].fields();
      const ObjectPointer& self = fields[0].type == object::kCommandEncoder ? encoder : made;
      if (!self || self->type != fields[0].type || self->isMissing()) continue;
      store(call.words, 0, self->handle);
      library_.call(call.shape, call.words);
      if (fields.back().isOutput) {
        made =
            makeObject(fields.back().type, load<void*>(call.words, fields.back().offset), device);
        if (!isPass(*made)) break;
      }
    }
  };
  stopwatch_.time(Stopwatch::kCommands, callAll, script.size());
  return made && made->type == object::kCommandBuffer && made->handle ? made : nullptr;
}

}  // namespace skua::replay
