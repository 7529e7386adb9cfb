#include "queue/buffer_writes.h"

#include <algorithm>
#include <queue>

namespace skua {
namespace {

// Up to this size the data goes into the command buffer. On an H100 that takes a few tenths of a
// microsecond, and a copy across the bus takes three microseconds.
constexpr uint64_t kLargestUpdate = 2048;

}  // namespace

uint64_t BufferWrites::bytes() const {
  uint64_t bytes = 0;
  for (const Write& write : writes_) {
    bytes += write.size;
  }
  return bytes;
}

void BufferWrites::add(const StagedPlace& source, BufferPlace destination, uint64_t size) {
  if (!writes_.empty()) {
    Write& last = writes_.back();
    if (last.destination.buffer == destination.buffer && last.end() == destination.offset &&
        last.source.buffer == source.buffer && last.source.offset + last.size == source.offset) {
      last.size += size;
      return;
    }
  }
  writes_.push_back({source, destination, size, writes_.size()});
}

// Sweeps over writes that are sorted by offset and leave no gap, keeping the newest at each byte.
void BufferWrites::keepNewest(std::span<Write> overlapping, std::vector<Write>& kept) {
  const auto isOlder = [](const Write* a, const Write* b) { return a->order < b->order; };
  std::priority_queue<const Write*, std::vector<const Write*>, decltype(isOlder)> open(isOlder);
  auto next = overlapping.begin();
  for (uint64_t position = next->destination.offset;;) {
    while (next != overlapping.end() && next->destination.offset <= position) {
      open.push(&*next++);
    }
    while (!open.empty() && open.top()->end() <= position) {
      open.pop();
    }
    if (open.empty()) {
      return;
    }
    Write piece = *open.top();
    const uint64_t end =
        next == overlapping.end() ? piece.end() : std::min(piece.end(), next->destination.offset);
    piece.source.offset += position - piece.destination.offset;
    piece.destination.offset = position;
    piece.size = end - position;
    kept.push_back(piece);
    position = end;
  }
}

void BufferWrites::removeOverlaps() {
  const auto byPlace = [](const Write& a, const Write& b) {
    return a.destination.buffer != b.destination.buffer
               ? std::less()(a.destination.buffer, b.destination.buffer)
               : a.destination.offset < b.destination.offset;
  };
  if (!std::is_sorted(writes_.begin(), writes_.end(), byPlace)) {
    std::sort(writes_.begin(), writes_.end(), byPlace);
  }

  std::vector<Write> disjoint;
  disjoint.reserve(writes_.size());
  for (auto first = writes_.begin(), last = first; first != writes_.end(); first = last) {
    uint64_t end = first->end();
    for (++last; last != writes_.end() && last->destination.buffer == first->destination.buffer &&
                 last->destination.offset < end;
         ++last) {
      end = std::max(end, last->end());
    }
    if (last - first == 1) {
      disjoint.push_back(*first);
    } else {
      keepNewest({first, last}, disjoint);
    }
  }
  // The copies are recorded with no barrier between them.
  SKUA_CHECK(std::ranges::adjacent_find(disjoint, [](const Write& a, const Write& b) {
               return a.destination.buffer == b.destination.buffer &&
                      a.end() > b.destination.offset;
             }) == disjoint.end());
  writes_ = std::move(disjoint);
}

template <typename Function>
void BufferWrites::forEachRun(Function function) const {
  SmallVector<VkBufferCopy, 64> regions;
  for (size_t i = 0; i < writes_.size(); ++i) {
    const Write& write = writes_[i];
    regions.push_back({write.source.offset, write.destination.offset, write.size});
    if (i + 1 == writes_.size() || writes_[i + 1].source.buffer != write.source.buffer ||
        writes_[i + 1].destination.buffer != write.destination.buffer) {
      function(write.source, write.destination.buffer,
               std::span<VkBufferCopy>(regions.data(), regions.size()));
      regions.clear();
    }
  }
}

Activities BufferWrites::plan(Device& device) {
  if (writes_.size() > 1) {
    removeOverlaps();
  }
  if (writes_.size() < Scatter::kFewestRegions) {
    return 0;
  }

  std::vector<Write> left;
  forEachRun([&](const StagedPlace& source, VkBuffer destination, std::span<VkBufferCopy> regions) {
    const auto isSmall = [](const VkBufferCopy& each) {
      return each.size <= Scatter::kLargestRegion;
    };
    size_t smallCount = std::partition(regions.begin(), regions.end(), isSmall) - regions.begin();
    while (smallCount >= Scatter::kFewestRegions) {
      const size_t count = std::min(smallCount, Scatter::kMostRegions);
      auto scatter = Scatter::create(device, source.buffer, destination, regions.first(count));
      if (!scatter) {
        break;
      }
      scatters_.push_back(std::move(scatter));
      regions = regions.subspan(count);
      smallCount -= count;
    }
    for (const VkBufferCopy& region : regions) {
      left.push_back({{source.buffer, region.srcOffset, source.bufferData},
                      {destination, region.dstOffset},
                      region.size});
    }
  });
  writes_ = std::move(left);
  return scatters_.empty() ? 0 : kDispatches;
}

void BufferWrites::record(const vk::DeviceFunctions& fn, VkCommandBuffer commands,
                          Barriers& barriers) const {
  forEachRun([&](const StagedPlace& source, VkBuffer destination, std::span<VkBufferCopy> regions) {
    uint32_t copyCount = 0;
    for (const VkBufferCopy& region : regions) {
      if (source.bufferData && region.size <= kLargestUpdate) {
        fn.CmdUpdateBuffer(commands, destination, region.dstOffset, region.size,
                           source.bufferData + region.srcOffset);
      } else {
        regions[copyCount++] = region;
      }
    }
    if (copyCount != 0) {
      fn.CmdCopyBuffer(commands, source.buffer, destination, copyCount, regions.data());
    }
  });
  for (const auto& scatter : scatters_) {
    if (!writes_.empty() || scatter != scatters_.front()) {
      barriers.wait();
    }
    scatter->record(commands);
  }
}

}  // namespace skua
