#include "resources/bind_group_layout.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "device/device.h"
#include "device/requirements.h"

namespace skua {
namespace {

// The bindings of a layout, as the key by which it is interned.
struct BindingList {
  struct Hash {
    // It takes the fields by which layouts commonly differ.
    size_t operator()(const BindingList& list) const {
      uint64_t hash = 0;
      for (const Binding& each : list.bindings) {
        for (const uint64_t field : std::initializer_list<uint64_t>{
                 each.binding, each.visibility, each.minBindingSize, each.bufferType,
                 each.hasDynamicOffset, each.samplerType, each.sampleType, each.viewDimension,
                 each.format, each.arraySize}) {
          hash = std::rotl(hash ^ field, 23) * 0x9E3779B97F4A7C15;
        }
      }
      return hash;
    }
  };

  bool operator==(const BindingList& other) const {
    return std::equal(bindings.begin(), bindings.end(), other.bindings.begin(),
                      other.bindings.end());
  }

  std::span<const Binding> bindings;
};

// It holds no references: a layout takes itself out when it goes. A key points into its layout.
struct SetLayoutTable final : DevicePart {
  static constexpr Kind kKind = SetLayouts;
  explicit SetLayoutTable(Device&) {}

  // Needs the lock. Null if there is no such layout, or it is on its way out.
  Ref<SetLayout> find(std::span<const Binding> bindings) {
    const auto found = layouts.find({bindings});
    const bool alive = found != layouts.end() && found->second->tryAddRef();
    return alive ? Ref<SetLayout>::adopt(found->second) : nullptr;
  }

  Mutex mutex{LockRank::Cache};
  std::unordered_map<BindingList, SetLayout*, BindingList::Hash> layouts;
};

}  // namespace

Result<Ref<SetLayout>> SetLayout::intern(Device& device, std::vector<Binding> bindings) {
  SetLayoutTable& table = device.part<SetLayoutTable>();
  {
    const Lock lock(table.mutex);
    if (Ref<SetLayout> existing = table.find(bindings)) {
      return existing;
    }
  }

  TRY_ASSIGN(Ref<SetShape> shape, SetShape::findOrCreate(device, bindings));
  auto layout = Ref<SetLayout>::adopt(new SetLayout(device, std::move(bindings), std::move(shape)));
  const Lock lock(table.mutex);
  if (Ref<SetLayout> existing = table.find(layout->bindings_)) {
    return existing;
  }
  table.layouts.erase({layout->bindings_});
  table.layouts.emplace(BindingList{layout->bindings_}, layout.get());
  return Ref<SetLayout>(layout);
}

SetLayout::SetLayout(Device& device, std::vector<Binding> bindings, Ref<SetShape> shape)
    : device_(device), bindings_(std::move(bindings)), shape_(std::move(shape)) {
  for (const Binding& binding : bindings_) {
    dynamicOffsetCount_ += binding.hasDynamicOffset;
    hasArrays_ |= binding.isArray();
  }
}

SetLayout::~SetLayout() {
  SetLayoutTable& table = device_.part<SetLayoutTable>();
  const Lock lock(table.mutex);
  const auto found = table.layouts.find({bindings_});
  if (found != table.layouts.end() && found->second == this) {
    table.layouts.erase(found);
  }
}

std::optional<uint32_t> SetLayout::indexOf(uint32_t binding) const {
  const auto found =
      std::lower_bound(bindings_.begin(), bindings_.end(), binding,
                       [](const Binding& each, uint32_t number) { return each.binding < number; });
  if (found == bindings_.end() || found->binding != binding) {
    return std::nullopt;
  }
  return found - bindings_.begin();
}

Result<Ref<BindGroupLayout>> BindGroupLayout::create(Device& device,
                                                     const WGPUBindGroupLayoutDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_ARRAY(desc.entries, desc.entryCount);
  REQUIRE(desc.entryCount <= device.limits().maxBindingsPerBindGroup, "{} entries exceed {}",
          desc.entryCount, NamedLimit(device, &WGPULimits::maxBindingsPerBindGroup));
  std::vector<Binding> bindings;
  bindings.reserve(desc.entryCount);
  for (size_t i = 0; i < desc.entryCount; ++i) {
    Result<Binding> binding = toBinding(desc.entries[i]);
    if (!binding) {
      return binding.takeError().within(
          format("entries[{}], binding {}", i, desc.entries[i].binding));
    }
    bindings.push_back(*binding);
  }
  Result<Ref<BindGroupLayout>> layout = create(device, std::move(bindings), 0, desc.label);
  if (!layout) {
    return layout.takeError().withNotes([&] {
      return "the entries are for the bindings " +
             listText(desc.entryCount, [&](size_t i) { return desc.entries[i].binding; });
    });
  }
  return layout;
}

Result<Ref<BindGroupLayout>> BindGroupLayout::create(Device& device, std::vector<Binding> bindings,
                                                     uint64_t exclusivePipeline,
                                                     WGPUStringView label) {
  std::sort(bindings.begin(), bindings.end());
  for (size_t i = 0; i < bindings.size(); ++i) {
    REQUIRE(i == 0 || bindings[i].binding != bindings[i - 1].binding, "binding {} appears twice",
            bindings[i].binding);
    TRY_WITHIN(validate(device, bindings[i]), "binding {}", bindings[i].binding);
  }
  BindingCounts counts;
  counts.add(bindings);
  TRY(counts.validate(device));

  TRY_ASSIGN(Ref<SetLayout> setLayout, SetLayout::intern(device, std::move(bindings)));
  return of(device, std::move(setLayout), exclusivePipeline, label);
}

Ref<BindGroupLayout> BindGroupLayout::of(Device& device, Ref<SetLayout> setLayout,
                                         uint64_t exclusivePipeline, WGPUStringView label) {
  auto layout = makeRef<BindGroupLayout>(device, WGPUBindGroupLayoutDescriptor{.label = label});
  layout->setLayout_ = std::move(setLayout);
  layout->exclusivePipeline_ = exclusivePipeline;
  layout->passOnLabel();
  return layout;
}

std::string BindGroupLayout::name() const {
  if (!pipeline_) {
    return Object::name();
  }
  const std::string origin = format("the {}layout of group {} of {}",
                                    isAutomatic() ? "automatic " : "", groupIndex_, *pipeline_);
  return isLabelled() ? format("{} ({})", Object::name(), origin) : origin;
}

}  // namespace skua
