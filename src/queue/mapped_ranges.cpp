#include "queue/mapped_ranges.h"

#include <algorithm>
#include <cstring>

#include "queue/mapping.h"
#include "queue/queue.h"

namespace skua {
namespace {

// A run of neighbours among a mapping's views.
struct Views {
  std::set<Mapping::View>::const_iterator first;
  std::set<Mapping::View>::const_iterator last;
};

// Under the queue-state lock: the rules for reaching a part of the mapping. Returns the handed-out
// views that it overlaps.
Result<Views> validateView(const Buffer& buffer, const Mapping::View& view) {
  Mapping* mapping = buffer.mapping();
  REQUIRE(mapping && mapping->state == WGPUBufferMapState_Mapped, "{} is not mapped", buffer);
  REQUIRE(
      view.isConst || mapping->mode == WGPUMapMode_Write,
      "{} is mapped for reading; use wgpuBufferGetConstMappedRange or wgpuBufferReadMappedRange",
      buffer);
  TRY(validateMapAlignment(view.offset, view.size));
  REQUIRE(view.offset >= mapping->offset &&
              fitsIn(view.offset - mapping->offset, view.size, mapping->size),
          "{} bytes at offset {} are outside the mapped part of {}, which is {} bytes at offset {}",
          view.size, view.offset, buffer, mapping->size, mapping->offset);

  const auto& views = mapping->views;
  const auto first = views.lower_bound({.size = view.offset + 1});  // The first to end after that.
  auto last = first;
  for (; last != views.end() && last->offset < view.end(); ++last) {
    REQUIRE(view.isConst && last->isConst,
            "{} bytes at offset {} overlap a range of {} that was handed out, at offset {}",
            view.size, view.offset, buffer, last->offset);
  }
  return Views{first, last};
}

// Calls copy(pointer) with no lock held, while the guard and a reference keep the memory in place.
template <typename Copy>
Result<> copyMappedRange(Buffer& buffer, const Mapping::View& view, Copy copy) {
  const SnatchGuard guard(buffer.device().snatchLock());
  Lock lock(Queue::of(buffer.device()).state().mutex);
  TRY(validateView(buffer, view));
  const Ref<Staging> staging = buffer.mapping()->staging;
  std::byte* data = buffer.mapping()->data + view.offset;
  lock.unlock();
  if (view.size != 0) {
    copy(data);
  }
  return {};
}

}  // namespace

Result<std::byte*> getMappedRange(Buffer& buffer, uint64_t offset, uint64_t size, bool isConst) {
  isConst |= buffer.device().allows(WGPUSkuaLenience_MappedRanges);
  Mapping::View view{offset, orRest(size, offset, buffer.size()), isConst};
  const Lock lock(Queue::of(buffer.device()).state().mutex);
  TRY_ASSIGN(const Views overlapped, validateView(buffer, view));

  // Const views that overlap become one, which keeps the list disjoint.
  auto& views = buffer.mapping()->views;
  if (overlapped.first == overlapped.last) {
    views.insert(overlapped.first, view);
  } else {
    const uint64_t end = std::max(view.end(), std::prev(overlapped.last)->end());
    view.offset = std::min(view.offset, overlapped.first->offset);
    view.size = end - view.offset;
    // The last one's node is used again, so that running out of memory cannot lose a view.
    auto node = views.extract(views.erase(overlapped.first, std::prev(overlapped.last)));
    node.value() = view;
    views.insert(std::move(node));
  }
  return buffer.mapping()->data + offset;
}

Result<> readMappedRange(Buffer& buffer, uint64_t offset, void* data, size_t size) {
  REQUIRE_ARRAY(data, size);
  return copyMappedRange(buffer, {offset, size, true},
                         [&](const std::byte* mapped) { std::memcpy(data, mapped, size); });
}

Result<> writeMappedRange(Buffer& buffer, uint64_t offset, const void* data, size_t size) {
  REQUIRE_ARRAY(data, size);
  return copyMappedRange(buffer, {offset, size, false},
                         [&](std::byte* mapped) { std::memcpy(mapped, data, size); });
}

}  // namespace skua
