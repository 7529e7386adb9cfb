#include "accesses.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "common/layer.h"

namespace skua::compat {
namespace {

struct Access {
  uint64_t memory;
  WGPUDevice device;
  WGPUTexture texture;  // It is a reference.
  bool hasEndedEarly = false;
};

// The core is called with the lock free, since a callback may come back here.
struct AccessList {
  std::list<Access>::iterator find(uint64_t memory) {
    return std::find_if(all.begin(), all.end(),
                        [&](const Access& each) { return each.memory == memory; });
  }

  std::mutex mutex;
  std::list<Access> all;
};

// It is made by the first access, and never destroyed: a destroy() may come from a static
// destructor.
std::atomic<AccessList*> accessList{nullptr};

}  // namespace

bool Accesses::add(uint64_t memory, WGPUDevice device, WGPUTexture texture) {
  static AccessList& list = *(accessList = new AccessList);
  const std::lock_guard lock(list.mutex);
  if (list.find(memory) != list.all.end()) {
    return false;
  }
  list.all.push_back({memory, device, texture});
  wgpuTextureAddRef(texture);
  return true;
}

Accesses::Found Accesses::remove(uint64_t memory, WGPUTexture texture) {
  AccessList* list = accessList;
  if (!list) {
    return Found::None;
  }
  std::unique_lock lock(list->mutex);
  const auto found = list->find(memory);
  if (found == list->all.end() || (texture && found->texture != texture)) {
    return Found::None;
  }
  const Access access = *found;
  list->all.erase(found);
  lock.unlock();
  wgpuTextureRelease(access.texture);
  return access.hasEndedEarly ? Found::EndedEarly : Found::Ongoing;
}

void Accesses::endEarly(const void* textureOrDevice) {
  const auto isMeant = [&](const Access& each) {
    return !each.hasEndedEarly &&
           (each.texture == textureOrDevice || each.device == textureOrDevice);
  };
  for (AccessList* list = accessList; list;) {
    std::unique_lock lock(list->mutex);
    const auto found = std::find_if(list->all.begin(), list->all.end(), isMeant);
    if (found == list->all.end() || core::isLost(found->device)) {
      return;
    }
    found->hasEndedEarly = true;
    WGPUTexture texture = found->texture;
    wgpuTextureAddRef(texture);
    lock.unlock();
    wgpuTextureSkuaEndAccess(texture, nullptr);
    wgpuTextureRelease(texture);
  }
}

}  // namespace skua::compat

void wgpuTextureDestroy(WGPUTexture texture) {
  skua::compat::Accesses::endEarly(texture);
  skua::core::wgpuTextureDestroy(texture);
}

void wgpuDeviceDestroy(WGPUDevice device) {
  skua::compat::Accesses::endEarly(device);
  skua::core::wgpuDeviceDestroy(device);
}
