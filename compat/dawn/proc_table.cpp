// Dawn's table of functions. Dawn can send each call through one, and this library cannot.

#include <dawn/dawn_proc.h>

#include <cstring>

#include "common/layer.h"

namespace {

const DawnProcTable kOwnProcs = {
    "Skua",
#include "generated/procs.inc"
};

}  // namespace

const void* wgpuSkuaDawnGetProcs() { return &kOwnProcs; }

const uint8_t* dawnProcGetVersion() { return kOwnProcs.version; }

// A table of another version has another size, so only its version may be read.
void dawnProcSetProcs(const DawnProcTable* procs) {
  constexpr size_t kFunctionsAt = offsetof(DawnProcTable, adapterAddRef);
  if (procs && (std::memcmp(procs->version, kOwnProcs.version, sizeof procs->version) != 0 ||
                std::memcmp(&procs->adapterAddRef, &kOwnProcs.adapterAddRef,
                            sizeof kOwnProcs - kFunctionsAt) != 0)) {
    skua::core::log(WGPUSkuaLogLevel_Error,
                    {"dawnProcSetProcs: this table is not that of dawn::native::GetProcs(), and is "
                     "ignored: every call still goes to Skua"});
  }
}
