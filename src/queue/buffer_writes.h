// The copies that writeBuffer has asked for since the last flush. Where they overlap the last one
// wins, and that is settled here on the CPU, so that they need no barrier between them.

#pragma once

#include <vector>

#include "commands/argument_kernel.h"

namespace skua {

class BufferWrites {
 public:
  bool empty() const { return writes_.empty(); }

  void add(BufferPlace source, BufferPlace destination, uint64_t size);

  // One vkCmdCopyBuffer serves each run of writes between the same two buffers.
  void record(const vk::DeviceFunctions& fn, VkCommandBuffer commands);

 private:
  struct Write {
    BufferPlace source;
    BufferPlace destination;
    uint64_t size;
    size_t order;

    uint64_t end() const { return destination.offset + size; }
  };

  static void keepNewest(std::span<Write> overlapping, std::vector<Write>& kept);

  std::vector<Write> writes_;
};

}  // namespace skua
