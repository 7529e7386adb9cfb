// Each class is its own C handle. These convert between the two, and need no definitions.

#pragma once

#include <webgpu/webgpu.h>

#define SKUA_HANDLES(X)  \
  X(Adapter)             \
  X(BindGroup)           \
  X(BindGroupLayout)     \
  X(Buffer)              \
  X(CommandBuffer)       \
  X(CommandEncoder)      \
  X(ComputePassEncoder)  \
  X(ComputePipeline)     \
  X(Device)              \
  X(Instance)            \
  X(PipelineLayout)      \
  X(QuerySet)            \
  X(Queue)               \
  X(RenderBundle)        \
  X(RenderBundleEncoder) \
  X(RenderPassEncoder)   \
  X(RenderPipeline)      \
  X(Sampler)             \
  X(ShaderModule)        \
  X(Surface)             \
  X(Texture)             \
  X(TextureView)

namespace skua {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define SKUA_DECLARE_HANDLE(Name)                                                     \
  class Name;                                                                         \
  inline Name* fromApi(WGPU##Name handle) { return reinterpret_cast<Name*>(handle); } \
  inline WGPU##Name toApi(Name* object) { return reinterpret_cast<WGPU##Name>(object); }
// NOLINTEND(bugprone-macro-parentheses)
SKUA_HANDLES(SKUA_DECLARE_HANDLE)
#undef SKUA_DECLARE_HANDLE

}  // namespace skua
