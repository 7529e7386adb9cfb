// The part of the player that stands in for surfaces. No window is opened: each frame is a texture
// of its own, and to present is to wait until it is drawn.

#include "base/enums.h"
#include "base/format.h"
#include "replay/player.h"

namespace skua::replay {

void Player::configure(const Arguments& arguments, Object& surface) {
  const auto* config = arguments.get<const WGPUSurfaceConfiguration*>(1);
  if (!config || survey_.callsWithErrors.contains(callNumber_)) return;
  SurfaceState& state = *surface.surface;
  surface.device = arguments.objectOf(config->device);
  state.viewFormats.assign(
      config->viewFormats,
      config->viewFormats + (config->viewFormats ? config->viewFormatCount : 0));
  state.descriptor = {.usage = config->usage | (settings_.save ? WGPUTextureUsage_CopySrc : 0),
                      .dimension = WGPUTextureDimension_2D,
                      .size = {config->width, config->height, 1},
                      .format = config->format,
                      .mipLevelCount = 1,
                      .sampleCount = 1,
                      .viewFormatCount = state.viewFormats.size(),
                      .viewFormats = state.viewFormats.data()};
  state.isOpaque = config->alphaMode != WGPUCompositeAlphaMode_Premultiplied &&
                   config->alphaMode != WGPUCompositeAlphaMode_Unpremultiplied;
  state.frame = nullptr;
}

// Null if the surface has no device.
ObjectPointer Player::nextFrame(Object& surface) {
  if (!surface.device || !surface.device->handle) return nullptr;
  flushCommands();
  SurfaceState& state = *surface.surface;
  WGPUTexture handle = nullptr;
  stopwatch_.time(id::kSurfaceGetCurrentTexture, [&] {
    handle = library_.DeviceCreateTexture(surface.device->as<WGPUDevice>(), &state.descriptor);
  });
  state.frame = makeObject(object::kTexture, handle, surface.device);
  state.frame->format = state.descriptor.format;
  return state.frame;
}

void Player::present(Object& surface) {
  const ObjectPointer frame = std::exchange(surface.surface->frame, nullptr);
  if (!frame || frame->isMissing()) return;
  waitForQueue(frame->device);
  if (settings_.save && !frame->isDestroyed && frame->device->isWorking()) {
    stopwatch_.isPaused = true;  // Saving is no part of the frame.
    saveFrame(frame, *surface.surface);
    stopwatch_.isPaused = false;
  }
  stopwatch_.time(id::kSurfacePresent, [&] { library_.TextureDestroy(frame->as<WGPUTexture>()); });
  stopwatch_.frameEnds.push_back(stopwatch_.total);
}

void Player::saveFrame(const ObjectPointer& frame, const SurfaceState& surface) {
  const WGPUExtent3D& size = surface.descriptor.size;
  ImageLayout image{TexelType::of(frame->format, WGPUTextureAspect_All), 0, size.width,
                    size.height};
  image.bytesPerRow = (size.width * image.texel.size + 255) / 256 * 256;
  const auto device = frame->device->as<WGPUDevice>();
  const WGPUBufferDescriptor desc{.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                  .size = uint64_t{image.bytesPerRow} * size.height};
  if (desc.size == 0 || image.size() > desc.size) {
    return report_.warn(format("frames of the format {} cannot be saved", frame->format));
  }
  const ObjectPointer buffer =
      makeObject(object::kBuffer, library_.DeviceCreateBuffer(device, &desc), frame);
  const Object queue(library_, object::kQueue, library_.DeviceGetQueue(device), frame);
  const Object encoder(library_, object::kCommandEncoder,
                       library_.DeviceCreateCommandEncoder(device, nullptr), frame);
  if (buffer->isMissing() || queue.isMissing() || encoder.isMissing()) return;

  const WGPUTexelCopyTextureInfo source{.texture = frame->as<WGPUTexture>(),
                                        .aspect = WGPUTextureAspect_All};
  const WGPUTexelCopyBufferInfo destination{{0, image.bytesPerRow, size.height},
                                            buffer->as<WGPUBuffer>()};
  const auto handle = encoder.as<WGPUCommandEncoder>();
  library_.CommandEncoderCopyTextureToBuffer(handle, &source, &destination, &size);
  const WGPUCommandBuffer finished = library_.CommandEncoderFinish(handle, nullptr);
  const Object commands(library_, object::kCommandBuffer, finished, frame);
  if (commands.isMissing()) return;
  library_.QueueSubmit(queue.as<WGPUQueue>(), 1, &finished);

  Words words(buffer->handle, WGPUMapMode_Read, size_t{0}, size_t{desc.size}, AnyCallbackInfo());
  Pending pending = start(id::kBufferMapAsync, words.data(), buffer);
  pending.mapping = {WGPUMapMode_Read, 0, desc.size};
  settle(pending);
  if (const char* data = mappedBytes(buffer, WGPUMapMode_Read, 0, desc.size)) {
    if (const auto picture = toPicture(image, data, !surface.isOpaque))
      settings_.save("frame", *picture);
  }
}

}  // namespace skua::replay
