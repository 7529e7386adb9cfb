#include "pipelines/spirv_input/spirv_input.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/enums.h"
#include "base/math.h"
#include "pipelines/spirv_input/parsed_spirv.h"
#include "wgsl/spirv/image_formats.h"

namespace skua {

namespace {

using Id = ParsedSpirv::Id;
using Instruction = ParsedSpirv::Instruction;
using wgsl::BuiltinValue;
using wgsl::ResourceKind;
using wgsl::TexelFormat;

template <typename Key, typename Value, size_t N>
const Value* lookUp(const std::pair<Key, Value> (&table)[N], uint32_t key) {
  for (const auto& row : table) {
    if (static_cast<uint32_t>(row.first) == key) return &row.second;
  }
  return nullptr;
}

constexpr WGPUFeatureName kCore = WGPUFeatureName_CoreFeaturesAndLimits;
constexpr WGPUFeatureName kArrays = WGPUFeatureName_SkuaBindingArrays;
constexpr WGPUFeatureName kUniformArrays = WGPUFeatureName_SkuaUniformBufferBindingArrays;

constexpr std::pair<spv::Capability, WGPUFeatureName> kCapabilities[] = {
    {spv::CapabilityMatrix, kCore},
    {spv::CapabilityShader, kCore},
    {spv::CapabilitySampled1D, kCore},
    {spv::CapabilityImage1D, kCore},
    {spv::CapabilityImageQuery, kCore},
    {spv::CapabilitySampledCubeArray, kCore},
    {spv::CapabilityDerivativeControl, kCore},
    {spv::CapabilitySampleRateShading, kCore},
    {spv::CapabilityStorageImageExtendedFormats, kCore},
    {spv::CapabilityDemoteToHelperInvocation, kCore},
    {spv::CapabilityVulkanMemoryModel, kCore},
    {spv::CapabilityVulkanMemoryModelDeviceScope, kCore},
    {spv::CapabilityDotProduct, kCore},
    {spv::CapabilityDotProductInput4x8BitPacked, kCore},
    {spv::CapabilityClipDistance, WGPUFeatureName_ClipDistances},
    {spv::CapabilityGeometry, WGPUFeatureName_PrimitiveIndex},
    {spv::CapabilityDrawParameters, WGPUFeatureName_SkuaDrawIndex},
    {spv::CapabilityMultiView, WGPUFeatureName_SkuaMultiview},
    {spv::CapabilityFragmentBarycentricKHR, WGPUFeatureName_SkuaBarycentrics},
    {spv::CapabilityFloat16, WGPUFeatureName_ShaderF16},
    {spv::CapabilityStorageBuffer16BitAccess, WGPUFeatureName_ShaderF16},
    {spv::CapabilityUniformAndStorageBuffer16BitAccess, WGPUFeatureName_ShaderF16},
    {spv::CapabilityStoragePushConstant16, WGPUFeatureName_ShaderF16},
    {spv::CapabilityFloat64, WGPUFeatureName_SkuaShaderF64},
    {spv::CapabilityInt64, WGPUFeatureName_SkuaShaderInt64},
    {spv::CapabilityInt64Atomics, WGPUFeatureName_SkuaShaderInt64AtomicAllOps},
    {spv::CapabilityAtomicFloat32AddEXT, WGPUFeatureName_SkuaShaderFloat32Atomic},
    {spv::CapabilityGroupNonUniform, WGPUFeatureName_Subgroups},
    {spv::CapabilityGroupNonUniformVote, WGPUFeatureName_Subgroups},
    {spv::CapabilityGroupNonUniformArithmetic, WGPUFeatureName_Subgroups},
    {spv::CapabilityGroupNonUniformBallot, WGPUFeatureName_Subgroups},
    {spv::CapabilityGroupNonUniformShuffle, WGPUFeatureName_Subgroups},
    {spv::CapabilityGroupNonUniformShuffleRelative, WGPUFeatureName_Subgroups},
    {spv::CapabilityGroupNonUniformQuad, WGPUFeatureName_Subgroups},
    {spv::CapabilityShaderNonUniform, kArrays},
    {spv::CapabilityRuntimeDescriptorArray, kArrays},
    {spv::CapabilitySampledImageArrayDynamicIndexing, kArrays},
    {spv::CapabilitySampledImageArrayNonUniformIndexing, kArrays},
    {spv::CapabilityStorageImageArrayDynamicIndexing, kArrays},
    {spv::CapabilityStorageImageArrayNonUniformIndexing, kArrays},
    {spv::CapabilityStorageBufferArrayDynamicIndexing, kArrays},
    {spv::CapabilityStorageBufferArrayNonUniformIndexing, kArrays},
    {spv::CapabilityUniformBufferArrayDynamicIndexing, kUniformArrays},
    {spv::CapabilityUniformBufferArrayNonUniformIndexing, kUniformArrays},
};

constexpr std::pair<spv::ExecutionModel, wgsl::Stage> kStages[] = {
    {spv::ExecutionModelVertex, wgsl::Stage::Vertex},
    {spv::ExecutionModelFragment, wgsl::Stage::Fragment},
    {spv::ExecutionModelGLCompute, wgsl::Stage::Compute}};

// Those that a pipeline's validation asks about.
constexpr std::pair<spv::BuiltIn, BuiltinValue> kBuiltins[] = {
    {spv::BuiltInFrontFacing, BuiltinValue::FrontFacing},
    {spv::BuiltInFragDepth, BuiltinValue::FragDepth},
    {spv::BuiltInSampleId, BuiltinValue::SampleIndex},
    {spv::BuiltInSampleMask, BuiltinValue::SampleMask},
    {spv::BuiltInPrimitiveId, BuiltinValue::PrimitiveIndex},
    {spv::BuiltInDrawIndex, BuiltinValue::DrawIndex},
    {spv::BuiltInViewIndex, BuiltinValue::ViewIndex},
    {spv::BuiltInBaryCoordKHR, BuiltinValue::Barycentric},
    {spv::BuiltInBaryCoordNoPerspKHR, BuiltinValue::BarycentricNoPerspective},
    {spv::BuiltInSubgroupSize, BuiltinValue::SubgroupSize},
    {spv::BuiltInSubgroupLocalInvocationId, BuiltinValue::SubgroupInvocationId}};

std::optional<TexelFormat> texelFormatOf(uint32_t imageFormat) {
  if (imageFormat == spv::ImageFormatUnknown) return std::nullopt;
  for (const TexelFormat format : wgsl::kAll<TexelFormat>) {
    if (wgsl::spirv::imageFormatOf(format).format == imageFormat) return format;
  }
  return std::nullopt;
}

bool isComparison(spv::Op op) {
  return op == spv::OpImageSampleDrefImplicitLod || op == spv::OpImageSampleDrefExplicitLod ||
         op == spv::OpImageSampleProjDrefImplicitLod ||
         op == spv::OpImageSampleProjDrefExplicitLod || op == spv::OpImageDrefGather;
}

Result<wgsl::ScalarKind> scalarKindOf(const Instruction& type) {
  REQUIRE((type.op == spv::OpTypeFloat || type.op == spv::OpTypeInt) && type[2] == 32,
          "its type must be a 32-bit number, or a vector of them");
  if (type.op == spv::OpTypeFloat) return wgsl::ScalarKind::F32;
  return type[3] != 0 ? wgsl::ScalarKind::I32 : wgsl::ScalarKind::U32;
}

// The bytes that each type takes: to the end of its last member where it has offsets and strides,
// and packed where it has none. A runtime-sized array has one element.
class Sizes {
 public:
  Result<> add(const ParsedSpirv& spirv, const Instruction& type) {
    uint64_t size = 0;
    switch (type.op) {
      case spv::OpTypeBool: size = 4; break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: size = type[2] / 8; break;
      case spv::OpTypeVector:
      case spv::OpTypeMatrix: size = of(type[2]) * type[3]; break;
      case spv::OpTypeArray:
      case spv::OpTypeRuntimeArray: {
        TRY_ASSIGN(const uint32_t count, type.op == spv::OpTypeArray ? spirv.valueOf(type[3]) : 1);
        const uint32_t* stride = spirv.decoration(type.id, spv::DecorationArrayStride);
        size = saturatingMultiply(stride ? *stride : of(type[2]), count);
        break;
      }
      case spv::OpTypeStruct:
        for (uint32_t member = 0; member < type.uses.size(); ++member) {
          const uint32_t* offset = spirv.decoration(type.id, spv::DecorationOffset, member);
          size =
              std::max(size, saturatingAdd(offset ? *offset : size, ofMember(spirv, type, member)));
        }
        break;
      default: return {};
    }
    sizes_[type.id] = size;
    return {};
  }

  uint64_t of(Id type) const {
    const auto found = sizes_.find(type);
    return found == sizes_.end() ? 0 : found->second;
  }

  uint64_t ofMember(const ParsedSpirv& spirv, const Instruction& structure, uint32_t member) const {
    const Instruction& type = spirv[structure.uses[member]];
    const uint32_t* stride = spirv.decoration(structure.id, spv::DecorationMatrixStride, member);
    if (type.op != spv::OpTypeMatrix || !stride) return of(type.id);
    const bool byRow = spirv.decoration(structure.id, spv::DecorationRowMajor, member);
    return uint64_t{*stride} * (byRow ? spirv[type[2]][3] : type[3]);
  }

 private:
  std::unordered_map<Id, uint64_t> sizes_;
};

class EntryPointReflector {
 public:
  EntryPointReflector(const ParsedSpirv& spirv, const Sizes& sizes, const uint32_t* words,
                      vk::FeatureSet features)
      : spirv_(spirv), sizes_(sizes), words_(words), features_(features) {}

  Result<> reflect(const Instruction& declaration) {
    const wgsl::Stage* stage = lookUp(kStages, declaration[1]);
    REQUIRE(stage, "it is not a vertex, fragment or compute shader");
    entryPoint.name = declaration.stringAt(3);
    entryPoint.stage = *stage;
    walkCalls(declaration[2]);
    TRY(findWorkgroupSize(declaration[2]));

    // Inputs and outputs count even if they are unused. From SPIR-V 1.4 on, resources may be listed
    // too.
    for (const Id listed : std::span(declaration.uses).subspan(1)) {
      const uint32_t storage = spirv_[listed][3];
      if (storage == spv::StorageClassInput || storage == spv::StorageClassOutput) {
        variables_.insert(listed);
      }
    }
    std::vector<Id> ordered(variables_.begin(), variables_.end());
    std::stable_sort(ordered.begin(), ordered.end(),
                     [&](Id a, Id b) { return placeOf(a) < placeOf(b); });
    for (const Id variable : ordered) {
      TRY_WITHIN(addVariable(variable), "the variable %{} '{}'", variable, spirv_.nameOf(variable));
    }
    for (const Instruction* use : samplings_) addSampling(*use);
    return {};
  }

  wgsl::EntryPoint entryPoint;
  SpirvInput::Extras extras;

 private:
  void walkCalls(Id root) {
    std::set<Id> seen = {root};
    for (std::vector<Id> pending = {root}; !pending.empty();) {
      const Id function = pending.back();
      pending.pop_back();
      for (const Instruction& instruction : spirv_.body(function)) {
        for (const Id used : instruction.uses) {
          if (spirv_[used].op == spv::OpVariable && spirv_[used][3] != spv::StorageClassFunction) {
            variables_.insert(used);
          }
        }
        if (instruction.op == spv::OpSampledImage || isComparison(instruction.op)) {
          samplings_.push_back(&instruction);
        }
        if (instruction.op != spv::OpFunctionCall) continue;
        const Instruction* parameter = &spirv_[instruction[3]];
        for (const Id argument : instruction.words.subspan(4)) {
          while ((++parameter)->op != spv::OpFunctionParameter) {
          }
          arguments_.emplace(parameter->id, argument);
        }
        if (seen.insert(instruction[3]).second) pending.push_back(instruction[3]);
      }
    }
  }

  // The WorkgroupSize built-in outranks the execution mode.
  Result<> findWorkgroupSize(Id function) {
    for (const Instruction& each : spirv_.instructions()) {
      const bool isMode = (each.op == spv::OpExecutionMode || each.op == spv::OpExecutionModeId) &&
                          each[1] == function;
      const uint32_t* builtin = spirv_.decoration(each.id, spv::DecorationBuiltIn);
      if (isMode && each[2] == spv::ExecutionModeLocalSize) {
        extras.workgroupSize = {each[3], each[4], each[5]};
      } else if ((isMode && each[2] == spv::ExecutionModeLocalSizeId) ||
                 (builtin && *builtin == spv::BuiltInWorkgroupSize)) {
        REQUIRE(each.words.size() == 6, "the workgroup size is not three constants");
        for (size_t axis = 0; axis < 3; ++axis) {
          TRY_ASSIGN(extras.workgroupSize[axis], spirv_.valueOf(each[3 + axis]));
        }
      }
    }
    REQUIRE(std::count(extras.workgroupSize.begin(), extras.workgroupSize.end(), 0U) == 0,
            "the workgroup size is zero");
    return {};
  }

  std::pair<uint32_t, uint32_t> placeOf(Id variable) const {
    const uint32_t* group = spirv_.decoration(variable, spv::DecorationDescriptorSet);
    const uint32_t* binding = spirv_.decoration(variable, spv::DecorationBinding);
    return {group ? *group : 0, binding ? *binding : 0};
  }

  Result<> addVariable(Id id) {
    const Instruction& variable = spirv_[id];
    const Instruction& type = spirv_[spirv_[variable[1]][3]];
    switch (variable[3]) {
      case spv::StorageClassPrivate: return {};
      case spv::StorageClassInput:
        return addInterface(id, type, entryPoint.inputs, entryPoint.builtinInputs);
      case spv::StorageClassOutput:
        return addInterface(id, type, entryPoint.outputs, entryPoint.builtinOutputs);
      case spv::StorageClassPushConstant: return addImmediates(type);
      case spv::StorageClassWorkgroup:
        extras.workgroupStorageSize +=
            roundUp(std::min<uint64_t>(sizes_.of(type.id), UINT32_MAX), 16);
        return {};
      default: return addResource(variable, type);
    }
  }

  Result<> addInterface(Id id, const Instruction& type, std::vector<wgsl::StageVariable>& variables,
                        wgsl::EnumSet<BuiltinValue>& builtins) {
    if (const uint32_t* builtin = spirv_.decoration(id, spv::DecorationBuiltIn)) {
      if (const BuiltinValue* known = lookUp(kBuiltins, *builtin)) builtins.add(*known);
      return {};
    }
    if (spirv_.decoration(type.id, spv::DecorationBuiltIn, 0)) return {};  // gl_PerVertex

    const auto has = [&](spv::Decoration kind) { return spirv_.decoration(id, kind); };
    const bool isVector = type.op == spv::OpTypeVector;
    wgsl::StageVariable variable = {.name = spirv_.nameOf(id),
                                    .components = isVector ? type[3] : 1};
    TRY_ASSIGN(variable.scalar, scalarKindOf(isVector ? spirv_[type[2]] : type));
    REQUIRE(has(spv::DecorationLocation) && !has(spv::DecorationComponent),
            "it must have a whole location");
    variable.location = *has(spv::DecorationLocation);
    if (has(spv::DecorationIndex)) variable.blendSource = *has(spv::DecorationIndex);
    if (has(spv::DecorationNoPerspective)) variable.interpolation = wgsl::Interpolation::Linear;
    if (has(spv::DecorationCentroid)) variable.sampling = wgsl::Sampling::Centroid;
    if (has(spv::DecorationSample)) variable.sampling = wgsl::Sampling::Sample;
    if (has(spv::DecorationFlat) || variable.scalar != wgsl::ScalarKind::F32) {
      variable.interpolation = wgsl::Interpolation::Flat;
      variable.sampling = wgsl::Sampling::First;
    }
    variables.push_back(variable);
    return {};
  }

  Result<> addImmediates(const Instruction& type) {
    REQUIRE(type.op == spv::OpTypeStruct && sizes_.of(type.id) <= 256,
            "it must be a struct of at most 256 bytes");
    entryPoint.immediateSize = static_cast<uint32_t>(sizes_.of(type.id));
    for (uint32_t member = 0; member < type.uses.size(); ++member) {
      const uint32_t* offset = spirv_.decoration(type.id, spv::DecorationOffset, member);
      REQUIRE(offset, "its member {} has no offset", member);
      const uint64_t end = *offset + sizes_.ofMember(spirv_, type, member);
      for (uint32_t word = *offset / 4; uint64_t{4} * word < end; ++word) {
        entryPoint.immediateSlots |= uint64_t{1} << word;
      }
    }
    return {};
  }

  Result<> addResource(const Instruction& variable, const Instruction& declared) {
    const uint32_t* binding = spirv_.decoration(variable.id, spv::DecorationBinding);
    REQUIRE(binding, "it has no binding");
    wgsl::Resource resource = {.name = spirv_.nameOf(variable.id),
                               .group = placeOf(variable.id).first,
                               .binding = *binding};
    const bool isArray = declared.op == spv::OpTypeArray || declared.op == spv::OpTypeRuntimeArray;
    if (isArray) {
      REQUIRE(features_.has(kArrays), "arrays of resources need the feature {} in requiredFeatures",
              kArrays);
      TRY_ASSIGN(resource.arraySize,
                 declared.op == spv::OpTypeArray ? spirv_.valueOf(declared[3]) : 0);
    }
    const Instruction& type = isArray ? spirv_[declared[2]] : declared;
    if (type.op == spv::OpTypeStruct) {
      describeBuffer(variable, type, resource);
    } else if (type.op == spv::OpTypeImage) {
      TRY(describeTexture(variable, type, resource));
    } else {
      REQUIRE(type.op == spv::OpTypeSampler,
              "WebGPU has no combined image samplers, and no arrays of arrays of resources");
      resource.kind = ResourceKind::Sampler;
    }
    resourceIndices_[variable.id] = static_cast<uint32_t>(entryPoint.resources.size());
    entryPoint.resources.push_back(resource);
    extras.bindingWords.push_back(binding - words_);
    return {};
  }

  void describeBuffer(const Instruction& variable, const Instruction& type,
                      wgsl::Resource& resource) const {
    resource.minBindingSize = sizes_.of(type.id);
    if (variable[3] == spv::StorageClassUniform &&
        !spirv_.decoration(type.id, spv::DecorationBufferBlock))
      return;
    resource.kind = ResourceKind::StorageBuffer;
    if (spirv_.decoration(variable.id, spv::DecorationNonWritable)) return;
    for (uint32_t member = 0; member < type.uses.size(); ++member) {
      if (!spirv_.decoration(type.id, spv::DecorationNonWritable, member)) {
        resource.access = wgsl::Access::ReadWrite;
      }
    }
  }

  Result<> describeTexture(const Instruction& variable, const Instruction& type,
                           wgsl::Resource& resource) const {
    using wgsl::Dimension;
    const uint32_t dimension = type[3];
    const bool isArrayed = type[5] != 0;
    const bool isStorage = type[7] == 2;
    resource.multisampled = type[6] != 0;
    REQUIRE(dimension == spv::Dim2D || dimension == spv::DimCube ||
                (dimension <= spv::Dim3D && !isArrayed),
            "WebGPU has no textures of its dimension");
    resource.dimension = dimension == spv::Dim1D ? Dimension::D1 : Dimension::D3;
    if (dimension == spv::Dim2D) {
      resource.dimension = isArrayed ? Dimension::D2Array : Dimension::D2;
    }
    if (dimension == spv::DimCube) {
      resource.dimension = isArrayed ? Dimension::CubeArray : Dimension::Cube;
    }
    TRY_ASSIGN(resource.sampledType, scalarKindOf(spirv_[type[2]]));
    resource.kind = type[4] == 1 ? ResourceKind::DepthTexture : ResourceKind::SampledTexture;
    if (!isStorage) return {};

    const std::optional<TexelFormat> format = texelFormatOf(type[8]);
    REQUIRE(format && !resource.multisampled,
            "a storage image must have one sample and a format of WebGPU's");
    resource.kind = ResourceKind::StorageTexture;
    resource.format = *format;
    resource.access = wgsl::Access::ReadWrite;
    if (spirv_.decoration(variable.id, spv::DecorationNonReadable)) {
      resource.access = wgsl::Access::Write;
    }
    if (spirv_.decoration(variable.id, spv::DecorationNonWritable)) {
      resource.access = wgsl::Access::Read;
    }
    return {};
  }

  // The resources that a texture or sampler value can have come from.
  std::vector<uint32_t> originsOf(Id value) const {
    std::vector<uint32_t> origins;
    std::set<Id> seen;
    for (std::vector<Id> pending = {value}; !pending.empty();) {
      const Instruction& source = spirv_[pending.back()];
      pending.pop_back();
      if (!seen.insert(source.id).second) continue;
      if (resourceIndices_.count(source.id) != 0) origins.push_back(resourceIndices_.at(source.id));
      if (source.op != spv::OpVariable && !source.uses.empty()) {
        pending.push_back(source.uses.front());
      }
      for (auto [at, end] = arguments_.equal_range(source.id); at != end; ++at) {
        pending.push_back(at->second);
      }
    }
    return origins;
  }

  // SPIR-V tells comparison samplers, and often depth textures, only by their use.
  void addSampling(const Instruction& use) {
    const bool compares = isComparison(use.op);
    const Instruction& pair = compares ? spirv_[use[3]] : use;
    if (pair.op != spv::OpSampledImage) return;
    for (const uint32_t texture : originsOf(pair[3])) {
      for (const uint32_t sampler : originsOf(pair[4])) {
        entryPoint.resources[texture].usedWithSampler = true;
        entryPoint.samplings.push_back({texture, sampler});
        if (!compares) continue;
        entryPoint.resources[texture].kind = ResourceKind::DepthTexture;
        entryPoint.resources[sampler].kind = ResourceKind::ComparisonSampler;
      }
    }
  }

  const ParsedSpirv& spirv_;
  const Sizes& sizes_;
  const uint32_t* words_;
  const vk::FeatureSet features_;
  std::set<Id> variables_;
  std::vector<const Instruction*> samplings_;
  std::multimap<Id, Id> arguments_;  // For each parameter, what calls pass to it.
  std::map<Id, uint32_t> resourceIndices_;
};

Result<> validateCapability(uint32_t capability, vk::FeatureSet features,
                            const vk::Capabilities& driver) {
  const WGPUFeatureName* feature = lookUp(kCapabilities, capability);
  REQUIRE(feature, "it declares the capability {}, which WebGPU lacks", capability);
  REQUIRE(features.has(*feature),
          "it declares the capability {}, which needs the feature {} in requiredFeatures",
          capability, *feature);
  // ShaderF16 does not promise these two.
  REQUIRE(capability != spv::CapabilityUniformAndStorageBuffer16BitAccess ||
              driver.uniformAndStorageBuffer16BitAccess,
          "it has 16-bit numbers in a uniform buffer, which this driver allows only in WGSL");
  REQUIRE(capability != spv::CapabilityStoragePushConstant16 || driver.storagePushConstant16,
          "it has 16-bit numbers in push constants, which this driver allows only in WGSL");
  return {};
}

}  // namespace

Result<> reflect(SpirvInput& input, vk::FeatureSet features, const vk::Capabilities& driver) {
  TRY_ASSIGN(const ParsedSpirv spirv, ParsedSpirv::parse(input.words));
  Sizes sizes;
  for (const Instruction& instruction : spirv.instructions()) {
    if (instruction.op == spv::OpCapability) {
      TRY(validateCapability(instruction[1], features, driver));
    }
    REQUIRE(instruction.op != spv::OpDecorationGroup,
            "it uses decoration groups, which are deprecated");
    TRY(sizes.add(spirv, instruction));
  }
  for (const Instruction& instruction : spirv.instructions()) {
    if (instruction.op != spv::OpEntryPoint) continue;
    EntryPointReflector reflector(spirv, sizes, input.words.data(), features);
    TRY_WITHIN(reflector.reflect(instruction), "the entry point '{}'", instruction.stringAt(3));
    input.entryPoints.push_back(std::move(reflector.entryPoint));
    input.extras.push_back(std::move(reflector.extras));
  }
  return {};
}

}  // namespace skua
