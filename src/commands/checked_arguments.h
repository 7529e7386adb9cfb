// The GPU's side of a recording's argument checks: the memory that has the checked values, and the
// dispatches of the ArgumentKernel that fill it.
//
// Checks run in *groups*, such as all those of one render pass. The values of a group lie one after
// another in the order in which its checks were added, wherever they came from, so that
// neighbouring draws can be one multi-draw. A group is nearly always one dispatch.
//
// A chain of indirect dispatches has a tiny group for each. So small groups share their memory, and
// a job takes the descriptor set of a recent one that has the same bindings.
//
// A dispatch binds each VkBuffer from the first value that it reads there to the last. Tools count
// every byte of a binding as read. So the caller must record a barrier before a group, even if the
// values themselves need none, as well as after it.

#pragma once

#include <vector>

#include "commands/argument_kernel.h"

namespace skua {

class Barriers;

class CheckedArguments {
 public:
  explicit CheckedArguments(Device& device) : device_(device) {}
  CheckedArguments(const CheckedArguments&) = delete;
  CheckedArguments& operator=(const CheckedArguments&) = delete;
  ~CheckedArguments() { reset(); }

  // Adds the recording's check number `index` to the open group. `buffer` is the start of the
  // buffer that has its values.
  void add(uint32_t index, const ArgumentCheck& check, BufferPlace buffer);
  // Gives the open group, which must not be empty, its memory.
  Result<> closeGroup();

  // Records the dispatches of the group that was closed last, any number of times. It disturbs the
  // bound compute state.
  void recordGroup(VkCommandBuffer commands, Barriers& barriers) const;
  // Whether a binding of that group spans several buffers, and so perhaps the values that another
  // group writes. Otherwise it needs no barrier between itself and other groups.
  bool spansBuffers() const { return spansBuffers_; }

  // Where the checked values of a check in a closed group are.
  BufferPlace placeOf(uint32_t index) const {
    const vk::BufferRange& output = memory_[places_[index].memory];
    return {output.buffer, output.offset + places_[index].offset};
  }

  void reset() noexcept;
  // How much memory the lists use.
  size_t bytes() const;
  void shrink_to_fit();

 private:
  struct Place {
    uint32_t memory;  // A position in `memory_`.
    uint64_t offset;
  };

  // A row of the kernel's, before the bindings are known that its two offsets count from.
  struct OpenRow {
    BufferPlace buffer;
    uint64_t start;  // From the start of `buffer`.
    uint64_t to;  // From the start of the group's values, and once it is closed, of their memory.
    uint32_t source;  // A position in `sources_`.
    ArgumentKernel::Row row;

    uint64_t size() const { return uint64_t{4} * row.wordsPerValue * row.valueCount; }
    uint64_t sizeInSource() const { return size() + uint64_t{4} * row.gap * (row.valueCount - 1); }
  };

  struct Set {
    ArgumentKernel::Bindings bindings;
    vk::DescriptorSet set;
  };

  Result<Place> placeGroup(uint64_t size);
  Result<vk::DescriptorSet> setFor(const ArgumentKernel::Bindings& bindings);
  Result<vk::BufferRange> allocate(uint64_t size, vk::MemoryUse use);
  void findSources(std::span<OpenRow> rows);
  Result<> addJobs(std::span<OpenRow> rows, const VkDescriptorBufferInfo& output,
                   uint64_t outputStart);
  Result<> addJob(std::span<const OpenRow> rows, const VkDescriptorBufferInfo& output,
                  uint64_t outputStart);

  Device& device_;
  std::vector<Place> places_;  // By the index of the check.
  std::vector<vk::BufferRange> memory_;
  Place shared_{kNoIndex, 0};  // The free part of the memory that small groups share.
  std::vector<Set> sets_;
  std::vector<ArgumentKernel::Job> jobs_;
  size_t firstJobOfGroup_ = 0;
  bool spansBuffers_ = false;

  // These describe the open group.
  std::vector<uint32_t> checks_;
  std::vector<OpenRow> rows_;
  std::vector<VkDescriptorBufferInfo> sources_;
  size_t mostRows_ = 0;  // That any group has had since reset().
};

}  // namespace skua
