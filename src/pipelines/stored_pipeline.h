// A VkPipelineCache for one pipeline, which starts with what the disk has for it. The driver looks
// its contents up by a key of its own, so a wrong file costs a compile and does no harm.

#pragma once

#include "pipelines/disk_cache.h"
#include "vulkan/device.h"

namespace skua {

class StoredPipeline {
 public:
  StoredPipeline(const vk::Device& device, DiskCache& disk, std::string key);
  StoredPipeline(const StoredPipeline&) = delete;
  StoredPipeline& operator=(const StoredPipeline&) = delete;
  ~StoredPipeline();

  // Null if there is no cache.
  VkPipelineCache handle() const { return handle_; }

  // Writes it back, if the driver has added to it.
  void save();

 private:
  const vk::Device& device_;
  DiskCache& disk_;
  DiskCache::Key key_ = {};
  size_t storedSize_ = 0;
  VkPipelineCache handle_ = VK_NULL_HANDLE;
};

}  // namespace skua
