// Reading the arguments of a call from JavaScript, and making its result.
// Only the binding's own JavaScript calls the addon, with values that it has already converted:
// numbers, addresses as numbers, and bytes. So nothing is checked here.
#pragma once

#include <node_api.h>
#include <webgpu/webgpu.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace skua::node {

class Events;
class Loans;
class Objects;

// What the addon keeps for one thread's JavaScript environment.
struct Environment {
  Objects* objects = nullptr;
  // These are null until start().
  Events* events = nullptr;
  std::shared_ptr<Loans> loans;
};

class Arguments {
 public:
  static constexpr size_t kMostArguments = 12;

  Arguments(napi_env env, napi_callback_info info, size_t count) : env_(env) {
    napi_get_cb_info(env, info, &count, values_, nullptr, &environment_);
  }

  napi_value operator[](size_t index) const { return values_[index]; }

  // -1 gives the largest value of an unsigned type.
  template <typename T>
  T integer(size_t index) const {
    int64_t value = 0;
    napi_get_value_int64(env_, values_[index], &value);
    return static_cast<T>(value);
  }

  template <typename T>
  T pointer(size_t index) const {
    return reinterpret_cast<T>(integer<uintptr_t>(index));  // NOLINT(performance-no-int-to-ptr)
  }

  template <typename T>
  T real(size_t index) const {
    double value = 0;
    napi_get_value_double(env_, values_[index], &value);
    return static_cast<T>(value);
  }

  // The first byte of a typed array or an ArrayBuffer.
  void* bytes(size_t index) const {
    void* data = nullptr;
    const napi_status status =
        napi_get_typedarray_info(env_, values_[index], nullptr, nullptr, &data, nullptr, nullptr);
    if (status != napi_ok) napi_get_arraybuffer_info(env_, values_[index], &data, nullptr);
    return data;
  }

  Environment& environment() const { return *static_cast<Environment*>(environment_); }
  Events& events() const { return *environment().events; }
  Objects& objects() const { return *environment().objects; }

 private:
  napi_env env_;
  void* environment_ = nullptr;
  napi_value values_[kMostArguments];
};

inline std::string_view toView(WGPUStringView text) {
  if (text.data == nullptr) return "";
  return text.length == WGPU_STRLEN ? text.data : std::string_view(text.data, text.length);
}

template <typename Number>
napi_value toNumber(napi_env env, Number number) {
  napi_value value = nullptr;
  napi_create_double(env, static_cast<double>(number), &value);
  return value;
}

inline napi_value toValue(napi_env env, uint64_t number) { return toNumber(env, number); }

// The largest value, which in C stands for no bound, becomes Infinity.
inline napi_value toSize(napi_env env, uint64_t size) {
  return size == UINT64_MAX ? toNumber(env, INFINITY) : toNumber(env, size);
}

inline napi_value toBoolean(napi_env env, bool truth) {
  napi_value value = nullptr;
  napi_get_boolean(env, truth, &value);
  return value;
}

template <typename Item, typename Convert>
napi_value toArray(napi_env env, size_t count, const Item* items, Convert convert) {
  napi_value array = nullptr;
  napi_create_array_with_length(env, count, &array);
  for (uint32_t i = 0; i < count; ++i) napi_set_element(env, array, i, convert(items[i]));
  return array;
}

// Addresses have at most 53 bits, which a JavaScript number holds exactly.
inline napi_value toValue(napi_env env, const void* address) {
  return toValue(env, reinterpret_cast<uintptr_t>(address));
}

inline napi_value toValue(napi_env env, std::string_view text) {
  napi_value value = nullptr;
  napi_create_string_utf8(env, text.data(), text.size(), &value);
  return value;
}

template <typename T>
void setProperty(napi_env env, napi_value object, const char* name, const T& value) {
  napi_set_named_property(env, object, name, toValue(env, value));
}

}  // namespace skua::node
