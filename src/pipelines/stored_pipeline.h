// A VkPipelineCache for one pipeline, which starts with what is stored for it: on disk, or by the
// program through its callbacks. The driver looks its contents up by a key of its own, so a wrong
// entry costs a compile and does no harm.

#pragma once

#include "device/device.h"
#include "pipelines/disk_cache.h"

namespace skua {

class StoredPipeline {
 public:
  StoredPipeline(Device& device, std::string key);
  StoredPipeline(const StoredPipeline&) = delete;
  StoredPipeline& operator=(const StoredPipeline&) = delete;
  ~StoredPipeline();

  // Null if there is no cache.
  VkPipelineCache handle() const { return handle_; }

  // Writes it back, if the driver has added to it.
  void save();

 private:
  bool usesCallbacks() const;
  std::string loadFromProgram() const;
  void storeInProgram(std::string_view contents) const;

  Device& device_;
  const vk::Device& vulkan_;
  DiskCache& disk_;
  EntryKey key_ = {};
  size_t storedSize_ = 0;
  VkPipelineCache handle_ = VK_NULL_HANDLE;
};

}  // namespace skua
