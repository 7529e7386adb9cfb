#include "queue/transfers.h"

#include "base/lists.h"
#include "base/undo.h"
#include "commands/copy_rules.h"
#include "resources/buffer.h"
#include "resources/query_set.h"
#include "vulkan/fill.h"

namespace skua {

void Transfers::keep(Staging& staging) {
  if (staging_.empty() || staging_.back().get() != &staging) {
    staging_.emplace_back(&staging);
  }
}

void Transfers::initialise(Buffer& buffer, const vk::BufferRange& raw, uint64_t written,
                           const QueueStateLock& lock) {
  if (buffer.isInitialised(lock)) {
    return;
  }
  if (written < raw.size) {
    fills_.push_back({{raw.buffer, raw.offset + written}, raw.size - written});
    activities_ |= kTransfers | (buffer.isSeenByHost() ? kWritesMappable : 0);
  }
  buffer.markInitialised(lock);
}

void Transfers::initialise(QuerySet& querySet, const vk::BufferRange& shadow,
                           const QueueStateLock& lock) {
  if (querySet.takeFirstUse(lock)) {
    fills_.push_back({{shadow.buffer, shadow.offset}, shadow.size});
    activities_ |= kTransfers;
  }
}

void Transfers::zero(const vk::BufferRange& range) {
  fills_.push_back({{range.buffer, range.offset}, range.size});
  activities_ |= kTransfers;
}

void Transfers::prepare(Texture& texture, VkImage image, const Subresources& subresources,
                        Contents contents, const QueueStateLock& lock) {
  TextureContents& state = texture.contents(lock);
  if (!state.hasLayout) {
    firstLayouts_.push_back({&texture, image});
    activities_ |= kTransfers;
    state.hasLayout = true;
    if (texture.isFirstClearedWhole()) {
      prepare(texture, image, texture.whole(), Contents::Needed, lock);
    }
  }
  if (contents == Contents::Needed) {
    std::vector<Subresources> parts;
    state.undefined.list(subresources, parts);
    for (const Subresources& part : parts) {
      textureClears_.push_back({&texture, image, part});
      activities_ |= kTransfers;
      state.undefined.erase(part);
    }
  } else if (contents == Contents::Overwritten) {
    state.undefined.erase(subresources);
  } else {
    state.undefined.insert(subresources);
    texture.unsettle(lock);
  }
}

void Transfers::write(Buffer& buffer, const vk::BufferRange& raw, uint64_t offset,
                      const StagedPlace& source, uint64_t size, const QueueStateLock& lock) {
  // In this order, running out of memory cannot leave a write that a later clear would undo.
  const bool coversBuffer = offset == 0 && size == raw.size;
  if (!coversBuffer) {
    initialise(buffer, raw, 0, lock);
  }
  bufferWrites_.add(source, {raw.buffer, raw.offset + offset}, size);
  activities_ |= kTransfers | (buffer.isSeenByHost() ? kWritesMappable : 0);
  if (!buffer.isInitialised(lock)) {
    buffer.markInitialised(lock);
  }
}

void Transfers::write(Texture& texture, VkImage image, VkBuffer source,
                      const VkBufferImageCopy& copy, bool coversSubresources,
                      const QueueStateLock& lock) {
  textureWrites_.add(texture, image, source, copy);
  Undo takeBack([&] { textureWrites_.removeLast(); });
  prepare(texture, image, subresourcesOf(copy),
          coversSubresources ? Contents::Overwritten : Contents::Needed, lock);
  takeBack.dismiss();
  activities_ |= kTransfers;
}

void Transfers::download(const vk::BufferRange& raw, Staging& mirror, uint64_t offset,
                         uint64_t size) {
  keep(mirror);
  std::erase_if(downloads_, [&](const Download& each) { return each.mirror == &mirror; });
  downloads_.push_back(
      {&mirror, raw.buffer, {raw.offset + offset, mirror.range().offset + offset, size}});
  activities_ |= kTransfers | kWritesMappable;
}

void Transfers::present(Texture& texture, VkImage image, const Presentation& to,
                        const QueueStateLock& lock) {
  keep(texture);
  prepare(texture, image, texture.whole(), Contents::Needed, lock);
  presented_ = {&texture, image};
  presentation_ = to;
  activities_ |= kTransfers;
}

uint64_t Transfers::commandBytes() const {
  return bytesOfLists(firstLayouts_, textureClears_, fills_, downloads_) +
         textureWrites_.copyCount() * sizeof(TextureWrite) +
         bufferWrites_.copyCount() * sizeof(VkBufferCopy);
}

Result<> Transfers::record(Device& device, VkCommandBuffer commands) {
  // Mirrors too: writes that are left in the CPU's cache could later land on top of a download.
  for (const Ref<Staging>& staging : staging_) {
    TRY(device.allocator().flush(staging->range(), 0, staging->range().size));
  }
  const vk::DeviceFunctions& fn = device.vulkan().fn;
  if (trace::isOn()) [[unlikely]] {
    startTimer(device, commands);
  }
  Barriers barriers(fn, commands, activities_ | bufferWrites_.plan(device) | textureWrites_.plan());

  for (const TextureWork& work : firstLayouts_) {
    barriers.giveFirstLayout(*work.texture, work.image);
  }
  TRY(recordClears(commands, barriers, textureClears_, zeros_));
  for (const Fill& fill : fills_) {
    vk::recordZeros(device.vulkan(), commands, fill.place, fill.size);
  }

  if (!bufferWrites_.empty()) {
    barriers.enterScope(!fills_.empty());
    bufferWrites_.record(fn, commands, barriers);
  }
  textureWrites_.record(commands, barriers, !textureClears_.empty());
  if (!downloads_.empty()) {
    barriers.enterScope(!fills_.empty() || !bufferWrites_.empty());
  }
  for (const auto& [mirror, source, region] : downloads_) {
    fn.CmdCopyBuffer(commands, source, mirror->range().buffer, 1, &region);
  }
  barriers.close();
  if (presented_.texture) {
    recordPresentation(fn, commands, *presented_.texture, presented_.image, presentation_);
  }
  if (timer_) [[unlikely]] {
    timer_->write(commands, 1, barriers.count());
    timer_->close(commands, barriers.count());
  }
  return {};
}

}  // namespace skua
