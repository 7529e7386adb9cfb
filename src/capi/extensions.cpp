// The exported functions of skua.h. Most are generated from their rows in api/skua.api, and need
// the class of their object to be included here. Most `custom` ones are in the file of their
// subject.

#include "capi/entry.h"
#include "commands/compute_pass.h"
#include "commands/render_bundle.h"
#include "commands/render_pass.h"
#include "pipelines/compute_pipeline.h"
#include "pipelines/render_pipeline.h"
#include "pipelines/shader_module.h"
#include "queue/queue.h"
#include "resources/query_set.h"
#include "resources/sampler.h"
#include "resources/texture_view.h"
#include "surface/surface.h"

using namespace skua;
using namespace skua::capi;

#include "capi/extensions.inc"

void wgpuSkuaSetLogCallback(WGPUSkuaLogCallback callback, void* userdata1, void* userdata2) {
  setLogSink({callback, userdata1, userdata2, reinterpret_cast<const void*>(callback)});
}

void wgpuSkuaSetLogLevel(WGPUSkuaLogLevel level) {
  setLogLevel(static_cast<LogLevel>(std::min<uint32_t>(level, WGPUSkuaLogLevel_Debug)));
}
