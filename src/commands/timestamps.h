// For tracing: the timestamps of one run of some commands. They have query pools of their own, so
// the application's queries are as they would be without.
//
// As a rule the host resets and reads the queries, and the GPU only writes them. Commands that may
// run again before their times are read, and the workaround copy_trace_timestamps, have the GPU
// reset them, and *save* them by a copy to host memory.

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/handles.h"
#include "vulkan/memory.h"

namespace skua {

class Timestamps {
 public:
  explicit Timestamps(Device& device);
  Timestamps(const Timestamps&) = delete;
  Timestamps& operator=(const Timestamps&) = delete;
  ~Timestamps();

  // Each of these may be called once. Reusable commands do not save their timestamps. After each
  // run, other commands do that with a Timestamps which takes them from `source`, and which must
  // not outlast that.
  Result<> allocate(uint32_t count, bool isReusable);
  Result<> allocateFor(const Timestamps& source);

  // While translating. Neither needs memory. The timestamp 0 comes first, and outside a render
  // pass. close() comes after all the others.
  void write(VkCommandBuffer commandBuffer, uint32_t index) const;
  void close(VkCommandBuffer commandBuffer) const;

  // Once the GPU has finished. They are in ticks, and there are none if the commands never ran.
  std::span<uint64_t> read() noexcept;

 private:
  struct Pool;

  SKUA_COLD Result<> addPool();
  Result<> allocateResults();
  // Calls `function` with each pool, the first timestamp that it has, and how many.
  template <typename Function>
  void forEachPool(Function function) const;

  Device& device_;
  const Timestamps* source_ = this;  // Whose pools have the timestamps.
  std::vector<std::unique_ptr<Pool>> pools_;
  uint32_t count_ = 0;
  bool isResetByGpu_ = false;
  std::vector<uint64_t> ticks_;  // Empty if the commands are reusable.
  vk::BufferRange saved_;        // If close() saves them.
};

}  // namespace skua
