// Brings the reports of shaders back from the GPU, in the order of their submits.
//
// The timeline asks for a submission's reports to be delivered before it counts as completed, so a
// program that waits for its work has had them. One thread delivers at a time, with no lock held.
// Another that finds the same serial reached does not wait: it leaves the serial to that thread.

#pragma once

#include <memory>

#include "commands/primary_pool.h"
#include "queue/report_reader.h"

namespace skua {

// A command buffer that copies one recording's reports to the host, for one of its submits.
class ReportCopy final : public ListNode<ReportCopy> {
 public:
  static Result<std::unique_ptr<ReportCopy>> create(Device& device, const ProbeMemory& source);

  ReportCopy(Device& device, const ProbeMemory& source) : device_(device), source_(&source) {}
  ~ReportCopy() { device_.free(host_); }

  const PrimaryPool& pool() const { return *pool_; }

 private:
  friend class ShaderReports;

  Device& device_;
  const Ref<const ProbeMemory> source_;
  vk::BufferRange host_;
  PrimaryPool::Pointer pool_;
  Serial serial_ = 0;
};

class ShaderReports {
 public:
  explicit ShaderReports(Device& device) : device_(device), reader_(device) {}
  ~ShaderReports();

  // Before the copy is handed to the driver, as part of the submission `serial`.
  void add(std::unique_ptr<ReportCopy> copy, Serial serial) noexcept;
  // Does the work of Timeline::Host's deliverReports().
  Serial deliver(Serial reached) noexcept;

 private:
  void read(const ReportCopy& copy) noexcept;

  Device& device_;
  Mutex mutex_{LockRank::Leaf};
  IntrusiveList<ReportCopy> pending_;  // It owns them. The first stays here while it is read.
  bool isDelivering_ = false;
  ReportReader reader_;  // For the thread that delivers.
};

}  // namespace skua
