// wgpu-native's binding arrays, as Skua's. A descriptor that has none reaches the core as it is.

#include <wgpu.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "common/chain.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

namespace {

// No layout has more entries. A count above this is garbage, which the core refuses unread.
constexpr size_t kMostEntries = 1 << 20;

// The entries of a descriptor in the core's terms, with all that they point to.
struct LayoutEntries {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  std::deque<Chain> chains;

  void translate(WGPUBindGroupLayoutEntry& entry) {
    Chain& chain = chains.emplace_back(
        entry.nextInChain, std::initializer_list<uint32_t>{WGPUSType_BindGroupLayoutEntryExtras});
    if (const auto* extras =
            chain.find<WGPUBindGroupLayoutEntryExtras>(WGPUSType_BindGroupLayoutEntryExtras)) {
      entry.bindingArraySize = extras->count;
    }
    entry.nextInChain = chain.head();
  }
};

struct GroupEntries {
  std::vector<WGPUBindGroupEntry> entries;
  std::deque<Chain> chains;
  std::deque<std::vector<WGPUSkuaBufferBinding>> buffers;

  void translate(WGPUBindGroupEntry& entry) {
    Chain& chain = chains.emplace_back(
        entry.nextInChain, std::initializer_list<uint32_t>{WGPUSType_BindGroupEntryExtras});
    const auto* extras = chain.find<WGPUBindGroupEntryExtras>(WGPUSType_BindGroupEntryExtras);
    // An entry's own resource comes first there.
    if (extras && !entry.buffer && !entry.sampler && !entry.textureView) {
      chain.add(WGPUSkuaBindingArray{.chain = {nullptr, WGPUSType_SkuaBindingArray},
                                     .bufferCount = extras->bufferCount,
                                     .buffers = buffersOf(*extras, entry),
                                     .samplerCount = extras->samplerCount,
                                     .samplers = extras->samplers,
                                     .textureViewCount = extras->textureViewCount,
                                     .textureViews = extras->textureViews});
    }
    entry.nextInChain = chain.head();
  }

  const WGPUSkuaBufferBinding* buffersOf(const WGPUBindGroupEntryExtras& extras,
                                         const WGPUBindGroupEntry& entry) {
    if (!extras.buffers || extras.bufferCount > kMostEntries) {
      return nullptr;
    }
    std::vector<WGPUSkuaBufferBinding>& list = buffers.emplace_back();
    for (WGPUBuffer buffer : std::span(extras.buffers, extras.bufferCount)) {
      list.push_back({buffer, entry.offset, entry.size == 0 ? WGPU_WHOLE_SIZE : entry.size});
    }
    return list.data();
  }
};

// With no memory for the translation, the core gets the extras, and makes an invalid object.
template <typename Entries, typename Descriptor, typename Create>
auto withCoreEntries(const Descriptor* descriptor, const char* call, Create create) {
  const bool isReadable =
      descriptor && descriptor->entries && descriptor->entryCount <= kMostEntries;
  const std::span given(isReadable ? descriptor->entries : nullptr,
                        isReadable ? descriptor->entryCount : 0);
  if (std::none_of(given.begin(), given.end(), [](const auto& each) { return each.nextInChain; })) {
    return create(descriptor);
  }
  std::optional<Entries> translated;
  const bool isTranslated = core::attempt([&] {
    translated.emplace().entries.assign(given.begin(), given.end());
    for (auto& entry : translated->entries) {
      if (entry.nextInChain) translated->translate(entry);
    }
  });
  Descriptor desc = *descriptor;
  if (isTranslated) {
    desc.entries = translated->entries.data();
  } else {
    logOutOfMemory(call);
  }
  return create(&desc);
}

}  // namespace

WGPUBindGroupLayout wgpuDeviceCreateBindGroupLayout(
    WGPUDevice device, const WGPUBindGroupLayoutDescriptor* descriptor) {
  return withCoreEntries<LayoutEntries>(descriptor, __func__, [&](const auto* desc) {
    return counted(core::wgpuDeviceCreateBindGroupLayout(device, desc));
  });
}

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device,
                                        const WGPUBindGroupDescriptor* descriptor) {
  return withCoreEntries<GroupEntries>(descriptor, __func__, [&](const auto* desc) {
    return counted(core::wgpuDeviceCreateBindGroup(device, desc));
  });
}
