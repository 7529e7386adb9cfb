#include "pipelines/stored_pipeline.h"

#include "device/cache.h"

namespace skua {

StoredPipeline::StoredPipeline(const vk::Device& device, DiskCache& disk, std::string key)
    : device_(device), disk_(disk) {
  if (!disk.isEnabled()) return;
  appendToKey(key, device.physical.properties.pipelineCacheUUID);
  key_ = DiskCache::hash(key);
  const std::string stored = disk.load(key_);
  storedSize_ = stored.size();
  const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                          .initialDataSize = stored.size(),
                                          .pInitialData = stored.data()};
  if (device.fn.CreatePipelineCache(device.handle, &info, nullptr, &handle_) != VK_SUCCESS) {
    handle_ = VK_NULL_HANDLE;
  }
}

StoredPipeline::~StoredPipeline() {
  if (handle_) device_.fn.DestroyPipelineCache(device_.handle, handle_, nullptr);
}

void StoredPipeline::save() {
  size_t size = 0;
  if (!handle_ ||
      device_.fn.GetPipelineCacheData(device_.handle, handle_, &size, nullptr) != VK_SUCCESS ||
      size == storedSize_)
    return;
  std::string bytes(size, '\0');
  if (device_.fn.GetPipelineCacheData(device_.handle, handle_, &size, bytes.data()) == VK_SUCCESS) {
    disk_.store(key_, {bytes.data(), size});
  }
}

}  // namespace skua
