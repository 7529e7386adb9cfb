// The addon's exports: the C API as it is, and the few services that JavaScript cannot do without.
// WebIDL and the state of the content timeline are in lib/. lib/native.js describes each service.

#include <node_api.h>
#include <skua/skua.h>

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "core.h"
#include "events.h"
#include "loans.h"
#include "objects.h"
#include "values.h"

namespace skua::node {
namespace {

struct Export {
  const char* name;
  napi_callback function;
};

#include "calls.inc"

// Runs when a worker or the main thread ends.
void cleanUp(void* data) {
  const Environment& environment = *static_cast<Environment*>(data);
  environment.objects->releaseAll();
  environment.loans->close();
  delete environment.events;
}

napi_value start(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 3);
  Environment& environment = in.environment();
  if (environment.events == nullptr) {
    environment.events = Events::start(env, in[0]);
    if (environment.events == nullptr) {
      napi_throw_error(env, nullptr, "Skua could not create a WebGPU instance");
      return nullptr;
    }
    core::adapt(environment.events->instance(), in.integer<uint64_t>(1));
    environment.loans = std::make_shared<Loans>(environment.events, in.integer<uint32_t>(2));
    napi_add_env_cleanup_hook(env, cleanUp, &environment);
  }
  return toValue(env, environment.events->instance());
}

napi_value keepAlive(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 1);
  in.events().keepAlive(in.integer<bool>(0));
  return nullptr;
}

napi_value own(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 4);
  const Release release = kReleases[in.integer<size_t>(1)];
  void* handle = in.pointer<void*>(2);
  try {
    return toValue(env, in.objects().own(in[0], handle, release, in.integer<int64_t>(3)));
  } catch (const std::bad_alloc&) {
    release(handle);
    napi_throw_range_error(env, nullptr, "out of memory");
    return nullptr;
  }
}

napi_value reweigh(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 2);
  in.objects().reweigh(in.integer<uint32_t>(0), in.integer<int64_t>(1));
  return nullptr;
}

napi_value addressOf(napi_env env, napi_callback_info info) {
  return toValue(env, Arguments(env, info, 1).bytes(0));
}

napi_value detach(napi_env env, napi_callback_info info) {
  napi_detach_arraybuffer(env, Arguments(env, info, 1)[0]);
  return nullptr;
}

// Waits for the GPU, because a canvas gives its pixels to calls that return no promise.
napi_value readBufferNow(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 3);
  auto* buffer = in.pointer<WGPUBuffer>(0);
  const auto size = in.integer<size_t>(2);
  WGPUBufferMapCallbackInfo unheard = WGPU_BUFFER_MAP_CALLBACK_INFO_INIT;
  unheard.mode = WGPUCallbackMode_WaitAnyOnly;
  WGPUFutureWaitInfo map = {wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, size, unheard)};
  wgpuInstanceWaitAny(in.events().instance(), 1, &map, UINT64_MAX);
  return toBoolean(
      env, wgpuBufferGetMapState(buffer) == WGPUBufferMapState_Mapped &&
               wgpuBufferReadMappedRange(buffer, 0, in.bytes(1), size) == WGPUStatus_Success);
}

napi_value lend(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 4);
  try {
    return in.environment().loans->lend(env, in.integer<uint64_t>(0), in.pointer<WGPUBuffer>(1),
                                        in.integer<uint64_t>(2), in.integer<uint64_t>(3));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

napi_value endLoans(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 1);
  if (const auto& loans = in.environment().loans) loans->end(in.integer<uint64_t>(0));
  return nullptr;
}

napi_value raiseValidationError(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 3);
  core::raiseValidationError(in.pointer<WGPUDevice>(0),
                             {static_cast<const char*>(in.bytes(1)), in.integer<size_t>(2)});
  return nullptr;
}

napi_value instanceRequestAdapter(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 4);
  core::requestAdapter(in.pointer<WGPUInstance>(0), *in.pointer<WGPURequestAdapterOptions*>(1),
                       toView(*in.pointer<WGPUStringView*>(2)),
                       in.events().onRequestAdapter(in.integer<uint32_t>(3)));
  return nullptr;
}

// The device's loss and uncaptured errors are reported under the id after the request's own.
napi_value adapterRequestDevice(napi_env env, napi_callback_info info) {
  const Arguments in(env, info, 3);
  auto* descriptor = in.pointer<WGPUDeviceDescriptor*>(1);
  const auto id = in.integer<uint32_t>(2);
  descriptor->deviceLostCallbackInfo = in.events().onDeviceLost(id + 1);
  descriptor->uncapturedErrorCallbackInfo = in.events().onUncapturedError(id + 1);
  wgpuAdapterRequestDevice(in.pointer<WGPUAdapter>(0), descriptor, in.events().onRequestDevice(id));
  return nullptr;
}

constexpr Export kServices[] = {
    {"start", start},
    {"keepAlive", keepAlive},
    {"own", own},
    {"reweigh", reweigh},
    {"addressOf", addressOf},
    {"detach", detach},
    {"readBufferNow", readBufferNow},
    {"lend", lend},
    {"endLoans", endLoans},
    {"raiseValidationError", raiseValidationError},
    {"instanceRequestAdapter", instanceRequestAdapter},
    {"adapterRequestDevice", adapterRequestDevice},
};

// Lives as long as the exports can be called, and outlives every finalizer of `objects`.
struct Addon {
  explicit Addon(napi_env env) : objects(env) {}
  Objects objects;
  Environment environment{&objects};
};

napi_value initialize(napi_env env, napi_value exports) {
  auto* addon = new (std::nothrow) Addon(env);
  if (addon == nullptr) return nullptr;
  napi_set_instance_data(
      env, addon, [](napi_env, void* data, void*) { delete static_cast<Addon*>(data); }, nullptr);

  const auto add = [&](const Export& entry) {
    napi_value function = nullptr;
    napi_create_function(env, entry.name, NAPI_AUTO_LENGTH, entry.function, &addon->environment,
                         &function);
    napi_set_named_property(env, exports, entry.name, function);
  };
  for (const Export& entry : kCalls) add(entry);
  for (const Export& entry : kServices) add(entry);
  return exports;
}

}  // namespace
}  // namespace skua::node

NAPI_MODULE_INIT() { return skua::node::initialize(env, exports); }
