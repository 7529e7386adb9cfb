#include "replay/library.h"

#include "base/format.h"

namespace skua::replay {
namespace {

// The additions of Skua's that a peer has under another name, with the same parameters.
struct Synonym {
  ShapeId call;
  const char* inDawn;
  const char* inWgpuNative;
};
constexpr Synonym kSynonyms[] = {
    {id::kComputePassEncoderSkuaWriteTimestamp, "wgpuComputePassEncoderWriteTimestamp",
     "wgpuComputePassEncoderWriteTimestamp"},
    {id::kRenderPassEncoderSkuaWriteTimestamp, "wgpuRenderPassEncoderWriteTimestamp",
     "wgpuRenderPassEncoderWriteTimestamp"},
    {id::kRenderPassEncoderSkuaMultiDrawIndirect, "wgpuRenderPassEncoderMultiDrawIndirect",
     nullptr},
    {id::kRenderPassEncoderSkuaMultiDrawIndexedIndirect,
     "wgpuRenderPassEncoderMultiDrawIndexedIndirect", nullptr},
    {id::kCommandEncoderSkuaClearTexture, nullptr, "wgpuCommandEncoderClearTexture"},
};

template <typename Value, typename... Args>
auto invokerFor(Value (*)(Args...)) {
  return +[](WGPUProc function, Word* words) {
    Words<Args...>::apply(reinterpret_cast<Value (*)(Args...)>(function), words);
  };
}

}  // namespace

Library::Library(const Finder& find) {
  DevicePoll = reinterpret_cast<decltype(DevicePoll)>(find("wgpuDevicePoll"));
  dialect_ = DevicePoll                    ? Dialect::WgpuNative
             : find("wgpuDeviceTick")      ? Dialect::Dawn
             : find("wgpuSkuaSetLogLevel") ? Dialect::Skua
                                           : Dialect::Standard;
#define SKUA_FUNCTION(Name)                                              \
  Name = reinterpret_cast<decltype(Name)>(findEntry(find, id::k##Name)); \
  entries_[id::k##Name].invoke = invokerFor(Name);
#include "replay/lists.inc"
  AdapterInfoFreeMembers =
      reinterpret_cast<decltype(AdapterInfoFreeMembers)>(find("wgpuAdapterInfoFreeMembers"));
}

WGPUProc Library::findEntry(const Finder& find, ShapeId call) {
  WGPUProc& function = entries_[call].function;
  const bool isExtension = kShapes[call].has(trait::kExtension);
  if (!isExtension || isSkua()) {
    function = find(std::string(nameOf(call)).c_str());
  }
  if (!isExtension && !function) {
    throw Failure(format("it is no library with the stable webgpu.h, since it has no function {}",
                         nameOf(call)));
  }
  for (const Synonym& synonym : kSynonyms) {
    const char* name = isDawn() ? synonym.inDawn : isWgpuNative() ? synonym.inWgpuNative : nullptr;
    if (synonym.call == call && name) function = find(name);
  }
  return function;
}

void Library::release(uint16_t objectType, void* handle) const {
  static constexpr ShapeId kReleases[] = {
#define SKUA_OBJECT(Name) id::k##Name##Release,
#include "replay/lists.inc"  // NOLINT(readability-duplicate-include)
  };
  if (has(kReleases[objectType])) call(kReleases[objectType], Words(handle).data());
}

}  // namespace skua::replay
