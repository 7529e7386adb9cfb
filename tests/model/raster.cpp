#include "model/raster.h"

#include <bit>

namespace skua::test::model {
namespace {

const Case kClear("an attachment is cleared");
const Case kLoad("an attachment is loaded");
const Case kDiscard("an attachment is discarded");
const Case kSlice("an attachment is a slice of a 3D texture");
const Case kResolve("an attachment is resolved");
const Case kScissored("a point fails the scissor test");
const Case kStencilFails("a point fails the stencil test");
const Case kDepthFails("a point fails the depth test");
const Case kEmptyQuery("an occlusion query is zero");
const Case kFullQuery("an occlusion query is not zero");

void fill(const Part& part, uint32_t value) {
  const std::span<uint8_t> bytes = part.bytes();
  const uint32_t texelBytes = part.plane().texelBytes;
  for (size_t i = 0; i < bytes.size(); i += texelBytes) storeNumber(&bytes[i], value, texelBytes);
}

// The pixel that a line of the grid runs through.
uint32_t pixelOf(uint32_t line, Range viewport) {
  return viewport.first + (2 * line + 1) * viewport.count / (2 * kGridSize);
}

}  // namespace

Raster::Raster(const Targets& targets, const Framebuffer& framebuffer)
    : viewport{{0, framebuffer.width}, {0, framebuffer.height}},
      scissor(viewport),
      targets_(targets),
      framebuffer_(framebuffer) {
  for (const Attachment* attachment : attachments()) {
    (attachment->clearValue ? kClear : kLoad).count();
    if (attachment->part.texture->is3D) kSlice.count();
    if (attachment->clearValue) fill(attachment->part, *attachment->clearValue);
  }
}

void Raster::end() {
  for (const Attachment* attachment : attachments()) {
    if (attachment->resolveTarget) {
      kResolve.count();
      const std::span<uint8_t> samples = attachment->part.bytes();
      std::copy(samples.begin(), samples.end(), attachment->resolveTarget->bytes().begin());
    }
    if (attachment->discards) {
      kDiscard.count();
      fill(attachment->part, 0);
    }
  }
}

std::vector<const Attachment*> Raster::attachments() const {
  std::vector<const Attachment*> all;
  for (const Attachment& color : framebuffer_.colors) all.push_back(&color);
  if (framebuffer_.depth) all.push_back(&*framebuffer_.depth);
  if (framebuffer_.stencil) all.push_back(&*framebuffer_.stencil);
  return all;
}

void Raster::drawPoint(const Shading& shading, uint32_t vertex, uint32_t instance) {
  const uint32_t word = shading.vertices.word(vertex);
  const uint32_t hash = blend(blend(blend(shading.salt.asSalt(), word), vertex), instance);
  const uint32_t x = pixelOf(hash % kGridSize, viewport.x);
  const uint32_t y = pixelOf(hash / kGridSize % kGridSize, viewport.y);
  if (!scissor.x.contains(x) || !scissor.y.contains(y)) return kScissored.count();
  if (!testDepthAndStencil(x, y, static_cast<float>((hash >> 8 & 255) | 1) / 256)) return;
  sawSamples_ = true;

  const auto cellOf = [&](const Cells& cells) { return (hash >> 16) % cells.count(); };
  uint32_t value = blend(hash, shading.source ? shading.source->load(cellOf(*shading.source)) : 0);
  if (shading.sink) {
    const uint32_t cell = cellOf(*shading.sink);
    shading.sink->store(cell, shading.sink->load(cell) + value);
  }
  for (const Attachment& color : framebuffer_.colors) storeNumber(color.part.texel(x, y), value++);
}

bool Raster::testDepthAndStencil(uint32_t x, uint32_t y, float depth) {
  if (!framebuffer_.depth) return true;
  uint8_t* stencil = framebuffer_.stencil ? framebuffer_.stencil->part.texel(x, y) : nullptr;
  const bool writesStencil = stencil && !targets_.stencilReadOnly;
  if (stencil && (stencilReference & kStencilReadMask) < (*stencil & kStencilReadMask)) {
    kStencilFails.count();
    if (writesStencil) *stencil = static_cast<uint8_t>(stencilReference);
    return false;
  }
  uint8_t* stored = framebuffer_.depth->part.texel(x, y);
  if (depth <= std::bit_cast<float>(loadNumber(stored))) {
    kDepthFails.count();
    return false;
  }
  if (writesStencil) ++*stencil;
  if (!targets_.depthReadOnly) storeNumber(stored, std::bit_cast<uint32_t>(depth));
  return true;
}

void Raster::beginQuery(uint32_t index) {
  query_ = index;
  sawSamples_ = false;
}

void Raster::endQuery() {
  (sawSamples_ ? kFullQuery : kEmptyQuery).count();
  framebuffer_.querySet->sawSamples[query_] = sawSamples_;
}

}  // namespace skua::test::model
