// The events of a GPU's track, the flows that lead there and back, and the names of pipelines.
// What trace.h promises holds here too.

#pragma once

#include <array>
#include <span>
#include <string>

#include "trace/trace.h"

namespace skua::trace {

struct PipelineNames {
  std::string_view kind;
  std::string_view label;
  std::string_view entryPoints;
  std::string_view module;
};

// Says what a pipeline is called from now on. Give it 0 for a new one. Returns the pipeline's id,
// which stays 0 if there is no memory, or no id is left.
SKUA_COLD PipelineId describePipeline(PipelineId id, const PipelineNames& names) noexcept;

struct PipelineUse {
  PipelineId pipeline;
  uint64_t count;  // Of dispatches or draws.
};

// Some work of the GPU's, between two timestamps.
struct GpuWork {
  enum class Category : uint8_t { Pass, Group, Copies, Dispatch, Draw };

  struct Figure {
    const char* name = nullptr;  // Null if there is no such figure.
    uint64_t value = 0;
  };

  Category category;
  bool isItemised = false;  // Of a pass: each of its dispatches or draws has an event too.
  PipelineId pipeline = 0;  // Of a dispatch or a draw, which is named for it.
  std::string_view kind;    // A literal.
  std::string_view label;
  std::string_view within;            // Of a debug group: those around it.
  std::span<const PipelineUse> uses;  // Of a pass.
  std::array<Figure, 3> figures;
};

// The GPU has finished a submit: first its work, in the order of starting, and then the submit
// itself. Callbacks that name it get a flow from then on.
void addWork(const Submit& submit, const GpuWork& work, Nanoseconds start, Nanoseconds end,
             uint32_t barriers) noexcept;
void addFlowToWork(const Submit& submit, Nanoseconds start) noexcept;
void finish(const Submit& submit) noexcept;

void addCallbackFlow(SubmitId id, uint32_t track, Nanoseconds start) noexcept;

}  // namespace skua::trace
