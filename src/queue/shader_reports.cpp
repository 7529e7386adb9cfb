#include "queue/shader_reports.h"

#include <cstring>

#include "base/log.h"
#include "commands/barriers.h"

namespace skua {

// If the device is lost, the copy may never run. The zeros then say that there is no report.
Result<std::unique_ptr<ReportCopy>> ReportCopy::create(Device& device, const ProbeMemory& source) {
  auto copy = std::make_unique<ReportCopy>(device, source);
  const uint64_t size = source.reportWords() * sizeof(uint32_t);
  const uint64_t countsSize = (source.logOffset() + 1) * sizeof(uint32_t);
  TRY_ASSIGN(copy->host_,
             device.allocator().createBuffer(size, vk::MemoryUse::Readback, vk::Sharing::Shared));
  std::memset(copy->host_.mapped, 0, countsSize);
  TRY(device.allocator().flush(copy->host_, 0, countsSize));

  const vk::DeviceFunctions& fn = device.vulkan().fn;
  copy->pool_ = PrimaryPool::take(device, 0);
  TRY_ASSIGN(VkCommandBuffer commandBuffer, copy->pool_->begin());
  Barriers barriers(fn, commandBuffer, kTransfers | kWritesMappable, kTransfers);
  const BufferPlace from = source.reports();
  const VkBufferCopy region{from.offset, copy->host_.offset, size};
  fn.CmdCopyBuffer(commandBuffer, from.buffer, copy->host_.buffer, 1, &region);
  barriers.close();
  TRY(copy->pool_->end());
  return copy;
}

ShaderReports::~ShaderReports() {
  while (const ReportCopy* copy = pending_.popFront()) {
    delete copy;
  }
}

void ShaderReports::add(std::unique_ptr<ReportCopy> copy, Serial serial) noexcept {
  device_.timeline().expectReports();
  copy->serial_ = serial;
  const Lock lock(mutex_);
  pending_.pushBack(*copy.release());
}

Serial ShaderReports::deliver(Serial reached) noexcept {
  Lock lock(mutex_);
  for (ReportCopy* copy; (copy = pending_.front()) && copy->serial_ <= reached;) {
    if (std::exchange(isDelivering_, true)) {
      return copy->serial_ - 1;
    }
    lock.unlock();
    read(*copy);
    lock.lock();
    pending_.popFront();
    isDelivering_ = false;
    lock.unlock();
    delete copy;
    lock.lock();
  }
  return reached;
}

void ShaderReports::read(const ReportCopy& copy) noexcept {
  const Result<> result = catchingOutOfMemory([&]() -> Result<> {
    const uint32_t words = copy.source_->reportWords();
    TRY(device_.allocator().invalidate(copy.host_, 0, words * sizeof(uint32_t)));
    reader_.read(*copy.source_, {reinterpret_cast<const uint32_t*>(copy.host_.mapped), words});
    return {};
  });
  if (!result) {
    log(LogLevel::Error, "reports of shaders are lost: {}", result.error().message());
  }
}

}  // namespace skua
