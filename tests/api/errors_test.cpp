// Errors: scopes, the uncaptured callback, what a message says, and the rules that only C can
// break.

#include <cmath>

#include "observe.h"

namespace skua::test {
namespace {

using testing::IsSubstring;

template <typename Enum>
constexpr Enum kUnknown = static_cast<Enum>(0x7000);

// A device whose uncaptured errors are collected.
class Scopes : public OwnDeviceTest {
 protected:
  Scopes() : OwnDeviceTest({.uncaptured = {nullptr, collect, this}}) {}

  static void collect(const WGPUDevice* device, WGPUErrorType type, WGPUStringView message,
                      void* self, void*) {
    auto& test = *static_cast<Scopes*>(self);
    EXPECT_EQ(*device, test.device);
    test.uncaptured.emplace_back(type, text(message));
  }

  void raise(std::string_view label) const { createBuffer(4, WGPUBufferUsage_None, label); }

  std::vector<std::pair<WGPUErrorType, std::string>> uncaptured;
};

TEST_F(Scopes, TheInnermostMatchingScopeKeepsTheFirstError) {
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_OutOfMemory);
  raise("first");
  raise("second");
  Outcome outcomes[3];
  for (Outcome& outcome : outcomes) {
    wait(wgpuDevicePopErrorScope(device, outcome(kWaitAnyOnly)));
    EXPECT_EQ(outcome.status, WGPUPopErrorScopeStatus_Success);
  }
  EXPECT_EQ(outcomes[0].errorType, WGPUErrorType_NoError);
  EXPECT_TRUE(outcomes[0].messageIsNull);
  EXPECT_EQ(outcomes[1].errorType, WGPUErrorType_Validation);
  EXPECT_PRED_FORMAT2(IsSubstring, "first", outcomes[1].message);
  EXPECT_EQ(outcomes[2].errorType, WGPUErrorType_NoError);
  EXPECT_TRUE(uncaptured.empty());
}

TEST_F(Scopes, AnErrorThatNoScopeWantsIsUncapturedInsideTheCall) {
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Internal);
  raise("stray");
  ASSERT_EQ(uncaptured.size(), 1U);
  EXPECT_EQ(uncaptured[0].first, WGPUErrorType_Validation);
  EXPECT_PRED_FORMAT2(IsSubstring, "stray", uncaptured[0].second);
  EXPECT_EQ(popError(), "");
}

TEST_F(Scopes, TheStackIsPerThreadAndDevice) {
  const auto expectEmptyStack = [](WGPUDevice device) {
    Outcome outcome;
    wgpuDevicePopErrorScope(device, outcome(kSpontaneous));
    EXPECT_EQ(outcome.status, WGPUPopErrorScopeStatus_Error);
    EXPECT_NE(outcome.message, "");
  };
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  expectEmptyStack(shared().device);
  EXPECT_TRUE(Task([&] {
                expectEmptyStack(device);
                raise("stray");
                EXPECT_INVALID("caught", raise("caught"));
                wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
              }).finishes());
  EXPECT_TRUE(Task([&] { expectEmptyStack(device); }).finishes()) << "a dead thread's scope";
  EXPECT_EQ(popError(), "");
  expectEmptyStack(device);
  EXPECT_EQ(uncaptured.size(), 1U);
}

using Errors = GpuTest;

TEST_F(Errors, WithNoCallbackAnErrorIsLogged) {
  device = requestDevice(requestAdapter(instance), {});
  EXPECT_PRED_FORMAT2(IsSubstring, "usage", logOf([&] { createBuffer(4, WGPUBufferUsage_None); }));
}

TEST_F(Errors, AMessageNamesTheCallTheLabelTheValueAndTheLimit) {
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  const Buffer buffer = createBuffer(268435460, kStorage, "particles");
  const std::string message = popError();
  for (const char* part :
       {"wgpuDeviceCreateBuffer", "particles", "268435460", "maxBufferSize", "268435456"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, part, message);
  }
  EXPECT_INVALID("maxBufferSize", write(buffer, 0, {1}));
}

TEST_F(Errors, AnEncodersErrorComesAtFinishAndNamesTheCallThatCausedIt) {
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, createBuffer(8, kStorage, "small"), 0, 16);
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  const CommandBuffer commands = finish(encoder);
  const std::string message = popError();
  EXPECT_PRED_FORMAT2(IsSubstring, "ClearBuffer", message);
  EXPECT_PRED_FORMAT2(IsSubstring, "small", message);

  EXPECT_INVALID("invalid", submit(commands));
  waitForQueue();
  EXPECT_EQ(read(bufferWith({7})), Words{7});
}

TEST_F(Errors, AfterAnInvalidSubmitAWaitEndsAndTheNextOneWorks) {
  const Buffer buffer = bufferWith({0});
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderPopDebugGroup(encoder);
  CommandBuffer invalid;
  EXPECT_INVALID("no debug group", invalid = finish(encoder));
  EXPECT_INVALID("is invalid", submit(invalid));
  waitForQueue();
  runCompute(kIncrement, {buffer});
  EXPECT_EQ(read(buffer), Words{1});
}

TEST_F(Errors, ACallbackMayThrowAnything) {
  const auto thrower = [](auto...) { throw 7; };
  const std::string log = logOf([&] {
    wait(wgpuQueueOnSubmittedWorkDone(queue, {nullptr, kWaitAnyOnly, thrower}));
  });
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "a callback threw an exception", log);
  wgpuSkuaSetLogCallback(thrower, nullptr, nullptr);
  EXPECT_EQ(wgpuBufferGetSize(nullptr), 0U);
  wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
}

TEST_F(Errors, ACommandBufferIsSubmittedOnce) {
  const Buffer buffer = bufferWith({0});
  const ComputePipeline pipeline = computePipeline(kIncrement);
  const auto record = [&] {
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {buffer}));
    return finish(encoder);
  };
  const CommandBuffer commands = record();
  submit(commands);
  EXPECT_INVALID("wgpuQueueSubmit", submit(commands));
  const CommandBuffer repeated = record();
  const WGPUCommandBuffer twice[] = {repeated, repeated};
  EXPECT_INVALID("wgpuQueueSubmit", wgpuQueueSubmit(queue, 2, twice));
  EXPECT_EQ(read(buffer), Words{1});
}

TEST_F(Errors, AnObjectOfAnotherDeviceIsRefused) {
  const Gpu& other = shared(true);
  EXPECT_INVALID("another device", write(other.createBuffer(4), 0, {1}));
  EXPECT_INVALID("another device", submit(finish(other.createEncoder())));
}

TEST_F(Errors, AnUnknownEnumValueIsAValidationError) {
  WGPUSamplerDescriptor sampler = WGPU_SAMPLER_DESCRIPTOR_INIT;
  sampler.addressModeV = kUnknown<WGPUAddressMode>;
  EXPECT_INVALID("addressModeV", Sampler(wgpuDeviceCreateSampler(device, &sampler)));
  EXPECT_INVALID("0x7000", createTexture({1, 1, 1}, kUnknown<WGPUTextureFormat>));
  EXPECT_INVALID("usage", createBuffer(4, uint64_t{1} << 40));
  const WGPUQuerySetDescriptor queries{.type = kUnknown<WGPUQueryType>, .count = 1};
  EXPECT_INVALID("type", QuerySet(wgpuDeviceCreateQuerySet(device, &queries)));
  EXPECT_INVALID("filter", wgpuDevicePushErrorScope(device, kUnknown<WGPUErrorFilter>));

  const TextureView target = viewOf(createTexture({1, 1, 1}));
  WGPURenderPassColorAttachment attachment = cleared(target);
  attachment.storeOp = kUnknown<WGPUStoreOp>;
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {attachment}));
  EXPECT_INVALID("store operation", finish(encoder));
}

TEST_F(Errors, AnUnknownOrRepeatedChainedStructIsAValidationError) {
  WGPUChainedStruct unknown{nullptr, kUnknown<WGPUSType>};
  const WGPUBufferDescriptor buffer{.nextInChain = &unknown, .usage = kStorage, .size = 4};
  EXPECT_INVALID("sType", Buffer(wgpuDeviceCreateBuffer(device, &buffer)));

  WGPUShaderSourceWGSL second{{nullptr, WGPUSType_ShaderSourceWGSL}, view("")};
  WGPUShaderSourceWGSL first{{&second.chain, WGPUSType_ShaderSourceWGSL}, view("")};
  const WGPUShaderModuleDescriptor module{&first.chain};
  EXPECT_INVALID("more than one", ShaderModule(wgpuDeviceCreateShaderModule(device, &module)));

  const WGPUCommandEncoderDescriptor encoder{&second.chain};
  EXPECT_INVALID("sType", finish(CommandEncoder(wgpuDeviceCreateCommandEncoder(device, &encoder))));

  WGPULimits limits = WGPU_LIMITS_INIT;
  limits.nextInChain = &unknown;
  EXPECT_NE(logOf([&] { EXPECT_EQ(wgpuDeviceGetLimits(device, &limits), WGPUStatus_Error); }), "");
}

TEST_F(Errors, ANonFiniteFloatIsAValidationError) {
  const TextureView target = viewOf(createTexture({1, 1, 1}));
  const auto inPass = [&](const WGPUColor& clear, const auto& encode) {
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(target, clear)});
    encode(pass);
    wgpuRenderPassEncoderEnd(pass);
    finish(encoder);
  };
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    WGPUSamplerDescriptor sampler = WGPU_SAMPLER_DESCRIPTOR_INIT;
    sampler.lodMaxClamp = bad;
    EXPECT_INVALID("lodMaxClamp", Sampler(wgpuDeviceCreateSampler(device, &sampler)));
    EXPECT_INVALID("scale", computePipeline("override scale: f32;"
                                            "@compute @workgroup_size(1) fn f() { _ = scale; }",
                                            nullptr, {{nullptr, view("scale"), bad}}));
    const WGPUColor color{0, bad, 0, 0};
    EXPECT_INVALID("clearValue", inPass(color, [](auto) {}));
    EXPECT_INVALID("SetBlendConstant", inPass({}, [&](auto pass) {
                     wgpuRenderPassEncoderSetBlendConstant(pass, &color);
                   }));
    EXPECT_INVALID("SetViewport", inPass({}, [&](auto pass) {
                     wgpuRenderPassEncoderSetViewport(pass, bad, 0, 1, 1, 0, 1);
                   }));
  }
}

TEST_F(Errors, UndefinedIsAnErrorADefaultOrAMeaning) {
  EXPECT_INVALID("format", createTexture({1, 1, 1}, WGPUTextureFormat_Undefined));
  const Texture texture = createTexture({1, 1, 1});
  EXPECT_EQ(wgpuTextureGetDimension(texture), WGPUTextureDimension_2D);

  const TextureView target = viewOf(texture);
  WGPURenderPassColorAttachment attachment = cleared(target);
  attachment.loadOp = WGPULoadOp_Undefined;
  const CommandEncoder encoder = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {attachment}));
  EXPECT_INVALID("load operation", finish(encoder));

  // An undefined compare function makes a sampler one that does not compare.
  const WGPUBindGroupLayoutEntry entry{.visibility = WGPUShaderStage_Fragment,
                                       .sampler = {.type = WGPUSamplerBindingType_Comparison}};
  const WGPUBindGroupLayoutDescriptor layout{.entryCount = 1, .entries = &entry};
  EXPECT_INVALID("compare", bindGroup(wgpuDeviceCreateBindGroupLayout(device, &layout),
                                      {Sampler(wgpuDeviceCreateSampler(device, nullptr))}));
}

}  // namespace
}  // namespace skua::test
