#include "resources/staging.h"

#include <cstdlib>

#include "device/device.h"

namespace skua {

Result<Ref<Staging>> Staging::create(Device& device, uint64_t size) {
  auto staging = Ref<Staging>::adopt(new Staging(&device));
  TRY_ASSIGN(staging->range_,
             device.allocator().createBuffer(size, vk::MemoryUse::Upload, vk::Sharing::Shared));
  return staging;
}

Ref<Staging> Staging::createOnHost(uint64_t size) {
  static_assert(alignof(std::max_align_t) >= 16, "a mapped range must be aligned to 16");
  auto staging = Ref<Staging>::adopt(new Staging(nullptr));
  // No process has a terabyte to spare, and some allocators abort when asked for it.
  if (size < uint64_t{1} << 40) {
    staging->range_.mapped = static_cast<std::byte*>(std::calloc(std::max<size_t>(size, 16), 1));
  }
  return staging->data() ? staging : nullptr;
}

Staging::~Staging() {
  if (!device_) {
    std::free(range_.mapped);
  } else if (range_.buffer) {
    device_->free(range_);
  }
}

}  // namespace skua
