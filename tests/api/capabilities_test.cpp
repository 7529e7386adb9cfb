// What instances, adapters and devices offer, and what a request for it gives.

#include <cstring>
#include <map>
#include <set>
#include <span>

#include "observe.h"

namespace skua::test {
namespace {

using Features = std::set<WGPUFeatureName>;

constexpr auto kCore = WGPUFeatureName_CoreFeaturesAndLimits;
constexpr uint32_t kUndefined = WGPU_LIMIT_U32_UNDEFINED;

Features featuresOf(WGPUDevice device) {
  WGPUSupportedFeatures list = WGPU_SUPPORTED_FEATURES_INIT;
  wgpuDeviceGetFeatures(device, &list);
  Features features(list.features, list.features + list.featureCount);
  wgpuSupportedFeaturesFreeMembers(list);
  return features;
}

WGPULimits limitsOf(WGPUDevice device, WGPUChainedStruct* chain = nullptr) {
  WGPULimits limits{chain};
  EXPECT_EQ(wgpuDeviceGetLimits(device, &limits), WGPUStatus_Success);
  return limits;
}

class Capabilities : public GpuTest {
 protected:
  Device deviceWith(const WGPUDeviceDescriptor& desc) const {
    return requestDevice(requestAdapter(instance), desc);
  }

  std::string refusalOf(const WGPUDeviceDescriptor& desc) const {
    Outcome outcome;
    wgpuAdapterRequestDevice(requestAdapter(instance), &desc, outcome(kSpontaneous));
    EXPECT_EQ(outcome.status, WGPURequestDeviceStatus_Error);
    return outcome.message;
  }

  WGPULimits asked = WGPU_LIMITS_INIT;
  const WGPULimits best = limitsOf(shared(true).device);
};

TEST_F(Capabilities, ADeviceHasOnlyTheFeaturesThatItAsksForAndWhatTheyImply) {
  EXPECT_EQ(featuresOf(device), Features{kCore});
  const Features all = featuresOf(shared(true).device);
  for (uint32_t value = 0; value <= WGPUFeatureName_SubgroupSizeControl + 1; ++value) {
    const auto feature = static_cast<WGPUFeatureName>(value);
    EXPECT_EQ(wgpuAdapterHasFeature(adapter, feature), all.count(feature)) << value;
    EXPECT_EQ(wgpuDeviceHasFeature(device, feature) != 0, feature == kCore) << value;
    if (!all.count(feature)) {
      EXPECT_TRUE(hasError(refusalOf({.requiredFeatureCount = 1, .requiredFeatures = &feature}),
                           "lacks the feature"));
    }
  }

  const std::vector<WGPUFeatureName> implications[] = {
      {WGPUFeatureName_TextureComponentSwizzle},
      {WGPUFeatureName_SubgroupSizeControl, WGPUFeatureName_Subgroups},
      {WGPUFeatureName_SkuaSubgroupMatrix, WGPUFeatureName_Subgroups},
      {WGPUFeatureName_SkuaAtomicVec2uMinMax},
      {WGPUFeatureName_TextureFormatsTier2, WGPUFeatureName_TextureFormatsTier1,
       WGPUFeatureName_RG11B10UfloatRenderable}};
  for (const auto& chain : implications) {
    if (!all.count(chain[0])) continue;
    Features expected(chain.begin(), chain.end());
    expected.insert(kCore);
    EXPECT_EQ(featuresOf(deviceWith({.requiredFeatureCount = 1, .requiredFeatures = chain.data()})),
              expected);
  }
}

TEST_F(Capabilities, ARequiredLimitIsGivenExactlyAndEnforcedButNeverBelowItsDefault) {
  ASSERT_GT(best.maxTextureDimension2D, 8200U);
  asked.maxTextureDimension2D = 8200;
  asked.maxBindGroups = 1;
  asked.minUniformBufferOffsetAlignment = best.minUniformBufferOffsetAlignment;
  asked.minStorageBufferOffsetAlignment = 1024;
  device = deviceWith({.requiredLimits = &asked});
  queue = wgpuDeviceGetQueue(device);
  const WGPULimits given = limitsOf(device);
  EXPECT_EQ(given.maxTextureDimension2D, 8200U);
  EXPECT_EQ(given.maxBindGroups, 4U);
  EXPECT_EQ(given.minUniformBufferOffsetAlignment, best.minUniformBufferOffsetAlignment);
  EXPECT_EQ(given.minStorageBufferOffsetAlignment, 256U);
  EXPECT_EQ(given.maxBufferSize, 256 * kMiB);

  const Texture texture = createTexture({8200, 1, 1});
  writeTexture(texture, sequence(8200).data());
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), sequence(8200));
  EXPECT_INVALID("maxTextureDimension2D 8200", createTexture({8201, 1, 1}));
}

TEST_F(Capabilities, ALimitBeyondTheAdaptersIsRefusedByName) {
  const auto refusal = [&](auto WGPULimits::*limit, auto value) {
    asked = WGPU_LIMITS_INIT;
    asked.*limit = value;
    return refusalOf({.requiredLimits = &asked});
  };
  EXPECT_TRUE(hasError(refusal(&WGPULimits::maxBufferSize, best.maxBufferSize + 1),
                       "maxBufferSize of " + std::to_string(best.maxBufferSize + 1)));
  EXPECT_TRUE(hasError(refusal(&WGPULimits::maxImmediateSize, best.maxImmediateSize + 1),
                       "maxImmediateSize"));
  EXPECT_TRUE(
      hasError(refusal(&WGPULimits::minUniformBufferOffsetAlignment, 384U), "not a power of two"));
  EXPECT_TRUE(hasError(refusal(&WGPULimits::minStorageBufferOffsetAlignment,
                               best.minStorageBufferOffsetAlignment / 2),
                       "minStorageBufferOffsetAlignment"));
}

TEST_F(Capabilities, TheCompatibilityLevelGetsACoreAdapter) {
  const WGPURequestAdapterOptions options{.featureLevel = WGPUFeatureLevel_Compatibility};
  Outcome request;
  wgpuInstanceRequestAdapter(instance, &options, request(kSpontaneous));
  ASSERT_EQ(request.status, WGPURequestAdapterStatus_Success);
  EXPECT_TRUE(wgpuAdapterHasFeature(request.adapter, kCore));

  const Device core = requestDevice(request.adapter, {});
  WGPUCompatibilityModeLimits stages = WGPU_COMPATIBILITY_MODE_LIMITS_INIT;
  EXPECT_EQ(featuresOf(core), Features{kCore});
  EXPECT_EQ(limitsOf(core, &stages.chain).maxTextureDimension2D, 8192U);
  EXPECT_EQ(stages.maxStorageBuffersInVertexStage, 8U);
  EXPECT_EQ(stages.maxStorageTexturesInFragmentStage, 4U);
}

TEST_F(Capabilities, ALimitForOneStageRaisesThatOfAllStages) {
  const uint32_t most = best.maxStorageBuffersPerShaderStage;
  WGPUCompatibilityModeLimits stages{
      {nullptr, WGPUSType_CompatibilityModeLimits}, most, kUndefined, kUndefined, 1};
  asked.nextInChain = &stages.chain;
  const WGPULimits given = limitsOf(deviceWith({.requiredLimits = &asked}));
  EXPECT_EQ(given.maxStorageBuffersPerShaderStage, most);
  EXPECT_EQ(given.maxStorageTexturesPerShaderStage, 4U);
  ++stages.maxStorageBuffersInVertexStage;
  EXPECT_TRUE(hasError(refusalOf({.requiredLimits = &asked}), "maxStorageBuffersInVertexStage"));
}

TEST_F(Capabilities, ADeviceDescribesItsAdapter) {
  WGPUAdapterInfo ofAdapter = WGPU_ADAPTER_INFO_INIT;
  WGPUAdapterInfo ofDevice = WGPU_ADAPTER_INFO_INIT;
  ASSERT_EQ(wgpuAdapterGetInfo(adapter, &ofAdapter), WGPUStatus_Success);
  ASSERT_EQ(wgpuDeviceGetAdapterInfo(device, &ofDevice), WGPUStatus_Success);
  EXPECT_EQ(ofDevice.backendType, WGPUBackendType_Vulkan);
  EXPECT_NE(text(ofDevice.device), "");
  EXPECT_EQ(text(ofDevice.device), text(ofAdapter.device));
  EXPECT_EQ(ofDevice.vendorID, ofAdapter.vendorID);
  EXPECT_GE(ofDevice.subgroupMinSize, 4U);
  EXPECT_GE(ofDevice.subgroupMaxSize, ofDevice.subgroupMinSize);
  wgpuAdapterInfoFreeMembers(ofAdapter);
  wgpuAdapterInfoFreeMembers(ofDevice);
}

// The list is read after the info has been freed, since it is not the info's.
template <typename Handle>
std::span<const WGPUSkuaSubgroupMatrixConfig> configsOf(WGPUStatus (*get)(Handle, WGPUAdapterInfo*),
                                                        std::type_identity_t<Handle> handle) {
  WGPUSkuaSubgroupMatrixConfigs list = WGPU_SKUA_SUBGROUP_MATRIX_CONFIGS_INIT;
  list.configCount = 99;
  WGPUAdapterInfo info{&list.chain};
  EXPECT_EQ(get(handle, &info), WGPUStatus_Success);
  wgpuAdapterInfoFreeMembers(info);
  return {list.configs, list.configCount};
}

TEST_F(Capabilities, AnAdapterListsMatrixProductsOnlyIfItHasTheFeature) {
  EXPECT_EQ(!configsOf(wgpuAdapterGetInfo, adapter).empty(),
            wgpuAdapterHasFeature(adapter, WGPUFeatureName_SkuaSubgroupMatrix) != 0);
}

TEST_F(Capabilities, ADeviceListsTheMatrixProductsOfItsAdapter) {
  const auto ofAdapter = configsOf(wgpuAdapterGetInfo, adapter);
  if (ofAdapter.empty()) GTEST_SKIP() << "the adapter has no subgroup matrices";
  const auto ofDevice = configsOf(wgpuDeviceGetAdapterInfo, device);
  ASSERT_EQ(ofDevice.size(), ofAdapter.size());
  EXPECT_EQ(std::memcmp(ofDevice.data(), ofAdapter.data(), ofAdapter.size_bytes()), 0);
  for (const WGPUSkuaSubgroupMatrixConfig& config : ofDevice) {
    EXPECT_GT(config.sizeM * config.sizeN * config.sizeK, 0U);
    for (const auto type : {config.componentType, config.resultComponentType}) {
      EXPECT_GE(type, WGPUSkuaSubgroupMatrixComponentType_F32);
      EXPECT_LE(type, WGPUSkuaSubgroupMatrixComponentType_I8);
    }
  }
}

TEST_F(Capabilities, AGetterRefusesAChainThatItDoesNotKnow) {
  WGPUChainedStruct stranger{nullptr, WGPUSType_ShaderSourceWGSL};
  WGPULimits limits{&stranger};
  WGPUAdapterInfo info{&stranger};
  WGPUInstanceLimits instanceLimits{&stranger};
  const std::string log = logOf([&] {
    EXPECT_EQ(wgpuAdapterGetLimits(adapter, &limits), WGPUStatus_Error);
    EXPECT_EQ(wgpuAdapterGetInfo(adapter, &info), WGPUStatus_Error);
    EXPECT_EQ(wgpuGetInstanceLimits(&instanceLimits), WGPUStatus_Error);
  });
  EXPECT_TRUE(hasError(log, "(ShaderSourceWGSL) does not belong here"));
  EXPECT_EQ(limits.maxBindGroups, 0U);
}

TEST(Instances, OfferWhatTheyListAndNothingElse) {
  WGPUSupportedInstanceFeatures list = WGPU_SUPPORTED_INSTANCE_FEATURES_INIT;
  wgpuGetInstanceFeatures(&list);
  const std::vector<WGPUInstanceFeatureName> all(list.features, list.features + list.featureCount);
  wgpuSupportedInstanceFeaturesFreeMembers(list);
  WGPUInstanceLimits limits = WGPU_INSTANCE_LIMITS_INIT;
  ASSERT_EQ(wgpuGetInstanceLimits(&limits), WGPUStatus_Success);
  EXPECT_GE(all.size(), 3U);
  EXPECT_GE(limits.timedWaitAnyMaxCount, 64U);
  for (const auto feature : all) EXPECT_TRUE(wgpuHasInstanceFeature(feature)) << feature;
  EXPECT_TRUE(createInstance(all, limits.timedWaitAnyMaxCount));

  const auto unknown = static_cast<WGPUInstanceFeatureName>(77);
  EXPECT_FALSE(wgpuHasInstanceFeature(unknown));
  const std::string log = logOf([&] {
    EXPECT_FALSE(createInstance({unknown}));
    EXPECT_FALSE(createInstance(all, limits.timedWaitAnyMaxCount + 1));
  });
  EXPECT_TRUE(hasError(log, "0x4d (unknown) is not supported"));
  EXPECT_TRUE(hasError(log, "exceeds the supported"));
}

TEST(Instances, MultipleDevicesPerAdapterGivesIndependentDevices) {
  Gpu gpu({.instance = createInstance({WGPUInstanceFeatureName_TimedWaitAny,
                                       WGPUInstanceFeatureName_MultipleDevicesPerAdapter})});
  const Device second = requestDevice(gpu.adapter, {});
  wgpuDeviceDestroy(gpu.device);
  gpu.device = second;
  gpu.queue = wgpuDeviceGetQueue(second);
  EXPECT_EQ(gpu.read(gpu.bufferWith({7})), Words{7});
}

TEST_F(Capabilities, ShadersMayRequireEveryLanguageFeatureThatIsListed) {
  const std::map<WGPUWGSLLanguageFeatureName, std::string> names = {
      {WGPUWGSLLanguageFeatureName_ReadonlyAndReadwriteStorageTextures,
       "readonly_and_readwrite_storage_textures"},
      {WGPUWGSLLanguageFeatureName_Packed4x8IntegerDotProduct, "packed_4x8_integer_dot_product"},
      {WGPUWGSLLanguageFeatureName_UnrestrictedPointerParameters,
       "unrestricted_pointer_parameters"},
      {WGPUWGSLLanguageFeatureName_PointerCompositeAccess, "pointer_composite_access"},
      {WGPUWGSLLanguageFeatureName_UniformBufferStandardLayout, "uniform_buffer_standard_layout"},
      {WGPUWGSLLanguageFeatureName_SubgroupId, "subgroup_id"},
      {WGPUWGSLLanguageFeatureName_TextureAndSamplerLet, "texture_and_sampler_let"},
      {WGPUWGSLLanguageFeatureName_SubgroupUniformity, "subgroup_uniformity"},
      {WGPUWGSLLanguageFeatureName_TextureFormatsTier1, "texture_formats_tier1"},
      {WGPUWGSLLanguageFeatureName_LinearIndexing, "linear_indexing"},
      {WGPUWGSLLanguageFeatureName_ImmediateAddressSpace, "immediate_address_space"},
      {WGPUWGSLLanguageFeatureName_SkuaSwizzleAssignment, "swizzle_assignment"},
      {WGPUWGSLLanguageFeatureName_SkuaBufferView, "buffer_view"},
      {WGPUWGSLLanguageFeatureName_SkuaFragmentDepth, "fragment_depth"},
      {WGPUWGSLLanguageFeatureName_SkuaPrint, "skua_print"}};
  WGPUSupportedWGSLLanguageFeatures list = WGPU_SUPPORTED_WGSL_LANGUAGE_FEATURES_INIT;
  wgpuInstanceGetWGSLLanguageFeatures(instance, &list);
  ASSERT_EQ(list.featureCount, std::size(names));
  for (size_t i = 0; i < list.featureCount; ++i) {
    EXPECT_TRUE(wgpuInstanceHasWGSLLanguageFeature(instance, list.features[i]));
    createShader("requires " + names.at(list.features[i]) + ";");
  }
  wgpuSupportedWGSLLanguageFeaturesFreeMembers(list);
  EXPECT_FALSE(wgpuInstanceHasWGSLLanguageFeature(instance, {}));
  EXPECT_INVALID("telepathy", createShader("requires telepathy;"));
}

}  // namespace
}  // namespace skua::test
