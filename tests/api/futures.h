// What the tests of futures share.

#pragma once

#include "observe.h"

namespace skua::test {

class Futures : public GpuTest {
 protected:
  WGPUFuture userFuture(const WGPUSkuaUserFutureCallbackInfo& info = {nullptr, kWaitAnyOnly}) {
    return wgpuInstanceSkuaCreateUserFuture(instance, info);
  }

  WGPUFuture readyFuture(const WGPUSkuaUserFutureCallbackInfo& info = {nullptr, kWaitAnyOnly}) {
    const WGPUFuture future = userFuture(info);
    complete(future);
    return future;
  }

  void complete(WGPUFuture future) {
    EXPECT_EQ(wgpuInstanceSkuaCompleteUserFuture(instance, future), WGPUStatus_Success);
  }

  WGPUWaitStatus waitAny(std::vector<WGPUFutureWaitInfo>& list, uint64_t timeout) {
    return wgpuInstanceWaitAny(instance, list.size(), list.data(), timeout);
  }
};

// Submits a little work, and returns a future for it.
inline WGPUFuture submitWork(const Gpu& gpu,
                             const WGPUQueueWorkDoneCallbackInfo& info = {nullptr, kWaitAnyOnly}) {
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, gpu.createBuffer(16), 0, 16);
  gpu.submit(encoder);
  return wgpuQueueOnSubmittedWorkDone(gpu.queue, info);
}

}  // namespace skua::test
