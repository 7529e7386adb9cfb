// What messages call a pipeline. The pipeline shares it with the layouts that come from it, which
// may outlive the pipeline and must keep neither it nor its shaders alive.

#pragma once

#include <array>
#include <string>

#include "device/object.h"
#include "trace/trace.h"

namespace skua {

struct EntryPointName {
  std::string function;
  Label moduleLabel;
};

// 'main' of shader module "kernels".
std::string toText(const EntryPointName& name);

struct PipelineName final : RefCounted {
  explicit PipelineName(const Object& pipeline)
      : type(pipeline.type()), label(pipeline.copyLabel()) {}

  const ObjectType type;
  Label label;  // The pipeline keeps it equal to its own.
  size_t stageCount = 0;
  std::array<EntryPointName, 2> stages;
};

// compute pipeline "blur", or else: unlabelled compute pipeline ('main' of shader module
// "kernels").
std::string toText(const PipelineName& name);

// Tells the trace, if there is one, what the pipeline is called now. Give it 0 for a new pipeline.
// Returns the pipeline's id there.
trace::PipelineId describeInTrace(const PipelineName& name, trace::PipelineId id) noexcept;

}  // namespace skua
