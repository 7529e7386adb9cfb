#include "context.h"

#include <algorithm>
#include <vector>

namespace bench {
namespace {

constexpr VkDeviceSize kBlockSize = 4 << 20;
constexpr uint32_t kSetsPerPool = 512;
constexpr uint32_t kMostBindings = 3;  // In one set.

VkPhysicalDeviceProperties propertiesOf(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

int rank(VkPhysicalDevice device) {
  switch (propertiesOf(device).deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    default: return 2;
  }
}

VkBuffer createBuffer(VkDevice device, VkDeviceSize size, VkBufferUsageFlags usage,
                      VkMemoryRequirements& needs) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer{};
  checkVk(vkCreateBuffer(device, &info, nullptr, &buffer));
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  return buffer;
}

}  // namespace

Context& Context::shared() {
  static Context context;
  return context;
}

Context::Context() {
  choosePhysicalDevice();
  createDevice();
}

void Context::choosePhysicalDevice() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance{};
  checkVk(vkCreateInstance(&info, nullptr, &instance));
  uint32_t count = 0;
  checkVk(vkEnumeratePhysicalDevices(instance, &count, nullptr));
  check(count > 0, "no Vulkan device");
  std::vector<VkPhysicalDevice> devices(count);
  checkVk(vkEnumeratePhysicalDevices(instance, &count, devices.data()));
  physical_ = *std::min_element(devices.begin(), devices.end(),
                                [](auto a, auto b) { return rank(a) < rank(b); });
  reportAdapter(propertiesOf(physical_).deviceName);
}

void Context::createDevice() {
  uint32_t count = 1;
  VkQueueFamilyProperties family;
  vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, &family);
  check(family.queueFlags & VK_QUEUE_GRAPHICS_BIT, "the first queue family cannot draw");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  VkPhysicalDeviceVulkan13Features features13{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .synchronization2 = true,
      .dynamicRendering = true};
  const VkPhysicalDeviceVulkan12Features features12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &features13,
      .timelineSemaphore = true};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features12,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  checkVk(vkCreateDevice(physical_, &info, nullptr, &device_));
  vkGetDeviceQueue(device_, 0, 0, &queue_);
#define BENCH_LOAD_FUNCTION(name) \
  name = reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device_, #name));
  BENCH_TIMED_FUNCTIONS(BENCH_LOAD_FUNCTION)

  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo semaphore{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &type};
  checkVk(vkCreateSemaphore(device_, &semaphore, nullptr, &timeline_));
}

VkDeviceMemory Context::allocate(const VkMemoryRequirements& needs,
                                 VkMemoryPropertyFlags flags) const {
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(physical_, &properties);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         (properties.memoryTypes[type].propertyFlags & flags) != flags) {
    check(++type < properties.memoryTypeCount, "no suitable memory type");
  }
  const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .allocationSize = needs.size,
                                  .memoryTypeIndex = type};
  VkDeviceMemory memory{};
  checkVk(vkAllocateMemory(device_, &info, nullptr, &memory));
  return memory;
}

VkBuffer Context::buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
  VkMemoryRequirements needs;
  VkBuffer buffer = createBuffer(device_, size, usage, needs);
  check(needs.size <= kBlockSize, "the buffer is larger than a block");
  VkDeviceSize offset = (blockUsed_ + needs.alignment - 1) & ~(needs.alignment - 1);
  if (!block_ || offset + needs.size > kBlockSize) {
    block_ = allocate({kBlockSize, 0, needs.memoryTypeBits}, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    offset = 0;
  }
  blockUsed_ = offset + needs.size;
  checkVk(vkBindBufferMemory(device_, buffer, block_, offset));
  return buffer;
}

Mapped Context::readback(VkDeviceSize size) const {
  return mapped(size, 0, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

Mapped Context::writable(VkDeviceSize size) const {
  return mapped(size, kStorage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

Mapped Context::mapped(VkDeviceSize size, VkBufferUsageFlags usage,
                       VkMemoryPropertyFlags flags) const {
  VkMemoryRequirements needs;
  VkBuffer buffer = createBuffer(device_, size, usage, needs);
  VkDeviceMemory memory = allocate(needs, flags | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  checkVk(vkBindBufferMemory(device_, buffer, memory, 0));
  void* words = nullptr;
  checkVk(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &words));
  return {buffer, static_cast<uint32_t*>(words)};
}

Layout Context::layout(VkDescriptorType type, VkShaderStageFlags stage, uint32_t buffers) const {
  Layout layout{.type = type};
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (uint32_t i = 0; i < buffers; ++i) bindings.push_back({i, type, 1, stage});
  const VkDescriptorSetLayoutCreateInfo set{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = buffers,
      .pBindings = bindings.data()};
  checkVk(vkCreateDescriptorSetLayout(device_, &set, nullptr, &layout.set));
  const VkPipelineLayoutCreateInfo pipeline{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &layout.set};
  checkVk(vkCreatePipelineLayout(device_, &pipeline, nullptr, &layout.pipeline));
  return layout;
}

VkDescriptorSet Context::allocateSet(const Layout& layout) {
  if (setsLeft_ == 0) {
    const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kSetsPerPool * kMostBindings},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kSetsPerPool * kMostBindings}};
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = kSetsPerPool,
                                          .poolSizeCount = std::size(sizes),
                                          .pPoolSizes = sizes};
    checkVk(vkCreateDescriptorPool(device_, &pool, nullptr, &descriptors_));
    setsLeft_ = kSetsPerPool;
  }
  --setsLeft_;
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = descriptors_,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout.set};
  VkDescriptorSet set{};
  checkVk(vkAllocateDescriptorSets(device_, &info, &set));
  return set;
}

VkDescriptorSet Context::descriptorSet(const Layout& layout,
                                       std::initializer_list<VkBuffer> buffers, VkDeviceSize offset,
                                       VkDeviceSize size) {
  VkDescriptorSet set = allocateSet(layout);
  uint32_t binding = 0;
  for (VkBuffer buffer : buffers) {
    const VkDescriptorBufferInfo range{buffer, offset, size};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding++,
                                     .descriptorCount = 1,
                                     .descriptorType = layout.type,
                                     .pBufferInfo = &range};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }
  return set;
}

VkPipelineShaderStageCreateInfo Context::stage(VkShaderStageFlagBits stage,
                                               std::span<const uint32_t> code) const {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size_bytes(),
                                      .pCode = code.data()};
  VkShaderModule module{};
  checkVk(vkCreateShaderModule(device_, &info, nullptr, &module));
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = module,
          .pName = "main"};
}

VkPipeline Context::computePipeline(const Layout& layout, std::span<const uint32_t> code) const {
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, code),
                                         .layout = layout.pipeline};
  VkPipeline pipeline{};
  checkVk(vkCreateComputePipelines(device_, {}, 1, &info, nullptr, &pipeline));
  return pipeline;
}

Context::Commands Context::createCommands(VkCommandPoolCreateFlags flags) const {
  Commands made{};
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = flags};
  checkVk(vkCreateCommandPool(device_, &pool, nullptr, &made.pool));
  const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = made.pool,
                                           .commandBufferCount = 1};
  checkVk(vkAllocateCommandBuffers(device_, &buffer, &made.buffer));
  return made;
}

VkCommandBuffer Context::begin() {
  if (free_.empty()) free_.push_back(createCommands(VK_COMMAND_POOL_CREATE_TRANSIENT_BIT));
  VkCommandBuffer commands = begun_.emplace_back(free_.back()).buffer;
  free_.pop_back();
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  checkVk(vkBeginCommandBuffer(commands, &info));
  return commands;
}

VkCommandBuffer Context::beginReusable() const {
  VkCommandBuffer commands = createCommands(0).buffer;
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  checkVk(vkBeginCommandBuffer(commands, &info));
  return commands;
}

void Context::submit(VkCommandBuffer commands) {
  checkVk(vkEndCommandBuffer(commands));
  submitEnded(commands);
}

void Context::submitEnded(VkCommandBuffer commands) {
  const VkCommandBufferSubmitInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                         .commandBuffer = commands};
  const VkSemaphoreSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                     .semaphore = timeline_,
                                     .value = ++serial_,
                                     .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           .commandBufferInfoCount = 1,
                           .pCommandBufferInfos = &buffer,
                           .signalSemaphoreInfoCount = 1,
                           .pSignalSemaphoreInfos = &signal};
  checkVk(vkQueueSubmit2(queue_, 1, &info, VK_NULL_HANDLE));
}

void Context::waitIdle() {
  while (!isIdle()) checkVk(vkGetSemaphoreCounterValue(device_, timeline_, &completed_));
  for (const Commands& commands : begun_) {
    checkVk(vkResetCommandPool(device_, commands.pool, 0));
    free_.push_back(commands);
  }
  begun_.clear();
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags fromAccess,
             VkPipelineStageFlags to, VkAccessFlags toAccess) {
  const VkMemoryBarrier2 memory{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, from, fromAccess, to, toAccess};
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .memoryBarrierCount = 1,
                              .pMemoryBarriers = &memory};
  vkCmdPipelineBarrier2(commands, &info);
}

void fullBarrier(VkCommandBuffer commands) {
  barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

}  // namespace bench
