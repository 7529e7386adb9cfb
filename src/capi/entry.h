// The few wrappers that the exported functions use. Each one finds the object behind a handle,
// keeps exceptions from crossing into C, and sends the error, if there is one, where webgpu.h says
// it goes. `call` is the function's name, which also goes in the trace. A null handle is logged,
// and the call does nothing. All but encode() run in the default floating-point environment.

#pragma once

#include "base/log.h"
#include "device/device.h"
#include "device/leaks.h"

namespace skua::capi {

// What is used in place of a descriptor that may be null.
template <typename Descriptor>
const Descriptor& orDefaults(const Descriptor* desc, const Descriptor& defaults) {
  return desc ? *desc : defaults;
}

template <typename Handle>
auto* objectOf(Handle handle, const char* call) noexcept {
  if (!handle) [[unlikely]] {
    log(LogLevel::Error, "{}: the handle is null", spelled(call));
  }
  return fromApi(handle);
}

inline Device& deviceOf(Device& device) { return device; }
template <typename T>
Device& deviceOf(T& object) {
  return object.device();
}

// Whether the caller is a DLL's destructor at exit, which may run after the driver's own.
inline bool mayDriverBeGone() noexcept { return kSystem == System::Windows && isExitingAlone(); }

// For a function that cannot fail.
template <typename Handle, typename Function>
auto query(Handle handle, const char* call, Function function) noexcept {
  auto* object = objectOf(handle, call);
  const DefaultFloatScope floats;
  const trace::Span span(call, object);
  using Value = decltype(function(*object));
  return object && !isExitingAlone() ? function(*object) : Value();
}

// For one whose error is logged. Returns the Result.
template <typename Function>
auto logging(const char* call, Function function) noexcept {
  const DefaultFloatScope floats;
  const trace::Span span(call);
  auto result = catchingOutOfMemory(function);
  if (!result) {
    log(LogLevel::Error, "{}: {}", spelled(call), result.error().message());
  }
  return result;
}

// The same, for an object's function that never calls the driver.
template <typename Handle, typename Function>
auto loggingOnHost(Handle handle, const char* call, Function function) noexcept {
  return logging(call, [&]() -> decltype(function(*fromApi(handle))) {
    REQUIRE(handle, "the handle is null");
    return function(*fromApi(handle));
  });
}

// The same, for one that may call the driver.
template <typename Handle, typename Function>
auto logging(Handle handle, const char* call, Function function) noexcept {
  return loggingOnHost(handle, call, [&](auto& self) -> decltype(function(self)) {
    REQUIRE(!mayDriverBeGone(), "{}", kExitingAlone);
    return function(self);
  });
}

inline WGPUStatus toStatus(const Result<>& result) {
  return result ? WGPUStatus_Success : WGPUStatus_Error;
}

// For one whose error is a device error.
template <typename Handle, typename Function>
WGPUStatus run(Handle handle, const char* call, Function function) noexcept {
  if (auto* object = objectOf(handle, call); object && !mayDriverBeGone()) {
    const DefaultFloatScope floats;
    const trace::Span span(call);
    span.setLabelOf(object);
    Result<> result = catchingOutOfMemory([&] { return function(*object); });
    if (result) [[likely]] {
      return WGPUStatus_Success;
    }
    deviceOf(*object).report(result.takeError(), call);
  }
  return WGPUStatus_Error;
}

// For an encoder's command, whose error waits for finish(). The error lists `args` under `names`.
template <typename Handle, typename Function, typename... Args>
SKUA_INLINE void encode(Handle handle, const char* call, Function function, const char* names = "",
                        Args... args) noexcept {
  if (auto* encoder = objectOf(handle, call)) [[likely]] {
    encoder->template encode<true>(
        call, [&] { return function(*encoder); }, names, args...);
  }
}

// For one that makes an object. If make(parent) fails, that is a device error, and the result is
// makeInvalid(reason, parent). It is null only if even that cannot be had.
template <typename Handle, typename Make, typename MakeInvalid>
auto produce(Handle handle, const char* call, Make make, MakeInvalid makeInvalid) noexcept {
  auto* parent = objectOf(handle, call);
  using Outcome = decltype(make(*parent));
  if (!parent) {
    return decltype(toApi(make(*parent)->get())){};
  }
  const DefaultFloatScope floats;
  const trace::Span span(call);
  Outcome made = catchingOutOfMemory([&]() -> Outcome {
    REQUIRE(!mayDriverBeGone(), "{}", kExitingAlone);
    return make(*parent);
  });
  if (made) [[likely]] {
    span.endWith(made->get());
    return giveToProgram(std::move(*made));
  }

  Error error = made.takeError();
  made = catchingOutOfMemory([&]() -> Outcome {
    auto invalid = makeInvalid(format("{}: {}", spelled(call), error.message()), *parent);
    if (invalid && invalid->hasName()) {
      error = std::move(error).within(toText(*invalid));
    }
    return invalid;
  });
  if (made && !*made) {
    // A buffer with no memory for its mapping. Null says so, and the device never hears of it.
    log(LogLevel::Error, "{}: {}", spelled(call), error.message());
  } else if (!mayDriverBeGone()) {
    deviceOf(*parent).report(std::move(error), call);
  }
  return giveToProgram(std::move(*made));
}

template <typename T, typename Descriptor>
Ref<T> invalidObject(std::string_view reason, Device& device, const Descriptor& desc) {
  if constexpr (requires { T::createInvalid(reason, device, desc); }) {
    return T::createInvalid(reason, device, desc);
  } else {
    return makeInvalid<T>(reason, device, desc);
  }
}

// produce(), for T::create(device, descriptor). A null descriptor is an error without `defaults`.
template <typename T, typename Descriptor>
auto create(WGPUDevice handle, const char* call, const Descriptor* desc,
            const Descriptor* defaults = nullptr) noexcept {
  desc = desc ? desc : defaults;
  const auto make = [&](Device& device) -> Result<Ref<T>> {
    REQUIRE(desc, "descriptor is null");
    REQUIRE(!device.isLost(), "the device is lost");
    return T::create(device, *desc);
  };
  return produce(handle, call, make, [&](std::string_view reason, Device& device) {
    return invalidObject<T>(reason, device, desc ? *desc : Descriptor{});
  });
}

inline FutureTable& futuresOf(Instance& instance) { return instance.futures(); }
inline FutureTable& futuresOf(Adapter& adapter) { return adapter.instance().futures(); }
template <typename T>
FutureTable& futuresOf(T& object) {
  return deviceOf(object).futures();
}

// For one that starts a future. If there is no memory even for that, fail(callback, message) calls
// the callback at once, whatever its mode, and the future that is returned is done.
template <typename Handle, typename Info, typename Start, typename Fail>
WGPUFuture startFuture(Handle handle, const char* call, const Info& info, Start start,
                       Fail fail) noexcept {
  auto* object = objectOf(handle, call);
  if (!object) {
    fail(Callback<Info>(info), toApi("the handle is null"));
    return {0};
  }
  const DefaultFloatScope floats;
  const trace::Span span(call);
  span.setLabelOf(object);
  // The callback may release the object. A queue needs no reference, since its future has one then.
  using Type = std::remove_pointer_t<decltype(object)>;
  const Ref<Type> keepAlive = std::is_same_v<Handle, WGPUQueue> ? nullptr : object;
  Result<WGPUFuture> future = catchingOutOfMemory([&]() -> Result<WGPUFuture> {
    REQUIRE(!isExitingAlone(), "{}", kExitingAlone);
    return start(*object);
  });
  if (future) [[likely]] {
    return *future;
  }
  const WGPUFuture done = futuresOf(*object).doneFuture();
  fail(Callback<Info>(info), toApi(future.error().message()));
  return done;
}

// These make what the application frees with a FreeMembers function, which calls delete[].
template <typename Range>
auto* copyOut(const Range& items) {
  auto* copy = new std::remove_cvref_t<decltype(*items.begin())>[items.size()];
  std::copy(items.begin(), items.end(), copy);
  return copy;
}

// It has a terminator too, which many programs count on.
inline WGPUStringView copyOutText(const std::string& text) {
  return {copyOut(std::span(text.c_str(), text.size() + 1)), text.size()};
}

template <typename List, typename Range>
Result<> fillList(List* list, const Range& features) {
  REQUIRE(list, "features is null");
  *list = {};  // What is left if the copy fails.
  *list = {features.size(), copyOut(features)};
  return {};
}

}  // namespace skua::capi

// The body of a command. After the method's call come the arguments that an error is to give:
// SKUA_ENCODE(encoder, setPipeline(fromApi(pipeline)), pipeline).
#define SKUA_ENCODE(encoder, command, ...)                         \
  skua::capi::encode(                                              \
      encoder, __func__, [&](auto& self) { return self.command; }, \
      #__VA_ARGS__ __VA_OPT__(, ) __VA_ARGS__)

// The functions that every kind of object has.
#define SKUA_REFERENCE_FUNCTIONS(Name)                                                  \
  void wgpu##Name##AddRef(WGPU##Name handle) {                                          \
    skua::capi::query(handle, __func__, [](auto& self) { skua::addHandle(self); });     \
  }                                                                                     \
  void wgpu##Name##Release(WGPU##Name handle) {                                         \
    skua::capi::query(handle, __func__, [](auto& self) { skua::releaseHandle(self); }); \
  }

#define SKUA_LABEL_FUNCTION(Name)                                                   \
  void wgpu##Name##SetLabel(WGPU##Name handle, WGPUStringView label) {              \
    (void)skua::capi::logging(handle, __func__, [&](auto& self) -> skua::Result<> { \
      self.setLabel(skua::fromApi(label));                                          \
      return {};                                                                    \
    });                                                                             \
  }

#define SKUA_OBJECT_FUNCTIONS(Name) \
  SKUA_REFERENCE_FUNCTIONS(Name)    \
  SKUA_LABEL_FUNCTION(Name)
