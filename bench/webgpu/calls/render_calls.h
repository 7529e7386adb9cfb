// The commands that render passes and bundles share, under one name for both: callDraw(encoder,
// ...) is the Draw function of whichever kind `encoder` is.

#pragma once

#include "webgpu/api.h"

namespace bench {

#define BENCH_RENDER_CALL(name)                                        \
  void call##name(WGPURenderPassEncoder pass, auto... arguments) {     \
    wgpuRenderPassEncoder##name(pass, arguments...);                   \
  }                                                                    \
  void call##name(WGPURenderBundleEncoder bundle, auto... arguments) { \
    wgpuRenderBundleEncoder##name(bundle, arguments...);               \
  }

BENCH_RENDER_CALL(Draw)
BENCH_RENDER_CALL(DrawIndexed)
BENCH_RENDER_CALL(DrawIndexedIndirect)
BENCH_RENDER_CALL(DrawIndirect)
BENCH_RENDER_CALL(InsertDebugMarker)
BENCH_RENDER_CALL(PopDebugGroup)
BENCH_RENDER_CALL(PushDebugGroup)
BENCH_RENDER_CALL(SetBindGroup)
BENCH_RENDER_CALL(SetImmediates)
BENCH_RENDER_CALL(SetIndexBuffer)

}  // namespace bench
