// The compute kernel that looks at values which only the GPU knows, before they are used. It reads
// them where they lie and writes them, side by side, to memory of the library's own. On the way it
// zeroes the arguments of an indirect draw or dispatch that WebGPU says must do nothing, lowers the
// count of a multi-draw to its limit, and turns timestamps into nanoseconds.
//
// This file has the kernel's interface. CheckedArguments (checked_arguments.h) drives it.

#pragma once

#include "commands/commands.h"
#include "device/device.h"
#include "pipelines/own_kernel.h"

namespace skua {

class ArgumentKernel final : public DevicePart {
 public:
  static constexpr Kind kKind = Arguments;

  // One dispatch can read this many *sources*, each of which is a range of a VkBuffer.
  static constexpr uint32_t kSourceCount = 6;
  static constexpr uint32_t kMostValuesPerRow = 64;

  // A *row* is the work of one ArgumentCheck, or of a part of one that has many values.
  struct Row {
    uint32_t start;  // In words, from the start of the source.
    uint32_t to;     // In words, from the start of the output.
    uint32_t limit;
    uint32_t operand;
    // The kernel reads these as one word, from its lowest bit up.
    uint32_t kind : 4;
    uint32_t source : 4;
    uint32_t wordsPerValue : 8;
    uint32_t gap : 8;  // In words, between two values in the source.
    uint32_t valueCount : 8;
  };

  struct Bindings {
    VkDescriptorBufferInfo output;
    VkDescriptorBufferInfo rows;  // The kernel never reads the first, so one row needs no memory.
    std::array<VkDescriptorBufferInfo, kSourceCount> sources;
  };

  struct Job {
    vk::DescriptorSet set;
    Row firstRow;
    uint32_t rowCount;

    bool isOneDispatch() const;
  };

  // ArgumentCheck::limit of a timestamp, or 0 if the device's ticks are nanoseconds already.
  static uint32_t timestampScale(const Device& device);

  explicit ArgumentKernel(Device& device);

  static OwnKernel& kernelOf(Device& device) { return device.part<ArgumentKernel>().kernel_; }
  static OwnKernel& kernelOfOneDispatch(Device& device) {
    return device.part<ArgumentKernel>().oneDispatch_;
  }

  // Compiles the kernel, the first time.
  Result<vk::DescriptorSet> createSet(const Bindings& bindings);
  void freeSet(vk::DescriptorSet set) const { kernel_.freeSet(set); }

  // Compiles what the job needs besides, the first time.
  Result<> prepare(const Job& job);
  // This disturbs the bound compute state.
  void dispatch(VkCommandBuffer commands, const Job& job) const;

 private:
  OwnKernel kernel_;
  OwnKernel oneDispatch_;  // It takes the same descriptor sets.
};

}  // namespace skua
