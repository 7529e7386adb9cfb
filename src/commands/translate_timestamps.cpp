// The translator's part for the timestamps of a trace (gpu_timer.h).

#include "commands/translator.h"

namespace skua {
namespace {

// It orders no memory, and is none of the program's barriers.
void keepWorkApart(const vk::DeviceFunctions& fn, VkCommandBuffer commands) {
  const VkMemoryBarrier2 barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                 .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                 .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .memoryBarrierCount = 1,
                              .pMemoryBarriers = &barrier};
  fn.CmdPipelineBarrier2(commands, &info);
}

}  // namespace

SKUA_NOINLINE void Translator::translate(const command::TraceTimestamp& timestamp) {
  recording_.timer->write(commands_, timestamp.index, barriers_.count());
  if (timestamp.holdsBack) {
    keepWorkApart(fn_, commands_);
  }
}

SKUA_NOINLINE void Translator::translate(const command::TimeAlone& alone) {
  if (alone.needsBarrier) {
    keepWorkApart(fn_, commands_);
  }
  recording_.timer->write(commands_, alone.index, barriers_.count());
}

}  // namespace skua
