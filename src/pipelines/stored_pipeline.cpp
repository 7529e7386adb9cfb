#include "pipelines/stored_pipeline.h"

#include "pipelines/pipeline_cache.h"

namespace skua {
namespace {

// More than any driver keeps for one pipeline. A larger size from the program is a mistake.
constexpr size_t kMaxEntryBytes = 256 << 20;

const uint8_t* bytesOf(const EntryKey& key) { return reinterpret_cast<const uint8_t*>(key.data()); }

}  // namespace

StoredPipeline::StoredPipeline(Device& device, std::string key)
    : device_(device), vulkan_(device.vulkan()), disk_(device.part<PipelineCache>().disk) {
  if (!usesCallbacks() && !disk_.isEnabled()) return;
  appendToKey(key, vulkan_.physical.properties.pipelineCacheUUID);
  key += device.settings().cache.isolationKey;
  key_ = hashOf(key);
  const std::string stored = usesCallbacks() ? loadFromProgram() : disk_.load(key_);
  storedSize_ = stored.size();
  const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                          .initialDataSize = stored.size(),
                                          .pInitialData = stored.data()};
  if (vulkan_.fn.CreatePipelineCache(vulkan_.handle, &info, nullptr, &handle_) != VK_SUCCESS) {
    handle_ = VK_NULL_HANDLE;
  }
}

StoredPipeline::~StoredPipeline() {
  if (handle_) vulkan_.fn.DestroyPipelineCache(vulkan_.handle, handle_, nullptr);
}

void StoredPipeline::save() {
  size_t size = 0;
  if (!handle_ ||
      vulkan_.fn.GetPipelineCacheData(vulkan_.handle, handle_, &size, nullptr) != VK_SUCCESS ||
      size == storedSize_)
    return;
  std::string bytes(size, '\0');
  if (vulkan_.fn.GetPipelineCacheData(vulkan_.handle, handle_, &size, bytes.data()) != VK_SUCCESS) {
    return;
  }
  bytes.resize(size);
  usesCallbacks() ? storeInProgram(bytes) : disk_.store(key_, bytes);
}

bool StoredPipeline::usesCallbacks() const {
  const Device::CacheSettings& cache = device_.settings().cache;
  return cache.load.callback || cache.store.callback;
}

// A device is lost before its last release returns, after which the callbacks may be gone.
std::string StoredPipeline::loadFromProgram() const {
  const Callback load(device_.settings().cache.load);
  const size_t size = device_.isLost() ? 0 : load(sizeof key_, bytesOf(key_), size_t{0}, nullptr);
  if (size == 0 || size > kMaxEntryBytes) return {};
  std::string entry(size, '\0');
  // The checksum tells whether the whole entry was copied.
  load(sizeof key_, bytesOf(key_), size, reinterpret_cast<uint8_t*>(entry.data()));
  return contentsOf(std::move(entry), key_);
}

void StoredPipeline::storeInProgram(std::string_view contents) const {
  if (device_.isLost()) return;
  const std::string entry = makeEntry(key_, contents);
  const Callback store(device_.settings().cache.store);
  store(sizeof key_, bytesOf(key_), entry.size(), reinterpret_cast<const uint8_t*>(entry.data()));
}

}  // namespace skua
