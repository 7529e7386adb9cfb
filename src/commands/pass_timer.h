// For tracing: the GPU's timestamps around each pass of one recording.
//
// They have query pools of their own, so the application's queries are as they would be without.
// The command buffer ends by copying them to host memory, because vkGetQueryPoolResults waits for
// the whole device on lavapipe. A pass that cannot be timed is left out, and that is no error.
//
// A reusable recording may run again before its times are read. So it does not copy them itself:
// each of its submits is followed by a recording that has no commands, and whose timer does that.

#pragma once

#include <string>
#include <vector>

#include "commands/commands.h"

namespace skua {

class Recording;

class PassTimer {
 public:
  struct Pass {
    ObjectType type;
    std::string label;
    std::string lastPipeline;
    uint64_t start = 0;  // In ticks, after read().
    uint64_t end = 0;
  };

  explicit PassTimer(Device& device) : device_(device) {}
  PassTimer(const PassTimer&) = delete;
  PassTimer& operator=(const PassTimer&) = delete;
  ~PassTimer();

  // While encoding. beginPass() gives the recording a timer, if the device's work is being traced.
  static void beginPass(Recording& recording, const Object& pass) noexcept;
  static void endPass(Recording& recording, const Object* lastPipeline) noexcept;

  // While translating. Neither needs memory. save() comes after all the commands, and copies the
  // timestamps to where read() finds them.
  void translate(VkCommandBuffer commandBuffer, const command::TimePass& time) const;
  void save(VkCommandBuffer commandBuffer) const;

  // Makes this timer, which has no passes, save those of one submit of a reusable recording. That
  // recording's timer is `source`, which must last until this one is reset.
  Result<> saveFor(const PassTimer& source);
  bool hasPasses() const { return !passes_.empty(); }

  // Once the GPU has finished with the recording. Empty if it never ran.
  std::span<const Pass> read() noexcept;

  void reset() noexcept;

 private:
  Result<> add(CommandList& commands, const Object& pass);
  Result<> addPool();
  Result<> addResults();
  uint32_t queriesIn(size_t chunk) const;

  Device& device_;
  std::vector<Pass> passes_;
  bool isOpen_ = false;
  bool isBroken_ = false;  // A timestamp may be missing, and copying it would wait for ever.

  // Queries come in chunks. A pool outlasts reset(), and its memory for results does not.
  std::vector<VkQueryPool> pools_;
  std::vector<vk::BufferRange> results_;
  const PassTimer* source_ = this;  // Whose pools have the timestamps.
};

}  // namespace skua
