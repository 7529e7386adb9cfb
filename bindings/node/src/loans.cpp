#include "loans.h"

#include "events.h"

namespace skua::node {

napi_value Loans::lend(napi_env env, uint64_t id, WGPUBuffer buffer, uint64_t offset,
                       uint64_t size) {
  auto ticket = std::make_unique<Ticket>(Ticket{shared_from_this(), id});
  std::unique_lock lock(mutex_);
  core::Loan& entry = open_[id];
  void* data = (entry = core::lend(buffer, offset, size)).data;
  lock.unlock();  // Making an ArrayBuffer can finalize others.

  napi_value bytes = nullptr;
  if (data == nullptr || napi_create_external_arraybuffer(env, data, size, finalize,
                                                          ticket.release(), &bytes) != napi_ok) {
    end(id);  // The ticket stays, since an engine may run the finalizer even after a failure.
    return nullptr;
  }
  return bytes;
}

void Loans::end(uint64_t id) {
  std::map<uint64_t, core::Loan> ended;
  {
    const std::lock_guard lock(mutex_);
    ended.swap(finalized_);
    ended.insert(open_.extract(id));
  }
  for (const auto& [number, loan] : ended) core::release(loan);
}

void Loans::close() {
  const std::lock_guard lock(mutex_);
  events_ = nullptr;
}

void Loans::finalize(napi_env /*env*/, void* /*data*/, void* ticket) {
  const std::unique_ptr<Ticket> owned(static_cast<Ticket*>(ticket));
  Loans& loans = *owned->loans;
  const std::lock_guard lock(loans.mutex_);
  const bool isMarked = loans.finalized_.insert(loans.open_.extract(owned->id)).inserted;
  if (isMarked && loans.finalized_.size() == 1 && loans.events_ != nullptr) {
    loans.events_->announce(loans.eventId_);
  }
}

}  // namespace skua::node
