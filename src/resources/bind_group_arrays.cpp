// The part of BindGroup that binds arrays. Each element meets the rules of a single binding.
//
// A program gives an array's elements in one of two ways. One entry has all of them, in a
// WGPUSkuaBindingArray. Or each has an entry of its own, whose number is that of the array plus the
// element's index, as in the WebGPU proposal "Sized Binding Arrays".

#include "device/device.h"
#include "device/requirements.h"
#include "resources/bind_group.h"
#include "resources/binding_arrays.h"
#include "resources/binding_text.h"
#include "resources/sampler.h"

namespace skua {
namespace {

bool hasResource(const WGPUBindGroupEntry& entry) {
  return entry.buffer || entry.sampler || entry.textureView;
}

// An element of the list that suits the binding, as an entry for a single binding.
WGPUBindGroupEntry elementOf(const WGPUSkuaBindingArray& array, BindingKind kind, size_t index) {
  if (kind == BindingKind::Buffer) {
    const auto [buffer, offset, size] = array.buffers[index];
    return {.buffer = buffer, .offset = offset, .size = size};
  }
  if (kind == BindingKind::Sampler) return {.sampler = array.samplers[index]};
  return {.textureView = array.textureViews[index]};
}

// Returns how many elements the array gives.
Result<size_t> validateLists(const Binding& binding, const WGPUSkuaBindingArray& array) {
  REQUIRE_ARRAY(array.buffers, array.bufferCount);
  REQUIRE_ARRAY(array.samplers, array.samplerCount);
  REQUIRE_ARRAY(array.textureViews, array.textureViewCount);
  const bool isBuffer = binding.kind == BindingKind::Buffer;
  const bool isSampler = binding.kind == BindingKind::Sampler;
  const struct {
    const char* name;
    size_t count;
    bool suits;
  } lists[] = {{"buffers", array.bufferCount, isBuffer},
               {"samplers", array.samplerCount, isSampler},
               {"texture views", array.textureViewCount, !isBuffer && !isSampler}};
  size_t count = 0;
  for (const auto& list : lists) {
    REQUIRE(list.suits || list.count == 0, "the array has {} {}, but each element must be {}",
            list.count, list.name, binding.kind);
    count += list.count;
  }
  REQUIRE(count <= binding.arraySize,
          "the array has {} elements, but the layout's bindingArraySize is {}", count,
          binding.arraySize);
  return count;
}

// Which entry gives each descriptor of a layout that has arrays.
class EntryPlaces {
 public:
  explicit EntryPlaces(const BindGroupLayout& layout) : layout_(layout), firsts_({0}) {
    for (const Binding& binding : layout.bindings()) {
      firsts_.push_back(firsts_.back() + binding.arraySize);
    }
  }

  Result<> assign(std::span<const WGPUBindGroupEntry> entries) {
    REQUIRE(entries.size() <= descriptorCount(), "{} is {}, and {} takes at most {}",
            spelled("entryCount"), entries.size(), layout_, descriptorCount());
    entries_.resize(descriptorCount());
    for (const WGPUBindGroupEntry& entry : entries) {
      TRY_WITHIN(assign(entry), "entries[{}]", &entry - entries.data());
    }
    for (size_t i = 0; i < layout_.bindings().size(); ++i) {
      const auto given = entriesOf(i);
      REQUIRE(std::any_of(given.begin(), given.end(), std::identity()),
              "binding {} is missing\n{} takes {} there", layout_.bindings()[i].binding, layout_,
              layout_.bindings()[i]);
    }
    return {};
  }

  size_t descriptorCount() const { return firsts_.back(); }
  // These take an index among the layout's bindings. An element that has no entry has null.
  size_t firstDescriptorOf(size_t index) const { return firsts_[index]; }
  std::span<const WGPUBindGroupEntry* const> entriesOf(size_t index) const {
    return {entries_.data() + firsts_[index], firsts_[index + 1] - firsts_[index]};
  }

 private:
  Result<> assign(const WGPUBindGroupEntry& entry) {
    TRY(validateChain(entry));
    const std::span<const Binding> bindings = layout_.bindings();
    const auto after =
        std::partition_point(bindings.begin(), bindings.end(),
                             [&](const auto& each) { return each.binding <= entry.binding; });
    REQUIRE(after != bindings.begin() && entry.binding - after[-1].binding < after[-1].arraySize,
            "{} has no binding {}, and no array that reaches it", layout_, entry.binding);
    const uint32_t element = entry.binding - after[-1].binding;
    REQUIRE(element == 0 || !findInChain<WGPUSkuaBindingArray>(entry),
            "it gives a whole array, but {} is element {} of binding {}", entry.binding, element,
            after[-1].binding);
    const size_t descriptor = firsts_[after - 1 - bindings.begin()] + element;
    REQUIRE(!std::exchange(entries_[descriptor], &entry), "binding {} appears twice",
            entry.binding);
    return {};
  }

  const BindGroupLayout& layout_;
  std::vector<size_t> firsts_;  // Of each binding, and then the end.
  std::vector<const WGPUBindGroupEntry*> entries_;
};

}  // namespace

Result<> BindGroup::bindWithArrays(std::span<const WGPUBindGroupEntry> entries) {
  EntryPlaces places(*layout_);
  TRY(places.assign(entries));
  arrays_ = std::make_unique<BindingArrays>(device());

  std::vector<Descriptor> descriptors(places.descriptorCount());  // Their handles are null.
  bool needsSet = true;
  const SnatchGuard guard(device().snatchLock());
  for (size_t i = 0; i < layout_->bindings().size(); ++i) {
    const Binding& binding = layout_->bindings()[i];
    const std::span<const WGPUBindGroupEntry* const> given = places.entriesOf(i);
    Descriptor* const first = &descriptors[places.firstDescriptorOf(i)];
    const bool isWhole = given[0] && findInChain<WGPUSkuaBindingArray>(*given[0]);
    for (uint32_t element = 0; element < binding.arraySize; ++element) {
      const WGPUBindGroupEntry* entry = given[element];
      if (!entry) continue;
      REQUIRE(element == 0 || !isWhole,
              "binding {} is element {} of binding {}, whose entry gives the whole array",
              entry->binding, element, binding.binding);
      Result<bool> alive = isWhole ? bind(binding, *entry, guard, *first)
                                   : bindElement(binding, *entry, guard, first[element]);
      if (!alive) {
        return inEntry(alive.takeError(), *layout_, binding, *entry, entry - entries.data());
      }
      needsSet &= *alive;
    }
    TRY(fillUnbound(binding, {first, binding.arraySize}));
  }

  arrays_->finish(guard);
  hasArrays_ = hasTrackedResources_ = true;
  return needsSet ? createSet(descriptors.data()) : Result<>();
}

Result<bool> BindGroup::bindArray(const Binding& binding, const WGPUBindGroupEntry& entry,
                                  const WGPUSkuaBindingArray& array, const SnatchGuard& guard,
                                  Descriptor* descriptors) {
  REQUIRE_FEATURE(device(), true, SkuaBindingArrays, "a binding array needs");
  REQUIRE(!hasResource(entry),
          "an entry that gives an array must have no buffer, sampler or textureView of its own");
  TRY_ASSIGN(const size_t count, validateLists(binding, array));
  REQUIRE(binding.isArray() || (count == 1 && hasResource(elementOf(array, binding.kind, 0))),
          "its one element cannot be unbound, since an array of 1 is a single binding");
  bool areAllAlive = true;
  for (size_t i = 0; i < count; ++i) {
    const WGPUBindGroupEntry element = elementOf(array, binding.kind, i);
    if (!hasResource(element)) continue;
    Result<bool> alive = bindElement(binding, element, guard, descriptors[i]);
    if (!alive) return alive.takeError().within(format("element {}", i));
    areAllAlive &= *alive;
  }
  return areAllAlive;
}

// bind() adds the element to the lists of single bindings, and this moves it to the arrays.
Result<bool> BindGroup::bindElement(const Binding& binding, const WGPUBindGroupEntry& element,
                                    const SnatchGuard& guard, Descriptor& descriptor) {
  TRY_ASSIGN(const bool isAlive, bind(binding, element, guard, descriptor));
  if (binding.isArray() && binding.kind == BindingKind::Buffer) {
    arrays_->add(buffers_.back());
    buffers_.pop_back();
  } else if (binding.isArray() && binding.kind != BindingKind::Sampler) {
    arrays_->add(textures_.back());
    textures_.pop_back();
  }
  return isAlive;
}

// With nullDescriptor, a null buffer or image view reads as zero and ignores writes. Vulkan has no
// such sampler, so a default one stands in.
Result<> BindGroup::fillUnbound(const Binding& binding, std::span<Descriptor> descriptors) {
  Ref<Sampler> standIn;
  for (Descriptor& descriptor : descriptors) {
    if (binding.kind == BindingKind::Buffer && !descriptor.buffer.buffer) {
      descriptor.buffer = {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    } else if (binding.kind == BindingKind::Sampler && !descriptor.image.sampler) {
      if (!standIn) {
        WGPUSamplerDescriptor desc = WGPU_SAMPLER_DESCRIPTOR_INIT;
        if (binding.samplerType == WGPUSamplerBindingType_Comparison) {
          desc.compare = WGPUCompareFunction_Never;
        }
        TRY_ASSIGN(standIn, Sampler::create(device(), desc));
        samplers_.push_back(standIn.get());
        standIn->addRef();
      }
      descriptor.image = {.sampler = standIn->handle()};
    }
  }
  return {};
}

}  // namespace skua
