// The GPU memory to which the shaders of one recording report (wgsl/probes.h).
//
// Shaders reach it by an address in their push constants, so it takes nothing from the limits on
// bindings. That address is of a *context*, of which there is one for each pipeline in each pass
// and debug group. So a report can name those, although commands are sorted and bundles are shared.
// The memory has the contexts, then the slots of each shader, and then the log of prints. The
// command buffer begins by setting it up, and each of its submits is followed by a copy of the
// reports (queue/shader_reports.h). Nothing here changes once the recording is translated.

#pragma once

#include <map>
#include <vector>

#include "pipelines/probed_shader.h"

namespace skua {

// An encoder between two changes of its debug groups.
struct EncoderPlace final : RefCounted {
  std::string name;
  std::string label;
  std::vector<std::string> debugGroups;  // The outermost first, with those of the command encoder.
};

class ProbeMemory final : public RefCounted {
 public:
  struct Context {
    Ref<const ProbedPipeline> pipeline;
    Ref<const EncoderPlace> place;
    Ref<const EncoderPlace> placeInBundle;  // Null unless the pipeline is set in a bundle.
  };

  // Where the slots of one shader are. Offsets here count words from the start of the reports.
  struct Slots {
    const ProbedShader* shader;
    uint32_t offset;
  };

  explicit ProbeMemory(Device& device) : device_(device) {}

  // While encoding. Each returns the index of a context, which for a bundle is that of its first.
  uint32_t contextOf(const ProbedPipeline& pipeline, const Ref<const EncoderPlace>& place);
  uint32_t addContextsOf(const ProbeMemory& bundle, const Ref<const EncoderPlace>& place);

  // While translating. prepare() comes before all commands, and bind() after each pipeline's bind.
  Result<> prepare(VkCommandBuffer commandBuffer);
  void bind(VkCommandBuffer commandBuffer, uint32_t context) const;

  // For reading the reports.
  BufferPlace reports() const;
  uint32_t reportWords() const { return logOffset_ + 1 + logCapacity_ * recordWords_; }
  std::span<const Slots> slots() const { return slots_; }
  uint32_t logOffset() const { return logOffset_; }
  uint32_t logCapacity() const { return logCapacity_; }
  uint32_t recordWords() const { return recordWords_; }
  // The context of a ReportHeader. Null if it names none.
  const Context* find(uint32_t number) const {
    return number - 1 < contexts_.size() ? &contexts_[number - 1] : nullptr;
  }

 private:
  ~ProbeMemory() override { device_.free(memory_.range); }

  Result<std::vector<wgsl::ProbeContext>> layOut();

  Device& device_;
  std::vector<Context> contexts_;
  std::map<std::pair<const void*, const EncoderPlace*>, uint32_t> indices_;

  std::vector<Slots> slots_;
  uint32_t logOffset_ = 0;
  uint32_t logCapacity_ = 0;
  uint32_t recordWords_ = 0;
  vk::AddressedRange memory_;
};

}  // namespace skua
