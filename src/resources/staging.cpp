#include "resources/staging.h"

#include <cstdlib>

#include "device/device.h"

namespace skua {

Result<Ref<Staging>> Staging::create(Device& device, uint64_t size, vk::MemoryUse use) {
  auto staging = Ref<Staging>::adopt(new Staging(&device));
  TRY_ASSIGN(staging->range_, device.allocator().createBuffer(size, use, vk::Sharing::Shared));
  return staging;
}

Ref<Staging> Staging::createOnHost(uint64_t size) {
  // calloc() aligns as operator new does. With MSVC, max_align_t says less.
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16, "a mapped range must be aligned to 16");
  auto staging = Ref<Staging>::adopt(new Staging(nullptr));
  // No process has a terabyte to spare, and some allocators abort when asked for it.
  if (size < uint64_t{1} << 40) {
    staging->range_.mapped = static_cast<std::byte*>(std::calloc(std::max<size_t>(size, 16), 1));
  }
  return staging->data() ? staging : nullptr;
}

Ref<Staging> Staging::adopt(Device& device, const vk::BufferRange& range) {
  auto staging = Ref<Staging>::adopt(new Staging(&device));
  staging->range_ = range;
  return staging;
}

Staging::~Staging() {
  if (!device_) {
    std::free(range_.mapped);
  } else if (range_.buffer) {
    device_->free(range_);
  }
}

}  // namespace skua
