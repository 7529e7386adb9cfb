// The kinds of object that only Dawn has, and that are therefore the layer's own.

#pragma once

#include <dawn/webgpu.h>

#include <atomic>

#include "common/layer.h"

namespace skua::compat {

class LayerObject {
 public:
  explicit LayerObject(WGPUDevice device) : device_(device) {}
  virtual ~LayerObject() = default;

  // The object may be null.
  static void addRef(LayerObject* object) {
    if (object) {
      ++object->references_;
    }
  }
  static void release(LayerObject* object) {
    if (object && --object->references_ == 0) {
      delete object;
    }
  }

  WGPUDevice device() const { return device_.get(); }

  // Raises a validation error.
  WGPUStatus refuse(const char* call, core::Reason reason) const {
    core::raise(device(), call, WGPUErrorType_Validation, reason);
    return WGPUStatus_Error;
  }

 private:
  const core::Kept<WGPUDevice> device_;
  std::atomic<uint32_t> references_{1};
};

// Runs `body` as a method of `object`, which an error's callback may release meanwhile. If the
// object is null, that is logged and the result is `failed`.
template <typename Object, typename Outcome, typename Body>
Outcome callMethod(Object* object, const char* call, Outcome failed, Body body) {
  if (!object) {
    core::log(WGPUSkuaLogLevel_Error, {call, ": the handle is null"});
    return failed;
  }
  LayerObject::addRef(object);
  const Outcome outcome = body(*object);
  LayerObject::release(object);
  return outcome;
}

// Makes an object and calls its import(call, desc), which leaves it invalid after an error.
template <typename Object, typename Descriptor>
Object* importObject(WGPUDevice device, const char* call, const Descriptor* desc) {
  if (!device) {
    core::log(WGPUSkuaLogLevel_Error, {call, ": the device is null"});
    return nullptr;
  }
  auto* object = new (std::nothrow) Object(device);
  if (!object) {
    logOutOfMemory(call);
  } else if (desc) {
    object->import(call, *desc);
  } else {
    object->refuse(call, {"descriptor is null"});
  }
  return object;
}

// The one struct of a chain, if it has that type. Otherwise the result is null, and an error has
// been raised which says that `expected` belongs there.
template <typename Struct>
Struct* onlyLink(const LayerObject& object, const char* call, WGPUChainedStruct* chain,
                 WGPUSType type, std::string_view expected) {
  if (chain && chain->sType == type && !chain->next) {
    return reinterpret_cast<Struct*>(chain);
  }
  const WGPUChainedStruct* other = chain && chain->sType == type ? chain->next : chain;
  object.refuse(call, {"the chain must have just a ", expected, ", but has ",
                       other ? foreignName("SType", other->sType) : "nothing"});
  return nullptr;
}

}  // namespace skua::compat
