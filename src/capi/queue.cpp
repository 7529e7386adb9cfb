// The exported functions of the queue.

#include "capi/entry.h"
#include "commands/arguments.h"
#include "queue/writes.h"

using namespace skua;
using namespace skua::capi;

SKUA_OBJECT_FUNCTIONS(Queue)

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer* commands) {
  run(queue, __func__, [&](Queue& self) { return self.submit(commandCount, commands); });
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo info) {
  return startFuture(
      queue, __func__, info,
      [&](Queue& self) { return self.onSerialDone(self.workDoneSerial(), info); },
      [](auto callback, auto message) { callback(WGPUQueueWorkDoneStatus_Error, message); });
}

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t bufferOffset,
                          const void* data, size_t size) {
  run(queue, __func__,
      [&](Queue& self) { return writeBuffer(self, fromApi(buffer), bufferOffset, data, size); });
}

void wgpuQueueWriteTexture(WGPUQueue queue, const WGPUTexelCopyTextureInfo* destination,
                           const void* data, size_t dataSize,
                           const WGPUTexelCopyBufferLayout* dataLayout,
                           const WGPUExtent3D* writeSize) {
  run(queue, __func__, [&](Queue& self) -> Result<> {
    if (Result<> written = writeTexture(self, destination, data, dataSize, dataLayout, writeSize);
        !written) {
      return written.takeError().withNotes([&] {
        return argumentsText("destination, dataSize, dataLayout, writeSize", destination, dataSize,
                             dataLayout, writeSize);
      });
    }
    return {};
  });
}
