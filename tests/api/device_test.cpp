// Adapters and devices: requests, and the end of a device by destroy, release or loss.

#include <cstdlib>
#include <optional>

#include "base/system.h"
#include "observe.h"
#include "vulkan/functions.h"

namespace skua::test {
namespace {

using testing::IsSubstring;

constexpr const char* kDriverToInstall =
    kSystem == System::Windows ? "your GPU's vendor" : "mesa-vulkan-drivers";

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

// The message with which a request for an adapter is refused.
std::string refusal(WGPUInstance instance, const WGPURequestAdapterOptions& options = {},
                    WGPURequestAdapterStatus expected = WGPURequestAdapterStatus_Unavailable) {
  Outcome outcome;
  wgpuInstanceRequestAdapter(instance, &options, outcome(kSpontaneous));
  EXPECT_EQ(outcome.status, expected);
  EXPECT_FALSE(outcome.adapter);
  return outcome.message;
}

std::string nameOf(WGPUAdapter adapter) {
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  EXPECT_EQ(wgpuAdapterGetInfo(adapter, &info), WGPUStatus_Success);
  std::string name(text(info.device));
  wgpuAdapterInfoFreeMembers(info);
  return name;
}

void submitClear(const Gpu& gpu, WGPUBuffer buffer) {
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
  gpu.submit(encoder);
}

// ---- Requests ----

using Requests = GpuTest;

TEST(NoDriver, TheMessageSaysWhatToInstall) {
  const ScopedVariable older("VK_ICD_FILENAMES", "/nonexistent.json");
  const ScopedVariable newer("VK_DRIVER_FILES", "/nonexistent.json");
  EXPECT_PRED_FORMAT2(IsSubstring, kDriverToInstall, refusal(createInstance()));
}

TEST(NoDriver, ADriverBelowVulkan13IsRefusedWithAdvice) {
  static PFN_vkGetPhysicalDeviceProperties getProperties;
  const PFN_vkGetPhysicalDeviceProperties older = [](VkPhysicalDevice device,
                                                     VkPhysicalDeviceProperties* properties) {
    getProperties(device, properties);
    properties->apiVersion = VK_API_VERSION_1_2;
  };
  static const auto standIn = reinterpret_cast<PFN_vkVoidFunction>(older);
  vk::setInterceptor([](const char* name, PFN_vkVoidFunction real) {
    if (std::string_view(name) != "vkGetPhysicalDeviceProperties") return real;
    getProperties = reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(real);
    return standIn;
  });
  const std::string message = refusal(createInstance());
  interceptDriver();
  EXPECT_PRED_FORMAT2(IsSubstring, "1.2", message);
  EXPECT_PRED_FORMAT2(IsSubstring, "install a Vulkan 1.3 driver", message);
}

TEST_F(Requests, SkuaAdapterPicksByPartOfTheName) {
  const std::string name = nameOf(adapter);
  std::string part = name.substr(1, 6);
  for (char& letter : part) letter = static_cast<char>(std::toupper(letter));
  {
    const ScopedVariable variable("SKUA_ADAPTER", part);
    EXPECT_EQ(nameOf(requestAdapter(instance)), name);
  }
  const ScopedVariable variable("SKUA_ADAPTER", "abacus");
  const std::string message = refusal(instance);
  EXPECT_PRED_FORMAT2(IsSubstring, "abacus", message);
  EXPECT_PRED_FORMAT2(IsSubstring, name, message);
}

TEST_F(Requests, BadAdapterOptionsAreRefused) {
  EXPECT_PRED_FORMAT2(IsSubstring, "Vulkan",
                      refusal(instance, {.backendType = WGPUBackendType_Metal}));
  EXPECT_PRED_FORMAT2(IsSubstring, "powerPreference",
                      refusal(instance, {.powerPreference = static_cast<WGPUPowerPreference>(9)},
                              WGPURequestAdapterStatus_Error));
}

TEST_F(Requests, AFailedDeviceRequestAlsoFiresTheLostCallback) {
  const auto expectFailure = [&](const char* part, WGPUAdapter from, WGPUDeviceDescriptor desc) {
    Outcome lost;
    Outcome request;
    desc.deviceLostCallbackInfo = lost(kProcessEvents);
    wgpuAdapterRequestDevice(from, &desc, request(kProcessEvents));
    wgpuInstanceProcessEvents(instance);
    EXPECT_EQ(request.status, WGPURequestDeviceStatus_Error);
    EXPECT_FALSE(request.device);
    EXPECT_PRED_FORMAT2(IsSubstring, part, request.message);
    EXPECT_EQ(lost.status, WGPUDeviceLostReason_FailedCreation);
    EXPECT_FALSE(lost.lostDevice);
    EXPECT_LT(request.order, lost.order);
  };
  WGPULimits limits = WGPU_LIMITS_INIT;
  limits.maxBindGroups = 1000;
  const auto feature = static_cast<WGPUFeatureName>(0x7000);
  expectFailure("maxBindGroups", requestAdapter(instance), {.requiredLimits = &limits});
  expectFailure("feature", requestAdapter(instance),
                {.requiredFeatureCount = 1, .requiredFeatures = &feature});
  expectFailure("MultipleDevicesPerAdapter", adapter, {});
  const int64_t objects = liveVulkanObjects();
  for (const char* entry : {"vkCreateDevice", "vkCreateSemaphore"}) {
    const Fault fault(entry, VK_ERROR_OUT_OF_HOST_MEMORY);
    expectFailure(entry, requestAdapter(instance), {});
  }
  EXPECT_LE(liveVulkanObjects(), objects);
}

TEST(Start, PrintsNothing) {
  EXPECT_EQ(logOf([] {
              const Gpu gpu({.instance = createInstance()});
              EXPECT_EQ(gpu.read(gpu.bufferWith({1})), Words{1});
            }),
            "");
}

// ---- The end of a device ----

// A device with long work in flight, a mapped buffer, a pending map and a pending work-done future.
class Ending : public testing::Test {
 protected:
  Ending() {
    gpu.map(mapped, WGPUMapMode_Read);
    held.emplace(gpu.device);
    submitClear(gpu, pending);
    mapWhole(pending, WGPUMapMode_Read, map(kSpontaneous));
    wgpuQueueOnSubmittedWorkDone(gpu.queue, done(kSpontaneous));
  }

  void expectSettled(WGPUDeviceLostReason reason) {
    ASSERT_TRUE(lost.arrives() && map.arrives() && done.arrives());
    EXPECT_EQ(lost.status, reason);
    EXPECT_NE(lost.message, "");
    EXPECT_EQ(map.status, WGPUMapAsyncStatus_Aborted);
    EXPECT_EQ(done.status, WGPUQueueWorkDoneStatus_Success);
    EXPECT_EQ(wgpuBufferGetMapState(pending), WGPUBufferMapState_Unmapped);
  }

  Outcome lost;
  Outcome map;
  Outcome done;
  Gpu gpu{{.lost = lost(kSpontaneous)}};
  const Buffer mapped = gpu.createBuffer(4, Gpu::kReadback);
  const Buffer pending = gpu.createBuffer(4, Gpu::kReadback);
  std::optional<GpuHold> held;
};

TEST_F(Ending, DestroySettlesEverythingWithoutWaitingForTheGpu) {
  const WGPUFuture future = wgpuDeviceGetLostFuture(gpu.device);
  const Task waiter([&] { gpu.wait(future); });
  wgpuDeviceDestroy(gpu.device);
  wgpuDeviceDestroy(gpu.device);
  expectSettled(WGPUDeviceLostReason_Destroyed);
  EXPECT_EQ(lost.lostDevice, gpu.device);
  EXPECT_EQ(wgpuBufferGetMapState(mapped), WGPUBufferMapState_Unmapped);
  EXPECT_TRUE(waiter.finishes());
  EXPECT_EQ(wgpuDeviceGetLostFuture(gpu.device).id, future.id);

  EXPECT_EQ(memoryOf(gpu.device).liveBytes, 0U);
  leaveTimeForMistakes();
  EXPECT_GT(memoryOf(gpu.device).awaitingGPUBytes, 0U);
  held->release();
  EXPECT_TRUE(memoryReturns(gpu.device));
}

TEST_F(Ending, TheLastReleaseDestroysAndThenWaitsForTheGpu) {
  Device extra = gpu.device;
  extra.reset();
  EXPECT_FALSE(lost.fired());
  const Task releaser([&] { gpu.device.reset(); });
  expectSettled(WGPUDeviceLostReason_Destroyed);
  EXPECT_FALSE(lost.lostDevice);
  EXPECT_EQ(wgpuBufferGetMapState(mapped), WGPUBufferMapState_Unmapped);
  leaveTimeForMistakes();
  EXPECT_FALSE(releaser.isDone());
  held->release();
  EXPECT_TRUE(releaser.finishes());

  gpu.write(pending, 0, {1});
  gpu.waitForQueue();
  wgpuBufferDestroy(pending);
}

TEST_F(Ending, LossInsideSubmitReturnsAndSettlesEverything) {
  {
    const Fault fault("vkQueueSubmit2", VK_ERROR_DEVICE_LOST);
    submitClear(gpu, gpu.createBuffer(4));
  }
  expectSettled(WGPUDeviceLostReason_Unknown);
  EXPECT_PRED_FORMAT2(IsSubstring, "VK_ERROR_DEVICE_LOST", lost.message);
  held->release();
  wgpuDeviceDestroy(gpu.device);
  EXPECT_TRUE(memoryReturns(gpu.device));
}

TEST_F(Ending, LossInsideAWaitSettlesEverything) {
  const Fault fault("vkWaitSemaphores", VK_ERROR_DEVICE_LOST);
  expectSettled(WGPUDeviceLostReason_Unknown);
}

TEST_F(Ending, LossInsideAPollSettlesEverything) {
  const Fault fault("vkGetSemaphoreCounterValue", VK_ERROR_DEVICE_LOST);
  wgpuInstanceProcessEvents(gpu.instance);
  expectSettled(WGPUDeviceLostReason_Unknown);
}

TEST_F(Ending, ALostDeviceRaisesNoErrorsAndItsFuturesStillSettle) {
  wgpuDeviceDestroy(gpu.device);
  gpu.createBuffer(4, WGPUBufferUsage_None);
  wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
  gpu.runCompute("not WGSL", {pending});
  EXPECT_EQ(gpu.popError(), "");

  const Buffer buffer = gpu.bufferWith({1}, Gpu::kReadback);
  gpu.write(buffer, 0, {2});
  gpu.waitForQueue();
  Outcome later;
  gpu.wait(mapWhole(buffer, WGPUMapMode_Read, later(kWaitAnyOnly)));
  EXPECT_EQ(later.status, WGPUMapAsyncStatus_Aborted);

  const ShaderModule module = gpu.createShader(kIncrement);
  const WGPUComputePipelineDescriptor desc{.compute = {nullptr, module, view("main")}};
  Outcome pipeline;
  gpu.wait(wgpuDeviceCreateComputePipelineAsync(gpu.device, &desc, pipeline(kWaitAnyOnly)));
  EXPECT_EQ(pipeline.status, WGPUCreatePipelineAsyncStatus_Success);
  EXPECT_TRUE(pipeline.computePipeline);
}

TEST_F(Ending, TheLastReleaseMayHappenInACallbackOnTheCompletionThread) {
  done.inside = [&] { gpu.device.reset(); };
  held->release();
  ASSERT_TRUE(done.arrives() && lost.arrives());
  EXPECT_NE(done.thread, std::this_thread::get_id());
  EXPECT_EQ(map.status, WGPUMapAsyncStatus_Success);
}

TEST_F(Ending, DestroyDuringFinishKeepsWhatThatCallIsUsing) {
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuRenderPassEncoderEnd(
      Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(gpu.createTexture({4, 4, 1})))}));
  const int64_t images = liveVulkanObjects("Image");
  Hold hold("vkCmdEndRendering");
  const Task finisher([&] { gpu.submit(encoder); });
  EXPECT_TRUE(hold.caught());
  wgpuDeviceDestroy(gpu.device);
  held->release();
  leaveTimeForMistakes();
  EXPECT_EQ(liveVulkanObjects("Image"), images);
  hold.release();
  EXPECT_TRUE(eventually([&] { return liveVulkanObjects("Image") < images; }));
}

// The lost callback is where a program frees what its error callback uses.
TEST(Loss, TheLostCallbackFollowsAnErrorCallbackThatIsStillRunning) {
  std::atomic<int> step = 0;
  const auto onError = [](const WGPUDevice*, WGPUErrorType, WGPUStringView, void* userdata, void*) {
    auto& step = *static_cast<std::atomic<int>*>(userdata);
    EXPECT_EQ(step++, 0);
    EXPECT_TRUE(eventually([&] { return step == 2; }));
    ++step;
  };
  Outcome lost([&] { EXPECT_EQ(step, 3); });
  const Gpu gpu({.lost = lost(kSpontaneous), .uncaptured = {nullptr, onError, &step}});
  const Task offender([&] { gpu.createBuffer(4, WGPUBufferUsage_None); });
  EXPECT_TRUE(eventually([&] { return step == 1; }));
  wgpuDeviceDestroy(gpu.device);
  gpu.createBuffer(4, WGPUBufferUsage_None);
  EXPECT_FALSE(lost.fired());
  ++step;
  EXPECT_TRUE(lost.arrives());
}

TEST(Loss, TheLostCallbackObeysItsMode) {
  for (const WGPUCallbackMode mode : {kWaitAnyOnly, kProcessEvents}) {
    Outcome lost;
    Gpu gpu({.lost = lost(mode)});
    const WGPUFuture future = wgpuDeviceGetLostFuture(gpu.device);
    gpu.device.reset();
    EXPECT_FALSE(lost.fired());
    wgpuInstanceProcessEvents(gpu.instance);
    EXPECT_EQ(lost.fired(), mode == kProcessEvents);
    gpu.wait(future);
    EXPECT_EQ(lost.status, WGPUDeviceLostReason_Destroyed);
    EXPECT_FALSE(lost.lostDevice);
  }
}

}  // namespace
}  // namespace skua::test
