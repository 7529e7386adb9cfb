#include "memory_probe.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "common/harness.h"

namespace bench {

int64_t residentBytes() {
  int64_t pages = 0;
  int64_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> pages >> residentPages;
  return residentPages * sysconf(_SC_PAGESIZE);
}

MemoryProbe::MemoryProbe(bool isSoftware) {
  if (isSoftware) return;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  check(vkCreateInstance(&info, nullptr, &instance_) == VK_SUCCESS, "no Vulkan instance");
  uint32_t count = 0;
  vkEnumeratePhysicalDevices(instance_, &count, nullptr);
  devices_.resize(count);
  vkEnumeratePhysicalDevices(instance_, &count, devices_.data());
  std::erase_if(devices_, [](VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  });
}

MemoryProbe::~MemoryProbe() {
  if (instance_) vkDestroyInstance(instance_, nullptr);
}

int64_t MemoryProbe::bytesInUse() const {
  if (!instance_) return residentBytes();
  int64_t total = 0;
  for (VkPhysicalDevice device : devices_) {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budget};
    vkGetPhysicalDeviceMemoryProperties2(device, &properties);
    for (const VkDeviceSize usage : budget.heapUsage) total += static_cast<int64_t>(usage);
  }
  return total;
}

void PeakMemory::watch(const std::function<void()>& work) {
  {
    const std::jthread sampler([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); sleepFor(0.001)) sample();
    });
    work();
  }
  sample();
}

void PeakMemory::sample() {
  host_ = std::max(host_, residentBytes());
  device_ = std::max(device_, probe_.bytesInUse());
}

}  // namespace bench
