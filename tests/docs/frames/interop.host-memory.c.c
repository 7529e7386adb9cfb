#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/docs/sharing_frame.h"

static const size_t size = 65536;
static int isUnmapped = 0;

static void unmapWeights(void* pointer, void* unused) { isUnmapped = munmap(pointer, size) == 0; }

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDeviceWith(instance, WGPUFeatureName_SkuaHostMemory);
  const int file = fileno(tmpfile());
  require(write(file, "weights", 7) == 7 && ftruncate(file, (off_t)size) == 0, "there is no file");
#include "sample"
  require(strcmp(readStart(instance, device, weights), "weights") == 0, "the file was not read");
  wgpuDeviceRelease(device);
  require(isUnmapped, "the memory was not disposed of");
}
