// Work that the queue does on its own account, just before a command buffer: queue writes, and the
// first-use clearing that makes new memory read as zero.
//
// Whoever adds to it is inside a guard, and stamps the resource with the serial that the work will
// be submitted with. That is what keeps the handles in here good after the guard has ended.

#pragma once

#include <vector>

#include "commands/recording.h"
#include "commands/texture_clear.h"
#include "queue/buffer_writes.h"
#include "queue/presentation.h"
#include "queue/texture_writes.h"
#include "resources/staging.h"

namespace skua {

class Transfers {
 public:
  bool empty() const { return activities_ == 0; }
  bool writesMappable() const { return activities_ & kWritesMappable; }

  // Keeps a resource, or memory that is copied from or to, alive until the work is done.
  void keep(Resource& resource) { resources_.emplace_back(&resource); }
  void keep(Staging& staging);

  // Adds a clear of an uninitialised buffer, less the first `written` bytes, which get overwritten.
  void initialise(Buffer& buffer, const vk::BufferRange& raw, uint64_t written,
                  const QueueStateLock& lock);
  void initialise(QuerySet& querySet, const vk::BufferRange& shadow, const QueueStateLock& lock);
  // Adds a clear of memory that no other transfer here uses.
  void zero(const vk::BufferRange& range);
  // Gets subresources ready for a use that does this to their contents.
  void prepare(Texture& texture, VkImage image, const Subresources& subresources, Contents contents,
               const QueueStateLock& lock);

  void write(Buffer& buffer, const vk::BufferRange& raw, uint64_t offset, const StagedPlace& source,
             uint64_t size, const QueueStateLock& lock);
  void write(Texture& texture, VkImage image, VkBuffer source, const VkBufferImageCopy& copy,
             bool coversSubresources, const QueueStateLock& lock);

  // After all writes, copies a part of a buffer to the same offset in its mirror. It replaces an
  // earlier copy to that mirror, whose map must have been aborted.
  void download(const vk::BufferRange& raw, Staging& mirror, uint64_t offset, uint64_t size);

  // Leaves the whole texture defined, and after all other work ready to be presented in `to`.
  void present(Texture& texture, VkImage image, const Presentation& to, const QueueStateLock& lock);

  // Every clear comes before every write, which is right because nothing that has been written is
  // cleared afterwards.
  Result<> record(Device& device, VkCommandBuffer commands);
  // About how much that has recorded.
  uint64_t commandBytes() const;
  // Null unless record() has timed the work for a trace.
  GpuTimer* timer() const { return timer_.get(); }

 private:
  struct Fill {
    BufferPlace place;
    uint64_t size;
  };

  struct Download {
    const Staging* mirror;
    VkBuffer source;
    VkBufferCopy region;
  };

  struct TextureWork {
    const Texture* texture;
    VkImage image;
    Subresources subresources;
  };

  SKUA_COLD void startTimer(Device& device, VkCommandBuffer commands) noexcept;

  Activities activities_ = 0;
  std::vector<Ref<Resource>> resources_;
  std::vector<Ref<Staging>> staging_;
  Ref<Staging> zeros_;
  std::vector<TextureWork> firstLayouts_;
  std::vector<TextureClear> textureClears_;
  std::vector<Fill> fills_;
  BufferWrites bufferWrites_;
  TextureWrites textureWrites_;
  std::vector<Download> downloads_;
  TextureWork presented_{};
  Presentation presentation_;
  std::unique_ptr<GpuTimer> timer_;
};

}  // namespace skua
