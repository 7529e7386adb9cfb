#include "core.h"

#include "base/spelling.h"
#include "capi/entry.h"
#include "capture/capture.h"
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
  const auto request = [name](WGPUInstance handle, const WGPURequestAdapterOptions* wanted,
                              WGPURequestAdapterCallbackInfo told) {
    return capi::startFuture(
        handle, "wgpuInstanceRequestAdapter", told,
        // JavaScript has no surface to test the adapter with.
        [&](Instance& self) { return self.requestAdapter(*wanted, told, nullptr, name); },
        [](auto callback, auto message) {
          callback(WGPURequestAdapterStatus_Error, nullptr, message);
        });
  };
  capture::recorded<capture::id::kInstanceRequestAdapter>(request, instance, &options, info);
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
                                capture::noteMappedRange(buffer, offset, size);
                                return Loan{range, range->data};
                              });
}

void release(const Loan& loan) {
  const DefaultFloatScope floats;
  delete loan.range;
}

}  // namespace skua::node::core
