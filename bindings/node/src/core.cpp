#include "core.h"

#include "base/spelling.h"
#include "capi/entry.h"
#include "device/instance.h"
#include "resources/buffer.h"

namespace skua::node::core {
namespace {

#include "spellings.inc"

}  // namespace

void adapt(WGPUInstance instance, uint64_t smallestLender) {
  setSpellings(kSpellings);
  fromApi(instance)->lendMappingsFrom(smallestLender);
}

void requestAdapter(WGPUInstance instance, const WGPURequestAdapterOptions& options,
                    std::string_view name, const WGPURequestAdapterCallbackInfo& info) {
  capi::startFuture(
      instance, "wgpuInstanceRequestAdapter", info,
      // JavaScript has no surface to test the adapter with.
      [&](Instance& self) { return self.requestAdapter(options, info, nullptr, name); },
      [](auto callback, auto message) {
        callback(WGPURequestAdapterStatus_Error, nullptr, message);
      });
}

void raiseValidationError(WGPUDevice device, std::string_view message) {
  Result<> failure = catchingOutOfMemory(
      [&]() -> Result<> { return makeError(ErrorKind::Validation, "{}", message); });
  fromApi(device)->errors().report(device, failure.takeError());
}

Loan lend(WGPUBuffer buffer, uint64_t offset, uint64_t size) {
  return *capi::loggingOnHost(buffer, "wgpuBufferGetMappedRange",
                              [&](Buffer& self) -> Result<Loan> {
                                TRY_ASSIGN(LentRange lent, lendMappedRange(self, offset, size));
                                auto* range = new LentRange(std::move(lent));
                                return Loan{range, range->data};
                              });
}

void release(const Loan& loan) {
  const DefaultFloatScope floats;
  delete loan.range;
}

}  // namespace skua::node::core
