#include "device/device.h"

#include "base/environment.h"
#include "device/lost_future.h"
#include "device/requirements.h"

namespace skua {

Result<Device*> Device::create(Adapter& adapter, const WGPUDeviceDescriptor& desc,
                               const Settings& settings, Ref<LostFuture> lost,
                               Adapter::QueueFactory makeQueue) {
  TRY_ASSIGN(auto vulkan,
             vk::Device::create(adapter.vulkan(), adapter.physical(), settings.vulkanExtensions));
  auto device =
      Ref<Device>::adopt(new Device(adapter, desc, settings, std::move(vulkan), std::move(lost)));
  device->queue_ = makeQueue(*device, desc.defaultQueue);
  TRY(device->timeline_.start());
  device->lostFuture_->setDevice(device.get());
  adapter.instance().addDeliverer();
  device->queue_->start();
  return device.detach();
}

Device::Device(Adapter& adapter, const WGPUDeviceDescriptor& desc, const Settings& settings,
               std::unique_ptr<vk::Device> vulkan, Ref<LostFuture> lost)
    : adapter_(&adapter),
      settings_(settings),
      formats_(adapter.physical(), settings.features),
      vulkan_(std::move(vulkan)),
      lostFuture_(std::move(lost)),
      label_(fromApi(desc.label)),
      allocator_(*vulkan_, spares_, environmentVariable("SKUA_FILL_MEMORY") == "1"),
      ledger_(vulkan_->traceId),
      errors_(futures(), desc.uncapturedErrorCallbackInfo),
      timeline_(*this, *this, *vulkan_, snatchLock_, futures(), completionThread_),
      completionThread_(*this, timeline_, futures(), allocator_, spares_) {}

Device::~Device() {
  queue_.reset();
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    delete part->load();
  }
}

// Two threads may both make a part. One of them wins.
DevicePart& Device::addPart(DevicePart::Kind kind, std::unique_ptr<DevicePart> part) {
  DevicePart* existing = nullptr;
  return parts_[kind].compare_exchange_strong(existing, part.get()) ? *part.release() : *existing;
}

Result<const vk::Format*> Device::findFormat(WGPUTextureFormat format) const {
  const vk::Format* found = formats_.find(format);
  REQUIRE(found, "{:#x} ({}) is no texture format", static_cast<uint32_t>(format), format);
  REQUIRE(found->enabled, "the format {} needs {}", format,
          (NamedFeature{*this, found->requiredFeature}));
  return found;
}

// A program that sets a budget is short of memory, so no blocks are kept for its speed.
void Device::setMemoryBudget(uint64_t bytes) {
  ledger_.setBudget(bytes);
  allocator_.setFrugal(bytes != WGPU_SKUA_NO_MEMORY_BUDGET);
}

void Device::report(Error error, const char* call) noexcept {
  const Ref<Device> keepAlive = this;  // A callback may release it.
  if (error.kind() == ErrorKind::DeviceLost) {
    fail(std::move(error).within(spelled(call)));
  } else if (!isLost()) {
    errors_.report(toApi(this), std::move(error).within(spelled(call)));
  }
}

void Device::fail(const Error& error) noexcept {
  const Ref<Device> keepAlive = this;
  const bool first = hasDriverExited()
                         ? becomeLost(WGPUDeviceLostReason_Destroyed, "the process is exiting")
                         : becomeLost(WGPUDeviceLostReason_Unknown, error.message());
  timeline_.abandon();
  if (first) {
    announceLoss();
  }
}

void Device::destroy(WGPUDeviceLostReason reason, std::string_view message) noexcept {
  const Ref<Device> keepAlive = this;
  const bool first = becomeLost(reason, message);
  destroyed_ = true;
  ledger_.destroyAll();
  if (first) {
    announceLoss();
  }
}

bool Device::becomeLost(WGPUDeviceLostReason reason, std::string_view message) noexcept {
  const bool first = !lost_.exchange(true);
  if (first) {
    lostFuture_->setCause(reason, message);
  }
  errors_.close();
  return first;
}

void Device::announceLoss() noexcept {
  timeline_.completeAllFutures();
  fenceWatcher_.completeAllFutures();
  errors_.completeWhenQuiet(lostFuture_);
}

void Device::lastExternalRefReleased() noexcept {
  // A callback that is shown the device may take a reference and release it again.
  if (released_.exchange(true)) {
    return;
  }
  lostFuture_->setDevice(nullptr);
  destroy();
  workers_.shutDown();
  fenceWatcher_.shutDown();
  completionThread_.shutDown();
  adapter_->instance().dropDeliverer();
}

WGPUFuture Device::lostFuture() const { return lostFuture_->handle(); }

}  // namespace skua
