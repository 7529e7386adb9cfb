/* A plug-in that is nothing but a log callback. */

#include <skua/skua.h>

__attribute__((visibility("default"))) void countLine(WGPUSkuaLogLevel level,
                                                      WGPUStringView message, void* count,
                                                      void* unused) {
  ++*(int*)count;
}
