#include "resources/binding_text.h"

#include <map>

#include "device/device.h"
#include "resources/buffer.h"
#include "resources/sampler.h"
#include "resources/texture_view.h"

namespace skua {
namespace {

// A member of a layout entry, under the name that webgpu.h gives it.
struct EntryField {
  template <typename Value>
  EntryField(std::string_view name, const Value& value) : name(name), value(format("{}", value)) {}

  std::string_view name;
  std::string value;
};

// Two bindings of one kind have the same fields, in the same order.
std::vector<EntryField> fieldsOf(const Binding& binding, bool withArraySize) {
  std::vector<EntryField> fields;
  switch (binding.kind) {
    case BindingKind::Buffer:
      fields = {{"type", binding.bufferType},
                {"hasDynamicOffset", binding.hasDynamicOffset},
                {"minBindingSize", binding.minBindingSize}};
      break;
    case BindingKind::Sampler: fields = {{"type", binding.samplerType}}; break;
    case BindingKind::Texture:
      fields = {{"sampleType", binding.sampleType},
                {"viewDimension", binding.viewDimension},
                {"multisampled", binding.multisampled}};
      break;
    case BindingKind::StorageTexture:
      fields = {{"access", binding.access},
                {"format", binding.format},
                {"viewDimension", binding.viewDimension}};
      break;
    case BindingKind::ExternalTexture: break;
  }
  if (withArraySize) {
    fields.emplace_back("bindingArraySize", binding.arraySize);
  }
  fields.emplace_back("visibility", shaderStageText(binding.visibility));
  return fields;
}

// One of the two may be null.
std::string differenceText(const Binding* ofGroup, const Binding* ofPipeline) {
  const uint32_t number = (ofGroup ? ofGroup : ofPipeline)->binding;
  if (!ofGroup || !ofPipeline || ofGroup->kind != ofPipeline->kind) {
    return format("binding {} is {} in the group's layout, but {} in the pipeline's", number,
                  ofGroup ? toText(*ofGroup) : "missing",
                  ofPipeline ? toText(*ofPipeline) : "missing");
  }
  const std::vector<EntryField> given = fieldsOf(*ofGroup, true);
  const std::vector<EntryField> needed = fieldsOf(*ofPipeline, true);
  std::string text;
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i].value != needed[i].value) {
      text +=
          format("{} {} {} in the group's layout, but {} in the pipeline's",
                 text.empty() ? "has" : "; and", given[i].name, given[i].value, needed[i].value);
    }
  }
  return format("binding {} {}", number, text);
}

std::string extraEntryText(const BindGroupLayout& layout, size_t index, uint32_t binding) {
  std::string text =
      format("entries[{}] is extra, since the layout has no binding {}", index, binding);
  if (layout.isAutomatic()) {
    text +=
        format(": the shader does not use @group({}) @binding({})", layout.groupIndex(), binding);
  }
  return text;
}

// What a bind group entry gives, which need not be what its layout takes.
std::string resourceText(const WGPUBindGroupEntry& entry) {
  if (entry.buffer) {
    return format("{} of {} from offset {}",
                  entry.size == WGPU_WHOLE_SIZE ? "the rest" : format("{} bytes", entry.size),
                  *fromApi(entry.buffer), entry.offset);
  }
  if (findInUncheckedChain<WGPUSkuaBindingArray>(entry.nextInChain)) {
    return "an array";
  }
  if (entry.sampler) {
    return toText(*fromApi(entry.sampler));
  }
  return entry.textureView ? toText(*fromApi(entry.textureView)) : "nothing";
}

}  // namespace

std::string_view toText(BindingKind kind) {
  static constexpr std::string_view kNames[] = {"a buffer", "a sampler", "a sampled texture",
                                                "a storage texture", "an external texture"};
  return kNames[static_cast<size_t>(kind)];
}

std::string toText(const Binding& binding) {
  const std::vector<EntryField> fields = fieldsOf(binding, binding.isArray());
  return format("{} ({})", binding.kind, listText(fields.size(), [&](size_t i) {
                  return format("{} {}", fields[i].name, fields[i].value);
                }));
}

std::string differencesText(std::span<const Binding> ofGroup, std::span<const Binding> ofPipeline) {
  std::map<uint32_t, std::pair<const Binding*, const Binding*>> byNumber;
  for (const Binding& binding : ofGroup) {
    byNumber[binding.binding].first = &binding;
  }
  for (const Binding& binding : ofPipeline) {
    byNumber[binding.binding].second = &binding;
  }
  std::vector<std::string> lines;
  for (const auto& [number, pair] : byNumber) {
    if (!pair.first || !pair.second || *pair.first != *pair.second) {
      lines.push_back(differenceText(pair.first, pair.second));
    }
  }
  return listText(
      lines.size(), [&](size_t i) { return lines[i]; }, "\n");
}

Error mismatchedEntries(const BindGroupLayout& layout,
                        std::span<const WGPUBindGroupEntry> entries) {
  const std::span<const Binding> bindings = layout.bindings();
  const std::string counts = format("{} is {}, and {} has {}", spelled("entryCount"),
                                    entries.size(), layout, bindings.size());
  // A count that no layout could have is more likely garbage than the length of the array.
  if (entries.size() > layout.device().limits().maxBindingsPerBindGroup) {
    return {ErrorKind::Validation, counts};
  }
  std::vector<std::string> faults;
  std::vector<std::optional<size_t>> entryOf(bindings.size());
  bool hasExtra = false;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::optional<uint32_t> index = layout.setLayout().indexOf(entries[i].binding);
    if (!index) {
      hasExtra = true;
      faults.push_back(extraEntryText(layout, i, entries[i].binding));
    } else if (const std::optional<size_t> earlier = std::exchange(entryOf[*index], i)) {
      faults.push_back(format("binding {} appears twice, in entries[{}] and entries[{}]",
                              entries[i].binding, *earlier, i));
    }
  }
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (!entryOf[i]) {
      faults.push_back(format("binding {} is missing", bindings[i].binding));
    }
  }

  Error error(ErrorKind::Validation, listText(
                                         faults.size(), [&](size_t i) { return faults[i]; }, "; "));
  return std::move(error).withNotes([&] {
    std::string notes = counts;
    notes += listText(
        bindings.size(),
        [&](size_t i) { return format("\n  binding {}: {}", bindings[i].binding, bindings[i]); },
        ";");
    if (hasExtra && layout.isAutomatic()) {
      notes +=
          "\nan automatic layout leaves out what the entry points declare but do not use: "
          "remove the entry, use the variable (_ = name;), or give the pipeline an explicit layout";
    }
    return notes;
  });
}

Error inEntry(Error error, const BindGroupLayout& layout, const Binding& binding,
              const WGPUBindGroupEntry& entry, size_t index) {
  return std::move(error).within(format("binding {}", binding.binding)).withNotes([&] {
    return format("entries[{}] gives {}\n{} takes {} there", index, resourceText(entry), layout,
                  binding);
  });
}

}  // namespace skua
