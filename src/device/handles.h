// Each class is its own C handle. These convert between the two, and need no definitions.

#pragma once

#include <skua/skua.h>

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
#define SKUA_DECLARE_HANDLE(Name, Handle)                                         \
  class Name;                                                                     \
  inline Name* fromApi(Handle handle) { return reinterpret_cast<Name*>(handle); } \
  inline Handle toApi(Name* object) { return reinterpret_cast<Handle>(object); }
// NOLINTEND(bugprone-macro-parentheses)
#define SKUA_DECLARE_STANDARD_HANDLE(Name) SKUA_DECLARE_HANDLE(Name, WGPU##Name)
SKUA_HANDLES(SKUA_DECLARE_STANDARD_HANDLE)
SKUA_DECLARE_HANDLE(Borrow, WGPUSkuaBorrow)
SKUA_DECLARE_HANDLE(SharedFence, WGPUSkuaSharedFence)
#undef SKUA_DECLARE_STANDARD_HANDLE
#undef SKUA_DECLARE_HANDLE

}  // namespace skua
