// Which of several adapters is chosen, and what the log says when it is a software one.

#include <cstdio>
#include <deque>

#include "api/observe.h"

namespace skua::test {
namespace {

constexpr auto kDiscrete = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
constexpr auto kIntegrated = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
constexpr auto kVirtual = VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU;
constexpr auto kCpu = VK_PHYSICAL_DEVICE_TYPE_CPU;

struct Card {
  const char* name;
  VkPhysicalDeviceType type;
  bool isTooOld = false;
};

// The loader lists the machine's first device once for each card. The cards then answer in turn for
// its properties, which Skua reads once, and once more to name a device that it refuses.
uint32_t cardCount = 0;
std::deque<Card> answers;

VkResult listCards(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  if (devices) {
    uint32_t one = 1;
    DRIVER_ENTRY(vkEnumeratePhysicalDevices)(instance, &one, devices);
    std::fill_n(devices, cardCount, devices[0]);
  }
  *count = cardCount;
  return VK_SUCCESS;
}

void describeCard(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceProperties)(device, properties);
  ASSERT_FALSE(answers.empty());
  const Card card = answers.front();
  answers.pop_front();
  std::snprintf(properties->deviceName, sizeof properties->deviceName, "%s", card.name);
  properties->deviceType = card.type;
  if (card.isTooOld) properties->apiVersion = VK_API_VERSION_1_1;
}

// The name of the adapter that a new instance gives.
std::string choose(const std::vector<Card>& cards, const WGPURequestAdapterOptions& options = {}) {
  cardCount = static_cast<uint32_t>(cards.size());
  for (const Card& card : cards) answers.insert(answers.end(), card.isTooOld ? 2 : 1, card);
  const Replacement list("vkEnumeratePhysicalDevices", listCards);
  const Replacement describe("vkGetPhysicalDeviceProperties", describeCard);

  const Instance instance = createInstance();
  Outcome request;
  wgpuInstanceRequestAdapter(instance, &options, request(kSpontaneous));
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  EXPECT_EQ(wgpuAdapterGetInfo(request.adapter, &info), WGPUStatus_Success) << request.message;
  std::string name(text(info.device));
  wgpuAdapterInfoFreeMembers(info);
  return name;
}

// The cards have names of their own, so SKUA_ADAPTER would match none.
class Adapters : public testing::Test {
 protected:
  Adapters() {
    if (const char* value = getenv("SKUA_ADAPTER")) wanted_ = value;
    unsetenv("SKUA_ADAPTER");
  }
  ~Adapters() override { setenv("SKUA_ADAPTER", wanted_.c_str(), 1); }

 private:
  std::string wanted_;
};

TEST_F(Adapters, WithNoPreferenceTheLoadersOrderHoldsButForSoftware) {
  EXPECT_EQ(choose({{"soft", kCpu}, {"small", kIntegrated}, {"large", kDiscrete}}), "small");
  EXPECT_EQ(choose({{"large", kDiscrete}, {"small", kIntegrated}}), "large");
  EXPECT_EQ(choose({{"guest", kVirtual}, {"large", kDiscrete}}), "guest");
  EXPECT_EQ(choose({{"first", kCpu}, {"second", kCpu}}), "first");
}

TEST_F(Adapters, APreferenceComesBeforeTheLoadersOrder) {
  EXPECT_EQ(choose({{"small", kIntegrated}, {"large", kDiscrete}, {"later", kDiscrete}},
                   {.powerPreference = WGPUPowerPreference_HighPerformance}),
            "large");
  EXPECT_EQ(choose({{"large", kDiscrete}, {"small", kIntegrated}},
                   {.powerPreference = WGPUPowerPreference_LowPower}),
            "small");
}

TEST_F(Adapters, SoftwareInPlaceOfARefusedGpuIsOneWarningWithTheReason) {
  const auto request = [] {
    EXPECT_EQ(choose({{"old", kDiscrete, true}, {"soft", kCpu}}), "soft");
  };
  EXPECT_TRUE(hasError(logOf(request),
                       "warning: using the software adapter soft, because old cannot be used: its "
                       "driver has only Vulkan 1.1\n"));
  EXPECT_EQ(logOf(request).find("skua:"), std::string::npos);
}

TEST_F(Adapters, ThereIsNoWarningIfSoftwareWasWantedOrNoGpuIsMissed) {
  const std::string log = logOf([] {
    choose({{"ancient", kDiscrete, true}, {"soft", kCpu}}, {.forceFallbackAdapter = true});
    choose({{"ancient", kDiscrete, true}, {"small", kIntegrated}, {"soft", kCpu}});
    choose({{"ancient", kCpu, true}, {"soft", kCpu}});
    setenv("SKUA_ADAPTER", "soft", 1);
    choose({{"ancient", kDiscrete, true}, {"soft", kCpu}});
  });
  EXPECT_EQ(log.find("skua:"), std::string::npos) << log;
}

}  // namespace
}  // namespace skua::test
