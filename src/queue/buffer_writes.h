// The copies that writeBuffer has asked for since the last flush. Where they overlap the last one
// wins, and that is worked out here on the CPU, so that they need no order on the GPU.

#pragma once

#include <vector>

#include "commands/barriers.h"
#include "commands/scatter.h"
#include "vulkan/memory.h"

namespace skua {

class BufferWrites {
 public:
  bool empty() const { return writes_.empty() && scatters_.empty(); }
  uint64_t bytes() const;
  size_t copyCount() const { return writes_.size(); }

  void add(const StagedPlace& source, BufferPlace destination, uint64_t size);

  // After the last add(). Returns what record() will do besides transfers.
  Activities plan(Device& device);
  void record(const vk::DeviceFunctions& fn, VkCommandBuffer commands, Barriers& barriers) const;

 private:
  struct Write {
    StagedPlace source;
    BufferPlace destination;
    uint64_t size;
    size_t order;

    uint64_t end() const { return destination.offset + size; }
  };

  static void keepNewest(std::span<Write> overlapping, std::vector<Write>& kept);
  void removeOverlaps();
  // Calls function(source, destination, regions) for each run of writes between two VkBuffers.
  template <typename Function>
  void forEachRun(Function function) const;

  std::vector<Write> writes_;
  std::vector<std::unique_ptr<Scatter>> scatters_;
};

}  // namespace skua
