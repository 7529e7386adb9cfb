#include "pipelines/stage.h"

#include <vector>

#include "base/environment.h"
#include "pipelines/pipeline_layout.h"
#include "resources/binding_text.h"

namespace skua {

namespace {

using wgsl::ResourceKind;

constexpr size_t kMaxConstants = 1 << 16;  // One for each @id.

std::string entryPointsText(const ShaderModule& module) {
  const std::vector<wgsl::EntryPoint>& all = module.code().entryPoints();
  const auto textOf = [&](size_t i) { return format("'{}' ({})", all[i].name, all[i].stage); };
  return all.empty() ? "none at all" : listText(all.size(), textOf);
}

Result<const wgsl::EntryPoint*> findEntryPoint(const ShaderModule& module, wgsl::Stage stage,
                                               WGPUStringView name) {
  const bool isNamed = name.data != nullptr || name.length == 0;
  const wgsl::EntryPoint* found = nullptr;
  const wgsl::EntryPoint* other = nullptr;  // In SPIR-V, stages may share a name.
  for (const wgsl::EntryPoint& entryPoint : module.code().entryPoints()) {
    if (isNamed && entryPoint.name != fromApi(name)) continue;
    if (entryPoint.stage != stage) {
      other = &entryPoint;
      continue;
    }
    REQUIRE(!found, "entryPoint must be set, since {} has both '{}' and '{}'", module, found->name,
            entryPoint.name);
    found = &entryPoint;
  }
  if (found) return found;
  REQUIRE(isNamed, "{} has no {} entry point; it has {}", module, stage, entryPointsText(module));
  REQUIRE(!other, "the entry point '{}' of {} is for the {} stage", other->name, module,
          other->stage);
  return makeError(ErrorKind::Validation, "{} has no entry point '{}'; it has {}{}", module,
                   fromApi(name), entryPointsText(module),
                   name.data ? ""
                             : format("; to use its only one, set entryPoint to {}",
                                      spelled("WGPU_STRING_VIEW_INIT")));
}

WGPUTextureViewDimension toApi(wgsl::Dimension dimension) {
  switch (dimension) {
    case wgsl::Dimension::D1: return WGPUTextureViewDimension_1D;
    case wgsl::Dimension::D2: return WGPUTextureViewDimension_2D;
    case wgsl::Dimension::D2Array: return WGPUTextureViewDimension_2DArray;
    case wgsl::Dimension::Cube: return WGPUTextureViewDimension_Cube;
    case wgsl::Dimension::CubeArray: return WGPUTextureViewDimension_CubeArray;
    case wgsl::Dimension::D3: return WGPUTextureViewDimension_3D;
  }
  return WGPUTextureViewDimension_Undefined;
}

WGPUStorageTextureAccess toApi(wgsl::Access access) {
  switch (access) {
    case wgsl::Access::Read: return WGPUStorageTextureAccess_ReadOnly;
    case wgsl::Access::Write: return WGPUStorageTextureAccess_WriteOnly;
    case wgsl::Access::ReadWrite: return WGPUStorageTextureAccess_ReadWrite;
  }
  return WGPUStorageTextureAccess_Undefined;
}

// Each texel format has the name of a plain texture format.
WGPUTextureFormat toApi(wgsl::TexelFormat format) {
  for (const WGPUTextureFormat candidate : kEveryTextureFormat) {
    if (equalIgnoringCase(::toText(candidate), wgsl::toText(format))) return candidate;
  }
  return WGPUTextureFormat_Undefined;
}

WGPUTextureSampleType sampleTypeOf(const wgsl::Resource& texture) {
  if (texture.kind == ResourceKind::DepthTexture) return WGPUTextureSampleType_Depth;
  switch (rowOf(texture.sampledType).scalarClass) {
    case wgsl::ScalarClass::Signed: return WGPUTextureSampleType_Sint;
    case wgsl::ScalarClass::Unsigned: return WGPUTextureSampleType_Uint;
    case wgsl::ScalarClass::Float:
      return texture.usedWithSampler ? WGPUTextureSampleType_Float
                                     : WGPUTextureSampleType_UnfilterableFloat;
    case wgsl::ScalarClass::Bool: break;
  }
  return WGPUTextureSampleType_Undefined;
}

// The specification's text also lets a texture_2d<f32> meet a Depth entry. Its conformance suite
// does not, and Skua follows the suite.
bool canSample(WGPUTextureSampleType needed, WGPUTextureSampleType given) {
  const auto isFloat = [](WGPUTextureSampleType type) {
    return type == WGPUTextureSampleType_Float || type == WGPUTextureSampleType_UnfilterableFloat;
  };
  return given == needed || (isFloat(given) && isFloat(needed));
}

// The specification's "validating shader binding". A field that does not apply is zero in both.
Result<> validateBinding(const Binding& needed, const Binding& given) {
  REQUIRE(given.kind == needed.kind, "the shader needs {}, but the layout has {}", needed.kind,
          given.kind);
  REQUIRE(given.arraySize >= needed.arraySize,
          "the shader's binding array has {} elements, but the layout's bindingArraySize is {}",
          needed.arraySize, given.arraySize);
  REQUIRE(given.bufferType == needed.bufferType,
          "the shader needs a buffer of type {}, but the layout has {}", needed.bufferType,
          given.bufferType);
  REQUIRE(given.minBindingSize == 0 || given.minBindingSize >= needed.minBindingSize,
          "the shader needs {} bytes, but the layout's minBindingSize is {}", needed.minBindingSize,
          given.minBindingSize);
  REQUIRE((given.samplerType == WGPUSamplerBindingType_Comparison) ==
              (needed.samplerType == WGPUSamplerBindingType_Comparison),
          "the shader needs a sampler of type {}, but the layout has {}", needed.samplerType,
          given.samplerType);
  REQUIRE(given.multisampled == needed.multisampled,
          "the texture is multisampled in the {}, but not in the {}",
          given.multisampled ? "layout" : "shader", given.multisampled ? "shader" : "layout");
  REQUIRE(canSample(needed.sampleType, given.sampleType),
          "the shader needs the sampleType {}, but the layout has {}", needed.sampleType,
          given.sampleType);
  REQUIRE(given.viewDimension == needed.viewDimension,
          "the shader needs the viewDimension {}, but the layout has {}", needed.viewDimension,
          given.viewDimension);
  REQUIRE(given.access == needed.access || (given.access == WGPUStorageTextureAccess_ReadWrite &&
                                            needed.access == WGPUStorageTextureAccess_WriteOnly),
          "the shader needs {} access, but the layout has {}", needed.access, given.access);
  REQUIRE(given.format == needed.format, "the shader needs the format {}, but the layout has {}",
          needed.format, given.format);
  return {};
}

const Binding* findBinding(const PipelineLayout& layout, const wgsl::Resource& resource) {
  const SetLayout* group = resource.group < kMaxBindGroups ? layout.group(resource.group) : nullptr;
  const std::optional<uint32_t> index = group ? group->indexOf(resource.binding) : std::nullopt;
  return index ? &group->bindings()[*index] : nullptr;
}

Result<> validateResource(const wgsl::Resource& resource, WGPUShaderStage stage,
                          const PipelineLayout& layout) {
  const Binding* given = findBinding(layout, resource);
  REQUIRE(given, "the layout has no such binding");
  REQUIRE(given->visibility & stage,
          "the {} stage uses it, but the layout makes it visible only to {}",
          shaderStageText(stage), shaderStageText(given->visibility));
  return validateBinding(defaultBindingFor(resource), *given);
}

// Adds to an error of validateResource() which variable it is about, and what the layout has.
Error inResource(Error error, const wgsl::Resource& resource, const PipelineLayout& layout) {
  const auto notes = [&] {
    if (resource.group >= kMaxBindGroups || !layout.group(resource.group)) {
      return format("{} has no bind group layout with entries at index {}", layout, resource.group);
    }
    const std::string group = layout.nameOfGroup(resource.group);
    if (const Binding* given = findBinding(layout, resource)) {
      return format("{} has {} there", group, *given);
    }
    const std::span<const Binding> all = layout.group(resource.group)->bindings();
    return format("{} has only the bindings {}", group,
                  listText(all.size(), [&](size_t i) { return all[i].binding; }));
  };
  return std::move(error)
      .within(format("'{}' at @group({}) @binding({})", resource.name, resource.group,
                     resource.binding))
      .withNotes(notes);
}

Result<> validateSampling(const wgsl::Resource& texture, const wgsl::Resource& sampler,
                          const PipelineLayout& layout) {
  const Binding& entry = *findBinding(layout, texture);
  REQUIRE(
      findBinding(layout, sampler)->samplerType != WGPUSamplerBindingType_Filtering ||
          entry.kind != BindingKind::Texture || entry.sampleType == WGPUTextureSampleType_Float,
      "the shader samples '{}' at @group({}) @binding({}), whose sampleType is {}, with '{}' at "
      "@group({}) @binding({}), whose type is {}; only {} can be filtered",
      texture.name, texture.group, texture.binding, entry.sampleType, sampler.name, sampler.group,
      sampler.binding, WGPUSamplerBindingType_Filtering, WGPUTextureSampleType_Float);
  return {};
}

}  // namespace

Error namingStages(Error error, std::span<const ShaderStage> stages) {
  const auto lineOf = [&](size_t i) {
    return format("the {} stage is {}", stages[i].entryPoint().stage, stages[i].name());
  };
  return std::move(error).withNotes([&] { return listText(stages.size(), lineOf, "\n"); });
}

Binding defaultBindingFor(const wgsl::Resource& resource) {
  Binding binding = {.binding = resource.binding, .arraySize = std::max(resource.arraySize, 1U)};
  switch (resource.kind) {
    case ResourceKind::UniformBuffer:
      binding.bufferType = WGPUBufferBindingType_Uniform;
      binding.minBindingSize = resource.minBindingSize;
      break;
    case ResourceKind::StorageBuffer:
      binding.bufferType = resource.access == wgsl::Access::Read
                               ? WGPUBufferBindingType_ReadOnlyStorage
                               : WGPUBufferBindingType_Storage;
      binding.minBindingSize = resource.minBindingSize;
      break;
    case ResourceKind::Sampler:
    case ResourceKind::ComparisonSampler:
      binding.kind = BindingKind::Sampler;
      binding.samplerType = resource.kind == ResourceKind::Sampler
                                ? WGPUSamplerBindingType_Filtering
                                : WGPUSamplerBindingType_Comparison;
      break;
    case ResourceKind::SampledTexture:
    case ResourceKind::DepthTexture:
      binding.kind = BindingKind::Texture;
      binding.sampleType = sampleTypeOf(resource);
      binding.multisampled = resource.multisampled;
      binding.viewDimension = toApi(resource.dimension);
      break;
    case ResourceKind::StorageTexture:
      binding.kind = BindingKind::StorageTexture;
      binding.access = toApi(resource.access);
      binding.format = toApi(resource.format);
      binding.viewDimension = toApi(resource.dimension);
      break;
    case ResourceKind::ExternalTexture: binding.kind = BindingKind::ExternalTexture; break;
  }
  return binding;
}

Result<ShaderStage> ShaderStage::resolve(const Device& device, wgsl::Stage stage,
                                         const StageDescriptor& desc) {
  TRY(validateLinks(desc.nextInChain, desc.extensions));
  const ShaderModule* module = fromApi(desc.module);
  TRY(validateUse(device, module, "module"));
  TRY_ASSIGN(const wgsl::EntryPoint* entryPoint, findEntryPoint(*module, stage, desc.entryPoint));
  REQUIRE_ARRAY(desc.constants, desc.constantCount);
  REQUIRE(desc.constantCount <= kMaxConstants, "{} constants exceed the {} that a stage may have",
          desc.constantCount, kMaxConstants);

  ShaderStage result = {.code = &module->code(),
                        .moduleLabel = module->copyLabel(),
                        .omittedChecks = module->omittedChecks(),
                        .hasStrictMath = module->hasStrictMath()};
  appendToKey(result.key, result.code->id);
  appendToKey(result.key, result.omittedChecks);
  appendToKey(result.key, result.hasStrictMath);
  result.index = entryPoint - result.code->entryPoints().data();
  appendToKey(result.key, result.index);
  appendToKey(result.key, desc.constantCount);
  if (result.code->isSpirv()) {
    REQUIRE(desc.constantCount == 0,
            "constants are for WGSL; specialization constants keep their defaults");
    const SpirvInput::Extras& extras = result.code->spirv.extras[result.index];
    result.shader = {.entryPoint = entryPoint,
                     .workgroupSize = extras.workgroupSize,
                     .workgroupStorageSize = extras.workgroupStorageSize};
    return result;
  }

  std::vector<wgsl::OverrideValue> values;
  for (const WGPUConstantEntry& constant : std::span(desc.constants, desc.constantCount)) {
    TRY(validateChain(constant));
    const wgsl::OverrideValue& value =
        values.emplace_back(wgsl::OverrideValue{fromApi(constant.key), constant.value});
    appendToKey(result.key, value.value);
    appendToKey(result.key, value.key.size());
    result.key += value.key;
  }

  result.shader = wgsl::specialize(*result.code->module, *entryPoint, values);
  REQUIRE(result.shader.error.empty(), "'{}' of {}: {}", entryPoint->name, *module,
          result.shader.error);
  return result;
}

WGPUShaderStage toApi(wgsl::Stage stage) {
  switch (stage) {
    case wgsl::Stage::Vertex: return WGPUShaderStage_Vertex;
    case wgsl::Stage::Fragment: return WGPUShaderStage_Fragment;
    case wgsl::Stage::Compute: return WGPUShaderStage_Compute;
  }
  return WGPUShaderStage_None;
}

Result<> ShaderStage::validateAgainst(const PipelineLayout& layout) const {
  const std::vector<wgsl::Resource>& resources = entryPoint().resources;
  for (const wgsl::Resource& resource : resources) {
    if (Result<> fits = validateResource(resource, visibility(), layout); !fits) {
      return inResource(fits.takeError(), resource, layout);
    }
  }
  for (const wgsl::TextureSampling& sampling : entryPoint().samplings) {
    TRY(validateSampling(resources[sampling.texture], resources[sampling.sampler], layout));
  }
  REQUIRE(entryPoint().immediateSize <= layout.immediateSize(),
          "the shader's immediate data takes {} bytes, but the immediateSize of {} is {}",
          entryPoint().immediateSize, layout, layout.immediateSize());
  return {};
}

}  // namespace skua
